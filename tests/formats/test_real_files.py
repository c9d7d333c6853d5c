import re

import pytest
from shared_data import SHARED, needs_shared

import fastsr
from fastsr import InputError
from fastsr.formats import Writer, read_sentences

pytestmark = needs_shared

FORMATS = SHARED / "formats"


def files(folder, pattern):
    return pytest.mark.parametrize(
        "path",
        [pytest.param(path, id=str(path.relative_to(folder))) for path in sorted(folder.glob(pattern))],
    )


@files(SHARED / "treebanks", "*/dev.*gz")
def test_treebanks_load_with_their_published_counts(path):
    lengths = [len(tree.words) for tree in fastsr.read(path)]
    source = (path.parent / "SOURCE.md").read_text("utf-8").replace(",", "")
    assert f"| dev | {len(lengths)} | {sum(lengths)} |" in source


def test_the_untidiest_treebank_loads():
    lengths = [len(tree.words) for tree in fastsr.read(SHARED / "treebanks/en-masc/train.mrg.gz")]
    assert (len(lengths), sum(lengths)) == (30006, 486829)


@files(FORMATS / "conllu/valid", "*.conllu")
def test_valid_conllu_round_trips(path):
    assert "".join(map(Writer("conllu", dependency=True), fastsr.read(path))).encode() == path.read_bytes()


@files(FORMATS / "conllu", "invalid*/*.conllu")
def test_invalid_conllu_keeps_every_word_or_names_a_line(path):
    text = path.read_text(encoding="utf-8")
    try:
        outcome = sum(len(tree.words) for tree in fastsr.read(path)) == len(re.findall(r"(?m)^\d+\t", text))
    except InputError as error:
        outcome = 1 <= error.line <= text.count("\n")
    assert outcome


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("trees/craft.tree", 129),
        ("trees/greynir.gld", 10),
        ("trees/gum.ptb", 41),
        ("trees/icepahc.psd", 110),
        ("trees/ipchg.psd", 40),
        ("trees/masc-nbsp.mrg", 13),
        ("trees/masc-spoken.mrg", 210),
        ("trees/masc-written.mrg", 56),
        ("trees/spmrl-style-sequoia.mrg", 40),
        ("tbk/test1.tbk", 4),
        ("tbk/test1_ttd.tbk", 4),
    ],
)
def test_dialects_are_known_by_their_content_too(write, name, count):
    trees = list(fastsr.read(FORMATS / name))
    nameless = write((FORMATS / name).read_bytes())
    assert len(trees) == count
    assert list(fastsr.read(nameless)) == trees
    leaves = read_sentences(nameless, "brackets", tokenizer=None, keep_going=True)
    assert [tokens.words for tokens in leaves] == [tree.words for tree in trees]


@files(FORMATS / "trees", "*.psd")
def test_historical_markup_is_not_words(path):
    for tree in fastsr.read(path):
        assert not {"ID", "CODE"} & set(tree.tags)
        assert not re.search(r"[*=<]|\b0\b", tree.text)


def test_the_authors_two_files_agree():
    raw = read_sentences(FORMATS / "tbk/test1_ttd.raw", tokenizer=None)
    trees = fastsr.read(FORMATS / "tbk/test1_ttd.tbk")
    assert [(tokens.words, tokens.tags) for tokens in raw] == [(tree.words, tree.tags) for tree in trees]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("trees/alpino.xml", "Alpino XML"),
        ("trees/alpinosample.export", "NEGRA export"),
        ("trees/ancora.tbf.xml", "AnCora XML"),
        ("trees/tiger-toy.xml", "TIGER-XML"),
        ("tbk/test.tbk", "line 47: .*never closed"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(InputError, match=message):
        list(fastsr.read(FORMATS / name))
