import numpy as np
from numpy.typing import NDArray

from fastsr.engine.arcs import ArcOracle, ArcSystem
from fastsr.engine.configuration import Configuration

class ArcHybrid(ArcSystem): ...
class StaticOracle(ArcOracle): ...

class DynamicOracle(ArcOracle):
    def cost(self, configuration: Configuration, table: NDArray[np.int32], action: int) -> int: ...
