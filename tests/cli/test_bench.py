"""No test here depends on a time: baselines are set far from any real rate, or the clock is made up."""

import gzip
import json
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest
import toy

from fastsr.cli import timing, workload
from fastsr.cli.baseline import compare
from fastsr.model.bundled import open_model


@pytest.fixture
def bench(cli, toy_model, toy_treebank, monkeypatch):
    monkeypatch.setattr(timing, "_SHORTEST_SAMPLE", 1e-9)

    def run(*flags, model=toy_model, file=toy_treebank / "dev.mrg"):
        return cli("bench", model, file, "--repeats", 1, "--beams", "1,2", *flags)

    return run


def test_json_names_all_that_a_rate_depends_on(bench, toy_model):
    run = json.loads(bench("--json").stdout)
    assert [result["beam"] for result in run["results"]] == [1, 2]
    assert all(result["tokens_per_second"] > 0 for result in run["results"])
    assert (run["tokens"], run["tags"]) == (sum(map(len, toy.sentences(60, seed=2))), "given")
    assert run["model_sha256"] == open_model(toy_model).sha256
    assert run["cpu"]
    assert run["kernel"] == open_model(toy_model).model.kernel


def test_raw_text_is_timed_from_its_strings(bench, tmp_path):
    (tmp_path / "notes.txt").write_text("A dog runs. It stops,\nand sits.")
    run = json.loads(bench("--json", file=tmp_path / "notes.txt").stdout)
    assert (run["sentences"], run["tokens"], run["tags"]) == (2, 10, "predicted")
    (tmp_path / "notes.txt").write_text("\n")
    assert "no sentences" in bench(file=tmp_path / "notes.txt").stderr


def test_without_a_file_it_says_that_the_text_is_generated(cli, toy_model):
    result = cli("bench", toy_model, "--beams", 1, "--repeats", 1)
    assert (result.exit_code, "generated from the model's own words" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("samples", "law", "ratio"),
    [([[1, 1600], [4, 100], [20, 4]], "training", 4), (None, "Zipf", 2), ([[1]], "Zipf", 2)],
)
def test_generated_words_follow_their_frequencies(toy_model, samples, law, ratio):
    model = replace(open_model(toy_model).model, training={"word_frequencies": samples})
    work = workload.generated(model)
    counts, words = Counter(" ".join(work.sentences).split()), workload._vocabulary(model)
    assert law in work.source
    assert counts.keys() <= set(words)
    assert counts[words[0]] / counts[words[1]] == pytest.approx(ratio, rel=0.1)
    assert workload.generated(model) == work


@pytest.fixture
def baseline(bench, tmp_path):
    def save(*rates):
        run = json.loads(bench("--json").stdout)
        run["results"] = [{"beam": beam, "tokens_per_second": rate} for beam, rate in enumerate(rates, 1)]
        (tmp_path / "old.json").write_text(json.dumps(run))
        return ["--baseline", tmp_path / "old.json"]

    return save


def test_one_slower_beam_fails(bench, baseline):
    assert bench(*baseline(1e-3, 1e-3)).exit_code == 0
    result = bench(*baseline(1e-3, 1e15), "--json")
    assert (result.exit_code, "beam 1" in result.stderr, "beam 2 lost" in result.stderr) == (1, False, True)
    assert json.loads(result.stdout)["results"][1]["baseline"] == 1e15


def test_the_tolerance_is_a_share_of_the_old_rate():
    results = [{"beam": 1, "tokens_per_second": 81.0}, {"beam": 2, "tokens_per_second": 79.0}]
    assert [result["beam"] for result in compare(results, {1: 100, 2: 100}, 0.2)] == [2]


def test_a_baseline_of_something_else_is_refused(
    bench, baseline, toy_dependency_model, toy_treebank, tmp_path
):
    old = baseline(1e-3, 1e-3)
    for result, cause in [
        (bench(*old, model=toy_dependency_model), "another model"),
        (bench(*old, file=toy_treebank / "train.mrg"), "another input"),
        (bench(*old, "--retag"), "another input"),
        (bench(*old, "--threads", 2), "another thread count"),
        (bench(*old, "--beams", 4), "no result for beam 4"),
        (bench("--baseline", toy_treebank / "dev.mrg"), "not the output"),
    ]:
        assert (result.exit_code, result.stdout, cause in result.stderr) == (2, "", True)
    moved = tmp_path / "moved.mrg.gz"
    moved.write_bytes(gzip.compress((toy_treebank / "dev.mrg").read_bytes()))
    assert bench(*old, file=moved).exit_code == 0


@pytest.mark.parametrize(
    "flags", [["--beams", "1,x"], ["--beams", ""], ["--beams", 0], ["--tolerance", "nan"]]
)
def test_wrong_flags(bench, flags):
    result = bench(*flags)
    assert (result.exit_code, flags[0] in result.stderr) == (2, True)


def test_passes_take_turns_and_are_summarized():
    order = []
    passes = {name: lambda name=name: order.append(name) or 60 for name in "ab"}
    assert timing.rates(passes, 2, count().__next__) == {"a": [30, 30], "b": [30, 30]}
    assert order == list("abab")
    assert timing.summary([90, 100, 140]) == {"tokens_per_second": 100, "min": 90, "max": 140, "spread": 0.5}
