"""Trains a sentence encoder together with the tagger and the parser that read it.

PyTorch computes each token's rows. The engine's own learners add them to their hidden layers, explore, ask
their oracles and update their weights, and hand back the derivatives of the rows.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray

from fastsr.engine.lexicon import RESERVED_SYMBOLS, UNKNOWN_SYMBOL
from fastsr.engine.weights import Array
from fastsr.model.model import Model
from fastsr.model.presets import EncoderRecipe
from fastsr.training.bilstm import BiLSTM
from fastsr.training.optimizers import RunningAverage
from fastsr.training.trainer import Advance, Trainer, as_stored, diverged
from fastsr.training.vectors import Vectors

_CONTEXT_BOUND = 96.0  # a generous guess at what the encoder's rows add to a hidden unit
_BATCHES_PER_OBSERVATION = 8
_LEAST_BATCHES = 150  # per epoch


class JointTrainer:
    def __init__(
        self,
        tagger: Trainer,
        parser: Trainer,
        recipe: EncoderRecipe,
        vectors: Vectors | None,
        random: np.random.Generator,
    ) -> None:
        self.stages = {"tagger": tagger, "parser": parser}
        self.encoder_recipe, self.recipe, self.tokens = recipe, parser.recipe, parser.tokens
        self.corpus, lexicon = tagger.corpus, tagger.design.lexicon

        table, trained_words = None, lexicon.sizes["lower"]
        if vectors is not None:
            symbol = {word: i for i, word in enumerate(lexicon.vocabularies["lower"], RESERVED_SYMBOLS)}
            table = np.zeros((lexicon.sizes["lower"], vectors.values.shape[1]), np.float32)
            table[[symbol[word] for word in vectors.words]] = vectors.values
            # The words that only the vectors brought come last, after those common enough to train.
            counts = np.bincount(self.corpus.symbols[:, lexicon.column("lower")])
            trained_words = (
                int(np.flatnonzero(counts >= tagger.recipe.min_count).max(initial=RESERVED_SYMBOLS - 1)) + 1
            )
        rows = {
            name: stage.design.features.positions * stage.recipe.hidden for name, stage in self.stages.items()
        }
        self.encoder = BiLSTM(recipe, lexicon, rows, table, trained_words, random)
        self.average = RunningAverage(self.encoder.weights)
        self.optimizer = torch.optim.AdamW(
            self.encoder.parameters.values(),
            recipe.learning_rate,
            (0.9, 0.98),
            1e-5,
            recipe.weight_decay,
            fused=True,
        )
        for values in self.encoder.parameters.values():  # made now, so that a checkpoint can fill them
            moments = {"exp_avg": torch.zeros_like(values), "exp_avg_sq": torch.zeros_like(values)}
            self.optimizer.state[values] = {"step": torch.zeros(()), **moments}

    def batches(self, random: np.random.Generator) -> Iterator[NDArray[np.int64]]:
        """Group sentences of about one length, since padding costs as much as words."""
        lengths = np.diff(self.corpus.starts)
        order = np.argsort(lengths * random.uniform(0.92, 1.08, len(lengths)), kind="stable")
        size = min(self.encoder_recipe.batch, max(64, self.tokens // _LEAST_BATCHES))
        batches = np.split(order, np.flatnonzero(np.diff(np.cumsum(lengths[order] + 1) // size)) + 1)
        return (batches[i] for i in random.permutation(len(batches)))

    def epoch(self, epoch: int, random: np.random.Generator, advance: Advance) -> float:
        recipe, starts = self.encoder_recipe, self.corpus.starts
        noise = {
            is_input: torch.from_numpy((random.random(1 << 20, np.float32) >= rate) / np.float32(1 - rate))
            for is_input, rate in ((True, recipe.input_dropout), (False, recipe.dropout))
        }

        def dropout(x: torch.Tensor, is_input: bool) -> torch.Tensor:
            # A random window on one long mask is quicker than fresh draws, and leaves PyTorch's seed alone.
            mask = noise[is_input]
            if 2 * x.numel() > len(mask):
                mask = mask.repeat(2 * x.numel() // len(mask) + 1)
            start = int(random.integers(len(mask) - x.numel()))
            return x * mask[start : start + x.numel()].view_as(x).to(x.dtype)

        loss, transitions = 0.0, 0
        first_row = np.zeros(len(starts), np.int64)
        for number, batch in enumerate(self.batches(random), 1):
            lengths = starts[batch + 1] - starts[batch]
            first_row[batch] = np.cumsum(lengths) - lengths
            tokens = np.repeat(starts[batch] - first_row[batch], lengths) + np.arange(lengths.sum())
            symbols, forget = self.corpus.symbols[tokens], self.corpus.forget[tokens]
            symbols[random.random(forget.shape, np.float32) < forget] = UNKNOWN_SYMBOL
            with torch.autocast("cpu", enabled=_has_bfloat16()):
                states = self.encoder.states(symbols, lengths, dropout)
                rows = [(states @ self.encoder.parameters[name].T).float() for name in self.stages]

            deltas = [torch.zeros_like(values) for values in rows]
            for stage, values, delta in zip(self.stages.values(), rows, deltas, strict=True):
                shape = (len(tokens), -1, stage.recipe.hidden)
                stage.learner.read_context(
                    values.detach().numpy().reshape(shape), delta.numpy().reshape(shape), first_row
                )
                stage.begin(batch, epoch, random)
                while stage.learner.run(64):
                    pass
            batch_loss, batch_transitions, _ = self.stages["parser"].learner.totals()
            loss, transitions = loss + batch_loss, transitions + batch_transitions
            if not math.isfinite(loss):
                raise diverged()

            self.optimizer.zero_grad()
            torch.autograd.backward(rows, deltas)
            self.optimizer.step()
            if number % _BATCHES_PER_OBSERVATION == 1:
                self.average.observe()
                for stage in self.stages.values():
                    stage.optimizer.observe()
            advance(len(tokens))
        return loss / max(transitions, 1)

    def model(self) -> Model:
        tagger, parser = (stage.stage(_CONTEXT_BOUND) for stage in self.stages.values())
        return Model(tagger, parser, as_stored(self.encoder.exported(self.average.values())))

    def _arrays(self) -> dict[str, Array]:
        arrays = self.encoder.weights | self.average.arrays
        for name, values in self.encoder.parameters.items():
            for key, moment in self.optimizer.state[values].items():
                arrays[f"{name}/{key}"] = np.atleast_2d(moment.numpy())
        return arrays

    def state(self) -> dict[str, Array]:
        parts = {"encoder": self._arrays(), **{name: stage.state() for name, stage in self.stages.items()}}
        return {f"{part}:{name}": array for part, arrays in parts.items() for name, array in arrays.items()}

    def restore(self, state: dict[str, Array]) -> None:
        for name, array in self._arrays().items():
            array[...] = state[f"encoder:{name}"]
        for part, stage in self.stages.items():
            stage.restore({name: state[f"{part}:{name}"] for name in stage.state()})


def _has_bfloat16() -> bool:
    """Where the CPU has it, bfloat16 nearly doubles the speed of training. Elsewhere it is slower."""
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
