/* The kernels in AVX-512, with its 8-bit and 16-bit dot products. */
#ifndef FASTSR_AVX512_H
#define FASTSR_AVX512_H

#include "avx2.h"

#define AVX512 TARGET("avx2,popcnt,bmi,avx512f,avx512bw,avx512vnni")

static const int32_t lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

#define target_avx512 AVX512
#define floats_avx512 __m512
#define lanes_avx512 16
#define splat_avx512 _mm512_set1_ps
#define add_avx512 _mm512_add_ps
#define subtract_avx512 _mm512_sub_ps
#define multiply_avx512 _mm512_mul_ps
#define divide_avx512 _mm512_div_ps
#define min_avx512 _mm512_min_ps
#define max_avx512 _mm512_max_ps
#define doubled_avx512 _mm512_scalef_ps
#define load_avx512 _mm512_loadu_ps
#define store_avx512 _mm512_storeu_ps
#define load_ints_avx512(from) _mm512_cvtepi32_ps(_mm512_loadu_si512(from))
#define store_shorts_avx512(to, x) STORE(to, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(x)))

INLINE AVX512 __m512 add_shorts_avx512(const int16_t *a, const int16_t *b) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(_mm256_adds_epi16(LOAD(a), LOAD(b))));
}

INLINE AVX512 void store_bytes_avx512(uint8_t *to, __m512 x) {
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(x)));
}

#define ISA avx512
#include "lstm_lanes.h"
#include "row_lanes.h"
#undef ISA

static void lstm_avx512vnni(uint8_t *state, uint8_t *fine, float *cell, const int16_t *from_input,
                            const int16_t *from_state, int units) {
    (units % 16 ? lstm_avx2 : lstm_avx512)(state, fine, cell, from_input, from_state, units);
}

INLINE AVX512 void sum_block_avx512(int16_t *out, const int16_t **rows, int count, int h, const int vectors) {
    __m512i sum[16];
    for (int k = 0; k < vectors; k++) sum[k] = _mm512_setzero_si512();
    for (int r = 0; r < count; r++) {
        const int16_t *row = rows[r] + h;
        for (int k = 0; k < vectors; k++) sum[k] = _mm512_adds_epi16(sum[k], _mm512_loadu_si512(row + 32 * k));
    }
    for (int k = 0; k < vectors; k++) _mm512_storeu_si512(out + h + 32 * k, sum[k]);
}

static AVX512 void sum_rows_avx512(int16_t *out, const int16_t **rows, int count, int units) {
#define VECTORS(n) sum_block_avx512(out, rows, count, h, n), h += 32 * n; break
    for (int h = 0; h < units;) switch ((units - h) / 32) {
        case 2: VECTORS(2);
        case 4: VECTORS(4);
        case 6: VECTORS(6);
        case 8: case 10: VECTORS(8);
        case 12: case 14: VECTORS(12);
        default: VECTORS(16);
    }
#undef VECTORS
}

static AVX512 int rectify_avx512(const int16_t *hidden, int units, uint16_t *active) {
    __m512i index = _mm512_loadu_si512(lane_numbers);
    size_t count = 0;
    for (int h = 0; h < units; h += 32) {
        uint32_t mask = _mm512_cmpgt_epi16_mask(_mm512_loadu_si512(hidden + h), _mm512_setzero_si512());
        for (int k = 0; k < 2; k++, mask >>= 16) {
            STORE(active + count, _mm512_cvtepi32_epi16(_mm512_maskz_compress_epi32((__mmask16)mask, index)));
            count += count_ones(mask & 0xFFFF);
            index = _mm512_add_epi32(index, _mm512_set1_epi32(16));
        }
    }
    return (int)count;
}

INLINE AVX512 __m512i load_weights_avx512(const char *from, const int bytes) {
    return bytes == 1 ? _mm512_cvtepi8_epi16(LOAD(from)) : _mm512_loadu_si512(from);
}

INLINE AVX512 void add_pair_avx512(__m512i sums[][2], const char *one, const char *other, int32_t pair, const int bytes,
                                   const int lines) {
    __m512i values = _mm512_set1_epi32(pair);
    for (int k = 0; k < lines; k++) {
        __m512i a = load_weights_avx512(one + 32 * k * bytes, bytes), b = load_weights_avx512(other + 32 * k * bytes, bytes);
        PIN_WIDE(a);
        PIN_WIDE(b);
        sums[k][0] = _mm512_dpwssd_epi32(sums[k][0], _mm512_unpacklo_epi16(a, b), values);
        sums[k][1] = _mm512_dpwssd_epi32(sums[k][1], _mm512_unpackhi_epi16(a, b), values);
        PIN_WIDE(sums[k][0]);
        PIN_WIDE(sums[k][1]);
    }
}

/* Like that of AVX2, on `lines` of 32 actions from action `first`. It writes only the actions low to high. */
INLINE AVX512 void output_block_avx512(int32_t *logits, int first, int low, int high, const int16_t *hidden,
                                       const uint16_t *active, size_t count, const char *weights, const int bytes,
                                       size_t stride, const int32_t *bias, const int lines) {
    static const int64_t order[2][8] = {{0, 1, 8, 9, 2, 3, 10, 11}, {4, 5, 12, 13, 6, 7, 14, 15}};
    const uint16_t *values = (const uint16_t *)hidden;
    __m512i sums[8][2];
    for (int k = 0; k < lines; k++) sums[k][0] = sums[k][1] = _mm512_setzero_si512();
    weights += first * bytes, stride *= bytes;
    const char *last = weights + (count ? active[count - 1] : 0) * stride;
    add_pair_avx512(sums, last, last, count % 2 ? values[active[count - 1]] : 0, bytes, lines);
    for (size_t i = 1; i < count; i += 2) {
        size_t one = active[i - 1], other = active[i];
        add_pair_avx512(sums, weights + one * stride, weights + other * stride, values[one] | values[other] << 16, bytes, lines);
    }
    for (int k = 0; k < lines; k++)
        for (int half = 0; half < 2; half++) {
            int a = first + 32 * k + 16 * half;
            __m512i sum = _mm512_permutex2var_epi64(sums[k][0], _mm512_loadu_si512(order[half]), sums[k][1]);
            if (half ? k + 1 < lines || a < high : k || low <= a)
                _mm512_storeu_si512(logits + a, _mm512_add_epi32(sum, _mm512_loadu_si512(bias + a)));
        }
}

INLINE AVX512 void output_sized_avx512(int32_t *logits, int low, int high, const int16_t *hidden, const uint16_t *active,
                                       int count, const char *weights, const int bytes, int stride, const int32_t *bias) {
#define LINES(n) output_block_avx512(logits, a, low, high, hidden, active, count, weights, bytes, stride, bias, n); break
    for (int a = low & -32; a < high; a += 256) switch ((high - a + 31) / 32) {
        case 1: LINES(1);
        case 2: LINES(2);
        case 3: LINES(3);
        case 4: LINES(4);
        case 5: LINES(5);
        case 6: LINES(6);
        case 7: LINES(7);
        default: LINES(8);
    }
#undef LINES
}

OUTPUT_BY_SIZE(avx512)

static AVX512 int argmax_avx512(const int32_t *logits, int low, int high) {
    __m512i index = _mm512_add_epi32(_mm512_set1_epi32(low), _mm512_loadu_si512(lane_numbers));
    __m512i best = _mm512_loadu_si512(logits + low), where = index;
    for (int a = low + 16; a < high; a += 16) {
        __m512i next = _mm512_loadu_si512(logits + a);
        index = _mm512_add_epi32(index, _mm512_set1_epi32(16));
        where = _mm512_mask_mov_epi32(where, _mm512_cmpgt_epi32_mask(next, best), index);
        best = _mm512_max_epi32(best, next);
    }
    /* The next step waits for this, so the lanes swap their maxima, and only a tie takes a second reduction. */
    __m512i top = _mm512_max_epi32(best, _mm512_shuffle_i32x4(best, best, 0x4E));
    top = _mm512_max_epi32(top, _mm512_shuffle_i32x4(top, top, 0xB1));
    top = _mm512_max_epi32(top, _mm512_shuffle_epi32(top, _MM_PERM_BADC));
    top = _mm512_max_epi32(top, _mm512_shuffle_epi32(top, _MM_PERM_CDAB));
    __mmask16 winners = _mm512_cmpeq_epi32_mask(top, best);
    if (winners & (winners - 1))
        return _mm512_reduce_min_epi32(_mm512_mask_mov_epi32(_mm512_set1_epi32(high), winners, where));
    return _mm_cvtsi128_si32(_mm512_castsi512_si128(_mm512_maskz_compress_epi32(winners, where)));
}

/* Scales, rounds and stores the sums of 32 outputs. */
INLINE AVX512 void store_products_avx512(int16_t *out, __m512i first, __m512i second, const float *units) {
    static const int64_t order[8] = {0, 2, 4, 6, 1, 3, 5, 7};
    first = _mm512_cvtps_epi32(_mm512_mul_ps(_mm512_cvtepi32_ps(first), _mm512_loadu_ps(units)));
    second = _mm512_cvtps_epi32(_mm512_mul_ps(_mm512_cvtepi32_ps(second), _mm512_loadu_ps(units + 16)));
    _mm512_storeu_si512(out, _mm512_permutexvar_epi64(_mm512_loadu_si512(order), _mm512_packs_epi32(first, second)));
}

INLINE AVX512 void tile_avx512(int16_t *out, const uint8_t **x, const Matrix *matrix, int o, const int rows, const int panels) {
    const int8_t *w = weights_of(matrix, o);
    const size_t inputs = matrix->inputs, outputs = matrix->outputs;
    __m512i sums[6][4], weights[4];
    for (int r = 0; r < rows; r++)
        for (int k = 0; k < panels; k++) sums[r][k] = _mm512_loadu_si512(matrix->offset_bias + o + 16 * k);
    for (size_t i = 0; i < inputs; i += 4, w += 64) {
        for (int k = 0; k < panels; k++) weights[k] = _mm512_loadu_si512(w + 16 * k * inputs);
        for (int r = 0; r < rows; r++) {
            __m512i values = _mm512_set1_epi32(four_bytes(x[r] + i));
            for (int k = 0; k < panels; k++) {
                sums[r][k] = _mm512_dpbusd_epi32(sums[r][k], values, weights[k]);
                PIN_WIDE(sums[r][k]);
            }
        }
    }
    for (int r = 0; r < rows; r++)
        for (int k = 0; k < panels; k += 2)
            store_products_avx512(out + r * outputs + 16 * k, sums[r][k], sums[r][k + 1], matrix->units + o + 16 * k);
}

/* Wide tiles need the fewest loads for each product. */
static AVX512 void project_avx512vnni(int16_t *out, const uint8_t **x, int rows, const Matrix *matrix) {
    int o = 0, r;
    for (; o + 64 <= matrix->outputs; o += 64) {
        for (r = 0; r + 6 <= rows && r + 8 != rows; r += 6) tile_avx512(TILE_AT(r), 6, 4);
        for (; r + 4 <= rows; r += 4) tile_avx512(TILE_AT(r), 4, 4);
        if (r + 2 <= rows) tile_avx512(TILE_AT(r), 2, 4), r += 2;
        if (r < rows) tile_avx512(TILE_AT(r), 1, 4);
    }
    for (r = 0; o < matrix->outputs && r < rows; r++) tile_avx512(TILE_AT(r), 1, 2);
}

#endif
