import pytest
from udtools import Validator

import fastsr
from fastsr.formats import Writer, read_sentences
from fastsr.text import Tokenizer

GOLD = [
    ("they", "PRON", "PRP", "Number=Plur"),
    ("watch", "VERB", "VBP", "Number=Plur"),
    ("the", "DET", "DT", "_"),
    ("watch", "NOUN", "NN", "Number=Sing"),
    (".", "PUNCT", ".", "_"),
]


@pytest.fixture(scope="module")
def parser(toy_dependency_model):
    return fastsr.Parser(toy_dependency_model)


@pytest.fixture
def completed(parser, tmp_path):
    """Parse rows of (form, UPOS, XPOS, FEATS) as CoNLL-U, and return those fields of the output."""

    def complete(rows, **options):
        lines = [
            f"{i}\t{row[0]}\t_\t" + "\t".join(row[1:]) + "\t_" * 4 + "\n" for i, row in enumerate(rows, 1)
        ]
        (tmp_path / "in.conllu").write_text("".join(lines) + "\n")
        (tree,) = parser.parse_many(
            read_sentences(tmp_path / "in.conllu", tokenizer=Tokenizer("en")), **options
        )
        output = [line.split("\t") for line in str(tree).splitlines() if line[:1].isdigit()]
        return [(fields[1], *fields[3:6]) for fields in output]

    return complete


@pytest.mark.parametrize("missing", [(), (1,), (2,), (3,), (1, 2), (1, 3), (2, 3), (1, 2, 3)])
def test_missing_columns_are_filled(completed, missing):
    assert (
        completed([["_" if i in missing else value for i, value in enumerate(row)] for row in GOLD]) == GOLD
    )


def test_one_untagged_word_is_filled(completed):
    assert completed([*GOLD[:3], ("watch", "_", "_", "_"), GOLD[4]]) == GOLD


def test_given_values_are_kept_even_if_wrong_or_unseen(completed):
    rows = [("they", "NOUN", "VBZ", "Case=Nom"), ("watch", "NEW", "new", "Number=Dual"), *GOLD[2:]]
    assert completed(rows) == rows
    assert completed(rows, retag=True) == GOLD


def test_what_is_predicted_agrees_with_what_is_given(completed):
    rows = completed([GOLD[0], ("watch", "NOUN", "_", "_"), GOLD[2], ("watch", "_", "VBZ", "_"), GOLD[4]])
    assert rows[1][1:3] in [("NOUN", "NN"), ("NOUN", "NNS")]
    assert rows[3] == ("watch", "VERB", "VBZ", "Number=Sing")


def test_a_constituency_model_reads_xpos(toy_model, toy_conllu):
    sentences = list(read_sentences(toy_conllu / "dev.conllu", tokenizer=Tokenizer("en")))
    trees = fastsr.Parser(toy_model).parse_many(sentences)
    assert [tree.tags for tree in trees] == [sentence.xpos for sentence in sentences]


def test_output_for_raw_text_passes_the_validator_at_level_2(parser, tmp_path):
    text = "The cat sleeps about the box. They don't watch (it), do they?\n\nHm… “42” dogs\nof 3.5 kg"
    path = tmp_path / "out.conllu"
    path.write_bytes("".join(map(Writer("conllu", dependency=True), parser.parse_text(text))).encode())
    state = Validator(lang="ud", level=2, output=None).validate_files([str(path)])
    assert state.passed(), state
    assert path.read_text("utf-8").count("# sent_id") == 3
