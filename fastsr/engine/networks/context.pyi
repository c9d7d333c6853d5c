from typing import final

from fastsr.engine.networks.encoder import Encoding
from fastsr.engine.networks.rows import RowNetwork
from fastsr.engine.networks.weights import Array
from fastsr.engine.scorer import Scorer

@final
class ContextNetwork:
    def __init__(self, network: RowNetwork, projection: Array, precise: bool = False) -> None: ...
    def scorer(self, encoding: Encoding) -> Scorer: ...
