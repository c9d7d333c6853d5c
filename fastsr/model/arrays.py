"""Arrays in model files and checkpoints. Each states its own type, shape and bytes."""

import math
from typing import Any

import numpy as np

from fastsr.engine.networks.weights import Array
from fastsr.model.schema import Choice, check

_HALF, _BYTE = "<f2", "|i1"
_LEAST_ROWS = 64  # Fewer are not worth rounding.


def _steps(array: Array) -> Array:
    largest = np.abs(array).max(axis=1, keepdims=True, initial=0)
    steps: Array = np.maximum(largest / 127, 1e-4).astype(_HALF).astype(np.float32)
    return steps


def in_8_bits(array: Array) -> Array:
    """Round each row to at most 127 steps either side of zero, which a model stores in half the room."""
    if len(array) < _LEAST_ROWS:
        return array
    steps = _steps(array)
    rounded: Array = (array / steps).round() * steps
    return rounded


def _is_in_8_bits(array: Array) -> bool:
    """The first rows settle it for most arrays, and spare copies of the whole."""
    return all(np.array_equal(in_8_bits(rows), rows) for rows in (array[:_LEAST_ROWS], array))


def _pack(array: Array, dtype: str) -> dict[str, Any]:
    """If the array has that type already, the data is a view of it."""
    more = {}
    if dtype == _HALF and len(array) >= _LEAST_ROWS and array.any() and _is_in_8_bits(array):
        steps = _steps(array)
        array, dtype, more = (array / steps).round(), _BYTE, {"steps": steps.astype(_HALF).tobytes()}
    data = np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data
    return {"dtype": dtype, "shape": list(array.shape), "data": data} | more


def pack_arrays(arrays: dict[str, Array], dtype: str) -> dict[str, Any]:
    return {name: _pack(array, dtype) for name, array in arrays.items()}


def unpack_arrays(packed: Any, dtype: str, widen: bool = True) -> dict[str, Array]:
    """Return float32 arrays, or unless `widen`, read-only views of the floats as they are stored."""
    entries = {str: {"dtype": Choice(dtype, _BYTE), "shape": (int, int), "data": Choice(bytes, memoryview)}}
    check(packed, entries, "the weights")
    arrays = {}
    for name, entry in packed.items():
        shape = entry["shape"]
        if not all(0 <= length < 1 << 31 for length in shape):
            raise ValueError(f"the array {name!r} has the shape {shape}")
        if math.prod(shape) * np.dtype(entry["dtype"]).itemsize != len(entry["data"]):
            raise ValueError(f"the array {name!r} does not fill its shape {shape}")
        array = np.frombuffer(entry["data"], entry["dtype"]).reshape(shape)
        if entry["dtype"] == _BYTE:
            check(entry, {"steps": bytes}, f"the array {name!r}")
            if len(entry["steps"]) != 2 * shape[0]:
                raise ValueError(f"the array {name!r} does not have a step for each row")
            with np.errstate(invalid="ignore"):
                array = array * np.frombuffer(entry["steps"], _HALF).astype(np.float32)[:, None]
                array[np.abs(array) > np.finfo(_HALF).max] = np.inf  # as 16 bits would have it
        if not _is_finite(array):
            raise ValueError(f"the array {name!r} has a value that is not finite")
        arrays[name] = array.astype(np.float32) if widen else array
    return arrays


def _is_finite(array: Array) -> bool:
    """Compare bits, since NumPy is slow with 16-bit floats. Past an infinity lie only NaNs."""
    for kind, infinity in (("i", np.inf), ("u", -np.inf)):
        bits = f"<{kind}{array.itemsize}"
        if array.view(bits).max(initial=0) >= np.array(infinity, array.dtype).view(bits):
            return False
    return True
