import gc
import json

import pytest


def test_train_parse_and_score(cli, toy_treebank, tmp_path):
    model, dev = tmp_path / "model.msgpack", toy_treebank / "dev.mrg"
    flags = ["--tags", "gold", "--epochs", 3, "--hidden", 64, "--batch", 32, "--language", "xx", "--no-morph"]
    trained = cli("train", toy_treebank / "train.mrg", "--dev", dev, "-o", model, *flags)
    assert (trained.exit_code, trained.stdout) == (0, "")
    assert "parser epoch 3" in trained.stderr
    assert "\r" not in trained.stderr  # Bars are for terminals.
    info = json.loads(cli("info", model, "--json").stdout)
    assert (info["language"], info["parser"]["hidden_units"], info["training"]["morph"]) == ("xx", 64, False)
    scores = cli("eval", dev, "-", "--json", stdin=cli("parse", model, dev).stdout)
    assert json.loads(scores.stdout)["f1"] > 95


def test_quiet_training_on_several_dependency_files(cli, toy_conllu, tmp_path):
    model, dev = tmp_path / "model.msgpack", toy_conllu / "dev.conllu"
    flags = ["--system", "arc-standard", "--tags", "gold", "--epochs", 1, "--hidden", 16, "--quiet"]
    result = cli("train", dev, dev, "--dev", dev, "-o", model, *flags)
    assert (result.exit_code, result.output) == (0, "")
    info = json.loads(cli("info", model, "--json").stdout)
    assert (info["system"], info["training"]["sentences"]) == ("arc-standard", 120)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--explore-prob", 2], "explore_prob must be"),
        (["--system", "arc-hybrid"], "cannot parse constituency"),
        (["--language", "english"], "a code such as 'en'"),
        (["--heads", "colins"], "also takes auto, collins"),
        (["--dev", "absent.mrg"], "absent.mrg: no such file"),
        (["-o", "absent/model.msgpack"], "cannot write"),
        (["-o", "-"], "must name a file"),
    ],
)
def test_mistakes_are_reported_before_training(cli, toy_treebank, tmp_path, flags, cause):
    result = cli("train", toy_treebank / "dev.mrg", "-o", tmp_path / "model.msgpack", *flags)
    assert (result.exit_code, cause in result.stderr, "epoch 1" in result.stderr) == (2, True, False)
    del result  # Its exception holds the scratch files open, and Windows lists those.
    gc.collect()
    assert not list(tmp_path.iterdir())
