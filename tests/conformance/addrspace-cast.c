// A cast from a signed 32-bit pointer extends its sign.
// targets: x86_64 aarch64
// flags: -fms-extensions
// flavours: naive
#include <stdio.h>
__attribute__((noinline)) unsigned long widen(void) {
  unsigned bits = 0x80000000u;
  int *__ptr32 __sptr narrow = (int *__ptr32 __sptr)bits;
  return (unsigned long)(int *)narrow;
}
int main(void) {
  unsigned long got = widen();
  printf("%lx, want ffffffff80000000\n", got);
  return got != 0xffffffff80000000;
}
