"""Timing that stays fair on a shared machine: passes in turns, and whole processes."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from fastsr import FastsrError

Pass = Callable[[], int]  # parses some sentences, and returns how many tokens they had
FASTSR = (sys.executable, "-m", "fastsr")

# A child's peak memory starts from its parent's, so a small process must be the one to start it.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as report:
    print(time.perf_counter() - start, usage.ru_maxrss, file=report)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident size
    output: str


def run(command: Sequence[str | Path], stdin: str = "") -> Usage:
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        report, output = Path(folder, "report"), Path(folder, "output")
        with output.open("wb") as stdout:
            launcher = [sys.executable, "-S", "-c", _LAUNCHER, report, *command]
            subprocess.run(launcher, input=stdin.encode(), stdout=stdout, env=environment, check=True)
        seconds, peak = map(float, report.read_text().split())
        return Usage(
            seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, output.read_text("utf-8")
        )


def in_portions(
    parse: Callable[[list[Any]], Iterable[Any]],
    sentences: Sequence[Any],
    lengths: Sequence[int],
    tokens: float,
) -> Pass:
    """Make a pass that parses the next `tokens` or so each time, so that nothing is timed twice in a row."""
    step = min(len(sentences), max(1, round(tokens * len(sentences) / sum(lengths))))
    starts = range(0, len(sentences) - step + 1, step)
    portions = cycle([(list(sentences[i : i + step]), sum(lengths[i : i + step])) for i in starts])

    def parse_next() -> int:
        portion, count = next(portions)
        deque(parse(portion), maxlen=0)
        return count

    return parse_next


def median_ratio(samples: Sequence[float], yardstick: Sequence[float]) -> float:
    """Divide round by round, which cancels the machine's drift."""
    return statistics.median(a / b for a, b in zip(samples, yardstick, strict=True))


@contextmanager
def without_traceback(options: argparse.ArgumentParser) -> Iterator[None]:
    try:
        yield
    except FastsrError as error:
        options.exit(2, f"{error}\n")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> str:
    """Lay out a Markdown table whose later columns hold figures."""
    lines = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * (width - 1) + "-:"[i >= text_columns] for i, width in enumerate(widths)])
    sides = ["<>"[i >= text_columns] for i in range(len(widths))]
    return "\n".join(
        "| "
        + " | ".join(f"{cell:{side}{width}}" for cell, side, width in zip(line, sides, widths, strict=True))
        + " |"
        for line in lines
    )
