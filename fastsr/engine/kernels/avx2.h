/* The kernels in AVX2. */
#ifndef FASTSR_AVX2_H
#define FASTSR_AVX2_H

#include <immintrin.h>

#include "table.h"

#define AVX2 TARGET("avx2,popcnt,bmi")
#define LOAD(p) _mm256_loadu_si256((const __m256i *)(p))
#define STORE(p, v) _mm256_storeu_si256((__m256i *)(p), v)

#define target_avx2 AVX2
#define floats_avx2 __m256
#define lanes_avx2 8
#define splat_avx2 _mm256_set1_ps
#define add_avx2 _mm256_add_ps
#define subtract_avx2 _mm256_sub_ps
#define multiply_avx2 _mm256_mul_ps
#define divide_avx2 _mm256_div_ps
#define min_avx2 _mm256_min_ps
#define max_avx2 _mm256_max_ps
#define load_avx2 _mm256_loadu_ps
#define store_avx2 _mm256_storeu_ps
#define load_ints_avx2(from) _mm256_cvtepi32_ps(LOAD(from))

INLINE AVX2 __m256 add_shorts_avx2(const int16_t *a, const int16_t *b) {
    __m128i sum = _mm_adds_epi16(_mm_loadu_si128((const __m128i *)a), _mm_loadu_si128((const __m128i *)b));
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(sum));
}

INLINE AVX2 __m128i shorts_avx2(__m256 x) {
    __m256i whole = _mm256_cvtps_epi32(x);
    return _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
}

INLINE AVX2 void store_shorts_avx2(int16_t *to, __m256 x) { _mm_storeu_si128((__m128i *)to, shorts_avx2(x)); }

INLINE AVX2 void store_bytes_avx2(uint8_t *to, __m256 x) {
    __m128i shorts = shorts_avx2(x);
    _mm_storel_epi64((__m128i *)to, _mm_packus_epi16(shorts, shorts));
}

INLINE AVX2 __m256 doubled_avx2(__m256 x, __m256 times) {
    return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(x), _mm256_slli_epi32(_mm256_cvttps_epi32(times), 23)));
}

#define ISA avx2
#include "lstm_lanes.h"
#include "row_lanes.h"
#undef ISA

static uint16_t set_bits[256][8]; /* the positions of each byte's set bits */

static void list_set_bits(void) {
    for (int byte = 0; byte < 256; byte++)
        for (int bit = 0, count = 0; bit < 8; bit++)
            if (byte >> bit & 1) set_bits[byte][count++] = (uint16_t)bit;
}

INLINE AVX2 void sum_block_avx2(int16_t *out, const int16_t **rows, int count, int h, const int vectors) {
    __m256i sum[16];
    for (int k = 0; k < vectors; k++) sum[k] = _mm256_setzero_si256();
    for (int r = 0; r < count; r++) {
        const int16_t *row = rows[r] + h;
        for (int k = 0; k < vectors; k++) sum[k] = _mm256_adds_epi16(sum[k], LOAD(row + 16 * k));
    }
    for (int k = 0; k < vectors; k++) STORE(out + h + 16 * k, sum[k]);
}

static AVX2 void sum_rows_avx2(int16_t *out, const int16_t **rows, int count, int units) {
    int h = 0;
    for (; h + 256 <= units; h += 256) sum_block_avx2(out, rows, count, h, 16);
    if (units - h == 192) sum_block_avx2(out, rows, count, h, 12);
    if (units - h == 128) sum_block_avx2(out, rows, count, h, 8);
    if (units - h == 64) sum_block_avx2(out, rows, count, h, 4);
}

static AVX2 int rectify_avx2(const int16_t *hidden, int units, uint16_t *active) {
    __m128i base = _mm_setzero_si128();
    int count = 0;
    for (int h = 0; h < units; h += 32) {
        __m256i bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(LOAD(hidden + h), LOAD(hidden + h + 16)), 0xD8);
        uint32_t mask = _mm256_movemask_epi8(_mm256_cmpgt_epi8(bytes, _mm256_setzero_si256()));
        for (int k = 0; k < 4; k++, mask >>= 8) {
            __m128i positions = _mm_loadu_si128((const __m128i *)set_bits[mask & 255]);
            _mm_storeu_si128((__m128i *)(active + count), _mm_add_epi16(positions, base));
            count += count_ones(mask & 255);
            base = _mm_add_epi16(base, _mm_set1_epi16(8));
        }
    }
    return count;
}

INLINE AVX2 __m256i load_weights_avx2(const char *from, const int bytes) {
    return bytes == 1 ? _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i *)from)) : LOAD(from);
}

/* Interleaves the weights of two active units, so that one multiply-add serves both. */
INLINE AVX2 void output_block_avx2(int32_t *logits, const int16_t *hidden, const uint16_t *active, int count,
                                   const char *weights, const int bytes, size_t stride, const int32_t *bias,
                                   const int blocks) {
    __m256i low[6], high[6];
    for (int k = 0; k < blocks; k++) low[k] = high[k] = _mm256_setzero_si256();
    for (int i = 0; i < count; i += 2) {
        int paired = i + 1 < count, first = active[i], second = active[i + paired];
        __m256i values = _mm256_set1_epi32(hidden[first] | (hidden[second] & -paired) << 16);
        for (int k = 0; k < blocks; k++) {
            __m256i a = load_weights_avx2(weights + (first * stride + 16 * k) * bytes, bytes);
            __m256i b = load_weights_avx2(weights + (second * stride + 16 * k) * bytes, bytes);
            low[k] = _mm256_add_epi32(low[k], _mm256_madd_epi16(_mm256_unpacklo_epi16(a, b), values));
            high[k] = _mm256_add_epi32(high[k], _mm256_madd_epi16(_mm256_unpackhi_epi16(a, b), values));
        }
    }
    for (int k = 0; k < blocks; k++, logits += 16, bias += 16) {
        STORE(logits, _mm256_add_epi32(LOAD(bias), _mm256_permute2x128_si256(low[k], high[k], 0x20)));
        STORE(logits + 8, _mm256_add_epi32(LOAD(bias + 8), _mm256_permute2x128_si256(low[k], high[k], 0x31)));
    }
}

INLINE AVX2 void output_sized_avx2(int32_t *logits, int low, int high, const int16_t *hidden, const uint16_t *active,
                                   int count, const char *weights, const int bytes, int stride, const int32_t *bias) {
#define BLOCKS(n) output_block_avx2(logits + a, hidden, active, count, weights + a * bytes, bytes, stride, bias + a, n); break
    for (int a = low; a < high; a += 96) switch ((high - a) / 16) {
        case 1: BLOCKS(1);
        case 2: BLOCKS(2);
        case 3: BLOCKS(3);
        case 4: BLOCKS(4);
        case 5: BLOCKS(5);
        default: BLOCKS(6);
    }
#undef BLOCKS
}

OUTPUT_BY_SIZE(avx2)

/* Tracks each lane's best index as it goes: a second pass would end on a branch that cannot be predicted. */
static AVX2 int argmax_avx2(const int32_t *logits, int low, int high) {
    __m256i index = _mm256_add_epi32(_mm256_set1_epi32(low), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    __m256i best = LOAD(logits + low), where = index;
    for (int a = low + 8; a < high; a += 8) {
        index = _mm256_add_epi32(index, _mm256_set1_epi32(8));
        where = _mm256_max_epi32(where, _mm256_and_si256(index, _mm256_cmpgt_epi32(LOAD(logits + a), best)));
        best = _mm256_max_epi32(best, LOAD(logits + a));
    }
#define REDUCE(op, v)                              \
    v = op(v, _mm256_permute2x128_si256(v, v, 1)); \
    v = op(v, _mm256_shuffle_epi32(v, 0x4E));      \
    v = op(v, _mm256_shuffle_epi32(v, 0xB1))
    __m256i top = best;
    REDUCE(_mm256_max_epi32, top);
    where = _mm256_or_si256(where, _mm256_cmpgt_epi32(top, best));
    REDUCE(_mm256_min_epu32, where);
#undef REDUCE
    return _mm_cvtsi128_si32(_mm256_castsi256_si128(where));
}

INLINE AVX2 void store_products_avx2(int16_t *out, __m256i sums, const float *units) {
    store_shorts_avx2(out, _mm256_mul_ps(_mm256_cvtepi32_ps(sums), _mm256_loadu_ps(units)));
}

/* The bound on a Matrix's weights lets 16 inputs be summed in 16 bits, which saves three widenings in four. */
INLINE AVX2 void tile_avx2(int16_t *out, const uint8_t **x, const Matrix *matrix, int o, const int rows) {
    const int8_t *w = weights_of(matrix, o);
    __m256i sums[4][2], runs[4][2];
    for (int r = 0; r < rows; r++)
        for (int k = 0; k < 2; k++) sums[r][k] = LOAD(matrix->offset_bias + o + 8 * k);
    for (size_t i = 0, inputs = matrix->inputs; i < inputs; i += INPUT_BLOCK) {
        for (int quad = 0; quad < 4; quad++, w += 64) {
            __m256i weights[2] = {LOAD(w), LOAD(w + 32)};
            PIN(weights[0]);
            PIN(weights[1]);
            for (int r = 0; r < rows; r++) {
                __m256i values = _mm256_set1_epi32(four_bytes(x[r] + i + 4 * quad));
                for (int k = 0; k < 2; k++) {
                    __m256i pairs = _mm256_maddubs_epi16(values, weights[k]);
                    runs[r][k] = quad ? _mm256_add_epi16(runs[r][k], pairs) : pairs;
                    PIN(runs[r][k]);
                }
            }
        }
        for (int r = 0; r < rows; r++)
            for (int k = 0; k < 2; k++)
                sums[r][k] = _mm256_add_epi32(sums[r][k], _mm256_madd_epi16(runs[r][k], _mm256_set1_epi16(1)));
    }
    for (int r = 0; r < rows; r++)
        for (int k = 0; k < 2; k++)
            store_products_avx2(out + (size_t)r * matrix->outputs + 8 * k, sums[r][k], matrix->units + o + 8 * k);
}

static AVX2 void project_avx2(int16_t *out, const uint8_t **x, int rows, const Matrix *matrix) {
    PROJECT_BY_TILES(tile_avx2, 4, 16)
}

#endif
