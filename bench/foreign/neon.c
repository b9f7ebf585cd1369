// Kernels in NEON intrinsics. On other architectures SIMDe supplies them. KERNEL names the one that `run` runs.
#include "../work.h"

#ifdef __ARM_NEON
#include <arm_neon.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/arm/neon.h>
#endif

// Few enough to stay in the first-level cache.
enum { BYTES = 6144, REPEATS = 16 };

static inline void grey(uint8_t *out, const uint8_t *in) {
    for (int i = 0; i < BYTES / 3; i += 16) {
        const uint8x16x3_t rgb = vld3q_u8(in + 3 * i);
        uint16x8_t low = vmull_u8(vget_low_u8(rgb.val[0]), vdup_n_u8(77));
        uint16x8_t high = vmull_u8(vget_high_u8(rgb.val[0]), vdup_n_u8(77));
        low = vmlal_u8(low, vget_low_u8(rgb.val[1]), vdup_n_u8(150));
        high = vmlal_u8(high, vget_high_u8(rgb.val[1]), vdup_n_u8(150));
        low = vmlal_u8(low, vget_low_u8(rgb.val[2]), vdup_n_u8(29));
        high = vmlal_u8(high, vget_high_u8(rgb.val[2]), vdup_n_u8(29));
        vst1q_u8(out + i, vcombine_u8(vrshrn_n_u16(low, 8), vrshrn_n_u16(high, 8)));
    }
}

static inline void saturating_shifts(uint8_t *out, const uint8_t *in) {
    for (int i = 0; i < BYTES; i += 16) {
        const int16x8_t samples = vld1q_s16((const int16_t *)(in + i));
        const int16x8_t counts = vshrq_n_s16(vld1q_s16((const int16_t *)(in + BYTES + i)), 13);
        vst1_u8(out + i / 2, vqrshrun_n_s16(vqshlq_s16(samples, counts), 6));
    }
}

static inline void fixed_point(uint8_t *out, const uint8_t *in) {
    for (int i = 0; i < BYTES; i += 16) {
        const int16x8_t a = vld1q_s16((const int16_t *)(in + i)), b = vld1q_s16((const int16_t *)(in + BYTES + i));
        vst1q_s16((int16_t *)(out + i), vqaddq_s16(vqrdmulhq_s16(a, b), vqrdmulhq_s16(b, vdupq_n_s16(23170))));
    }
}

static inline void look_up(uint8_t *out, const uint8_t *in) {
    const uint8x16x2_t table = {{vld1q_u8(in), vld1q_u8(in + 16)}};
    for (int i = 0; i < BYTES; i += 16) vst1q_u8(out + i, vqtbl2q_u8(table, vshrq_n_u8(vld1q_u8(in + i), 2)));
}

static inline void bit_counts(uint8_t *out, const uint8_t *in) {
    for (int i = 0; i < BYTES; i += 16) {
        const uint8x16_t bytes = vld1q_u8(in + i);
        const uint16x8_t zeros = vclzq_u16(vreinterpretq_u16_u8(bytes));
        vst1q_u16((uint16_t *)(out + i), vaddq_u16(vpaddlq_u8(vcntq_u8(bytes)), zeros));
    }
}

static inline void interleave(uint8_t *out, const uint8_t *in) {
    for (int i = 0; i < BYTES / 4; i += 16) {
        const uint8x16x4_t rgba = {
            {vld1q_u8(in + i), vld1q_u8(in + BYTES + i), vld1q_u8(in + 2 * BYTES + i), vdupq_n_u8(255)}};
        vst4q_u8(out + 4 * i, rgba);
    }
}

void run(const Work *work) {
#pragma clang loop unroll(disable)
    for (int i = 0; i < REPEATS; i++) KERNEL(work->output, work->noise + 16 * i);
}
