// Where subnormals are flushed, canonicalizing one gives zero.
// targets: aarch64
// flags: -fdenormal-fp-math=preserve-sign
// flavours: naive
#include <stdio.h>
#include <string.h>
__attribute__((noinline)) float flushed(void) { float tiny = 0x1p-140f; return __builtin_canonicalizef(tiny); }
int main(void) {
  __builtin_arm_wsr64("fpcr", __builtin_arm_rsr64("fpcr") | 1 << 24);
  float got = flushed();
  unsigned bits;
  memcpy(&bits, &got, 4);
  printf("%#x, want 0\n", bits);
  return bits != 0;
}
