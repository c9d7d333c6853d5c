"""What shows only in a real process: pipes, terminals, signals, full disks and imports."""

import os
import select
import signal
import subprocess
import sys

import pytest
import toy

import fastsr
from fastsr.cli import _expanded

PATIENCE = 120  # seconds; only a hang takes this long


def answer(process):
    if os.name != "nt":  # where `select` watches no pipe
        assert select.select([process.stdout], [], [], PATIENCE)[0], "no answer came"
    return process.stdout.readline().decode()


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    path = tmp_path_factory.mktemp("big") / "big.txt"
    path.write_text("".join(f"{' '.join(words)}\n\n" for words in toy.sentences(500)) * 20)
    return path


def test_version_and_help(cli):
    assert cli("--version").stdout == f"fastsr {fastsr.__version__}\n"
    listed = [line.split()[0] for line in cli("--help").stdout.partition("Commands:\n")[2].splitlines()]
    assert listed == ["parse", "search", "measure", "train", "eval", "bench", "info", "models", "draw"]
    assert cli("prase").exit_code == 2


@pytest.mark.parametrize(
    ("error", "line"),
    [
        (MemoryError(), "out of memory"),
        (
            RuntimeError("can't start new thread"),
            "the system has no room for another thread; use fewer --threads",
        ),
        (OSError(5, "Input/output error", "x"), "x: Input/output error"),
    ],
)
def test_system_errors_are_one_line(cli, monkeypatch, error, line):
    def fail(_):
        raise error

    monkeypatch.setattr("fastsr.cli.info.describe", fail)
    result = cli("info")
    assert (result.exit_code, result.stderr) == (2, f"fastsr: error: {line}\n")


def test_parsing_imports_nothing_heavy(toy_model):
    command = [sys.executable, "-X", "importtime", "-m", "fastsr", "parse", toy_model]
    log = subprocess.run(command, input="Hello.", capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "msgpack" in imported
    assert not imported & {"numpy", "scipy", "tqdm", "torch", "spacy", "nltk", "dask", "fastsr.training"}


def test_head_ends_it_quietly(spawn, toy_model, big):
    process = spawn("parse", toy_model, big, "--threads", 2)
    assert answer(process).startswith("(ROOT ")
    process.stdout.close()
    assert (process.wait(PATIENCE), process.stderr.read()) == (141, b"")


@pytest.mark.parametrize(("flags", "end"), [(["--from", "lines", "--threads", 2], "\n"), ([], "\n\n")])
def test_an_open_pipe_is_answered_at_once(spawn, toy_model, flags, end):
    process = spawn("parse", toy_model, *flags)
    for word in ("One", "Two", "Three"):
        process.stdin.write(f"{word} dog runs.{end}".encode() * 70)
        assert all(f" {word})" in answer(process) for _ in range(70))
    assert process.communicate(timeout=PATIENCE) == (b"", b"")
    assert process.returncode == 0


def test_a_terminal_is_answered_line_by_line(spawn, toy_model):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    process = spawn("parse", toy_model, stdin=terminal)
    os.write(keyboard, b"no full stop\n")
    assert " stop)" in answer(process)
    os.write(keyboard, b"\x04")
    assert process.wait(PATIENCE) == 0
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.skipif(os.name == "nt", reason="Windows sends no such signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_is_quiet_and_leaves_no_file(spawn, toy_model, big, tmp_path, name):
    number = getattr(signal, name)
    # A test run in the background ignores Ctrl-C, and its children would inherit that.
    process = spawn(
        "parse",
        toy_model,
        "-o",
        tmp_path / "out.mrg",
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    process.stdin.write(
        big.read_bytes()
    )  # More than a pipe holds, so this returns only once parsing is under way.
    process.send_signal(number)
    assert (process.wait(PATIENCE), process.stderr.read()) == (128 + number, b"")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt" or not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize(
    "arguments", [["parse"], ["parse", "-o", "/dev/full"], ["info"], ["--help"], ["--version"]], ids=" ".join
)
def test_a_full_disk_is_one_line(spawn, toy_model, arguments):
    with open("/dev/full", "wb") as full:
        process = spawn(*arguments, toy_model, stdout=full)
    (line,) = process.communicate(b"Hello.", PATIENCE)[1].decode().splitlines()
    assert (process.returncode, "no space" in line.lower()) == (2, True)


def test_appending_to_the_input_is_refused(spawn, toy_model, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Mine.")
    with notes.open("ab") as output:
        assert spawn("parse", toy_model, notes, stdout=output).wait(PATIENCE) == 2
    assert notes.read_text() == "Mine."


def test_wildcards_as_on_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.txt", "a.txt"):
        (tmp_path / name).touch()
    assert _expanded(["NP $$ VP", "*.txt", "*.mrg"]) == ["NP $$ VP", "a.txt", "b.txt", "*.mrg"]


def test_output_is_utf8_in_any_locale(spawn, toy_model):
    process = spawn("parse", toy_model, env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert " 《".encode() in process.communicate("《Title》".encode(), PATIENCE)[0]


def test_resume_after_kill_reaches_the_same_model(spawn, cli, toy_treebank, tmp_path):
    command = ["train", toy_treebank / "train.mrg", "--tags", "gold", "--hidden", 32, "--epochs", 8, "-o"]
    broken, unbroken = tmp_path / "broken.msgpack", tmp_path / "unbroken.msgpack"
    process = spawn(*command, broken)
    assert any(line.startswith(b"parser epoch 1") for line in process.stderr)
    process.kill()
    process.wait()
    assert not broken.exists()

    changed = cli(*command, broken, "--resume", "--seed", 2)
    assert (changed.exit_code, "changed: seed" in changed.stderr) == (2, True)
    assert "parser: resuming after epoch" in cli(*command, broken, "--resume").stderr
    assert cli(*command, unbroken).exit_code == 0
    assert broken.read_bytes() == unbroken.read_bytes()
    assert not list(tmp_path.glob("*.checkpoint"))
