// Common NEON intrinsics, which llc selects only in the form that its own legalizer gives them.
// targets: aarch64
#include <arm_neon.h>
#include <stdio.h>
#define APART __attribute__((noinline))
APART int32x4_t maximum(int32x4_t a, int32x4_t b) { return vmaxq_s32(a, b); }
APART uint8x16_t saturating(uint8x16_t a, uint8x16_t b) { return vqaddq_u8(a, b); }
APART int32x4_t widening(int16x4_t a, int16x4_t b) { return vmull_s16(a, b); }
APART int32x4_t absolute(int32x4_t a) { return vabsq_s32(a); }
APART uint8_t across(uint8x16_t a) { return vaddvq_u8(a); }
APART float32x4_t least(float32x4_t a, float32x4_t b) { return vminq_f32(a, b); }
APART uint8x16_t distance(uint8x16_t a, uint8x16_t b) { return vabdq_u8(a, b); }
volatile int three = 3;
int main(void) {
  int n = three;
  int got = maximum(vdupq_n_s32(n), vdupq_n_s32(-n))[1] + saturating(vdupq_n_u8(n), vdupq_n_u8(257 - n))[2] +
            widening(vdup_n_s16(n), vdup_n_s16(-n))[3] + absolute(vdupq_n_s32(-n))[0] + across(vdupq_n_u8(n)) +
            (int)least(vdupq_n_f32(n), vdupq_n_f32(n + 1))[0] + distance(vdupq_n_u8(n), vdupq_n_u8(n + 4))[5];
  printf("%d, want 307\n", got);
  return got != 307;
}
