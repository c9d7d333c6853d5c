/* The kernels in NEON, which every arm64 CPU has, and the product for those that add dot products. */
#ifndef FASTSR_NEON_H
#define FASTSR_NEON_H

#include <arm_neon.h>

#include "table.h"

#define target_neon
#define floats_neon float32x4_t
#define lanes_neon 4
#define splat_neon vdupq_n_f32
#define add_neon vaddq_f32
#define subtract_neon vsubq_f32
#define multiply_neon vmulq_f32
#define divide_neon vdivq_f32
#define min_neon vminnmq_f32
#define max_neon vmaxnmq_f32
#define load_neon vld1q_f32
#define store_neon vst1q_f32
#define load_ints_neon(from) vcvtq_f32_s32(vld1q_s32(from))

INLINE float32x4_t add_shorts_neon(const int16_t *a, const int16_t *b) {
    return vcvtq_f32_s32(vmovl_s16(vqadd_s16(vld1_s16(a), vld1_s16(b))));
}

INLINE void store_shorts_neon(int16_t *to, float32x4_t x) { vst1_s16(to, vqmovn_s32(vcvtnq_s32_f32(x))); }

INLINE void store_bytes_neon(uint8_t *to, float32x4_t x) {
    uint16x4_t shorts = vmovn_u32(vcvtnq_u32_f32(x));
    uint32_t bytes = vget_lane_u32(vreinterpret_u32_u8(vmovn_u16(vcombine_u16(shorts, shorts))), 0);
    memcpy(to, &bytes, sizeof bytes);
}

INLINE float32x4_t doubled_neon(float32x4_t x, float32x4_t times) {
    return vreinterpretq_f32_s32(vaddq_s32(vreinterpretq_s32_f32(x), vshlq_n_s32(vcvtq_s32_f32(times), 23)));
}

#define ISA neon
#include "lstm_lanes.h"
#include "row_lanes.h"
#undef ISA

static void sum_rows_neon(int16_t *out, const int16_t **rows, int count, int units) {
    for (int h = 0; h < units; h += 64) {
        int16x8_t sum[8];
        for (int k = 0; k < 8; k++) sum[k] = vdupq_n_s16(0);
        for (int r = 0; r < count; r++)
            for (int k = 0; k < 8; k++) sum[k] = vqaddq_s16(sum[k], vld1q_s16(rows[r] + h + 8 * k));
        for (int k = 0; k < 8; k++) vst1q_s16(out + h + 8 * k, sum[k]);
    }
}

static int rectify_neon(const int16_t *hidden, int units, uint16_t *active) {
    static const uint16_t bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    int count = 0;
    for (int h = 0; h < units; h += 64) {
        uint64_t mask = 0;
        for (int k = 0; k < 8; k++)
            mask |= (uint64_t)vaddvq_u16(vandq_u16(vcgtzq_s16(vld1q_s16(hidden + h + 8 * k)), vld1q_u16(bits))) << 8 * k;
        for (; mask; mask &= mask - 1) active[count++] = (uint16_t)(h + lowest_one(mask));
    }
    return count;
}

INLINE void output_block_neon(int32_t *logits, const int16_t *hidden, const uint16_t *active, int count,
                              const char *weights, const int bytes, size_t stride, const int32_t *bias, const int blocks) {
    int32x4_t sum[16];
    for (int k = 0; k < 4 * blocks; k++) sum[k] = vld1q_s32(bias + 4 * k);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 2 * blocks; k++) {
            const void *from = weights + (active[i] * stride + 8 * k) * bytes;
            int16x8_t row = bytes == 1 ? vmovl_s8(vld1_s8((const int8_t *)from)) : vld1q_s16((const int16_t *)from);
            sum[2 * k] = vmlal_n_s16(sum[2 * k], vget_low_s16(row), hidden[active[i]]);
            sum[2 * k + 1] = vmlal_high_n_s16(sum[2 * k + 1], row, hidden[active[i]]);
        }
    for (int k = 0; k < 4 * blocks; k++) vst1q_s32(logits + 4 * k, sum[k]);
}

INLINE void output_sized_neon(int32_t *logits, int low, int high, const int16_t *hidden, const uint16_t *active,
                              int count, const char *weights, const int bytes, int stride, const int32_t *bias) {
#define BLOCKS(n) output_block_neon(logits + a, hidden, active, count, weights + a * bytes, bytes, stride, bias + a, n)
    int a = low;
    for (; a + 64 <= high; a += 64) BLOCKS(4);
    for (; a < high; a += 16) BLOCKS(1);
#undef BLOCKS
}

OUTPUT_BY_SIZE(neon)

/* NEON multiplies signed bytes by signed bytes, so the inputs lose their offset here. */
INLINE int8x16_t centred(const uint8_t *x) { return vreinterpretq_s8_u8(veorq_u8(vld1q_u8(x), vdupq_n_u8(ZERO_BYTE))); }
#define QUAD(values, k) vreinterpretq_s8_s32(vdupq_laneq_s32(vreinterpretq_s32_s8(values), k))

INLINE void store_products_neon(int16_t *out, int32x4_t sums, const float *units) {
    store_shorts_neon(out, vmulq_f32(vcvtq_f32_s32(sums), vld1q_f32(units)));
}

/* The bound on a Matrix's weights lets 16 inputs be summed in 16 bits. */
INLINE void tile_neon(int16_t *out, const uint8_t **x, const Matrix *matrix, int o, const int rows) {
    const int8_t *w = weights_of(matrix, o);
    int32x4_t sums[4][4]; /* two for each output */
    for (int r = 0; r < rows; r++)
        for (int k = 0; k < 4; k++) sums[r][k] = vdupq_n_s32(0);
    for (int i = 0; i < matrix->inputs; i += INPUT_BLOCK, w += 16 * INPUT_BLOCK)
        for (int r = 0; r < rows; r++) {
            int8x16_t values = centred(x[r] + i);
            int8x16_t quads[4] = {QUAD(values, 0), QUAD(values, 1), QUAD(values, 2), QUAD(values, 3)};
            for (int half = 0; half < 2; half++) {
                int16x8_t low = vdupq_n_s16(0), high = low;
                for (int k = 0; k < 4; k++) {
                    int8x16_t weights = vld1q_s8(w + 64 * k + 16 * half);
                    low = vmlal_s8(low, vget_low_s8(weights), vget_low_s8(quads[k]));
                    high = vmlal_high_s8(high, weights, quads[k]);
                }
                sums[r][2 * half] = vpadalq_s16(sums[r][2 * half], low);
                sums[r][2 * half + 1] = vpadalq_s16(sums[r][2 * half + 1], high);
            }
        }
    for (int r = 0; r < rows; r++)
        for (int half = 0; half < 2; half++) {
            int32x4_t sum = vaddq_s32(vpaddq_s32(sums[r][2 * half], sums[r][2 * half + 1]), vld1q_s32(matrix->bias + o + 4 * half));
            store_products_neon(out + (size_t)r * matrix->outputs + 4 * half, sum, matrix->units + o + 4 * half);
        }
}

static void project_neon(int16_t *out, const uint8_t **x, int rows, const Matrix *matrix) {
    PROJECT_BY_TILES(tile_neon, 4, 8)
}

#if defined(__ARM_FEATURE_DOTPROD)
#define NEON_DOT
#elif defined(__clang__)
#define NEON_DOT TARGET("dotprod")
/* Before Clang 16, the intrinsic exists only where the whole file may use it. */
#define DOT(sum, weights, values, k) __asm__("sdot %0.4s, %1.16b, %2.4b[" #k "]" : "+w"(sum) : "w"(weights), "w"(values))
#else
#define NEON_DOT TARGET("arch=armv8.2-a+dotprod")
#endif
#ifndef DOT
#define DOT(sum, weights, values, k) sum = vdotq_laneq_s32(sum, weights, values, k)
#endif

INLINE NEON_DOT void tile_neondot(int16_t *out, const uint8_t **x, const Matrix *matrix, int o, const int rows) {
    const int8_t *w = weights_of(matrix, o);
    int32x4_t sums[4][4];
    int8x16_t values[4];
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < 4; c++) sums[r][c] = vld1q_s32(matrix->bias + o + 4 * c);
    for (int i = 0; i < matrix->inputs; i += INPUT_BLOCK, w += 16 * INPUT_BLOCK) {
        for (int r = 0; r < rows; r++) values[r] = centred(x[r] + i);
#define STEP(k)                                                           \
    for (int c = 0; c < 4; c++) {                                         \
        int8x16_t weights = vld1q_s8(w + 64 * k + 16 * c);                \
        for (int r = 0; r < rows; r++) DOT(sums[r][c], weights, values[r], k); \
    }
        STEP(0) STEP(1) STEP(2) STEP(3)
#undef STEP
    }
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < 4; c++)
            store_products_neon(out + (size_t)r * matrix->outputs + 4 * c, sums[r][c], matrix->units + o + 4 * c);
}

static NEON_DOT void project_neondot(int16_t *out, const uint8_t **x, int rows, const Matrix *matrix) {
    PROJECT_BY_TILES(tile_neondot, 4, 16)
}

#endif
