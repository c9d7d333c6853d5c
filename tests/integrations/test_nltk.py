import pytest
import toy

import fastsr
from fastsr.model.container import with_view
from fastsr.model.file import load

nltk = pytest.importorskip("nltk")

from fastsr.integrations.nltk import FastsrParser  # noqa: E402

WORDS = ["the", "cat", "sees", "a", "dog", "in", "the", "garden", "."]


@pytest.fixture(scope="module")
def parser(toy_model):
    return fastsr.Parser(toy_model)


def test_follows_parser_i(parser, toy_model):
    adapter, expected = FastsrParser(toy_model), parser.parse(WORDS).to_nltk()
    assert isinstance(adapter, nltk.parse.ParserI)
    assert next(adapter.parse(WORDS)) == adapter.parse_one(" ".join(WORDS)) == expected
    assert adapter.parse_all(iter(WORDS)) == [expected]
    sentences = toy.sentences(20)
    assert [list(trees) for trees in adapter.parse_sents(sentences)] == [
        [tree.to_nltk()] for tree in parser.parse_many(sentences)
    ]
    with pytest.raises(fastsr.InputError, match="several sentences"):
        adapter.parse_sents("the cat")


def test_tags_options_and_k(parser):
    pairs = [("the", "DT"), ("walk", "VB"), ("(", "NN")]
    assert FastsrParser(parser).parse_one(pairs).pos() == pairs
    forced = FastsrParser(parser).parse_one(WORDS, constraints=[(1, 3)])
    assert WORDS[1:3] in [phrase.leaves() for phrase in forced.subtrees()]
    (trees,) = FastsrParser(parser, k=3).parse_sents([WORDS])
    assert list(trees) == [tree.to_nltk() for tree in parser.kbest(WORDS, 3)]


def test_a_dependency_model_gives_graphs(toy_full_model):
    parser = fastsr.Parser._of(load(with_view(toy_full_model.read_bytes(), "dependencies"), "view"))
    tree, graph = parser.parse(WORDS), FastsrParser(parser).parse_one(WORDS)
    assert all(tree.lemmas)
    read = nltk.DependencyGraph(str(tree).split("\n", 1)[1], top_relation_label="root")
    assert list(graph.triples()) == list(read.triples())
    assert graph.to_conll(10) == read.to_conll(10)
    assert graph.tree() == read.tree()
