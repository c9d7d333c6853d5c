"""One parser across threads and processes."""

import collections
import itertools
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import toy

from fastsr import FastsrError, ModelError, Parser
from fastsr.model import bundled
from fastsr.parsing.parser import _shared_model

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
SENTENCES = toy.sentences(600, seed=5)


def parses(parser, sentences=SENTENCES):
    return [(str(tree), tree.score) for tree in parser.parse_many(sentences)]


@pytest.fixture(scope="module")
def expected(toy_model):
    return parses(Parser(toy_model, beam=2))


def test_eight_threads_share_a_parser(toy_model, expected):
    parser, barrier = Parser(toy_model, beam=2), threading.Barrier(8)

    def work(thread):
        barrier.wait()
        if thread % 2:
            return parses(parser)
        return [(str(tree), tree.score) for tree in map(parser.parse, SENTENCES)]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [expected] * 8


@pytest.mark.parametrize("threads", [2, 8])
def test_a_parsers_own_threads_change_nothing_and_end_with_the_stream(toy_model, expected, threads):
    before, parser = set(threading.enumerate()), Parser(toy_model, beam=2, threads=threads)
    assert parses(parser, SENTENCES * 4) == expected * 4
    abandoned = parser.parse_many(SENTENCES * 4)
    for _ in SENTENCES:
        next(abandoned)
    assert set(threading.enumerate()) - before
    abandoned.close()
    assert set(threading.enumerate()) <= before


def test_a_pickle_is_the_same_bytes_every_time(toy_model, tmp_path, expected):
    parser = Parser(toy_model, beam=2)
    fresh = pickle.dumps(parser)
    parses(parser)
    copy = shutil.copy(toy_model, tmp_path / "elsewhere.msgpack")
    assert pickle.dumps(parser) == pickle.dumps(Parser(copy, beam=2)) == fresh
    os.remove(copy)
    assert pickle.dumps(pickle.loads(fresh)) == fresh
    assert parses(pickle.loads(fresh)) == expected


def test_a_bundled_model_pickles_by_name_and_hash(toy_model, toy_dependency_model, tmp_path, monkeypatch):
    monkeypatch.setattr(bundled, "_FOLDER", str(tmp_path))
    shutil.copy(toy_model, bundled.model_path("en-fast"))
    data = pickle.dumps(Parser("en-fast", beam=2))
    assert len(data) < 300
    assert parses(pickle.loads(data), SENTENCES[:5]) == parses(Parser(toy_model, beam=2), SENTENCES[:5])
    _shared_model.cache_clear()
    (tmp_path / "other").mkdir()
    monkeypatch.setattr(bundled, "_FOLDER", str(tmp_path / "other"))  # another installation
    shutil.copy(toy_dependency_model, bundled.model_path("en-fast"))
    with pytest.raises(ModelError, match="not the one that was pickled"):
        pickle.loads(data)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()}))
def test_workers_unpickle_a_parser_that_has_used_threads(toy_model, expected, method):
    parser = Parser(toy_model, beam=2, threads=2)
    parses(parser)
    with multiprocessing.get_context(method).Pool(2) as pool:
        trees = pool.map_async(parser.parse, SENTENCES[:40]).get(timeout=120)
    assert [(str(tree), tree.score) for tree in trees] == expected[:40]


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_the_parser_while_the_parent_has_threads(toy_model, expected):
    parser = Parser(toy_model, beam=2, threads=2)
    running = parser.parse_many(SENTENCES * 4)
    for _ in SENTENCES:
        next(running)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(parses(parser) != expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0
    assert [(str(tree), tree.score) for tree in running] == expected * 3


@needs_fork
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_that_reads_on_in_a_threaded_stream_gets_an_error(toy_model):
    running = Parser(toy_model, threads=2).parse_many(itertools.repeat("the cat sleeps."))
    collections.deque(itertools.islice(running, 20_000), maxlen=0)

    def read_on():
        with pytest.raises(FastsrError, match="after a fork"):
            collections.deque(running, maxlen=0)

    child = multiprocessing.get_context("fork").Process(target=read_on, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0
    assert next(running).words == ["the", "cat", "sleeps", "."]


def test_parsing_starts_no_python_thread_and_needs_no_training_library(toy_model):
    script = (
        "import sys, threading, fastsr\n"
        "list(fastsr.Parser(sys.argv[1]).parse_many(['the cat sleeps.'] * 2000))\n"
        "print(threading.active_count(), *{'scipy', 'tqdm', 'threadpoolctl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, toy_model], text=True) == "1\n"
