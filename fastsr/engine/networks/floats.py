"""A network's weights in NumPy, for training and the dense pass. A parse imports none of this."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastsr.engine.features.templates import Features
from fastsr.engine.networks.weights import EMBEDDING, Array, Weights

_Scalar = TypeVar("_Scalar", bound=np.generic)
_CACHE_LINE = 64


def aligned_zeros(shape: Sequence[int], dtype: type[_Scalar]) -> NDArray[_Scalar]:
    """Return zeros that start on a cache line. Pages take no memory until they are written."""
    size = np.dtype(dtype).itemsize * math.prod(shape)
    block = np.zeros(size + _CACHE_LINE, np.uint8)
    skip = -block.ctypes.data % _CACHE_LINE
    return block[skip : skip + size].view(dtype).reshape(shape)


def aligned(array: NDArray[Any]) -> Array:
    copy = aligned_zeros(array.shape, np.float32)
    copy[...] = array
    return copy


def blocks(features: Features, weights: Weights) -> list[tuple[Array, Array]]:
    """Pair each feature's embedding table with the columns of the hidden layer that read it."""
    tables = [weights[EMBEDDING + table] for table in features.tables]
    ends = np.cumsum([table.shape[1] for table in tables])
    return [
        (table, weights["hidden"][:, end - table.shape[1] : end])
        for table, end in zip(tables, ends, strict=True)
    ]


def hidden_scale(features: Features, weights: Weights, context_bound: float = 0.0) -> float:
    """Choose the fixed-point scale of the hidden layer, so that real sums stay within 16 bits."""
    bound = np.abs(weights["hidden_bias"][0]) + context_bound
    for table, columns in blocks(features, weights):
        rows = table[:2000] @ columns.T  # Symbols are in order of frequency, and rare ones move little.
        bound += np.abs(rows - rows[0]).max(axis=0)
    # No real state takes the extreme of every feature at once, and a sum that did would only saturate.
    return float(np.clip(np.floor(2 * 32767 / max(bound.max(), 1.0)), 16, 1024))


def in_bytes(output: Array) -> Array:
    """Round an output layer to 127 equal steps either side of zero, so that a parse loads half as much."""
    fraction, exponent = math.frexp(float(np.abs(output).max()) / 127)
    step = math.ldexp(math.floor(16 * fraction), exponent - 4)  # Its multiples are exact in a 16-bit float.
    if step < 2**-14:
        return output
    rounded: Array = np.rint(output / step).clip(-127, 127) * np.float32(step)
    return rounded
