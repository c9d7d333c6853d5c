/* From the 16-bit floats of a model file to what the kernels read. dispatch.pxd states the contracts.
 *
 * Only operations that IEEE 754 defines exactly are used, in a fixed order, so every machine finds the same bytes.
 */
#ifndef FASTSR_HALVES_H
#define FASTSR_HALVES_H

#include <math.h>

#include "portable.h"

enum { LANE_TOTAL = 124 }; /* A Matrix allows 128, and rounding eight weights adds at most 4. */

/* The arrays of a file start at any byte. */
INLINE uint16_t bits_at(const char *halves, size_t i) {
    uint16_t bits;
    memcpy(&bits, halves + 2 * i, sizeof bits);
    return bits;
}

/* For finite values. No step is subnormal, which would be slow, or zero where a library has asked for that. */
INLINE float widened_half(uint16_t half) {
    int32_t tiny = (half & 0x7C00) == 0, bits = ((half & 0x7FFF) << 13) + ((112 + tiny) << 23);
    float size;
    memcpy(&size, &bits, sizeof size);
    size -= (float)tiny * 6.103515625e-05f;
    return half & 0x8000 ? -size : size;
}

static void widen_halves(float *__restrict out, const char *__restrict halves, size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = widened_half(bits_at(halves, i));
}

/* Past an infinity lie only NaNs. */
static int halves_are_finite(const char *halves, size_t count) {
    int16_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        int16_t size = (int16_t)(bits_at(halves, i) & 0x7FFF);
        largest = size > largest ? size : largest;
    }
    return largest < 0x7C00;
}

static void find_bounds(float *bounds, int16_t *__restrict largest, const char *__restrict halves, size_t rows, int width) {
    for (int i = 0; i < width; i++) largest[i] = 0;
    for (size_t row = 0; row < rows; row++, halves += 2 * width)
        for (int i = 0; i < width; i++) {
            int16_t size = (int16_t)(bits_at(halves, i) & 0x7FFF);
            largest[i] = size > largest[i] ? size : largest[i];
        }
    for (int i = 0; i < width; i++) bounds[i] = max_portable(widened_half(largest[i]), 1e-4f);
}

static void halves_to_bytes(uint8_t *__restrict out, const char *__restrict halves, const float *steps, int count) {
    for (int i = 0; i < count; i++) out[i] = (uint8_t)(int)(widened_half(bits_at(halves, i)) * steps[i] + (ZERO_BYTE + 0.5f));
}

static float weights_to_bytes(int8_t *__restrict packed, int32_t *total, const float *__restrict weights, int inputs) {
    float one_sided = 1e-2f; /* the largest total of a lane's positive weights, or of its negative ones */
    for (int block = 0; block < inputs; block += INPUT_BLOCK) {
        /* Twice the totals. A branch on each weight's sign would be mispredicted half the time. */
        float positive[4] = {0}, negative[4] = {0};
        for (int quad = 0; quad < INPUT_BLOCK; quad += 4)
            for (int k = 0; k < 4; k++) {
                float weight = weights[(size_t)block + quad + k];
                positive[k] += fabsf(weight) + weight;
                negative[k] += fabsf(weight) - weight;
            }
        float first = max_portable(positive[0] + positive[1], negative[0] + negative[1]);
        float second = max_portable(positive[2] + positive[3], negative[2] + negative[3]);
        one_sided = max_portable(one_sided, 0.5f * max_portable(first, second));
    }
    float scale = LANE_TOTAL / one_sided;
    int32_t sum = 0;
    for (int block = 0; block < inputs; block += INPUT_BLOCK, packed += 16 * INPUT_BLOCK) {
        int8_t bytes[INPUT_BLOCK];
        for (int k = 0; k < INPUT_BLOCK; k++) sum += bytes[k] = (int8_t)rounded(weights[(size_t)block + k] * scale);
        for (int quad = 0; quad < 4; quad++) memcpy(packed + 64 * quad, bytes + 4 * quad, 4);
    }
    *total = sum;
    return scale;
}

#endif
