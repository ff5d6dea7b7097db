// Objects whose lives end and begin again, in slots that llc shares between them.
// also(aarch64 x86_64): -Os -g
// also(riscv64): -Os
// also: -O0
// also: -ftrivial-auto-var-init=pattern
// also(aarch64 x86_64): -fstack-protector-all -fstack-clash-protection
#include "check.h"
#include <alloca.h>
#include <setjmp.h>

struct pair { long first, second; };
static APART long peek(const volatile long *p, long i) { return p[i]; }
static APART void poke(long *p, long i, long v) { p[i] = v; }

APART long same_store_again(long v, long i) {
  long total = 0;
#pragma clang loop unroll(full)
  for (int round = 0; round < 3; round++) {
    { long a[4]; a[0] = v; a[1] = 7; total += a[i]; }
    { long b[4]; b[0] = total * 3; b[1] = round; total ^= b[i]; }
  }
  return total;
}

APART long same_fill_again(long i) {
  long total = 0;
#pragma clang loop unroll(full)
  for (int round = 0; round < 3; round++) {
    { long a[4] = {0}; total += a[i]; }
    { long b[4] = {9, 8, 7, total}; total += b[i + 1]; }
  }
  return total;
}

// The load must not sink past the end of `a`, to its use.
APART long load_outlives_object(long v, long i) {
  int kept;
  { int a[8]; for (int k = 0; k < 8; k++) a[k] = v - k; kept = a[i]; }
  long other;
  { int b[8]; for (int k = 0; k < 8; k++) b[k] = 1000 + k * v; other = b[i + 1]; }
  return (long)kept * other;
}

APART unsigned bytes_outlive_objects(unsigned v, long i) {
  unsigned low, high;
  { unsigned char a[8]; memcpy(a, &v, 4); memcpy(a + 4, &v, 4); low = a[i] | a[i + 1] << 8; }
  { unsigned char b[8]; memset(b, v >> 3, 8); b[i] = 1; high = b[2] << 16 | (unsigned)b[3] << 24; }
  return low | high;
}

APART long copy_outlives_source(long v, long i) {
  struct pair kept;
  { struct pair a[2] = {{v, v + 1}, {v + 2, v + 3}}; kept = a[i]; }
  { struct pair b[2] = {{-v, 5}, {6, -v}}; v = peek(&b[i].second, 0); }
  return kept.first * 100 + kept.second + v;
}

APART long branches(long v, long i) {
  long total = 0;
  for (long n = 0; n < v; n++) {
    if (n & 1) { long a[6] = {1, 2, 3}; poke(a, i, n); total += a[0] + a[2]; if (n == 5) continue; }
    else { long b[6] = {4, 5, 6}; poke(b, i + 1, n); total += b[1] * b[2]; if (total > 400) break; }
    long c[6];
    c[0] = 3;
    total += peek(c, 0);
  }
  return total;
}

APART long variable_arrays(long n) {
  long total = 0, *first = 0;
  for (long round = 1; round < 200; round++) {
    long a[n];
    a[0] = 5;
    a[n - 1] = round;
    if (!first) first = a;
    CHECK(first == a);
    { long b[round % 7 + 1][n]; b[round % 7][n - 1] = total; total += peek(b[round % 7], n - 1) % 11; }
    total += peek(a, 0) + a[n - 1];
  }
  return total;
}

APART long variable_arrays_in_turn(long n, long v) {
  long total = 0;
  { long a[n]; a[0] = v; total += peek(a, 0); }
  { long b[n]; b[0] = 77; total += b[n - 3 - 0 * peek(b, 0)]; }
  { long c[n]; c[0] = v; total += peek(c, 0); }
  return total;
}

APART long allocas(long n) {
  long *cells[4], total = 0;
  for (int i = 0; i < 4; i++) *(cells[i] = alloca(n)) = i;
  long *a = alloca(n), *b = alloca(n), *aligned = __builtin_alloca_with_align(n, 1024);
  _Alignas(256) long fixed[3] = {1, 2, 3};
  CHECK(a != b && HIDE((uintptr_t)aligned) % 128 == 0 && HIDE((uintptr_t)fixed) % 256 == 0);
  *a = 10, *b = 20, *aligned = 30;
  for (int i = 0; i < 4; i++) total = total * 5 + *cells[i];
  return total + *a + *b + peek(aligned, 0) + peek(fixed, 1);
}

static jmp_buf back;
static long global;
static APART void leave(int code) { longjmp(back, code); }
APART long jumps(long v) {
  volatile long rounds = 0;
  long unchanged[2] = {v, v * 2};
  global = 1;
  switch (setjmp(back)) {
  case 0: rounds++; global = 2; leave(1);
  case 1: rounds += 10 * global; global = 3; { long a[4] = {0}; poke(a, 1, 4); leave(a[1]); }
  case 4: rounds += 100 * global;
  }
  return rounds + peek(unchanged, 1) + v;
}

static void release(long *p) { mix(*p); }
APART void cleanups(long n) {
  for (long i = 0; i < n; i++) {
    __attribute__((cleanup(release))) long a = 4;
    if (i == 2) continue;
    __attribute__((cleanup(release))) long b = i;
    mix(peek((long[]){i, 8, a}, i % 3));
  }
}

int main(void) {
  for (long i = HIDE(0); i < 2; i++) {
    printf("%ld %ld\n", same_store_again(HIDE(5), i), same_fill_again(i));
    printf("%ld %x\n", load_outlives_object(HIDE(-3), i), bytes_outlive_objects(HIDE(0x12345678), i));
    printf("%ld %ld\n", copy_outlives_source(HIDE(11), i), branches(HIDE(30), i));
  }
  printf("%ld %ld %ld\n", variable_arrays(HIDE(9)), variable_arrays_in_turn(HIDE(3), HIDE(4)), allocas(HIDE(24)));
  CHECK(jumps(HIDE(1000)) == 3321);
  cleanups(HIDE(5));
  report("cleanups");
}
