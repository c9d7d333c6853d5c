/* Runs every kernel on seeded inputs, in each instruction set and in portable C, and requires the same bits.
 *
 * It prints a line for each set and kernel, with a digest of the results to compare between machines.
 * Buffers are compared whole, so a write out of place also shows.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "halves.h"
#include "kernels.h"

enum { TRIALS = 120, UNITS = 576, ACTIONS = 320, ROWS = 48, INPUTS = 72, SPARE = 16 };

static uint64_t seed, digest;
static const Kernels *simd;
static const char *kernel;
static int trial;

static int between(int low, int high) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return low + (int64_t)((seed >> 32) % ((int64_t)high - low + 1));
}

/* A bound of any order of magnitude: small ones bring ties and zeros, and large ones saturation. */
static int magnitude(int bits) { return (1 << between(1, bits)) - 1; }

static void fill16(int16_t *values, int count, int bound) {
    for (int i = 0; i < count; i++) values[i] = between(-bound - 1, bound);
}

static void fill32(int32_t *values, int count, int bound) {
    for (int i = 0; i < count; i++) values[i] = between(-bound - 1, bound);
}

static void fill_floats(float *values, int count, float bound) {
    for (int i = 0; i < count; i++) values[i] = between(-(1 << 23), 1 << 23) / 8388608.0f * bound;
}

static float unit(void) {
    float numerator = between(1, 1000);
    return numerator / 1000.0f / magnitude(24);
}

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s: %s in trial %d of %s\n", kernel, what, trial, simd->name);
        exit(1);
    }
}

static void agree(const void *found, const void *portable, size_t size) {
    if (memcmp(found, portable, size)) {
        fprintf(stderr, "%s: %s and portable C differ in trial %d\n", kernel, simd->name, trial);
        exit(1);
    }
    for (size_t i = 0; i < size; i++) digest = (digest ^ ((const uint8_t *)found)[i]) * 0x100000001B3u;
}

/* Each kernel writes to entry 0 of its outputs in SIMD, and to entry 1 in portable C. */
#define AGREE(pair) agree(&pair[0], &pair[1], sizeof pair[0])
#define CLEAR(pair) memset(pair, 0x55, sizeof pair)

static void try_sum_rows(void) {
    static int16_t table[ROWS * UNITS], out[2][UNITS + SPARE];
    const int16_t *rows[ROWS];
    int units = 64 * between(1, UNITS / 64), count = between(0, ROWS);
    fill16(table, count * units, magnitude(15));
    for (int r = 0; r < count; r++) rows[r] = table + between(0, count - 1) * units;
    CLEAR(out);
    simd->sum_rows(out[0], rows, count, units);
    sum_rows_portable(out[1], rows, count, units);
    AGREE(out);
}

static int hidden_layer(int16_t *hidden, int bits) {
    int units = 64 * between(1, UNITS / 64), percent_active = 25 * between(0, 4);
    fill16(hidden, units, magnitude(bits));
    for (int h = 0; h < units; h++) {
        int16_t size = hidden[h] < 0 ? ~hidden[h] : hidden[h];
        hidden[h] = between(0, 99) < percent_active ? size | 1 : hidden[h] < 0 ? hidden[h] : 0;
    }
    return units;
}

static void try_rectify(void) {
    int16_t hidden[UNITS];
    uint16_t active[2][UNITS + 16 + SPARE] = {{0}};
    int units = hidden_layer(hidden, 15);
    int count[2] = {simd->rectify(hidden, units, active[0]), rectify_portable(hidden, units, active[1])};
    AGREE(count);
    agree(active[0], active[1], count[0] * sizeof(uint16_t));
    agree(active[0] + units + 16, active[1] + units + 16, SPARE * sizeof(uint16_t));
}

static void action_range(int *low, int *high) {
    *low = 16 * between(0, ACTIONS / 16 - 1);
    *high = 16 * between(*low / 16 + 1, ACTIONS / 16);
}

static void try_output(void) {
    static int16_t weights[UNITS * ACTIONS];
    static int32_t logits[2][ACTIONS + SPARE];
    int16_t hidden[UNITS];
    uint16_t active[UNITS + 16];
    int32_t bias[ACTIONS];
    int bytes = 1 + trial % 2, bits = between(5, bytes == 1 ? 13 : 15);
    int low, high; /* The two factors share 20 bits, so that no sum overflows. */
    int units = hidden_layer(hidden, bits), count = rectify_portable(hidden, units, active);
    action_range(&low, &high);
    int stride = STRIDE_BLOCK * between((high + 16) / STRIDE_BLOCK, ACTIONS / STRIDE_BLOCK);
    fill16(weights, units * stride, bytes == 1 ? INT16_MAX : (1 << (20 - bits)) - 1);
    fill32(bias, ACTIONS, magnitude(29));
    CLEAR(logits);
    simd->output(logits[0], low, high, hidden, active, count, weights, bytes, stride, bias);
    output_portable(logits[1], low, high, hidden, active, count, weights, bytes, stride, bias);
    AGREE(logits);
    for (int a = low; a < high; a++) {
        int32_t sum = bias[a];
        for (int h = 0; h < units; h++)
            if (hidden[h] > 0) sum += hidden[h] * (bytes == 1 ? ((int8_t *)weights)[h * stride + a] : weights[h * stride + a]);
        require(logits[0][a] == sum, "not the plain product");
    }
}

static void masked_logits(int32_t *logits, int *low, int *high) {
    int percent_illegal = 25 * between(0, 4);
    action_range(low, high);
    fill32(logits, ACTIONS, magnitude(30));
    for (int a = 0; a < ACTIONS; a++)
        if (between(0, 99) < percent_illegal) logits[a] = INT32_MIN;
}

static void try_argmax(void) {
    int32_t logits[ACTIONS];
    int low, high;
    masked_logits(logits, &low, &high);
    int best[2] = {simd->argmax(logits, low, high), argmax_portable(logits, low, high)};
    AGREE(best);
}

static void try_sum_exp(void) {
    int32_t logits[ACTIONS];
    int low, high;
    masked_logits(logits, &low, &high);
    int32_t best = logits[argmax_portable(logits, low, high)];
    float scale = unit();
    float sum[2] = {simd->sum_exp(logits, low, high, best, scale), sum_exp_portable(logits, low, high, best, scale)};
    AGREE(sum);
}

static void try_fold(void) {
    static float weights[INPUTS * UNIT_BLOCK];
    static int16_t row[2][UNIT_BLOCK + SPARE];
    float x[INPUTS];
    int inputs = between(1, INPUTS);
    fill_floats(x, inputs, 2.0f);
    fill_floats(weights, inputs * UNIT_BLOCK, magnitude(16));
    CLEAR(row);
    simd->fold(row[0], x, inputs, weights);
    fold_portable(row[1], x, inputs, weights);
    AGREE(row);
}

/* Weights up to the bound of a Matrix, and often right at it, where a 16-bit sum is about to overflow. */
static void bounded_weights(int8_t *weights, int inputs) {
    for (int block = 0; block < inputs; block += 16)
        for (int half = 0; half < 4; half += 2) {
            int left[2] = {128, 128}, most = magnitude(7), signs = between(0, 2);
            for (int k = 0; k < 8; k++) {
                int negative = signs == 2 ? between(0, 1) : signs, size = between(0, most);
                size = size < left[negative] ? size : left[negative];
                left[negative] -= size;
                weights[block + half + k / 2 * 4 + k % 2] = (int8_t)(negative ? -size : size);
            }
        }
}

static void try_project(void) {
    enum { WORDS = 70, WIDEST = 1040, OUTPUTS = 160 };
    static int8_t plain[OUTPUTS][WIDEST], packed[OUTPUTS * WIDEST];
    static uint8_t values[WORDS][WIDEST];
    static int16_t out[2][WORDS * OUTPUTS + SPARE];
    const uint8_t *x[WORDS];
    int32_t bias[OUTPUTS], offset_bias[OUTPUTS];
    float units[OUTPUTS];
    int rows = between(1, trial % 8 ? 19 : WORDS), inputs = trial == 2 ? WIDEST : 16 * between(1, 9);
    int outputs = 32 * between(1, OUTPUTS / 32), extreme = between(0, 1);
    fill32(bias, outputs, magnitude(24));
    for (int o = 0; o < outputs; o++) {
        bounded_weights(plain[o], inputs);
        units[o] = trial % 4 ? unit() : 0.5f; /* Halves test how ties are rounded. */
        offset_bias[o] = bias[o];
        for (int i = 0; i < inputs; i++) {
            packed[o / 16 * 16 * inputs + i / 4 * 64 + o % 16 * 4 + i % 4] = plain[o][i];
            offset_bias[o] -= ZERO_BYTE * plain[o][i];
        }
    }
    for (int r = 0; r < rows; r++) {
        x[r] = values[rows - 1 - r];
        for (int i = 0; i < inputs; i++) values[r][i] = (uint8_t)(extreme ? 255 * (between(0, 9) > 0) : between(0, 255));
    }
    Matrix matrix = {packed, bias, offset_bias, units, inputs, outputs};
    CLEAR(out);
    simd->project(out[0], x, rows, &matrix);
    project_portable(out[1], x, rows, &matrix);
    AGREE(out);
    for (int r = 0; r < rows; r++)
        for (int o = 0; o < outputs; o++) {
            int32_t sum = bias[o];
            for (int i = 0; i < inputs; i++) sum += (x[r][i] - ZERO_BYTE) * plain[o][i];
            float product = (float)sum * units[o];
            require(out[0][r * outputs + o] == fmin(fmax(rint(product), -32768), 32767), "not the plain product");
        }
}

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

static void try_lstm(void) {
    enum { CELLS = 136 };
    static uint8_t state[2][CELLS + SPARE], fine[2][CELLS + SPARE];
    static float cell[2][CELLS + SPARE]; /* carried from trial to trial, as from word to word */
    float before[CELLS];
    int16_t from_input[4 * CELLS], from_state[4 * CELLS];
    int units = 8 * between(1, CELLS / 8);
    if (!trial) memset(cell, 0, sizeof cell);
    memcpy(before, cell[0], sizeof before);
    fill16(from_input, 4 * units, (1 << between(9, 15)) - 1);
    fill16(from_state, 4 * units, (1 << between(9, 15)) - 1);
    CLEAR(state);
    CLEAR(fine);
    simd->lstm(state[0], trial % 2 ? fine[0] : NULL, cell[0], from_input, from_state, units);
    lstm_portable(state[1], trial % 2 ? fine[1] : NULL, cell[1], from_input, from_state, units);
    AGREE(state);
    AGREE(fine);
    AGREE(cell);
    for (int h = 0; h < units; h++) {
        double gate[4];
        for (int g = 0; g < 4; g++) gate[g] = (from_input[g * units + h] + from_state[g * units + h]) / (double)GATE_ONE;
        double memory = sigmoid(gate[1]) * before[h] + sigmoid(gate[0]) * tanh(gate[2]);
        require(fabs(cell[0][h] - memory) < 1e-3, "not an LSTM's cell");
        double error = state[0][h] - ZERO_BYTE - STATE_ONE * sigmoid(gate[3]) * tanh(memory);
        require(fabs(error) < 0.6, "not an LSTM's state");
        if (trial % 2) require(fabs(error + (fine[0][h] - ZERO_BYTE) / (double)FINE_STEPS) < 0.1, "not the rest of it");
    }
}

/* A model's bytes must be the same everywhere, and within the bound of a Matrix. No set has a version of its own. */
static void try_halves(void) {
    enum { WIDTH = 80 };
    char halves[1 + 2 * 2 * WIDTH]; /* two rows, at an odd address */
    float values[2 * WIDTH], bounds[WIDTH], steps[WIDTH];
    int16_t scratch[WIDTH];
    uint8_t bytes[WIDTH];
    int8_t packed[16 * WIDTH] = {0};
    int32_t total;
    int largest = between(0, 0x7BFF);
    for (int i = 0; i < 2 * WIDTH; i++) {
        int size = between(largest > 4096 ? largest - 4096 : 0, largest), negative = between(0, 1);
        uint16_t half = (uint16_t)(size | negative << 15);
        double exact = ldexp(size % 1024 + (size >= 1024) * 1024, size / 1024 + (size < 1024) - 25);
        memcpy(halves + 1 + 2 * i, &half, sizeof half);
        require(widened_half(half) == (negative ? -exact : exact), "not the half's value");
    }
    const uint16_t infinity = 0x7C00 | (trial & 1) << 15;
    require(halves_are_finite(halves + 1, 2 * WIDTH) && !halves_are_finite((const char *)&infinity, 1), "not finite");
    widen_halves(values, halves + 1, 2 * WIDTH);
    find_bounds(bounds, scratch, halves + 1, 2, WIDTH);
    for (int i = 0; i < WIDTH; i++) steps[i] = STATE_ONE / bounds[i];
    halves_to_bytes(bytes, halves + 1, steps, WIDTH);
    float scale = weights_to_bytes(packed, &total, values, WIDTH);
    int lanes[WIDTH / 16][2][2] = {{{0}}};
    for (int i = 0; i < WIDTH; i++) {
        int byte = packed[i / 4 * 64 + i % 4];
        require(bounds[i] == fmaxf(fmaxf(fabsf(values[i]), fabsf(values[WIDTH + i])), 1e-4f), "not a column's bound");
        require(fabs(bytes[i] - ZERO_BYTE - (double)values[i] * steps[i]) < 0.501, "not the nearest byte");
        require(fabs(byte - (double)values[i] * scale) < 0.501, "not the nearest weight");
        require((lanes[i / 16][i % 4 / 2][byte < 0] += abs(byte)) <= 128, "past the bound of a Matrix");
        total -= byte;
    }
    require(!total, "not the weights' total");
    agree(packed, packed, sizeof packed);
    agree(bytes, bytes, sizeof bytes);
}

static void run(const char *name, void (*attempt)(void)) {
    kernel = name, seed = 1, digest = 0xCBF29CE484222325u;
    for (trial = 0; trial < TRIALS; trial++) attempt();
    printf("%s %s %08x%08x\n", simd->name, name, (unsigned)(digest >> 32), (unsigned)digest);
}

#define RUN(name) run(#name, try_##name)

int main(void) {
    int features = start_kernels();
#ifdef FASTSR_EMULATED
    features = ~0;
#endif
    for (simd = kernel_sets; simd < kernel_sets + KERNEL_SETS; simd++) {
        if (simd->needs & ~features) continue;
        RUN(sum_rows);
        RUN(rectify);
        RUN(output);
        RUN(argmax);
        RUN(sum_exp);
        RUN(fold);
        RUN(project);
        RUN(lstm);
        RUN(halves);
    }
    return 0;
}
