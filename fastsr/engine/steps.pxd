cimport cython
from libc.stdint cimport int32_t

from fastsr.engine.features.lexicon cimport Lexicon
from fastsr.engine.memory cimport Buffer
from fastsr.engine.search cimport Search
from fastsr.engine.state cimport Input
from fastsr.engine.system cimport TransitionSystem
from fastsr.trees.sentence cimport Tokens

# What a stage's system builds.
cpdef enum Product:
    COLUMNS      # the sentence, with more of its columns filled
    TREE         # a tree over the sentence
    PHRASE_TAGS  # something for each phrase of an earlier stage's tree

# A sentence has two sets of columns: those at the leaves of its constituency tree, and those of CoNLL-U.
cpdef enum Side:
    PHRASES
    ARCS

cdef struct Outcome:
    bint needed
    size_t first  # result
    int count

cdef struct Result:
    size_t start, size  # in the output
    double score


@cython.final
cdef class Step:
    cdef TransitionSystem system
    cdef Lexicon lexicon
    cdef object scorer
    cdef Product product
    cdef Side side
    cdef Step tagger, tree                 # the earlier steps that it reads, or None
    cdef int32_t[::1] analysis_symbols     # per analysis of `tagger`: its row in this lexicon
    cdef int32_t[::1] labels               # per phrase label of `tree`: its number in this system


@cython.final
cdef class Work:
    cdef Step step
    cdef Work previous, tagger, tree  # earlier work only, so that a batch is freed without the collector
    cdef Search search  # lent while the batch runs
    cdef Buffer symbols, outcomes, results, output, phrases
    cdef int width, kbest
    cdef size_t result_count, output_size, unchecked

    cdef int32_t* add(self, Tokens tokens, size_t index, size_t token, bint lacks_morph) except NULL
    cdef int skip(self, size_t index) except -1
    cdef int run(self, const Input* sentences, size_t count, const bint* cancelled) except -1 nogil
    cdef void prepare(self, const Input* sentences, size_t count) noexcept nogil
    cdef inline Input own(self, Input sentence) noexcept nogil
    cdef void fill_tags(self, size_t index, Input sentence) noexcept nogil
    cdef int read_tree(self, size_t result, Input* sentence) except -1 nogil
    cdef int derive(self, const Input* sentence, const bint* cancelled) except -1 nogil
    cdef const Outcome* outcome(self, size_t index) noexcept nogil
    cdef object build(self, Tokens tokens, size_t index, int rank)
