/* Stands in for the VNNI and AVX-512 instructions, so that a CPU with only AVX2 can check those kernels' logic.
 * SIMDe supplies what it has; the rest are AVX2's own conversions, on two halves. */
#define FASTSR_EMULATED 1
#include <immintrin.h>
#include <math.h>
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/adds.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/cmpeq.h>
#include <simde/x86/avx512/cmpgt.h>
#include <simde/x86/avx512/cvts.h>
#include <simde/x86/avx512/div.h>
#include <simde/x86/avx512/dpbusd.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/madd.h>
#include <simde/x86/avx512/max.h>
#include <simde/x86/avx512/min.h>
#include <simde/x86/avx512/mov.h>
#include <simde/x86/avx512/mul.h>
#include <simde/x86/avx512/packs.h>
#include <simde/x86/avx512/permutex2var.h>
#include <simde/x86/avx512/permutexvar.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/setzero.h>
#include <simde/x86/avx512/shuffle.h>
#include <simde/x86/avx512/storeu.h>
#include <simde/x86/avx512/sub.h>
#include <simde/x86/avx512/unpackhi.h>
#include <simde/x86/avx512/unpacklo.h>

#include "platform.h"
#undef TARGET
#define TARGET(features)
#undef PIN
#define PIN(vector)
#undef PIN_WIDE
#define PIN_WIDE(vector)

typedef union {
    simde__m512 floats;
    simde__m512i ints;
    __m256 float_half[2];
    __m256i int_half[2];
    int32_t lane[16];
    int16_t shorts[32];
} Wide;

static simde__m512 to_floats(simde__m512i x) {
    Wide wide = {.ints = x};
    for (int i = 0; i < 2; i++) wide.float_half[i] = _mm256_cvtepi32_ps(wide.int_half[i]);
    return wide.floats;
}

static simde__m512i to_ints(simde__m512 x) {
    Wide wide = {.floats = x};
    for (int i = 0; i < 2; i++) wide.int_half[i] = _mm256_cvtps_epi32(wide.float_half[i]);
    return wide.ints;
}

static simde__m512i widened(__m256i x) {
    Wide wide;
    for (int i = 0; i < 16; i++) wide.lane[i] = ((__v16hi)x)[i];
    return wide.ints;
}

static simde__m512i widened_bytes(__m256i x) {
    Wide wide;
    wide.int_half[0] = _mm256_cvtepi8_epi16(_mm256_castsi256_si128(x));
    wide.int_half[1] = _mm256_cvtepi8_epi16(_mm256_extracti128_si256(x, 1));
    return wide.ints;
}

static __m128i low_bytes(simde__m512i x) {
    Wide wide = {.ints = x};
    __v16qi bytes;
    for (int i = 0; i < 16; i++) bytes[i] = (char)wide.lane[i];
    return (__m128i)bytes;
}

static simde__m512 scaled(simde__m512 x, simde__m512 exponents) {
    Wide wide = {.floats = x};
    for (int i = 0; i < 16; i++) wide.floats[i] = ldexpf(x[i], (int)exponents[i]);
    return wide.floats;
}

static simde__m512i compressed(unsigned mask, simde__m512i x) {
    Wide wide = {.ints = x}, kept = {.lane = {0}};
    for (int i = 0, count = 0; i < 16; i++)
        if (mask >> i & 1) kept.lane[count++] = wide.lane[i];
    return kept.ints;
}

static uint32_t greater_shorts(simde__m512i a, simde__m512i b) {
    Wide one = {.ints = a}, other = {.ints = b};
    uint32_t mask = 0;
    for (int i = 0; i < 32; i++) mask |= (uint32_t)(one.shorts[i] > other.shorts[i]) << i;
    return mask;
}

static __m256i low_shorts(simde__m512i x) {
    Wide wide = {.ints = x};
    __v16hi shorts;
    for (int i = 0; i < 16; i++) shorts[i] = (short)wide.lane[i];
    return (__m256i)shorts;
}

static int32_t least(simde__m512i x) {
    Wide wide = {.ints = x};
    int32_t found = wide.lane[0];
    for (int i = 1; i < 16; i++)
        if (wide.lane[i] < found) found = wide.lane[i];
    return found;
}

static simde__m512i shuffled_in_fours(simde__m512i x, int order) {
    Wide wide = {.ints = x}, moved;
    for (int i = 0; i < 16; i++) moved.lane[i] = wide.lane[i / 4 * 4 + (order >> i % 4 * 2 & 3)];
    return moved.ints;
}

#define __m512 simde__m512
#define __m512i simde__m512i
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#define _mm512_add_ps simde_mm512_add_ps
#define _mm512_cvtepi16_epi32 widened
#define _mm512_cvtepi8_epi16 widened_bytes
#define _mm512_cmpgt_epi16_mask greater_shorts
#define _mm512_maskz_compress_epi32 compressed
#define _mm512_scalef_ps scaled
#define _mm512_cvtepi32_epi16 low_shorts
#define _mm512_cvtepi32_epi8 low_bytes
#define _mm512_cvtepi32_ps to_floats
#define _mm512_cvtps_epi32 to_ints
#define _mm512_cvtsepi32_epi16 simde_mm512_cvtsepi32_epi16
#define _mm512_div_ps simde_mm512_div_ps
#define _mm512_dpbusd_epi32 simde_mm512_dpbusd_epi32
#define _mm512_loadu_ps simde_mm512_loadu_ps
#define _mm512_loadu_si512 simde_mm512_loadu_si512
#define _mm512_max_ps simde_mm512_max_ps
#define _mm512_min_ps simde_mm512_min_ps
#define _mm512_mul_ps simde_mm512_mul_ps
#define _mm512_set1_epi32 simde_mm512_set1_epi32
#define _mm512_set1_ps simde_mm512_set1_ps
#define _mm512_storeu_ps simde_mm512_storeu_ps
#define _mm512_dpwssd_epi32(sum, a, b) simde_mm512_add_epi32(sum, simde_mm512_madd_epi16(a, b))
#define _mm512_reduce_min_epi32 least
#undef _mm512_shuffle_epi32
#define _mm512_shuffle_epi32 shuffled_in_fours
#undef _mm512_shuffle_i32x4
#define _mm512_shuffle_i32x4 simde_mm512_shuffle_i32x4
#define _mm512_castsi512_si128 simde_mm512_castsi512_si128
#undef _mm512_cmpeq_epi32_mask
#define _mm512_cmpeq_epi32_mask simde_mm512_cmpeq_epi32_mask
#define _mm512_add_epi32 simde_mm512_add_epi32
#define _mm512_adds_epi16 simde_mm512_adds_epi16
#define _mm512_cmpgt_epi32_mask simde_mm512_cmpgt_epi32_mask
#define _mm512_mask_mov_epi32 simde_mm512_mask_mov_epi32
#define _mm512_max_epi32 simde_mm512_max_epi32
#define _mm512_packs_epi32 simde_mm512_packs_epi32
#define _mm512_permutex2var_epi64 simde_mm512_permutex2var_epi64
#define _mm512_permutexvar_epi64 simde_mm512_permutexvar_epi64
#define _mm512_setzero_si512 simde_mm512_setzero_si512
#define _mm512_storeu_si512 simde_mm512_storeu_si512
#define _mm512_sub_ps simde_mm512_sub_ps
#define _mm512_unpackhi_epi16 simde_mm512_unpackhi_epi16
#define _mm512_unpacklo_epi16 simde_mm512_unpacklo_epi16
