"""Past a limit the refusal is clear, and below it cost is linear, in a process with capped memory and CPU."""

import gzip
import json
import os
import subprocess
import sys

import pytest
import toy

import fastsr
from fastsr import InputError, Tree, limits
from fastsr.model.container import seal, signature
from fastsr.text import Tokenizer

MEMORY = 1 << 30
CPU_SECONDS = 60  # Each case takes a few at most, and would take hours if its cost were quadratic.
SANITIZED = "asan" in os.environ.get("LD_PRELOAD", "")  # AddressSanitizer maps terabytes.


def cap():
    import resource  # which Windows lacks

    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if sys.platform == "linux" and not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def run(*arguments):
    command = [sys.executable, "-m", "fastsr", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", preexec_fn=cap if os.name == "posix" else None
    )


def repeated(path, piece, size, start=""):
    """Write about `size` characters as a small gzip file, one member per megabyte."""
    member = gzip.compress((piece * (10**6 // len(piece))).encode(), 1)
    path.write_bytes(gzip.compress(start.encode()) + member * (size // 10**6))
    return path


@pytest.mark.parametrize(
    ("format", "start", "piece", "size", "limit"),
    [
        ("tokens", "", "a", 10**9, limits.MAX_LINE_CHARACTERS),
        ("tokens", "", "ab ", 49 * 10**6, limits.MAX_SENTENCE_TOKENS),
        ("tagged", "", "ab/NN ", 49 * 10**6, limits.MAX_SENTENCE_TOKENS),
        ("lines", "", "(", 49 * 10**6, limits.MAX_SENTENCE_TOKENS),
        ("conllu", "", "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n", 10**9, limits.MAX_SENTENCE_TOKENS),
        ("conllu", "1", "\tab", 49 * 10**6, 10),
        ("columns", "word,tag\n", "ab,", 49 * 10**6, limits.MAX_WORD_ROW_CHARACTERS),
        ("tbk", "word tag\n<S>\n", "ab ", 49 * 10**6, limits.MAX_WORD_ROW_CHARACTERS),
        ("csv", "id,text\n", "ab,", 49 * 10**6, limits.MAX_ROW_DELIMITERS),
        ("csv", 'id,text\n1,"', "a" * 999 + "\n", 10**9, limits.MAX_LINE_CHARACTERS),
        ("jsonl", '{"text": "', "a", 10**9, limits.MAX_LINE_CHARACTERS),
        ("brackets", "", "(S\n", 10**9, limits.MAX_TREE_DEPTH),
        ("brackets", "(S\n", " (NN cat)\n", 10**9, limits.MAX_TREE_PARTS),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_input_far_past_a_limit_is_refused(toy_model, tmp_path, format, start, piece, size, limit):
    path = repeated(tmp_path / "input.gz", piece, size, start)
    result = run("parse", toy_model, path, "--from", format)
    assert (result.returncode, result.stdout) == (2, "")
    [message] = result.stderr.splitlines()
    assert f" {limit:,} " in message.partition("input.gz")[2] + " "


def test_rows_that_each_leave_a_quote_open_are_read_in_linear_time(toy_model, tmp_path):
    path = tmp_path / "talk.tsv"
    path.write_text("text\tsaid\tanswer\n" + '\tso"\t"yes\n' * 100_000 + "Go.\t\t\n")
    result = run("parse", toy_model, path, "--to", "json")
    assert (result.returncode, json.loads(result.stdout)["doc"]) == (0, 100_001)


def test_a_wide_beam_lowers_the_sentence_limit(toy_model):
    longest = limits.MAX_BEAM_TOKENS // limits.MAX_BEAM
    with pytest.raises(InputError, match=f"at beam {limits.MAX_BEAM} is {longest:,}"):
        fastsr.Parser(toy_model, beam=limits.MAX_BEAM).parse(["cat"] * (longest + 1))
    with pytest.raises(InputError, match=f"{longest:,}"):
        fastsr.Parser(toy_model).kbest(["cat"] * (longest + 1), limits.MAX_BEAM)


def test_a_model_file_past_the_limit_is_refused(toy_model, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MODEL_BYTES", 1000)
    with pytest.raises(fastsr.ModelError, match="limit of 1,000 bytes"):
        fastsr.Parser(toy_model)


@pytest.mark.parametrize(
    ("start", "piece", "cause"),
    [
        (b"text", b"a", "not a fastsr model"),
        (b"\x84" + signature("model"), b"a", f"limit of {limits.MAX_MODEL_BYTES:,} bytes"),
    ],
    ids=["another kind", "too large"],
)
def test_a_huge_packed_file_is_refused_as_a_model_in_little_memory(tmp_path, start, piece, cause):
    (tmp_path / "m.msgpack.gz").write_bytes(gzip.compress(start * 9) + gzip.compress(piece * 10**7) * 110)
    result = run("info", tmp_path / "m.msgpack.gz")
    assert (result.returncode, cause in result.stderr) == (2, True)


def test_a_small_model_file_cannot_unpack_into_gigabytes_of_objects(tmp_path):
    (tmp_path / "m.msgpack").write_bytes(seal("model", [[[]] * 10**4] * 2000))
    result = run("info", tmp_path / "m.msgpack")
    assert (result.returncode, f"{limits.MAX_MODEL_VALUES:,}" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("tree", "count"),
    [
        ("(S (L{} (N a) (N b)) (V c))", 17_000),  # Each label has two actions.
        ("(S (T{} a) (V c))", 33_000),
    ],
    ids=["actions", "tags"],
)
def test_a_treebank_with_too_many_labels_is_refused_in_little_memory(tmp_path, tree, count):
    (tmp_path / "a.mrg").write_text("\n".join(map(tree.format, range(count))))
    (tmp_path / "dev.mrg").write_text(tree.format(0))
    result = run("train", tmp_path / "a.mrg", "--dev", tmp_path / "dev.mrg", "-o", tmp_path / "m")
    assert (result.returncode, f"{limits.MAX_ACTIONS:,}" in result.stderr) == (2, True)
    assert "epoch" not in result.stderr


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_ACTIONS", "labelled actions"),
        ("MAX_FEATURES", "features"),
        ("MAX_UNARY_CHAIN", "unary chain"),
    ],
)
def test_a_treebank_too_rich_for_a_model_is_refused_before_training(toy_treebank, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 1)
    monkeypatch.delattr("fastsr.training.trainer.Trainer.learn")
    with pytest.raises(InputError, match=f"{cause}.*limit"):
        fastsr.train(toy_treebank / "train.mrg", **toy.TINY)


def test_a_treebank_with_too_many_labels_is_refused_as_soon_as_they_are_read(tmp_path):
    path = tmp_path / "train.mrg"
    path.write_text("".join(f"(S (L{i} (NN cat) (NN dog)))\n" for i in range(33_000)) + "(never closed")
    result = run("train", path, "-o", tmp_path / "model.msgpack", "--quiet")
    assert result.returncode == 2
    assert f"limit of {limits.MAX_ACTIONS:,}" in result.stderr


def test_a_deep_tree_from_python_is_refused():
    with pytest.raises(InputError, match="deep"):
        Tree.fromstring("(S " * (limits.MAX_TREE_DEPTH + 1))


def test_a_megabyte_without_punctuation_spaces_or_words_is_parsed_whole(toy_model, tmp_path):
    pieces = ["the garden sees ", "catdog", "(", ")", '"', "“ '' "]
    path, output = tmp_path / "input.txt", tmp_path / "output.json"
    text = "\n\n".join(piece * (250_000 // len(piece)) for piece in pieces)
    path.write_text(text, "utf-8")
    result = run("parse", toy_model, path, "--from", "text", "--to", "json", "-o", output)
    assert (result.returncode, result.stderr) == (0, "")
    with output.open(encoding="utf-8") as lines:
        assert "".join("".join(json.loads(line)["words"]) for line in lines) == "".join(text.split())


@pytest.mark.parametrize(
    "piece", ["a.", "a'", "1,", "a@", "www.(", "a-", ".)", ":", "'1", "\u0301", "👩\u200d"]
)
def test_one_long_run_is_tokenized_whole(piece):
    text = piece * (200_000 // len(piece))
    assert "".join(Tokenizer("en").sentence(text).words) == text
