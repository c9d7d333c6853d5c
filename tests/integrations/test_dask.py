"""On a real cluster of two local processes."""

import gzip
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import toy
from click.testing import CliRunner

import fastsr
from fastsr.cli import main
from fastsr.parsing.streaming import ParseOptions

distributed = pytest.importorskip("distributed")

from fastsr.integrations import cluster, shards  # noqa: E402
from fastsr.integrations import dask as adapter  # noqa: E402


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(**settings, dashboard_address="127.0.0.1:0") as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def corpus(folder, files=3, sentences=20, copies=1):
    paths = [folder / f"{files - number}.tok" for number in range(files)]  # not in the order of their names
    for seed, path in enumerate(paths):
        path.write_text("".join(" ".join(words) + "\n" for words in toy.sentences(sentences, seed)) * copies)
    return paths


def parse(*arguments):
    return CliRunner().invoke(main, ["parse", *map(str, arguments)], catch_exceptions=False)


def joined(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.glob("part-*")))


def inodes(folder):
    return [(path.stat().st_ino, path.stat().st_mtime_ns) for path in sorted(folder.glob("part-*"))]


@pytest.fixture
def run(client, tmp_path):
    """Parse on the cluster, and check that one process gives the same."""

    def run(*arguments):
        result = parse(*arguments, "--scheduler", client.scheduler.address, "-o", tmp_path / "out")
        alone = parse(*arguments)
        assert alone.stdout_bytes, alone.stderr
        assert (result.exit_code, joined(tmp_path / "out")) == (alone.exit_code, alone.stdout_bytes)
        return result

    return run


def test_bag_keeps_order_and_loads_the_model_once_per_worker(client, toy_model):
    import dask.bag

    def loads():
        from fastsr.parsing.parser import _shared_model

        return _shared_model.cache_info().misses

    sentences, before = toy.sentences(100), client.run(loads)
    trees = adapter.parse_bag(dask.bag.from_sequence(sentences, npartitions=10), toy_model)
    assert client.compute(trees).result() == list(fastsr.Parser(toy_model).parse_many(sentences))
    assert all(count - before[worker] <= 1 for worker, count in client.run(loads).items())
    with pytest.raises(fastsr.InputError, match="takes a Dask Bag"):
        adapter.parse_bag(sentences, toy_model)


def test_column_keeps_its_index_and_missing_values(client, toy_model):
    pandas, dataframe = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    parser, texts = fastsr.Parser(toy_model), ["it sleeps.", None, "", "the cat sees a dog."]
    frame = dataframe.from_pandas(pandas.DataFrame({"text": texts}, index=[5, 5, 7, 9]), npartitions=2)
    result = client.compute(frame.assign(tree=adapter.parse_column(frame["text"], parser))).result()
    assert list(result.index) == [5, 5, 7, 9]
    expected = [str(parser.parse(texts[0])), "missing", "", str(parser.parse(texts[3]))]
    assert list(result["tree"].fillna("missing")) == expected
    assert adapter.parse_column(frame["text"], parser, to="json").compute()[9].startswith('{"words": ["the"')
    with pytest.raises(fastsr.InputError, match="cannot write conllu"):
        adapter.parse_column(frame["text"], parser, to="conllu")


def test_word_lists_that_dask_has_made_strings_are_refused(toy_model):
    pandas, dataframe = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    table = pandas.DataFrame({"words": [["it", "sleeps"], ["it's"]]})

    def parsed():
        column = dataframe.from_pandas(table, npartitions=1)["words"]
        return list(adapter.parse_column(column, toy_model).compute(scheduler="sync"))

    with pytest.raises(fastsr.InputError, match=r"dataframe\.convert-string"):
        parsed()
    with pytest.importorskip("dask").config.set({"dataframe.convert-string": False}):
        assert parsed() == list(map(str, fastsr.Parser(toy_model).parse_many(table["words"])))


def test_every_kind_of_printed_list_is_noticed_in_columns_and_bags(toy_model):
    pandas, dataframe = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")

    def column(*values):
        return dataframe.from_pandas(pandas.Series(values, dtype=object), npartitions=1)

    words, parser = ["it's", "a 'b' \"c\""], fastsr.Parser(toy_model)
    array, tagged = pandas.Series(words).to_numpy(), [("it", "PRP")]
    for value in (words[::-1], ("it",), tuple(words), array, tagged, fastsr.Sentence(words)):
        with pytest.raises(fastsr.InputError, match="convert-string"):
            adapter.parse_column(column(value, None), parser).compute(scheduler="sync")
    with pytest.raises(fastsr.InputError, match="convert-string"):
        adapter.parse_bag(column(words).to_bag(), parser).compute(scheduler="sync")
    with pytest.warns(UserWarning, match="convert-string"):
        adapter.parse_column(column("it sleeps", words), parser).compute(scheduler="sync")
    for text in ('("Yes.")', '("Yes", it said)', "[1]"):
        assert list(adapter.parse_column(column(text), parser).compute()) == [str(parser.parse(text))]


@pytest.mark.parametrize(("to", "idle"), [("brackets", "dependencies"), ("conllu", "constituents")])
def test_a_column_runs_only_the_stages_that_its_format_needs(toy_full_model, to, idle):
    pandas, dataframe = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    parser, texts = fastsr.Parser(toy_full_model), ["the boxes sleep .", "it walks ."]
    column = dataframe.from_pandas(pandas.Series(texts), npartitions=1)
    found = list(adapter.parse_column(column, parser, to=to).compute(scheduler="sync"))
    assert idle not in parser._file.model._steps
    trees = [tree.dependencies if to == "conllu" else tree for tree in parser.parse_many(texts)]
    assert found == [str(tree).rstrip() for tree in trees]


def test_a_column_of_conllu_has_no_ids_that_partitions_would_repeat(toy_dependency_model):
    pandas, dataframe = pytest.importorskip("pandas"), pytest.importorskip("dask.dataframe")
    frame = dataframe.from_pandas(pandas.DataFrame({"text": ["it sleeps"] * 2}), npartitions=2)
    blocks = adapter.parse_column(frame["text"], toy_dependency_model).compute(scheduler="threads")
    assert [block.partition("\n")[0] for block in blocks] == ["# text = it sleeps"] * 2


@pytest.mark.parametrize("format", ["conllu", "json"])
def test_a_folder_of_records_keeps_its_ids_and_numbers(
    run, toy_dependency_model, tmp_path, monkeypatch, format
):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    (tmp_path / "in/a.jsonl").write_text('{"id": "x", "body": "It runs. It sleeps."}\n{"body": "Go."}\n')
    (tmp_path / "in/b.csv").write_text("body\nIt runs.\n")
    (tmp_path / "in/c.txt").write_text("The end.")
    assert run(toy_dependency_model, "in", "--to", format, "--text-field", "body").exit_code == 0
    assert joined(tmp_path / "out").count(b"a.jsonl:2") == 1


def test_a_rerun_redoes_only_what_changed(run, toy_model, tmp_path):
    paths, out = corpus(tmp_path, files=5), tmp_path / "out"
    assert run(toy_model, *paths).exit_code == 0
    before, stat = inodes(out), paths[1].stat()
    paths[1].write_text(paths[1].read_text().replace("the", "old"))
    os.utime(paths[1], ns=(stat.st_atime_ns, stat.st_mtime_ns))
    (out / "part-00002.mrg").write_text("(ROOT")
    (out / "part-00003.mrg").unlink()
    run(toy_model, *paths, "--threads", 2)
    assert [a == b for a, b in zip(before, inodes(out), strict=True)] == [True, False, False, False, True]


def test_another_runs_shards_are_never_taken_for_finished(run, toy_model, toy_treebank, tmp_path):
    paths, out, other = corpus(tmp_path), tmp_path / "out", tmp_path / "other.msgpack"
    fastsr.train(toy_treebank / "dev.mrg", output=other, **toy.TINY)
    run(toy_model, *paths)
    arguments = [other, *paths]
    for flags in ([], ["--beam", 2], ["--root", "TOP"], ["--to", "pretty"]):
        before, arguments = inodes(out), arguments + flags
        run(*arguments)
        assert not set(before) & set(inodes(out))
    run(other, *reversed(paths))
    (out / "notes.txt").write_text("mine")
    assert "removed" in run(other, paths[0], "--to", "json", "--kbest", 2).stderr
    assert sorted(os.listdir(out)) == [".fastsr", "notes.txt", "part-00000.jsonl"]


def test_conllu_is_numbered_through_and_failures_are_remembered(run, toy_dependency_model, tmp_path):
    paths = corpus(tmp_path)
    paths[0].write_bytes(b"it sleeps\n\ncaf\xe9\nit sings\n")
    for _ in range(2):
        result = run(toy_dependency_model, *paths, "--keep-going")
        assert result.exit_code == 1
        assert "3.tok, line 3" in result.stderr


def test_a_bad_file_leaves_no_shard_and_the_others_finish(client, toy_model, tmp_path):
    paths, out = corpus(tmp_path), tmp_path / "out.gz"
    paths[0].write_bytes(b"it sleeps\ncaf\xe9\n")
    result = parse(toy_model, *paths, "--scheduler", client.scheduler.address, "-o", out)
    assert result.exit_code == 2
    assert "3.tok, line 2" in result.stderr
    assert gzip.decompress(joined(out)) == parse(toy_model, *paths[1:]).stdout_bytes


def test_a_task_of_an_earlier_run_cannot_replace_a_shard(toy_model, tmp_path, monkeypatch):
    paths = list(map(str, corpus(tmp_path, files=1)))
    earlier, later = (shards.plan(paths, str(tmp_path / "out"), "brackets") for _ in range(2))

    def overtaken(*_):
        with shards.claimed(later):
            return 0

    monkeypatch.setattr(shards, "parse_files", overtaken)
    with shards.claimed(earlier), pytest.raises(fastsr.InputError, match="cannot write"):
        shards.write_shard(fastsr.Parser(toy_model), earlier[0], ParseOptions())
    assert joined(tmp_path / "out") == b""


def test_wrong_usage(toy_model, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    (path,) = corpus(tmp_path, files=1)
    (tmp_path / "part-00000.mrg").write_text(toy.brackets(1))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        for source, output, message in [
            (path, tmp_path / "out", "cannot reach a Dask scheduler"),
            (path, path, "the output is a directory"),
            (tmp_path / "absent", tmp_path / "out", "no such file"),
            (tmp_path / "part-00000.mrg", tmp_path, "this input is a shard"),
        ]:
            result = parse(toy_model, source, "--scheduler", address, "-o", output)
            assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_worker_is_killed_mid_run(client, toy_model, tmp_path):
    paths, out = corpus(tmp_path, files=6, sentences=100, copies=60), tmp_path / "out"
    parser, victim = fastsr.Parser(toy_model), next(iter(client.run(os.getpid).values()))
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(cluster.parse_shards, parser, paths, out, ParseOptions(), client.scheduler.address)
        while len(list(out.glob(".fastsr/run-*/.*.part"))) < 2:  # until both workers are writing
            assert not job.done(), job.exception()
            time.sleep(0.001)
        os.kill(victim, signal.SIGKILL)
        assert not job.done()
        assert job.result(timeout=120) == 0
    assert joined(out) == parse(toy_model, *paths).stdout_bytes
    assert {path.suffix for path in out.rglob("*") if path.is_file()} == {".mrg", ".receipt"}
