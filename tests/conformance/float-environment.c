// Where the rounding mode and the exception flags matter, arithmetic is neither folded, shared, moved nor dropped.
// flags: -frounding-math -ffp-exception-behavior=strict -fno-math-errno
#include "check.h"
#include <fenv.h>

APART double third(void) { double one = 1, three = 3; return one / three; }
APART float narrowed(void) { double tenth = 0.1; return tenth; }
APART float converted(void) { int odd = 16777217; return odd; }
APART double from_unsigned(unsigned long n) { return n; }
APART double nearest(void) { double x = 2.5; return __builtin_rint(x); }
APART double gap(double a, double b) {
  fesetround(FE_UPWARD);
  double high = a / b;
  fesetround(FE_DOWNWARD);
  double low = a / b;
  fesetround(FE_TONEAREST);
  return high - low;
}
APART int unused_division(double zero) {
  feclearexcept(FE_ALL_EXCEPT);
  double unused = 1 / zero;
  return fetestexcept(FE_DIVBYZERO);
}
APART int quiet_sign(double x) {
  feclearexcept(FE_ALL_EXCEPT);
  return __builtin_isnan(x) + __builtin_isinf(x) + 2 * !!fetestexcept(FE_INVALID);
}
APART int mode(void) { return __builtin_flt_rounds(); }

int main(void) {
  static const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int i = 0; i < 4; i++) {
    fesetround(modes[i]);
    CHECK(mode() == i);
    MIX(third()), MIX(narrowed()), MIX(converted()), MIX(nearest()), MIX(from_unsigned(HIDE(-3ul)));
    report("rounding");
  }
  CHECK(gap(HIDE(1.0), HIDE(3.0)) > 0);
  CHECK(unused_division(HIDE(0.0)));
  CHECK(quiet_sign(__builtin_nans("")) == 1);
}
