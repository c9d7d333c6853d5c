"""The sentence encoder of the `accurate` preset: a BiLSTM over word embeddings, in 8-bit fixed point.

Many sentences are read in step, so that each weight is loaded once for many words. Sums are exact and every
scale is fixed, so a word's state depends on its own sentence alone.
"""

cimport cython
from libc.math cimport rintf
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

from fastsr.engine.features.lexicon cimport Lexicon
from fastsr.engine.kernels.dispatch cimport (
    FINE_STEPS, GATE_ONE, INPUT_BLOCK, STATE_ONE, UNIT_BLOCK, ZERO_BYTE, column_bounds, kernels_named,
    quantize, to_bytes, widen,
)
from fastsr.engine.kernels.platform cimport prefetch
from fastsr.engine.memory cimport Buffer, address, lines
from fastsr.engine.search cimport check_interrupt
from fastsr.engine.state cimport Input, make_input
from fastsr.trees.sentence cimport mixed

from fastsr.engine.networks.weights import EMBEDDING, half_bytes, lstm_names

cdef enum:
    LANES = 32           # sentences that are read in step
    BLOCK = 96           # words whose inputs are multiplied together; at least LANES
    KNOWN_WORDS = 2048   # in the cache of the first layer
    MOST_CREDIT = 3
    FORMAT_1_STEPS = 512  # to which the first release rounded embeddings
    WORDS_BETWEEN_SIGNAL_CHECKS = 20000


cdef Matrix zero_matrix(size_t inputs, size_t outputs, const int8_t* weights, list owners) except *:
    """Without `weights`, it gets its own."""
    cdef int32_t* biases = <int32_t*>lines(2 * outputs * sizeof(int32_t), owners)
    cdef float* units = <float*>lines(outputs * sizeof(float), owners)
    if weights == NULL:
        weights = <int8_t*>lines(outputs * inputs, owners)
    return Matrix(weights, biases, biases + outputs, units, <int>inputs, <int>outputs)


cdef void set_output(Matrix* matrix, size_t output, float* row, float bias, float one, bint rest) noexcept:
    """Quantize one output's weights. With `rest`, leave in `row` what rounding took from them."""
    cdef int8_t* packed = <int8_t*>matrix.weights + (output & -16) * matrix.inputs + 4 * (output & 15)
    cdef int32_t i, total
    cdef float scale = quantize(packed, &total, row, matrix.inputs)
    if rest:
        for i in range(matrix.inputs):
            row[i] -= packed[i // 4 * 64 + i % 4] / scale
    scale *= <float>STATE_ONE
    # Within these limits, which no trained model nears, a sum times its unit fits 32 bits.
    (<int32_t*>matrix.bias)[output] = <int32_t>rintf(max(min(bias * scale, 2.0 ** 27), -2.0 ** 27))
    (<int32_t*>matrix.offset_bias)[output] = matrix.bias[output] - ZERO_BYTE * total
    (<float*>matrix.units)[output] = min(one / scale, 8)


cdef Terms pack(
    const char* halves, size_t rows, size_t width, int outputs, const char* bias, const float* steps,
    float one, bint precise, list owners,
) except *:
    """Quantize a row of weights for each of the first outputs, in which `one` is 1.

    An input of 1 is `steps` bytes from zero, or without them, STATE_ONE.
    """
    cdef list scratch = []
    cdef size_t i, o, inputs = (width + INPUT_BLOCK - 1) & -INPUT_BLOCK
    cdef float* row = <float*>lines(inputs * sizeof(float), scratch)
    cdef float* biases = <float*>lines(outputs * sizeof(float), scratch)
    cdef Matrix main = zero_matrix(inputs, outputs, NULL, owners)
    cdef Terms terms = Terms(main, main, main, precise)
    if precise:
        terms.residue = zero_matrix(inputs, outputs, NULL, owners)
        terms.fine = zero_matrix(inputs, outputs, main.weights, owners)
    if bias != NULL:
        widen(biases, bias, outputs)
    for o in range(rows):
        widen(row, halves + 2 * o * width, width)
        if steps != NULL:
            for i in range(width):
                row[i] *= <float>STATE_ONE / steps[i]
        set_output(&main, o, row, biases[o], one, precise)
        if precise:
            set_output(&terms.residue, o, row, 0, one, False)
            (<int32_t*>terms.fine.offset_bias)[o] = main.offset_bias[o] - main.bias[o]
            (<float*>terms.fine.units)[o] = main.units[o] / <float>FINE_STEPS
    return terms


cdef void to_two_bytes(
    uint8_t* x, uint8_t* fine, const char* row, const float* steps, int count
) noexcept nogil:
    cdef float value
    cdef int i
    for i in range(count):
        widen(&value, row + 2 * i, 1)
        value = rintf(value * <float>FORMAT_1_STEPS) / <float>FORMAT_1_STEPS * steps[i]
        value = min(max(value, -<float>STATE_ONE), <float>STATE_ONE)
        x[i] = <uint8_t>(<int>rintf(value) + ZERO_BYTE)
        fine[i] = <uint8_t>(<int>rintf((value - rintf(value)) * <float>FINE_STEPS) + ZERO_BYTE)


cdef inline void exchange(Buffer one, Buffer other) noexcept nogil:
    one.data, other.data = other.data, one.data
    one.size, other.size = other.size, one.size


cdef int longer_first(const void* one, const void* other) noexcept nogil:
    return (<const Input**>other)[0].length - (<const Input**>one)[0].length


@cython.final
cdef class Encoder:
    """The constant weights, which threads share. A `precise` one has two bytes for every number."""

    def __init__(self, dict weights, Lexicon lexicon, str kernel, bint precise=False):
        fields = [name.removeprefix(EMBEDDING) for name in weights if name.startswith(EMBEDDING)]
        names = lstm_names(weights)
        cdef int i, start = 0, inputs = weights[f"{names[0]}.input"].shape[1]
        self.kernels, self.precise, self.owners = kernels_named(kernel), precise, []
        self.fields, self.columns, self.layers = len(fields), lexicon.columns, len(names) // 2
        self.units = weights[f"{names[0]}.recurrent"].shape[1]
        cdef int gates = 4 * self.units
        self.lookups = <Lookup*>lines(len(fields) * sizeof(Lookup), self.owners)
        self.steps = <float*>lines(inputs * sizeof(float), self.owners)
        self.directions = <Direction*>lines(len(names) * sizeof(Direction), self.owners)
        self.nothing = <uint8_t*>lines(self.units + INPUT_BLOCK, self.owners)
        memset(self.nothing, ZERO_BYTE, self.units)
        cdef int16_t* scratch = <int16_t*>lines(inputs * sizeof(int16_t), self.owners)
        for i, field in enumerate(fields):
            table = weights[EMBEDDING + field]
            halves = address(half_bytes(table), self.owners)
            self.lookups[i] = Lookup(halves, lexicon.column(field), table.shape[1])
            column_bounds(self.steps + start, scratch, self.lookups[i].table, len(table), table.shape[1])
            start += self.lookups[i].width
        for i in range(inputs):
            self.steps[i] = <float>STATE_ONE / self.steps[i]
        for i, name in enumerate(names):
            stored = []
            input, recurrent, bias = [weights[f"{name}.{part}"] for part in ("input", "recurrent", "bias")]
            self.directions[i] = Direction(
                pack(
                    address(half_bytes(input), stored), gates, input.shape[1], gates,
                    address(half_bytes(bias), stored), self.steps if i < 2 else NULL, GATE_ONE, precise,
                    self.owners,
                ),
                pack(
                    address(half_bytes(recurrent), stored), gates, self.units, gates, NULL, NULL, GATE_ONE,
                    precise, self.owners,
                ),
                i % 2,
            )

    cdef void embed(self, uint8_t* x, uint8_t* fine, const int32_t* symbols) noexcept nogil:
        cdef const Lookup* lookup
        cdef const char* row
        cdef int field, start = 0
        for field in range(self.fields):
            lookup = &self.lookups[field]
            row = lookup.table + <size_t>2 * lookup.width * symbols[lookup.column]
            if self.precise:
                to_two_bytes(x + start, fine + start, row, self.steps + start, lookup.width)
            else:
                to_bytes(x + start, row, self.steps + start, lookup.width)
            start += lookup.width


@cython.final
cdef class Encoding:
    """One thread's scratch space, and the states of the batch that it last encoded."""

    def __init__(self, Encoder encoder):
        cdef size_t gates = 4 * encoder.units * sizeof(int16_t)
        self.encoder, self.owners = encoder, []
        self.order, self.visits, self.inputs, self.states = Buffer(), Buffer(), Buffer(), Buffer()
        self.fine_inputs, self.fine_states, self.terms = Buffer(), Buffer(), Buffer()
        self.make_room(BLOCK * 4 * encoder.units)
        self.embedded = <uint8_t*>lines(2 * BLOCK * encoder.directions[0].input.main.inputs, self.owners)
        self.from_input = <int16_t*>lines(BLOCK * gates, self.owners)
        self.from_state = <int16_t*>lines(LANES * gates, self.owners)
        self.cells = <float*>lines(LANES * encoder.units * sizeof(float), self.owners)
        self.known = <Known*>lines(2 * KNOWN_WORDS * sizeof(Known), self.owners)
        self.products = <int16_t*>lines(2 * KNOWN_WORDS * gates, self.owners)

    def make_room(self, size_t size):
        """Prepare `multiply` for so many rows times outputs."""
        if self.encoder.precise:
            self.terms.reserve(3 * size * sizeof(int16_t))

    cdef void multiply(
        self, int16_t* out, const uint8_t** x, const uint8_t** fine, int rows, const Terms* weights
    ) noexcept nogil:
        """If the weights are precise, `fine` has the rest of each row, and `out` whole UNIT_BLOCKs."""
        cdef const Kernels* kernels = self.encoder.kernels
        if not weights.precise:
            kernels.project(out, x, rows, &weights.main)
            return
        cdef int size = (rows * weights.main.outputs + UNIT_BLOCK - 1) & -UNIT_BLOCK
        cdef int16_t* first = <int16_t*>self.terms.data
        cdef int16_t* terms[3]
        terms[:] = [first, first + size, first + 2 * size]
        kernels.project(terms[0], x, rows, &weights.main)
        kernels.project(terms[1], x, rows, &weights.residue)
        kernels.project(terms[2], fine, rows, &weights.fine)
        kernels.sum_rows(out, <const int16_t**>terms, 3, size)

    cdef int run(self, const Input* sentences, size_t count, const bint* cancelled) except -1 nogil:
        """Give each word of a batch its vector. The sentences lie end to end, and there is at least one."""
        cdef size_t width = 2 * self.encoder.units
        cdef int direction
        self.origin += (self.tokens + CACHED_TOKENS) & -CACHED_TOKENS
        self.tokens = sentences[count - 1].token + sentences[count - 1].length
        self.symbols = sentences.symbols
        # A Matrix reads whole blocks. What lies past a vector meets weights of zero.
        self.inputs.reserve(self.tokens * width + INPUT_BLOCK)
        self.states.reserve(self.tokens * width + INPUT_BLOCK)
        if self.encoder.precise:
            self.fine_inputs.reserve(self.tokens * width + INPUT_BLOCK)
            self.fine_states.reserve(self.tokens * width + INPUT_BLOCK)
        self.schedule(sentences, count)
        for direction in range(2 * self.encoder.layers):
            if direction and direction % 2 == 0:
                exchange(self.inputs, self.states)
                exchange(self.fine_inputs, self.fine_states)
            self.sweep(direction, cancelled)
        return 0

    cdef void trim(self) noexcept nogil:
        """Give back what a huge batch took. Its states are lost."""
        self.visits.trim()
        self.inputs.trim()
        self.states.trim()
        self.fine_inputs.trim()
        self.fine_states.trim()

    cdef int schedule(self, const Input* sentences, size_t count) except -1 nogil:
        """List the words step by step. A free lane takes the longest sentence left, so all end together."""
        cdef const Input** order = <const Input**>self.order.reserve(count * sizeof(Input*))
        cdef Visit* visit = <Visit*>self.visits.reserve(self.tokens * sizeof(Visit))
        cdef const Visit* end = visit + self.tokens
        cdef const Input* reading[LANES]
        cdef int left[LANES]
        cdef size_t i, taken = 0
        cdef int lane, lanes = <int>min(count, <size_t>LANES)
        for i in range(count):
            order[i] = &sentences[i]
        qsort(order, count, sizeof(Input*), longer_first)
        memset(left, 0, sizeof(left))
        while visit < end:
            for lane in range(lanes):
                if not left[lane]:
                    if taken == count:
                        continue
                    reading[lane], left[lane] = order[taken], order[taken].length
                    taken += 1
                visit.lane, visit.opens, visit.last = lane, left[lane] == reading[lane].length, False
                visit.token[0] = reading[lane].token + reading[lane].length - left[lane]
                left[lane] -= 1
                visit.token[1] = reading[lane].token + left[lane]
                visit += 1
            (visit - 1).last = True
        return 0

    cdef int sweep(self, int direction, const bint* cancelled) except -1 nogil:
        """Run one LSTM over the batch. The input products, which wait for nothing, go some steps ahead."""
        cdef const Direction* lstm = &self.encoder.directions[direction]
        cdef const Visit* visits = <Visit*>self.visits.data
        cdef const Visit* end = visits + self.tokens
        cdef const int16_t* products[BLOCK]
        cdef int count, done
        while visits < end:
            count, done = <int>min(end - visits, BLOCK), 0
            while not visits[count - 1].last:
                count -= 1
            if direction < 2:
                self.read_words(lstm, visits, count, products)
            else:
                self.read_states(lstm, visits, count, products)
            while done < count:
                done += self.step(lstm, visits + done, products + done)
            visits += count
            self.unchecked += count
            if self.unchecked > WORDS_BETWEEN_SIGNAL_CHECKS:
                self.unchecked = 0
                check_interrupt(cancelled)
        return 0

    cdef void read_words(
        self, const Direction* direction, const Visit* visits, int count, const int16_t** products
    ) noexcept nogil:
        """The first layer's input product depends on the word alone, so those of common words are kept."""
        cdef const uint8_t* x[BLOCK]
        cdef const uint8_t* fine[BLOCK]
        cdef int16_t* homes[BLOCK]
        cdef const int32_t* symbols
        cdef Known* known
        cdef uint64_t word
        cdef size_t k, gates = direction.input.main.outputs
        cdef int i, missed = 0
        self.block += 1
        for i in range(count):
            symbols, word = self.symbols + visits[i].token[direction.backward] * self.encoder.columns, 1
            for k in range(<size_t>self.encoder.columns):
                word = mixed(word + <uint32_t>symbols[k])
            k = 2 * (word % KNOWN_WORDS) + direction.backward
            known, homes[missed] = &self.known[k], self.products + k * gates
            products[i] = homes[missed]
            if known.word == word and known.block:
                known.block, known.credit = self.block, min(known.credit + 1, MOST_CREDIT)
                continue
            if known.credit or known.block == self.block:
                known.credit = max(known.credit - 1, 0)
                products[i], homes[missed] = self.from_input + missed * gates, NULL
            else:
                known.word, known.block = word, self.block
            x[missed] = self.embedded + missed * direction.input.main.inputs
            fine[missed] = x[missed] + BLOCK * direction.input.main.inputs
            self.encoder.embed(<uint8_t*>x[missed], <uint8_t*>fine[missed], symbols)
            missed += 1
        self.multiply(self.from_input, x, fine, missed, &direction.input)
        for i in range(missed):
            if homes[i] != NULL:
                memcpy(homes[i], self.from_input + i * gates, gates * sizeof(int16_t))

    cdef void read_states(
        self, const Direction* direction, const Visit* visits, int count, const int16_t** products
    ) noexcept nogil:
        cdef const uint8_t* x[BLOCK]
        cdef const uint8_t* fine[BLOCK]
        cdef size_t start
        cdef int i
        for i in range(count):
            start = visits[i].token[direction.backward] * 2 * self.encoder.units
            x[i] = <uint8_t*>self.inputs.data + start
            if self.encoder.precise:
                fine[i] = <uint8_t*>self.fine_inputs.data + start
            products[i] = self.from_input + i * direction.input.main.outputs
        self.multiply(self.from_input, x, fine, count, &direction.input)

    cdef int step(
        self, const Direction* direction, const Visit* visits, const int16_t** products
    ) noexcept nogil:
        """Read one word in each lane, and return how many that is."""
        cdef const uint8_t* previous[LANES]
        cdef const uint8_t* previous_fine[LANES]
        cdef uint8_t* states[LANES]
        cdef uint8_t* fine[LANES]
        cdef int i, k, count = 1, units = self.encoder.units
        cdef int before = 2 * units if direction.backward else -2 * units
        cdef size_t start
        while not visits[count - 1].last:
            count += 1
        for i in range(count):
            start = (2 * visits[i].token[direction.backward] + direction.backward) * units
            states[i] = <uint8_t*>self.states.data + start
            fine[i] = <uint8_t*>self.fine_states.data + start if self.encoder.precise else NULL
            if visits[i].opens:
                previous[i] = previous_fine[i] = self.encoder.nothing
                memset(self.cells + visits[i].lane * units, 0, units * sizeof(float))
            else:
                previous[i] = states[i] + before
                previous_fine[i] = fine[i] + before if self.encoder.precise else NULL
        self.multiply(self.from_state, previous, previous_fine, count, &direction.recurrent)
        for i in range(count):
            if i + 1 < count:
                for k in range(units // 8):
                    prefetch(products[i + 1] + 32 * k)
            self.encoder.kernels.lstm(
                states[i], fine[i], self.cells + visits[i].lane * units, products[i],
                self.from_state + 4 * i * units, units,
            )
        return count

    def encode(self, int32_t[:, ::1] symbols, lengths=None):
        """Return the states of a sentence, or of several that lie end to end, as floats."""
        import numpy as np

        cdef Buffer memory = Buffer()
        cdef size_t count = 0, tokens = 0
        cdef bint cancelled = False
        cdef Input* sentences = NULL
        for length in lengths or [len(symbols)]:
            if not 0 < length <= len(symbols) - tokens:
                raise ValueError("the lengths do not fit the symbols")
            sentences = <Input*>memory.reserve((count + 1) * sizeof(Input))
            sentences[count] = make_input(length, <int>symbols.shape[1], &symbols[tokens, 0], tokens)
            count += 1
            tokens += length
        self.run(sentences, count, &cancelled)
        size = tokens * 2 * self.encoder.units
        states = np.frombuffer(self.states.data[:size], np.uint8).astype(np.float32) - ZERO_BYTE
        if self.encoder.precise:
            fine = np.frombuffer(self.fine_states.data[:size], np.uint8).astype(np.float32)
            states += (fine - ZERO_BYTE) / FINE_STEPS
        return states.reshape(tokens, -1) / STATE_ONE
