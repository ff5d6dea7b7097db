// Ordinary loops, in the shapes that clang's vectorizer and its recognizer of idioms give them.
// flavours: o2
// also: -O3
// also(x86_64): -march=x86-64-v3
#include "check.h"

enum { N = 77 };
static struct { uint8_t bytes[4 * N]; int16_t shorts[N]; int32_t ints[N]; uint64_t longs[N]; } in, out;

#define EACH(DO) \
  DO(sum_bytes, total += in.bytes[i]) DO(count_equal, total += in.bytes[i] == 255) \
  DO(differences, total += abs(in.bytes[i] - in.bytes[i + N])) DO(dot, total += in.shorts[i] * (int8_t)in.bytes[i]) \
  DO(largest, if (in.ints[i] > (int)total) total = in.ints[i]) DO(any_negative, if (in.shorts[i] < -30000) total = 3) \
  DO(average, out.bytes[i] = (in.bytes[i] + in.bytes[i + N] + 1) >> 1) \
  DO(clamp, out.bytes[i] = in.shorts[i] < 0 ? 0 : in.shorts[i] > 255 ? 255 : in.shorts[i]) \
  DO(widen, out.longs[i] = in.shorts[i]) DO(narrow, out.bytes[i] = in.longs[i] >> 9) \
  DO(reverse, out.shorts[i] = in.shorts[n - 1 - i]) DO(swap_bytes, out.ints[i] = __builtin_bswap32(in.ints[i])) \
  DO(grey, out.bytes[i] = (in.bytes[3 * i] * 77 + in.bytes[3 * i + 1] * 150 + in.bytes[3 * i + 2] * 29) >> 8) \
  DO(interleave, (out.bytes[2 * i] = in.bytes[i], out.bytes[2 * i + 1] = in.shorts[i])) \
  DO(divide, out.ints[i] = in.ints[i] / 7 + (uint16_t)in.shorts[i] % 10) DO(high, out.shorts[i] = in.shorts[i] * 12345 >> 16) \
  DO(rotate, out.longs[i] = (in.longs[i] << 13 | in.longs[i] >> 51) * 31) DO(induction, out.ints[i] = i * i) \
  DO(conditional, if (in.ints[i] & 1) out.ints[i] = i) DO(neighbours, out.ints[i] = (unsigned)in.ints[i] - total; total = in.ints[i]) \
  DO(zero, out.longs[i] = 0) DO(shift_down, out.bytes[i] = out.bytes[i + 1]) DO(bits, total += __builtin_popcountl(in.longs[i])) \
  DO(through_floats, out.ints[i] = in.shorts[i] * 0.25f) DO(search, if (in.bytes[i] == 0x80) return i)
#define DEFINE(name, body) APART long name(int n) { unsigned total = 0; for (int i = 0; i < n; i++) { body; } return total; }
EACH(DEFINE)

int main(void) {
  fill(in.bytes, sizeof in.bytes), fill(in.shorts, sizeof in.shorts), fill(in.ints, sizeof in.ints), fill(in.longs, sizeof in.longs);
#define RUN(name, body) mix(name(HIDE(N))), mix(name(HIDE(11))), mix_bytes(&out, sizeof out), report(#name);
  EACH(RUN)
}
