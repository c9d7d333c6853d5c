"""How the English models train on the gold treebanks and the model-labelled text."""

import gc
from dataclasses import replace
from pathlib import Path

from bench.recipes import english
from bench.recipes.corpus.teaching import Teaching
from bench.recipes.teacher import gold
from bench.recipes.vectors import write_vectors
from fastsr import DependencyTree, Tree
from fastsr.model.layers import LAYERS
from fastsr.training.api import plan
from fastsr.training.checkpoint import Checkpoint
from fastsr.training.job import Job
from fastsr.training.options import Options, Settings
from fastsr.training.vectors import read_vectors

WEIGHTS = {"en-masc": 2.0, "en-craft": 1.0, "en-ewt": 2.0, "en-gum": 1.0}  # against 1 for model-labelled text
OPTIONS = {
    "en": Options("accurate", language="en", epochs=3),
    "en-fast": Options("fast", language="en", epochs=3),
}
UNITS, DEPTH = 192, 2  # bench/studies/sizes.py compares others.


def size_encoder_model(settings: Settings, units: int = UNITS, depth: int = DEPTH) -> None:
    """Ten million tokens need little dropout, and allow larger batches."""
    assert settings.encoder is not None
    settings.encoder = replace(
        settings.encoder,
        widths=settings.encoder.widths | {"lower": 80},
        units=units,
        layers=depth,
        batch=1536,
        learning_rate=0.002,
        input_dropout=0.1,
        dropout=0.07,
        min_count=6,
    )
    hidden = {"tags": 96, "upos": 96, "lemmas": 64, "constituents": 192, "functions": 64, "dependencies": 128}
    for layer, recipe in settings.recipes.items():
        settings.recipes[layer] = replace(
            recipe, hidden=hidden[layer], batch=512, dropout=0.02, input_dropout=0.05, min_count=6
        )


def size_row_model(settings: Settings) -> None:
    """Each known word costs cache, so rarer ones are left to their spelling."""
    for layer, recipe in settings.recipes.items():
        settings.recipes[layer] = replace(recipe, batch=1024, dropout=0.0, input_dropout=0.05, min_count=20)
    # The sizes of the bundled model, which are not the preset's.
    widths = {"lower": 32, "shape": 8, "length": 8, "category": 24}
    settings.recipes["constituents"] = replace(settings.recipes["constituents"], hidden=256, widths=widths)
    for layer, epochs in (("tags", 3), ("functions", 1)):
        settings.recipes[layer] = replace(settings.recipes[layer], max_epochs=epochs)


def dev_trees(treebanks: Path) -> list[Tree | DependencyTree]:
    arcs = (sentence.arcs() for sentence in gold.load(treebanks, "en-ewt", "dev"))
    return [*english.load(treebanks, "en-masc", "dev"), *arcs]


def plan_student(
    name: str,
    teaching: Teaching,
    work: Path,
    checkpoint: Checkpoint | None = None,
    tokens: float = float("inf"),
    weights: dict[str, float] = WEIGHTS,
) -> Job:
    """Read the gold corpora that have `weights`, and so many `tokens` of model-labelled text."""
    gc.set_threshold(100_000)  # Reading ten million tokens makes many objects, and no cycles.
    parts = [(teaching.gold(corpus), weight) for corpus, weight in weights.items()]
    parts += [(teaching.debris(), 1.0), (teaching.text(tokens), 1.0)]
    layers = LAYERS if name == "en" else ["constituents", "functions"]
    dev = dev_trees(teaching.treebanks)
    job = plan(parts, [dev], OPTIONS[name], {}, "collins", checkpoint=checkpoint, layers=layers)
    if name == "en":
        size_encoder_model(job.settings)
        if not (work / "vectors.txt").exists():
            write_vectors(work / "vectors.txt")
        job.vectors = read_vectors(work / "vectors.txt")
    else:
        size_row_model(job.settings)
    return job
