"""The tuned scoring path: the first layer as a sum of precomputed 16-bit rows.

Each (feature, symbol) has a row, its embedding times its block of the hidden weights. Three sums are cached:
the rows of one (position, token); all that lies under the top of the stack, which most steps and most of a
beam's items share; and the whole hidden layer. The output layer then reads only the units that the rectifier
leaves active.
"""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastsr.engine.features.lexicon cimport ABSENT, RESERVED
from fastsr.engine.features.templates cimport Features, symbol_at
from fastsr.engine.kernels.dispatch cimport STRIDE_BLOCK, UNIT_BLOCK, kernels_named, widen
from fastsr.engine.kernels.platform cimport add_to_count, load_count, prefetch, store_count
from fastsr.engine.memory cimport Buffer, address, halves, lines
from fastsr.engine.scorer cimport Scorer
from fastsr.engine.state cimport MAX_ADDRESSES, NO_CATEGORY, NO_TOKEN, Atoms, Input
from fastsr.trees.sentence cimport mixed

import numpy as np

from fastsr.engine.memory import aligned_zeros, padded, round_up
from fastsr.engine.networks.weights import blocks, byte_step

cdef enum:
    CACHED_TOKENS = 32  # per position
    DEEP_SUMS = 32
    LEAST_DEEP = 4      # atoms, for their sum to be worth caching
    SPARE_UNITS = 32    # after a memo's list of active units, which `rectify` may overrun
    CACHE_LINE = 64
    LINE_UNITS = CACHE_LINE // 2
    EMPTY = -1
    NO_COLUMN = -1      # of a table of categories
    WIDEST_EMBEDDING = 4096  # limits.MAX_UNITS
    GROUP = 8           # symbols that are folded with one reading of the weights
    LOOKAHEAD = 6       # tokens past the buffer's front; templates read four
    HOT_SYMBOLS = 32    # The rows of the commonest words are in the cache already.
    FETCHED_LINES = 24  # at a time; more would wait for room in the processor's queue

# What the last states with some atoms came to. After it lie their hidden layer, its active units and logits.
cdef struct Memo:
    uint64_t key
    int active     # a count
    int low, high  # the logits that it has

cdef tuple DEEP_ADDRESSES = ("s1", "s2", "s3")

cdef uint64_t MULTIPLIERS[2 * MAX_ADDRESSES]
MULTIPLIERS[:] = [mixed(mixed(atom + 1)) | 1 for atom in range(2 * MAX_ADDRESSES)]


cdef inline uint64_t key_of(const Part* part, const Atoms* atoms, uint64_t key) noexcept nogil:
    """Hash a part's atoms. As with words, 64 bits stand for the whole."""
    cdef int i
    for i in range(part.atoms):
        key += <uint32_t>(<const int*>atoms)[part.atom[i]] * MULTIPLIERS[part.atom[i]]
    return key


cdef inline const int16_t* row_of(const Source* source, int symbol, size_t units) noexcept nogil:
    return source.rows + load_count(source.places + symbol) * units


cdef inline Memo* memo_at(Buffer memos, size_t offset) noexcept nogil:
    return <Memo*>(memos.data + -<size_t>memos.data % CACHE_LINE + offset)


@cython.final
cdef class RowNetwork:
    """A network in fixed point. Threads share it: only the rows change, from unfolded to folded."""

    def __init__(self, Features features, dict weights, double scale, str kernel):
        self.features, self.scale, self.kernels = features, scale, kernels_named(kernel)
        actions, units = weights["output"].shape
        self.units, self.padded_actions = round_up(units, UNIT_BLOCK), round_up(actions, STRIDE_BLOCK)
        self.owners = []
        self.tables = <Table*>lines(len(features.sizes) * sizeof(Table), self.owners)
        self.sources = <Source*>lines(features.count * sizeof(Source), self.owners)
        self.used = 1
        self.capacity = 1 + sum([features.sizes[name] for name in features.tables])
        self.pool = <int16_t*>address(aligned_zeros((2 * self.capacity, self.units), np.int16), self.owners)

        # Symbol 0 means "nothing here". With its rows moved into the bias, it costs nothing to add.
        # Weights are 16-bit floats, so these sums are exact in double precision, in any order.
        pairs = blocks(features, weights | {"hidden": np.asarray(weights["hidden"], np.float32)})
        bias = weights["hidden_bias"].ravel().astype(np.float64)
        for embeddings, columns in pairs:
            bias += (columns * embeddings[ABSENT].astype(np.float64)).sum(axis=1)
        self.bias = padded(np.rint(bias * scale).clip(-32767, 32767), (self.units,), np.int16)

        cdef Table* table = self.tables
        cdef int spare = self.capacity
        cdef int32_t[::1] first
        for name, size in features.sizes.items():
            readers = [feature for feature, read in enumerate(features.tables) if read == name]
            reader = readers[0]
            embeddings, _ = pairs[reader]
            table.width, table.features, table.spare = embeddings.shape[1], len(readers), spare
            if table.width > WIDEST_EMBEDDING:
                raise ValueError(f"the embeddings of {name!r} are too wide")
            table.embeddings = halves(embeddings, self.owners)
            columns = np.stack([block for _, block in [pairs[feature] for feature in readers]])
            columns = padded(columns, (table.features, self.units, table.width), np.float32)
            columns = columns.reshape(-1, UNIT_BLOCK, table.width).transpose(0, 2, 1)
            table.weights = <float*>address(padded(columns, columns.shape, np.float32), self.owners)
            table.places = <int*>lines(size * sizeof(int), self.owners)
            for i, feature in enumerate(readers):
                self.sources[feature] = Source(table.places, self.pool + <int>i * self.units)
            # Words fold on first use, which keeps start-up quick. Categories are few, and fold now.
            table.column = features.column[reader] if reader < features.column.shape[0] else NO_COLUMN
            self.word_tables += table.column != NO_COLUMN
            first = np.arange(size if table.column == NO_COLUMN else RESERVED, dtype=np.int32)
            self.fold(table, &first[0], first.shape[0], 1)
            spare += size * table.features
            table += 1

        self.divide()

        # A logit sums at most 32767 * (56000 + units / 2) and a bias of 1e8, which fits 32 bits.
        output = weights["output"].astype(np.float64)
        total, step = max(np.abs(output).sum(axis=1).max(), 1), byte_step(output)
        output_scale, self.output_bytes = min(4096, 56000 / total, 32767 / max(np.abs(output).max(), 1)), 2
        if step and 1 / step <= output_scale:
            output_scale, self.output_bytes = 1 / step, 1
        self.unit = 1 / (scale * output_scale)
        output = padded(
            np.rint(output.T * output_scale), (self.units, self.padded_actions), f"i{self.output_bytes}"
        )
        self.output = address(output, self.owners)
        bias = np.rint(weights["output_bias"].ravel().astype(np.float64) * scale * output_scale)
        self.output_bias = padded(bias.clip(-1e8, 1e8), (self.padded_actions,), np.int32)

    cdef void divide(self):
        """Share the features between the two parts."""
        cdef Features features = self.features
        cdef Part* part
        cdef int i, atom, feature, first, last
        deep = [address.startswith(DEEP_ADDRESSES) for address in features.addresses]
        for i in range(len(deep)):
            part = &self.deep if deep[i] and sum(deep) >= LEAST_DEEP else &self.top
            if i >= features.positions:
                atom = MAX_ADDRESSES + features.category_atom[i - features.positions]
                part.category[part.categories] = Read(self.sources[features.count - len(deep) + i], atom, 0, 0)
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

    cdef void fold(self, const Table* table, const int32_t* symbols, int count, int stride) noexcept nogil:
        """Make the rows of those symbols that have none."""
        cdef int32_t group[GROUP]
        cdef int i, k, symbol, size = 0
        for i in range(count):
            symbol = symbols[i * stride]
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

    def scorer(self):
        return RowScorer(self)


cdef class RowScorer(Scorer):
    def __init__(self, RowNetwork network, int slots=CACHED_TOKENS):
        self.network, self.features, self.units = network, network.features, network.units
        self.kernels, self.unit, self.slots = network.kernels, network.unit, slots
        self.rows = aligned_zeros((self.features.positions, slots + 1, self.units), np.int16)
        self.cached = np.full((self.features.positions, slots), EMPTY, np.int64)
        self.deep_sums = aligned_zeros((DEEP_SUMS, self.units), np.int16)
        self.deep_keys = np.zeros(DEEP_SUMS, np.uint64)
        self.addends, self.memos = Buffer(), Buffer()
        self.addends.reserve(self.features.count * sizeof(void*))
        self.memo_size = CACHE_LINE + (2 * self.units + SPARE_UNITS) * sizeof(int16_t)
        self.memo_size += network.padded_actions * sizeof(int32_t)
        for position in range(self.features.positions):
            RowScorer.fill(self, position, NO_TOKEN, NULL)

    cdef int begin(self, const Input* sentence, int width) except -1 nogil:
        cdef const Table* table
        cdef int i
        for i in range(self.network.word_tables):
            table = &self.network.tables[i]
            self.network.fold(table, sentence.symbols + table.column, sentence.length, sentence.columns)
        self.origin += (self.length + self.slots) & -self.slots
        self.fetched.token = max(self.fetched.token - self.length, 0)
        self.length, self.readable, self.horizon = sentence.length, sentence.length + 1, 0
        self.salt = mixed(self.salt + 1)

        # GR changes no feature, and a beam's items often differ only where no feature looks.
        self.memo_mask = 0 if width == 1 else 7 if width == 2 else 15 if width < 8 else 31
        self.memos.reserve((self.memo_mask + 1) * self.memo_size + CACHE_LINE)
        for i in range(self.memo_mask + 1):
            memo_at(self.memos, i * self.memo_size).key = 0
        return 0

    cdef void fill(self, int position, int token, const Input* sentence) noexcept nogil:
        """Put the row of a (position, token) in the cache."""
        cdef const int16_t** addends = <const int16_t**>self.addends.data
        cdef int symbol, count = 0, slot = self.slots
        cdef size_t feature, units = self.units, end = self.features.first[position + 1]
        # After each atomic load, the compiler would fetch all of these again.
        cdef const Source* sources = self.network.sources
        cdef const int32_t* offsets = &self.features.offset[0] if end else NULL
        cdef const int32_t* columns = &self.features.column[0] if end else NULL
        cdef Input words
        if token != NO_TOKEN:
            words = sentence[0]
        for feature in range(<size_t>self.features.first[position], end):
            symbol = symbol_at(&words, token, offsets[feature], columns[feature])
            addends[count] = row_of(&sources[feature], symbol, units)
            count += symbol != ABSENT
        if token != NO_TOKEN:
            slot = (self.origin + token) & (self.slots - 1)
            self.cached[position, slot] = self.origin + token
            self.horizon = max(self.horizon, min(token + LOOKAHEAD, sentence.length + sentence.ahead))
            if self.fetched.line != self.fetched.end or self.fetched.token < self.horizon:
                self.fetch(sentence)
        self.kernels.sum_rows(&self.rows[position, slot, 0], addends, count, self.units)

    cdef void fetch(self, const Input* sentence) noexcept nogil:
        """Start a few more lines of the coming words' rows on their way from main memory."""
        cdef Fetch at = self.fetched
        cdef const Table* table
        cdef int symbol, place, left = FETCHED_LINES
        while left:
            while left and at.line != at.end:
                prefetch(at.line)
                at.line += LINE_UNITS
                left -= 1
            if not left or at.token >= self.horizon or not self.network.word_tables:
                break
            table = &self.network.tables[at.table]
            symbol = sentence.symbols[at.token * sentence.columns + table.column]
            place = load_count(table.places + symbol) if symbol >= HOT_SYMBOLS else 0
            if place:
                at.line = self.network.pool + <size_t>place * self.units
                at.end = at.line + table.features * self.units
            at.table += 1
            if at.table == self.network.word_tables:
                at.token, at.table = at.token + 1, 0
        self.fetched = at

    cdef void add_part(
        self, int16_t* out, const int16_t* start, const Part* part, const Atoms* atoms, const Input* sentence
    ) noexcept nogil:
        """Add the rows of a part's features to `start`."""
        cdef const int16_t* addends[1 + (MOST_DIRECT + 1) * MAX_ADDRESSES]
        cdef const int* values = <const int*>atoms
        cdef const Read* read
        cdef Input words = sentence[0]
        cdef int i, position, slot, token, symbol, count = 1
        cdef size_t units = self.units
        addends[0] = start
        for i in range(part.words):
            read = &part.word[i]
            symbol = symbol_at(&words, values[read.atom], read.offset, read.column)
            addends[count] = row_of(&read.source, symbol, units)
            count += symbol != ABSENT
        for i in range(part.categories):
            read = &part.category[i]
            addends[count] = row_of(&read.source, values[read.atom], units)
            count += values[read.atom] != NO_CATEGORY
        for i in range(part.positions):
            position, slot = part.position[i], self.slots
            token = values[self.features.token_atom[position]]
            if <unsigned>token < self.readable:
                slot = (self.origin + token) & (self.slots - 1)
                if self.cached[position, slot] != self.origin + token:
                    self.fill(position, token, sentence)
            addends[count + i] = &self.rows[position, slot, 0]
        self.kernels.sum_rows(out, addends, count + part.positions, self.units)

    cdef void score(
        self, const Atoms* atoms, const Input* sentence, int low, int high, int32_t* logits
    ) noexcept nogil:
        cdef uint64_t deep_key = key_of(&self.network.deep, atoms, self.salt)
        cdef uint64_t key = key_of(&self.network.top, atoms, deep_key)
        cdef size_t slot = (deep_key >> 56) % DEEP_SUMS
        cdef const int16_t* start = &self.network.bias[0]
        cdef Memo* memo = memo_at(self.memos, (key >> 56 & self.memo_mask) * self.memo_size)
        cdef int16_t* hidden = <int16_t*>memo + LINE_UNITS
        cdef uint16_t* active = <uint16_t*>hidden + self.units
        cdef int32_t* kept = <int32_t*>(active + self.units + SPARE_UNITS)
        if memo.key != key:
            if self.network.deep.atoms:
                if self.deep_keys[slot] != deep_key:
                    self.deep_keys[slot] = deep_key
                    self.add_part(&self.deep_sums[slot, 0], start, &self.network.deep, atoms, sentence)
                start = &self.deep_sums[slot, 0]
            self.add_part(hidden, start, &self.network.top, atoms, sentence)
            memo.key, memo.active, memo.high = key, self.kernels.rectify(hidden, self.units, active), 0
        if self.fetched.line != self.fetched.end or self.fetched.token < self.horizon:
            self.fetch(sentence)
        if high > memo.high or low < memo.low:
            self.kernels.output(
                kept if self.memo_mask else logits, low, high, hidden, active, memo.active,
                self.network.output, self.network.output_bytes, self.network.padded_actions,
                &self.network.output_bias[0],
            )
            if not self.memo_mask:
                return
            memo.low, memo.high = low, high
        memcpy(logits + low, kept + low, (high - low) * sizeof(int32_t))
