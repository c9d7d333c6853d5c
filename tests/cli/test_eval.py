import json

import pytest
from click.testing import CliRunner

from fastsr.cli.eval import command

GOLD = "(S (NP (NN café)) (VP (VB shuts)))\n"


@pytest.fixture
def run(tmp_path):
    def run(predicted, *options, encoding="utf-8"):
        (tmp_path / "gold.mrg").write_text(GOLD, encoding)
        return CliRunner().invoke(
            command, [str(tmp_path / "gold.mrg"), "-", *options], predicted.encode(encoding)
        )

    return run


def test_table_and_json(run):
    parse = "(S (NP (NN café)) (VB shuts))"
    assert ["F1", "80.00"] in [line.split() for line in run(parse).stdout.splitlines()]
    result = run(parse, "--json", "--encoding", "cp1252", encoding="cp1252")
    assert result.exit_code == 0
    assert json.loads(result.stdout) == {
        "precision": 100,
        "recall": pytest.approx(200 / 3),
        "f1": 80,
        "exact_match": 0,
        "tag_accuracy": 100,
        "sentences": 1,
        "errors": 0,
    }


def test_an_error_fails_only_the_built_in_settings(run, tmp_path):
    parse = GOLD.replace("shuts", "opens")
    result = run(parse)
    assert result.exit_code == 1
    assert "line 1: sentence 1 has the word 'opens'" in result.stderr
    (tmp_path / "my.prm").write_text("LABELED 1\n")
    result = run(parse, "--params", str(tmp_path / "my.prm"))
    assert result.exit_code == 0
    assert "Number of Error sentence  =      1" in result.stdout
