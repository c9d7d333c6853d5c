"""Tokens that are only white space are hidden from the model, and put back in its trees."""

import random

import pytest
import toy
from stepping import assert_one_rooted, assert_well_formed

from fastsr import Parser, Sentence, Tree
from fastsr.trees.tree import phrase_table

BLANKS = ["\n", " ", "\t \n\n", "\u00a0", "\u3000", " " * 500]


def sprinkled():
    """Yield each sentence, the same with blanks, and where its words went."""
    rng = random.Random(0)
    for words in toy.sentences(40):
        spaced = list(words)
        for _ in range(rng.randint(1, 5)):
            spaced.insert(rng.randint(0, len(spaced)), rng.choice(BLANKS))
        yield words, spaced, [i for i, word in enumerate(spaced) if word not in BLANKS]


def test_blanks_change_no_phrase_and_head_none(toy_model):
    parser = Parser(toy_model)
    for words, spaced, places in sprinkled():
        plain, tree = parser.parse(words), parser.parse(spaced)
        assert_well_formed(tree, len(spaced))
        assert (tree.words, tree.score) == (spaced, plain.score)
        assert [tree.tags[i] for i in places] == plain.tags
        assert phrase_table(tree)[1:] == [
            (label, places[start], places[end - 1] + 1, places[head])
            for label, start, end, head in phrase_table(plain)[1:]
        ]
        assert all(" ".join(spaced)[node.start_char : node.end_char] == node.text for node in tree.subtrees())
        assert Tree.fromstring(str(tree)) == tree


def test_blanks_change_no_arc_and_govern_nothing(toy_dependency_model):
    parser = Parser(toy_dependency_model)
    for words, spaced, places in sprinkled():
        plain, tree = parser.parse(words), parser.parse(spaced)
        assert_one_rooted(tree.heads)
        assert [tree.heads[i] for i in places] == [head and places[head - 1] + 1 for head in plain.heads]
        for column in ("labels", "tags", "xpos", "morph"):
            assert [getattr(tree, column)[i] for i in places] == getattr(plain, column)
        assert all(head - 1 in places for head in tree.heads if head)


@pytest.mark.parametrize("model", ["toy_model", "toy_dependency_model"])
def test_blank_and_empty_sentences_keep_their_places_in_a_stream(request, model):
    parser = Parser(request.getfixturevalue(model))
    sentences = [words for _, spaced, _ in sprinkled() for words in (spaced, [], ["\n", " "], ["cat"], [])]
    trees = list(parser.parse_many(sentences))
    assert [tree.words for tree in trees] == sentences
    assert [tree.to_dict() for tree in trees] == [parser.parse(words).to_dict() for words in sentences]


def test_a_sentence_of_blanks_still_has_a_tree(toy_model, toy_dependency_model):
    tree = Parser(toy_model).parse(["\n", " "])
    assert (tree.label, tree.head, [child.is_leaf for child in tree.children]) == ("ROOT", None, [True, True])
    assert_one_rooted(Parser(toy_dependency_model).parse(["\n", " "]).heads)


def test_a_blank_keeps_its_given_tag(toy_model):
    tree = Parser(toy_model).parse(Sentence(["the", "\n", "cat", " "], ["DT", "SPACE", None, None]))
    assert tree.tags == ["DT", "SPACE", "NN", "_SP"]
