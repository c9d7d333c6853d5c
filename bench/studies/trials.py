"""Trains and scores the many models of a study. Whatever is finished is kept, so a study resumes.

A kept result is refused if the data or a setting has changed. After a change to the code, remove it yourself.
"""

import argparse
import json
import sys
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from bench.treebank import MODELS, Treebank
from fastsr.errors import InputError
from fastsr.files.output import open_output
from fastsr.model.file import dump
from fastsr.model.layers import TREES
from fastsr.model.model import Model
from fastsr.model.presets import PRESETS
from fastsr.scoring import evaluate
from fastsr.scoring.alignment import Side
from fastsr.scoring.brackets import SETTINGS, count_brackets
from fastsr.training.api import plan
from fastsr.training.checkpoint import Checkpoint
from fastsr.training.dev import parses
from fastsr.training.epochs import Run
from fastsr.training.job import Job
from fastsr.training.options import Options, settle
from fastsr.training.treebank import split_sources
from fastsr.trees.sentence import make_tokens
from fastsr.trees.tree import tokens_of

Result = dict[str, Any]

LARGE = 200_000  # training tokens of constituency trees, whose epochs are slow
MOST_EPOCHS, MOST_EPOCHS_IF_LARGE = 24, 10


@dataclass(frozen=True)
class Trial:
    """One way to train a parser."""

    name: str
    system: str
    oracle: str
    changes: dict[str, Any] = field(default_factory=dict)  # to the preset's recipe
    beams: tuple[int, ...] = (1,)


class Lab:
    """The trials on one treebank. They share its tagger and its tags, so that only the parser varies."""

    def __init__(self, treebank: Treebank, preset: str, tags: str) -> None:
        self.treebank, self.options = treebank, Options(preset, tags=tags)
        self.folder = treebank.models / f"{treebank.name}-{preset}-{tags}"
        self.folder.mkdir(parents=True, exist_ok=True)

    @cached_property
    def job(self) -> Job:
        train, dev = [(self.treebank.file("train"), 1.0)], [self.treebank.file("dev")]
        heads_from = split_sources(self.treebank.heads_from)
        return plan(train, dev, self.options, {}, heads_from=heads_from, layers=TREES)

    @cached_property
    def large(self) -> bool:
        return not self.treebank.dependencies and self.job.survey.treebanks.tokens >= LARGE

    @cached_property
    def tagging(self) -> dict[str, Any]:
        """The finished phases that come before a parser's."""
        checkpoint = Checkpoint(str(self.folder / "tags.checkpoint"), resume=True)
        self.job.prepare_tags(Run(checkpoint=checkpoint))
        return checkpoint.phases

    def result(self, trial: Trial, seed: int) -> Result:
        """Return the dev score of each epoch, and the dev and test scores of the best one by beam."""
        options = replace(self.job.options, system=trial.system, oracle=trial.oracle, seed=seed)
        most = MOST_EPOCHS_IF_LARGE if self.large else MOST_EPOCHS
        survey = self.job.survey
        options, settings = settle(options, PRESETS[options.preset], {}, survey.layers, survey.trees, None)
        recipe = replace(settings.recipes[self.job.tree], patience=3, max_epochs=most)
        settings.recipes[self.job.tree] = replace(recipe, **trial.changes)
        job = replace(self.job, options=options, settings=settings)
        path, identity = self.folder / f"{trial.name}-{seed}.json", job.identity()
        if not path.exists():
            print(f"training {path.with_suffix('')}", file=sys.stderr)
            checkpoint = Checkpoint(str(path.with_suffix(".checkpoint")), resume=True)
            checkpoint.phases |= self.tagging
            model = job.train(Run(seed, checkpoint=checkpoint))
            with open_output(path.with_suffix(".msgpack"), binary=True) as output:
                output.write(dump(model))
            made: Result = {"run": identity, "epochs": model.training["dev_scores"]}
            dev = [example.gold(job.tree) for example in job.survey.dev]
            for part, trees in (("dev", dev), ("test", self.treebank.test)):
                made[part] = {beam: self._scores(model, beam, trees) for beam in trial.beams}
            with open_output(path) as output:
                json.dump(made, output)
            checkpoint.remove()
        result: Result = json.loads(path.read_text("utf-8"))
        if changed := [name for name, value in result["run"].items() if identity.get(name) != value]:
            cause = f"these have changed since this result: {', '.join(changed)}; choose another --models"
            raise InputError(cause, str(path))
        return result

    def _scores(self, model: Model, beam: int, trees: Any) -> Result:
        sentences = [make_tokens([word if word.strip() else "_" for word in tree.words]) for tree in trees]
        if self.options.tags == "gold":
            given = zip(sentences, map(tokens_of, trees), strict=True)
            sentences = [bare.retagged(own.tags, own.xpos, own.morph) for bare, own in given]
        found = parses(model.pipeline(), sentences, beam)
        scores = evaluate(trees, found, self.job.params)
        if self.treebank.dependencies:
            return {"uas": scores.uas, "las": scores.las}
        counts = (
            count_brackets(Side([tree], None), Side([parse], None), SETTINGS[self.job.params])[0]
            for tree, parse in zip(trees, found, strict=True)
        )
        return {
            "f1": scores.f1,
            "tags": scores.tag_accuracy,
            "sentences": [(2 * count.matched, count.gold + count.predicted) for count in counts],
        }


def study_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("treebanks", type=Path, nargs="+", help="folders with train, dev and test files")
    parser.add_argument("--models", type=Path, default=MODELS, help="where models and results are kept")
    return parser


def constituency_treebanks(given: argparse.Namespace) -> list[Treebank]:
    treebanks = [Treebank(folder, given.models) for folder in given.treebanks]
    if unfit := [treebank.name for treebank in treebanks if treebank.dependencies]:
        raise InputError(f"there are no files such as test.mrg in {', '.join(unfit)}")
    return treebanks
