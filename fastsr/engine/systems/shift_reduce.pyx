"""The constituent transition system of Coavoux and Crabbé (2016), Figure 2.

SHIFT pushes the next word. RU(X) puts X over that word, or GR (ghost reduce) leaves it bare; exactly one of
the two follows each SHIFT. RL(X) and RR(X) join the top two items under X, with the left or the right one
as head. SR-TMP enforces Table 1, so that every result unbinarizes; SR-BIN does not.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from fastsr.engine.features.lexicon cimport Lexicon
from fastsr.engine.state cimport (
    NO_CATEGORY, NO_TOKEN, Actions, Atoms, Constraints, Input, Item, Span, State, add_actions, length_bucket
)
from fastsr.engine.system cimport LENGTH_BUCKETS, TransitionSystem
from fastsr.trees.flat cimport FlatTree
from fastsr.trees.sentence cimport Tokens

from array import array
from operator import sub

from fastsr.trees.tree import Tree

cdef enum:
    LEFT, RIGHT  # indices of Item.child

cdef enum:
    LABEL, START, END, HEAD, NODE  # a phrase of a FlatTree

# The addresses. The first eight have both a token and a category.
cdef enum:
    S0, S0_LEFT, S0_RIGHT, S1, S1_LEFT, S1_RIGHT, S2, S3, Q0, S0_FIRST, S1_FIRST, S0_LAST

cdef enum:
    S0_LENGTH = S3 + 1
    S1_LENGTH


cdef inline void expose(const Item* item, Atoms* atoms, int own, int left, int right) noexcept nogil:
    atoms.token[own], atoms.category[own] = item.head, item.category
    atoms.token[left], atoms.category[left] = item.child[LEFT], item.child_category[LEFT]
    atoms.token[right], atoms.category[right] = item.child[RIGHT], item.child_category[RIGHT]


cdef inline const Span* open_span(const Constraints* constraints, int start, int end) noexcept nogil:
    """Find the innermost required span that stops at `end` and starts at or before `start`."""
    cdef int i
    if constraints != NULL:
        for i in range(constraints.first[end], constraints.first[end + 1]):
            if constraints.spans[i].start <= start:
                return &constraints.spans[i]
    return NULL


cdef class ShiftReduce(TransitionSystem):
    def __init__(self, grammar, Lexicon lexicon, bint unconstrained=False):
        self.grammar, self.unconstrained, self.bare_top = grammar, unconstrained, grammar.bare_top
        self.actions = len(grammar.actions)
        for group in range(GROUPS + 1):
            self.first[group] = sum([action.group < group for action in grammar.actions])

        self.word_category = len(grammar.categories) + 1
        self.tag_column = lexicon.column("tag")
        size = self.word_category + (lexicon.sizes["tag"] if self.tag_column >= 0 else 1)
        number = {category: i for i, category in enumerate(grammar.categories, 1)}
        self.category_of = array("i", [number.get(action.category, 0) for action in grammar.actions])
        self.temporary = bytearray(size)
        self.left_action, self.right_action = array("i", [-1]) * size, array("i", [-1]) * size
        for action in range(self.first[SHIFT]):
            self.left_action[self.category_of[action]] = action
        for action in range(self.first[RR_TMP], self.first[GR]):
            self.right_action[self.category_of[action]] = action

        names, chains, starts = {"ROOT": 0}, [], [0, 0]
        for category, i in number.items():
            self.temporary[i] = category.temporary
            if not category.temporary:
                chains += [names.setdefault(label, len(names)) for label in category.labels]
            starts.append(len(chains))
        self.names = tuple(names)
        self.chain_start, self.chains = array("i", starts), array("i", chains)
        self.longest_chain = max(map(sub, starts[1:], starts))

        items = ("s0", "s0.l", "s0.r", "s1", "s1.l", "s1.r", "s2", "s3")
        self.token_addresses = (*items, "q0", "s0.first", "s1.first", "s0.last")
        self.category_addresses = {f"{item}:category": ("category", size) for item in items}
        for item in ("s0", "s1"):
            self.category_addresses[f"{item}:length"] = ("length", LENGTH_BUCKETS)

    cdef int steps(self, const Input* sentence) noexcept nogil:
        return 3 * sentence.length - 1

    cdef inline void add_group(self, Actions* actions, int group, const uint8_t* allowed) noexcept nogil:
        cdef int action
        if allowed == NULL:
            add_actions(actions, self.first[group], self.first[group + 1])
            return
        for action in range(self.first[group], self.first[group + 1]):
            add_actions(actions, action, action + allowed[action])

    cdef void legal(self, const State* state, const Input* sentence, Actions* legal) noexcept nogil:
        cdef const Item* s0 = &state.top
        cdef const Item* s1 = &state.below.top
        cdef const Item* s2 = &state.below.below.top
        cdef bint exhausted = state.next == sentence.length
        cdef const uint8_t* allowed = NULL
        cdef const Span* span
        cdef int action

        if state.shifted:
            span = open_span(sentence.constraints, s0.start, state.next)
            if span != NULL and span.start == s0.start:
                allowed = span.allowed
            if sentence.length > 1 or self.bare_top or self.unconstrained:
                self.add_group(legal, GR, allowed)
            self.add_group(legal, RU, allowed)
            if sentence.length == 1 or self.unconstrained:
                self.add_group(legal, RU_TOP, allowed)
            return
        if state.depth < 2 or (
            sentence.constraints != NULL and sentence.constraints.reach[s0.start] > state.next
        ):
            self.add_group(legal, SHIFT, NULL)
            return
        if self.unconstrained:
            add_actions(legal, 0, self.first[SHIFT] + (not exhausted))
            add_actions(legal, self.first[RR_TMP], self.first[GR])
            return

        # The right edge of a required span is like the end of the sentence, for the items inside it.
        span = open_span(sentence.constraints, s1.start, state.next)
        cdef bint closing = exhausted or span != NULL
        cdef bint last = exhausted and state.depth == 2
        cdef bint temporary = not (last or (closing and self.temporary[s2.category]))
        if span != NULL and span.start == s1.start:
            allowed, temporary = span.allowed, False

        # The child that is not the head may not be temporary, and a temporary head keeps its label.
        # The first rule excludes both trees of Figure 3.
        if not self.temporary[s0.category]:
            if last:
                self.add_group(legal, RL_TOP, allowed)
            self.add_group(legal, RL, allowed)
            if temporary and self.temporary[s1.category]:
                action = self.left_action[s1.category]
                add_actions(legal, action, action + (action >= 0))
            elif temporary:
                self.add_group(legal, RL_TMP, NULL)
        if not closing:
            self.add_group(legal, SHIFT, NULL)
        if not self.temporary[s1.category]:
            if temporary and self.temporary[s0.category]:
                action = self.right_action[s0.category]
                add_actions(legal, action, action + (action >= 0))
            elif temporary:
                self.add_group(legal, RR_TMP, NULL)
            self.add_group(legal, RR, allowed)
            if last:
                self.add_group(legal, RR_TOP, allowed)

    cdef void apply(
        self, const State* state, int action, const Input* sentence, State* result
    ) noexcept nogil:
        cdef Item* item = &result.top
        cdef const Item* left = &state.below.top
        result.shifted = action == self.first[SHIFT]
        if result.shifted:
            result.below = state
            result.depth += 1
            result.next += 1
            item.start = item.head = item.child[LEFT] = item.child[RIGHT] = state.next
            item.child_category[LEFT] = item.child_category[RIGHT] = NO_CATEGORY
            item.category = self.word_category
            if self.tag_column >= 0:
                item.category += sentence.symbols[state.next * sentence.columns + self.tag_column]
        elif action < self.first[GR]:
            result.below = state.below.below
            result.depth -= 1
            item.start = left.start
            item.head = left.head if action < self.first[SHIFT] else state.top.head
            item.child[LEFT], item.child_category[LEFT] = left.head, left.category
            item.child[RIGHT], item.child_category[RIGHT] = state.top.head, state.top.category
            item.category = self.category_of[action]
        elif action != self.first[GR]:
            item.category = self.category_of[action]

    cdef void atoms(self, const State* state, const Input* sentence, Atoms* atoms) noexcept nogil:
        # Figure 4, whose t, l and r are s0, s0.l and s0.r here.
        cdef const Item* s0 = &state.top
        cdef const Item* s1 = &state.below.top
        cdef const State* deeper = state.below.below
        expose(s0, atoms, S0, S0_LEFT, S0_RIGHT)
        expose(s1, atoms, S1, S1_LEFT, S1_RIGHT)
        atoms.token[S2], atoms.category[S2] = deeper.top.head, deeper.top.category
        atoms.token[S3], atoms.category[S3] = deeper.below.top.head, deeper.below.top.category
        atoms.token[Q0], atoms.token[S0_FIRST], atoms.token[S1_FIRST] = state.next, s0.start, s1.start
        atoms.token[S0_LAST] = state.next - 1 if state.depth else NO_TOKEN
        atoms.category[S0_LENGTH] = length_bucket(state.next - s0.start) if state.depth else NO_CATEGORY
        atoms.category[S1_LENGTH] = length_bucket(s0.start - s1.start) if state.depth > 1 else NO_CATEGORY

    cdef size_t result_capacity(self, const Input* sentence) noexcept nogil:
        return NODE * (2 * <size_t>sentence.length * self.longest_chain + 1) + sentence.length + 1

    cdef size_t write_result(self, const State* final, const Input* sentence, int32_t* result) noexcept nogil:
        """Unbinarize: drop temporary nodes, unfold unary chains, and list the phrases in pre-order."""
        # Read backwards, a derivation builds the phrases that start at one token outermost first.
        # So a counting sort by start gives pre-order.
        cdef int length = sentence.length
        cdef int32_t* place = result + self.result_capacity(sentence) - length - 1
        cdef int32_t* node
        cdef const State* state = final
        cdef int i, category = self.category_of[final.action]
        memset(place, 0, (length + 1) * sizeof(int32_t))
        while state.previous != NULL:
            i = self.category_of[state.action]
            place[state.top.start + 1] += self.chain_start[i + 1] - self.chain_start[i]
            state = state.previous

        # A ROOT with several children was kept as a label; any other is put back here.
        i = self.chain_start[category]
        if i == self.chain_start[category + 1] or self.chains[i] != 0:
            result[LABEL], result[START], result[END], result[HEAD] = 0, 0, length, final.top.head
            place[0] = 1
        for i in range(length):
            place[i + 1] += place[i]
        state = final
        while state.previous != NULL:
            category = self.category_of[state.action]
            for i in range(self.chain_start[category], self.chain_start[category + 1]):
                node = result + NODE * <size_t>place[state.top.start]
                node[LABEL], node[START], node[END] = self.chains[i], state.top.start, state.next
                node[HEAD] = state.top.head
                place[state.top.start] += 1
            state = state.previous
        return NODE * <size_t>place[length]

    cdef object build(self, Tokens tokens, const int32_t* result, size_t size, double score):
        cdef FlatTree flat = FlatTree.__new__(FlatTree)
        flat.tokens, flat.labels, flat.score = tokens, self.names, score
        flat.nodes = (<const char*>result)[:size * sizeof(int32_t)]
        return Tree(flat)
