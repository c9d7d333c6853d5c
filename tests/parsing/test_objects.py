"""From running text to its output, a word is a stretch of its sentence's text, and never an object."""

import sys
import unicodedata

import pytest

import fastsr
from fastsr.formats.writing import Writer
from fastsr.trees.conllu_fields import field
from fastsr.trees.conllu_lines import new_lines
from fastsr.trees.sentence import make_tokens


@pytest.mark.skipif(not sys.getallocatedblocks(), reason="this allocator counts no objects")
@pytest.mark.parametrize("format", ["brackets", "conllu"])
def test_no_object_is_made_for_each_word(toy_full_model, format):
    parser, write = fastsr.Parser(toy_full_model), Writer(format, dependency=format == "conllu")
    text = " ".join(["the farmers watch small birds"] * 50)

    def parsed():
        (tree,) = parser.parse_text(text)
        return tree, write(tree.dependencies if format == "conllu" else tree)

    parsed()
    before = sys.getallocatedblocks()
    tree, written = parsed()
    assert sys.getallocatedblocks() - before < 60
    assert written.count("farmers") >= 50
    assert tree.words == text.split()
    assert sys.getallocatedblocks() - before > 250


def test_words_keep_their_spelling_when_offsets_move(toy_model):
    (tree,) = fastsr.Parser(toy_model).parse_text("the far\xadmer sleeps")
    assert "farmer)" in str(tree)
    leaf = [node for node in tree.subtrees() if node.is_leaf][1]
    assert (tree.words[1], leaf.start_char, leaf.end_char) == ("farmer", 4, 11)


def test_a_form_is_copied_only_if_spelling_would_not_change_it():
    decomposed = [unicodedata.normalize("NFD", chr(code)) for code in range(0xC0, 0xD800)]
    words = ["", *[f"a{chr(code)}" for code in range(0x10100)], *[word for word in decomposed if word[1:]]]
    text = new_lines(make_tokens(words), [0] * len(words), ["dep"] * len(words))
    assert [line.split("\t")[1] for line in text.split("\n")[1:-2]] == list(map(field, words))
