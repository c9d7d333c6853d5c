"""The oracles of Coavoux and Crabbé (2016), section 4, and their static baseline.

In the paper's notation the stack is ...|(A, i, k)|(B, k, j), and gold is a set of constituents (X, m, n).
"""

from libc.stdint cimport int32_t

from fastsr.engine.configuration cimport Configuration
from fastsr.engine.systems.shift_reduce cimport GR, RL_TMP, RR, RR_TMP, SHIFT, ShiftReduce
from fastsr.engine.state cimport Actions, Input, State, add_actions, add_common
from fastsr.engine.system cimport Oracle

# The gold table. Row t describes token t, and also the t-th binary constituent in post-order.
cdef enum:
    UNARY    # the RU or GR that follows this token's SHIFT
    REACH    # the furthest end of a constituent that starts at this token
    CLOSING  # the first binary constituent that ends after this token
    START, END, ACTION
    COLUMNS

# The gold constituents that end at j and can still be built.
cdef struct Closing:
    int exact  # the action that builds (X, i, j), or -1
    int outer  # how many (X, m, j) have m < i


cdef Closing closing(const State* state, const int32_t* gold) noexcept nogil:
    cdef Closing found = Closing(-1, 0)
    cdef const int32_t* row = gold + COLUMNS * gold[COLUMNS * (state.next - 1) + CLOSING]
    cdef const State* item = state.below
    while row[END] == state.next:  # The last row is no constituent, and stops this.
        while item.depth and item.top.start > row[START]:
            item = item.below
        if item.depth and item.top.start == row[START]:
            if item == state.below:
                found.exact = row[ACTION]
            else:
                found.outer += 1
        row += COLUMNS
    return found


cdef inline bint must_grow(const State* state, const int32_t* gold) noexcept nogil:
    """Say whether gold has some (X, k, n) with n > j."""
    return gold[COLUMNS * state.top.start + REACH] > state.next


cdef class StaticOracle(Oracle):
    """Gives the one gold action, in gold configurations."""

    cdef ShiftReduce system

    def __init__(self, ShiftReduce system):
        self.system = system

    def encode(self, constituents, int length):
        """Tabulate a binarized tree, which is in post-order."""
        cdef int binary = 0, token, start, end, action
        import numpy as np

        table = np.zeros((length, COLUMNS), np.int32)
        cdef int32_t[:, ::1] gold = table
        gold[:, UNARY] = self.system.first[GR]
        gold[:, CLOSING] = length - 1
        action_of = self.system.grammar.action_of
        for category, start, end, move in constituents:
            action, token = action_of[move, category], end - 1
            if start == token:
                gold[token, UNARY] = action
                continue
            gold[start, REACH] = end
            gold[token, CLOSING] = min(gold[token, CLOSING], binary)
            gold[binary, START], gold[binary, END], gold[binary, ACTION] = start, end, action
            binary += 1
        return table

    cdef void best(
        self, const State* state, const Input* sentence, const int32_t* gold, const Actions* legal,
        Actions* best,
    ) noexcept nogil:
        cdef int action = self.system.first[SHIFT]
        if state.shifted:
            action = gold[COLUMNS * state.top.start + UNARY]
        elif state.depth > 1 and not must_grow(state, gold):
            action = closing(state, gold).exact
        add_actions(best, action, action + 1)


cdef class ExactOracle(StaticOracle):
    """Figure 6: all the actions that cost nothing, in any configuration of SR-BIN."""

    cdef void add_reductions(self, Actions* best, const Actions* legal, int gold_action) noexcept nogil:
        """Add the reductions to a gold label. Costs ignore heads."""
        cdef int category = self.system.category_of[gold_action]
        add_common(best, legal, self.system.left_action[category], self.system.left_action[category] + 1)
        add_common(best, legal, self.system.right_action[category], self.system.right_action[category] + 1)

    cdef void best(
        self, const State* state, const Input* sentence, const int32_t* gold, const Actions* legal,
        Actions* best,
    ) noexcept nogil:
        if state.shifted or state.depth < 2 or must_grow(state, gold):
            StaticOracle.best(self, state, sentence, gold, legal, best)
            return
        cdef Closing found = closing(state, gold)
        if found.exact >= 0:
            self.add_reductions(best, legal, found.exact)
        elif found.outer:
            add_common(best, legal, 0, self.system.first[SHIFT])
            add_common(best, legal, self.system.first[RR_TMP], self.system.actions)
        else:
            add_common(best, legal, 0, self.system.actions)

    def cost(self, Configuration configuration, const int32_t[:, ::1] table, int action):
        """Return the cost of a legal action, as section 4.2 defines it."""
        cdef const State* state = &configuration.state
        cdef const int32_t* gold = &table[0, 0]
        cdef int wanted, row, lost = 0, ghost = self.system.first[GR]
        if state.shifted:
            # Equation 2 charges a missing unary constituent and a false one alike.
            wanted = table[state.top.start, UNARY]
            return 0 if action == wanted else (wanted != ghost) + (action != ghost)
        if state.depth < 2:
            return 0
        cdef Closing found = closing(state, gold)
        if action == self.system.first[SHIFT]:
            return found.outer + (found.exact >= 0)
        for row in range(table.shape[0]):
            lost += table[row, START] == state.top.start and table[row, END] > state.next
        return lost + (
            found.exact >= 0 and self.system.category_of[found.exact] != self.system.category_of[action]
        )


cdef class HeuristicOracle(ExactOracle):
    """Section 4.3: Figure 6 adapted to SR-TMP, whose constraints make exact costs intractable."""

    cdef void best(
        self, const State* state, const Input* sentence, const int32_t* gold, const Actions* legal,
        Actions* best,
    ) noexcept nogil:
        if state.shifted or state.depth < 2 or must_grow(state, gold):
            StaticOracle.best(self, state, sentence, gold, legal, best)
            return
        cdef const int* first = self.system.first
        cdef Closing found = closing(state, gold)
        # First heuristic (Figure 7): a temporary label next to a temporary s2 could not reduce with it.
        cdef bint blocks = found.outer and self.system.temporary[state.below.below.top.category]

        if found.exact >= 0 and not (blocks and first[RL_TMP] <= found.exact < first[RR]):
            # Head choice: the gold head, unless a temporary child forces the other.
            add_common(best, legal, found.exact, found.exact + 1)
            if not best.size:
                self.add_reductions(best, legal, found.exact)
            if best.size:
                return
            found.exact = -1  # No legal action has the label, so the constituent is already lost.

        # Second heuristic: when any label will do, a temporary one adds no false phrase.
        cdef bint may_shift = not found.outer
        if not blocks:
            add_common(best, legal, first[RL_TMP], first[SHIFT] + may_shift)
            add_common(best, legal, first[RR_TMP], first[RR])
        if not best.size:
            add_common(best, legal, 0, first[RL_TMP])
            add_common(best, legal, first[RR], first[GR])
        if not best.size:
            add_common(best, legal, 0, self.system.actions)
