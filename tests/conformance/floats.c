// Arithmetic, conversions and the maths builtins on every type of float, one function each.
// flags: -fno-math-errno -ffp-contract=off
// flavours: o2
// also(aarch64): -march=armv8.2-a+fp16
// also(x86_64): -march=x86-64-v3
#include "check.h"
#include "half.h"
#include <math.h>

static const double samples[] = {0, -0.0, 1, -1.5, 2.5, 0.3, -7.25, 1000.5, 6e-8, 1e-40, 5e-324, 3e9, -1e19, INFINITY, NAN};

// A NaN's bits and the sign of a minimum of zeros are open, so neither is mixed in.
static APART void mix_float(long double x) { x != x ? mix(1) : (MIX((double)x), x - x == 0 ? MIX((double)(x - (double)x)) : mix(2)); }

#define WITHIN(x, low, high) (x > low && x < high ? x : 0)
#define EACH(DO, T, f) \
  DO(T, sum, a + b) DO(T, difference, -a - b) DO(T, product, a * b) DO(T, quotient, a / b) \
  DO(T, order, (a < b) + 2 * (a >= b) + 4 * (a == b) + 8 * __builtin_isunordered(a, b) + 16 * __builtin_islessgreater(a, b)) \
  DO(T, choice, a > b ? a : 2) DO(T, class, __builtin_fpclassify(1, 2, 3, 4, 5, a) + 8 * !!__builtin_isinf_sign(b)) \
  DO(T, tests, __builtin_isnan(a) + 2 * __builtin_isfinite(b) + 4 * __builtin_isnormal(a) + 8 * __builtin_issubnormal(b)) \
  DO(T, sign, __builtin_copysign##f(__builtin_fabs##f(a), b == b ? b : 1)) \
  DO(T, extremes, __builtin_fmin##f(a, b) + __builtin_fmax##f(a, 1) + (T)0) \
  DO(T, strict_extremes, sizeof a <= 8 ? __builtin_elementwise_minimum(a, b) : 0) \
  DO(T, floor, __builtin_floor##f(a)) DO(T, ceil, __builtin_ceil##f(a)) DO(T, trunc, __builtin_trunc##f(a)) \
  DO(T, round, __builtin_round##f(a)) DO(T, rint, __builtin_rint##f(a)) DO(T, root, __builtin_sqrt##f(a)) \
  DO(T, fused, __builtin_fma##f(a, b, a)) DO(T, modulo, __builtin_fmod##f(a, b)) DO(T, power, __builtin_pow##f(a, b)) \
  DO(T, waves, __builtin_sin##f(a) + __builtin_cos##f(b)) DO(T, exponential, __builtin_exp##f(a) + __builtin_log2##f(b)) \
  DO(T, scaled, __builtin_ldexp##f(a, b > 1 ? 3 : -2)) \
  DO(T, small_integers, (signed char)WITHIN(a, -100, 100) + (unsigned short)WITHIN(b, 0, 60000)) \
  DO(T, words, (T)(int)WITHIN(a, -2e9, 2e9) + (T)(unsigned)WITHIN(b, 0, 4e9)) \
  DO(T, longs, (T)(long)WITHIN(a, -9e18, 9e18) + (T)(unsigned long)WITHIN(-b, 0, 1.8e19)) \
  DO(T, to_float, (float)a + (double)b)
#define WIDER(DO, T, f) \
  EACH(DO, T, f) DO(T, wide_integers, (T)(__int128)WITHIN(a, -1e30, 1e30) + (T)(unsigned __int128)WITHIN(b, 0, 1e30)) \
  DO(T, nearest, __builtin_lround##f(WITHIN(a, -9e18, 9e18)) - __builtin_llrint##f(WITHIN(b, -9e9, 9e9))) \
  DO(T, nearby, __builtin_nearbyint##f(a)) DO(T, integer_power, __builtin_powi##f(a, b > 1 ? 3 : -2)) \
  DO(T, fraction, ({ int e; T m = __builtin_frexp##f(WITHIN(a, -1e30, 1e30), &e); m + e; })) \
  DO(T, parts, ({ T whole; T part = __builtin_modf##f(a, &whole); part * 2 + whole; })) \
  DO(T, angles, __builtin_tan##f(a) + __builtin_atan2##f(a, b) + __builtin_tanh##f(b) + __builtin_asin##f(a)) \
  DO(T, both_waves, __builtin_sin##f(a) * __builtin_cos##f(a)) DO(T, to_half, (_Float16)(float)a)
#define DEFINE(T, name, value) static APART T name##_##T(T a, T b) { return value; }
#define RUN(T, name, value) run_##T(name##_##T, #name " " #T);
#define TYPE(T, f, LIST) \
  static APART void run_##T(T (*operation)(T, T), const char *name) { \
    for (unsigned i = 0; i < COUNT(samples) * COUNT(samples); i++) \
      mix_float(operation(samples[i / COUNT(samples)], samples[i % COUNT(samples)])); \
    report(name); \
  } \
  LIST(DEFINE, T, f) \
  static void test_##T(void) { LIST(RUN, T, f) }
typedef long double widest;
typedef _Float16 half;
TYPE(half, f16, EACH) TYPE(float, f, WIDER) TYPE(double, , WIDER) TYPE(widest, l, WIDER)

int main(void) { test_half(), test_float(), test_double(), test_widest(); }
