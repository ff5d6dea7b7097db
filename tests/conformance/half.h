// GCC 12's runtime for RISC-V lacks the conversions of `_Float16`.
#if __riscv
typedef union { _Float16 value; unsigned short bits; } half_bits;

__attribute__((used)) float __extendhfsf2(_Float16 x) {
  unsigned bits = (half_bits){x}.bits, exponent = bits >> 10 & 31, fraction = bits & 1023;
  float size = exponent == 31 ? (fraction ? __builtin_nanf("") : __builtin_inff())
                              : (exponent ? (fraction + 1024L) << (exponent - 1) : fraction) * 0x1p-24f;
  return bits >> 15 ? -size : size;
}

__attribute__((used)) _Float16 __trunctfhf2(long double x) {
  long double steps = __builtin_fabsl(x) * 0x1p24;
  unsigned bits = 0;
  for (; steps >= 2048 && bits < 0x7c00; steps /= 2) bits += 1024;
  bits = x != x ? 0x7e00 : bits >= 0x7800 ? 0x7c00 : bits + (unsigned)__builtin_rintl(steps);
  return (half_bits){.bits = bits | !!__builtin_signbit(x) << 15}.value;
}

__attribute__((used)) _Float16 __truncdfhf2(double x) { return __trunctfhf2(x); }
__attribute__((used)) _Float16 __truncsfhf2(float x) { return __trunctfhf2(x); }
#endif
