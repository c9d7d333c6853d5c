from fastsr.engine.features import Features
from fastsr.engine.scorer import Scorer
from fastsr.engine.weights import Weights

class DenseNetwork:
    weights: Weights
    inputs: int
    units: int
    actions: int
    def __init__(self, features: Features, weights: Weights, kernel: str = "portable") -> None: ...
    def scorer(self) -> Scorer: ...
