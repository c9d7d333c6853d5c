"""Timing, and the name of the machine that it was done on."""

import gc
import platform
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

Key = TypeVar("Key")
_SHORTEST_SAMPLE = 0.1  # seconds; below this the scheduler's noise dominates


def cpu_name() -> str:
    with suppress(OSError), open("/proc/cpuinfo", encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    if sys.platform == "darwin":
        with suppress(OSError, subprocess.CalledProcessError):
            return subprocess.check_output(["sysctl", "-n", "machdep.cpu.brand_string"], text=True).strip()
    return platform.processor() or platform.machine()


def rates(
    passes: Mapping[Key, Callable[[], int]], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> dict[Key, list[float]]:
    """Sample the tokens per second of each pass, which returns how many tokens it parsed.

    The passes take turns, so that a machine's changing speed touches them all alike.
    """
    samples: dict[Key, list[float]] = {key: [] for key in passes}
    gc.collect()
    gc.freeze()  # Otherwise the collector would walk the input again and again, on the parser's time.
    try:
        for _ in range(repeats):
            for key, run in passes.items():
                tokens, start = 0, clock()
                while (seconds := clock() - start) < _SHORTEST_SAMPLE or not tokens:
                    tokens += run()
                samples[key].append(tokens / seconds)
    finally:
        gc.unfreeze()
    return samples


def summary(samples: list[float]) -> dict[str, float]:
    """The spread is the range as a share of the median."""
    median = statistics.median(samples)
    return {
        "tokens_per_second": round(median, 1),
        "min": round(min(samples), 1),
        "max": round(max(samples), 1),
        "spread": round((max(samples) - min(samples)) / median, 4),
    }
