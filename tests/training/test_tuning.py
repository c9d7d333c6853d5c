"""Training that starts from a model."""

import numpy as np
import pytest
import toy

import fastsr
from fastsr import DependencyTree, InputError, Parser, Tree
from fastsr.engine.networks.weights import EMBEDDING
from fastsr.model.bundled import open_model
from fastsr.model.container import with_view
from fastsr.model.file import load
from fastsr.training.api import plan
from fastsr.training.builder import Builder
from fastsr.training.epochs import Run
from fastsr.training.options import Options
from fastsr.training.progress import Progress


def new_domain(count, seed):
    """Other words, another tag, and a label that sorts before all the old ones."""
    text = (
        toy.brackets(count, seed)
        .replace(" cat)", " kinase)")
        .replace("(PP", "(ADJUNCT")
        .replace("(JJ", "(ADJ")
    )
    return [Tree.fromstring(line) for line in text.splitlines()]


def f1(parser, gold):
    return fastsr.evaluate(gold, parser.parse_many(tree.words for tree in gold)).f1


@pytest.mark.parametrize("model", ["toy_model", "toy_encoder_model"])
def test_a_model_learns_the_words_and_labels_that_it_lacks(request, model):
    path, gold = request.getfixturevalue(model), new_domain(60, 9)
    tuned = toy.train_small(new_domain(80, 5), init=path, dev=new_domain(30, 6), epochs=12, tags="gold")
    assert f1(tuned, gold) > f1(Parser(path), gold) + 3
    assert "kinase" in tuned._file.model.words
    assert "cat" in tuned._file.model.words
    tree = tuned.parse("the big kinase sleeps in the garden .".split())  # noqa: SIM905
    assert (tree.tags[1], tree.phrases("ADJUNCT")[0].start) == ("ADJ", 4)
    assert tuned._file.model.training["init"] == {"sha256": Parser(path)._file.sha256}


@pytest.mark.parametrize("model", ["toy_model", "toy_encoder_model"])
def test_the_training_record_gives_the_sizes_of_the_model_and_not_of_its_preset(request, model):
    tuned = fastsr.train(new_domain(20, 5), init=request.getfixturevalue(model), epochs=1, quiet=True)
    model = tuned._file.model
    record, weights = model.training["parser"], model.parser.weights
    assert record["hidden"] == weights["hidden"].shape[0] < 128
    assert record["widths"]["category"] == weights[EMBEDDING + "category"].shape[1]
    if model.encoder is not None:
        assert model.training["encoder"]["units"] == model.encoder.units < 128


def test_before_its_first_update_a_grown_model_parses_as_the_old_one(toy_full_model, tmp_path):
    old, quiet = Parser._of(open_model(toy_full_model)), Progress(quiet=True)
    brackets = toy.brackets(20, 5, functions=True).replace("(PP", "(ADJUNCT").replace("(JJ", "(ADJ")
    conllu = toy.conllu(20, 5, lemmas=True).replace("\tamod", "\tacl").replace("\tbig\tbig", "\tbigger\tbig")
    treebanks = [
        (toy.trees(text, tmp_path, name), 1.0) for text, name in ((brackets, "a.mrg"), (conllu, "a.conllu"))
    ]
    job = plan(treebanks, [], Options(old._file.model.training["preset"]), {}, progress=quiet, init=old._file)
    builder, model = Builder(job.survey, job.settings, None, Run(progress=quiet)), old._file.model
    if model.encoder is None:
        parts = [builder.alone(layer, layer).model() for layer in model.stages]
        grown = type(model)({layer: stage for part in parts for layer, stage in part.stages.items()})
    else:
        grown = builder.together().model()
    for layer in ("tags", "constituents", "functions", "dependencies"):
        assert grown.stages[layer].design.system.actions > model.stages[layer].design.system.actions
    new, sentences = Parser._of(old._file._replace(model=grown)), toy.sentences(40, 7)

    def layers(tree):
        return tree.format(functions=True), str(tree.dependencies)

    assert np.mean([layers(new.parse(words)) == layers(old.parse(words)) for words in sentences]) > 0.9


def test_layers_that_the_new_treebank_lacks_keep_working(toy_full_model, tmp_path):
    arcs, sentences = toy.trees(toy.conllu(60, 9, lemmas=True), tmp_path, "a.conllu"), toy.sentences(60, 9)
    old = Parser(toy_full_model)
    trees = toy.trees(toy.brackets(80, 5).replace("(PP", "(ADJUNCT"), tmp_path, "a.mrg")
    tuned = toy.train_small(trees, init=old, epochs=8, tags="gold")
    before, after = (
        fastsr.evaluate(arcs, [tree.dependencies for tree in parser.parse_many(sentences)]).las
        for parser in (old, tuned)
    )
    assert after > before - 2
    assert tuned.parse("the boxes sleep .").lemmas == ["the", "box", "sleep", "."]
    assert tuned.parse("the boxes sleep .").phrases("NP")[0].functions == ("SBJ",)


def with_columns(xpos, feats, folder):
    rows = [line.split("\t") for line in toy.conllu(60, 5).splitlines()]
    text = "".join("\t".join([*row[:4], xpos, feats, *row[6:]] if row[1:] else row) + "\n" for row in rows)
    return toy.trees(text, folder, "a.conllu")


@pytest.mark.parametrize("xpos", ["_", "OTHER"])
def test_the_columns_of_conllu_do_not_leak_into_the_tags_of_phrases(toy_full_model, tmp_path, xpos):
    old = Parser(toy_full_model)
    tuned = toy.train_small(with_columns(xpos, "Other=Yes", tmp_path), init=old, epochs=1, tags="gold")
    assert tuned._file.model.tagger.design.labels == old._file.model.tagger.design.labels
    assert tuned.parse("the boxes sleep .").tags == ["DT", "NNS", "VBP", "."]


@pytest.mark.parametrize("toy_full_model", ["accurate"], indirect=True)
@pytest.mark.parametrize("tree", ["constituents", "dependencies"])
def test_every_stage_keeps_learning_as_the_encoder_moves(toy_full_model, tmp_path, tree):
    """A toy model forgets too little for its scores to show a stage that was left out."""
    view, quiet = load(with_view(toy_full_model.read_bytes(), tree), "view"), Progress(quiet=True)
    job = plan(
        [(with_columns("_", "_", tmp_path), 1.0)], [], Options("accurate"), {}, progress=quiet, init=view
    )
    corpus = Builder(job.survey, job.settings, None, Run(progress=quiet)).corpus
    assert job.survey.reads["upos"] == ("tags",)
    layers = view.model.needed(view.model.layers)
    assert {layer: len(corpus.having([layer])) for layer in layers} == dict.fromkeys(layers, 54)


def test_columns_that_the_new_treebank_lacks_are_still_predicted(toy_dependency_model, tmp_path):
    tuned = fastsr.train(with_columns("_", "_", tmp_path), init=toy_dependency_model, epochs=2, quiet=True)
    tree = tuned.parse("the boxes sleep .")
    assert (tree.xpos, tree.morph[1]) == (["DT", "NNS", "VBP", "."], {"Number": "Plur"})


def test_a_treebank_of_another_kind_adds_its_stages_and_hides_none(toy_encoder_model, toy_conllu):
    tuned = toy.train_small(toy_conllu / "dev.conllu", init=toy_encoder_model, epochs=2)
    assert isinstance(tuned.parse("the cat sleeps .").dependencies, DependencyTree)
    assert list(tuned._file.model.stages) == ["tags", "upos", "constituents", "dependencies"]


def test_a_view_of_the_dependencies_is_tuned_without_the_phrases(toy_full_model, toy_conllu):
    view = Parser._of(load(with_view(toy_full_model.read_bytes(), "dependencies"), "view"))
    tuned = toy.train_small(toy_conllu / "dev.conllu", init=view, epochs=1, tags="gold")
    tree = tuned.parse("the boxes sleep .")
    assert (tree.heads, tree.lemmas[1], tree.xpos[1]) == ([2, 3, 0, 3], "box", "NNS")
    assert "constituents" not in tuned._file.model.stages


def test_the_order_of_the_treebanks_hides_no_layer(toy_treebank, toy_conllu):
    parser = toy.train_small(toy_conllu / "dev.conllu", toy_treebank / "dev.mrg", epochs=1, preset="accurate")
    assert isinstance(parser.parse("the cat sleeps .").dependencies, DependencyTree)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"hidden": 8}, "--hidden does not go with --init"),
        ({"preset": "accurate"}, "has the fast preset"),
        ({"system": "arc-standard"}, "uses arc-hybrid"),
        ({"output": ...}, "overwrite"),
    ],
)
def test_settings_that_do_not_fit_the_model_are_refused(toy_dependency_model, toy_conllu, settings, cause):
    settings = {name: toy_dependency_model if value is ... else value for name, value in settings.items()}
    with pytest.raises(InputError, match=cause):
        fastsr.train(toy_conllu / "dev.conllu", init=toy_dependency_model, quiet=True, **settings)


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
def test_a_thread_with_nothing_to_learn_does_not_wipe_the_weights(toy_dependency_model, tmp_path, seed):
    """A sentence of one word has no step with a choice."""
    path = tmp_path / "two.conllu"
    path.write_text(toy.conllu(1, seed=1) + "1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\n\n", "utf-8")
    old = fastsr.Parser(toy_dependency_model)
    new = fastsr.train(path, init=old, epochs=1, threads=2, seed=seed, tags="gold", quiet=True)
    before, after = (np.asarray(parser._file.model.parser.weights["hidden"]) for parser in (old, new))
    assert np.abs(after - before).max() < 0.05 < np.abs(before).max()
