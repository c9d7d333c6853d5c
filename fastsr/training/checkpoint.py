"""What an interrupted run needs in order to reach the model that an unbroken one would."""

from __future__ import annotations

import os
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from fastsr.errors import InputError, ModelError
from fastsr.files.files import read_bytes
from fastsr.files.output import open_output
from fastsr.model.container import sealed_pieces, unseal
from fastsr.model.schema import check
from fastsr.training.migration import checkpoint_from_format_1

SECONDS_BETWEEN_SAVES = 30  # within an epoch
WORK_PER_SAVE = 20  # Training goes on for this many times as long as the last save took.
_NOTICEABLE_SECONDS = 0.2


class Checkpoint:
    """A record per phase of training, saved together atomically. Without a path, nothing is saved."""

    def __init__(self, path: str | None = None, resume: bool = False) -> None:
        self.path = path
        self.run: dict[str, str] = {}  # identifies the data and the settings
        self.phases: dict[str, Any] = {}
        self.designs: dict[str, Any] | None = (
            None  # of a run that format 1 began, as a model's parts by phase
        )
        self._saved_at, self._cost = time.monotonic(), 0.0
        self.resumed = resume and path is not None and os.path.exists(path)
        if self.resumed and path is not None:
            self._load(path)

    def _load(self, path: str) -> None:
        content, _, version, _ = unseal("checkpoint", read_bytes(path, 1 << 34), path)
        try:
            check(content, {"run": {str: str}, "phases": {str: object}}, "the checkpoint")
            if version == 1:
                content = checkpoint_from_format_1(content)
        except (ValueError, KeyError) as error:
            raise ModelError(f"{path}: the checkpoint is not valid: {error}") from None
        self.run, self.phases, self.designs = content["run"], content["phases"], content.get("designs")

    def claim(self, run: dict[str, str]) -> None:
        """Start a run. One that resumes must be the same, and any other sets an earlier run's file aside."""
        # A setting that is newer than the checkpoint was at its default then, and is no change.
        if changed := [name for name, value in self.run.items() if run.get(name) != value]:
            raise self.refusal(", ".join(changed))
        self.run = run
        if self.path is not None and not self.resumed and os.path.exists(self.path):
            aside = next(name for n in count(1) if not os.path.exists(name := f"{self.path}.{n}"))
            os.replace(self.path, aside)
            warnings.warn(
                f"an unfinished run left {self.path}, which is now {aside}; to go on with that run instead, "
                "stop this one, rename the file back and pass --resume",
                stacklevel=1,
            )

    def refusal(self, changed: str) -> InputError:
        advice = "restore them, or train afresh without --resume"
        return InputError(f"cannot resume, because these have changed: {changed}; {advice}", self.path)

    @contextmanager
    def fitting(self) -> Iterator[None]:
        """Blame the data or the settings for saved work that does not fit this run."""
        try:
            yield
        except (ValueError, KeyError):
            if not self.resumed:
                raise
            raise self.refusal("the training data or the sizes") from None

    def is_due(self, between_epochs: bool) -> bool:
        wait = WORK_PER_SAVE * self._cost if self._cost > _NOTICEABLE_SECONDS else 0
        wait = wait if between_epochs else max(wait, SECONDS_BETWEEN_SAVES)
        return self.path is not None and time.monotonic() - self._saved_at >= wait

    def save(self, phase: str, record: Callable[[], Any], keep: bool) -> None:
        """Write a phase's record beside those that were kept. One under way is large, and soon outdated."""
        started = time.monotonic()
        phases = self.phases | {phase: record()}
        if keep:
            self.phases = phases
        if self.path is not None:
            content = {"run": self.run, "phases": phases, "designs": self.designs}
            with open_output(self.path, binary=True) as output:
                output.writelines(sealed_pieces("checkpoint", content))
        self._saved_at = time.monotonic()
        self._cost = self._saved_at - started

    def remove(self) -> None:
        if self.path is not None and os.path.exists(self.path):
            os.remove(self.path)
