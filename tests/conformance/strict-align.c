// With strict alignment, bytes are not merged into an unaligned word. QEMU would not fault, so the MIR is read.
// targets: aarch64
// flags: -mstrict-align
// mir-lacks: load \(s(16|32)\).*align 1
__attribute__((noinline)) unsigned word(const unsigned char *p) { return p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24; }
unsigned char bytes[8] = {0, 1, 2, 3, 4};
int main(void) { return word(bytes + 1) != 0x04030201; }
