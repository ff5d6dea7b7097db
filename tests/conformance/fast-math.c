// Loose floating point, on values for which every order of operations is exact.
// flags: -ffast-math
// also: -fno-fast-math -ffp-contract=fast -fno-math-errno
// also: -fno-fast-math -ffp-contract=on -O3
#include "check.h"

APART float dot(const float *a, const float *b, int n) { float s = 0; for (int i = 0; i < n; i++) s += a[i] * b[i]; return s; }
APART double largest(const double *a, int n) { double m = a[0]; for (int i = 1; i < n; i++) m = __builtin_fmax(m, a[i]); return m; }
APART void scale(double *a, const float *b, int n) { for (int i = 0; i < n; i++) a[i] = b[i] / 4 - 3 * (double)i; }
APART void to_integers(short *to, const float *a, int n) { for (int i = 0; i < n; i++) to[i] = a[i] < 0 ? -a[i] : a[i] * 2; }
APART double polynomial(double x) { return ((2 * x - 3) * x + 0.5) * x - -(x * x) + (x - x) + 0 * x; }
APART double cube(double x) { return __builtin_pow(x, 3); }
APART float clamp(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
APART _Complex float square(_Complex float z) { return z * z; }

int main(void) {
  enum { N = 37 };
  float a[N], b[N];
  double c[N];
  short d[N];
  for (int i = 0; i < N; i++) a[i] = (int)(draw() % 41) - 20, b[i] = draw() % 16;
  scale(c, a, HIDE(N)), to_integers(d, a, HIDE(N));
  for (int i = 0; i < N; i++) mix(c[i] * 4 + 1000), mix(d[i]), mix((long)(polynomial(a[i]) * 2)), mix((long)clamp(a[i], -5, b[i]));
  report("lanes");
  _Complex float z = square(__builtin_complex(HIDE(3.0f), 2.0f));
  printf("%g %g %g %g %g\n", dot(a, b, HIDE(N)), largest(c, HIDE(N)), cube(HIDE(-3.0)), __real__ z, __imag__ z);
}
