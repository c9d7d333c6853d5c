"""The sentence encoder as PyTorch trains it. engine/encoder.pyx runs the same function in fixed point."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from fastsr.engine.lexicon import UNKNOWN_SYMBOL, Lexicon
from fastsr.engine.weights import EMBEDDING, Array, Weights, encoder_shapes, lstm_names
from fastsr.model.presets import EncoderRecipe

Dropout = Callable[[torch.Tensor, bool], torch.Tensor]  # takes values, and whether they are the input's

_WORDS = EMBEDDING + "lower"
_EMBEDDING_LIMIT = 8.0  # what fixed point can hold


class BiLSTM:
    """Word vectors, if any, stay frozen and reach the word embeddings through a learned projection.

    So a word that has a vector but never occurs in training still gets an embedding that fits the rest.
    """

    def __init__(
        self,
        recipe: EncoderRecipe,
        lexicon: Lexicon,
        rows: dict[str, int],
        vectors: Array | None,
        trained_words: int,
        random: np.random.Generator,
    ) -> None:
        """`vectors` has a row per symbol of `lower`. Only the first `trained_words` have an embedding."""
        self.columns = {EMBEDDING + field: lexicon.column(field) for field in recipe.widths}
        self.units, self.trained_words = recipe.units, trained_words
        self.vectors = None if vectors is None else torch.from_numpy(vectors)
        tables: dict[str, tuple[int, ...]] = {
            field: (trained_words if field == "lower" else lexicon.sizes[field], width)
            for field, width in recipe.widths.items()
        }
        shapes = encoder_shapes(tables, recipe.units, recipe.layers, rows)
        if vectors is not None:
            shapes["vectors"] = (recipe.widths["lower"], vectors.shape[1])
        self.weights: Weights = {}
        for name, shape in shapes.items():
            bound = (
                0.2
                if name.startswith(EMBEDDING)
                else math.sqrt((0.3 if name == "vectors" else 1.5) / shape[1])
            )
            self.weights[name] = random.uniform(-bound, bound, shape).astype(np.float32)
            if name.endswith(".bias"):
                self.weights[name][0] = np.repeat([0, 1, 0, 0], recipe.units)  # Forget gates start open.
        # The tensors share memory with the arrays, which averaging and checkpoints read.
        self.parameters = {
            name: torch.from_numpy(array).requires_grad_() for name, array in self.weights.items()
        }

    def states(
        self, symbols: NDArray[np.int32], lengths: NDArray[np.int64], dropout: Dropout
    ) -> torch.Tensor:
        """Encode sentences that lie end to end in `symbols`, into one row per token."""
        ids = torch.from_numpy(symbols.astype(np.int64))
        x = torch.cat([self._embed(name, ids[:, column]) for name, column in self.columns.items()], dim=1)
        x = x.clamp(-_EMBEDDING_LIMIT, _EMBEDDING_LIMIT)

        # Each direction reads its own padded grid, so that padding always comes last and changes nothing.
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        place = np.arange(len(symbols)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        cells = [
            torch.from_numpy(step * len(lengths) + sentence)
            for step in (place, lengths[sentence] - 1 - place)
        ]
        names = lstm_names(self.weights)
        for layer in range(0, len(names), 2):
            x = dropout(x, layer == 0)
            x = torch.cat(
                [
                    self._sweep(names[layer + i], x, cells[i], int(lengths.max()), len(lengths))
                    for i in (0, 1)
                ],
                1,
            )
        return dropout(x, False)

    def _embed(self, name: str, ids: torch.Tensor) -> torch.Tensor:
        if name != _WORDS or self.vectors is None:
            return self.parameters[name].index_select(0, ids)
        own = self.parameters[name].index_select(
            0, ids.masked_fill(ids >= self.trained_words, UNKNOWN_SYMBOL)
        )
        return own + self.vectors[ids] @ self.parameters["vectors"].T

    def _sweep(
        self, name: str, x: torch.Tensor, cells: torch.Tensor, steps: int, sentences: int
    ) -> torch.Tensor:
        grid = x.new_zeros(steps * sentences, x.shape[1]).index_copy(0, cells, x).view(steps, sentences, -1)
        bias, zeros = self.parameters[f"{name}.bias"][0], x.new_zeros(1, sentences, self.units)
        weights = [
            self.parameters[f"{name}.input"],
            self.parameters[f"{name}.recurrent"],
            bias,
            torch.zeros_like(bias),
        ]
        states = torch.lstm(grid, (zeros, zeros), weights, True, 1, 0.0, True, False, False)[0]
        return states.reshape(steps * sentences, -1).index_select(0, cells)

    def exported(self, weights: Weights) -> Weights:
        """Fold the word vectors into the word embeddings of some version of the weights."""
        if self.vectors is None:
            return weights
        weights = dict(weights)
        ids = np.arange(len(self.vectors))
        own = weights[_WORDS][np.where(ids < self.trained_words, ids, UNKNOWN_SYMBOL)]
        weights[_WORDS] = own + self.vectors.numpy() @ weights.pop("vectors").T
        return weights
