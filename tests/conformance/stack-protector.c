// x86-64's stack protector reads from address space 257, which must not stop the file.
// targets: x86_64
// flags: -fstack-protector-strong
__attribute__((noinline)) void fill(volatile char *p) { p[3] = 7; }
int main(void) {
  char buffer[16];
  fill(buffer);
  return buffer[3] != 7;
}
