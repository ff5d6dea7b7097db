// On a machine with no float registers, or in a kernel that does not save them, none is named.
// targets: riscv64-unknown-elf aarch64-none-elf x86_64-unknown-elf
// flags: -ffreestanding -fno-math-errno
// flags(riscv64-unknown-elf): -march=rv64i -mabi=lp64 -DFLOATS
// llc-flags(riscv64-unknown-elf): -target-abi=lp64
// lacks(riscv64-unknown-elf): \bf[ast]\d+\b|\t(mul|div|rem)\w*\t
// flags(aarch64-none-elf x86_64-unknown-elf): -mgeneral-regs-only
// lacks(aarch64-none-elf): \b[qdsv]\d+\b
// lacks(x86_64-unknown-elf): %xmm
struct block { long words[8]; };
void copy(struct block *a, struct block *b) { a[0] = *b, a[1] = (struct block){0}; }
void move_wide(__int128 *a, __int128 *b, int c) { *a = c ? b[0] : b[1]; }
long bits(unsigned long a, int b) { return __builtin_popcountl(a) + __builtin_parity(b) + __builtin_ctzl(a); }
long arithmetic(long a, int b) { return a * b + a / 10 + b % 3; }

#ifdef FLOATS
double floats(double a, float b, long n) { return a < b ? -a * n : __builtin_fabs(a) / b + (int)a + __builtin_sqrt(a); }
long double widest(long double a, unsigned n) { return a * n + (float)a; }
#endif
