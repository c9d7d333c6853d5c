/* Matrix products for training, with bfloat16 operands and float32 sums. On AMX tiles they are several times as quick
   as BLAS, and on AMD's AVX-512 vectors up to twice.

   An operand is `count` vectors of `depth` elements. Packed, it is panels of 16 vectors, each a run of tiles that
   hold 32 elements of every vector, with zeros up to a multiple of 32 in both directions. */
#ifndef FASTSR_TILES_H
#define FASTSR_TILES_H

#include "cpu.h"

enum { TILE_VECTORS = 16, TILE_DEPTH = 32, TILE_SIZE = TILE_VECTORS * TILE_DEPTH };
enum { NO_HALF_PRODUCTS = 1, ON_VECTORS, ON_TILES };
enum { TILE_BLOCK_BYTES = 1 << 20 }; /* So much of the right operand stays in the second cache. */

static inline size_t tile_padded(size_t n) { return (n + 31) / 32 * 32; }

/* Only Linux is asked for the tiles' state, and older compilers lack the instructions. */
#if defined(FASTSR_X86) && defined(__linux__) && (__GNUC__ >= 11 || __clang_major__ >= 12)

#include <immintrin.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WIDE TARGET("avx512f,avx512bw")
#define HALVES TARGET("avx512f,avx512bw,avx512bf16")
#define TILES TARGET("avx512f,avx512bw,amx-tile")
#define HALF_TILES TARGET("avx512f,avx512bw,amx-tile,amx-bf16")

static inline int ask_for_halves(void) {
    const unsigned amx_bf16 = 1u << 22, amx_tile = 1u << 24, avx512bf16 = 1u << 5; /* leaf 7, EDX; its subleaf 1, EAX */
    const long request_permission = 0x1023, tile_data = 18;
    unsigned vendor[4], extended[4], latest[4];
    if (!(cpu_features() & HAS_AVX512)) return NO_HALF_PRODUCTS;
    ask_cpu(vendor, 0, 0);
    ask_cpu(extended, 7, 0);
    ask_cpu(latest, 7, 1);
    if (!(latest[0] & avx512bf16)) return NO_HALF_PRODUCTS;
    if (has_all(extended[3], amx_bf16 | amx_tile) && !syscall(SYS_arch_prctl, request_permission, tile_data)) return ON_TILES;
    return vendor[1] == signature_AMD_ebx ? ON_VECTORS : NO_HALF_PRODUCTS; /* Intel's vectors gain nothing by halves. */
}

static inline int half_products(void) {
    static int answer; /* Asking is slow, above all in a virtual machine. */
    if (!load_count(&answer)) store_count(&answer, ask_for_halves());
    return load_count(&answer);
}

static inline int tiles_granted(void) { return half_products() != NO_HALF_PRODUCTS; }

INLINE WIDE void transpose_pairs(__m512i v[16]) {
    __m512i t[16];
    for (int i = 0; i < 16; i += 2)
        t[i] = _mm512_unpacklo_epi32(v[i], v[i + 1]), t[i + 1] = _mm512_unpackhi_epi32(v[i], v[i + 1]);
    for (int i = 0; i < 8; i++) {
        int from = i / 2 * 4 + i % 2;
        v[2 * i] = _mm512_unpacklo_epi64(t[from], t[from + 2]), v[2 * i + 1] = _mm512_unpackhi_epi64(t[from], t[from + 2]);
    }
    for (int i = 0; i < 8; i++) {
        int at = i / 4 * 8 + i % 4;
        t[at] = _mm512_shuffle_i32x4(v[at], v[at + 4], 0x88), t[at + 4] = _mm512_shuffle_i32x4(v[at], v[at + 4], 0xdd);
    }
    for (int i = 0; i < 8; i++)
        v[i] = _mm512_shuffle_i32x4(t[i], t[i + 8], 0x88), v[i + 8] = _mm512_shuffle_i32x4(t[i], t[i + 8], 0xdd);
}

/* Sixteen floats of a row, with zeros past the matrix. */
INLINE WIDE __m512 load_within(const float *x, size_t stride, size_t row, size_t rows, size_t column, size_t columns) {
    if (row >= rows || column >= columns) return _mm512_setzero_ps();
    return _mm512_maskz_loadu_ps(columns - column >= 16 ? 0xffff : (1u << (columns - column)) - 1, x + row * stride + column);
}

/* The vectors are the rows of `x`, or its `columns`. A tile's rows are vectors on the left, and pairs on the right. */
static inline HALVES void tile_pack(const float *x, size_t stride, size_t count, size_t depth, int columns, int left,
                                    uint16_t *packed) {
    const __m512i interleave = _mm512_set_epi16(31, 15, 30, 14, 29, 13, 28, 12, 27, 11, 26, 10, 25, 9, 24, 8, 23, 7, 22,
                                                6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
    size_t panels = tile_padded(count) / TILE_VECTORS, runs = tile_padded(depth) / TILE_DEPTH;
    for (size_t outer = 0; outer < (columns ? runs : panels); outer++)
        for (size_t inner = 0; inner < (columns ? panels : runs); inner++) {
            size_t panel = columns ? inner : outer, run = columns ? outer : inner;
            size_t first = panel * TILE_VECTORS, k = run * TILE_DEPTH;
            __m512i v[16];
            /* The processor's own prefetching loses track of so many rows. */
            for (size_t i = 0; i < 32; i++)
                prefetch(columns ? x + (k + i) * stride + first + 64 : x + (first + i / 2) * stride + k + 96 + i % 2 * 16);
            if (columns)
                for (size_t i = 0; i < 16; i++)
                    v[i] = _mm512_permutexvar_epi16(interleave, (__m512i)_mm512_cvtne2ps_pbh(
                        load_within(x, stride, k + 2 * i + 1, depth, first, count),
                        load_within(x, stride, k + 2 * i, depth, first, count)));
            else
                for (size_t i = 0; i < 16; i++)
                    v[i] = (__m512i)_mm512_cvtne2ps_pbh(load_within(x, stride, first + i, count, k + 16, depth),
                                                        load_within(x, stride, first + i, count, k, depth));
            if (columns == left) transpose_pairs(v);
            for (size_t i = 0; i < 16; i++)
                _mm512_storeu_si512(packed + (panel * runs + run) * TILE_SIZE + i * TILE_DEPTH, v[i]);
        }
}

/* Give all eight tiles their full size. */
INLINE TILES void configure_tiles(void) {
    static const struct { uint8_t palette, rest[15]; uint16_t bytes[16]; uint8_t rows[16]; } shapes = {
        1, {0}, {64, 64, 64, 64, 64, 64, 64, 64}, {16, 16, 16, 16, 16, 16, 16, 16}};
    _tile_loadconfig(&shapes);
}

static inline HALF_TILES void multiply_on_tiles(const uint16_t *left, size_t m, const uint16_t *right, size_t n,
                                                size_t depth, const float *added, size_t added_stride, float *out,
                                                size_t stride) {
    size_t padded = tile_padded(depth), panel = padded * TILE_VECTORS;
    size_t block = tile_padded(1 + TILE_BLOCK_BYTES / (2 * padded + 1));
    _Alignas(64) float sums[32][32];
    configure_tiles();
    for (size_t start = 0; start < n; start += block)
        for (size_t i = 0; i < m; i += 32)
            for (size_t j = start; j < n && j < start + block; j += 32) {
                const uint16_t *a = left + i * padded, *b = right + j * padded;
                size_t rows = m - i < 32 ? m - i : 32, fetched = 0;
                _tile_zero(0); _tile_zero(1); _tile_zero(2); _tile_zero(3);
                for (size_t k = 0; k < panel; k += TILE_SIZE) {
                    _tile_loadd(4, a + k, 64);
                    _tile_stream_loadd(6, b + k, 64);
                    _tile_dpbf16ps(0, 4, 6);
                    _tile_stream_loadd(7, b + panel + k, 64);
                    _tile_dpbf16ps(1, 4, 7);
                    _tile_loadd(5, a + panel + k, 64);
                    _tile_dpbf16ps(2, 5, 6);
                    _tile_dpbf16ps(3, 5, 7);
                    for (int r = 0; r < 4 && fetched < rows; r++, fetched++)
                        prefetch(out + (i + fetched) * stride + j), prefetch(out + (i + fetched) * stride + j + 16);
                }
                _tile_stored(0, &sums[0][0], 128); _tile_stored(1, &sums[0][16], 128);
                _tile_stored(2, &sums[16][0], 128); _tile_stored(3, &sums[16][16], 128);
                __asm__ volatile("" : : "r"(sums) : "memory"); /* GCC does not see that a tile's store writes memory. */
                for (size_t r = 0; r < rows; r++)
                    for (size_t c = j; c < j + 32 && c < n; c += 16) {
                        __m512 v = _mm512_load_ps(&sums[r][c - j]);
                        if (added) v = _mm512_add_ps(v, load_within(added, added_stride, i + r, m, c, n));
                        _mm512_mask_storeu_ps(out + (i + r) * stride + c, n - c >= 16 ? 0xffff : (1u << (n - c)) - 1, v);
                    }
            }
    _tile_release();
}

static inline HALVES void multiply_on_vectors(const uint16_t *left, size_t m, const uint16_t *right, size_t n,
                                              size_t depth, const float *added, size_t added_stride, float *out,
                                              size_t stride) {
    enum { ROWS = 8, SUMS = 2 * ROWS };
    size_t padded = tile_padded(depth), panel = padded * TILE_VECTORS;
    size_t block = tile_padded(1 + TILE_BLOCK_BYTES / 4 / (2 * padded + 1));
    for (size_t start = 0; start < m; start += block)
        for (size_t j = 0; j < n; j += 32)
            for (size_t i = start; i < m && i < start + block; i += ROWS) {
                const uint16_t *a = left + i / TILE_VECTORS * panel + i % TILE_VECTORS * TILE_DEPTH, *b = right + j * padded;
                __m512 sums[SUMS];
#pragma GCC unroll 16
                for (size_t s = 0; s < SUMS; s++) {
                    sums[s] = _mm512_setzero_ps();
                    prefetch(out + (i + s / 2) * stride + j + s % 2 * 16);
                }
                for (size_t k = 0; k < panel; k += TILE_SIZE)
#pragma GCC unroll 4
                    for (size_t pair = 0; pair < TILE_DEPTH / 2; pair++) {
                        const uint16_t *at = b + k + pair * TILE_DEPTH;
                        __m512i b0 = _mm512_loadu_si512(at), b1 = _mm512_loadu_si512(at + panel);
#pragma GCC unroll 8
                        for (size_t r = 0; r < ROWS; r++) {
                            __m512i both = _mm512_set1_epi32(four_bytes(a + k + r * TILE_DEPTH + 2 * pair));
                            sums[2 * r] = _mm512_dpbf16_ps(sums[2 * r], (__m512bh)both, (__m512bh)b0);
                            sums[2 * r + 1] = _mm512_dpbf16_ps(sums[2 * r + 1], (__m512bh)both, (__m512bh)b1);
                        }
                    }
#pragma GCC unroll 16
                for (size_t s = 0; s < SUMS; s++) {
                    size_t row = i + s / 2, c = j + s % 2 * 16;
                    if (row >= m || c >= n) continue;
                    __m512 v = added ? _mm512_add_ps(sums[s], load_within(added, added_stride, row, m, c, n)) : sums[s];
                    _mm512_mask_storeu_ps(out + row * stride + c, n - c >= 16 ? 0xffff : (1u << (n - c)) - 1, v);
                }
            }
}

/* out[i][j] is left vector i by right vector j, plus added[i * added_stride + j] unless that is NULL. */
static inline void tile_multiply(const uint16_t *left, size_t m, const uint16_t *right, size_t n, size_t depth,
                                 const float *added, size_t added_stride, float *out, size_t stride) {
    (half_products() == ON_TILES ? multiply_on_tiles : multiply_on_vectors)(left, m, right, n, depth, added, added_stride,
                                                                            out, stride);
}

/* Pack both operands and multiply them. Returns 0, having done nothing, where BLAS is the better choice. */
static inline int tile_product(const float *a, size_t a_stride, int a_columns, size_t m, const float *b, size_t b_stride,
                               int b_columns, size_t n, size_t depth, const float *added, size_t added_stride,
                               float *out, size_t stride) {
    if (m < 12 || n < 32 || depth < 32 || m * n * depth < 1 << 19 || !tiles_granted()) return 0;
    /* Where the right operand stays in the cache, the left one is packed a little at a time, and stays there too. */
    size_t right = tile_padded(n) * tile_padded(depth), part = a_columns || 2 * right > TILE_BLOCK_BYTES ? m : 64;
    size_t left = tile_padded(part) * tile_padded(depth);
    char *memory = malloc(2 * (left + right) + 64);
    if (!memory) return 0;
    uint16_t *packed = (uint16_t *)(memory + 64 - (uintptr_t)memory % 64);
    tile_pack(b, b_stride, n, depth, b_columns, 0, packed + left);
    for (size_t i = 0; i < m; i += part) {
        size_t rows = m - i < part ? m - i : part;
        tile_pack(a + i * a_stride, a_stride, rows, depth, a_columns, 1, packed);
        tile_multiply(packed, rows, packed + left, n, depth, added ? added + i * added_stride : NULL, added_stride,
                      out + i * stride, stride);
    }
    free(memory);
    return 1;
}

#else

static inline int half_products(void) { return NO_HALF_PRODUCTS; }
static inline int tiles_granted(void) { return 0; }
/* Never called. They are functions so that what a caller passes counts as used. */
static inline int tile_product(const float *a, ...) { return (void)a, 0; }
static inline void tile_pack(const float *x, ...) { (void)x; }
static inline void tile_multiply(const uint16_t *left, ...) { (void)left; }

#endif

#endif
