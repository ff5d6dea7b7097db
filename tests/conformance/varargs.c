// The stores that fill a variadic function's register save area are read through its va_list.
#include <stdarg.h>
#include <stdio.h>
__attribute__((noinline)) long sum(long total, int n, ...) {
  va_list list;
  va_start(list, n);
  while (n--) total += va_arg(list, long);
  va_end(list);
  return total;
}
int main(void) {
  long got = sum(0, 4, 1L, 20L, 300L, 4000L);
  printf("%ld, want 4321\n", got);
  return got != 4321;
}
