"""Arrays in model files and checkpoints. Each states its own type, shape and bytes."""

import math
from typing import Any

from fastsr.engine.kernels.dispatch import are_finite
from fastsr.engine.networks.weights import Array, Halves
from fastsr.model.schema import Choice, check

_HALF, _BYTE = "<f2", "|i1"
_SIZES = {"<f4": 4, _HALF: 2, _BYTE: 1}
_LEAST_ROWS = 64  # Fewer are not worth rounding.


def _steps(array: Array) -> Array:
    largest = abs(array).max(axis=1, keepdims=True, initial=0)
    steps: Array = (largest / 127).clip(min=1e-4).astype(_HALF).astype("<f4")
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
    return all((in_8_bits(rows) == rows).all() for rows in (array[:_LEAST_ROWS], array))


def _pack(array: Array, dtype: str) -> dict[str, Any]:
    """If the array has that type already, the data is a view of it."""
    more, array = {}, array.__array__()
    if dtype == _HALF and len(array) >= _LEAST_ROWS and array.any() and _is_in_8_bits(array):
        steps = _steps(array)
        array, dtype, more = (array / steps).round(), _BYTE, {"steps": steps.astype(_HALF).tobytes()}
    data = array.astype(dtype, copy=False).ravel().view("u1").data
    return {"dtype": dtype, "shape": list(array.shape), "data": data} | more


def pack_arrays(arrays: dict[str, Array], dtype: str) -> dict[str, Any]:
    return {name: _pack(array, dtype) for name, array in arrays.items()}


def unpack_arrays(packed: Any, dtype: str, widen: bool = True) -> dict[str, Array]:
    """Return float32 arrays. Unless `widen`, floats stay where they are stored, 16-bit ones as `Halves`."""
    entries = {str: {"dtype": Choice(dtype, _BYTE), "shape": (int, int), "data": Choice(bytes, memoryview)}}
    check(packed, entries, "the weights")
    return {name: _unpack(entry, f"the array {name!r}", widen) for name, entry in packed.items()}


def _unpack(entry: dict[str, Any], name: str, widen: bool) -> Any:
    dtype, shape, data = entry["dtype"], entry["shape"], entry["data"]
    if not all(0 <= length < 1 << 31 for length in shape):
        raise ValueError(f"{name} has the shape {shape}")
    if math.prod(shape) * _SIZES[dtype] != len(data):
        raise ValueError(f"{name} does not fill its shape {shape}")
    if dtype == _HALF:
        halves = Halves(data, *shape)
        array, finite = halves.__array__() if widen else halves, are_finite(data)
    else:
        array, finite = _floats(entry, name, widen)
    if not finite:
        raise ValueError(f"{name} has a value that is not finite")
    return array


def _floats(entry: dict[str, Any], name: str, widen: bool) -> tuple[Array, bool]:
    import numpy as np

    array = np.frombuffer(entry["data"], entry["dtype"]).reshape(entry["shape"])
    if entry["dtype"] != _BYTE:
        return array.astype(np.float32, copy=widen), bool(np.isfinite(array).all())
    check(entry, {"steps": bytes}, name)
    if len(entry["steps"]) != 2 * len(array):
        raise ValueError(f"{name} does not have a step for each row")
    with np.errstate(invalid="ignore"):
        array = array * np.frombuffer(entry["steps"], _HALF).astype(np.float32)[:, None]
        return array, bool((abs(array) <= np.finfo(_HALF).max).all())
