"""The encoder under training, with the stages that read it.

The encoder computes each token's rows. The stages' own learners add them to their hidden layers, explore,
ask their oracles and update their weights, and hand back the derivatives of the rows.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from fastsr.engine.features.lexicon import UNKNOWN_SYMBOL, Lexicon
from fastsr.engine.networks.weights import Array
from fastsr.model.encoders import LSTMEncoder
from fastsr.training.bilstm import BiLSTM, Dropout, Map
from fastsr.training.corpus import Numbers, Shard
from fastsr.training.examples import Speller
from fastsr.training.optimizers import ArrayAdam
from fastsr.training.stage import StageTrainer, as_stored
from fastsr.training.supertags import Supertags

# Per epoch. A trained network needs fewer updates, and a batch of two sentences costs twice as much a word.
LEAST_BATCHES, LEAST_TUNING_BATCHES = 150, 40
_NOISE = 1 << 20


def projection_name(layer: str) -> str:
    return f"{layer}.projection"


class EncoderTrainer:
    def __init__(
        self,
        network: BiLSTM,
        lexicon: Lexicon,
        speller: Speller,
        supertags: Sequence[Supertags],
        least_batches: int = LEAST_BATCHES,
    ) -> None:
        self.network, self.lexicon, self.speller, self.supertags = network, lexicon, speller, supertags
        recipe = network.recipe
        self.optimizer = ArrayAdam(network.weights, recipe.learning_rate, recipe.weight_decay)
        self.updates, self._least_batches = 0, least_batches
        self._noise: dict[float, Array] = {}

    def batches(self, shard: Shard, epoch_tokens: int, random: np.random.Generator) -> list[Shard]:
        """Group sentences of about one length, so that every step of the LSTM has many rows."""
        order = np.argsort(shard.lengths * random.uniform(0.92, 1.08, len(shard)), kind="stable")
        size = min(self.network.recipe.batch, max(64, epoch_tokens // self._least_batches))
        batches = np.split(order, np.flatnonzero(np.diff(np.cumsum(shard.lengths[order] + 1) // size)) + 1)
        return [shard.take(batches[i]) for i in random.permutation(len(batches))]

    def learn(
        self,
        batch: Shard,
        stages: Mapping[StageTrainer, Numbers | slice],
        random: np.random.Generator,
        spread: Map,
    ) -> None:
        """Make one update. Each stage has begun on its sentences, and is mapped to their tokens."""
        symbols, forget = self.speller.symbols(batch)
        symbols[random.random(forget.shape, np.float32) < forget] = UNKNOWN_SYMBOL
        states, backward = self.network.states(symbols, batch.lengths, self._dropout(random), spread)

        tasks: list[tuple[Callable[[Array], Array], Numbers | slice]] = [
            (partial(self._train, stage), places) for stage, places in stages.items()
        ]
        tasks.reverse()  # The trees take longest, so the threads finish closer together if those go first.
        for supertags in self.supertags:
            part, places = batch.having(supertags.name)
            if len(part):
                tasks.append((partial(supertags.learn, self.network, part.table(supertags.name)), places))
        delta = np.zeros_like(states)
        for (_, places), own in zip(tasks, spread(lambda task: task[0](states[task[1]]), tasks), strict=True):
            delta[places] += own
        backward(delta)

        self.updates += 1
        list(spread(self._descend, list(self.network.gradients.items())))

    def _train(self, stage: StageTrainer, states: Array) -> Array:
        rows, back_through_projection = self.network.project(projection_name(stage.layer), states)
        delta, shape = np.zeros_like(rows), (len(rows), -1, stage.units)
        stage.learner.read_context(rows.reshape(shape), delta.reshape(shape))
        for _ in stage.steps():
            pass
        stage.learner.read_context(None, None)  # These are a batch's largest arrays.
        del rows
        return back_through_projection(delta)

    def _descend(self, item: tuple[str, Any]) -> None:
        name, gradient = item
        if isinstance(gradient, tuple):
            self.optimizer.descend_rows(name, gradient[0], gradient[1], self.updates)
        else:
            self.optimizer.descend(name, gradient, self.updates)

    def _dropout(self, random: np.random.Generator) -> Dropout:
        """A random window on one long mask is quicker than fresh draws."""

        def draw(size: int, rate: float, source: np.random.Generator) -> Array:
            return (source.random(size, np.float32) >= rate).astype(np.float32) / np.float32(1 - rate)

        def mask(shape: tuple[int, ...], rate: float) -> Array:
            size = math.prod(shape)
            if size > _NOISE:
                return draw(size, rate, random).reshape(shape)
            if rate not in self._noise:
                self._noise[rate] = draw(2 * _NOISE, rate, np.random.default_rng(0))
            start = random.integers(_NOISE)
            return self._noise[rate][start : start + size].reshape(shape)

        return mask

    def export(self, layers: Sequence[str]) -> tuple[LSTMEncoder, dict[str, Array]]:
        """Return the averaged encoder, and the projection of each layer."""
        weights = as_stored(self.network.exported(self.optimizer.average.values()))
        projections = {layer: weights[projection_name(layer)] for layer in layers}
        own = {name: array for name, array in weights.items() if name not in self.network.outputs}
        return LSTMEncoder(self.lexicon, own), projections
