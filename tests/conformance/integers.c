// Arithmetic and builtins on integers of every width, one function each, so that a fallback hides little.
// flags: -Xclang -fexperimental-max-bitint-width=256
// flavours: o2
// also(aarch64): -march=armv8.5-a -Oz
// also(riscv64): -march=rv64gc_zba_zbb_zbs
// also(x86_64): -march=x86-64-v3
// also-legalize(x86_64): -DWIDE
// also-legalize(riscv64): -DREVERSALS
#include "check.h"

// LLVM 22's legalizer for RISC-V reverses the bits of most widths wrongly, and the bytes of 64.
#if __riscv && !defined(REVERSALS)
#define CAN_REVERSE 0
#else
#define CAN_REVERSE 1
#endif

#define EACH(DO, S, U, N) \
  DO(S, U, sum, a + b - (a ^ 77)) DO(S, U, product, a * b) DO(S, U, quotient, b ? a / b + a % b : 0) \
  DO(S, U, signed_quotient, y > 0 || y < -1 ? (U)(x / y) ^ (U)(x % y) : 0) \
  DO(S, U, by_constants, a / 10 + a % 7 + (U)(x / 3) + (U)(x % 16)) \
  DO(S, U, shifts, a << b % N ^ a >> b % 5 ^ (U)(x >> b % N)) DO(S, U, rotation, a << b % N | a >> (N - b % N) % N) \
  DO(S, U, order, (a < b) + 2 * (x <= y) + 4 * (a == b) + (U)((x > y) - (x < y))) \
  DO(S, U, extremes, (a < b ? a : b) + (U)(x > y ? x : y) + (x < 0 ? -a : a)) \
  DO(S, U, counts, __builtin_popcountg(a) + 3 * __builtin_clzg(a, N) + 5 * __builtin_ctzg(b, N)) \
  DO(S, U, overflows, __builtin_add_overflow(x, y, &x) + 2 * __builtin_sub_overflow(a, b, &a) + a + x) \
  DO(S, U, product_overflows, __builtin_mul_overflow(a, b, &a) + a) \
  DO(S, U, saturated, __builtin_elementwise_add_sat(a, b) ^ (U)__builtin_elementwise_sub_sat(x, y)) \
  DO(S, U, reversed, CAN_REVERSE ? __builtin_elementwise_bitreverse(a) : 0)
#define DEFINE(S, U, name, value) static APART U name##_##U(U a, U b) { S x = a, y = b; return value; }
#define RUN(S, U, name, value) run_##U(name##_##U, #name " " #U);
#define WIDTH(N) \
  typedef _BitInt(N) s##N; \
  typedef unsigned _BitInt(N) u##N; \
  static APART void run_u##N(u##N (*operation)(u##N, u##N), const char *name) { \
    for (int i = 0; i < 60; i++) { \
      u##N a = draw(), b = draw(); \
      if (N > 64 && i % 3) a = a << N / 2 ^ draw(), b = i % 3 == 1 ? -b : b << N / 2; \
      u##N result = operation(a, b); \
      mix(result), mix(result >> N / 2); \
    } \
    report(name); \
  } \
  EACH(DEFINE, s##N, u##N, N) \
  static void test##N(void) { EACH(RUN, s##N, u##N, N) }
WIDTH(8) WIDTH(13) WIDTH(32) WIDTH(48) WIDTH(64)
#ifdef WIDE
WIDTH(100) WIDTH(128)
#endif

APART uint64_t swaps(uint64_t a) { return __builtin_bswap16(a) + __builtin_bswap32(a) + (CAN_REVERSE ? __builtin_bswap64(a) : 0); }
APART int bits(long a) { return __builtin_ffsl(a) + 3 * __builtin_parityl(a) + 7 * __builtin_clrsbl(a); }
APART uint64_t high_products(uint64_t a, uint64_t b) { return ((unsigned __int128)a * b >> 64) + ((__int128)(long)a * (long)b >> 64); }
APART long signed_product(long a, long b) { int c; return __builtin_mul_overflow((int)a, (int)b, &c) + __builtin_mul_overflow(a, b, &a); }
APART uint64_t carries(unsigned long a, unsigned long b) {
  unsigned long carry, sum = __builtin_addcl(a, b, a & 1, &carry);
  return __builtin_subcl(sum, a * 3, carry, &carry) + carry;
}
APART uint64_t wide(uint64_t a, uint64_t b) {
  unsigned _BitInt(256) x = a, y = b;
  x = (x << 130 | y) * (y << 70 | x) - (x << b % 200);
  return x / (y | 1) >> 100 ^ x >> 192;
}
struct __attribute__((packed)) fields { int a : 3; unsigned long b : 41; long c : 60; unsigned char d : 2; short e; };
APART long fields(struct fields *f, long v) { f->b += v; f->c = f->a - v / 32; f->d++; return f->b + f->c + f->e; }

int main(void) {
  test8(), test13(), test32(), test48(), test64();
#ifdef WIDE
  test100(), test128();
  for (int i = 0; i < 200; i++) mix(wide(draw(), i * 0x123456789abcdef)), mix(carries(draw(), i));
#endif
  struct fields f = {-2, 5, 6, 1, -9};
  for (int i = 0; i < 200; i++) {
    uint64_t a = draw(), b = draw();
    mix(swaps(a)), mix(bits(a)), mix(high_products(a, b)), mix(signed_product(a, b));
    mix(fields(&f, a));
  }
  report("builtins");
}
