// A store to a scoped array in a loop is needed again each time, since llc gives its slot to another array.
#include <stdio.h>
__attribute__((noinline)) int sum(int v, int w, const volatile long *j) {
  int total = 0;
#pragma clang loop unroll(full)
  for (int i = 0; i < 2; i++) {
    { int a[8]; a[0] = v; a[1] = w; total += a[*j]; }
    { int b[8]; b[0] = 100 + w + i; b[1] = 200 + v + i; total += b[*j]; }
  }
  return total;
}
volatile int one = 1, two = 2;
volatile long zero;
int main(void) {
  int got = sum(one, two, &zero);
  printf("%d, want 207\n", got);
  return got != 207;
}
