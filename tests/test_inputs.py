"""Awkward input from end to end, where the tests of single modules each cover only a part of the way."""

import nltk
import pytest
import toy
from stepping import assert_one_rooted

import fastsr
from fastsr import Tree


def test_text_full_of_brackets_reads_back(toy_model):
    tree = fastsr.Parser(toy_model).parse("Sen. Doe (D., Ohio) sells Widget(r) at example.org/a(b)")
    assert {"(", ")", "example.org/a(b)"} <= set(tree.words)
    assert Tree.fromstring(str(tree)) == tree
    assert len(nltk.Tree.fromstring(str(tree)).leaves()) == len(tree.words)


def test_curly_quotes_and_dashes_parse_like_straight_ones(tmp_path):
    """The model must know the straight ones, or both would merely be unknown."""
    marks = '(ROOT (S (Q ") (NN cat) (Q ") (D --) (POS \'s) (E ...)))\n'
    (tmp_path / "train.mrg").write_text(toy.brackets(20) + 5 * marks)
    parser = fastsr.train(tmp_path / "train.mrg", **toy.TINY)
    straight, curly = parser.parse('the "cat" -- it\'s ...'), parser.parse("the “cat” — it’s …")
    assert (curly.tags, curly.score) == (straight.tags, straight.score)
    assert curly.score != parser.parse("the %cat% @ it’s …").score


def test_a_long_legal_list_has_one_root_and_no_cycle(toy_dependency_model):
    text = "; ".join(f"({i}) the book, letter or box of § {i}.2(a)" for i in range(300))
    tree = fastsr.Parser(toy_dependency_model).parse(text)
    assert "".join(tree.words) == text.replace(" ", "")
    assert_one_rooted(tree.heads)


@pytest.mark.parametrize("system", ["arc-standard", "arc-hybrid"])
def test_the_paper_preset_learns_dependencies(toy_conllu, system):
    settings = toy.TINY | {"preset": "paper", "system": system, "batch": 1, "epochs": 3}
    parser = fastsr.train(toy_conllu / "train.conllu", **settings)
    gold = list(fastsr.read(toy_conllu / "dev.conllu"))
    assert fastsr.evaluate(gold, parser.parse_many(tree.words for tree in gold)).las > 90
