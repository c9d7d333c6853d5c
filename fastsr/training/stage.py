"""One stage under training: its weights, its optimizer and its learner."""

from __future__ import annotations

import math
from collections.abc import Iterator
from concurrent.futures import Executor

import numpy as np

from fastsr import limits
from fastsr.engine.features.lexicon import RESERVED_SYMBOLS
from fastsr.engine.networks.floats import aligned, hidden_scale, in_bytes
from fastsr.engine.networks.network import DenseNetwork
from fastsr.engine.networks.weights import EMBEDDING, Array, Weights, shapes
from fastsr.engine.system import Oracle
from fastsr.errors import FastsrError, InputError
from fastsr.model.layers import TREES
from fastsr.model.model import Design, Stage
from fastsr.model.presets import Recipe
from fastsr.training.corpus import Shard
from fastsr.training.examples import Speller
from fastsr.training.learner import Learner
from fastsr.training.optimizers import OPTIMIZERS

CONTEXT_BOUND = 96.0  # a generous guess at what an encoder's rows add to a hidden unit
_TRANSITIONS_PER_CALL = 8192  # between two looks at Ctrl-C, the progress bar and the running average
# A trained network's weights lie hundreds of steps from those that an added label starts with.
_HASTE, _UPDATES_PER_HASTE = 16, 4


def diverged() -> FastsrError:
    return FastsrError(
        "training diverged: the loss or the weights overflowed; try a lower --learning-rate. "
        "No model was saved"
    )


def as_stored(weights: Weights) -> Weights:
    """Round to the file's 16-bit floats, so that dev scores are those of the saved model."""
    if not all(max(array.max(initial=0), -array.min(initial=0)) < 6e4 for array in weights.values()):
        raise diverged()
    return {name: array.astype(np.float16).astype(np.float32) for name, array in weights.items()}


def make_stage(design: Design, weights: Weights, reads: tuple[str, ...], projection: Array | None) -> Stage:
    scale = hidden_scale(design.features, weights, 0.0 if projection is None else CONTEXT_BOUND)
    return Stage(design, weights, scale, reads, projection)


def check_size(design: Design) -> None:
    """Refuse, before the first epoch, a model that could not be loaded after the last."""
    kinds = "combinations of tags and attributes" if design.name == "tagging" else "labelled actions"
    for size, limit, what in (
        (design.system.actions, limits.MAX_ACTIONS, kinds),
        (max(len(design.templates), design.lexicon.columns), limits.MAX_FEATURES, "features"),
    ):
        if size > limit:
            raise InputError(f"the treebank calls for {size:,} {what}, and the limit is {limit:,}")


def initial_weights(design: Design, recipe: Recipe, random: np.random.Generator) -> Weights:
    features = design.features
    widths = {table: recipe.width(table, size - RESERVED_SYMBOLS) for table, size in features.sizes.items()}
    weights = {}
    for name, shape in shapes(features, widths, recipe.hidden, design.system.actions).items():
        bound = recipe.embedding_range if name.startswith(EMBEDDING) else math.sqrt(6 / sum(shape))
        weights[name] = (random.uniform(-bound, bound, shape) * ("bias" not in name)).astype(np.float32)
    return weights


class StageTrainer:
    def __init__(
        self,
        layer: str,
        design: Design,
        reads: tuple[str, ...],
        oracle: Oracle,
        speller: Speller,
        recipe: Recipe,
        weights: Weights,
        threads: int = 1,
        added: dict[str, list[int]] | None = None,
    ) -> None:
        """`added` lists, by array, the rows of the labels that fine-tuning has added."""
        self.layer, self.design, self.reads, self.recipe = layer, design, reads, recipe
        self.oracle, self.speller, self.units = oracle, speller, len(weights["hidden"])
        network = DenseNetwork(design.features, {name: aligned(array) for name, array in weights.items()})
        self.optimizer = OPTIMIZERS[recipe.optimizer](network, recipe)
        # Averaged SGD keeps its mean by counting its own steps, so those must stand.
        hasty = added if added and recipe.optimizer == "adam" else {}
        self._hasty = [(network.weights[name], rows) for name, rows in hasty.items()]
        self.learner = Learner(design.system, oracle, self.optimizer, recipe, threads)

    def begin(self, shard: Shard, epoch: int, random: np.random.Generator, seen: int = 0) -> None:
        """Start a pass over sentences that have this layer. They follow `seen` others, in an epoch from 1."""
        recipe, places = self.recipe, seen + np.arange(len(shard))
        explores = (places % recipe.explore_every == 0) & (epoch > recipe.explore_after)
        examples = self.speller.examples(shard, self.layer)
        self.learner.begin(examples, explores.view(np.uint8), recipe.explore_prob, random)

    def steps(self, pool: Executor | None = None) -> Iterator[int]:
        """Make the pass, and pause now and then to give the number of tokens since the last pause."""
        updates, done, more = max(1, min(_TRANSITIONS_PER_CALL // self.recipe.batch, 256)), 0, True
        while more:
            more = self._run_hastily(pool) if self._hasty else self.learner.run(updates, pool)
            loss, _, tokens = self.learner.totals()
            if not math.isfinite(loss):
                raise diverged()
            yield tokens - done
            done = tokens

    def _run_hastily(self, pool: Executor | None) -> bool:
        """Make a few updates, and lengthen the added labels' steps."""
        starts = [array[rows] for array, rows in self._hasty]
        more = self.learner.run(_UPDATES_PER_HASTE, pool)
        for (array, rows), start in zip(self._hasty, starts, strict=True):
            array[rows] = start + _HASTE * (array[rows] - start)
        return more

    def set_rate(self, factor: float) -> None:
        self.optimizer.factor = factor if self.recipe.scheduled else 1.0

    def stage(self, projection: Array | None = None) -> Stage:
        """Return the averaged weights, ready to parse with."""
        weights = as_stored(self.optimizer.averaged())
        if self.layer in TREES and projection is None:  # Its output layer is a large share of a parse.
            weights["output"] = in_bytes(weights["output"])
        return make_stage(self.design, weights, self.reads, projection)
