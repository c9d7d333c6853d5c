"""The shipped model files themselves."""

import os

import pytest

import fastsr
from fastsr.model.bundled import model_path

SENTENCES = [
    "The cat sat on the mat.",
    "Who did you give the book to?",
    "Please close the door and turn off the lights.",
    "If it rains tomorrow, we'll stay home and watch movies.",
    "hey can u send me the link 😀",
    "No.",
]


@pytest.mark.parametrize(("name", "megabytes"), [("en-accurate", 20), ("en-fast", 10), ("en-ud", 10)])
def test_size(name, megabytes):
    assert os.path.getsize(model_path(name)) <= megabytes * 10**6


def test_the_default_is_the_accurate_model():
    assert model_path("en") == model_path("en-accurate")
    assert fastsr.Parser()._file.model.training["preset"] == "accurate"


@pytest.mark.parametrize("name", ["en-accurate", "en-fast"])
def test_an_ordinary_sentence_has_its_phrases(name):
    tree = fastsr.Parser(name).parse(SENTENCES[2])
    assert [phrase.text for phrase in tree.phrases("NP")] == ["the door", "the lights"]


@pytest.mark.parametrize("name", ["en-accurate", "en-ud"])
def test_neither_batches_nor_threads_change_a_parse(name):
    parser = fastsr.Parser(name, beam=2, threads=2)
    alone = [parser.parse(sentence).to_dict() for sentence in SENTENCES]
    assert [tree.to_dict() for tree in parser.parse_many(SENTENCES * 40)] == alone * 40
