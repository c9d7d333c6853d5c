import sys

import nltk
import pytest

from fastsr import Tree
from fastsr.trees.escapes import escape, unescape
from fastsr.trees.sentence import make_tokens
from fastsr.trees.tree import build_tree

SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]
WORDS = [
    "(",
    "a(b)",
    "-(",
    "New York",
    "",
    "a\\",
    "\\)",
    "\\(",
    "#",
    "[",
    "pro-SP-C",
    "-U+0041-",
    "\u200aX",
    "😀",
]


def flat(words, tags):
    return build_tree(make_tokens(words, tags), [("ROOT", 0, len(words), -1), ("A B", 0, 1, -1)])


def test_awkward_words_stay_one_leaf_and_come_back():
    words = WORDS + SPACES
    tree = flat(words, ["a tag"] * len(words))
    assert str(tree).isprintable()
    assert nltk.Tree.fromstring(str(tree)).leaves() == [escape(word) for word in words]
    assert Tree.fromstring(str(tree)) == tree


@pytest.mark.parametrize(
    ("word", "written"), [("f(x)", "f-LRB-x-RRB-"), ("a b", "a-U+0020-b"), ("", "-EMPTY-"), ("{", "{")]
)
def test_spelling(word, written):
    assert (escape(word), unescape(written)) == (written, word)


def test_penn_escapes_are_undone_in_words_but_not_in_tags():
    tree = Tree.fromstring(str(flat(["-LRB-", "-LSB-", "x"], ["(", "-LRB-", None])))
    assert (tree.words, tree.tags) == (["(", "[", "x"], ["-LRB-", "-LRB-", "XX"])
