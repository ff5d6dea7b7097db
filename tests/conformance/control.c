// Jump tables, computed gotos, inline assembly and the builtins that steer a compiler.
// also(aarch64 x86_64): -Oz -g
// also(riscv64): -Oz
// also: -O0
// also: -fsanitize=signed-integer-overflow,bounds,shift -fsanitize-trap=all
// also-legalize(x86_64): -DWIDE
#include "check.h"

#define CASES(base) \
  case base: mix(1); case base + 1: mix(2); break; case base + 2: mix(v); break; case base + 3: return 9; \
  case base + 5: mix(5); break; case base + 6: mix(v * 3); return 4; case base + 7: report("seven"); break;
APART int on_char(signed char c, long v) { switch (c) { CASES(-4) CASES(120) default: return -1; } return 0; }
APART int on_long(long c, long v) { switch (c) { CASES(0) CASES(0x100000000) case -9 ... -6: return 8; } return 0; }
APART int on_wide(__int128 c, long v) { switch (c) { CASES(0) CASES(((__int128)1 << 64)) } return 0; }
APART int no_default(unsigned c, long v) { switch (c & 7) { CASES(0) case 4: return 3; default: __builtin_unreachable(); } return 0; }
APART int is_space(int c) { switch (c) { case ' ': case '\t': case '\n': case '\r': case 1: return 1; } return 0; }
APART const char *name(int c) { switch (c) { case 0: return "zero"; case 1: return "one"; case 2: return "two"; case 3: return "three"; } return "many"; }

APART long interpret(const unsigned char *code) {
  static void *const labels[] = {&&stop, &&add, &&twice, &&nothing, &&again};
  long value = 1;
  short rounds = 3;
  goto *labels[*code++];
add: value += *code++; goto *labels[*code++];
twice: value *= 2;
nothing: goto *labels[*code++];
again: if (--rounds) code -= 5; goto *labels[*code++];
stop: return value;
}
APART int chosen_label(int c) { void *to = c ? &&yes : &&no; if (c > 5) goto yes; goto *HIDE((char *)to); yes: return 7; no: return 8; }

APART void duff(char *to, const char *from, int n) {
  int rounds = (n + 3) / 4;
  switch (n % 4) do { case 0: *to++ = *from++; case 3: *to++ = *from++; case 2: *to++ = *from++; case 1: *to++ = *from++; } while (--rounds);
}

#if __aarch64__
#define ADD "add %0, %1, %2"
#define STORE "str %1, %0"
#define STORE_AT "str %1, [%0]"
#define JUMP "b %l0"
#elif __riscv
#define ADD "add %0, %1, %2"
#define STORE "sd %1, %0"
#define STORE_AT "sd %1, 0(%0)"
#define JUMP "j %l0"
#else
#define ADD "lea (%1, %2), %0"
#define STORE "mov %1, %0"
#define STORE_AT "mov %1, (%0)"
#define JUMP "jmp %l0"
#endif
APART long asm_values(long a) { long b; __asm__(ADD : "=r"(b) : "r"(a * 1), "r"(5L)); __asm__("" : "+r"(b)); return b + 0; }
APART int asm_narrow(char c, short s) { __asm__("" : "+r"(c), "+r"(s) : "i"(3)); return c + s; }
APART long asm_output(long v) { long cell = 1; __asm__(STORE : "=m"(cell) : "r"(v)); return cell; }
APART long asm_memory(long v) { long cell = 1; __asm__ volatile(STORE_AT : : "r"(&cell), "r"(v) : "memory"); return cell; }
APART int asm_goto(int v) { __asm__ goto(JUMP : : : : out); return 0; out: return v; }

APART long hints(long *p, long n) {
  __builtin_assume(n > 0), __builtin_prefetch(p + 1), __builtin_prefetch(p, 1, 0);
  long *q = __builtin_assume_aligned(p, 8);
  if (__builtin_expect(n == 99, 0)) __builtin_trap();
  if (__builtin_unpredictable(n == 98)) __builtin_debugtrap();
  return *__builtin_align_down(q + 1, 8) + __builtin_constant_p(n) + (__builtin_dynamic_object_size(p, 0) > 0);
}
APART void streaming(long *p) { __builtin_nontemporal_store(__builtin_nontemporal_load(p) + 1, p + 1); }
APART int has_frame(void) { return __builtin_return_address(0) != 0 && __builtin_frame_address(0) != 0; }
extern int absent __attribute__((weak));
extern void absent_function(void) __attribute__((weak));
APART int weak(void) { if (absent_function) absent_function(); return &absent ? absent : -1; }
int original = 1;
extern int other_name __attribute__((alias("original")));
APART int aliased(void) { *(volatile int *)&other_name = 5; return *(volatile int *)&original; }

int main(void) {
  for (long c = HIDE(-10); c < 130; c++) {
    mix(on_char(c, c)), mix(on_long(c, c)), mix(on_long(c + 0x100000000, c)), mix(is_space(c)), mix(*name(c));
    mix(c < 9 ? no_default(c, c) : 0);
#ifdef WIDE
    mix(on_wide(c, c)), mix(on_wide(c + ((__int128)1 << 64), c));
#endif
  }
  report("switches");
  CHECK(interpret((const unsigned char[]){1, 3, 2, 3, 4, 0}) == 50);
  CHECK(chosen_label(HIDE(0)) == 8 && chosen_label(HIDE(1)) == 7 && chosen_label(HIDE(6)) == 7);
  char text[12] = "";
  duff(text, "interleaved", HIDE(10));
  CHECK(!strcmp(text, "interleave"));
  CHECK(asm_values(HIDE(4)) == 9 && asm_narrow(HIDE(5), HIDE(-300)) == -295 && asm_goto(HIDE(6)) == 6);
  CHECK(asm_output(HIDE(7)) == 7 && asm_memory(HIDE(8)) == 8);
  long cells[2] = {4, 0};
  streaming(cells);
  CHECK(hints(cells, HIDE(3)) == 6 && has_frame() && weak() == -1 && aliased() == 5);
}
