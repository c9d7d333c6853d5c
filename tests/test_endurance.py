"""Long jobs: memory stays flat, and Ctrl-C gets through."""

import io
import json
import os
import signal
import subprocess
import sys
from threading import current_thread, main_thread

import pytest
import toy

import fastsr
from fastsr.engine.pipeline import Batch
from fastsr.parsing.runner import Runner
from fastsr.parsing.streaming import ParseOptions, parse_files
from fastsr.trees.sentence import make_tokens

TOKENS = int(os.environ.get("FASTSR_ENDURANCE_TOKENS", 600_000))

# Prints the resident kilobytes after each tenth of a stream in which half the words never recur.
STREAM = """
import sys, fastsr

def sentences(first, last):
    for i in range(first, last):
        words = [word for k in range(5) for word in ("the", f"w{i}é{k}")]
        yield words if i % 2 else " ".join(words)

count = int(sys.argv[2]) // 10
parser = fastsr.Parser(sys.argv[1], threads=int(sys.argv[3]))
for i, tree in enumerate(parser.parse_many(sentences(0, count))):
    str(tree)
    if (i + 1) % (count // 10) == 0:
        print(*(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmRSS")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="AddressSanitizer holds freed memory")
@pytest.mark.parametrize(("model", "threads"), [("toy_model", 1), ("toy_dependency_model", 2)])
def test_memory_is_flat_on_a_stream_of_new_words(request, model, threads):
    arguments = map(str, (request.getfixturevalue(model), TOKENS, threads))
    sizes = list(map(int, subprocess.check_output([sys.executable, "-c", STREAM, *arguments]).split()))
    print(sizes)
    assert len(sizes) == 10
    assert max(sizes) - max(sizes[:3]) < 3000


def batch_of_short_sentences(model, beam, count):
    batch = Batch(fastsr.Parser(model)._runner.pipeline, beam)
    for words in toy.sentences(100) * (count // 100):
        batch.add(make_tokens(words[:8]))
    return batch


@pytest.mark.parametrize(("beam", "count"), [(1, 3000), (64, 100)])
def test_a_thread_gives_up_a_cancelled_batch_of_short_sentences(toy_model, beam, count):
    batch = batch_of_short_sentences(toy_model, beam, count)
    batch.cancelled = True
    with pytest.raises(InterruptedError):
        batch.run()


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no timer signals")
def test_a_signal_is_handled_inside_a_long_sentence_and_the_parser_survives(toy_model):
    def interrupt(number, frame):
        handled.append(frame.f_code.co_name)
        # That function could not take so many signals unless compiled code looked for them.
        if handled[-1] == "derivations" and handled.count("derivations") == 5:
            raise KeyboardInterrupt

    parser, handled = fastsr.Parser(toy_model, beam=16), []
    before = parser.parse("the cat sleeps .")
    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.005, 0.005)
    try:
        with pytest.raises(KeyboardInterrupt):
            parser.parse(["the", "cat", "of"] * 30_000)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert parser.parse("the cat sleeps .") == before


def test_jackknifing_on_threads_prepares_folds_where_ctrl_c_reaches(toy_treebank, monkeypatch):
    from fastsr.training.builder import Builder
    from fastsr.training.jackknife import FOLDS

    def record(*arguments):
        threads.append(current_thread())
        return prepare(*arguments)

    threads, prepare = [], Builder.fold
    monkeypatch.setattr(Builder, "fold", record)
    fastsr.train(toy_treebank / "dev.mrg", **toy.TINY | {"tags": "predicted", "threads": 2})
    assert threads == [main_thread()] * FOLDS


def test_long_kbest_searches_stay_where_ctrl_c_reaches(toy_model, tmp_path, monkeypatch):
    def record(self, tokens, k):
        on_main[len(tokens)] = current_thread() is main_thread()
        return kbest(self, tokens, k)

    on_main, kbest, output = {}, Runner.kbest, io.StringIO()
    monkeypatch.setattr(Runner, "kbest", record)
    (tmp_path / "in.txt").write_text("the cat\n" + "cat " * 1500 + "\nthe cat sleeps\n")
    options = ParseOptions("tokens", "json", kbest=8)
    parse_files(fastsr.Parser(toy_model, threads=2), [tmp_path / "in.txt"], output, options)
    assert on_main == {2: False, 1500: True, 3: False}
    lines = map(json.loads, output.getvalue().splitlines())
    assert [len(line["trees"][0]["words"]) for line in lines] == [2, 1500, 3]
