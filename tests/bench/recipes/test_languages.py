"""The logic of the recipe for the LANGUAGE-ud models, on toy treebanks."""

import pytest
import toy_texts

import fastsr
from bench.recipes.languages import LANGUAGES, compact, without_xpos
from bench.recipes.languages_scores import METRICS, UDPIPE, misses, raw_text, score
from bench.recipes.languages_vectors import likely_words
from bench.studies.crossing import losses
from fastsr.model.bundled import BUNDLED, open_model
from fastsr.model.file import dump, load


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("languages")
    (path / "es.conllu").write_text(toy_texts.conllu(toy_texts.spanish, 60), "utf-8")
    extra = ("".join("abcdefghij"[int(digit)] for digit in f"{i:03}") for i in range(400))
    (path / "vectors.txt").write_text("".join(f"{word} {i % 7} {i % 5}\n" for i, word in enumerate(extra)))
    settings = {"layers": 1, "units": 8, "hidden": 16, "epochs": 1, "quiet": True}
    fastsr.train(path / "es.conllu", output=path / "es.msgpack", vectors=path / "vectors.txt", **settings)
    return path


def test_the_recipe_builds_every_bundled_language():
    assert {name for name in BUNDLED if not name.startswith("en")} == {f"{code}-ud" for code in LANGUAGES}


def test_a_model_loses_its_last_words_until_it_fits_but_never_its_own(folder):
    model = open_model(folder / "es.msgpack").model
    words, size = model.encoder.lexicon.vocabularies["lower"], len(compact(model, 0))
    assert len(dump(model)) - size > 0.9 * len(words) * model.encoder.widths["lower"]
    data = compact(model, 100, size - 5000)
    kept = load(data, "small").model.encoder.lexicon.vocabularies["lower"]
    assert len(data) <= size - 5000
    assert len(words) - 100 < len(kept) < len(words)
    assert kept == words[: len(kept)]
    with pytest.raises(SystemExit, match="does not fit"):
        compact(model, len(words), size - 5000)


def test_scores_come_from_raw_text(folder):
    assert raw_text(folder / "es.conllu").count("\n") == 1
    scores = score(folder / "es.msgpack", folder / "es.conllu", folder / "scored")
    assert scores["Words"] > 95
    assert 50 < scores["LAS"] <= scores["UAS"] <= scores["Words"]


def test_a_missed_target_is_named():
    scores = dict(zip(METRICS, UDPIPE["fr"], strict=True))
    assert misses("fr", scores | {"UPOS": 95.7}) == ["LAS 82.10 < 85.1"]
    assert misses("fr", scores | {"UPOS": 95.5, "LAS": 86}) == ["UPOS 95.50 < 95.6"]


def test_words_that_are_spelled_like_the_treebanks_come_first():
    pieces = {"zrtk": -9.0, "nación": -9.0, "canción": -5.0, "книга": -5.0, "x1": -5.0}
    assert likely_words(pieces, ["canción", "ración", "nada", "zar", "kit"]) == ["nación", "zrtk"]


def test_only_xpos_is_dropped(tmp_path):
    (tmp_path / "a").write_text("# text = a\n1\ta\ta\tX\tx\tA=B\t0\troot\t_\t_\n\n")
    assert without_xpos(tmp_path / "a", tmp_path / "b").read_text().split("\t")[3:6] == ["X", "_", "A=B"]


def test_a_crossing_arc_is_lost_when_lifted_and_found_when_lowered(tmp_path):
    arcs = enumerate([(2, "nsubj"), (0, "root"), (2, "xcomp"), (1, "nmod")], 1)
    (tmp_path / "a.conllu").write_text("".join(f"{i}\tw\t_\tX\t_\t_\t{h}\t{r}\t_\t_\n" for i, (h, r) in arcs))
    assert losses(tmp_path / "a.conllu") == (25, 0)
