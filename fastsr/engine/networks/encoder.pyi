from typing import final

import numpy as np
from numpy.typing import NDArray

from fastsr.engine.features.lexicon import Lexicon
from fastsr.engine.networks.weights import Array, Weights

@final
class Encoder:
    units: int
    layers: int
    precise: bool
    def __init__(self, weights: Weights, lexicon: Lexicon, kernel: str, precise: bool = False) -> None: ...

@final
class Encoding:
    def __init__(self, encoder: Encoder) -> None: ...
    def encode(self, symbols: NDArray[np.int32], lengths: list[int] | None = None) -> Array: ...
