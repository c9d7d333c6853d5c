"""Beam search over any transition system and scorer. Greedy search is a beam of 1."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport INT32_MIN, int32_t, uint32_t
from libc.string cimport memcpy, memset

from fastsr.engine.kernels.dispatch cimport ACTION_BLOCK
from fastsr.engine.memory cimport Buffer, lines
from fastsr.engine.scorer cimport Scorer
from fastsr.engine.state cimport Actions, Atoms, Input, State, clear_actions, make_initial
from fastsr.engine.system cimport TransitionSystem

cdef enum:
    RULED_OUT = 0x80  # Four of these bytes are less than any logit.
    STATES_BETWEEN_SIGNAL_CHECKS = 20000


cdef int check_interrupt(const bint* cancelled) except -1 nogil:
    """Let Ctrl-C stop a long sentence: directly in the main thread, and through `cancelled` in the others."""
    with gil:
        PyErr_CheckSignals()
        if cancelled[0]:
            raise InterruptedError
    return 0


cdef inline float portable_log(float x) noexcept nogil:
    """Take the logarithm of x >= 1. The C library's last bit varies by platform, and could reorder a beam."""
    cdef uint32_t bits
    memcpy(&bits, &x, 4)
    cdef int exponent = <int>(bits - 0x3F3504F3U) >> 23  # leaves a mantissa within a factor √2 of 1
    bits -= <uint32_t>exponent << 23
    memcpy(&x, &bits, 4)
    cdef double z = (x - 1.0) / (x + 1.0), square = z * z
    return exponent * 0.6931471805599453 + z * (2.0 + square * (2.0 / 3.0 + square * 0.41))


cdef void add_up_scores(State* chain, int steps) noexcept nogil:
    """Greedy search leaves each softmax's total in place of the score, so no step waits for a logarithm."""
    cdef int i
    for i in range(1, steps + 1):
        chain[i].score = chain[i - 1].score - portable_log(<float>chain[i].score)


cdef inline double rough_log(float x) noexcept nogil:
    """Bound the logarithm of x > 0 from above. A float's bits are nearly a line in its logarithm."""
    cdef int32_t bits
    memcpy(&bits, &x, 4)
    return (bits - 0x3F800000) * (0.6931471805599453 / 0x800000) + 0.06


cdef inline void rule_out(int32_t* logits, int start, int end) noexcept nogil:
    if start < end:
        memset(logits + start, RULED_OUT, (end - start) * sizeof(int32_t))


cdef inline int offer(Candidate* agenda, int count, int width, Candidate candidate) noexcept nogil:
    """Insert a candidate that belongs in the beam, after any equal one, and return the new count."""
    cdef int i = min(count, width - 1)
    while i and agenda[i - 1].score < candidate.score:
        agenda[i] = agenda[i - 1]
        i -= 1
    agenda[i] = candidate
    return min(count + 1, width)


@cython.final
cdef class Search:
    """Scratch space for one thread."""

    def __init__(self, TransitionSystem system, Scorer scorer):
        self.system, self.scorer, self.arena, self.agenda = system, scorer, Buffer(), Buffer()
        self.owners = []
        self.logits = <int32_t*>lines((system.actions + ACTION_BLOCK) * sizeof(int32_t), self.owners)
        self.bounds = <int*>lines(2 * system.actions * sizeof(int), self.owners)

    cdef int run(self, const Input* sentence, int width, const bint* cancelled) except -1 nogil:
        """Search a sentence of at least one word, and return how many `finals` there are."""
        cdef int i, count, size = 1, unchecked = 0, steps = self.system.steps(sentence)
        cdef State* beam = <State*>self.arena.reserve((<size_t>steps * width + 1) * sizeof(State))
        cdef Candidate* agenda = <Candidate*>self.agenda.reserve(width * sizeof(Candidate))
        cdef State* child
        self.scorer.begin(sentence, width)
        make_initial(beam)
        for _ in range(steps):
            count = 0
            for i in range(size):
                # An action can only lower a score, so the rest of the beam has no chance.
                if count == width and beam[i].score <= agenda[width - 1].score:
                    break
                count = self.expand(&beam[i], sentence, count, width)
            beam += size
            size = count
            for i in range(size):
                child = &beam[i]
                child[0] = agenda[i].state[0]
                child.previous, child.action, child.score = agenda[i].state, agenda[i].action, agenda[i].score
                self.system.apply(child.previous, child.action, sentence, child)
            unchecked += size
            if unchecked > STATES_BETWEEN_SIGNAL_CHECKS:
                unchecked = 0
                check_interrupt(cancelled)
        if width == 1 and self.scored:
            add_up_scores(beam - steps, steps)
        self.finals = beam
        return size

    cdef int expand(self, const State* state, const Input* sentence, int count, int width) noexcept nogil:
        """Offer a state's best actions to the agenda, and return the agenda's new size."""
        cdef Candidate* agenda = <Candidate*>self.agenda.data
        cdef Actions legal
        legal.bounds = self.bounds
        clear_actions(&legal)
        self.system.legal(state, sentence, &legal)
        cdef double certain = 1 if width == 1 and self.scored else state.score
        if legal.size == 1:
            return offer(agenda, count, width, Candidate(certain, state, legal.bounds[0]))

        cdef Atoms atoms
        cdef int32_t* logits = self.logits
        cdef int low = legal.bounds[0] & -ACTION_BLOCK
        cdef int high = (legal.bounds[2 * legal.ranges - 1] + ACTION_BLOCK - 1) & -ACTION_BLOCK
        cdef int r, action, start = low
        self.system.atoms(state, sentence, &atoms)
        self.scorer.score(&atoms, sentence, low, high, logits)
        for r in range(legal.ranges):
            rule_out(logits, start, legal.bounds[2 * r])
            start = legal.bounds[2 * r + 1]
        rule_out(logits, start, high)

        # The softmax runs over the legal actions only.
        action = self.scorer.kernels.argmax(logits, low, high)
        if width == 1 and not self.scored:
            return offer(agenda, count, width, Candidate(0, state, action))
        cdef int32_t best = logits[action]
        cdef double score, unit = self.scorer.unit
        cdef float total = self.scorer.kernels.sum_exp(logits, low, high, best, unit)
        if width == 1:
            return offer(agenda, count, width, Candidate(total, state, action))
        cdef double top = state.score - portable_log(total)
        for r in range(min(width, legal.size)):
            if r:
                # The other actions share what the best leaves of the total. The margins cover its rounding.
                if count == width and top + rough_log((total - 1) * 1.01 + 1e-4) < agenda[width - 1].score:
                    break
                logits[action] = INT32_MIN
                action = self.scorer.kernels.argmax(logits, low, high)
            score = top + (<double>logits[action] - best) * unit
            if count == width and score <= agenda[width - 1].score:
                break
            count = offer(agenda, count, width, Candidate(score, state, action))
        return count
