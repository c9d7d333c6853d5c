cimport cython
from libc.stdint cimport int16_t, int32_t

from fastsr.engine.features.templates cimport Features
from fastsr.engine.kernels.dispatch cimport Kernels
from fastsr.engine.kernels.platform cimport load_count
from fastsr.engine.state cimport MAX_ADDRESSES

# The precomputed rows of one embedding table. A symbol has one for every feature that reads it, side by side.
cdef struct Table:
    int column, width, features
    const char* embeddings  # halves; a row is folded from the difference to symbol 0, which is in the bias
    const float* weights    # features * units / UNIT_BLOCK x width x UNIT_BLOCK
    int* places             # per symbol: where its rows are in the pool, or 0 until they are folded
    int spare               # where its rows go if the pool is used up, which takes a race between threads

cdef struct Source:
    const int* places
    const int16_t* rows  # its row among those of place 0

# A feature whose row is added straight from its table.
cdef struct Read:
    Source source
    int atom, offset, column

cdef enum:
    MOST_DIRECT = 2  # features of a position; with more, their sum is worth a place in the cache

# The features that look at one part of a configuration. Atoms count as one array here, the tokens first.
cdef struct Part:
    int atoms, positions, words, categories
    int atom[2 * MAX_ADDRESSES]
    int position[MAX_ADDRESSES]  # those that are cached
    Read word[MOST_DIRECT * MAX_ADDRESSES]
    Read category[MAX_ADDRESSES]


@cython.final
cdef class RowNetwork:
    cdef Features features
    cdef const Kernels* kernels
    cdef readonly int units, padded_actions
    cdef readonly double scale
    cdef float unit
    cdef int word_tables  # those that come first, and are folded on first use
    cdef Table* tables
    cdef Source* sources  # per feature
    cdef Part top, deep   # `deep` looks under the top of the stack, and may be empty
    cdef int16_t* pool    # rows in order of first use, so that memory follows the words that were met
    cdef int capacity
    cdef readonly int used
    cdef int16_t* bias
    cdef const void* output  # units x padded_actions
    cdef readonly int output_bytes
    cdef int32_t* output_bias
    cdef list owners

    cdef int read_hidden(self, dict weights) except -1
    cdef int read_output(self, dict weights) except -1
    cdef int divide(self) except -1
    cdef void fold(self, const Table* table, const int32_t* symbols, size_t count, int step) noexcept nogil
    cdef void fold_group(self, const Table* table, const int32_t* symbols, int count) noexcept nogil


cdef inline const int16_t* row_of(const Source* source, int symbol, size_t units) noexcept nogil:
    return source.rows + load_count(source.places + symbol) * units
