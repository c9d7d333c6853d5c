from libc.stdint cimport int16_t, int64_t, uint64_t

from fastsr.engine.features.templates cimport Features
from fastsr.engine.memory cimport Buffer
from fastsr.engine.networks.rows cimport Part, RowNetwork
from fastsr.engine.scorer cimport Scorer
from fastsr.engine.state cimport Atoms, Input

# How far the rows of the coming words have been prefetched.
cdef struct Fetch:
    int token, table
    const int16_t* line
    const int16_t* end


cdef class RowScorer(Scorer):
    cdef RowNetwork network
    cdef Features features
    cdef int units
    cdef int slots                 # a power of two
    cdef int16_t* rows             # per position: a direct-mapped cache by token, then the row of NO_TOKEN
    cdef int64_t* cached           # which token each holds, counted over all sentences
    cdef int64_t origin            # this sentence's first, in that count
    cdef int length                # this sentence's
    cdef unsigned readable         # Tokens from here on have the row of NO_TOKEN.
    cdef int16_t* deep_sums        # a direct-mapped cache of the bias plus the deep part
    cdef uint64_t* deep_keys
    cdef uint64_t salt             # of this sentence's keys
    cdef const int16_t** addends
    cdef Buffer memos
    cdef list owners
    cdef int memo_mask
    cdef size_t memo_size
    cdef Fetch fetched
    cdef int horizon               # the token at which prefetching stops for now

    cdef inline int16_t* row_at(self, size_t position, size_t slot) noexcept nogil:
        return self.rows + (position * (self.slots + 1) + slot) * self.units

    cdef void fill(self, int position, int token, const Input* sentence) noexcept nogil
    cdef void fetch(self, const Input* sentence) noexcept nogil
    cdef void add_part(
        self, int16_t* out, const int16_t* start, const Part* part, const Atoms* atoms, const Input* sentence
    ) noexcept nogil
