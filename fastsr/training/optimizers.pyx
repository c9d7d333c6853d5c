"""Averaged SGD, as in the paper, and Adam. They differ only in how one row of weights takes its gradient."""

from libc.math cimport pow, sqrt, sqrtf
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from fastsr.engine.kernels.blas cimport add_scaled, layer_gradient
from fastsr.engine.kernels.learning cimport BETA1, BETA2, adam_step
from fastsr.engine.memory cimport Buffer
from fastsr.engine.networks.network cimport Activations, DenseNetwork

import numpy as np

from fastsr.engine.networks.floats import aligned_zeros
from fastsr.engine.networks.weights import EMBEDDING

cdef enum:
    HIDDEN, HIDDEN_BIAS, OUTPUT, OUTPUT_BIAS


cdef float* start_of(float[:, ::1] array):
    return &array[0, 0]


cdef class Optimizer:
    def __init__(self, DenseNetwork network, settings):
        self.network, self.initial_rate, self.decay = network, settings.learning_rate, settings.decay
        self.factor = 1
        names = ["hidden", "hidden_bias", "output", "output_bias"]
        names += [EMBEDDING + table for table in network.features.sizes]
        self.table_of = np.array(
            [names.index(EMBEDDING + table) for table in network.features.tables], np.intc
        )
        self.arrays, self.owners, self.memory = {}, [], Buffer()
        self.layers = <Parameter*>self.memory.reserve(len(names) * sizeof(Parameter))
        cdef uint8_t[::1] touched
        for i, name in enumerate(names):
            values = network.weights[name]
            gradient, first, second = [aligned_zeros(values.shape, np.float32) for _ in range(3)]
            touched = np.zeros(len(values), np.uint8)
            self.arrays |= {name: values, f"{name}/first": first, f"{name}/second": second}
            self.owners += [gradient, touched]
            self.layers[i] = Parameter(
                len(values), values.shape[1], start_of(values), start_of(gradient), start_of(first),
                start_of(second), &touched[0],
            )

    def observe(self):
        """Take note of the weights. The trainer calls this at regular intervals."""

    def averaged(self):
        """Return the weights to parse with."""
        raise NotImplementedError

    cdef void tick(self, int steps) noexcept nogil:
        """Start an update, after `steps` - 1 empty ones. After t updates the rate is lr / (1 + αt)."""
        self.updates += steps
        self.rate = self.factor * self.initial_rate / (1 + self.decay * (self.updates - 1))

    cdef void descend(self, Parameter* parameter, int row, const float* gradient, float scale) noexcept nogil:
        """Move one row against `scale` times `gradient`."""

    cdef void update(self, Activations batch, int rows, int part, int parts) noexcept nogil:
        """Apply one of `parts` shares of a batch's update. Each touches its own rows, and suits a thread."""
        self.update_layer(
            &self.layers[HIDDEN], &batch.hidden_delta[0, 0], &batch.input[0, 0], rows, part, parts
        )
        self.update_layer(
            &self.layers[OUTPUT], &batch.logit_delta[0, 0], &batch.hidden[0, 0], rows, part, parts
        )
        self.update_embeddings(batch, rows, part, parts)

    cdef void update_layer(
        self, Parameter* layer, const float* deltas, const float* inputs, int rows, int part, int parts
    ) noexcept nogil:
        cdef Parameter* bias = layer + 1
        cdef int row, unit, low = layer.rows * part // parts, high = layer.rows * (part + 1) // parts
        if rows == 1:  # Most of one example's deltas are zero.
            for unit in range(low, high):
                if deltas[unit] != 0:
                    self.descend(layer, unit, inputs, deltas[unit])
        elif low < high:
            layer_gradient(
                layer.gradient + low * layer.width, deltas + low, layer.rows, inputs, rows, layer.width,
                high - low,
            )
            for unit in range(low, high):
                self.descend(layer, unit, layer.gradient + unit * layer.width, 1)
        if part == 0:
            memset(bias.gradient, 0, layer.rows * sizeof(float))
            for row in range(rows):
                add_scaled(bias.gradient, 1, deltas + row * layer.rows, layer.rows)
            self.descend(bias, 0, bias.gradient, 1)

    cdef void update_embeddings(self, Activations batch, int rows, int part, int parts) noexcept nogil:
        """Move only the embeddings that the batch read."""
        cdef Parameter* table
        cdef const float* delta
        cdef float* gradient
        cdef int i, row, feature, symbol, gathered
        for gathered in range(2):
            for feature in range(batch.symbols.shape[1]):
                table = &self.layers[self.table_of[feature]]
                for row in range(rows):
                    symbol = batch.symbols[row, feature]
                    if parts > 1 and (self.table_of[feature] + (symbol >> 6)) % parts != part:
                        continue  # Shares come in runs, so that threads seldom write to one cache line.
                    gradient = table.gradient + <size_t>symbol * table.width
                    if not gathered:
                        delta = &batch.input_delta[row, self.network.embeddings[feature].start]
                        for i in range(table.width):
                            gradient[i] += delta[i]
                        table.touched[symbol] = True
                    elif table.touched[symbol]:
                        self.descend(table, symbol, gradient, 1)
                        memset(gradient, 0, table.width * sizeof(float))
                        table.touched[symbol] = False


cdef class AveragedSGD(Optimizer):
    """Polyak and Juditsky (1992): parse with the mean of the weights over all updates.

    The mean is kept lazily. If `first` sums each change times the number of updates before it, then the
    mean after T updates is the weights less first / T.
    """

    cdef void descend(self, Parameter* parameter, int row, const float* gradient, float scale) noexcept nogil:
        cdef size_t start = <size_t>row * parameter.width
        add_scaled(parameter.values + start, -self.rate * scale, gradient, parameter.width)
        add_scaled(
            parameter.first + start, -self.rate * scale * (self.updates - 1), gradient, parameter.width
        )

    def averaged(self):
        return {
            name: values - self.arrays[f"{name}/first"] / np.float32(max(self.updates, 1))
            for name, values in self.network.weights.items()
        }


cdef inline float unbiased(double rate, int64_t updates) noexcept nogil:
    """Correct a rate for the moments' start at zero."""
    return rate * sqrt(1 - pow(BETA2, updates)) / (1 - pow(BETA1, updates))


cdef class Adam(Optimizer):
    """Kingma and Ba (2015), lazy in the embeddings, with decoupled weight decay and a running average."""

    cdef float weight_decay, shrink
    cdef object average

    def __init__(self, DenseNetwork network, settings):
        super().__init__(network, settings)
        self.weight_decay, self.shrink = settings.weight_decay, 1  # An update can precede the first tick.
        self.average = RunningAverage(network.weights)
        self.arrays |= self.average.arrays

    cdef void tick(self, int steps) noexcept nogil:
        Optimizer.tick(self, steps)
        self.shrink = 1 - self.rate * self.weight_decay
        self.rate = unbiased(self.rate, self.updates)

    cdef void descend(self, Parameter* parameter, int row, const float* gradient, float scale) noexcept nogil:
        cdef size_t start = <size_t>row * parameter.width
        adam_step(
            parameter.values + start, parameter.first + start, parameter.second + start, gradient, scale,
            parameter.width, self.rate, self.shrink,
        )

    def observe(self):
        self.average.observe()

    def averaged(self):
        return self.average.values()


class ArrayAdam:
    """The same rule for arrays whose gradients come from elsewhere: the encoder's.

    An embedding table moves only in the rows that a batch read. Such a row takes its whole step at once,
    where momentum would spread it over the next updates, and first catches up on the decay that it missed.
    So a rare word learns as fast as under dense Adam.
    """

    def __init__(self, weights, learning_rate, weight_decay):
        self.weights, self.learning_rate, self.weight_decay = weights, learning_rate, weight_decay
        self.average, self.factor = RunningAverage(weights), 1.0
        self.arrays = weights | self.average.arrays
        for name, values in weights.items():
            self.arrays[f"{name}/second"] = np.zeros(values.shape, np.float32)
            if name.startswith(EMBEDDING):
                self.arrays[f"{name}/last"] = np.zeros((len(values), 1), np.float32)  # its latest update
            else:
                self.arrays[f"{name}/first"] = np.zeros(values.shape, np.float32)

    def descend(self, name, float[:, ::1] gradient, int64_t updates):
        """Make the update that is so many from the start of training, counting itself."""
        cdef float* values = start_of(self.weights[name])
        cdef float* first = start_of(self.arrays[f"{name}/first"])
        cdef float* second = start_of(self.arrays[f"{name}/second"])
        cdef float rate = unbiased(self.factor * self.learning_rate, updates)
        cdef float shrink = 1 - self.factor * self.learning_rate * self.weight_decay
        cdef size_t size = self.weights[name].size
        with nogil:
            adam_step(values, first, second, &gradient[0, 0], 1, size, rate, shrink)

    def descend_rows(self, name, read, const float[:, :] deltas, int64_t updates):
        """Update a table from the derivatives of the rows that were `read`, some of them more than once."""
        cdef float[:, ::1] values = self.weights[name], second = self.arrays[f"{name}/second"]
        cdef float[:, ::1] last = self.arrays[f"{name}/last"]
        cdef const int[:] rows = read
        cdef const Py_ssize_t[::1] order = np.argsort(read, kind="stable")
        cdef float[::1] gradient = np.zeros(values.shape[1], np.float32)
        cdef double rate = self.factor * self.learning_rate, shrink = 1 - rate * self.weight_decay, missed
        cdef float step = rate * sqrt(1 - pow(BETA2, updates))
        cdef Py_ssize_t i, k, row, count = rows.shape[0], width = values.shape[1]
        with nogil:
            for i in range(count):
                row = rows[order[i]]
                for k in range(width):
                    gradient[k] += deltas[order[i], k]
                if i + 1 < count and rows[order[i + 1]] == row:
                    continue
                missed, last[row, 0] = max(updates - last[row, 0], 1), updates
                row_step(
                    &values[row, 0], &second[row, 0], &gradient[0], width, step, pow(shrink, missed),
                    max(pow(BETA2, missed), 1e-6),
                )


cdef inline void row_step(
    float* values, float* second, float* gradient, size_t size, float rate, float shrink, float kept
) noexcept nogil:
    """Move one embedding, and clear its gradient."""
    cdef float rest = 1 - BETA2, epsilon = 1e-5, floor = 1e-20
    cdef size_t i
    for i in range(size):
        second[i] = kept * second[i] + rest * gradient[i] * gradient[i] + floor
        values[i] = shrink * values[i] - rate * gradient[i] / (sqrtf(second[i]) + epsilon)
    memset(gradient, 0, size * sizeof(float))


class RunningAverage:
    """Polynomial-decay averaging (Shamir and Zhang, 2013): about the last fifth of training, however long."""

    def __init__(self, weights):
        self.weights = weights
        self.arrays = {f"{name}/average": values.copy() for name, values in weights.items()}
        self.arrays["observations"] = np.zeros((1, 1), np.float32)

    def observe(self):
        self.arrays["observations"] += 1
        share = 6 / (self.arrays["observations"].item() + 5)
        for name, values in self.weights.items():
            average = self.arrays[f"{name}/average"]
            average *= 1 - share
            add_scaled(start_of(average), share, start_of(values), values.size)

    def values(self):
        return {name: self.arrays[f"{name}/average"].copy() for name in self.weights}


OPTIMIZERS = {"asgd": AveragedSGD, "adam": Adam}
