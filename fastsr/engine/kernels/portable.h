/* The kernels in plain C: the definition that every other set must match to the bit. */
#ifndef FASTSR_PORTABLE_H
#define FASTSR_PORTABLE_H

#include "table.h"

INLINE int16_t saturated(int x) { return (int16_t)(x > INT16_MAX ? INT16_MAX : x < INT16_MIN ? INT16_MIN : x); }
INLINE int rounded(float x) { return (int)((x + 12582912.0f) - 12582912.0f); } /* to even, for |x| < 2^22 */

#define target_portable
#define floats_portable float
#define lanes_portable 1
#define splat_portable(x) (x)
#define add_portable(a, b) ((a) + (b))
#define subtract_portable(a, b) ((a) - (b))
#define multiply_portable(a, b) ((a) * (b))
#define divide_portable(a, b) ((a) / (b))
#define load_portable(from) (*(from))
#define load_ints_portable(from) ((float)*(from))
#define store_portable(to, x) (*(to) = (x))
INLINE float min_portable(float a, float b) { return a < b ? a : b; }
INLINE float max_portable(float a, float b) { return a > b ? a : b; }
INLINE float add_shorts_portable(const int16_t *a, const int16_t *b) { return saturated(*a + *b); }
INLINE void store_shorts_portable(int16_t *to, float x) { *to = saturated(rounded(x)); }
INLINE void store_bytes_portable(uint8_t *to, float x) { *to = (uint8_t)rounded(x); }

/* x * 2^times, where `times` is whole and the result is a normal number. */
INLINE float doubled_portable(float x, float times) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits += (uint32_t)(int32_t)times << 23;
    memcpy(&x, &bits, sizeof bits);
    return x;
}

#define ISA portable
#include "lstm_lanes.h"
#include "row_lanes.h"
#undef ISA

static void sum_rows_portable(int16_t *out, const int16_t **rows, int count, int units) {
    memset(out, 0, units * sizeof *out);
    for (int r = 0; r < count; r++)
        for (int h = 0; h < units; h++) out[h] = saturated(out[h] + rows[r][h]);
}

static int rectify_portable(const int16_t *hidden, int units, uint16_t *active) {
    int count = 0;
    for (int h = 0; h < units; h++) {
        active[count] = (uint16_t)h;
        count += hidden[h] > 0;
    }
    return count;
}

static void output_portable(int32_t *logits, int low, int high, const int16_t *hidden, const uint16_t *active,
                            int count, const void *weights, int bytes, int stride, const int32_t *bias) {
    memcpy(logits + low, bias + low, (high - low) * sizeof *logits);
    for (int i = 0; i < count; i++) {
        const size_t start = (size_t)active[i] * stride;
        const int8_t *narrow = (const int8_t *)weights + start;
        const int16_t value = hidden[active[i]];
        if (bytes == 1) {
            for (int a = low; a < high; a++) logits[a] += value * narrow[a];
        } else {
            const int16_t *wide = (const int16_t *)weights + start;
            for (int a = low; a < high; a++) logits[a] += value * wide[a];
        }
    }
}

static int argmax_portable(const int32_t *logits, int low, int high) {
    int32_t best = INT32_MIN;
    for (int a = low; a < high; a++) best = logits[a] > best ? logits[a] : best;
    while (logits[low] != best) low++;
    return low;
}

/* One lane for each of the 64 weights that lie together, so that compilers vectorize it on any CPU. */
static void project_portable(int16_t *out, const uint8_t **x, int rows, const Matrix *matrix) {
    for (int o = 0; o < matrix->outputs; o += 16)
        for (int r = 0; r < rows; r++) {
            const int8_t *w = weights_of(matrix, o);
            int32_t sums[64] = {0};
            for (int i = 0; i < matrix->inputs; i += INPUT_BLOCK) {
                int16_t run[64] = {0}, values[16];
                for (int quad = i; quad < i + INPUT_BLOCK; quad += 4, w += 64) {
                    for (int k = 0; k < 4; k++) values[k] = x[r][quad + k];
                    for (int k = 4; k < 16; k += 4) memcpy(values + k, values, 4 * sizeof *values);
                    for (int lane = 0; lane < 64; lane += 16)
                        for (int k = 0; k < 16; k++) run[lane + k] = (int16_t)(run[lane + k] + values[k] * w[lane + k]);
                }
                for (int k = 0; k < 64; k++) sums[k] += run[k];
            }
            for (int k = 0; k < 16; k++) {
                int32_t sum = matrix->offset_bias[o + k] + sums[4 * k] + sums[4 * k + 1] + sums[4 * k + 2] + sums[4 * k + 3];
                float value = min_portable(max_portable((float)sum * matrix->units[o + k], -32768.0f), 32767.0f);
                store_shorts_portable(out + (size_t)r * matrix->outputs + o + k, value);
            }
        }
}

#endif
