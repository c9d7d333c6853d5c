"""The fuzz targets on their seeds and on seeded mutations, and what fuzzing and review have found."""

import random

import fuzz_model
import fuzz_patterns
import fuzz_readers
import fuzz_segmenter
import pytest

import fastsr
from fastsr import InputError, Sentence, Tree


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.randrange(1, 4)):
        at = rng.randrange(1, len(data) + 1)
        data[at : at + rng.randrange(3)] = rng.choice(
            [rng.randbytes(1), data[rng.randrange(at) : at][:8], b""]
        )
    return bytes(data)


@pytest.mark.parametrize(
    "module",
    [fuzz_model, fuzz_readers, fuzz_patterns, fuzz_segmenter],
    ids=["model", "readers", "patterns", "segmenter"],
)
def test_mutated_seeds_are_accepted_or_refused(module):
    rng, seeds = random.Random(0), list(module.seeds())
    assert sum(map(module.target, seeds)) > len(seeds) / 2
    assert {module.target(mutated(rng.choice(seeds), rng)) for _ in range(400)} == {True, False}


@pytest.mark.parametrize("word", [" \ufe0f", " " * 100 + "cat" + " " * 100], ids=["selector", "padded"])
def test_a_word_whose_spelling_is_blank_is_still_a_word(toy_model, word):
    parser, sentences = fastsr.Parser(toy_model), [["it"], [word], ["the", word, " "], ["they", "sleep"]]
    assert [tree.words for tree in parser.parse_many(sentences)] == sentences
    assert parser.parse([word]).tags != ["_SP"]


@pytest.mark.parametrize("entry", [{"Number": 1}, {None: "Sing"}, "Sing", [("Number", "Sing")]])
def test_a_bad_attribute_put_into_a_sentence_is_an_input_error(toy_model, entry):
    sentence = Sentence(["it"], ["PRP"], [{}])
    sentence.morph[0] = entry
    trees = fastsr.Parser(toy_model).parse_many([["they"], ["we"], sentence])
    assert [next(trees).words, next(trees).words] == [["they"], ["we"]]
    with pytest.raises(InputError, match="morph"):
        next(trees)


def test_a_tree_shares_no_attributes_with_its_input(toy_model):
    sentence = Sentence(["it"], ["PRP"], [{"Number": "Sing"}])
    tree = fastsr.Parser(toy_model).parse(sentence)
    sentence.morph[0]["Number"] = "Plur"
    assert tree.morph == [{"Number": "Sing"}]


def test_a_score_too_large_for_a_float_is_refused():
    with pytest.raises(InputError, match="score"):
        Tree.from_dict({"words": ["a"], "phrases": [], "score": -(10**400)})
