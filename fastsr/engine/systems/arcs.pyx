"""What the dependency systems share: SHIFT, RIGHT, the features of a partial tree, and the gold table.

The root lies under the stack. LEFT never pops it, and RIGHT onto it needs an empty buffer, so every parse
has exactly one root.
"""

from libc.stdint cimport int32_t

from fastsr.engine.state cimport (
    CHILDREN, NO_CATEGORY, NO_TOKEN, Actions, Atoms, Input, Item, State, add_actions, add_common, clear_item,
    length_bucket,
)
from fastsr.engine.system cimport LENGTH_BUCKETS, Oracle, TransitionSystem
from fastsr.trees.sentence cimport Tokens

from array import array

from fastsr.trees.dependency import DependencyTree
from fastsr.trees.projectivize import lower

# Indices of Item.child: the leftmost two, the rightmost two, and the rightmost one's leftmost.
cdef enum:
    L1, L2, R1, R2, R1_L1

cdef enum:
    VALENCIES = 4  # none, one, two, or more dependents on one side
    MOST_ROLES = 30
    HAS_CHILDREN = 1 << MOST_ROLES

# The addresses. Each of the three items is followed by its children.
cdef enum:
    S0 = 0
    S1 = 1 + CHILDREN
    Q0 = 2 * (1 + CHILDREN)
    S2 = 3 * (1 + CHILDREN)
    S3

cdef enum:
    S0_DISTANCE = S2
    S1_DISTANCE


cdef inline void expose(const Item* item, Atoms* atoms, int place) noexcept nogil:
    cdef int i
    atoms.token[place] = item.head
    atoms.category[place] = VALENCIES * item.left_valency + item.right_valency
    for i in range(CHILDREN):
        atoms.token[place + 1 + i], atoms.category[place + 1 + i] = item.child[i], item.child_category[i]


cdef class ArcSystem(TransitionSystem):
    def __init__(self, relations, root_relations, single=(), childless=()):
        """Take (label, mark) pairs, where the mark of a lifted arc is its original head's label.

        A word takes at most one dependent from each group of labels in `single`, and a word that hangs by a
        label in `childless` has no dependents.
        """
        self.relations, self.root_relations = list(relations), list(root_relations)
        if not self.relations or not self.root_relations:
            raise ValueError("the labels could leave a state with no legal action")
        self.shift = len(self.relations)
        self.right = self.shift + 1
        self.root = self.right + len(self.relations)
        self.actions = self.root + len(self.root_relations)
        self.names = [label for label, _ in self.relations + self.root_relations]
        self.lifted = array("i", [mark is not None for _, mark in self.relations + self.root_relations])
        self.lowering = [
            (label, None if mark in childless else mark)
            for label, mark in self.relations + self.root_relations
        ]
        self.group_of = {label: i for i, group in enumerate(single) for label in group}
        if len(single) > MOST_ROLES:
            raise ValueError("too many groups of relations are limited")
        roles = [
            sum([1 << i for i, group in enumerate(single) if label in group and mark is None])
            + HAS_CHILDREN * (label in childless)
            for label, mark in self.relations
        ]
        if all(roles):
            raise ValueError("the labels could leave a state with no legal action")
        self.roles, self.limited = array("i", roles), array("i", [i for i, role in enumerate(roles) if role])

        tokens, self.category_addresses = [], {}
        for item in ("s0", "s1", "q0"):
            children = [f"{item}.{child}" for child in ("l1", "l2", "r1", "r2", "r1.l1")]
            tokens += [item, *children]
            self.category_addresses[f"{item}:valency"] = ("valency", VALENCIES * VALENCIES)
            for child in children:
                self.category_addresses[f"{child}:relation"] = ("relation", len(self.relations) + 1)
        self.token_addresses = (*tokens, "s2", "s3")
        for item in ("s0", "s1"):
            self.category_addresses[f"{item}:distance"] = ("distance", LENGTH_BUCKETS)

    cdef int steps(self, const Input* sentence) noexcept nogil:
        return 2 * sentence.length

    cdef void add_relations(
        self, Actions* legal, int first, const Item* head, const Item* dependent
    ) noexcept nogil:
        """Add the arcs between two items that their dependents so far allow. Actions count from `first`."""
        cdef int i, start = first, barred = head.roles
        if dependent.left_valency or dependent.right_valency:
            barred |= HAS_CHILDREN
        for i in range(self.limited.shape[0]):
            if self.roles[self.limited[i]] & barred:
                add_actions(legal, start, first + self.limited[i])
                start = first + self.limited[i] + 1
        add_actions(legal, start, first + self.shift)

    cdef void add_shift_and_right(
        self, const State* state, const Input* sentence, Actions* legal
    ) noexcept nogil:
        if state.next < sentence.length:
            add_actions(legal, self.shift, self.right)
        if state.depth > 1:
            self.add_relations(legal, self.right, &state.below.top, &state.top)
        elif state.next == sentence.length:
            add_actions(legal, self.root, self.actions)

    cdef void push(self, const State* state, State* result) noexcept nogil:
        result.below, result.top, result.dependent = state, state.front, NO_TOKEN
        result.depth += 1
        result.next += 1
        clear_item(&result.front, result.next)

    cdef void attach_right(self, const State* state, int action, State* result) noexcept nogil:
        """Pop s0 as the rightmost dependent of s1, or of the root."""
        cdef Item* head = &result.top
        result.top, result.below = state.below.top, state.below.below
        result.depth -= 1
        result.dependent, result.governor = state.top.head, head.head
        if action >= self.root:
            return
        head.child[R2], head.child_category[R2] = head.child[R1], head.child_category[R1]
        head.child[R1], head.child_category[R1] = state.top.head, action - self.right + 1
        head.child[R1_L1], head.child_category[R1_L1] = state.top.child[L1], state.top.child_category[L1]
        head.roles |= self.roles[action - self.right] & ~HAS_CHILDREN
        head.right_valency = min(head.right_valency + 1, VALENCIES - 1)

    cdef void attach_left(self, const Item* dependent, Item* head, int action, State* result) noexcept nogil:
        result.dependent, result.governor = dependent.head, head.head
        head.start = dependent.start
        head.child[L2], head.child_category[L2] = head.child[L1], head.child_category[L1]
        head.child[L1], head.child_category[L1] = dependent.head, action + 1
        head.roles |= self.roles[action] & ~HAS_CHILDREN
        head.left_valency = min(head.left_valency + 1, VALENCIES - 1)

    cdef void atoms(self, const State* state, const Input* sentence, Atoms* atoms) noexcept nogil:
        cdef const Item* s0 = &state.top
        cdef const Item* s1 = &state.below.top
        cdef const State* deeper = state.below.below
        expose(s0, atoms, S0)
        expose(s1, atoms, S1)
        expose(&state.front, atoms, Q0)
        atoms.token[S2], atoms.token[S3] = deeper.top.head, deeper.below.top.head
        atoms.category[S0_DISTANCE] = length_bucket(state.next - s0.head) if state.depth else NO_CATEGORY
        atoms.category[S1_DISTANCE] = length_bucket(s0.head - s1.head) if state.depth > 1 else NO_CATEGORY

    cdef size_t result_capacity(self, const Input* sentence) noexcept nogil:
        return 2 * sentence.length

    cdef size_t write_result(self, const State* final, const Input* sentence, int32_t* result) noexcept nogil:
        """Write each token's head, counted from 1, and then each token's relation."""
        cdef const State* state = final
        cdef int length = sentence.length
        while state.previous != NULL:
            if state.action != self.shift:
                result[state.dependent] = state.governor + 1
                result[length + state.dependent] = state.action - self.right * (state.action > self.shift)
            state = state.previous
        return 2 * length

    cdef object build(self, Tokens tokens, const int32_t* result, size_t size, double score):
        cdef size_t i, length = size // 2
        cdef const int32_t* relations = result + length
        heads = [result[i] for i in range(length)]
        for i in range(length):
            if self.lifted[relations[i]]:
                heads = lower(heads, [self.lowering[relations[i]] for i in range(length)])
                return DependencyTree(tokens, heads, self.single_labels(heads, relations), score)
        return DependencyTree(tokens, heads, [self.names[relations[i]] for i in range(length)], score)

    cdef list single_labels(self, list heads, const int32_t* relations):
        """No move knows a lifted word's true head. If its role there is taken, it becomes a plain `dep`."""
        cdef Py_ssize_t i
        labels, taken = [self.names[relations[i]] for i in range(len(heads))], set()
        for lifted in (False, True):
            for i, label in enumerate(labels):
                if self.lifted[relations[i]] == lifted and label in self.group_of:
                    role = heads[i], self.group_of[label]
                    labels[i] = "dep" if role in taken else label
                    taken.add(role)
        return labels


cdef class ArcOracle(Oracle):
    def __init__(self, ArcSystem system):
        self.system = system

    def encode(self, arcs, int length):
        """Tabulate a projective tree, given as each token's (head from 1, relation)."""
        import numpy as np

        table = np.full((length, COLUMNS), NO_TOKEN, np.int32)
        cdef int32_t[:, ::1] gold = table
        cdef int token, governor
        for token, (head, relation) in enumerate(arcs):
            gold[token, GOVERNOR] = governor = head - 1
            relations = self.system.relations if head else self.system.root_relations
            gold[token, RELATION] = relations.index(relation)
            if head:
                gold[token, SIBLING] = gold[governor, LAST_DEPENDENT]
                gold[governor, LAST_DEPENDENT] = token
        return table

    cdef void add_gold(self, Actions* best, const Actions* legal, int action) noexcept nogil:
        """Add a gold action, or if its relation is ruled out, the same arc under any other."""
        cdef int size = best.size
        add_common(best, legal, action, action + 1)
        if best.size == size and action < self.system.shift:
            add_common(best, legal, 0, self.system.shift)
        elif best.size == size:
            add_common(best, legal, self.system.right, self.system.root)

    cdef int right_action(self, const int32_t* row) noexcept nogil:
        return (self.system.root if row[GOVERNOR] == NO_TOKEN else self.system.right) + row[RELATION]
