"""Function tags as a transition system: each step labels the next phrase of a finished tree, in pre-order.

An action is a phrase label with a set of function tags, and is legal for phrases of that label. The stack
holds the phrases above the next one, so that features can see what they were given.
"""

from libc.stdint cimport int32_t

from fastsr.engine.state cimport (
    NO_CATEGORY, NO_TOKEN, Actions, Atoms, Input, Phrase, State, add_actions, add_common, length_bucket
)
from fastsr.engine.system cimport LENGTH_BUCKETS, Oracle, TransitionSystem
from fastsr.trees.sentence cimport Tokens

from array import array

# The token addresses, and then the categories.
cdef enum:
    HEAD, FIRST, LAST, PARENT_HEAD, LAST_CHILD_HEAD

cdef enum:
    LABEL, CHILD_LABEL, RIGHT_LABEL, PARENT, GRANDPARENT, LEFT, LENGTH, PLACE

# Where a phrase lies from its parent's head.
cdef enum:
    BEFORE_HEAD = 1
    OVER_HEAD, JUST_AFTER_HEAD, AFTER_HEAD, PLACES

cdef enum:
    PHRASE_SIZE = 4


cdef inline int first_from(const Input* sentence, int low, int token) noexcept nogil:
    """Find the first phrase from `low` on that starts at or after a token."""
    cdef int middle, high = sentence.phrase_count
    while low < high:
        middle = (low + high) // 2
        if sentence.phrases[middle].start < token:
            low = middle + 1
        else:
            high = middle
    return low


cdef class Functions(TransitionSystem):
    """A stack item's `start` is its phrase's row, and its `category` the action that labelled it, from 1.

    `front.category` is likewise that of the phrase just left of the next, under the same parent.
    """

    cdef readonly list choices, names
    cdef list tags           # per action
    cdef int32_t[::1] first  # per label, counted from 1: its first action

    def __init__(self, choices):
        """Take sorted (label, function tags) pairs. Action 0 leaves a phrase of any other label bare."""
        self.choices = [(label, tuple(tags)) for label, tags in choices]
        if self.choices != sorted(self.choices):
            raise ValueError("the function tags are out of order")
        self.tags, self.actions = [(), *[tags for _, tags in self.choices]], len(self.choices) + 1
        starts = {}
        for action, (label, _) in enumerate(self.choices, 1):
            starts.setdefault(label, action)
        self.names = [None, *starts]
        self.first = array("i", [0, *starts.values(), self.actions])
        self.token_addresses = ("p", "p.first", "p.last", "p.parent", "p.child")
        self.category_addresses = {
            **{f"{phrase}:label": ("label", len(self.names)) for phrase in ("p", "p.child", "p.right")},
            **{f"p.{phrase}:choice": ("choice", self.actions + 1) for phrase in ("parent", "above", "left")},
            "p:length": ("length", LENGTH_BUCKETS),
            "p:place": ("place", PLACES),
        }

    cdef int steps(self, const Input* sentence) noexcept nogil:
        return sentence.phrase_count

    cdef void legal(self, const State* state, const Input* sentence, Actions* legal) noexcept nogil:
        cdef int label = sentence.phrases[state.next].label
        add_actions(legal, self.first[label], self.first[label + 1])

    cdef void apply(
        self, const State* state, int action, const Input* sentence, State* result
    ) noexcept nogil:
        result.below, result.top.start, result.top.category = state, state.next, action + 1
        result.depth += 1
        result.next += 1
        result.front.category = NO_CATEGORY
        if result.next == sentence.phrase_count:
            return
        cdef int start = sentence.phrases[result.next].start
        while result.depth and sentence.phrases[result.top.start].end <= start:
            result.front.category = result.top.category
            result.top, result.below = result.below.top, result.below.below
            result.depth -= 1

    cdef void atoms(self, const State* state, const Input* sentence, Atoms* atoms) noexcept nogil:
        cdef const Phrase* phrase = &sentence.phrases[state.next]
        cdef const Phrase* parent = &sentence.phrases[state.top.start] if state.depth else phrase
        cdef int right = first_from(sentence, state.next + 1, phrase.end)
        cdef int child = state.next + 1, after = child
        while after < right:
            child, after = after, first_from(sentence, after + 1, sentence.phrases[after].end)
        atoms.token[HEAD], atoms.token[FIRST], atoms.token[LAST] = phrase.head, phrase.start, phrase.end - 1
        atoms.token[PARENT_HEAD], atoms.token[LAST_CHILD_HEAD] = parent.head, NO_TOKEN
        atoms.category[LABEL] = phrase.label
        atoms.category[CHILD_LABEL] = atoms.category[RIGHT_LABEL] = NO_CATEGORY
        if child < right:
            atoms.token[LAST_CHILD_HEAD] = sentence.phrases[child].head
            atoms.category[CHILD_LABEL] = sentence.phrases[child].label
        if right < sentence.phrase_count and sentence.phrases[right].start < parent.end:
            atoms.category[RIGHT_LABEL] = sentence.phrases[right].label
        atoms.category[PARENT], atoms.category[GRANDPARENT] = state.top.category, state.below.top.category
        atoms.category[LEFT] = state.front.category
        atoms.category[LENGTH] = length_bucket(phrase.end - phrase.start)
        if phrase.end <= parent.head:
            atoms.category[PLACE] = BEFORE_HEAD
        elif phrase.start <= parent.head:
            atoms.category[PLACE] = OVER_HEAD
        else:
            atoms.category[PLACE] = JUST_AFTER_HEAD if phrase.start == parent.head + 1 else AFTER_HEAD

    cdef size_t result_capacity(self, const Input* sentence) noexcept nogil:
        return sentence.phrase_count

    cdef size_t write_result(self, const State* final, const Input* sentence, int32_t* result) noexcept nogil:
        cdef const State* state = final
        while state.previous != NULL:
            result[state.next - 1] = state.action
            state = state.previous
        return sentence.phrase_count

    cdef object build(self, Tokens tokens, const int32_t* result, size_t size, double score):
        """List each phrase's function tags."""
        cdef size_t i
        return [self.tags[result[i]] for i in range(size)]


cdef class FunctionOracle(Oracle):
    """The gold table holds the count of phrases, the phrases, and then the action of each or -1."""

    cdef dict labels, actions

    def __init__(self, Functions system):
        self.labels = {label: i for i, label in enumerate(system.names)}
        self.actions = {choice: action for action, choice in enumerate(system.choices, 1)}

    def encode(self, phrases, int length):
        """Take each phrase's (label, start, end, head, function tags), in pre-order."""
        table = [len(phrases)]
        for label, start, end, head, _ in phrases:
            table += (self.labels.get(label, 0), start, end, head)
        return array("i", table + [self.actions.get((row[0], row[4]), -1) for row in phrases])

    cdef void present(self, const int32_t* gold, Input* sentence) noexcept nogil:
        sentence.phrase_count, sentence.phrases = gold[0], <const Phrase*>(gold + 1)

    cdef void best(
        self, const State* state, const Input* sentence, const int32_t* gold, const Actions* legal,
        Actions* best,
    ) noexcept nogil:
        cdef int action = gold[1 + PHRASE_SIZE * sentence.phrase_count + state.next]
        add_common(best, legal, action, action + 1)
