"""Tagging as a transition system: each step gives the next word one of the analyses seen in training.

So the tagger shares the parser's features, network, kernels, search and trainer.
"""

from libc.stdint cimport int32_t

from fastsr.engine.features.lexicon cimport RESERVED, Lexicon
from fastsr.engine.state cimport Actions, Atoms, Input, State, add_actions, add_common
from fastsr.engine.system cimport Oracle, TransitionSystem
from fastsr.trees.sentence cimport Tokens, make_tokens

from array import array

# The parts of an analysis. A tagger's lexicon has a column for each, which carries what the input gives.
PARTS = ("tag", "xpos", "morph")


def spell_analyses(analyses):
    """Spell (tag, xpos, morph) analyses as one sentence, for a lexicon to encode."""
    tags, xpos, morph = map(list, zip(*analyses))
    cdef Tokens tokens = make_tokens(["_"] * len(tags), tags, morph)
    tokens.xpos = xpos
    return tokens


cdef class Tagging(TransitionSystem):
    def __init__(self, analyses, Lexicon lexicon):
        self.analyses, self.actions = list(analyses), len(analyses)
        columns = [lexicon.fields.index(part) for part in PARTS]
        self.columns[0], self.columns[1], self.columns[2] = columns
        self.symbols = lexicon.symbols_of(spell_analyses(analyses))
        tags = [(tag, xpos) for tag, xpos, _ in analyses]
        self.same_tags_until = array("i", range(1, self.actions + 1))
        for action in reversed(range(self.actions - 1)):
            if tags[action] == tags[action + 1]:
                self.same_tags_until[action] = self.same_tags_until[action + 1]
        self.has_xpos = any([xpos is not None for _, xpos in tags])
        self.has_morph = any([morph for _, _, morph in analyses])
        self.bare = {(tag, xpos) for tag, xpos, morph in analyses if not morph}
        self.token_addresses = ("q0",)
        self.category_addresses = {
            f"{item}:analysis": ("analysis", self.actions + 1) for item in ("s0", "s1")
        }

    cdef bint lacks_tags(self, Tokens tokens) except -1:
        return has_gaps(tokens.tags) or (self.has_xpos and has_gaps(tokens.xpos))

    cdef bint lacks_morph(self, Tokens tokens) except -1:
        """A sentence may truly have no attributes, if each of its tags can do without."""
        if not self.has_morph or tokens.morph is not None:
            return False
        if self.lacks_tags(tokens):
            return True
        return not self.bare.issuperset(
            zip(tokens.tags, tokens.xpos if self.has_xpos else [None] * len(tokens))
        )

    cdef bint is_needed(self, Tokens tokens) except -1:
        return self.lacks_tags(tokens) or self.lacks_morph(tokens)

    cdef int steps(self, const Input* sentence) noexcept nogil:
        return sentence.length

    cdef void legal(self, const State* state, const Input* sentence, Actions* legal) noexcept nogil:
        """Allow the analyses that agree with what is given; failing that, with as much of it as any does."""
        cdef const int32_t* symbols = sentence.symbols + state.next * sentence.columns
        cdef int given[PART_COUNT]
        cdef int action, end, own, part, parts = 0
        cdef bint agrees
        for part in range(PART_COUNT):
            given[part] = symbols[self.columns[part]]
            if given[part] >= RESERVED:
                parts = part + 1
        while parts and not legal.size:
            action = 0
            while action < self.actions:
                end = action + 1 if parts == PART_COUNT else self.same_tags_until[action]
                agrees = True
                for part in range(parts):
                    own = self.symbols[action * sentence.columns + self.columns[part]]
                    agrees &= given[part] < RESERVED or given[part] == own
                if agrees:
                    add_actions(legal, action, end)
                action = end
            parts -= 1
        if not legal.size:
            add_actions(legal, 0, self.actions)

    cdef void apply(
        self, const State* state, int action, const Input* sentence, State* result
    ) noexcept nogil:
        result.below, result.top.category = state, action + 1
        result.depth += 1
        result.next += 1

    cdef void atoms(self, const State* state, const Input* sentence, Atoms* atoms) noexcept nogil:
        atoms.token[0] = state.next
        atoms.category[0], atoms.category[1] = state.top.category, state.below.top.category

    cdef size_t result_capacity(self, const Input* sentence) noexcept nogil:
        return sentence.length

    cdef size_t write_result(self, const State* final, const Input* sentence, int32_t* result) noexcept nogil:
        cdef const State* state = final
        while state.previous != NULL:
            result[state.next - 1] = state.action
            state = state.previous
        return sentence.length

    cdef object build(self, Tokens tokens, const int32_t* result, size_t size, double score):
        """Return the tokens with their missing parts filled in."""
        cdef list tags = filled(tokens.tags, self.analyses, 0, result, size)
        cdef list xpos = filled(tokens.xpos, self.analyses, 1, result, size)
        cdef list morph = tokens.morph
        cdef size_t i
        if morph is None:
            morph = filled(None, self.analyses, 2, result, size)
        elif tokens.tags is None or None in tokens.tags:
            morph = [
                morph[i] or ({} if tokens.tags and tokens.tags[i] else self.analyses[result[i]][2])
                for i in range(size)
            ]
        return tokens.retagged(tags, xpos, morph)


cdef bint has_gaps(list values) noexcept:
    if values is None:
        return True
    for value in values:
        if value is None:
            return True
    return False


cdef list filled(list given, list analyses, int part, const int32_t* result, size_t size):
    cdef size_t i
    if given is not None:
        return [(<tuple>analyses[result[i]])[part] if given[i] is None else given[i] for i in range(size)]
    for i in range(size):
        if (<tuple>analyses[result[i]])[part]:
            return [(<tuple>analyses[result[i]])[part] for i in range(size)]
    return None


cdef class TaggingOracle(Oracle):
    """Gold is one action per word, or -1 for none. It is best whatever came before, so this is dynamic."""

    def encode(self, actions, int length):
        import numpy as np

        return np.array(actions, np.int32).reshape(length, 1)

    cdef void best(
        self, const State* state, const Input* sentence, const int32_t* gold, const Actions* legal,
        Actions* best,
    ) noexcept nogil:
        add_common(best, legal, gold[state.next], gold[state.next] + 1)
