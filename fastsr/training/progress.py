"""Messages and progress bars, on standard error. Bars appear only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


class Progress:
    def __init__(self, quiet: bool = False) -> None:
        self.quiet = quiet

    def say(self, message: str) -> None:
        if not self.quiet:
            tqdm.write(message, file=sys.stderr)

    @contextmanager
    def bar(self, name: str, total: int, unit: str = "token") -> Iterator[Callable[[int], object]]:
        with tqdm(
            desc=name, total=total, unit=unit, unit_scale=total > 999, leave=False, disable=self.quiet or None
        ) as bar:
            yield bar.update
