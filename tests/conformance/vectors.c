// The vector extensions, at widths below, at and above those of the machine.
// flags: -fwrapv -ffp-contract=off
// flavours: o2
#include "check.h"

// LLVM 22's x86 legalizer never ends on a vector's count of bits.
#if __x86_64__
#define POPCOUNT
#else
#define POPCOUNT __builtin_elementwise_popcount
#endif

#define INTEGER(DO, V) \
  DO(V, arithmetic, *a * *b + (*a ^ 5) - *b) DO(V, quotient, (*a >> 1) / (*b & 15 | 1) + *a % 7) \
  DO(V, shifts, (*a & 7) << (*b & 3) ^ *a >> (*b & 7)) DO(V, order, (V)(*a < *b) & *a | (V)(*a == *b)) \
  DO(V, extremes, __builtin_elementwise_max(*a, *b) ^ __builtin_elementwise_add_sat(*a, *b)) \
  DO(V, counts, POPCOUNT(*a)) \
  DO(V, reductions, *b ^ (__typeof__((*a)[0]))(__builtin_reduce_add(*a) + __builtin_reduce_min(*b) + __builtin_reduce_xor(*a))) \
  ANY(DO, V)
#define FLOAT(DO, V) \
  DO(V, arithmetic, -*a / (*b * *b + 1)) DO(V, rounded, __builtin_elementwise_floor(*a / 3) + __builtin_elementwise_abs(*b)) \
  DO(V, root, __builtin_elementwise_sqrt(*a * *a)) DO(V, order, __builtin_convertvector(*a < *b, V)) ANY(DO, V)
#define ANY(DO, V) \
  DO(V, lanes, ({ V v = *a; v[i % LANES(v)] = (*b)[i / 2 % LANES(v)]; v; })) \
  DO(V, shuffle, ({ V v = *b; __auto_type two = __builtin_shufflevector(*a, *b, LANES(v) + 1, 0); v[0] = two[0], v[1] = two[1]; v; })) \
  DO(V, choice, i & 1 ? *a : *b - (*a)[1]) \
  DO(V, converted, ({ \
    typedef short narrow __attribute__((ext_vector_type(LANES(*a)))); \
    __builtin_convertvector(__builtin_convertvector(*a, narrow) >> 1, V); \
  }))
#define LANES(v) __builtin_vectorelements(v)
#define DEFINE(V, name, value) static APART void name##_##V(V *to, const V *a, const V *b, unsigned i) { *to = value; }
#define RUN(V, name, value) run_##V(name##_##V, #name " " #V);
#define VECTOR(V, T, N, LIST) \
  typedef T V __attribute__((ext_vector_type(N))); \
  static APART void run_##V(void (*operation)(V *, const V *, const V *, unsigned), const char *name) { \
    for (unsigned i = 0; i < 12; i++) { \
      V v[3]; \
      for (volatile int lane = 0; lane < N; lane++) \
        for (int k = 0; k < 2; k++) ((T *)&v[k])[lane] = (T)0.5 ? (T)((int)(draw() % 99) - 40) : (T)draw(); \
      operation(v + 2, v, v + 1, i), mix_bytes(v + 2, N * sizeof(T)); \
    } \
    report(name); \
  } \
  LIST(DEFINE, V) \
  static void test_##V(void) { LIST(RUN, V) }
VECTOR(u8x4, uint8_t, 4, INTEGER) VECTOR(s8x16, int8_t, 16, INTEGER) VECTOR(s16x4, int16_t, 4, INTEGER)
VECTOR(u16x16, uint16_t, 16, INTEGER) VECTOR(s32x3, int32_t, 3, INTEGER) VECTOR(u32x4, uint32_t, 4, INTEGER)
VECTOR(s64x2, int64_t, 2, INTEGER) VECTOR(f32x2, float, 2, FLOAT) VECTOR(f32x4, float, 4, FLOAT) VECTOR(f64x4, double, 4, FLOAT)

APART u32x4 by_value(u32x4 a, s16x4 b, f32x4 c) { return a.wzyx + __builtin_convertvector(b, u32x4) + (u32x4)c; }

int main(void) {
  test_u8x4(), test_s8x16(), test_s16x4(), test_u16x16(), test_s32x3(), test_u32x4(), test_s64x2();
  test_f32x2(), test_f32x4(), test_f64x4();
  MIX(by_value((u32x4){1, 2, 3, HIDE(4)}, (s16x4){-1, 2, -3, 4}, (f32x4){1, 2, 3, 4}));
  report("by value");
}
