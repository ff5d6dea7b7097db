// Values of every kind that live into a handler, and destructors on the way there.
// also(aarch64 x86_64): -Os -g
// also(riscv64): -Os
// also: -O0
// also-legalize(x86_64): -DWIDE
#include "check.h"

APART void step(int n, int fail) { if (n == fail) throw n; }
APART long step_with(int n, int fail, long double x, __int128 w) { step(n, fail); return (long)x + (long)(w >> 64); }

// A phi of this type in the landing pad, with constants and computed values among its inputs.
template <class T> APART T reached(T x, T y, int fail) {
  T value = T(11);
  try {
    step(1, fail);
    value = x;
    step(2, fail);
    value = T(x * y);
    step(3, fail);
    value = T(x / y);
    step(4, fail);
    value = T(-7);
    step(5, fail);
  } catch (...) {
    return value;
  }
  return T(0);
}

template <class T> void test(const char *name) {
  for (int fail = 0; fail < 6; fail++) mix((long)reached<T>(T(HIDE(100)), T(HIDE(3)), fail));
  report(name);
}

static int first, second;
static thread_local int own;
APART int *address(int fail) {
  static int third;
  int *p = &first;
  try { step(1, fail); p = &second; step(2, fail); p = &own; step(3, fail); p = nullptr; step(4, fail); } catch (int) { return p; }
  return &third;
}

typedef short shorts __attribute__((vector_size(8)));
APART int lanes(int x, int fail) {
  shorts v = {1, 2, 3, 4};
  try { step(1, fail); v += (short)x; step(2, fail); v = shorts{9, 8, 7, 6}; step(3, fail); } catch (int n) { return v[n]; }
  return 0;
}

// What is stored before a call that throws is seen by the handler, though a later store overwrites it.
APART int stores(int *p, int fail) {
  int local[3] = {0, 0, 0};
  try {
    *p = 1, local[fail % 3] = 5, local[1] = 6;
    step(1, fail);
    *p = 2, local[1] = 7;
    step(2, fail);
    *p = 3, local[1] = 8;
  } catch (int) {}
  return *p * 100 + local[1] * 10 + local[2];
}

// The arguments need library calls, which belong before the invoke.
APART long arguments(long double x, __int128 w, int fail) {
  long total = 5;
  try { total += step_with(1, fail, x * x, w / fail); total += step_with(2, fail, x / 3, w * w); } catch (int n) { total *= -n; }
  return total;
}

struct Guard {
  long id[3];
  explicit Guard(long n) : id{n, n * 2, 9} {}
  APART ~Guard() { mix(id[0] + id[1] + id[2]); }
};
APART void unwinds(int fail) {
  for (int i = 0; i < 3; i++) {
    { Guard a(i); step(2 * i, fail); }
    { Guard b(10 + i), c(20); step(2 * i + 1, fail); }
  }
}

APART int retries(int limit) {
  unsigned char tries = 250;
  bool odd = false;
  for (int i = 0; i < limit; i++) {
    try {
      try { step(i % 3, 1); odd = !odd; step(i % 3, 2); } catch (int n) { tries += n; if (odd) throw; }
    } catch (int) { tries *= 3; }
  }
  return tries * 2 + odd;
}

int main() {
  test<bool>("bool"), test<signed char>("char"), test<unsigned short>("short"), test<int>("int"), test<long>("long");
#ifdef WIDE
  test<__int128>("int128");
#endif
  test<_BitInt(37)>("int37"), test<float>("float"), test<double>("double");
  test<long double>("long double");
  CHECK(address(1) == &first && address(2) == &second && address(3) == &own && !address(4) && address(5));
  CHECK(lanes(HIDE(10), 1) == 2 && lanes(HIDE(10), 2) == 13 && lanes(HIDE(10), 3) == 6);
  int cell;
  CHECK(stores(&cell, HIDE(1)) == 160 && stores(&cell, HIDE(2)) == 275 && stores(&cell, HIDE(3)) == 380);
  for (int fail = 1; fail < 4; fail++) printf("%ld\n", arguments(HIDE(12.5L), (__int128)HIDE(77) << 40, fail));
  for (int fail = 0; fail < 7; fail++) try { unwinds(fail); } catch (int n) { mix(n); }
  report("destructors");
  printf("%d\n", retries(HIDE(10)));
}
