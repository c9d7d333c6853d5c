"""The learning rate over a run, as a factor on a recipe's own."""

from collections.abc import Sequence
from typing import NamedTuple

_HOLD, _LAST = 0.7, 0.2  # A run of known length keeps its rate for this share, and then falls to this factor.
_AFTER_STALL = 0.7


class Schedule(NamedTuple):
    epochs: int | None  # None for a run that stops when dev stalls
    warm_up: float = 0.0  # in epochs; it keeps Adam's first, blind steps from undoing trained weights
    stall: int = 1  # so many epochs in a row without a better dev score lower the rate

    def factor(self, progress: float, scores: Sequence[float]) -> float:
        """`progress` is in epochs from 0, and `scores` holds the dev score of each finished one."""
        rising = min(1.0, 0.1 + progress / self.warm_up) if self.warm_up else 1.0
        if self.epochs is not None:
            return rising * (1 - (1 - _LAST) * min(1, max(0, progress / self.epochs - _HOLD) / (1 - _HOLD)))
        stalls = best = 0
        for epoch, score in enumerate(scores):
            best = epoch if score > scores[best] else best
            stalls += epoch > best and (epoch - best) % self.stall == 0
        return rising * max(_LAST, _AFTER_STALL**stalls)
