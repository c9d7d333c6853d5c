import itertools
import os
import random
import sys
import unicodedata

import pytest

import fastsr
from fastsr import InputError, limits
from fastsr.formats import read_sentences
from fastsr.formats.reading import SENTENCE_FORMATS
from fastsr.text import Tokenizer

WORDS = ["The", "café", "opens"]
SAMPLES = {
    "text": "The café\nopens\n\n",
    "paragraphs": "The café opens\n",
    "lines": "The café opens\n",
    "tokens": " The  café\topens \n",
    "tagged": "The/DT café/NN opens/VBZ\n",
    "conllu": "".join(f"{i}\t{word}\t_\tX\t_\t_\t0\tdep\t_\t_\n" for i, word in enumerate(WORDS, 1)) + "\n",
    "columns": "word\ttag\nThe\tDT\ncafé\tNN\nopens\tVBZ\n\n",
    "brackets": "( (S (NP (DT The) (NN café))\n  (VP (VBZ opens) (-NONE- *))))\n",
    "tbk": "word\ttag\n<S>\n<NP>\nThe\tDT\ncafé\tNN-head\n</NP>\nopens\tVBZ-head\n</S>\n\n",
}
TOKENIZER = Tokenizer("en")


def sentences(path, format=None, **options):
    return list(read_sentences(path, format, tokenizer=TOKENIZER, **options))


def outline(found):
    return [item.line if isinstance(item, InputError) else item.words for item in found]


@pytest.mark.parametrize("format", SENTENCE_FORMATS)
@pytest.mark.parametrize("keep_going", [False, True])
def test_every_format_however_it_was_saved(write, format, keep_going):
    text = SAMPLES[format] * 2
    for saved in (
        text,
        text.rstrip("\n"),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.replace("\n", "\r").encode("utf-16"),
        unicodedata.normalize("NFD", text),
    ):
        found = sentences(write(saved), format, keep_going=keep_going)
        assert outline(found) == [WORDS, WORDS]
        assert found[1].path.endswith("input")
        assert found[1].line - found[0].line == SAMPLES[format].count("\n")


@pytest.mark.parametrize("format", SENTENCE_FORMATS)
def test_windows_1252(write, format):
    path = write(SAMPLES[format].encode("cp1252"))
    with pytest.raises(InputError, match=r"line \d: .*--encoding"):
        sentences(path, format)
    assert outline(sentences(path, format, encoding="cp1252")) == [WORDS]


@pytest.mark.parametrize("format", SENTENCE_FORMATS)
def test_bad_bytes_cost_one_sentence_when_reading_goes_on(write, format):
    good = SAMPLES[format].encode()
    first, error, last = sentences(
        write(good + SAMPLES[format].encode("cp1252") + good), format, keep_going=True
    )
    assert first.words == last.words == WORDS
    assert first.line < error.line < last.line
    assert "--encoding" in error.cause


@pytest.mark.parametrize("format", [None, *SENTENCE_FORMATS])
def test_an_empty_file(write, format):
    assert sentences(write(""), format) == []


@pytest.mark.parametrize("format", ["lines", "tokens", "tagged"])
def test_empty_lines_keep_their_places(write, format):
    assert outline(sentences(write(f"\n{SAMPLES[format]} \n\n"), format)) == [[], WORDS, [], []]


def test_given_tokens_are_never_split_or_unescaped(write):
    assert outline(sentences(write("( -LRB- a\\ don't. Go\n"), "tokens")) == [
        ["(", "-LRB-", "a\\", "don't.", "Go"]
    ]


def test_tags_are_cut_at_the_last_slash(write):
    [tokens] = sentences(write("and/or/CC //SYM\n"), "tagged")
    assert (tokens.words, tokens.tags) == (["and/or", "/"], ["CC", "SYM"])


@pytest.mark.parametrize(
    ("format", "bad", "line"),
    [
        ("tagged", "no/DT tag\n", 2),
        ("conllu", "1\tshort\n\n", 5),
        ("columns", "a b c d\n\n", 6),
        ("brackets", "( (S (NN unclosed)\n  (NN tree))\n", 3),
        ("brackets", "( (S (NN overclosed))))\n", 3),
        ("brackets", "( (S bare (NN word)))\n", 3),
        ("tbk", "<S>\nmismatched\tJJ\n</NP>\n", 12),
    ],
)
def test_one_bad_sentence_need_not_end_the_reading(write, format, bad, line):
    path = write(SAMPLES[format] + bad + SAMPLES[format])
    assert outline(sentences(path, format, keep_going=True)) == [WORDS, line, WORDS]
    with pytest.raises(InputError, match=f"input, line {line}:"):
        sentences(path, format)


def test_trees_without_a_top_bracket_when_reading_goes_on(write):
    text = "(S (A a) (B b)\n(S (A c))\n(S\n(A d)\n(B e))\n(S (A f)\n(B g))\n"
    assert outline(sentences(write(text), keep_going=True)) == [1, ["c"], ["d", "e"], ["f", "g"]]


@pytest.mark.parametrize("format", SENTENCE_FORMATS)
def test_the_sentence_limit(write, monkeypatch, format):
    monkeypatch.setattr(limits, "MAX_SENTENCE_TOKENS", 2)
    found = sentences(write(SAMPLES[format] * 2), format, keep_going=True)
    assert [error.cause for error in found] == ["the sentence has 3 tokens, and the limit is 2"] * 2


@pytest.mark.parametrize("format", ["text", "tagged", "conllu", "columns", "brackets", "tbk"])
def test_the_first_line_decides(write, format):
    path = write("\n" * (format != "tagged") + SAMPLES[format], "a.txt")
    assert sentences(path) == sentences(path, format)
    assert outline(sentences(path)) == [WORDS]


def test_the_ending_decides(write):
    assert outline(sentences(write("Don't. Go.\n", "a.TOK"))) == [["Don't.", "Go."]]
    assert outline(sentences(write("(np (d a))\n", "a.mrg.gz"))) == [["a"]]


@pytest.mark.parametrize("name", ["input", "wiki.raw"])
@pytest.mark.parametrize(
    "line",
    [
        "(CNN) The cat sleeps.",
        "(See (a) above.)",
        "((Really)) he said",
        "(AP Photo)",
        "(A (very nice old) cat)",
        "# A heading",
        "1\tIntroduction",
        "<b>",
        "AC/DC TCP/IP",
        "word of mouth",
        "Word, tag, and go",
        "50% of it",
    ],
)
def test_ordinary_text_is_not_mistaken_for_another_format(write, name, line):
    path = write(line + "\nMore text follows here.\n", name)
    assert sentences(path) == sentences(path, "text")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("%% notes\n#FORMAT 4\n#BOS 1\n", "NEGRA export.*treetools"),
        ('<corpus>\n<s><graph root="a"><terminals>', "TIGER-XML.*treetools"),
        ('<?xml version="1.0"?>\n<alpino_ds version="1">', "Alpino XML.*discodop"),
        ('<?xml version="1.0"?><article><n wd="gato"/>', "AnCora XML.*CoreNLP"),
        ('<?xml version="1.0"?><html>', "this is XML"),
    ],
)
def test_foreign_formats_are_named_with_a_way_to_convert_them(write, content, message):
    for reader in (sentences, fastsr.read, lambda path: sentences(path, "brackets")):
        with pytest.raises(InputError, match=f"line 1: .*{message}"):
            list(reader(write(content)))


class WouldBlockError(Exception):
    pass


def answered_before_waiting(monkeypatch, reader, format, **options):
    def on_wait():
        if next(waits) >= (os.name == "nt"):  # Windows cannot tell that a pipe's first read will not wait.
            raise WouldBlockError

    found, waits = [], itertools.count()
    with open(reader) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(WouldBlockError):
            found.extend(read_sentences("-", format, tokenizer=TOKENIZER, on_wait=on_wait, **options))
    return outline(found)


@pytest.mark.parametrize("format", SENTENCE_FORMATS)
@pytest.mark.parametrize("detect", [False, True])
def test_an_open_pipe_is_answered_at_once(monkeypatch, format, detect):
    reader, writer = os.pipe()
    os.write(
        writer, SAMPLES[format].encode() + b"\n" * (detect and format in ("paragraphs", "lines", "tokens"))
    )
    found = answered_before_waiting(monkeypatch, reader, None if detect else format, keep_going=detect)
    os.close(writer)
    assert found == [WORDS]


def test_a_terminal_means_lines(monkeypatch):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, b"Go. Stop\n")
    monkeypatch.setattr(sys, "stdin", open(terminal))  # noqa: SIM115
    with sys.stdin:
        tokens = next(read_sentences("-", tokenizer=TOKENIZER))
    os.close(keyboard)
    assert (tokens.words[0], tokens.words[-1]) == ("Go", "Stop")


@pytest.mark.parametrize("format", SENTENCE_FORMATS)
def test_mangled_input_is_read_or_refused(write, format):
    rng = random.Random(format)
    pieces = [
        b"(",
        b")",
        b"\t",
        b"\n",
        b" ",
        b"#",
        b"-",
        b"_",
        b"1",
        b"\xff",
        b"<S>\n",
        b"\n</S>\n",
        b"/",
        b"",
    ]
    outcomes = set()
    for _ in range(120):
        data = bytearray(SAMPLES[format].encode() * 2)
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(4)] = rng.choice(pieces)
        path = write(bytes(data), rng.choice(["a", "a", "a.psd", "a.tbk"]))
        for reader in (fastsr.read, sentences, lambda path: sentences(path, format, keep_going=True)):
            try:
                outline(reader(path)) if reader is not fastsr.read else list(map(str, reader(path)))
                outcomes.add("read")
            except InputError as error:
                outcomes.add("refused" if error.path and error.cause else "vague")
    assert outcomes == {"read", "refused"}
