from fastsr.engine.networks.rows import RowNetwork
from fastsr.engine.scorer import Scorer

class RowScorer(Scorer):
    def __init__(self, network: RowNetwork, slots: int = ...) -> None: ...
