"""The compiled parts of the encoder's training: products, the softmax, and an LSTM's recurrence.

An LSTM's rows are *packed*: the first words of all the sentences, longest sentence first, then their second
words, and so on. Step t is rows `steps[t]` to `steps[t + 1]`, so no row is padding. A row of gates holds the
input, forget, candidate and output gates in turn.
"""

from libc.stdint cimport int32_t, int64_t, uint16_t

from fastsr.engine.kernels.blas cimport (
    add_product,
    matrix_product,
    tile_multiply,
    tile_pack,
    tile_padded,
    tiles_granted,
)
from fastsr.engine.kernels.learning cimport back_through_lstm_cell, exponentiate, lstm_cell, raise_to_largest

import numpy as np

from fastsr.engine.networks.floats import aligned_zeros

cdef enum:
    LEAST_TILED_UNITS = 32


cdef inline int stride(const float[:, :] matrix, bint transposed) noexcept nogil:
    return max(matrix.strides[transposed] // <Py_ssize_t>sizeof(float), matrix.shape[not transposed])


def product(const float[:, :] a, const float[:, :] b, bias=None):
    """Return `a @ b`, plus a row of `bias`. Each matrix has contiguous rows or columns."""
    shape = a.shape[0], b.shape[1]
    if not (a.shape[0] and a.shape[1] and b.shape[1]):
        return np.zeros(shape, np.float32)
    result = np.empty(shape, np.float32)
    cdef float[:, ::1] out = result
    cdef const float[:, ::1] row = bias
    cdef bint a_transposed = a.strides[1] != sizeof(float), b_transposed = b.strides[1] != sizeof(float)
    cdef const float* added = NULL
    if bias is not None:
        added = &row[0, 0]
    with nogil:
        matrix_product(
            &out[0, 0], <int>out.shape[1], added, 0, &a[0, 0], stride(a, a_transposed), a_transposed,
            <int>a.shape[0], &b[0, 0], stride(b, b_transposed), not b_transposed, <int>b.shape[1],
            <int>a.shape[1],
        )
    return result


def cross_entropy_deltas(float[:, ::1] logits, const int32_t[::1] starts, const int32_t[:, :] targets):
    """Replace logits by their derivatives. Each row has a softmax from each start to the next."""
    cdef Py_ssize_t row, view
    cdef int i, size
    cdef float largest, total
    cdef float* values
    with nogil:
        for row in range(logits.shape[0]):
            for view in range(targets.shape[1]):
                values, size = &logits[row, starts[view]], starts[view + 1] - starts[view]
                largest, total = values[0], 0
                raise_to_largest(values, size, &largest)
                exponentiate(values, values, size, largest, &total)
                total = 1 / total
                for i in range(size):
                    values[i] *= total
                logits[row, targets[row, view]] -= 1


cdef class Recurrence:
    """Multiplies a few rows at a time by one matrix, which is laid out for that once."""

    cdef const float[:, ::1] weights  # inputs x outputs
    cdef uint16_t[::1] tiles
    cdef int inputs, outputs
    cdef bint tiled

    def __init__(self, weights, int most_rows):
        self.inputs, self.outputs = weights.shape
        self.tiled = tiles_granted() and min(self.inputs, self.outputs) >= LEAST_TILED_UNITS
        if not self.tiled:
            self.weights = np.ascontiguousarray(weights)
            return
        cdef const float[:, :] view = weights
        cdef bint transposed = view.strides[1] != sizeof(float)
        size = tile_padded(self.inputs) * (tile_padded(self.outputs) + tile_padded(most_rows))
        self.tiles = aligned_zeros((size,), np.uint16)
        tile_pack(
            &view[0, 0], stride(view, transposed), self.outputs, self.inputs, not transposed, False,
            &self.tiles[0],
        )

    cdef void add(self, float* y, int y_stride, const float* x, int x_stride, int rows) noexcept nogil:
        if not self.tiled:
            add_product(y, y_stride, x, x_stride, &self.weights[0, 0], rows, self.inputs, self.outputs)
            return
        cdef uint16_t* left = &self.tiles[tile_padded(self.inputs) * tile_padded(self.outputs)]
        tile_pack(x, x_stride, rows, self.inputs, False, True, left)
        tile_multiply(left, rows, &self.tiles[0], self.outputs, self.inputs, y, y_stride, y, y_stride)


cdef class Sweep:
    """One direction of one layer, on one batch."""

    cdef const int64_t[::1] steps
    cdef float[:, ::1] gates, cells
    cdef object recurrent
    cdef int units, times, way

    def __init__(self, gates, recurrent, steps, bint backward, float[:, :] states):
        """Fill `states`. `gates` holds what the input and the bias add to them, and is overwritten."""
        self.gates, self.recurrent, self.steps, self.units = gates, recurrent, steps, recurrent.shape[1]
        self.times, self.way = len(steps) - 1, -1 if backward else 1
        # The cells end in a row of zeros, which precedes every sentence.
        self.cells = np.empty((len(gates) + 1, self.units), np.float32)
        self.cells[len(gates), :] = 0
        cdef Recurrence recurrence = Recurrence(recurrent.T, self.steps[1])
        cdef int i, t, units = self.units
        cdef int64_t row
        cdef float* admit
        with nogil:
            for i in range(self.times):
                t = self.times - 1 - i if backward else i
                if i:
                    recurrence.add(
                        &self.gates[self.steps[t], 0], 4 * units, &states[self.steps[t - self.way], 0],
                        stride(states, False), self.continuing(t),
                    )
                for row in range(self.steps[t], self.steps[t + 1]):
                    admit = &self.gates[row, 0]
                    lstm_cell(
                        admit, admit + units, admit + 2 * units, admit + 3 * units, self.last_cell(t, row),
                        &self.cells[row, 0], &states[row, 0], units,
                    )

    cdef inline int continuing(self, int t) noexcept nogil:
        """Count the sentences that had a word read before that of this step."""
        if not 0 <= t - self.way < self.times:
            return 0
        t = max(t, t - self.way)
        return <int>(self.steps[t + 1] - self.steps[t])

    cdef inline const float* last_cell(self, int t, int64_t row) noexcept nogil:
        cdef int64_t lane = row - self.steps[t]
        if lane >= self.continuing(t):
            return &self.cells[self.gates.shape[0], 0]
        return &self.cells[self.steps[t - self.way] + lane, 0]

    def backward(self, float[:, :] state_delta):
        """Replace the gates by their derivatives, from those of the states, which are overwritten."""
        cdef float[:, ::1] cell_delta = np.zeros((self.steps[1], self.units), np.float32)
        cdef Recurrence recurrence = Recurrence(self.recurrent, self.steps[1])
        cdef int i, t, units = self.units
        cdef int64_t row
        cdef float* admit
        with nogil:
            for i in range(self.times):
                t = i if self.way < 0 else self.times - 1 - i
                for row in range(self.steps[t], self.steps[t + 1]):
                    admit = &self.gates[row, 0]
                    back_through_lstm_cell(
                        admit, admit + units, admit + 2 * units, admit + 3 * units, self.last_cell(t, row),
                        &self.cells[row, 0], &state_delta[row, 0], &cell_delta[row - self.steps[t], 0], units,
                    )
                if self.continuing(t):
                    recurrence.add(
                        &state_delta[self.steps[t - self.way], 0], stride(state_delta, False),
                        &self.gates[self.steps[t], 0], 4 * units, self.continuing(t),
                    )
