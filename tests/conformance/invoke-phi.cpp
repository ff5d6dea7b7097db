// The inputs of a landing pad's phi are computed before the call that throws.
#include <cstdio>
__attribute__((noinline)) void step(int n, int fail) { if (n == fail) throw n; }
__attribute__((noinline)) int stage_reached(int fail) {
  int stage = 11;
  try {
    step(1, fail);
    stage = 22;
    step(2, fail);
    stage = 33;
    step(3, fail);
  } catch (...) {
    return stage;
  }
  return 0;
}
int main() {
  int a = stage_reached(1), b = stage_reached(2), c = stage_reached(3);
  std::printf("%d %d %d, want 11 22 33\n", a, b, c);
  return a != 11 || b != 22 || c != 33;
}
