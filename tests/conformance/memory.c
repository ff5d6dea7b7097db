// Copies and fills of every small size, and accesses that overlap under different types.
// flags: -fno-strict-aliasing
// also: -Oz
// also(aarch64 riscv64): -mstrict-align
// also: -fno-builtin -fno-delete-null-pointer-checks
#include "check.h"

static _Alignas(16) unsigned char area[400];

#define SIZES(DO) DO(0) DO(1) DO(3) DO(7) DO(8) DO(13) DO(16) DO(23) DO(31) DO(33) DO(64) DO(100)
#define DEFINE(N) \
  APART void sized##N(unsigned char *p, int v) { \
    __builtin_memcpy(p + 200, p, N), __builtin_memmove(p + 3, p, N), __builtin_memmove(p + 100, p + 101, N); \
    __builtin_memset(p + 1, v, N / 2), __builtin_memset(p + 250, 0, N); \
  } \
  APART int equal##N(const void *a, const void *b) { return !__builtin_memcmp(a, b, N) + 2 * (__builtin_memcmp(a, b, N) < 0); } \
  APART void inlined##N(unsigned char *p, int v) { __builtin_memcpy_inline(p, p + 150, N), __builtin_memset_inline(p + 200, v, N); }
SIZES(DEFINE)

APART uint64_t overlapping(unsigned char *p, unsigned char *q, uint32_t v) {
  *(uint64_t *)p = 0x1122334455667788, *(uint16_t *)(p + 2) = v, *(float *)q = 1.5f, p[7] = v >> 8;
  return *(uint64_t *)p + *(int16_t *)(p + 6);
}
APART void put_big(unsigned char *p, uint32_t v) { p[0] = v >> 24, p[1] = v >> 16, p[2] = v >> 8, p[3] = v; }
APART uint32_t get_between(unsigned char *p, unsigned char *q) { uint32_t v = p[0] | p[1] << 8; *q = 9; return v | p[2] << 16 | (uint32_t)p[3] << 24; }
struct __attribute__((packed)) odd { char a; long b; double c; short d; void *e; };
APART double packed(struct odd *p) { p->b += p->d; p->c = p->b % 100; p->e = 0; return p->c + p->a; }
struct block { long a[5]; };
APART void assign(struct block *a, struct block *b, volatile struct block *c) { *a = *b; *c = *a; }
static long *leaked;
static APART void bump(void) { ++*leaked; }
APART long through_integer(long v) { long local = v; leaked = (long *)HIDE((uintptr_t)&local ^ 1 ^ HIDE(1)); bump(); local *= 2; bump(); return local; }

int main(void) {
#define RUN(N) \
  fill(area, sizeof area), sized##N(area + HIDE(1), HIDE(0x1a5)), mix(equal##N(area + 201, area + 4)), mix(equal##N(area, area + 9)); \
  inlined##N(area + HIDE(3), HIDE(-2)), mix_bytes(area, sizeof area), report(#N);
  SIZES(RUN)
  for (int i = 0; i < 3; i++) mix(overlapping(area, area + 4 * i, draw())), put_big(area + i, draw()), mix(get_between(area + 1, area + 2 * i));
  struct block *blocks = (struct block *)area;
  assign(blocks, blocks + HIDE(0), blocks + 1), assign(blocks + 2, blocks + 3, blocks + HIDE(2));
  area[16] = area[24] = 0, area[1] &= 63;
  MIX(packed((struct odd *)(area + HIDE(1)))), mix_bytes(area, sizeof area), report("overlaps");
  CHECK(through_integer(HIDE(4)) == 11);
}
