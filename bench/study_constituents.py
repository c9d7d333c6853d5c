"""Rerun Tables 2 and 3 of Coavoux and Crabbé (2016), and measure what morphological attributes add.

    python bench/study_constituents.py TREEBANKS/en-craft TREEBANKS/fr-sequoia ...

Every model is the `paper` preset on jackknifed tags and attributes. A large treebank gets one seed and at
most 10 epochs. A small one gets three seeds, at most 24 epochs, and a trial without its attributes.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from bench.treebank import Treebank
from bench.trials import Lab, Result, Trial, study_arguments
from fastsr.model.presets import TABLE_6

BEAMS = (1, 2, 4, 8)


def run_trials(treebank: Treebank) -> dict[str, list[Result]]:
    lab = Lab(treebank, "paper", "predicted")
    trials = [
        Trial("dynamic", "shift-reduce", "dynamic", beams=BEAMS),
        Trial("static", "shift-reduce", "static", beams=BEAMS),
    ]
    if not lab.large and any(any(tokens.morph or ()) for tokens in lab.job.sentences):
        templates = tuple(template for template in TABLE_6 if "morph" not in template)
        trials.append(Trial("no-morph", "shift-reduce", "dynamic", {"templates": templates}))
    return {
        trial.name: [lab.result(trial, seed) for seed in range(1, 2 if lab.large else 4)] for trial in trials
    }


if __name__ == "__main__":
    given = study_arguments(__doc__).parse_args()
    for folder in given.treebanks:
        run_trials(Treebank(folder, given.models))
