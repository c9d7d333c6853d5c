from fastsr.engine.features import Features
from fastsr.engine.scorer import Scorer
from fastsr.engine.weights import Weights

class RowNetwork:
    units: int
    padded_actions: int
    scale: float
    def __init__(self, features: Features, weights: Weights, scale: float, kernel: str) -> None: ...
    def scorer(self) -> Scorer: ...
