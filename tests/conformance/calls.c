// Arguments and results in registers, on the stack and behind hidden pointers, and calls in tail position.
// also: -Oz
// also(aarch64 x86_64): -O0 -g
// also(riscv64): -O0
#include "check.h"

struct three { char a[3]; };
struct two { long a, b; };
struct floats { float a, b, c, d; };
struct mixed { int a; float b; double c; };
struct large { long a[9]; };
struct huge { int a[300]; };

#define ROUND_TRIP(kind) \
  APART struct kind change_##kind(int n, struct kind x, struct kind y) { \
    ((unsigned char *)&x)[1] += n; \
    ((unsigned char *)&y)[0] ^= ((unsigned char *)&x)[1]; \
    return n & 1 ? x : y; \
  } \
  APART void test_##kind(void) { \
    struct kind x, y; \
    memset(&x, HIDE(0x31), sizeof x), memset(&y, HIDE(0x42), sizeof y); \
    MIX(change_##kind(HIDE(1), x, y)), MIX(change_##kind(HIDE(2), x, x)); \
    x = change_##kind(HIDE(3), change_##kind(HIDE(4), y, x), x); \
    MIX(x), MIX(y); \
    report(#kind); \
  }
ROUND_TRIP(three) ROUND_TRIP(two) ROUND_TRIP(floats) ROUND_TRIP(mixed) ROUND_TRIP(large) ROUND_TRIP(huge)

#define EIGHT long a, long b, long c, long d, long e, long f, long g, long h
APART long narrow(EIGHT, signed char i, unsigned char j, short k, unsigned short l, _Bool m, int n, unsigned o) {
  return a + h + i * 3L + j * 5L + k * 7L + l * 11L + m * 13L + n * 17L + o * 19L;
}
APART double floats(float a, double b, float c, double d, float e, double f, float g, double h, float i, double j, float k) {
  return a + 2 * h + 3 * i + 4 * j + 5 * k;
}

// The same stores to the argument area, twice. The callee owns that area, and may overwrite it.
APART long spoil(EIGHT, long i, long j) {
  volatile long *own = &i;
  long sum = *own + j;
  *own = -1;
  return sum;
}
APART long twice(long v) { return spoil(0, 0, 0, 0, 0, 0, 0, 0, v, 5) * 100 + spoil(0, 0, 0, 0, 0, 0, 0, 0, v, 5); }

// Stack arguments that are worked out by library calls, which must stay out of the call's sequence.
APART long computed(long v, long double x, __int128 w) {
  return spoil(v, x * x, w / v, v, v, v, v, v, (long)(x / 3), (long)(w % (v + 2)));
}

// A tail call writes its arguments over those that it reads.
APART long last(EIGHT, long i, long j, int k) { return a + i * 10 + j * 100 + k * 1000; }
APART long swapped(EIGHT, long i, long j, int k) { return last(b, a, c, d, e, f, g, h, j, i, k); }
APART long rotated(EIGHT, long i, long j, int k) { return last(i, b, c, d, e, f, g, h, k, a, j); }
APART long extended(EIGHT, int i, short j, int k) { return last(a, b, c, d, e, f, g, h, k, i, j); }
APART long from_large(struct large x, long i) { return last(x.a[i], 0, 0, 0, 0, 0, 0, 0, x.a[1], x.a[0], x.a[8]); }

APART long is_odd(long n, long steps);
APART long is_even(long n, long steps) { if (!n) return steps; return is_odd(n - 1, steps + 2); }
APART long is_odd(long n, long steps) { if (!n) return -steps; return is_even(n - 1, steps + 1); }
APART long indirect(long (*to)(long, long), long n) { return to(n, n); }

APART signed char narrow_result(int x) { return x; }
APART unsigned short unsigned_result(int x) { return x; }
APART _Bool truth(long x) { return x & 256; }
APART _Complex double product(_Complex double a, _Complex float b) { return a * b; }
APART void *copy_last(void *to, const void *from, size_t n) { return memcpy(to, from, n); }
APART int copy_then_zero(void *to, const void *from, size_t n) { memmove(to, from, n); return 0; }
APART long call_with_local(long n) { char a[n], b[64]; memset(a, 1, n); copy_then_zero(b, a, n); return b[n - 1]; }

int main(void) {
  test_three(), test_two(), test_floats(), test_mixed(), test_large(), test_huge();
  long v = HIDE(-3L);
  printf("%ld %g\n", narrow(1, 2, 3, 4, 5, 6, 7, 8, v, v, v, v, v, v, v), floats(v, 2, 3, 4, 5, 6, 7, 8, v, 10, 11));
  CHECK(twice(v) == 202);
  printf("%ld\n", computed(HIDE(7), HIDE(100.5L), (__int128)v << 66));
  CHECK(swapped(1, 2, 3, 4, 5, 6, 7, 8, HIDE(3), 4, 5) == 5342 && rotated(1, 2, 3, 4, 5, 6, 7, 8, HIDE(3), 4, 5) == 4153);
  CHECK(extended(1, 2, 3, 4, 5, 6, 7, 8, v, v + 1, 5) == -2249);
  CHECK(from_large((struct large){{1, 2, 3, [8] = 4}}, HIDE(2)) == 4123);
  printf("%ld %ld\n", is_even(HIDE(101), 0), indirect(HIDE(&is_odd), 7));
  printf("%ld %ld %d\n", (long)narrow_result(v * 50), (long)unsigned_result(v), truth(v) + truth(-v));
  MIX(product(__builtin_complex(1.0, (double)v), __builtin_complex(2.0f, 0.5f)));
  report("complex");
  char text[8];
  CHECK(copy_last(text, "seven..", HIDE(8)) == text && !copy_then_zero(text, text + 1, HIDE(7)) && !strcmp(text, "even.."));
  CHECK(call_with_local(HIDE(40)) == 1);
}
