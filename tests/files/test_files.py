import bz2
import codecs
import gzip
import io
import os
import random
import stat
import subprocess
import sys
import threading
import tracemalloc
import unicodedata

import pytest

from fastsr import InputError, limits
from fastsr.files import decoding
from fastsr.files.files import read_bytes, read_chunks, read_lines, read_verbatim, split_lines
from fastsr.files.output import check_output, open_output

POSIX = pytest.mark.skipif(os.name == "nt", reason="it needs the pipes, links or modes of POSIX")
TEXT = "Le café est là.\n\n한국어 문장 👩‍👩‍👧\nthe end\n"
SAVED = {
    "clean": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "two boms": b"".join(line.encode("utf-8-sig") for line in TEXT.splitlines(keepends=True)),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "no final newline": TEXT[:-1].encode(),
    "dos end mark": TEXT.encode() + b"\x1a",
    "colour codes": TEXT.replace("café", "\x1b[01;31m\x1b[Kcafé\x1b[m").encode(),
    "decomposed": unicodedata.normalize("NFD", TEXT).encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip members": gzip.compress(TEXT[:9].encode()) + gzip.compress(TEXT[9:].encode()) + b"\0\0",
    "gzip of utf-16": gzip.compress(TEXT.replace("\n", "\r\n").encode("utf-16")),
    **{
        f"{encoding} {'marked' if bom else 'bare'}": (bom + TEXT).encode(encoding)
        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
        for bom in ("", "\ufeff")
    },
}


@pytest.mark.parametrize("kind", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(write, kind):
    assert list(read_lines(write(SAVED[kind]))) == TEXT.splitlines()


@pytest.mark.parametrize("kind", [kind for kind in SAVED if "bare" not in kind])
@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_the_text_does_not_depend_on_where_blocks_end(kind, size):
    blocks = (SAVED[kind][i : i + size] for i in range(0, len(SAVED[kind]), size))
    text = "".join(decoding.tidy(decoding.decode(decoding.decompress(blocks, "x"), None, "x", None)))
    assert text.rstrip("\n") == TEXT.rstrip("\n")


@pytest.mark.parametrize("text", ["Привет, мир\n", "猫が寝ている。\n", "यह एक वाक्य है\n", "Hi"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_bom_in_any_script(write, text, encoding):
    path = write(text.encode(encoding))
    assert "".join(read_chunks(path)) == "".join(read_chunks(path, "utf-16")) == text


def test_only_accents_are_normalized(write):
    kept = "5 \u2126 \u212b \uf900 \u037e \u095b\u093e"
    assert list(read_lines(write(kept + " e\u0301"))) == [kept + " é"]


def test_a_long_run_of_marks_loses_nothing(write):
    text = "1" + "\u0301\u0316" * 100_000
    assert "".join(read_chunks(write(text))) == text


def test_only_lf_and_cr_end_lines(write):
    line = "a\x0bb\x0cc\x85d\u2028e\u2029f\x1cg"
    assert list(read_lines(write(line + "\n"))) == [line]


def test_undecodable_bytes_name_their_line_and_the_remedy_works(write):
    path = write(("plain\r\n" * 20_000 + "“café”\r\n").encode("cp1252"))
    seen = []
    with pytest.raises(InputError, match=r"line 20001: byte 0x93 .*--encoding cp1252"):
        seen.extend(read_lines(path))
    assert len(seen) == 20_000
    assert list(read_lines(path, "cp1252"))[-1] == "“café”"


def test_a_bom_outranks_the_given_encoding(write):
    assert list(read_lines(write(codecs.BOM_UTF8 + "é".encode()), "cp1252")) == ["é"]


@pytest.mark.parametrize("encoding", ["klingon", "hex", "rot13", "idna", ""])
def test_unknown_encodings(write, encoding):
    with pytest.raises(InputError, match="unknown encoding"):
        read_lines(write("a"), encoding)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"some words\n" * 500)[:-9], "cut short"),
        (gzip.compress(b"some words\n" * 500)[:-8] + b"12345678", "damaged"),
        (random.Random(1).randbytes(3000), "binary"),
        (b"one line\nand \0 two\n", "line 2: a zero byte"),
        (b"one\n\xc3", "line 2: the file ends in the middle"),
        (b"PK\x03\x04 and so on", "zip"),
        (b"%PDF-1.7\n", "PDF"),
        (bz2.compress(b"text"), "bzip2"),
    ],
    ids=range(8),
)
def test_what_is_not_text_is_refused(write, content, cause):
    with pytest.raises(InputError, match=cause):
        list(read_lines(write(content)))


def test_files_that_cannot_be_opened(tmp_path):
    with pytest.raises(InputError, match="absent: no such file"):
        list(read_lines(tmp_path / "absent"))
    with pytest.raises(InputError, match="directory"):
        list(read_lines(tmp_path))
    with pytest.raises(InputError, match="path of a file, not int"):
        read_lines(0)


def test_the_line_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 100_000)
    with pytest.raises(InputError, match=r"line 3: .*limit of 100,000"):
        list(read_lines(write("a\nb\n" + "c" * 300_000)))


def test_memory_stays_flat_on_a_highly_compressed_file(write):
    path = write(gzip.compress((b"x" * 999 + b"\n") * 20_000))
    tracemalloc.start()
    count = sum(1 for _ in read_lines(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 20_000
    assert peak < 2_000_000


def test_gzip_on_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAVED["gzip"])))
    assert list(read_lines("-")) == TEXT.splitlines()


@POSIX
@pytest.mark.parametrize("blocking", [True, False])
def test_a_pipe_hands_over_each_line_before_it_waits(monkeypatch, blocking):
    reader, writer = os.pipe()
    os.set_blocking(reader, blocking)
    pieces, events = [b"a\n", b"b\r", b"\nc\n"], []

    def on_wait():
        events.append("wait")
        os.write(writer, pieces.pop(0)) if pieces else os.close(writer)

    with open(reader) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        for line in split_lines(decoding.tidy(read_verbatim("-", on_wait=on_wait)), "-"):
            events.append(line)
    assert events == ["wait", "a", "wait", "b", "wait", "c", "wait"]


def test_a_regular_file_never_waits(write):
    assert list(read_verbatim(write("a\n"), on_wait=pytest.fail)) == ["a\n"]


def test_read_bytes(write):
    assert read_bytes(write(b"\0\r\n\xff"), 4) == b"\0\r\n\xff"
    assert read_bytes(write(gzip.compress(b"\0" * 1000)), 1000) == b"\0" * 1000
    with pytest.raises(InputError, match="limit of 999 bytes"):
        read_bytes(write(gzip.compress(b"\0" * 1000)), 999)


def test_a_file_over_the_limit_is_refused_in_little_memory(write, monkeypatch):
    monkeypatch.setattr("fastsr.files.files._UNMEASURED", 1 << 18)
    path = write(gzip.compress(bytes(20 << 20), 1))
    tracemalloc.start()
    with pytest.raises(InputError, match="larger than the limit"):
        read_bytes(path, 19 << 20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


@POSIX
def test_a_new_file_has_the_usual_mode_and_is_closed_before_it_is_renamed(write, tmp_path, monkeypatch):
    def replace(source, target, replace=os.replace):
        with pytest.raises(OSError, match="Bad file descriptor"):  # Windows renames no open file.
            os.fstat(descriptor)
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with open_output(tmp_path / "new") as output:
        descriptor = output.fileno()
    assert (tmp_path / "new").stat().st_mode == write("").stat().st_mode


def test_output_appears_only_when_complete(write, tmp_path):
    path = write("old")
    path.chmod(0o640)
    with open_output(path) as output:
        output.write("né\n")
        output.flush()
        assert path.read_text() == "old"
    assert path.read_bytes() == "né\n".encode()
    assert stat.S_IMODE(path.stat().st_mode) == 0o640 or os.name == "nt"
    assert os.listdir(tmp_path) == ["input"]


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_an_interrupted_output_leaves_the_old_file(write, tmp_path, name):
    path = write("old", name)

    def interrupted():
        with open_output(path) as output:
            output.write("new" * 100_000)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert path.read_text() == "old"
    assert os.listdir(tmp_path) == [name]


@pytest.mark.parametrize("name", ["out", "out.gz"])
@pytest.mark.parametrize("size", [2000, 2_000_000])
def test_a_disk_that_fills_leaves_nothing(tmp_path, name, size):
    pytest.importorskip("resource")
    script = (
        "import os, resource, sys\n"
        "from fastsr.files.output import open_output\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
        f"with open_output(sys.argv[1], binary=True) as output: output.write(os.urandom({size}))"
    )
    run = subprocess.run([sys.executable, "-c", script, tmp_path / name], capture_output=True, text=True)
    assert run.stderr.splitlines()[-1].endswith(f"{name}: cannot write: file too large")
    assert os.listdir(tmp_path) == []


def test_gzip_output_is_reproducible(tmp_path):
    for name in ("a.gz", "b.GZ"):
        with open_output(tmp_path / name) as output:
            output.write(TEXT)
    data = (tmp_path / "a.gz").read_bytes()
    assert data == (tmp_path / "b.GZ").read_bytes()
    assert data[4:8] == bytes(4)
    assert gzip.decompress(data).decode() == TEXT


@POSIX
def test_output_through_a_link_and_into_a_named_pipe(write, tmp_path):
    target, link, pipe = write("old"), tmp_path / "link", tmp_path / "pipe"
    link.symlink_to(target)
    os.mkfifo(pipe)
    received = []
    reader = threading.Thread(target=lambda: received.extend(read_lines(pipe)), daemon=True)
    reader.start()
    for path in (link, pipe):
        check_output(path)
        with open_output(path) as output:
            output.write("new")
    reader.join()
    assert link.is_symlink()
    assert pipe.is_fifo()
    assert [target.read_text()] == received == ["new"]


def test_standard_output_is_utf8_in_any_locale():
    script = "from fastsr.files.output import open_output\nwith open_output(None) as o: o.write('\\u732b\\n')"
    environment = {**os.environ, "PYTHONIOENCODING": "ascii", "LC_ALL": "C"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment) == "猫\n".encode()


@POSIX
def test_an_input_is_never_overwritten_under_any_name(write, tmp_path, monkeypatch):
    source = write("text")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for name in ("input", "./input", "soft", "hard"):
        with pytest.raises(InputError, match="would overwrite an input"):
            check_output(f"{tmp_path}/{name}", [None, "absent", source])
    with source.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        with pytest.raises(InputError, match="standard input"):
            check_output(source, ["-"])


def test_an_unwritable_output_is_reported_up_front(tmp_path):
    with pytest.raises(InputError, match="its directory does not exist"):
        check_output(tmp_path / "absent" / "out")
    with pytest.raises(InputError, match="is a directory"):
        check_output(tmp_path)
    check_output(tmp_path / "new")
    assert os.listdir(tmp_path) == []
