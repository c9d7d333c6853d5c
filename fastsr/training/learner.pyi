from concurrent.futures import Executor
from typing import final

import numpy as np
from numpy.typing import NDArray

from fastsr.engine.networks.weights import Array
from fastsr.engine.system import Oracle, TransitionSystem
from fastsr.model.presets import Recipe
from fastsr.training.examples import Examples
from fastsr.training.optimizers import Optimizer

@final
class Learner:
    def __init__(
        self,
        system: TransitionSystem,
        oracle: Oracle,
        optimizer: Optimizer,
        settings: Recipe,
        threads: int,
    ) -> None: ...
    def begin(
        self,
        examples: Examples,
        explores: NDArray[np.uint8],
        explore_prob: float,
        random: np.random.Generator,
    ) -> None: ...
    def read_context(self, context: Array | None, context_delta: Array | None) -> None: ...
    def totals(self) -> tuple[float, int, int]: ...
    def run(self, updates: int, pool: Executor | None = None) -> bool: ...
