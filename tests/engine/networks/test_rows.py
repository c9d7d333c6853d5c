"""The fixed-point path against the float32 pass, and its kernels against each other."""

import math
import random

import numpy as np
import pytest
import toy
from stepping import variant, with_random_weights

import fastsr
from fastsr.engine.kernels.dispatch import AVAILABLE, default_kernel
from fastsr.engine.networks.floats import in_bytes
from fastsr.engine.networks.row_scorer import RowScorer
from fastsr.engine.networks.rows import RowNetwork
from fastsr.engine.pipeline import Batch, Pipeline
from fastsr.engine.steps import Product, Side, Step
from fastsr.trees.sentence import make_tokens

VOCABULARY = sorted({word for words in toy.sentences(100) for word in words} | {"Unseen", "42"})


def salad(count, longest):
    """Return ungrammatical sentences, on which a model is unsure."""
    rng = random.Random(0)
    return [rng.choices(VOCABULARY, k=rng.randint(1, longest)) for _ in range(count)]


@pytest.fixture(params=["toy_model", "toy_dependency_model"])
def parser(request):
    return fastsr.Parser(request.getfixturevalue(request.param))


@pytest.mark.parametrize("beam", [1, 2, 4, 8])
def test_fixed_point_agrees_with_float32(parser, beam):
    # The long sentences outgrow the cache of rows.
    sentences = [*toy.sentences(60), *salad(100, 12), *salad(6, 100)]
    fixed, dense = (variant(parser, beam, dense=dense).parse_many(sentences) for dense in (False, True))
    same = [(a, b) for a, b in zip(fixed, dense, strict=True) if str(a) == str(b)]
    assert len(same) >= 0.95 * len(sentences)
    close = [a.score == pytest.approx(b.score, abs=0.01 * len(a.words)) for a, b in same]
    assert sum(close) >= 0.98 * len(same)


@pytest.mark.skipif(len(AVAILABLE) < 2, reason="this CPU runs only the portable kernel")
@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("spread", [None, 0.3, 60000], ids=["trained", "random", "saturating"])
def test_every_kernel_gives_the_same_trees_and_scores(parser, beam, spread):
    if spread:
        parser = with_random_weights(parser, 1, spread=spread)
    *others, portable = (
        [tree.to_dict() for tree in variant(parser, beam, kernel=kernel).parse_many(salad(40, 40))]
        for kernel in AVAILABLE
    )
    assert all(trees == portable for trees in others)
    assert all(math.isfinite(tree["score"]) and tree["score"] <= 0 for tree in portable)


@pytest.mark.parametrize("size", [0.01, 0.9, 127, 3000])
def test_an_output_layer_in_bytes_is_near_the_original_and_survives_the_file(size):
    output = np.random.default_rng(0).uniform(-size, size, (40, 30)).astype(np.float32)
    stored = in_bytes(output).astype(np.float16).astype(np.float64)
    step = np.abs(stored).max() / 127
    assert np.array_equal(np.rint(stored / step) * step, stored)
    assert 0.88 * size < 127 * step <= size
    unclipped = np.abs(output) <= 127 * step
    assert np.abs(stored - output)[unclipped].max() <= 0.501 * step


def test_a_trained_parser_reads_bytes_and_any_other_two(parser):
    def size(stage):
        return RowNetwork(stage.design.features, stage.weights, stage.scale, default_kernel()).output_bytes

    assert size(parser._file.model.parser) == 1
    assert size(with_random_weights(parser, 0)._file.model.parser) == 2


def test_rows_take_memory_only_for_the_words_that_were_met():
    model = fastsr.Parser("en-fast")._file.model
    stage, tagger = model.parser, model._step("tags")
    network = RowNetwork(stage.design.features, stage.weights, stage.scale, default_kernel())
    step = Step(
        stage.design.system,
        stage.design.lexicon,
        lambda _: RowScorer(network),
        Product.TREE,
        Side.PHRASES,
        tagger,
    )

    def rows_added(*words):
        before, batch = network.used, Batch(Pipeline([tagger, step]), 1)
        batch.add(make_tokens(list(words), ["NN"] * len(words)))
        batch.run()
        return network.used - before

    assert 0 < rows_added("river", "river", "house") <= 2 * stage.design.features.count
    assert rows_added("house", "river") == 0
    assert rows_added("garden") > 0


@pytest.mark.parametrize("hidden", [1, 65, 192])
def test_any_number_of_units_and_of_actions_will_do(hidden):
    trees = [fastsr.Tree.fromstring(f"(ROOT (S (L{i} (T a) (T b) (T c)) (L{i} (T d))))") for i in range(45)]
    parser = with_random_weights(fastsr.train(trees, **toy.TINY | {"hidden": hidden, "epochs": 1}), 2)
    sentences = [list("abcdabc"[:length]) for length in range(1, 8)]
    dense, *fixed = (
        [tree.score for tree in variant(parser, 4, **change).parse_many(sentences)]
        for change in [{"dense": True}, *({"kernel": kernel} for kernel in AVAILABLE)]
    )
    assert fixed[0] == fixed[-1] == pytest.approx(dense, rel=0.02)


def test_the_environment_chooses_a_kernel(monkeypatch, toy_model):
    monkeypatch.setenv("FASTSR_KERNEL", "portable")
    assert fastsr.Parser(toy_model)._file.model.kernel == "portable"
    monkeypatch.setenv("FASTSR_KERNEL", "mmx")
    with pytest.raises(fastsr.FastsrError, match="FASTSR_KERNEL is 'mmx'"):
        default_kernel()


def test_rows_are_made_for_each_sentence_of_a_batch_that_needs_a_stage(toy_model):
    """Tagged sentences skip the tagger, and so divide its share of the batch."""
    sentences = [
        fastsr.Sentence(words, ["NN"] * len(words) if i % 3 == 1 else None)
        for i, words in enumerate(salad(30, 4))
    ]
    batch = Batch(fastsr.Parser(toy_model)._runner.pipeline, 1)
    for sentence in sentences:
        batch.add(make_tokens(sentence.words, sentence.tags))
    alone = [fastsr.Parser(toy_model).parse(sentence).to_dict() for sentence in sentences]
    assert [tree.to_dict() for tree in batch.run().trees()] == alone
