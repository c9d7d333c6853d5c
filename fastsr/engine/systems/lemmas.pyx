"""Lemmatization as a transition system: each step gives the next word an edit that makes its lemma.

An edit sets the word's case, and replaces a beginning and an ending (Straka, 2018). It is legal only for a
word that has those, so most words choose among a few. Its oracle is the tagger's.
"""

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int32_t, uint64_t

from fastsr.engine.features.lexicon cimport ABSENT, RESERVED, UNKNOWN, Lexicon
from fastsr.engine.state cimport Actions, Atoms, Input, State, add_actions
from fastsr.engine.system cimport TransitionSystem
from fastsr.trees.sentence cimport Letters, Tokens, find_letters, hash_letters, letters_of, mixed, word_at

from array import array

CASES = {"lower": str.lower, "same": str, "title": str.capitalize, "upper": str.upper}

# The fields of the next word that a template may read as categories, which needs no table of token rows.
FIELDS = ("beginning", "ending", "tag", "xpos", "morph")
LONGEST_WORD = 64  # that edits are learned from

cdef enum:
    BEGINNING, ENDING, FIELD_COUNT = 5

cdef enum:
    RECENT_LEMMAS = 8192


cpdef str edited(str word, edit):
    """Apply a (case, old beginning, new beginning, old ending, new ending). The old parts count by length."""
    case, old_beginning, beginning, old_ending, ending = edit
    cdef str cased = word if case == "same" else word.lower() if case == "lower" else CASES[case](word)
    cdef Py_ssize_t start = len(<str>old_beginning), end = len(cased) - len(<str>old_ending)
    if start or end < len(cased) or beginning or ending:
        return (beginning + cased[start:end] + ending if start <= end else cased) or word
    return cased


def edit_order(edit):
    """In this order the edits of one ending are a range of actions, after those of any shorter one in it."""
    return edit[3][::-1], *edit


cdef int32_t[::1] shorter_affixes(list affixes, bint ending):
    """Link each symbol to that of the longest other affix that it implies. UNKNOWN stands for none."""
    symbols = {affix: symbol for symbol, affix in enumerate(affixes, RESERVED)}
    links = [UNKNOWN] * RESERVED
    for affix in affixes:
        shorter = affix[1:] if ending else affix[:len(affix) - 1]
        while shorter and shorter not in symbols:
            shorter = shorter[1:] if ending else shorter[:len(shorter) - 1]
        links.append(symbols[shorter] if shorter else UNKNOWN)
    return array("i", links)


cdef class KnownLemmas:
    """The lemmas of one tag in training. Rare words teach a network too little to keep it from non-words."""

    cdef dict lemmas  # by their spelling without marks
    cdef dict edits   # by old ending, each with its rank

    def __init__(self, list lemmas, list edits, str mark):
        """The edits that the tag had come commonest first."""
        self.lemmas = {lemma.replace(mark, "") if mark else lemma: lemma for lemma in reversed(lemmas)}
        self.edits = {}
        for rank, edit in enumerate(edits):
            self.edits.setdefault(edit[3], []).append((rank, edit))

    cdef str find(self, str word, str guess):
        """Return the guess if it is known, or else what the commonest edit makes that is. None if none is."""
        cdef str found = self.lemmas.get(guess)
        if found is not None or len(word) > LONGEST_WORD:
            return found
        cdef str lower = word.lower()
        cdef Py_ssize_t start, rank, best = PY_SSIZE_T_MAX
        for start in range(len(lower) + 1):
            for rank, edit in self.edits.get(lower[start:], ()):
                if rank < best and lower.startswith(edit[1]):
                    lemma = self.lemmas.get(edited(word, edit))
                    if lemma is not None:
                        found, best = lemma, rank
        return found


cdef class Lemmas(TransitionSystem):
    cdef readonly list edits
    cdef dict exceptions, known
    cdef object morphemes
    cdef int32_t[::1] shorter_beginning, shorter_ending  # per symbol
    cdef int32_t[::1] first, last                        # per ending: its range of actions
    cdef int32_t[::1] beginning_of                       # per action
    cdef int columns[FIELD_COUNT]
    cdef uint64_t recent_keys[RECENT_LEMMAS]  # a direct-mapped cache by word, tag and edit; the GIL guards it
    cdef list recent_lemmas

    def __init__(self, edits, dict exceptions, Lexicon lexicon, morphemes=None, dict known=None):
        """`exceptions` maps a word to its lemma under each tag, where no edit would make that.

        `morphemes` marks the parts of what an edit makes, if the treebank's lemmas have such marks. `known`
        maps a tag to its "lemmas", and to the numbers of its "edits".
        """
        self.morphemes = morphemes
        self.edits, self.exceptions = [tuple(edit) for edit in edits], exceptions
        self.actions, self.recent_lemmas = len(self.edits), [None] * RECENT_LEMMAS
        if self.edits != sorted(self.edits, key=edit_order):
            raise ValueError("the lemmas' edits are out of order")
        if all([edit[1] or edit[3] for edit in self.edits]):
            raise ValueError("the edits could leave a word with no legal action")
        self.known, mark = {}, morphemes and morphemes.mark
        for tag, seen in (known or {}).items():
            if not all([0 <= action < self.actions for action in seen["edits"]]):
                raise ValueError("a tag has an edit that the lemmas lack")
            self.known[tag] = KnownLemmas(seen["lemmas"], [self.edits[i] for i in seen["edits"]], mark)
        beginnings, endings = [lexicon.vocabularies.get(field) for field in FIELDS[:2]]
        if beginnings is None or endings is None or not all([0 < len(x) <= 64 for x in beginnings + endings]):
            raise ValueError("the lemmas' beginnings or endings are missing, empty or too long")
        self.shorter_beginning = shorter_affixes(beginnings, False)
        self.shorter_ending = shorter_affixes(endings, True)
        beginning_symbol, ending_symbol = [
            {affix: symbol for symbol, affix in enumerate(affixes, RESERVED)} | {"": UNKNOWN}
            for affixes in (beginnings, endings)
        ]
        self.first, self.last = [array("i", [0]) * (RESERVED + len(endings)) for _ in range(2)]
        self.beginning_of = array("i", [0]) * self.actions
        for action, (_, beginning, _, ending, _) in enumerate(self.edits):
            if beginning not in beginning_symbol or ending not in ending_symbol:
                raise ValueError("an edit replaces something that has no symbol")
            symbol, self.beginning_of[action] = ending_symbol[ending], beginning_symbol[beginning]
            if not self.last[symbol]:
                self.first[symbol] = action
            self.last[symbol] = action + 1

        self.token_addresses, self.category_addresses = ("q0",), {}
        for i, field in enumerate(FIELDS):
            self.columns[i] = lexicon.column(field)
            self.category_addresses[f"q0:{field}"] = (field, lexicon.sizes.get(field, RESERVED))

    cdef bint is_needed(self, Tokens tokens) except -1:
        return tokens.lemmas is None or None in tokens.lemmas

    cdef int steps(self, const Input* sentence) noexcept nogil:
        return sentence.length

    cdef void legal(self, const State* state, const Input* sentence, Actions* legal) noexcept nogil:
        cdef const int32_t* symbols = sentence.symbols + state.next * sentence.columns
        self.add_edits(legal, symbols[self.columns[BEGINNING]], symbols[self.columns[ENDING]])

    cdef void add_edits(self, Actions* legal, int beginning, int ending) noexcept nogil:
        cdef int action, found
        if ending != UNKNOWN:
            self.add_edits(legal, beginning, self.shorter_ending[ending])
        for action in range(self.first[ending], self.last[ending]):
            found = beginning
            while found != self.beginning_of[action] and found != UNKNOWN:
                found = self.shorter_beginning[found]
            if found == self.beginning_of[action]:
                add_actions(legal, action, action + 1)

    cdef void apply(
        self, const State* state, int action, const Input* sentence, State* result
    ) noexcept nogil:
        result.next += 1

    cdef void atoms(self, const State* state, const Input* sentence, Atoms* atoms) noexcept nogil:
        cdef const int32_t* symbols = sentence.symbols + state.next * sentence.columns
        cdef int i
        atoms.token[0] = state.next
        for i in range(FIELD_COUNT):
            atoms.category[i] = symbols[self.columns[i]] if self.columns[i] >= 0 else ABSENT

    cdef size_t result_capacity(self, const Input* sentence) noexcept nogil:
        return sentence.length

    cdef size_t write_result(self, const State* final, const Input* sentence, int32_t* result) noexcept nogil:
        cdef const State* state = final
        while state.previous != NULL:
            result[state.next - 1] = state.action
            state = state.previous
        return sentence.length

    cdef object build(self, Tokens tokens, const int32_t* result, size_t size, double score):
        """Return the tokens with their missing lemmas filled in."""
        cdef list lemmas = [None] * len(tokens) if tokens.lemmas is None else tokens.lemmas[:]
        cdef size_t i
        for i in range(size):
            if lemmas[i] is None:
                lemmas[i] = self.lemma(tokens, i, result[i])
        tokens = tokens.retagged(tokens.tags, tokens.xpos, tokens.morph)
        tokens.lemmas = lemmas
        return tokens

    cdef str lemma(self, Tokens tokens, Py_ssize_t i, int action):
        cdef str tag = tokens.tags and tokens.tags[i] or ""
        cdef Letters letters
        find_letters(tokens, i, &letters)
        cdef uint64_t key = mixed(hash_letters(letters) + 3 * hash_letters(letters_of(tag)) + action)
        if self.recent_keys[key % RECENT_LEMMAS] == key:
            return self.recent_lemmas[key % RECENT_LEMMAS]
        word = word_at(tokens, i)
        lemma = self.made(word, tag, action)
        if len(word) <= LONGEST_WORD:
            self.recent_keys[key % RECENT_LEMMAS], self.recent_lemmas[key % RECENT_LEMMAS] = key, lemma
        return lemma

    cdef str made(self, str word, str tag, int action):
        by_tag = self.exceptions.get(word)
        if by_tag is not None and (<dict>by_tag).get(tag):
            return by_tag[tag]
        cdef str guess = edited(word, self.edits[action])
        cdef KnownLemmas known = self.known.get(tag)
        cdef str lemma = None if known is None else known.find(word, guess)
        return lemma or (guess if self.morphemes is None else self.morphemes.marked(guess, tag))
