import dataclasses

import pytest
from shared_data import SHARED, needs_shared

from fastsr import InputError, Tree, evaluate, read

GOLD = "( (S (NP-SBJ (NNP Ann) (POS ')) (VP (VBD gave) (NP (-NONE- *)) (PRT (RP up))) (. .)))"
PARSE = "(TOP (S (NP (NNP Ann) ('' ')) (VP (VBD##t=past## gave) (ADVP (RP up)) (. .))))"
A, B = "(ROOT (S (NN a)))", "(ROOT (NP (NN b)))"


def score(gold, predicted, params="collins"):
    return evaluate(map(Tree.fromstring, gold), map(Tree.fromstring, predicted), params)


@pytest.fixture
def files(tmp_path):
    def write(*texts):
        paths = [tmp_path / "gold.mrg", tmp_path / "predicted.mrg"]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, "utf-8")
        return paths

    return write


def test_collins_deletes_by_the_gold_tag_and_merges_particles(files):
    result = score([GOLD], [PARSE])
    assert dataclasses.astuple(result) == (100, 100, 100, 100, 75, 1, 0)
    assert evaluate(*files(GOLD, PARSE)) == result
    with pytest.raises(AttributeError):
        result.f1 = 0


def test_spmrl_keeps_punctuation_and_labels():
    assert dataclasses.astuple(score([GOLD], [PARSE], "spmrl")) == (50, 50, 50, 0, 80, 1, 0)


def test_brackets_match_one_to_one_and_are_micro_averaged():
    result = score(["(NP (NP (NP (NN a))))", A], ["(NP (NP (NN a)))", "(S (S (S (NN a))))"])
    assert (result.precision, result.recall) == (60, 75)


def test_other_words_are_an_error_outside_the_totals():
    result = score([A, B, B], [A, A, "(NP (NN b) (NN c))"])
    assert (result.f1, result.sentences, result.errors) == (100, 3, 2)


def test_spelling_is_no_error():
    gold = "(S (`` ``) (-LRB- -LSB-) (NN \u200acafe\u0301))"
    result = score([gold], ['(S (`` ") (-LRB- [) (NN café))'])
    assert (result.f1, result.errors) == (100, 0)


def test_subtrees_are_scored_as_sentences():
    gold = Tree.fromstring("(S (NP (D a) (N b)) (VP (V c) (NP (N d))))").children
    result = evaluate(gold, map(Tree.fromstring, ["(NP (D a) (N b))", "(VP (V c) (N d))"]))
    assert (result.precision, round(result.recall), result.exact_match, result.errors) == (100, 67, 50, 0)


@pytest.mark.parametrize("predicted", [f"{A}\n\n", f"{A}\n()\n", f"{A}\n\n\n\n"])
@pytest.mark.parametrize(("params", "recall"), [("collins", 100), ("spmrl", 50)])
def test_unparsed_sentences(files, predicted, params, recall):
    result = evaluate(*files(f"{A}\n{B}\n", predicted), params)
    assert (result.precision, result.recall, result.errors) == (100, recall, 1)


@pytest.mark.parametrize("gap", ["", "\n", "(ROOT)\n"])
@pytest.mark.parametrize("wordless", ["", "\n", "( (S (-NONE- *)))\n", "\n( (S\n (-NONE- *)))\n\n"])
def test_wordless_sentences_never_misalign(files, wordless, gap):
    result = evaluate(*files(f"{A}\n{wordless}{B}\n", f"{A}\n{gap}{B}\n"))
    assert (result.f1, result.exact_match, result.errors) == (100, 100, 0)


def test_refusals(files):
    with pytest.raises(InputError, match=r"gold\.mrg has 2 sentences, but .*predicted\.mrg has 1"):
        evaluate(*files(f"{A}\n{B}\n", A))
    with pytest.raises(InputError, match="no gold trees"):
        evaluate(*files("", ""))
    with pytest.raises(InputError, match="not str"):
        evaluate([A], [A])
    with pytest.raises(InputError, match="not Tree"):
        evaluate(Tree.fromstring(A), [])
    with pytest.raises(InputError, match="collins, spmrl"):
        score([A], [A], "colins")


def test_depth_is_no_limit(files, tmp_path):
    text = "(S (A a) " * 30_000 + "(B b)" + ")" * 30_000
    (tmp_path / "plain.prm").write_text("LABELED 1\n")
    assert evaluate(*files(text, text)).f1 == evaluate(*files(text, text), tmp_path / "plain.prm").f1 == 100


@needs_shared
@pytest.mark.parametrize("name", ["en-masc/dev.mrg.gz", "fr-sequoia/dev.morph.mrg.gz"])
def test_an_untouched_treebank_equals_its_rewriting(name, tmp_path):
    gold, written = SHARED / "treebanks" / name, tmp_path / "written.mrg"
    written.write_text("".join(f"{tree}\n" for tree in read(gold)), "utf-8")
    result = evaluate(gold, written)
    assert (result.f1, result.tag_accuracy, result.errors) == (100, 100, 0)
    assert evaluate(gold, written, SHARED / "formats/evalb/spmrl.prm").errors == 0
