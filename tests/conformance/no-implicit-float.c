// With noimplicitfloat, a copy of a struct leaves the vector registers alone.
// targets: aarch64
// flags: -mno-implicit-float
#include <stdio.h>
struct block { long word[4]; } from = {{1, 2, 3, 4}}, to;
__attribute__((noinline)) void copy(struct block *a, struct block *b) { *a = *b; }
long probe(struct block *, struct block *);
__asm__(".text\nprobe: stp x29, x30, [sp, -16]!\n mov x2, 77\n fmov d0, x2\n bl copy\n fmov x0, d0\n ldp x29, x30, [sp], 16\n ret");
int main(void) {
  long got = probe(&to, &from);
  printf("d0 is %ld, want 77\n", got);
  return got != 77 || to.word[3] != 4;
}
