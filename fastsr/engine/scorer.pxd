from libc.stdint cimport int32_t

from fastsr.engine.kernels.dispatch cimport Kernels
from fastsr.engine.state cimport Atoms, Input


# Scratch space for one thread, over constant weights.
cdef class Scorer:
    cdef const Kernels* kernels
    cdef float unit  # of a logit, in nats

    cdef void prepare(self, const int32_t* symbols, size_t tokens, int columns) noexcept nogil
    cdef int begin(self, const Input* sentence, int width) except -1 nogil
    cdef void score(
        self, const Atoms* atoms, const Input* sentence, int low, int high, int32_t* logits
    ) noexcept nogil
