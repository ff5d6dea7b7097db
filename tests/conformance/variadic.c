// Variadic functions with every number of named arguments and every class of unnamed ones.
// also(aarch64 x86_64): -Oz -g
// also(riscv64): -Oz
// also: -O0
#include "check.h"
#include <stdarg.h>

struct small { char a; short b; };
struct mixed { long a; double b; };
struct floats { float a, b, c; };
struct large { long a[5]; };

static APART void take(const char *kinds, va_list list) {
  for (; *kinds; kinds++) switch (*kinds) {
    case 'i': mix(va_arg(list, int)); break;
    case 'l': mix(va_arg(list, long)); break;
    case 'd': MIX(va_arg(list, double)); break;
    case 'q': MIX(va_arg(list, __int128)); break;
    case 'L': MIX((double)va_arg(list, long double)); break;
    case 's': mix(va_arg(list, struct small).b); break;
    case 'm': MIX(va_arg(list, struct mixed)); break;
    case 'f': MIX(va_arg(list, struct floats)); break;
    case 'g': MIX(va_arg(list, struct large)); break;
  }
}

#define VARIADIC(name, sum, ...) \
  APART void name(__VA_ARGS__ const char *kinds, ...) { \
    va_list list, copy; \
    va_start(list, kinds); \
    mix(va_arg(list, int) + (long)(sum)); \
    va_copy(copy, list); \
    take(kinds, list); \
    va_end(list); \
    take(kinds, copy); \
    va_end(copy); \
    va_start(list, kinds); \
    mix(va_arg(list, int)); \
    va_end(list); \
    report(#name); \
  }
VARIADIC(one, 0, )
VARIADIC(two, a, long a, )
VARIADIC(three, a + b + x, int a, char b, double x, )
VARIADIC(seven, a + f, long a, long b, long c, long d, long e, long f, )
VARIADIC(eight, a + g, long a, long b, long c, long d, long e, long f, long g, )
VARIADIC(ten, a + h + i, long a, long b, long c, long d, long e, long f, long g, long h, int i, )
VARIADIC(no_floats_left, a + i, double a, double b, double c, double d, double e, double f, double g, double h, double i, )

// The list never leaves the function, so only G_VASTART ties it to the save area.
APART double local_list(int n, ...) {
  va_list list;
  va_start(list, n);
  long a = va_arg(list, long), b = va_arg(list, long);
  double x = va_arg(list, double), y = va_arg(list, double);
  va_end(list);
  return a * 1000 + b * 100 + x * 10 + y + n;
}

APART int format(char *text, const char *pattern, ...) {
  va_list list;
  va_start(list, pattern);
  int length = vsnprintf(text, 99, pattern, list);
  va_end(list);
  return length;
}

APART int ignores(int n, ...) { return n + 1; }

#define REST "ldsimfdgldddddlllddL", 42, 1L, 2.5, (struct small){1, 2}, -3, (struct mixed){4, 5.5}, \
  (struct floats){6, 7, 8}, 9.5, (struct large){{1, 2, 3, 4, 5}}, 10L, .1, .2, .3, .4, .5, 11L, 12L, 13L, .6, .7, 14.5L

int main(void) {
  one(REST), two(1, REST), three(1, 2, 3, REST), seven(1, 2, 3, 4, 5, 6, REST), eight(1, 2, 3, 4, 5, 6, 7, REST);
  ten(1, 2, 3, 4, 5, 6, 7, 8, 9, REST), no_floats_left(1, 2, 3, 4, 5, 6, 7, 8, 9, REST);
  one("qi", 1, (__int128)-5 << 70, 6);
  CHECK(local_list(0, 1L, 2L, 3.0, 4.0) == 1234 && ignores(1, 2.0, 3) == 2);
  char text[99];
  CHECK(format(text, "%d %s %.1f %lld", -1, "two", 3.5, 1LL << 40) == 24 && !strcmp(text, "-1 two 3.5 1099511627776"));
}
