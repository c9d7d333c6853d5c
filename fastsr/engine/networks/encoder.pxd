cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t

from fastsr.engine.kernels.dispatch cimport Kernels, Matrix
from fastsr.engine.memory cimport Buffer
from fastsr.engine.state cimport Input

cdef enum:
    CACHED_TOKENS = 128  # by a scorer, for each position. Batches start at multiples of this.

# In a precise encoder, further products make up for rounding. Any other has only the first.
cdef struct Terms:
    Matrix main
    Matrix residue  # what rounding took from the weights
    Matrix fine     # the main weights, for what rounding took from the inputs
    bint precise

cdef struct Direction:
    Terms input, recurrent  # The first holds the bias.
    bint backward

cdef struct Lookup:
    const char* table  # halves
    int column, width

# One word's turn in a lane. An LSTM reads a word in every lane at each step.
cdef struct Visit:
    size_t token[2]  # for each direction
    int lane
    bint opens       # a sentence
    bint last        # of its step

# What the cache of the first layer's input products holds at one place.
cdef struct Known:
    uint64_t word
    uint64_t block  # the last that read it
    int credit      # how many other words it will turn away


cdef Terms pack(
    const char* halves, size_t rows, size_t width, int outputs, const char* bias, const float* steps,
    float one, bint precise, list owners,
) except *


@cython.final
cdef class Encoder:
    cdef const Kernels* kernels
    cdef readonly int units, layers  # `units` in each direction
    cdef readonly bint precise
    cdef int fields, columns
    cdef Lookup* lookups
    cdef float* steps           # per input of the first layer: how many bytes make 1
    cdef Direction* directions  # forward, then backward, for each layer
    cdef uint8_t* nothing       # the state before a sentence
    cdef list owners

    cdef void embed(self, uint8_t* x, uint8_t* fine, const int32_t* symbols) noexcept nogil


@cython.final
cdef class Encoding:
    cdef Encoder encoder
    cdef Buffer order, visits, inputs
    cdef Buffer states          # the last batch's: 2 * units bytes per token
    cdef Buffer fine_inputs, fine_states  # in a precise encoder: what rounding took from each
    cdef Buffer terms           # room for the products that `multiply` adds up
    cdef size_t tokens          # in that batch
    cdef int64_t origin         # its first, counted over all batches
    cdef const int32_t* symbols
    cdef uint8_t* embedded
    cdef int16_t* from_input
    cdef int16_t* from_state
    cdef float* cells
    cdef Known* known           # per direction
    cdef int16_t* products      # of those words
    cdef uint64_t block
    cdef int unchecked
    cdef list owners

    cdef int run(self, const Input* sentences, size_t count, const bint* cancelled) except -1 nogil
    cdef void trim(self) noexcept nogil
    cdef void multiply(
        self, int16_t* out, const uint8_t** x, const uint8_t** fine, int rows, const Terms* weights
    ) noexcept nogil
    cdef int schedule(self, const Input* sentences, size_t count) except -1 nogil
    cdef int sweep(self, int direction, const bint* cancelled) except -1 nogil
    cdef void read_words(
        self, const Direction* direction, const Visit* visits, int count, const int16_t** products
    ) noexcept nogil
    cdef void read_states(
        self, const Direction* direction, const Visit* visits, int count, const int16_t** products
    ) noexcept nogil
    cdef int step(
        self, const Direction* direction, const Visit* visits, const int16_t** products
    ) noexcept nogil
