import tracemalloc

import pytest

import fastsr
from fastsr import InputError, limits
from fastsr.formats import Writer, read_sentences
from fastsr.trees.dependency import DependencyTree

BLOCK = """\
# sent_id = a
# text = New York _ del
1|New York|ny|PROPN|NNP|Number=Sing|0|root|0:root|_
2|_|_|_|_|_|1|dep|_|SpaceAfter=No
3-4|del|_|_|_|_|_|_|_|_
3|de|de|ADP|IN|_|4|case|_|_
4|el|el|DET|_|_|1|det|_|_
4.1|is|be|AUX|_|_|_|_|1:cop|_

""".replace("|", "\t")


def rows(*heads):
    return "".join(f"{i}\tw\t_\tX\t_\t_\t{head}\tdep\t_\t_\n" for i, head in enumerate(heads, 1))


def rewritten(path):
    return "".join(map(Writer("conllu", dependency=True), fastsr.read(path)))


def test_fields(write):
    [tree] = fastsr.read(write(BLOCK))
    assert tree.words == ["New York", "_", "de", "el"]
    assert (tree.tags, tree.xpos) == (["PROPN", None, "ADP", "DET"], ["NNP", None, "IN", None])
    assert tree.morph == [{"Number": "Sing"}, {}, {}, {}]
    assert (tree.heads, tree.labels) == ([0, 1, 4, 1], ["root", "dep", "case", "det"])


@pytest.mark.parametrize(
    "saved",
    [
        BLOCK * 2,
        (BLOCK * 2).rstrip(),
        "\n" + BLOCK + "\n\n" + BLOCK,
        BLOCK.replace("\n\n", "\n\t\t \n") * 2,
        BLOCK.replace("_\n", "_ \t\n") * 2,
        BLOCK.replace("\t", " \t ") * 2,
        BLOCK.replace("\n", "\n  ") * 2,
        BLOCK.replace("3\tde\tde\tADP\tIN\t_\t4\tcase\t_\t_", "3  de de ADP  IN _ 4 case _ _") * 2,
        ("\ufeff" + BLOCK.replace("\n", "\r\n")) * 2,
    ],
    ids=range(9),
)
def test_an_untidy_file_is_written_back_clean(write, saved):
    assert rewritten(write(saved)) == BLOCK * 2


def test_only_predicted_fields_change(write):
    [tokens] = read_sentences(write(BLOCK), tokenizer=None)
    tokens = tokens.retagged(["PROPN", "SYM", "ADP", "DET"], tokens.xpos, tokens.morph)
    text = Writer("conllu", dependency=True)(
        DependencyTree(tokens, [0, 4, 4, 1], ["root", "x", "case", "det"])
    )
    assert text == BLOCK.replace("2\t_\t_\t_\t_\t_\t1\tdep", "2\t_\t_\tSYM\t_\t_\t4\tx")


def test_a_header_of_comments_survives(write):
    assert rewritten(write("# a licence\n\n" + BLOCK)) == "# a licence\n" + BLOCK


def test_conll_x_with_eight_columns_bare_values_and_several_roots(write):
    path = write("1\ta\ta\tN\tN\tsg|nom\t0\tROOT\n2\t.\t.\tP\tP\t_\t0\tROOT\n")
    [tree] = fastsr.read(path)
    assert (tree.heads, list(tree.morph[0])) == ([0, 0], ["sg", "nom"])
    assert "\tsg|nom\t" in rewritten(path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows(0, 3, 2), "line 11: the heads form a cycle"),
        (rows(1), "line 10: the heads form a cycle"),
        (rows(0, 3), "line 11: HEAD must be a number from 0 to 2"),
        (rows(0, -1), "line 11: HEAD must be"),
        (rows(0, "9" * 5000), "line 11: HEAD must be"),
        (rows(0).replace("1", "1" * 5000), "line 10: expected the ID 1"),
        (rows(0, "_"), "line 11: the word has no HEAD"),
        (rows(0) + rows(0), "line 11: expected the ID 2.*blank line"),
        (rows(0) + "2\tw\t_\n", "line 11: expected 10 columns"),
        (rows(0).replace("w", ""), "line 10: the FORM column is empty"),
        (rows(0).replace("1", "1-2") + rows(0), "line 10: a multiword token ends at word 2"),
        (rows(0) + rows(0).replace("1", "2.1"), "line 11: the empty node"),
        ("# sent_id = b\n", "line 10: the sentence has no words"),
    ],
    ids=range(13),
)
def test_a_malformed_sentence_names_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        list(fastsr.read(write(BLOCK + text)))


def test_heads_do_not_matter_in_input_to_parse(write):
    assert [len(tokens) for tokens in read_sentences(write(rows("_", 2, 9)), tokenizer=None)] == [3]


def test_a_long_chain(write):
    [tree] = fastsr.read(write(rows(*range(2, 100_001), 0)))
    assert tree.heads == [*range(2, 100_001), 0]


@pytest.mark.parametrize("length", [4, 40])
def test_reading_goes_on_after_a_sentence_over_the_limit(write, monkeypatch, length):
    monkeypatch.setattr(limits, "MAX_SENTENCE_TOKENS", 3)
    error, tokens = read_sentences(
        write(rows(*[0] * length) + "\n" + rows(0)), tokenizer=None, keep_going=True
    )
    assert "limit" in error.cause
    assert (error.line, tokens.line) == (1, length + 2)


def test_a_row_with_millions_of_fields_is_refused_without_splitting_it(write):
    path = write("1" + "\tab" * 2_000_000, "a.conllu")
    tracemalloc.start()
    with pytest.raises(InputError, match=r"line 1: expected 10 columns.*2,000,001"):
        list(fastsr.read(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000_000
