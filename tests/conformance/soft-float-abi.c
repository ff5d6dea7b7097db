// With the ABI lp64 on a machine that has F and D, a library routine takes doubles in integer registers.
// targets: riscv64
// flags: -march=rv64gc -mabi=lp64 -fno-math-errno -fno-pic
// link: -nostdlib -static
// The routine that the remainder calls, with the ABI of this file.
__attribute__((noinline)) double remainder_of(double a, double b) __asm__("fmod");
double remainder_of(double a, double b) { return a - b * (double)(long)(a / b); }
volatile double a = 17, b = 5;
__attribute__((noinline)) int check(void) { return __builtin_fmod(a + 1, b * 2) != 8; }
void _start(void) {
  register long status __asm__("a0") = check(), call __asm__("a7") = 93;
  __asm__ volatile("ecall" : : "r"(status), "r"(call));
}
