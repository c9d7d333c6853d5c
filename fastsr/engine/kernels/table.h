/* The kernels of inference as a table. dispatch.pxd states their contracts. */
#ifndef FASTSR_TABLE_H
#define FASTSR_TABLE_H

#include "platform.h"

typedef struct {
    const int8_t *weights;
    const int32_t *bias, *offset_bias;
    const float *units;
    int inputs, outputs;
} Matrix;

typedef struct {
    const char *name;
    int needs; /* as cpu_features reports them */
    void (*sum_rows)(int16_t *out, const int16_t **rows, int count, int units);
    int (*rectify)(const int16_t *hidden, int units, uint16_t *active);
    void (*output)(int32_t *logits, int low, int high, const int16_t *hidden, const uint16_t *active, int count,
                   const void *weights, int bytes, int stride, const int32_t *bias);
    int (*argmax)(const int32_t *logits, int low, int high);
    float (*sum_exp)(const int32_t *logits, int low, int high, int32_t best, float unit);
    void (*fold)(int16_t *row, const float *x, int inputs, const float *weights);
    void (*project)(int16_t *out, const uint8_t **x, int rows, const Matrix *matrix);
    void (*lstm)(uint8_t *state, uint8_t *fine, float *cell, const int16_t *from_input, const int16_t *from_state,
                 int units);
} Kernels;

enum { UNIT_BLOCK = 64, ACTION_BLOCK = 16, STRIDE_BLOCK = 32 };
enum { ZERO_BYTE = 128, STATE_ONE = 127, FINE_STEPS = 254, GATE_ONE = 1024, INPUT_BLOCK = 16 };

/* The weights of 16 outputs, starting at one that is a multiple of 8. */
static inline const int8_t *weights_of(const Matrix *matrix, int output) {
    return matrix->weights + (size_t)(output & -16) * matrix->inputs + 4 * (output & 8);
}

/* The body of a `project` kernel. All rows pass under a few outputs in turn, so their weights stay in the cache.
 * `tile` gets its count of rows as a constant, so that its sums stay in registers. */
#define PROJECT_BY_TILES(tile, tallest, width)                                             \
    for (int o = 0; o < matrix->outputs; o += width) {                                     \
        int r = 0;                                                                         \
        for (; r + tallest <= rows; r += tallest) tile(TILE_AT(r), tallest);               \
        if (tallest > 4 && (rows & 4)) tile(TILE_AT(r), 4), r += 4;                        \
        if (rows & 2) tile(TILE_AT(r), 2), r += 2;                                         \
        if (rows & 1) tile(TILE_AT(r), 1);                                                 \
    }
#define TILE_AT(r) out + (size_t)(r) * matrix->outputs + o, x + (r), matrix, o

/* An `output` kernel, from a body that gets the size of a weight as a constant. */
#define OUTPUT_BY_SIZE(isa)                                                                                       \
    static target_##isa void output_##isa(int32_t *logits, int low, int high, const int16_t *hidden,              \
                                          const uint16_t *active, int count, const void *weights, int bytes,      \
                                          int stride, const int32_t *bias) {                                      \
        if (bytes == 1) output_sized_##isa(logits, low, high, hidden, active, count, weights, 1, stride, bias);   \
        else output_sized_##isa(logits, low, high, hidden, active, count, weights, 2, stride, bias);              \
    }

/* The templates name an instruction set's functions as NAMED(name), with ISA defined as its suffix. */
#define PASTE(name, suffix) name##_##suffix
#define WITH_SUFFIX(name, suffix) PASTE(name, suffix)
#define NAMED(name) WITH_SUFFIX(name, ISA)
#define FLOATS NAMED(floats)
#define LANES NAMED(lanes)
#define SPLAT NAMED(splat)
#define ADD NAMED(add)
#define SUBTRACT NAMED(subtract)
#define MULTIPLY NAMED(multiply)
#define CLAMP(x, bound) NAMED(min)(NAMED(max)(x, SPLAT(-(bound))), SPLAT(bound))

#endif
