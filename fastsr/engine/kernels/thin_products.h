/* Matrix products with few rows, for training.
 *
 * BLAS copies the weights into its own layout for every product. With one row per sentence, that copy costs
 * much of what the product does. These read the weights in place. Each returns 0, having done nothing, where
 * wider vectors repay the copy.
 */
#ifndef FASTSR_THIN_PRODUCTS_H
#define FASTSR_THIN_PRODUCTS_H

#include "cpu.h"

#if defined(FASTSR_X86)
#include <immintrin.h>

#define THIN static inline TARGET("avx2,fma")
#define THIN_TILE INLINE TARGET("avx2,fma")

static inline int is_thin(int rows) {
    const int features = known_features();
    return features & HAS_FMA && rows <= (features & HAS_AVX512 ? 24 : 64);
}

/* Up to 6 rows by 16 outputs. `rows` is a constant at each call, so the sums stay in registers. */
THIN_TILE void product_tile(float *y, size_t y_stride, const float *x, size_t x_stride, const float *weights,
                            const int rows, int inputs, size_t outputs) {
    __m256 sums[6][2];
    for (int r = 0; r < rows; r++)
        for (int half = 0; half < 2; half++) sums[r][half] = _mm256_loadu_ps(y + r * y_stride + 8 * half);
    for (int i = 0; i < inputs; i++, weights += outputs) {
        __m256 low = _mm256_loadu_ps(weights), high = _mm256_loadu_ps(weights + 8);
        for (int r = 0; r < rows; r++) {
            __m256 value = _mm256_set1_ps(x[r * x_stride + i]);
            sums[r][0] = _mm256_fmadd_ps(value, low, sums[r][0]);
            sums[r][1] = _mm256_fmadd_ps(value, high, sums[r][1]);
        }
    }
    for (int r = 0; r < rows; r++)
        for (int half = 0; half < 2; half++) _mm256_storeu_ps(y + r * y_stride + 8 * half, sums[r][half]);
}

THIN void product_avx2(float *y, size_t y_stride, const float *x, size_t x_stride, const float *weights,
                       int rows, int inputs, int outputs) {
#define TILE(n) product_tile(y + r * y_stride + o, y_stride, x + r * x_stride, x_stride, weights + o, n, inputs, outputs)
    for (int o = 0; o < outputs; o += 16)
        for (int r = 0; r < rows; r += 6) switch (rows - r) {
            case 1: TILE(1); break;
            case 2: TILE(2); break;
            case 3: TILE(3); break;
            case 4: TILE(4); break;
            case 5: TILE(5); break;
            default: TILE(6);
        }
#undef TILE
}

/* Up to 3 rows by `outputs` of at most 4, as dot products. */
THIN_TILE void layer_tile(float *y, size_t y_stride, const float *x, const float *weights, const int rows,
                          size_t inputs, int outputs) {
    const float *unit[4];
    __m256 sums[3][4], values[3];
    for (int o = 0; o < 4; o++) {
        unit[o] = weights + (o < outputs ? o : 0) * inputs;
        for (int r = 0; r < rows; r++) sums[r][o] = _mm256_setzero_ps();
    }
    size_t whole = inputs & ~(size_t)7;
    for (size_t i = 0; i < whole; i += 8) {
        for (int r = 0; r < rows; r++) values[r] = _mm256_loadu_ps(x + r * inputs + i);
        for (int o = 0; o < 4; o++) {
            __m256 weight = _mm256_loadu_ps(unit[o] + i);
            PIN(weight);
            for (int r = 0; r < rows; r++) sums[r][o] = _mm256_fmadd_ps(values[r], weight, sums[r][o]);
        }
    }
    for (int r = 0; r < rows; r++) {
        __m256 halves = _mm256_hadd_ps(_mm256_hadd_ps(sums[r][0], sums[r][1]), _mm256_hadd_ps(sums[r][2], sums[r][3]));
        __m128 dots = _mm_add_ps(_mm256_castps256_ps128(halves), _mm256_extractf128_ps(halves, 1));
        for (size_t i = whole; i < inputs; i++) {
            __m128 column = _mm_setr_ps(unit[0][i], unit[1][i], unit[2][i], unit[3][i]);
            dots = _mm_add_ps(dots, _mm_mul_ps(_mm_set1_ps(x[r * inputs + i]), column));
        }
        if (outputs >= 4) {
            _mm_storeu_ps(y + r * y_stride, _mm_add_ps(_mm_loadu_ps(y + r * y_stride), dots));
            continue;
        }
        float each[4];
        _mm_storeu_ps(each, dots);
        for (int o = 0; o < outputs; o++) y[r * y_stride + o] += each[o];
    }
}

THIN void layer_avx2(float *y, size_t y_stride, const float *x, const float *weights, int rows, size_t inputs,
                     int outputs) {
#define TILE(n) layer_tile(y + r * y_stride + o, y_stride, x + r * inputs, weights + o * inputs, n, inputs, outputs - o)
    for (int o = 0; o < outputs; o += 4)
        for (int r = 0; r < rows; r += 3) switch (rows - r) {
            case 1: TILE(1); break;
            case 2: TILE(2); break;
            default: TILE(3);
        }
#undef TILE
}

/* y += x weights */
static inline int add_thin_product(float *y, int y_stride, const float *x, int x_stride, const float *weights,
                                   int rows, int inputs, int outputs) {
    if (!is_thin(rows) || outputs % 16) return 0;
    product_avx2(y, y_stride, x, x_stride, weights, rows, inputs, outputs);
    return 1;
}

/* y += x weightsᵀ */
static inline int add_thin_layer(float *y, int y_stride, const float *x, const float *weights, int rows,
                                 int inputs, int outputs) {
    if (!is_thin(rows)) return 0;
    layer_avx2(y, y_stride, x, weights, rows, inputs, outputs);
    return 1;
}

#else
#define add_thin_product(...) 0
#define add_thin_layer(...) 0
#endif
#endif
