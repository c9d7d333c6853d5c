import os
from functools import partial

import pytest
import toy
from stepping import assert_one_rooted, assert_well_formed

import fastsr
from fastsr import FastsrError, InputError, Parser, Tree
from fastsr.engine.systems.shift_reduce import ShiftReduce
from fastsr.engine.systems.shift_reduce_oracle import ExactOracle
from fastsr.model import file
from fastsr.model.presets import PRESETS
from fastsr.model.schema import Choice
from fastsr.model.systems import SYSTEMS
from fastsr.training.api import plan
from fastsr.training.options import CHOICES, Options, settle
from fastsr.trees.projectivize import lift


def unseen(tmp_path, ending):
    path = tmp_path / f"test.{ending}"
    path.write_text((toy.conllu if ending == "conllu" else toy.brackets)(150, seed=9))
    return list(fastsr.read(path))


def scores(parser, gold):
    return fastsr.evaluate(gold, parser.parse_many(tree.words for tree in gold))


def trained(folder, ending="mrg", **settings):
    return fastsr.train(folder / f"train.{ending}", dev=folder / f"dev.{ending}", **toy.TINY | settings)


def settled(options, **hyperparameters):
    layers = ["tags", "constituents"]
    return settle(options, PRESETS[options.preset], hyperparameters, layers, ["constituents"], None)


@pytest.fixture
def small(tmp_path):
    return toy.write_treebank(tmp_path, "mrg", train=30, dev=10)


@pytest.mark.parametrize("oracle", ["static", "dynamic"])
@pytest.mark.parametrize("settings", [{"preset": "paper", "batch": 1}, {}], ids=["paper", "fast"])
def test_constituents_are_learnt(toy_treebank, tmp_path, oracle, settings):
    result = scores(trained(toy_treebank, oracle=oracle, epochs=3, **settings), unseen(tmp_path, "mrg"))
    assert result.f1 > 95
    assert result.tag_accuracy > 98


def test_constituents_are_learnt_in_sr_bin_with_the_exact_oracle(toy_treebank, tmp_path, monkeypatch):
    monkeypatch.setattr("fastsr.model.systems.ShiftReduce", partial(ShiftReduce, unconstrained=True))
    monkeypatch.setitem(SYSTEMS["shift-reduce"].oracles, "dynamic", ExactOracle)
    assert scores(trained(toy_treebank, epochs=3), unseen(tmp_path, "mrg")).f1 > 95


@pytest.mark.parametrize(
    ("system", "oracle"), [("arc-standard", "static"), ("arc-hybrid", "static"), ("arc-hybrid", "dynamic")]
)
def test_dependencies_are_learnt_with_their_crossing_arcs(toy_conllu, tmp_path, system, oracle):
    parser, gold = (
        trained(toy_conllu, "conllu", system=system, oracle=oracle, epochs=5),
        unseen(tmp_path, "conllu"),
    )
    assert scores(parser, gold).las > 95
    assert parser._file.model.training["sentences"] == 300
    crossing = [tree for tree in gold if list(lift(tree.heads, tree.labels)[0]) != tree.heads]
    assert sum(parser.parse(tree.words) == tree for tree in crossing) > 0.7 * len(crossing) > 3


def test_the_defaults_jackknife_hold_out_a_slice_and_stop_when_dev_stalls(tmp_path, capsys):
    parser = fastsr.train(toy.write_treebank(tmp_path, "mrg", train=100) / "train.mrg", hidden=32, batch=32)
    training, messages = parser._file.model.training, capsys.readouterr()
    assert (training["preset"], training["oracle"], training["tags"]) == ("fast", "dynamic", "predicted")
    assert training["sentences"] == 90
    patience = training["parser"]["patience"] * -(-2500 // training["tokens"])  # longer on a tiny treebank
    waited = len(training["dev_scores"]) - training["best_epoch"]
    assert waited == (0 if 100 in training["dev_scores"] else patience)
    assert not messages.out
    assert "jackknifing" in messages.err
    assert scores(parser, unseen(tmp_path, "mrg")).f1 > 85


def test_the_best_epoch_is_the_one_saved(small):
    parser, dev = trained(small, epochs=6, learning_rate=0.3), list(fastsr.read(small / "dev.mrg"))
    training = parser._file.model.training
    f1 = fastsr.evaluate(dev, parser.parse_many(tree.sentence for tree in dev)).f1
    assert round(f1, 2) == max(training["dev_scores"]) == training["dev_scores"][training["best_epoch"] - 1]


@pytest.mark.parametrize(
    "settings", [{}, {"preset": "paper", "batch": 1}, {"threads": 2, "tags": "predicted"}], ids=str
)
def test_a_seed_reproduces_the_model_file(small, settings):
    for name, seed in (("a", 7), ("b", 7), ("c", 8)):
        trained(small, output=small / name, seed=seed, **settings)
    assert (small / "a").read_bytes() == (small / "b").read_bytes()
    assert (
        Parser(small / "a").parse("the cat sleeps").score != Parser(small / "c").parse("the cat sleeps").score
    )


def test_trees_train_like_their_file(small):
    train, dev = (fastsr.read(small / f"{name}.mrg") for name in ("train", "dev"))
    assert fastsr.train(train, dev=dev, **toy.TINY)._file.data == trained(small)._file.data


def test_the_model_does_not_depend_on_where_its_head_rules_lay(small):
    for name in ("a.rules", "b.rules"):
        (small / name).write_text("* right\n")
    first, second = (trained(small, heads=small / name)._file.data for name in ("a.rules", "b.rules"))
    assert first == second


def test_a_size_that_the_preset_would_ignore_is_refused(small):
    with pytest.raises(InputError, match="--word-dim does not apply"):
        trained(small, preset="accurate", word_dim=8)


def test_no_morph_neither_reads_nor_predicts_attributes(small):
    parser = trained(small, no_morph=True)
    assert not any("morph" in template for template in parser._file.model.parser.design.templates)
    assert not any(parser.parse("the cat sleeps").morph or ())


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "text", ["(ROOT (T a))", "(ROOT (S (T a)))", "(ROOT (T a) (U b))", "(S (NP (T a)) (T b))"]
)
def test_one_tiny_tree_trains_a_model_that_parses_anything(text, threads):
    parser = fastsr.train([Tree.fromstring(text)], **toy.TINY | {"tags": "predicted", "threads": threads})
    for length in (1, 2, 7):
        assert_well_formed(parser.parse(["x"] * length), length)


@pytest.mark.parametrize("tags", ["gold", "predicted"])
@pytest.mark.parametrize(
    "rows",
    [
        ["a X _ _ 0 root"],
        ["a _ _ _ 2 dep", "b _ _ _ 0 root"],
        ["a _ DT _ 2 _", "b _ NN _ 0 _"],
        ["a X _ _ 0 root", "b Y y A=b 0 root", "c X _ _ 1 dep"],
    ],
    ids=["one word", "no tags", "only xpos", "two roots"],
)
def test_a_sparse_dependency_treebank_trains(tmp_path, rows, tags):
    lines = [[str(i), row[0], "_", *row.split()[1:], "_", "_"] for i, row in enumerate(rows, 1)]
    (tmp_path / "train.conllu").write_text(("".join("\t".join(line) + "\n" for line in lines) + "\n") * 3)
    parser = fastsr.train(tmp_path / "train.conllu", **toy.TINY | {"tags": tags})
    for words in (["a"], ["a", "b", "c", "d"]):
        assert_one_rooted(parser.parse(words).heads)


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_divergence_stops_with_advice_and_keeps_the_old_model(small, preset):
    (small / "model").write_bytes(b"old")
    with pytest.raises(FastsrError, match=r"diverged.*--learning-rate"):
        trained(small, output=small / "model", preset=preset, learning_rate=1e6)
    assert (small / "model").read_bytes() == b"old"


@pytest.mark.parametrize(
    ("output", "cause"), [("absent/model", "cannot write"), (".", "cannot write"), ("dev.mrg", "overwrite")]
)
def test_a_bad_output_is_reported_before_any_work(small, output, cause, capsys):
    before = {name: (small / name).read_bytes() for name in os.listdir(small)}
    with pytest.raises(InputError, match=cause):
        trained(small, output=small / output, quiet=False)
    assert not capsys.readouterr().err
    assert {name: (small / name).read_bytes() for name in os.listdir(small)} == before


def test_an_unclosed_tree_is_reported_with_its_line_before_training(small, capsys):
    (small / "train.mrg").write_text(toy.brackets(20) + "(ROOT (S (NN cat)\n" + toy.brackets(5))
    with pytest.raises(InputError) as caught:
        trained(small, quiet=False)
    assert (caught.value.path, caught.value.line) == (str(small / "train.mrg"), 21)
    assert "epoch" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"system": "arc-standard", "oracle": "dynamic"}, "not arc-decomposable"),
        ({"system": "arc-hybrid"}, "cannot parse constituency"),
        ({"preset": "huge"}, "preset must be one of"),
        ({"epochs": 0}, "epochs must be"),
        ({"seed": -1}, "seed must be"),
        ({"explore_prob": 1.5}, "explore_prob must be"),
        ({"learning_rate": float("nan")}, "learning_rate must be"),
        ({"hidden": 2.5}, "hidden must be a whole number"),
        ({"resume": True}, "resume needs"),
        ({"weights": [1, 2]}, "one for each treebank"),
        ({"weights": [0]}, "a weight must be"),
        ({"units": 12}, "multiple of 8"),
        ({"preset": "fast", "layers": 1}, "only the accurate preset"),
    ],
)
def test_bad_settings_are_refused(small, settings, cause):
    with pytest.raises(InputError, match=cause):
        trained(small, **settings)


def test_a_new_system_needs_one_registration(toy_conllu, monkeypatch):
    monkeypatch.setitem(SYSTEMS, "mine", SYSTEMS["arc-standard"]._replace(why_static=""))
    monkeypatch.setitem(CHOICES, "system", tuple(SYSTEMS))  # These two are read off SYSTEMS on import.
    monkeypatch.setitem(file._STAGE, "system", Choice(*SYSTEMS))
    settings = toy.TINY | {"system": "mine", "epochs": 1}
    parser = fastsr.train(toy_conllu / "dev.conllu", **settings)
    assert parser._file.model.parser.design.name == "mine"
    with pytest.raises(InputError, match="no dynamic oracle; use --oracle static or --system arc-hybrid"):
        fastsr.train(toy_conllu / "dev.conllu", oracle="dynamic", **settings)


def test_bad_data_is_refused(small, toy_conllu):
    (small / "empty.mrg").write_text("\n")
    for arguments, dev, cause in [
        ([small / "empty.mrg"], None, "no trees"),
        ([[]], None, "no trees"),
        ([small / "train.mrg"], toy_conllu / "dev.conllu", "same kind"),
        ([[42]], None, "not as int"),
    ]:
        with pytest.raises(InputError, match=cause):
            fastsr.train(*arguments, dev=dev, **toy.TINY)


@pytest.mark.parametrize(("given", "kept"), [("EN", "en"), ("en_GB", "en"), ("eng", "en"), ("pt-BR", "pt")])
def test_a_language_is_known_by_its_first_subtag(given, kept):
    assert settled(Options(language=given))[0].language == kept


def test_dropout_turns_the_screen_off():
    recipes = [settled(Options("paper"), dropout=rate)[1].recipes["constituents"] for rate in (0.0, 0.1)]
    assert [recipe.negligible > 0 for recipe in recipes] == [True, False]


@pytest.mark.parametrize(
    ("options", "changes"),
    [(Options(oracle="static"), {"explore_prob": 0.5}), (Options("accurate", tags="gold"), {})],
)
def test_a_setting_with_no_effect_is_pointed_out(toy_treebank, capsys, options, changes):
    plan([(toy_treebank / "dev.mrg", 1.0)], [], options, changes)
    assert "no effect" in capsys.readouterr().err


def test_a_huge_treebank_is_tagged_by_its_own_tagger(toy_treebank, monkeypatch, capsys):
    monkeypatch.setattr("fastsr.training.job.MOST_JACKKNIFED_TOKENS", 100)
    parser = toy.train_small(toy_treebank / "train.mrg", dev=toy_treebank / "dev.mrg", epochs=6, quiet=False)
    assert "jackknif" not in capsys.readouterr().err
    gold = list(fastsr.read(toy_treebank / "dev.mrg"))
    assert fastsr.evaluate(gold, parser.parse_many(tree.words for tree in gold)).f1 > 80
