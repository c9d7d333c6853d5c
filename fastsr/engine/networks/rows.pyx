"""A network in fixed point, whose first layer is a table of 16-bit rows.

Each (feature, symbol) has a row: its embedding times its block of the hidden weights.
"""

cimport cython
from libc.math cimport fabs, rint
from libc.stdint cimport int8_t, int16_t, int32_t

from fastsr.engine.features.lexicon cimport RESERVED
from fastsr.engine.features.templates cimport Features
from fastsr.engine.kernels.dispatch cimport STRIDE_BLOCK, UNIT_BLOCK, kernels_named, widen
from fastsr.engine.kernels.platform cimport add_to_count, load_count, store_count
from fastsr.engine.memory cimport address, lines
from fastsr.engine.state cimport MAX_ADDRESSES

from fastsr.engine.memory import round_up
from fastsr.engine.networks.weights import EMBEDDING, half_bytes

cdef enum:
    LEAST_DEEP = 4  # atoms, for their sum to be worth caching
    NO_COLUMN = -1  # of a table of categories
    WIDEST_EMBEDDING = 4096  # limits.MAX_UNITS
    GROUP = 64      # symbols that are folded with one reading of the weights

cdef tuple DEEP_ADDRESSES = ("s1", "s2", "s3")


cdef float* floats(array, list owners) except NULL:
    cdef float* values = <float*>lines(array.size * sizeof(float), owners)
    widen(values, address(half_bytes(array), owners), array.size)
    return values


cdef inline double whole(double value, double bound) noexcept:
    return max(-bound, min(rint(value), bound))


@cython.final
cdef class RowNetwork:
    """Threads share it: only the rows change, from unfolded to folded."""

    def __init__(self, Features features, dict weights, double scale, str kernel):
        self.features, self.scale, self.kernels, self.owners = features, scale, kernels_named(kernel), []
        actions, units = weights["output"].shape
        self.units, self.padded_actions = round_up(units, UNIT_BLOCK), round_up(actions, STRIDE_BLOCK)
        self.tables = <Table*>lines(len(features.sizes) * sizeof(Table), self.owners)
        self.sources = <Source*>lines(features.count * sizeof(Source), self.owners)
        self.used = 1
        self.capacity = 1 + sum([features.sizes[name] for name in features.tables])
        self.pool = <int16_t*>lines(2 * sizeof(int16_t) * self.capacity * self.units, self.owners)

        cdef Table* table = self.tables
        cdef int32_t symbol, spare = self.capacity
        for name, size in features.sizes.items():
            readers = [feature for feature, read in enumerate(features.tables) if read == name]
            reader, embeddings = readers[0], weights[EMBEDDING + name]
            table.width, table.features, table.spare = embeddings.shape[1], len(readers), spare
            if table.width > WIDEST_EMBEDDING:
                raise ValueError(f"the embeddings of {name!r} are too wide")
            table.embeddings = address(half_bytes(embeddings), self.owners)
            inputs = table.features * table.width
            table.weights = <float*>lines(sizeof(float) * inputs * self.units, self.owners)
            table.places = <int*>lines(size * sizeof(int), self.owners)
            for i, feature in enumerate(readers):
                self.sources[feature] = Source(table.places, self.pool + <int>i * self.units)
            table.column = features.column[reader] if reader < features.column.shape[0] else NO_COLUMN
            self.word_tables += table.column != NO_COLUMN
            spare += size * table.features
            table += 1
        self.read_hidden(weights)
        self.read_output(weights)
        self.divide()

        # Words fold on first use, which keeps start-up quick. Categories are few, and fold now.
        for i, size in enumerate(features.sizes.values()):
            table = self.tables + <int>i
            for symbol in range(size if table.column == NO_COLUMN else RESERVED):
                self.fold(table, &symbol, 1, 1)

    cdef int read_hidden(self, dict weights) except -1:
        """Give each table its blocks of the hidden weights.

        Symbol 0 means "nothing here". With its rows moved into the bias, it costs nothing to add. Weights are
        16-bit floats, so those sums are exact in double precision.
        """
        cdef list scratch = [], names = list(self.features.sizes), read = self.features.tables
        cdef const float* hidden = floats(weights["hidden"], scratch)
        cdef const float* bias = floats(weights["hidden_bias"], scratch)
        cdef double* sums = <double*>lines(self.units * sizeof(double), scratch)
        cdef float nothing[WIDEST_EMBEDDING]
        cdef size_t i, unit, units, inputs, width, earlier
        cdef const Table* table
        cdef float* block
        units, inputs = weights["hidden"].shape
        for feature, name in enumerate(read):
            table = self.tables + <int>names.index(name)
            width, earlier = table.width, read[:feature].count(name)
            widen(nothing, table.embeddings, width)
            for unit in range(units):
                block = <float*>table.weights + (earlier * self.units + (unit & -UNIT_BLOCK)) * width
                for i in range(width):
                    block[i * UNIT_BLOCK + unit % UNIT_BLOCK] = hidden[unit * inputs + i]
                    sums[unit] += <double>hidden[unit * inputs + i] * nothing[i]
            hidden += width
        self.bias = <int16_t*>lines(self.units * sizeof(int16_t), self.owners)
        for unit in range(units):
            self.bias[unit] = <int16_t>whole((bias[unit] + sums[unit]) * self.scale, 32767)
        return 0

    cdef int read_output(self, dict weights) except -1:
        """Weights that training has rounded to 127 equal steps take one byte, and any others two."""
        cdef list scratch = []
        cdef const float* output = floats(weights["output"], scratch)
        cdef const float* bias = floats(weights["output_bias"], scratch)
        cdef size_t i, action, actions, unit, units
        cdef double own, total = 1, largest = 0
        actions, units = weights["output"].shape
        for action in range(actions):
            own = 0
            for i in range(action * units, (action + 1) * units):
                own, largest = own + fabs(output[i]), max(largest, fabs(output[i]))
            total = max(total, own)

        # A logit sums at most 32767 * (56000 + units / 2) and a bias of 1e8, which fits 32 bits.
        cdef double step = largest / 127, scale = min(4096.0, 56000 / total, 32767 / max(largest, 1.0))
        self.output_bytes = 1 if step and 1 / step <= scale else 2
        for i in range(actions * units):
            if self.output_bytes == 1 and rint(output[i] / step) * step != output[i]:
                self.output_bytes = 2
        if self.output_bytes == 1:
            scale = 1 / step
        self.unit = 1 / (self.scale * scale)
        self.output = lines(<size_t>self.units * self.padded_actions * self.output_bytes, self.owners)
        self.output_bias = <int32_t*>lines(self.padded_actions * sizeof(int32_t), self.owners)
        for action in range(actions):
            self.output_bias[action] = <int32_t>whole(bias[action] * self.scale * scale, 1e8)
            for unit in range(units):
                i, own = unit * self.padded_actions + action, rint(output[action * units + unit] * scale)
                if self.output_bytes == 1:
                    (<int8_t*>self.output)[i] = <int8_t>own
                else:
                    (<int16_t*>self.output)[i] = <int16_t>own
        return 0

    cdef int divide(self) except -1:
        """Share the features between the two parts."""
        cdef Features features = self.features
        cdef Part* part
        cdef int i, atom, feature, first, last
        deep = [address.startswith(DEEP_ADDRESSES) for address in features.addresses]
        for i in range(len(deep)):
            part = &self.deep if deep[i] and sum(deep) >= LEAST_DEEP else &self.top
            if i >= features.positions:
                atom = MAX_ADDRESSES + features.category_atom[i - features.positions]
                feature = features.count - len(deep) + i
                part.category[part.categories] = Read(self.sources[feature], atom, 0, 0)
                part.categories += 1
            else:
                atom, first, last = features.token_atom[i], features.first[i], features.first[i + 1]
                if 0 < last - first <= MOST_DIRECT:
                    for feature in range(first, last):
                        part.word[part.words] = Read(
                            self.sources[feature], atom, features.offset[feature], features.column[feature]
                        )
                        part.words += 1
                else:
                    part.position[part.positions] = i
                    part.positions += 1
            part.atom[part.atoms] = atom
            part.atoms += 1
        return 0

    cdef void fold(self, const Table* table, const int32_t* symbols, size_t count, int step) noexcept nogil:
        """Make the rows of those symbols that have none."""
        cdef int32_t group[GROUP]
        cdef size_t i
        cdef int k, symbol, size = 0
        for i in range(count):
            symbol = symbols[i * step]
            if load_count(table.places + symbol):
                continue
            group[size], k = symbol, 0
            while group[k] != symbol:
                k += 1
            size += k == size
            if size == GROUP or (size + 1) * table.width > WIDEST_EMBEDDING:
                self.fold_group(table, group, size)
                size = 0
        if size:
            self.fold_group(table, group, size)

    cdef void fold_group(self, const Table* table, const int32_t* symbols, int count) noexcept nogil:
        # Two threads may fold one symbol at once. Either's rows will do.
        cdef float x[WIDEST_EMBEDDING]
        cdef float nothing[WIDEST_EMBEDDING]
        cdef int places[GROUP]
        cdef size_t i, unit, width = table.width
        cdef int k, start = self.capacity
        if load_count(&self.used) < self.capacity:
            start = add_to_count(&self.used, count * table.features) - count * table.features
        widen(nothing, table.embeddings, width)
        for k in range(count):
            places[k] = start + k * table.features
            if places[k] + table.features > self.capacity:
                places[k] = table.spare + symbols[k] * table.features
            widen(x + k * width, table.embeddings + 2 * width * symbols[k], width)
            for i in range(width):
                x[k * width + i] = (x[k * width + i] - nothing[i]) * <float>self.scale
        for i in range(<size_t>table.features * self.units // UNIT_BLOCK):
            unit = i * UNIT_BLOCK
            for k in range(count):
                self.kernels.fold(
                    self.pool + <size_t>places[k] * self.units + unit, x + k * width, table.width,
                    table.weights + unit * width,
                )
        for k in range(count):
            store_count(table.places + symbols[k], places[k])
