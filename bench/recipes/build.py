"""Rebuild a bundled English model from the gold treebanks, the open text and the teacher's labels.

    python -m bench.recipes.build en TREEBANKS TEXT

An interrupted build resumes, and a trained model in the work folder is not trained again. docs/models.md
describes the data.
"""

import argparse
from dataclasses import replace
from itertools import chain
from pathlib import Path

from bench.recipes.corpus.labels import STORED
from bench.recipes.corpus.teaching import Teaching
from bench.recipes.english_segmenter import english_segmenter
from bench.recipes.finishing import finish
from bench.recipes.students import OPTIONS, dev_trees, plan_student
from bench.recipes.vectors import MODEL
from fastsr.files.output import open_output
from fastsr.model.bundled import open_model
from fastsr.model.file import dump
from fastsr.model.model import Model
from fastsr.training.checkpoint import Checkpoint
from fastsr.training.epochs import Run

ROOT = Path(__file__).resolve().parents[2]
SOURCES = [
    "MASC: Ide, Baker, Fellbaum, Fillmore and Passonneau (2008)",
    "CRAFT: Verspoor et al. (2012)",
    "UD English EWT 2.16: Silveira et al. (2014)",
    "GUM: Amir Zeldes and the students and staff of Georgetown University (Zeldes, 2017)",
    "open text, model-labelled by a tuned RoBERTa (Liu et al., 2019); docs/models.md credits its authors",
]


def save(model: Model, path: Path) -> None:
    with open_output(path, binary=True) as file:
        file.write(dump(model))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=OPTIONS)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="default: the bundled file")
    parser.add_argument("--labels", type=Path, default=STORED)
    parser.add_argument("--tokens", type=float, default=float("inf"), help="of model-labelled text, at most")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--work", type=Path, default=ROOT / "bench/runs", help="for checkpoints and vectors")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    name, trained = given.name, given.work / f"{given.name}.trained.msgpack"
    teaching = Teaching(given.treebanks, given.text, given.labels)
    if not trained.exists():
        checkpoint = Checkpoint(str(given.work / f"{name}.checkpoint"), resume=True)
        job = plan_student(name, teaching, given.work, checkpoint, given.tokens)
        save(job.train(Run(threads=given.threads, checkpoint=checkpoint)), trained)
        checkpoint.remove()
    model, sources = open_model(trained).model, SOURCES
    if name == "en":
        trees = chain(teaching.gold("en-ewt"), teaching.lessons())
        model = finish(model, trees, dev_trees(given.treebanks), threads=given.threads)
        model = replace(model, segmenter=english_segmenter(given.treebanks))
        sources = [*sources, f"{MODEL} (word vectors): Devlin et al. (2019), Apache 2.0"]
    model.training |= {"name": name, "sources": sources, "licence": "CC BY-SA 4.0"}
    save(model, given.output or ROOT / f"fastsr/models/{name}.msgpack")


if __name__ == "__main__":
    main()
