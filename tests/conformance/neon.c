// A spread of NEON's intrinsics, one function each.
// targets: aarch64
// flavours: o2
// flags: -march=armv8.4-a+crypto+dotprod+crc
// also: -O0
#include "check.h"
#include <arm_acle.h>
#include <arm_neon.h>

#define AS(type, v) (*(type##_t *)&v)
#define ONE(DO, name, A) DO(name, name(AS(A, a)))
#define TWO(DO, name, A) DO(name, name(AS(A, a), AS(A, b)))
#define EACH(DO) \
  TWO(DO, vminq_u16, uint16x8) TWO(DO, vmax_s8, int8x8) TWO(DO, vqsubq_s32, int32x4) TWO(DO, vqadd_u64, uint64x1) \
  TWO(DO, vhaddq_s8, int8x16) TWO(DO, vrhadd_u16, uint16x4) TWO(DO, vabdq_s16, int16x8) TWO(DO, vabdl_u8, uint8x8) \
  TWO(DO, vmull_u32, uint32x2) TWO(DO, vmull_p8, poly8x8) TWO(DO, vqdmulhq_s16, int16x8) TWO(DO, vqdmull_s16, int16x4) \
  TWO(DO, vpaddq_u8, uint8x16) TWO(DO, vpmax_s16, int16x4) TWO(DO, vshlq_s32, int32x4) TWO(DO, vqrshl_s8, int8x8) \
  TWO(DO, vaddhn_s32, int32x4) TWO(DO, vqtbl1q_u8, uint8x16) TWO(DO, vzipq_u16, uint16x8) TWO(DO, vuzp1q_s8, int8x16) \
  TWO(DO, vtstq_u32, uint32x4) TWO(DO, vcgeq_f32, float32x4) TWO(DO, vcagtq_f64, float64x2) TWO(DO, vaeseq_u8, uint8x16) \
  TWO(DO, vqadds_s32, int32) TWO(DO, vqsubd_u64, uint64) TWO(DO, __crc32cw, uint32) \
  ONE(DO, vqabsq_s8, int8x16) ONE(DO, vabs_s64, int64x1) ONE(DO, vclsq_s16, int16x8) ONE(DO, vcntq_u8, uint8x16) \
  ONE(DO, vrbitq_u8, uint8x16) ONE(DO, vrev32q_u16, uint16x8) ONE(DO, vpaddlq_s8, int8x16) ONE(DO, vpaddl_u16, uint16x4) \
  ONE(DO, vaddlvq_u8, uint8x16) ONE(DO, vaddlv_s16, int16x4) ONE(DO, vaddlvq_s32, int32x4) ONE(DO, vaddvq_s16, int16x8) \
  ONE(DO, vaddv_u32, uint32x2) ONE(DO, vaddvq_u64, uint64x2) ONE(DO, vmaxvq_s8, int8x16) ONE(DO, vminv_u16, uint16x4) \
  ONE(DO, vqmovn_s32, int32x4) ONE(DO, vqmovun_s16, int16x8) ONE(DO, vqmovn_u64, uint64x2) ONE(DO, vmovl_high_s8, int8x16) \
  ONE(DO, vcvtq_s32_f32, float32x4) ONE(DO, vcvtnq_u64_f64, float64x2) ONE(DO, vcvtq_f32_u32, uint32x4) ONE(DO, __rbit, uint32) \
  DO(shift_narrow, vqrshrun_n_s16(AS(int16x8, a), 3)) DO(shift_round, vrshrq_n_u32(AS(uint32x4, a), 5)) \
  DO(shift_saturate, vqshluq_n_s8(AS(int8x16, a), 2)) DO(shift_insert, vsriq_n_u8(a, b, 3)) DO(extract, vextq_u8(a, b, 5)) \
  DO(select, vbslq_u8(a, b, vdupq_laneq_u8(a, 9))) DO(dot, vdotq_u32(AS(uint32x4, a), a, b)) \
  DO(floats, ({ \
    float32x4_t x = vcvtq_f32_s32(AS(int32x4, a)), y = vcvtq_n_f32_s32(AS(int32x4, b), 4); \
    vfmaq_n_f32(vmaxnmq_f32(x, y), vrndnq_f32(vminq_f32(x, y)), vaddvq_f32(x) + vmaxvq_f32(y)); \
  })) \
  DO(load_three, vld3q_u8(bytes)) DO(load_lane, vld2q_lane_u8(bytes, ((uint8x16x2_t){{a, b}}), 3)) \
  DO(store_then_load, (bytes[1] = 1, vst2q_u8(bytes, ((uint8x16x2_t){{a, b}})), bytes[1])) \
  DO(local_array, ({ uint8_t local[32] = {1, 2, 3}; local[4] = bytes[0]; vld2q_u8(local); }))
#define DEFINE(name, value) static APART void test_##name(uint8x16_t a, uint8x16_t b, uint8_t *bytes) { MIX(value); }
EACH(DEFINE)

static APART void run(void (*test)(uint8x16_t, uint8x16_t, uint8_t *), const char *name) {
  uint8_t bytes[48];
  for (int i = 0; i < 20; i++) fill(bytes, sizeof bytes), test(vld1q_u8(bytes), vld1q_u8(bytes + 16), bytes);
  report(name);
}

int main(void) {
#define RUN(name, value) run(test_##name, #name);
  EACH(RUN)
}
