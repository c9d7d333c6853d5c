"""The loop over epochs: train, score on dev, keep the best, save checkpoints, and stop when dev stalls."""

from __future__ import annotations

import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastsr.model.arrays import pack_arrays, unpack_arrays
from fastsr.model.file import dump_parts, load_parts
from fastsr.model.model import Model
from fastsr.training.checkpoint import Checkpoint
from fastsr.training.progress import Progress
from fastsr.training.schedule import Schedule
from fastsr.training.trainer import Advance, Trainer

_LEAST_EPOCH_TOKENS = 2500
_WARM_UP_TOKENS = 10_000


class Verdict(NamedTuple):
    score: float | None  # None where dev has no labels to judge by
    text: str


class Stopping(NamedTuple):
    epochs: int | None  # exactly so many, or else:
    patience: int
    most: int


class Trained(NamedTuple):
    model: Model  # of the best epoch
    epoch: int
    scores: list[float]  # on dev, per epoch


@dataclass
class Run:
    """What all the phases of one training run share."""

    seed: int = 1
    threads: int = 1
    progress: Progress = field(default_factory=Progress)
    checkpoint: Checkpoint = field(default_factory=Checkpoint)

    def random(self, phase: str, epoch: int = 0, shard: int = 0) -> np.random.Generator:
        """Each shard has its own stream, so a resumed run needs no generator state."""
        return np.random.default_rng([self.seed, zlib.crc32(phase.encode()), epoch, shard])

    def finished(self, phase: str) -> Trained | None:
        record = self.checkpoint.phases.get(phase)
        if record is None or record["state"] is not None:
            return None
        return Trained(load_parts(record["best"]), int(np.argmax(record["scores"])) + 1, record["scores"])


class Phase:
    """One trainer's epochs."""

    def __init__(
        self, name: str, trainer: Trainer, run: Run, stopping: Stopping, warm_up: bool = False
    ) -> None:
        self.name, self.trainer, self.run, self.stopping = name, trainer, run, stopping
        # An epoch on a tiny treebank is only a few updates, too few to show that training has stalled.
        self.stretch = min(10, -(-_LEAST_EPOCH_TOKENS // trainer.tokens))
        # Dev is noisy, and a rate that falls at every dip ends the slow gains of a long run.
        stall = self.stretch * max(1, stopping.patience // 2)
        self.schedule = Schedule(stopping.epochs, warm_up * min(1, _WARM_UP_TOKENS / trainer.tokens), stall)
        self.scores: list[float] = []
        self.best: Model | None = None
        self.shard, self.loss, self.transitions = 0, 0.0, 0  # of the epoch under way

    def fit(self, judge: Callable[[Model], Verdict]) -> Trained:
        run, checkpoint = self.run, self.run.checkpoint
        if self.name in checkpoint.phases:
            self._resume(checkpoint.phases.pop(self.name))
        while not self._finished():
            epoch, started = len(self.scores) + 1, time.perf_counter()
            with run.progress.bar(f"{self.name} epoch {epoch}", self.trainer.tokens) as advance:
                tokens = self.epoch(epoch, advance, self._save)
            rate = tokens / (time.perf_counter() - started)
            loss, self.loss, self.transitions = self.loss / max(self.transitions, 1), 0.0, 0
            model = self.trainer.model()
            verdict = judge(model)
            # With nothing to judge by, the later of two epochs counts as the better.
            self.scores.append(-1 / epoch if verdict.score is None else verdict.score)
            improved = int(np.argmax(self.scores)) == epoch - 1
            self.best = model if improved else self.best
            del model
            if self._finished() or checkpoint.is_due(between_epochs=True):
                self._save()
            run.progress.say(
                f"{self.name} epoch {epoch}: loss {loss:.4f}, {verdict.text}{' (best)' * improved}, "
                f"{rate:,.0f} tokens/s"
            )
        assert self.best is not None
        return Trained(self.best, int(np.argmax(self.scores)) + 1, self.scores)

    def epoch(self, epoch: int, advance: Advance, save: Callable[[], None] | None = None) -> int:
        """Train on what is left of an epoch, counted from 1, and return the number of tokens in that."""
        trainer, lengths = self.trainer, self.trainer.corpus.lengths
        shards = trainer.shards(self.run.random(self.name, epoch))
        sizes = [int(lengths[shard].sum()) for shard in shards]
        done = skipped = sum(sizes[: self.shard])
        total = sum(sizes)

        def step(tokens: int) -> None:
            nonlocal done
            done += tokens
            trainer.set_rate(self.schedule.factor(epoch - 1 + done / total, self.scores))
            advance(tokens)

        advance(skipped)
        for shard in shards[self.shard :]:
            step(0)
            self.shard += 1
            loss, transitions = trainer.learn(
                shard, epoch, self.run.random(self.name, epoch, self.shard), step
            )
            self.loss, self.transitions = self.loss + loss, self.transitions + transitions
            if save and self.shard < len(shards) and self.run.checkpoint.is_due(between_epochs=False):
                save()
        self.shard = 0
        return total - skipped

    def _finished(self) -> bool:
        scores, (epochs, patience, most) = self.scores, self.stopping
        if epochs or not scores:
            return len(scores) >= (epochs or 1)
        return (
            len(scores) - 1 - int(np.argmax(scores)) >= patience * self.stretch
            or max(scores) == 100
            or len(scores) >= most * self.stretch
        )

    def _save(self) -> None:
        def record() -> dict[str, Any]:
            return {
                "scores": self.scores,
                "best": self.best and dump_parts(self.best),
                "state": None if self._finished() else pack_arrays(self.trainer.state(), "<f4"),
                "place": [self.shard, self.loss, self.transitions],
            }

        self.run.checkpoint.save(self.name, record, keep=self._finished())

    def _resume(self, record: dict[str, Any]) -> None:
        self.scores, self.best = record["scores"], record["best"] and load_parts(record["best"])
        self.shard, self.loss, self.transitions = record["place"]
        with self.run.checkpoint.fitting():
            self.trainer.restore(unpack_arrays(record["state"], "<f4", widen=False))
        place = f"within epoch {len(self.scores) + 1}" if self.shard else f"after epoch {len(self.scores)}"
        self.run.progress.say(f"{self.name}: resuming {place}")
