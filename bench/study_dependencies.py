"""Rerun the slides' comparison of arc-standard and arc-hybrid under static and dynamic oracles.

    python bench/study_dependencies.py TREEBANKS/en-ewt TREEBANKS/sv-lines --grid TREEBANKS/sv-lines

Every model is the `fast` preset on gold tags, greedy, with ten seeds.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from bench.treebank import Treebank
from bench.trials import Lab, Result, Trial, study_arguments

SEEDS = range(1, 11)
GRID_SEEDS = range(1, 4)
PROBABILITIES = (0.1, 0.5, 0.9, 1.0)  # p
DELAYS = (0, 1, 3)  # k


def exploring(p: float, k: int) -> Trial:
    return Trial(f"hybrid-p{p}-k{k}", "arc-hybrid", "dynamic", {"explore_prob": p, "explore_after": k})


TRIALS = {
    "arc-standard, static": Trial("standard-static", "arc-standard", "static"),
    "arc-hybrid, static": Trial("hybrid-static", "arc-hybrid", "static"),
    "arc-hybrid, dynamic": exploring(0.9, 0),  # as in the slides
}


def lab_for(folder: Path, models: Path) -> Lab:
    return Lab(Treebank(folder, models, dependencies=True), "fast", "gold")


def run_trials(lab: Lab) -> dict[str, list[Result]]:
    return {name: [lab.result(trial, seed) for seed in SEEDS] for name, trial in TRIALS.items()}


def run_grid(lab: Lab) -> list[list[list[Result]]]:
    return [
        [[lab.result(exploring(p, k), seed) for seed in GRID_SEEDS] for p in PROBABILITIES] for k in DELAYS
    ]


if __name__ == "__main__":
    options = study_arguments(__doc__)
    options.add_argument("--grid", type=Path, help="a treebank on which to try each p and k")
    given = options.parse_args()
    for folder in given.treebanks:
        run_trials(lab_for(folder, given.models))
    if given.grid:
        run_grid(lab_for(given.grid, given.models))
