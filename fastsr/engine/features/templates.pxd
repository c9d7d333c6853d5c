cimport cython
from libc.stdint cimport int32_t

from fastsr.engine.features.lexicon cimport NO_ITEM, OUTSIDE
from fastsr.engine.state cimport NO_TOKEN, Atoms, Input


# Features are numbered position by position, and then come those that read a category.
@cython.final
cdef class Features:
    cdef readonly list templates  # in that order
    cdef readonly list addresses  # of the positions, and then of the categories
    cdef readonly list tables     # per feature: the name of its embedding table
    cdef readonly dict sizes      # per table: its number of symbols
    cdef readonly int count, positions, categories
    cdef int32_t[::1] token_atom     # per position
    cdef int32_t[::1] first          # per position: its first feature; one more entry ends the last
    cdef int32_t[::1] offset, column  # per feature that reads a token
    cdef int32_t[::1] category_atom  # per feature that reads a category

    cdef void extract(self, const Atoms* atoms, const Input* sentence, int32_t* symbols) noexcept nogil


cdef inline int32_t symbol_at(const Input* sentence, int token, int offset, int column) noexcept nogil:
    if token == NO_TOKEN:
        return NO_ITEM
    if not 0 <= token + offset < sentence.length:
        return OUTSIDE
    return sentence.symbols[(token + offset) * sentence.columns + column]
