from libc.stdint cimport int32_t

from fastsr.engine.state cimport Input, State
from fastsr.engine.system cimport TransitionSystem


cdef class Configuration:
    cdef State state
    cdef Input sentence
    cdef TransitionSystem system
    cdef Configuration previous  # keeps the states that this one points to alive
    cdef int32_t[:, ::1] symbols
    cdef object constraints
    cdef readonly int step
