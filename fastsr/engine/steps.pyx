"""One stage in a parse: what it reads from earlier stages, and its share of the work on a batch."""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from fastsr.engine.features.lexicon cimport ABSENT, MISSING, Lexicon
from fastsr.engine.memory cimport Buffer
from fastsr.engine.search cimport check_interrupt
from fastsr.engine.state cimport Input, Phrase
from fastsr.engine.system cimport TransitionSystem
from fastsr.trees.sentence cimport Tokens, word_count

from array import array

from fastsr.engine.systems.tagging import spell_analyses

cdef enum:
    WORK_BETWEEN_SIGNAL_CHECKS = 20000  # in tokens times the beam's width


@cython.final
cdef class Step:
    """A stage, ready to run. It never changes, so threads and pipelines share it."""

    def __init__(
        self, TransitionSystem system, Lexicon lexicon, scorer, Product product, Side side, Step tagger=None,
        Step tree=None,
    ):
        """`scorer` makes a fresh scorer from a thread's Encoding, or from None without an encoder."""
        self.system, self.lexicon, self.scorer, self.product = system, lexicon, scorer, product
        self.side, self.tagger, self.tree = side, tagger, tree
        if tagger is not None:
            analyses = tagger.system.analyses
            if tagger.side != side:  # The tags of a constituency tree are CoNLL-U's XPOS.
                analyses = [(None, tag, {}) for tag, _, _ in analyses]
            self.analysis_symbols = lexicon.symbols_of(spell_analyses(analyses))
            for column, field in enumerate(lexicon.fields):
                if tagger.side != side and field != "xpos":
                    self.analysis_symbols[<Py_ssize_t>column::lexicon.columns] = ABSENT
        if tree is not None:
            numbers = {label: i for i, label in enumerate(system.names)}
            self.labels = array("i", [numbers.get(label, 0) for label in tree.system.names])


@cython.final
cdef class Work:
    """One step's input and results for one batch."""

    def __init__(self, Step step, Work previous, Work tagger, Work tree, int width, int kbest):
        self.step, self.width, self.kbest = step, width, kbest
        self.previous, self.tagger, self.tree = previous, tagger, tree
        self.symbols, self.outcomes, self.results, self.output = Buffer(), Buffer(), Buffer(), Buffer()
        self.phrases = None if tree is None else Buffer()

    cdef int32_t* add(self, Tokens tokens, size_t index, size_t token, bint lacks_morph) except NULL:
        """Take a sentence's tags, and return its rows of symbols, whose spelled columns are still to fill."""
        cdef size_t columns = self.step.lexicon.columns, size = (token + word_count(tokens)) * columns
        cdef int32_t* symbols = <int32_t*>self.symbols.reserve(size * sizeof(int32_t)) + token * columns
        (<Outcome*>self.outcomes.reserve((index + 1) * sizeof(Outcome)))[index] = Outcome(True, 0, 0)
        self.step.lexicon.encode_tags(tokens, symbols, lacks_morph)
        return symbols

    cdef int skip(self, size_t index) except -1:
        (<Outcome*>self.outcomes.reserve((index + 1) * sizeof(Outcome)))[index] = Outcome(False, 0, 0)
        return 0

    cdef const Outcome* outcome(self, size_t index) noexcept nogil:
        return <Outcome*>self.outcomes.data + index

    cdef int run(self, const Input* sentences, size_t count, const bint* cancelled) except -1 nogil:
        """After the earlier steps, take the whole batch at once, while this network is in the cache."""
        cdef Outcome* outcome
        cdef Input sentence
        cdef size_t i
        cdef int rank
        if self.previous is not None:
            self.previous.run(sentences, count, cancelled)
        self.prepare(sentences, count)
        for i in range(count):
            outcome = <Outcome*>self.outcomes.data + i
            if not outcome.needed:
                continue
            sentence, outcome.first = self.own(sentences[i]), self.result_count
            sentence.ahead = sentences[i + 1].length if i + 1 < count and outcome[1].needed else 0
            if self.tree is None:
                self.derive(&sentence, cancelled)
            else:
                for rank in range(self.tree.outcome(i).count):
                    self.read_tree(self.tree.outcome(i).first + rank, &sentence)
                    self.derive(&sentence, cancelled)
            outcome.count = self.result_count - outcome.first
        self.search.arena.trim()
        return 0

    cdef inline Input own(self, Input sentence) noexcept nogil:
        """Give a sentence the symbols of this step's lexicon."""
        sentence.columns = self.step.lexicon.columns
        sentence.symbols = <int32_t*>self.symbols.data + sentence.token * sentence.columns
        return sentence

    cdef void prepare(self, const Input* sentences, size_t count) noexcept nogil:
        """Complete the symbols, and show the scorer each run of sentences that need this step."""
        cdef size_t i, tokens = 0
        cdef Input first
        for i in range(count):
            if not self.outcome(i).needed:
                continue
            self.fill_tags(i, self.own(sentences[i]))
            if not tokens:
                first = self.own(sentences[i])
            tokens += sentences[i].length
            if i + 1 == count or not self.outcome(i + 1).needed:
                self.search.scorer.prepare(first.symbols, tokens, first.columns)
                tokens = 0

    cdef void fill_tags(self, size_t index, Input sentence) noexcept nogil:
        """Give each symbol that the input left missing the tagger's, or else none."""
        cdef int i, column, columns = sentence.columns
        cdef int32_t* symbols = sentence.symbols
        if self.tagger is None or not self.tagger.outcome(index).needed:
            for i in range(sentence.length * columns):
                symbols[i] = max(symbols[i], <int32_t>ABSENT)
            return
        cdef const Result* result = <Result*>self.tagger.results.data + self.tagger.outcome(index).first
        cdef const int32_t* analyses = <int32_t*>self.tagger.output.data + result.start
        for i in range(sentence.length):
            for column in range(columns):
                if symbols[i * columns + column] == MISSING:
                    symbols[i * columns + column] = self.step.analysis_symbols[analyses[i] * columns + column]

    cdef int read_tree(self, size_t result, Input* sentence) except -1 nogil:
        cdef const Result* tree = <Result*>self.tree.results.data + result
        cdef size_t size = tree.size * sizeof(int32_t)
        cdef Phrase* phrases = <Phrase*>self.phrases.reserve(size)
        cdef int i
        memcpy(phrases, <int32_t*>self.tree.output.data + tree.start, size)
        sentence.phrases, sentence.phrase_count = phrases, size // sizeof(Phrase)
        for i in range(sentence.phrase_count):
            phrases[i].label = self.step.labels[phrases[i].label]
        return 0

    cdef int derive(self, const Input* sentence, const bint* cancelled) except -1 nogil:
        """Search one sentence, and append its best results."""
        cdef size_t size, capacity = self.step.system.result_capacity(sentence)
        cdef int i, found = min(self.kbest, self.search.run(sentence, self.width, cancelled))
        cdef Result* results = <Result*>self.results.reserve((self.result_count + found) * sizeof(Result))
        cdef int32_t* output
        for i in range(found):
            output = <int32_t*>self.output.reserve((self.output_size + capacity) * sizeof(int32_t))
            size = self.step.system.write_result(&self.search.finals[i], sentence, output + self.output_size)
            results[self.result_count + i] = Result(self.output_size, size, self.search.finals[i].score)
            self.output_size += size
        self.result_count += found

        # Let Ctrl-C stop many sentences, each too short for the search to look.
        self.unchecked += <size_t>sentence.length * self.width
        if self.unchecked > WORK_BETWEEN_SIGNAL_CHECKS:
            self.unchecked = 0
            check_interrupt(cancelled)
        return 0

    cdef object build(self, Tokens tokens, size_t index, int rank):
        """Make the object for a sentence's result of this rank, or its last."""
        cdef const Outcome* outcome = self.outcome(index)
        cdef const Result* result = <Result*>self.results.data + outcome.first + min(rank, outcome.count - 1)
        return self.step.system.build(
            tokens, <int32_t*>self.output.data + result.start, result.size, result.score
        )
