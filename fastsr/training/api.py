"""The public `train`."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from fastsr.errors import InputError
from fastsr.files.output import check_output
from fastsr.model.bundled import model_path, open_model
from fastsr.model.file import ModelFile, dump, load
from fastsr.model.layers import LAYERS
from fastsr.model.presets import PRESETS
from fastsr.parsing.parser import Parser, runner_of
from fastsr.training.checkpoint import Checkpoint
from fastsr.training.epochs import Run
from fastsr.training.job import Job
from fastsr.training.migration import preset_of_format_1
from fastsr.training.options import Options, check_hyperparameters, check_weights, choose_preset, settle
from fastsr.training.progress import Progress
from fastsr.training.survey import Survey
from fastsr.training.treebank import Path, Source, Treebanks, is_path, split_sources
from fastsr.training.vectors import read_vectors
from fastsr.trees.head_rules import collins_rules


def train(
    treebank: Source,
    *more: Source,
    dev: Source | None = None,
    output: Path | None = None,
    init: Path | Parser | None = None,
    weights: Sequence[float] | None = None,
    preset: str | None = None,
    system: str | None = None,
    oracle: str | None = None,
    tags: str = "predicted",
    no_morph: bool = False,
    heads: Path = "auto",
    heads_from: Source | None = None,
    vectors: Path | None = None,
    language: str | None = None,
    epochs: int | None = None,
    seed: int = 1,
    threads: int = 1,
    resume: bool = False,
    encoding: str | None = None,
    quiet: bool = False,
    **hyperparameters: float | None,
) -> Parser:
    """Train a parser on treebank files, or on trees. The keywords are the flags of `fastsr train`.

    With `output`, the model is saved there, and a checkpoint is kept beside it until then.
    """
    started, hyperparameters = time.monotonic(), check_hyperparameters(hyperparameters)
    if isinstance(init, Parser):  # It keeps its weights in 16 bits.
        start: ModelFile | None = load(runner_of(init).file.data, "the parser")
    else:
        start = None if init is None else open_model(init)
    preset = choose_preset(preset, hyperparameters, start and start.model, vectors is not None)
    options = Options(preset, system, oracle, tags, not no_morph, language, epochs, seed, threads)
    sources = [source for item in (treebank, *more) for source in split_sources(item)]
    dev_sources, head_sources = split_sources(dev), split_sources(heads_from)
    treebanks = list(zip(sources, check_weights(weights, len(sources)), strict=True))
    origin = None if init is None or isinstance(init, Parser) else model_path(init)
    inputs: list[Any] = list(filter(is_path, [*sources, *dev_sources, *head_sources, heads, vectors, origin]))

    progress, checkpoint = Progress(quiet), _checkpoint(output, inputs, resume)
    if resume and not checkpoint.resumed:
        progress.say("no checkpoint to resume: starting afresh")
    job = plan(
        treebanks,
        dev_sources,
        options,
        hyperparameters,
        heads,
        head_sources,
        encoding,
        progress,
        start,
        checkpoint,
    )
    if vectors is not None:
        job.vectors = read_vectors(vectors, encoding)
    model = job.train(Run(seed, threads, progress, checkpoint))
    del job
    parser = Parser._of(load(dump(model), "the trained model"))
    if output is not None:
        parser.save(output)
        checkpoint.remove()
    best, metric = model.training["best_epoch"], model.training["dev_metric"]
    progress.say(
        f"kept epoch {best}, with dev {metric} {model.training['dev_scores'][best - 1]:.2f}; "
        f"training took {time.monotonic() - started:,.0f} s in all"
    )
    return parser


def _checkpoint(output: Path | None, inputs: list[Path], resume: bool) -> Checkpoint:
    if output is None:
        if resume:
            raise InputError("resume needs `output`, since the checkpoint is kept beside it")
        return Checkpoint()
    check_output(output, inputs)
    if os.path.exists(output) and not os.path.isfile(output):
        return Checkpoint()  # A device or a pipe has no "beside".
    path = f"{os.fspath(output)}.checkpoint"
    check_output(path, inputs)
    if resume and os.path.exists(output) and not os.path.exists(path):
        raise InputError(
            f"there is nothing to resume: {os.path.basename(path)} is gone, so the run that wrote this model "
            "finished, and it is left as it is; leave out --resume to replace it, "
            "or train it further with --init",
            os.fspath(output),
        )
    return Checkpoint(path, resume)


def plan(
    treebanks: Sequence[tuple[Source, float]],
    dev: Sequence[Source],
    options: Options,
    hyperparameters: dict[str, Any],
    heads: Path = "auto",
    heads_from: Sequence[Source] = (),
    encoding: str | None = None,
    progress: Progress | None = None,
    init: ModelFile | None = None,
    checkpoint: Checkpoint | None = None,
    layers: Collection[str] = LAYERS,
) -> Job:
    """Read the treebanks, each with its weight, and settle the settings, which a caller may still change.

    Of the layers that they have, only those in `layers` are trained. Their numbers go in nameless files
    beside the checkpoint, since the temporary folder may lie in memory.
    """
    progress, checkpoint, start = progress or Progress(), checkpoint or Checkpoint(), init and init.model
    folder = checkpoint.path and os.path.dirname(os.path.abspath(checkpoint.path))
    data = Treebanks(treebanks, encoding, options.morph, folder)
    held_out = Treebanks([(source, 1.0) for source in dev], encoding, options.morph, folder)
    if data.wordless:
        progress.say(f"skipping {data.wordless:,} trees that have no words")
    if not data:
        raise InputError("there are no trees to train on")
    if init is not None and init.model.is_dependency and not data.trees["constituents"]:
        # No parse of the new model could show the phrases that this view hides.
        stages = {layer: init.model.stages[layer] for layer in init.model.needed(init.model.layers)}
        start = replace(init.model, stages=stages)
        init = init._replace(model=start)
    preset = PRESETS[options.preset]
    has_encoder = preset.encoder is not None
    if checkpoint.designs is not None:
        layers = set(layers) - {"lemmas", "functions"}  # Format 1 had neither.
        preset = preset_of_format_1(preset)
    survey = Survey(data, held_out, start, has_encoder, layers)
    options, settings = settle(options, preset, hyperparameters, survey.layers, survey.trees, start)
    if start and heads == "auto" and not heads_from and "constituents" in survey.trees:
        # A small treebank of another domain may not show which rules the model's heads follow.
        heads = "collins" if collins_rules().name in str(start.training.get("trees")) else heads
    examples, heads_note = data.with_heads(heads, heads_from, encoding)
    survey.read(examples, progress)
    notes = [heads_note, *(survey.annotations[layer].note() for layer in survey.trees)]
    job = Job(survey, options, settings, "; ".join(filter(None, notes)), init)
    progress.say(job.note)

    if start and not start.is_dependency and "constituents" not in survey.trees:
        progress.say(
            "the new model will return constituents, like the one that it starts from; "
            "`--to conllu` and `tree.dependencies` give its dependencies"
        )
    if options.oracle == "static" and any(name.startswith("explore") for name in hyperparameters):
        progress.say("the --explore flags have no effect with a static oracle")
    if options.tags == "gold" and has_encoder:
        progress.say("--tags gold has no effect with the accurate preset, whose parser reads words alone")
    progress.say(
        f"{'fine-tuning' if init else 'training'} {options.system} with the {options.oracle} oracle and the "
        f"{options.preset} preset on {sum(survey.sizes):,} trees ({survey.counts.sum():,} tokens); "
        f"layers: {', '.join(survey.layers)}; language: {job.language}"
    )
    return job
