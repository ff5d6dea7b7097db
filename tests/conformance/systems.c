// A little of everything that depends on the system, with no headers.
// targets: arm64-apple-macosx14 arm64-apple-ios17 aarch64-linux-android30 aarch64-linux-musl aarch64-unknown-freebsd
// targets: aarch64-unknown-openbsd aarch64-none-elf riscv64-linux-android35 riscv64-unknown-freebsd riscv64-unknown-elf
// targets: x86_64-linux-android30 x86_64-unknown-freebsd x86_64-unknown-netbsd x86_64-unknown-elf
// flavours: o2
// flags: -fno-math-errno
// flags(riscv64-unknown-elf): -march=rv64gc -mabi=lp64d
// also(arm64-apple-macosx14 aarch64-linux-android30): -O0 -fstack-protector-strong
// lacks: (sin|cos|fmod|pow)f128
// lacks(arm64-apple-macosx14 arm64-apple-ios17): \b_(sincos|exp10|__aarch64_\w+)\b
// lacks(aarch64-unknown-openbsd aarch64-none-elf riscv64-unknown-elf x86_64-unknown-netbsd x86_64-unknown-elf): \bsincos\b
#define APART __attribute__((noinline))
typedef __builtin_va_list list;
struct record { long words[12]; };

APART long rest(list l) { return __builtin_va_arg(l, long) + __builtin_va_arg(l, double); }
APART long variadic(int n, ...) {
  list l, copy;
  __builtin_va_start(l, n);
  n += __builtin_va_arg(l, int);
  __builtin_va_copy(copy, l);
  return n + rest(copy) + __builtin_va_arg(l, long);
}
APART long many(long a, long *b, long c, long d, long e, long f, long g, long h, char i, short j, long k) { return a + *b + i + j + k; }

_Thread_local long own = 4;
long common = 9;
APART long with_thread_local(long v, __int128 w) { return many(v, &own, 2, 3, 4, 5, 6, w / v, v, 8, w % own) + variadic(1, 2, own, 2.5); }
APART void copies(struct record *a, struct record *b, unsigned long n) {
  a[0] = b[0], a[1] = (struct record){0};
  __builtin_memmove(b, a + 1, n), __builtin_memset(b + 1, 0, n), __builtin_memcpy(b->words + 2, a->words + 1, 24);
}
APART double maths(double x, float y) { return __builtin_sin(x) * __builtin_cos(x) + __builtin_fmod(x, 3) + __builtin_exp10f(y) + __builtin_powi(x, y); }
APART long double widest(long double x, long n) { return __builtin_sinl(x) + __builtin_fmodl(x, n) * x / 3 + (x < n); }
APART float halves(_Float16 *p, double x) { p[1] = x; return p[0] * p[1]; }
APART double conversions(unsigned long n, float x) { return n + (double)(__int128)x + (unsigned)x + __builtin_floor(n * 0.25); }
APART long atomics(long *p, char *q) { return __atomic_fetch_add(p, 2, 5) + __atomic_exchange_n(q, 1, 2) + __sync_val_compare_and_swap(p, 3, 4); }
APART long arithmetic(long a, int b) { return a * b / 7 + a % b + __builtin_popcountl(a) + __builtin_clz(b) + __builtin_bswap32(b); }
APART long on_stack(long n) {
  long variable[n], fixed[20];
  variable[n - 1] = n, fixed[n] = 3;
  return many(0, &variable[n - 1], 0, 0, 0, 0, 0, 0, 0, 0, many(1, &fixed[n], 0, 0, 0, 0, 0, 0, 0, 0, 0));
}
APART long table(int c) {
  switch (c) { case 0: return common++; case 1: common *= 3; case 2: return arithmetic(common, 5); case 3: return on_stack(2); case 5: common--; }
  return 0;
}
