"""The interface between search and the networks."""


cdef class Scorer:
    cdef void prepare(self, const int32_t* symbols, size_t tokens, int columns) noexcept nogil:
        """See the words of some sentences, before any of them begins."""

    cdef int begin(self, const Input* sentence, int width) except -1 nogil:
        """Get ready for a sentence that a beam of this width will search."""
        return 0

    cdef void score(
        self, const Atoms* atoms, const Input* sentence, int low, int high, int32_t* logits
    ) noexcept nogil:
        """Write the logits of actions low to high, which are multiples of ACTION_BLOCK."""
