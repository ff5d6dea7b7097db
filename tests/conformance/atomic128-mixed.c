// Without LSE, a 128-bit compare-and-swap is in line, as an exchange of the same object is.
// targets: aarch64
// flags: -march=armv8-a -mno-outline-atomics
#include <stdio.h>
typedef unsigned __int128 u128;
static volatile int library_calls;
// Stand-ins for libatomic's locking routines, which count their calls.
_Bool sized(u128 *p, u128 *old, u128 new, int a, int b) __asm__("__atomic_compare_exchange_16");
_Bool sized(u128 *p, u128 *old, u128 new, int a, int b) {
  library_calls++;
  if (*p == *old) { *p = new; return 1; }
  *old = *p;
  return 0;
}
u128 cell;
__attribute__((noinline)) u128 swap(u128 v) { return __atomic_exchange_n(&cell, v, __ATOMIC_SEQ_CST); }
__attribute__((noinline)) int replace(u128 old, u128 v) { return __sync_bool_compare_and_swap(&cell, old, v); }
int main(void) {
  swap(5);
  int ok = replace(5, 6);
  printf("swapped %d, library calls %d, want 1 and 0\n", ok, library_calls);
  return !ok || library_calls || swap(0) != 6;
}
