from libc.stdint cimport int32_t

from fastsr.engine.system cimport TransitionSystem
from fastsr.trees.sentence cimport Tokens

cdef enum:
    PART_COUNT = 3


cdef class Tagging(TransitionSystem):
    cdef readonly list analyses
    cdef int32_t[::1] symbols  # per analysis: its row in the lexicon
    cdef int32_t[::1] same_tags_until  # per analysis, the next that differs in more than its attributes
    cdef int columns[PART_COUNT]
    cdef bint has_xpos, has_morph
    cdef set bare                      # the (tag, xpos) pairs that occur without attributes

    cdef bint lacks_tags(self, Tokens tokens) except -1
    cdef bint lacks_morph(self, Tokens tokens) except -1
