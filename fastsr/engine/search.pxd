cimport cython
from libc.stdint cimport int32_t

from fastsr.engine.memory cimport Buffer
from fastsr.engine.scorer cimport Scorer
from fastsr.engine.state cimport Input, State
from fastsr.engine.system cimport TransitionSystem

cdef struct Candidate:
    double score
    const State* state
    int action


@cython.final
cdef class Search:
    cdef TransitionSystem system
    cdef Scorer scorer
    cdef bint scored  # Greedy search needs no softmax unless someone reads the score.
    cdef Buffer arena, agenda
    cdef int32_t* logits
    cdef int* bounds
    cdef list owners
    cdef const State* finals  # the last beam, best first; valid until the next run

    cdef int run(self, const Input* sentence, int width, const bint* cancelled) except -1 nogil
    cdef int expand(self, const State* state, const Input* sentence, int count, int width) noexcept nogil


cdef int check_interrupt(const bint* cancelled) except -1 nogil
