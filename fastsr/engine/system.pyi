from typing import Any

import numpy as np
from numpy.typing import NDArray

class TransitionSystem:
    actions: int
    token_addresses: tuple[str, ...]
    category_addresses: dict[str, tuple[str, int]]

class Oracle:
    def encode(self, gold: Any, length: int, /) -> NDArray[np.int32]: ...
