"""The compiled search against plain Python searches over a naive float64 network."""

import heapq
import random
from itertools import count

import pytest
import toy
from stepping import feature_symbols, forward, variant, with_random_weights

import fastsr
from fastsr.engine.configuration import Configuration
from fastsr.trees.tree import tokens_of


@pytest.fixture(params=["toy_model", "toy_dependency_model"])
def parser(request):
    parser = with_random_weights(fastsr.Parser(request.getfixturevalue(request.param)), seed=0, spread=0.5)
    return variant(parser, dense=True)


class Reference:
    def __init__(self, parser, words):
        self.stage, self.tokens = parser._file.model.parser, tokens_of(parser.parse(words))
        self.symbols = self.stage.design.lexicon.encode([self.tokens])
        self.initial = Configuration(self.stage.design.system, self.symbols)

    def moves(self, configuration):
        """List each legal action after its log-probability."""
        legal, features = (
            configuration.legal(),
            feature_symbols(self.stage.design, configuration, self.symbols),
        )
        return list(
            zip(forward(self.stage.design, self.stage.weights, features, legal)[1], legal, strict=True)
        )

    def assert_found(self, tree, score, final):
        assert tree.to_dict() | {"score": 0.0} == final.result(self.tokens).to_dict()
        assert tree.score == pytest.approx(score, abs=5e-3)


def test_a_beam_of_1_is_greedy_search(parser):
    for words in [["cat"], *toy.sentences(20)]:
        reference = Reference(parser, words)
        total, configuration = 0.0, reference.initial
        while not configuration.final:
            score, action = max(reference.moves(configuration))
            total, configuration = total + score, configuration.after(action)
        reference.assert_found(parser.parse(words), total, configuration)


@pytest.mark.parametrize("width", [2, 5])
def test_a_beam_keeps_the_best_of_all_successors(parser, width):
    for words in toy.sentences(5):
        reference = Reference(parser, words)
        beam = [(0.0, reference.initial)]
        while not beam[0][1].final:
            agenda = [(total + score, c, action) for total, c in beam for score, action in reference.moves(c)]
            best = heapq.nlargest(width, agenda, key=lambda entry: entry[0])
            beam = [(total, configuration.after(action)) for total, configuration, action in best]
        reference.assert_found(variant(parser, beam=width).parse(words), *beam[0])


def test_a_wide_beam_finds_the_best_derivation(parser):
    rng, wide, improved = random.Random(0), variant(parser, beam=1024), 0
    for sentence in toy.sentences(10):
        words = rng.choices(sentence, k=4 if parser._runner.dependency else 3)
        reference, order = Reference(parser, words), count()
        # No action raises a score, so the first finished derivation off the heap is the best of all.
        heap = [(0.0, next(order), reference.initial)]
        while not heap[0][2].final:
            cost, _, configuration = heapq.heappop(heap)
            for score, action in reference.moves(configuration):
                heapq.heappush(heap, (cost - score, next(order), configuration.after(action)))
        reference.assert_found(wide.parse(words), -heap[0][0], heap[0][2])
        improved += -heap[0][0] > parser.parse(words).score + 0.01
    assert improved
