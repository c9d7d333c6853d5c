from typing import final

from fastsr.engine.features.templates import Features
from fastsr.engine.networks.weights import Weights

@final
class RowNetwork:
    units: int
    padded_actions: int
    scale: float
    used: int
    output_bytes: int
    def __init__(self, features: Features, weights: Weights, scale: float, kernel: str) -> None: ...
