// The functions of systems.c, run under the options that change how code is made.
// flavours: o2
// flags: -fno-math-errno -ffp-contract=off
// also: -ffreestanding -fno-delete-null-pointer-checks -fno-jump-tables -fno-omit-frame-pointer -mno-implicit-float
// also: -O1 -finstrument-functions -fpatchable-function-entry=2
// also: -Og
// also(aarch64 riscv64): -fno-pic -mcmodel=large
// also(aarch64): -fno-pic -mcmodel=tiny
// also(aarch64): -mbranch-protection=standard -ffixed-x18 -mstrict-align -fstack-clash-protection -fstack-protector-all
// also(aarch64): -mcpu=neoverse-v1
// also(aarch64): -march=armv8-a+nosimd -mno-outline-atomics
// also(riscv64): -fno-pic -mcmodel=medany -fstack-clash-protection
// also(riscv64): -march=rv64gc_zba_zbb -mno-strict-align
// also(x86_64): -march=x86-64-v2 -fcf-protection -mno-red-zone -fstack-clash-protection
#include "systems.c"
#undef APART
#include "check.h"
#include "half.h"

int main(void) {
  struct record a[2], b[2];
  fill(a, sizeof a), fill(b, sizeof b), copies(a, b, HIDE(40)), MIX(a[0]), MIX(a[1]), MIX(b[0]), MIX(b[1]);
  report("copies");
  _Float16 pair[2] = {1.5};
  printf("%.9g %.9Lg\n", maths(HIDE(4.5), HIDE(2.0f)), widest(HIDE(7.25L), HIDE(3)));
  printf("%g %.17g\n", halves(pair, HIDE(2.5)), conversions(HIDE(-5ul), HIDE(3e9f)));
  long word = 1;
  char byte = 7;
  printf("%ld %ld\n", with_thread_local(HIDE(5), (__int128)HIDE(12345) << 50), atomics(&word, &byte));
  for (int c = 0; c < 7; c++) mix(table(c));
  report("table");
  return 0;
}
