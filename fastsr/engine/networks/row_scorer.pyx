"""The tuned scoring path: the hidden layer as a sum of precomputed rows.

Three sums are cached: the rows of one (position, token); all that lies under the top of the stack, which most
steps and most of a beam's items share; and the whole hidden layer. The output layer then reads only the units
that the rectifier leaves active.
"""

from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from fastsr.engine.features.lexicon cimport ABSENT
from fastsr.engine.features.templates cimport symbol_at
from fastsr.engine.kernels.platform cimport load_count, prefetch
from fastsr.engine.memory cimport Buffer, lines
from fastsr.engine.networks.rows cimport MOST_DIRECT, Part, Read, RowNetwork, Source, Table, row_of
from fastsr.engine.scorer cimport Scorer
from fastsr.engine.state cimport MAX_ADDRESSES, NO_CATEGORY, NO_TOKEN, Atoms, Input
from fastsr.trees.sentence cimport mixed

cdef enum:
    CACHED_TOKENS = 32  # per position
    DEEP_SUMS = 32
    SPARE_UNITS = 32    # after a memo's list of active units, which `rectify` may overrun
    CACHE_LINE = 64
    LINE_UNITS = CACHE_LINE // 2
    EMPTY = -1
    LOOKAHEAD = 6       # tokens past the buffer's front; templates read four
    HOT_SYMBOLS = 32    # The rows of the commonest words are in the cache already.
    FETCHED_LINES = 24  # at a time; more would wait for room in the processor's queue

# What the last states with some atoms came to. After it lie their hidden layer, its active units and logits.
cdef struct Memo:
    uint64_t key
    int active     # a count
    int low, high  # the logits that it has

cdef uint64_t MULTIPLIERS[2 * MAX_ADDRESSES]
MULTIPLIERS[:] = [mixed(mixed(atom + 1)) | 1 for atom in range(2 * MAX_ADDRESSES)]


cdef inline uint64_t key_of(const Part* part, const Atoms* atoms, uint64_t key) noexcept nogil:
    """Hash a part's atoms. As with words, 64 bits stand for the whole."""
    cdef int i
    for i in range(part.atoms):
        key += <uint32_t>(<const int*>atoms)[part.atom[i]] * MULTIPLIERS[part.atom[i]]
    return key


cdef inline Memo* memo_at(Buffer memos, size_t offset) noexcept nogil:
    return <Memo*>(memos.data + -<size_t>memos.data % CACHE_LINE + offset)


cdef class RowScorer(Scorer):
    def __init__(self, RowNetwork network, int slots=CACHED_TOKENS):
        self.network, self.features, self.units = network, network.features, network.units
        self.kernels, self.unit, self.slots = network.kernels, network.unit, slots
        cdef size_t i, row = self.units * sizeof(int16_t), positions = self.features.positions
        self.memos, self.owners = Buffer(), []
        self.rows = <int16_t*>lines(positions * (slots + 1) * row, self.owners)
        self.cached = <int64_t*>lines(positions * slots * sizeof(int64_t), self.owners)
        for i in range(positions * slots):
            self.cached[i] = EMPTY
        self.deep_sums = <int16_t*>lines(DEEP_SUMS * row, self.owners)
        self.deep_keys = <uint64_t*>lines(DEEP_SUMS * sizeof(uint64_t), self.owners)
        self.addends = <const int16_t**>lines(self.features.count * sizeof(void*), self.owners)
        self.memo_size = CACHE_LINE + (2 * self.units + SPARE_UNITS) * sizeof(int16_t)
        self.memo_size += network.padded_actions * sizeof(int32_t)
        for position in range(self.features.positions):
            RowScorer.fill(self, position, NO_TOKEN, NULL)

    cdef void prepare(self, const int32_t* symbols, size_t tokens, int columns) noexcept nogil:
        """Fold many words at once, since a table's weights push the rows out of the cache."""
        cdef const Table* table
        cdef int i
        for i in range(self.network.word_tables):
            table = &self.network.tables[i]
            self.network.fold(table, symbols + table.column, tokens, columns)

    cdef int begin(self, const Input* sentence, int width) except -1 nogil:
        cdef int i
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
        cdef const int16_t** addends = self.addends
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
            self.cached[position * self.slots + slot] = self.origin + token
            self.horizon = max(self.horizon, min(token + LOOKAHEAD, sentence.length + sentence.ahead))
            if self.fetched.line != self.fetched.end or self.fetched.token < self.horizon:
                self.fetch(sentence)
        self.kernels.sum_rows(self.row_at(position, slot), addends, count, self.units)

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
                if self.cached[position * self.slots + slot] != self.origin + token:
                    self.fill(position, token, sentence)
            addends[count + i] = self.row_at(position, slot)
        self.kernels.sum_rows(out, addends, count + part.positions, self.units)

    cdef void score(
        self, const Atoms* atoms, const Input* sentence, int low, int high, int32_t* logits
    ) noexcept nogil:
        cdef uint64_t deep_key = key_of(&self.network.deep, atoms, self.salt)
        cdef uint64_t key = key_of(&self.network.top, atoms, deep_key)
        cdef size_t slot = (deep_key >> 56) % DEEP_SUMS
        cdef const int16_t* start = self.network.bias
        cdef int16_t* deep_sum = self.deep_sums + slot * self.units
        cdef Memo* memo = memo_at(self.memos, (key >> 56 & self.memo_mask) * self.memo_size)
        cdef int16_t* hidden = <int16_t*>memo + LINE_UNITS
        cdef uint16_t* active = <uint16_t*>hidden + self.units
        cdef int32_t* kept = <int32_t*>(active + self.units + SPARE_UNITS)
        if memo.key != key:
            if self.network.deep.atoms:
                if self.deep_keys[slot] != deep_key:
                    self.deep_keys[slot] = deep_key
                    self.add_part(deep_sum, start, &self.network.deep, atoms, sentence)
                start = deep_sum
            self.add_part(hidden, start, &self.network.top, atoms, sentence)
            memo.key, memo.active, memo.high = key, self.kernels.rectify(hidden, self.units, active), 0
        if self.fetched.line != self.fetched.end or self.fetched.token < self.horizon:
            self.fetch(sentence)
        if high > memo.high or low < memo.low:
            self.kernels.output(
                kept if self.memo_mask else logits, low, high, hidden, active, memo.active,
                self.network.output, self.network.output_bytes, self.network.padded_actions,
                self.network.output_bias,
            )
            if not self.memo_mask:
                return
            memo.low, memo.high = low, high
        memcpy(logits + low, kept + low, (high - low) * sizeof(int32_t))
