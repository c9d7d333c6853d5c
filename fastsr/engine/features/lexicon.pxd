cimport cython
from libc.stdint cimport int32_t, uint64_t

from fastsr.trees.sentence cimport Tokens

# Every vocabulary starts with these symbols.
cdef enum:
    MISSING = -1  # not a symbol: the tagger is to fill this in
    ABSENT = 0    # the word has no such attribute
    UNKNOWN = 1
    NO_ITEM = 2   # the address is empty
    OUTSIDE = 3   # before or past the sentence
    RESERVED = 4

cdef struct Slot:
    uint64_t key
    int32_t symbol

cdef struct Field:
    int column, spelling, size
    const Slot* slots  # an open-addressed table from 64-bit hashes to symbols
    size_t mask


@cython.final
cdef class Lexicon:
    cdef readonly dict vocabularies, sizes
    cdef readonly list fields
    cdef readonly int columns
    cdef Field* table          # per column
    cdef Field attributes      # from an attribute's name to its column
    cdef int tag, xpos, morph  # columns, or -1
    cdef int[::1] spelled, attribute_columns
    cdef list owners
    cdef uint64_t* recent_keys    # a direct-mapped cache of words; the GIL guards it
    cdef int32_t* recent_symbols  # per word: its spelled columns

    cpdef int column(self, str field)
    cdef Field index(self, list keys, list symbols) except *
    cdef int encode_words(self, Tokens tokens, int32_t* symbols) except -1
    cdef int32_t[::1] symbols_of(self, Tokens tokens)
    cdef int encode_tags(self, Tokens tokens, int32_t* symbols, bint bare_is_missing) except -1
