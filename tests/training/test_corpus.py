"""The treebanks on disk, and the order in which an epoch reads them."""

import numpy as np
import pytest

from fastsr.engine.features.lexicon import Lexicon
from fastsr.training import corpus
from fastsr.training.corpus import WORDS, Corpus
from fastsr.training.schedule import Schedule
from fastsr.training.words import Words
from fastsr.trees.sentence import make_tokens


@pytest.fixture
def numbers():
    """Sentence i has i % 5 + 1 words, all numbered i, and every third has a second table."""
    sentences = ({WORDS: [i] * (i % 5 + 1)} | ({} if i % 3 else {"more": [[i, -i]]}) for i in range(600))
    return Corpus(["more"], sentences, [(100, 2.5), (0, 9.0), (500, 0.2)], None)


def test_a_shard_gives_back_each_table_of_the_sentences_that_have_it(numbers):
    shard = numbers.read(np.array([7, 3, 1, 6]))
    assert shard.table(WORDS).tolist() == [7, 7, 7, 3, 3, 3, 3, 1, 1, 6, 6]
    part, places = shard.having("more")
    assert (part.table("more").tolist(), places.tolist()) == ([3, -3, 6, -6], [3, 4, 5, 6, 9, 10])
    assert numbers.having(["more"]).tolist() == list(range(0, 600, 3))


def test_an_epoch_shows_each_treebank_by_its_weight_in_bounded_shards(numbers, monkeypatch):
    monkeypatch.setattr(corpus, "SHARD_TOKENS", 100)
    order = numbers.shuffled(np.arange(600), np.random.default_rng(0))
    counts = np.bincount(order, minlength=600)
    assert (set(counts[:100]), set(counts[100:])) == ({2, 3}, {0, 1})
    assert (counts[:100].mean(), counts[100:].mean()) == pytest.approx((2.5, 0.2), rel=0.2)
    shards = numbers.shards(order)
    assert np.concatenate(shards).tolist() == order.tolist()
    assert all(80 < numbers.lengths[shard].sum() < 106 for shard in shards)


def test_a_words_number_decides_its_symbols_even_for_quotes():
    lexicon, words = Lexicon({"lower": ['"', "”", "a", "("], "shape": ["X"]}), Words()
    sentences = [["``", "A", "''", "-LRB-", '"', "b"], ["”", "a", "“"]]
    numbers = [number for sentence in sentences for number in words.numbers(sentence)]
    assert (
        words.symbols(lexicon)[numbers].tolist() == lexicon.encode(list(map(make_tokens, sentences))).tolist()
    )


def test_the_rate_warms_up_holds_and_then_falls():
    factors = [Schedule(10, warm_up=0.5).factor(progress, []) for progress in (0, 0.25, 1, 6, 9, 10)]
    assert factors[0] < factors[1] < factors[2] == factors[3] == 1 > factors[4] > factors[5] > 0
    patient = [Schedule(None, stall=2).factor(9, [80, 79, 81, *[80] * dips]) for dips in range(5)]
    assert patient == pytest.approx([1, 1, 0.7, 0.7, 0.49])
    assert Schedule(None).factor(3, [80, 81, 82]) == 1 > Schedule(None).factor(3, [80, 81, 80.5])
