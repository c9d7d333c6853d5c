"""Rebuild a bundled model from a folder that holds en-masc, en-craft, en-gum and en-ewt.

    python bench/recipes/build.py en-fast TREEBANKS

An interrupted build resumes. docs/models.md describes the data.
"""

import argparse
import random
from pathlib import Path
from typing import Any

import english
from vectors import MODEL, write_vectors

import fastsr
from fastsr.formats.files import open_output
from fastsr.model.file import dump
from fastsr.training.api import plan
from fastsr.training.checkpoint import Checkpoint
from fastsr.training.epochs import Run
from fastsr.training.options import Options
from fastsr.training.vectors import read_vectors

SEED = 1
CRAFT_SHARE = 0.2  # enough to teach technical prose, and too little to dominate
OPTIONS = {
    "en-fast": Options("fast", language="en", epochs=10, seed=SEED, threads=1),
    "en-accurate": Options("accurate", language="en", epochs=16, seed=SEED, threads=1),
    "en-ud": Options("fast", language="en", epochs=16, seed=SEED, threads=1),
}
ROOT = Path(__file__).resolve().parents[2]


def constituents(folder: Path) -> tuple[list[Any], list[Any]]:
    chance = random.Random(SEED)
    craft = [tree for tree in english.load(folder, "en-craft", "train") if chance.random() < CRAFT_SHARE]
    general = [*english.load(folder, "en-masc", "train"), *english.load(folder, "en-gum", "train")]
    trees = []
    for start in range(0, len(general), 200):  # Copies stay beside their originals, in one jackknife fold.
        part = general[start : start + 200]
        trees += [*part, *english.augment(part, SEED + start)]
    untidy = [
        tree for tree in english.untidy_masc(folder, "train") if len(tree.words) < 20 or chance.random() < 0.3
    ]
    return [*trees, *craft, *untidy], english.load(folder, "en-masc", "dev")


def dependencies(folder: Path) -> tuple[list[Any], list[Any]]:
    train, dev = (list(fastsr.read(folder / "en-ewt" / f"{part}.conllu.gz")) for part in ("train", "dev"))
    return train, dev


def build(name: str, folder: Path, output: Path, work: Path) -> None:
    options = OPTIONS[name]
    work.mkdir(parents=True, exist_ok=True)
    job = plan(*(dependencies if name == "en-ud" else constituents)(folder), options, {})
    sources = ["UD English EWT"] if name == "en-ud" else ["MASC", "GUM", "CRAFT"]
    if name == "en-fast":
        job.tagged = english.tagged_ewt(folder, "train")
        sources.append("UD English EWT (tags)")
    if job.encoder is not None:
        if not (work / "vectors.txt").exists():
            write_vectors(work / "vectors.txt")
        job.vectors = read_vectors(work / "vectors.txt")
        sources.append(f"{MODEL} (word vectors)")
    checkpoint = Checkpoint(str(work / f"{name}.checkpoint"), job.identity(), resume=True)
    model = job.train(Run(options.seed, options.threads, checkpoint=checkpoint))
    model.training |= {"name": name, "sources": sources, "licence": "CC BY-SA 4.0"}
    with open_output(output, binary=True) as file:
        file.write(dump(model))
    checkpoint.remove()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=OPTIONS)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="default: the bundled file")
    parser.add_argument(
        "--work", type=Path, default=ROOT / "bench" / "runs", help="for checkpoints and vectors"
    )
    given = parser.parse_args()
    build(
        given.name,
        given.treebanks,
        given.output or ROOT / "fastsr" / "models" / f"{given.name}.msgpack",
        given.work,
    )
