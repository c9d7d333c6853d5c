"""The parameters of a scoring network: embeddings, one rectified hidden layer, and a softmax layer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from fastsr.engine.features.templates import Features

    Array = NDArray[np.float32]
else:  # NumPy takes longer to import than a model takes to load, so a parse of 16-bit floats avoids it.
    Array = Any

# Arrays by name: "embedding.TABLE" is symbols x width, "hidden" is units x inputs, "output" is
# actions x units, and "hidden_bias" and "output_bias" are single rows.
Weights = dict[str, Array]

EMBEDDING = "embedding."


class Halves:
    """Stands for an `Array` in a model that is only to parse: 16-bit floats, where they lie in its file."""

    def __init__(self, data: bytes | memoryview, rows: int, columns: int) -> None:
        self.data, self.shape, self.size = data, (rows, columns), rows * columns

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        import numpy as np

        return np.frombuffer(self.data, "<f2").reshape(self.shape).astype(dtype or np.float32)


def half_bytes(array: Array | Halves) -> bytes | memoryview:
    return array.data if isinstance(array, Halves) else array.astype("<f2").tobytes()


def shapes(
    features: Features, widths: dict[str, int], units: int, actions: int
) -> dict[str, tuple[int, int]]:
    return {
        **{EMBEDDING + table: (size, widths[table]) for table, size in features.sizes.items()},
        "hidden": (units, sum(widths[table] for table in features.tables)),
        "hidden_bias": (1, units),
        "output": (actions, units),
        "output_bias": (1, actions),
    }


def lstm_names(encoder: Weights) -> list[str]:
    """Name an encoder's LSTMs: forward and then backward, for each layer.

    Each has the arrays NAME.input, NAME.recurrent and NAME.bias. Beside them are "embedding.FIELD" for each
    field that the encoder reads.
    """
    layers = sum(name.endswith(".forward.input") for name in encoder)
    return [f"lstm{layer}.{direction}" for layer in range(layers) for direction in ("forward", "backward")]


def encoder_shapes(tables: dict[str, tuple[int, ...]], units: int, layers: int) -> dict[str, tuple[int, ...]]:
    result = {EMBEDDING + field: shape for field, shape in tables.items()}
    for layer in range(layers):
        inputs = 2 * units if layer else sum(shape[1] for shape in tables.values())
        for name in (f"lstm{layer}.forward", f"lstm{layer}.backward"):
            result[f"{name}.input"], result[f"{name}.recurrent"] = (4 * units, inputs), (4 * units, units)
            result[f"{name}.bias"] = (1, 4 * units)
    return result
