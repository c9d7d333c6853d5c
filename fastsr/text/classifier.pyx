"""Linear classifiers over hashed features, and a Bloom filter of words.

Saved models depend on the hash function, and on the order of the features that callers add.
"""

cimport cython
from libc.math cimport exp, sqrt

from array import array

cdef enum:
    PRIOR = 2 * UNIT  # for the answer that the rules expect, which so holds where training showed nothing

cdef double RATE = 0.12
cdef double NEGLIGIBLE = 0.004  # Smaller errors teach nothing, so most features never take up a weight.


cdef uint32_t _mask(bytes table) except 0:
    if table is None or not 2 <= len(table) <= 1 << 24 or len(table) & (len(table) - 1):
        raise ValueError("a hashed table has the wrong size")
    return len(table) - 1


cdef class Classifier:
    """Answers yes or no, by a sum of 8-bit weights."""

    def __init__(self, bytes weights):
        self.mask, self.weights = _mask(weights), weights
        self.table = <const int8_t*><const char*>weights

    def __reduce__(self):
        return Classifier, (self.weights,)

    cdef bint decide(self, const Features* features, bint expected, Py_ssize_t place) noexcept:
        """`place` is that of the question in the text, which only a learner needs."""
        cdef int i, score = PRIOR if expected else -PRIOR
        for i in range(features.count):
            score += self.table[features.keys[i] & self.mask]
        return score > 0


@cython.final
cdef class Learner(Classifier):
    """Logistic regression by AdaGrad, with dropout. It learns from each question, and answers with the truth.

    So training is running the segmenter over a text whose `truth` has a flag for each place.
    """

    cdef public bytes truth
    cdef float[::1] values, squares
    cdef uint64_t random
    cdef double dropout, caution

    def __init__(self, int bits, uint64_t seed, double dropout, double caution=1):
        """A false yes costs `caution` times as much as a false no."""
        self.mask, self.random, self.truth = (1 << bits) - 1, seed, b""
        self.values, self.squares = [array("f", [0]) * (1 << bits) for _ in range(2)]
        self.dropout, self.caution = dropout, caution

    cdef bint decide(self, const Features* features, bint expected, Py_ssize_t place) noexcept:
        cdef bint truth = 0 <= place < len(self.truth) and self.truth[place]
        cdef uint32_t slot
        cdef uint32_t[MOST_FEATURES] slots
        cdef int i, count = 0
        cdef double score = 0, error
        for i in range(features.count):
            self.random = mix(self.random, 1)
            if (self.random >> 48) >= self.dropout * 65536:
                slots[count] = features.keys[i] & self.mask
                score += self.values[slots[count]]
                count += 1
        score = score / (1 - self.dropout) + <double>(PRIOR if expected else -PRIOR) / UNIT
        error = truth - 1 / (1 + exp(-score))
        if abs(error) > NEGLIGIBLE:
            error *= 1 if truth else self.caution
            for i in range(count):
                slot = slots[i]
                self.squares[slot] += error * error
                self.values[slot] += RATE * error / sqrt(self.squares[slot] + 0.05)
        return truth

    def rounded(self):
        """Return the weights of a `Classifier`."""
        return array("b", [max(-127, min(round(value * UNIT), 127)) for value in self.values.base]).tobytes()


@cython.final
cdef class WordFilter:
    """Tells if a word occurred in training, with a few false yeses. A key is the `mix` of its characters."""

    def __init__(self, bytes bits):
        self.mask, self.bits = _mask(bits), bits
        self.table = <const unsigned char*><const char*>bits

    def __reduce__(self):
        return WordFilter, (self.bits,)

    @staticmethod
    def of(words):
        cdef Py_UCS4 c
        cdef uint64_t key
        cdef Py_ssize_t size = 1 << min(max(2 * len(words), 64).bit_length(), 17)
        cdef bytearray bits = bytearray(size)
        for word in words:
            key = 0
            for c in <str?>word:
                key = mix(key, c)
            key = mix(key, 0)
            bits[(key >> 40) & (size - 1)] |= _pattern(key)
        return WordFilter(bytes(bits))

    cdef bint has(self, uint64_t key) noexcept:
        key = mix(key, 0)
        return self.table[(key >> 40) & self.mask] & _pattern(key) == _pattern(key)


cdef inline unsigned char _pattern(uint64_t key) noexcept:
    """A word's three bits share a byte, so a look-up reads memory once."""
    return 1 << ((key >> 37) & 7) | 1 << ((key >> 34) & 7) | 1 << ((key >> 31) & 7)
