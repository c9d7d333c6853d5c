"""The plain float32 network of the paper's section 2, forward and backward.

Training runs on it, and the fixed-point path is tested against it.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from fastsr.engine.kernels.blas cimport add_layer, back_through_layer
from fastsr.engine.features.templates cimport Features
from fastsr.engine.kernels.dispatch cimport kernels_named
from fastsr.engine.memory cimport Buffer
from fastsr.engine.scorer cimport Scorer
from fastsr.engine.state cimport Atoms, Input

import numpy as np

from fastsr.engine.networks.floats import aligned_zeros, blocks


@cython.final
cdef class Activations:
    def __init__(self, DenseNetwork network, int rows):
        self.symbols = np.zeros((rows, network.features.count), np.int32)
        self.input, self.input_delta = [aligned_zeros((rows, network.inputs), np.float32) for _ in range(2)]
        self.hidden, self.hidden_delta = [aligned_zeros((rows, network.units), np.float32) for _ in range(2)]
        self.logits, self.logit_delta = [aligned_zeros((rows, network.actions), np.float32) for _ in range(2)]


@cython.final
cdef class DenseNetwork:
    def __init__(self, Features features, dict weights, str kernel="portable"):
        """View the weights without copying them, so that an optimizer can change them in place."""
        self.features, self.weights, self.kernel, self.memory = features, weights, kernel, Buffer()
        self.hidden, self.hidden_bias = weights["hidden"], weights["hidden_bias"]
        self.output, self.output_bias = weights["output"], weights["output_bias"]
        self.actions, self.units = weights["output"].shape
        self.embeddings = <Embedding*>self.memory.reserve(features.count * sizeof(Embedding))
        cdef const float[:, ::1] table
        for feature, (table, _) in enumerate(blocks(features, weights)):
            self.embeddings[feature] = Embedding(&table[0, 0], table.shape[1], self.inputs)
            self.inputs += table.shape[1]

    cdef void embed(self, Activations batch, int row) noexcept nogil:
        """Concatenate the embeddings of a row's symbols, and start its hidden layer at the bias."""
        cdef const Embedding* embedding
        cdef int feature
        for feature in range(self.features.count):
            embedding = &self.embeddings[feature]
            memcpy(
                &batch.input[row, embedding.start],
                embedding.table + <size_t>batch.symbols[row, feature] * embedding.width,
                embedding.width * sizeof(float),
            )
        memcpy(&batch.hidden[row, 0], &self.hidden_bias[0, 0], self.units * sizeof(float))

    cdef void hidden_layer(self, Activations batch, int start, int end) noexcept nogil:
        cdef float* hidden = &batch.hidden[start, 0]
        cdef int i
        cdef int first, block = self.units if end - start > 1 else 32
        # For one example, reading the weights is the whole cost, and they may not fit in the cache.
        # Sweeping them in alternate directions finds the end of the last sweep still there.
        cdef bint reverse = batch.input.shape[0] == 1 and batch.reversed
        if batch.input.shape[0] == 1:
            batch.reversed = not reverse
        for i in range((self.units + block - 1) // block):
            first = ((self.units - 1) // block - i if reverse else i) * block
            add_layer(
                hidden + first, self.units, &batch.input[start, 0], &self.hidden[first, 0], end - start,
                self.inputs, min(block, self.units - first),
            )
        for i in range((end - start) * self.units):
            hidden[i] = hidden[i] if hidden[i] > 0 else 0

    cdef void output_layer(self, Activations batch, int start, int end, int low, int high) noexcept nogil:
        cdef int row
        for row in range(start, end):
            memcpy(&batch.logits[row, low], &self.output_bias[0, low], (high - low) * sizeof(float))
        add_layer(
            &batch.logits[start, low], self.actions, &batch.hidden[start, 0], &self.output[low, 0],
            end - start, self.units, high - low,
        )

    cdef void backward(
        self, Activations batch, int start, int end, float gain, float sparsity
    ) noexcept nogil:
        """Carry `logit_delta` back to the input. Dropout scaled the hidden layer by `gain`, and
        `sparsity` weighs an L1 penalty on it."""
        cdef const float* hidden = &batch.hidden[start, 0]
        cdef float* delta = &batch.hidden_delta[start, 0]
        cdef int i, rows = end - start
        back_through_layer(
            delta, &batch.logit_delta[start, 0], &self.output[0, 0], rows, self.units, self.actions
        )
        for i in range(rows * self.units):
            delta[i] = (delta[i] + sparsity) * (gain if hidden[i] > 0 else 0)
        back_through_layer(
            &batch.input_delta[start, 0], delta, &self.hidden[0, 0], rows, self.inputs, self.units
        )

    def scorer(self):
        return DenseScorer(self)


cdef class DenseScorer(Scorer):
    cdef DenseNetwork network
    cdef Activations batch

    def __init__(self, DenseNetwork network):
        self.network, self.batch = network, Activations(network, 1)
        self.kernels, self.unit = kernels_named(network.kernel), 2.0 ** -20

    cdef void score(
        self, const Atoms* atoms, const Input* sentence, int low, int high, int32_t* logits
    ) noexcept nogil:
        cdef int action
        high = min(high, self.network.actions)
        self.network.features.extract(atoms, sentence, &self.batch.symbols[0, 0])
        self.network.embed(self.batch, 0)
        self.network.hidden_layer(self.batch, 0, 1)
        self.network.output_layer(self.batch, 0, 1, low, high)
        for action in range(low, high):
            logits[action] = <int32_t>(max(-2000, min(2000, self.batch.logits[0, action])) / self.unit)
