"""Scores a stage from an encoder's states, which give the rows that `paper` and `fast` look up in tables."""

cimport cython
from libc.stdint cimport int64_t, uint8_t

from fastsr.engine.memory cimport address, lines
from fastsr.engine.networks.encoder cimport CACHED_TOKENS, Encoding, Terms, pack
from fastsr.engine.networks.row_scorer cimport RowScorer
from fastsr.engine.networks.rows cimport RowNetwork
from fastsr.engine.state cimport Input

from fastsr.engine.networks.weights import half_bytes

cdef enum:
    ROW_BLOCK = 32  # words whose rows are made together; CACHED_TOKENS is a multiple


@cython.final
cdef class ContextNetwork:
    """A network whose token rows are projections of the encoder's states."""

    cdef RowNetwork network
    cdef Terms* projections  # per position
    cdef list owners

    def __init__(self, RowNetwork network, projection, bint precise=False):
        cdef list scratch = []
        cdef const char* halves = address(half_bytes(projection), scratch)
        cdef size_t i, positions = network.features.positions
        cdef size_t rows = len(projection) // positions, width = projection.shape[1]
        self.network, self.owners = network, []
        self.projections = <Terms*>lines(positions * sizeof(Terms), self.owners)
        for i in range(positions):
            self.projections[i] = pack(
                halves + 2 * i * rows * width, rows, width, network.units, NULL, NULL, network.scale, precise,
                self.owners,
            )

    def scorer(self, Encoding encoding):
        return ContextScorer(self, encoding)


cdef class ContextScorer(RowScorer):
    cdef ContextNetwork context
    cdef Encoding encoding

    def __init__(self, ContextNetwork context, Encoding encoding):
        super().__init__(context.network, CACHED_TOKENS)
        if context.projections.precise != encoding.encoder.precise:
            raise ValueError("the projections and their encoder differ in precision")
        self.context, self.encoding = context, encoding
        encoding.make_room(ROW_BLOCK * self.units)

    cdef int begin(self, const Input* sentence, int width) except -1 nogil:
        RowScorer.begin(self, sentence, width)
        self.origin = self.encoding.origin + sentence.token
        self.readable = sentence.length
        return 0

    cdef void fill(self, int position, int token, const Input* sentence) noexcept nogil:
        """Make rows for a block of the batch, which all will soon want, or for a token long since passed."""
        cdef const Terms* projection = &self.context.projections[position]
        cdef const uint8_t* states[ROW_BLOCK]
        cdef const uint8_t* fine[ROW_BLOCK]
        cdef int64_t origin = self.encoding.origin, first = sentence.token + token, start
        cdef int i, count = 1, slot = first % CACHED_TOKENS
        cdef int64_t* cached = self.cached + position * CACHED_TOKENS
        if cached[slot] < origin + first:
            first, slot = first & -ROW_BLOCK, slot & -ROW_BLOCK
            count = <int>min(<int64_t>ROW_BLOCK, <int64_t>self.encoding.tokens - first)
        for i in range(count):
            start = (first + i) * projection.main.inputs
            states[i] = <uint8_t*>self.encoding.states.data + start
            if projection.precise:
                fine[i] = <uint8_t*>self.encoding.fine_states.data + start
            cached[slot + i] = origin + first + i
        self.encoding.multiply(self.row_at(position, slot), states, fine, count, projection)
