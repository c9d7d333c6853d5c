import sys

import pytest

from bench.speed import scaling, search


def cells(output):
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in output.splitlines()[2:]]


def test_nltk_finds_the_same_nodes_where_it_accepts_a_pattern(toy_treebank, capsys, monkeypatch):
    pytest.importorskip("pyparsing")
    pytest.importorskip("nltk.tgrep")
    monkeypatch.setattr(search, "rate", lambda *_: "1")  # A coarse clock may see no time pass.
    monkeypatch.setattr(search, "median_ratio", lambda *_: 1)
    search.main(["tgrep", str(toy_treebank / "dev.mrg"), "--rounds", "1"])
    accepted = [(row[1], row[3]) for row in cells(capsys.readouterr().out) if row[3] != "refused"]
    assert sum(ours != "0" for ours, _ in accepted) >= 2
    assert all(ours == theirs for ours, theirs in accepted)


@pytest.mark.skipif(sys.platform == "win32", reason="needs wait4")
def test_scaling_reports_both_sizes(toy_model, capsys):
    scaling.main(["jsonl", "sentence", "--model", str(toy_model), "--scale", "0.001"])
    rows = cells(capsys.readouterr().out)
    assert [row[1] for row in rows] == ["100 records", "2 clauses in one sentence"]
    assert all(float(figure) > 10 for row in rows for figure in row[4:])
