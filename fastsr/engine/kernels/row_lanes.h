/* A template: the row scorer's floating-point kernels, for the instruction set named by ISA. */

/* 2^x for |x| <= 60, to a relative error of 5e-5. */
INLINE NAMED(target) FLOATS NAMED(exp2)(FLOATS x) {
    FLOATS whole = SUBTRACT(ADD(x, SPLAT(12582912.0f)), SPLAT(12582912.0f)); /* 1.5 * 2^23 rounds it */
    FLOATS r = SUBTRACT(x, whole), power = ADD(SPLAT(0.05590642f), MULTIPLY(r, SPLAT(0.00966637f)));
    power = ADD(SPLAT(0.24022649f), MULTIPLY(r, power));
    power = ADD(SPLAT(0.69312420f), MULTIPLY(r, power));
    return NAMED(doubled)(ADD(SPLAT(1.0f), MULTIPLY(r, power)), whole);
}

#if LANES > 8
#define ADD_EIGHTS(sum, terms) store_avx2(sum, add_avx2(add_avx2(load_avx2(sum), load_avx2(terms)), load_avx2(terms + 8)))
#else
#define ADD_EIGHTS(sum, terms)          \
    for (int k = 0; k < 16; k += LANES) \
        NAMED(store)(sum + k % 8, ADD(NAMED(load)(sum + k % 8), NAMED(load)(terms + k)))
#endif

/* Eight running sums, however wide a vector is, so that the order of additions is the same everywhere. */
static NAMED(target) float NAMED(sum_exp)(const int32_t *logits, int low, int high, int32_t best, float unit) {
    FLOATS top = SPLAT((float)best), scale = SPLAT(unit * 1.44269504f);
    float sum[8] = {0}, terms[16];
    for (int a = low; a < high; a += 16) {
        for (int k = 0; k < 16; k += LANES) {
            FLOATS x = MULTIPLY(SUBTRACT(NAMED(load_ints)(logits + a + k), top), scale);
            NAMED(store)(terms + k, NAMED(exp2)(NAMED(max)(x, SPLAT(-60.0f))));
        }
        ADD_EIGHTS(sum, terms);
    }
    return ((sum[0] + sum[4]) + (sum[2] + sum[6])) + ((sum[1] + sum[5]) + (sum[3] + sum[7]));
}
#undef ADD_EIGHTS

static NAMED(target) void NAMED(fold)(int16_t *row, const float *x, int inputs, const float *weights) {
    FLOATS sums[UNIT_BLOCK / LANES];
    for (int k = 0; k < UNIT_BLOCK / LANES; k++) sums[k] = SPLAT(0.0f);
    for (int i = 0; i < inputs; i++, weights += UNIT_BLOCK)
        for (int k = 0; k < UNIT_BLOCK / LANES; k++)
            sums[k] = ADD(sums[k], MULTIPLY(SPLAT(x[i]), NAMED(load)(weights + k * LANES)));
    for (int k = 0; k < UNIT_BLOCK / LANES; k++) NAMED(store_shorts)(row + k * LANES, CLAMP(sums[k], 32767.0f));
}
