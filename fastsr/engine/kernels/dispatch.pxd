from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t

cdef extern from "table.h":
    enum:
        UNIT_BLOCK    # A hidden layer is padded to a multiple of this,
        ACTION_BLOCK  # `low` and `high` to a multiple of this,
        STRIDE_BLOCK  # and the `stride` of an output layer to one of this.
        ZERO_BYTE     # The encoder's values are bytes, and this one is zero.
        STATE_ONE     # How far a state of 1 is from it.
        FINE_STEPS    # What rounding took from a state may be kept, in steps so many times smaller.
        GATE_ONE      # An LSTM's gates are 16-bit, in this fixed point.
        INPUT_BLOCK   # A Matrix's inputs are a multiple of this, and its outputs of 32.

    ctypedef struct Matrix:
        # As outputs / 16 x inputs / 4 x 16 x 4. Of a block of inputs, take the first two in each four, or
        # the last two: an output's positive weights for them total at most 128, as do its negative ones.
        # So a CPU with no dot product can sum them in 16 bits.
        const int8_t* weights
        const int32_t* bias
        const int32_t* offset_bias  # less ZERO_BYTE times the sum of the output's weights
        const float* units          # per output; small enough for any sum times it to fit 32 bits
        int inputs, outputs

    ctypedef struct Kernels:
        const char* name
        int needs

        # out = rows[0] + rows[1] + ..., saturating at each addition.
        void (*sum_rows)(int16_t* out, const int16_t** rows, int count, int units) noexcept nogil
        # Lists the positive units in `active`, which has 16 spare entries, and counts them.
        int (*rectify)(const int16_t* hidden, int units, uint16_t* active) noexcept nogil
        # logits = bias + the sum over active units h of hidden[h] * weights[h], for actions low to high.
        # A weight takes 1 or 2 `bytes`.
        void (*output)(
            int32_t* logits, int low, int high, const int16_t* hidden, const uint16_t* active, int count,
            const void* weights, int bytes, int stride, const int32_t* bias,
        ) noexcept nogil
        # The first of the best actions.
        int (*argmax)(const int32_t* logits, int low, int high) noexcept nogil
        # The sum of exp((logit - best) * unit).
        float (*sum_exp)(const int32_t* logits, int low, int high, int32_t best, float unit) noexcept nogil
        # row = x @ weights, rounded and clamped, for UNIT_BLOCK units.
        void (*fold)(int16_t* row, const float* x, int inputs, const float* weights) noexcept nogil

        # out[r] = ((x[r] - ZERO_BYTE) @ weights + bias) * units, rounded and saturated.
        void (*project)(int16_t* out, const uint8_t** x, int rows, const Matrix* matrix) noexcept nogil
        # One step from the gates' two products. It updates `cell`. `units` is a multiple of 8.
        # `fine` is NULL, or gets what rounding took from `state`.
        void (*lstm)(
            uint8_t* state, uint8_t* fine, float* cell, const int16_t* from_input, const int16_t* from_state,
            int units,
        ) noexcept nogil

cdef const Kernels* kernels_named(str name) except NULL

# `halves` are 16-bit floats as a model file has them, at any address.
cdef void widen(float* out, const char* halves, size_t count) noexcept nogil
# Each column's largest size. `scratch` has room for a row.
cdef void column_bounds(
    float* bounds, int16_t* scratch, const char* halves, size_t rows, int width
) noexcept nogil
# out = halves * steps + ZERO_BYTE, rounded.
cdef void to_bytes(uint8_t* out, const char* halves, const float* steps, int count) noexcept nogil
# Puts one output's weights in their places in a Matrix. It gives their total, and returns their scale.
cdef float quantize(int8_t* packed, int32_t* total, const float* weights, int inputs) noexcept nogil
