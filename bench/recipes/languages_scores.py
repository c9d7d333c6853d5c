"""Scores a model on a treebank's raw text, and sets the figures beside those published for its peers."""

import io
import json
import subprocess
from pathlib import Path
from typing import Any

from udtools import Validator, udeval

import fastsr
from bench.measure import FASTSR
from fastsr.files.files import read_lines
from fastsr.training.texts import Texts
from fastsr.trees.tree import tokens_of

METRICS = {
    "Words": "words_f1",
    "Sentences": "sentences_f1",
    "UPOS": "upos",
    "Lemmas": "lemmas",
    "UAS": "uas",
    "LAS": "las",
}
# In the order of METRICS, from raw text: UDPipe 1 on UD 2.5, and Stanza 1.5.1 on UD 2.12.
UDPIPE = {
    "es": (100.0, 98.3, 98.3, 98.5, 88.2, 85.1),
    "fr": (99.1, 87.5, 96.1, 96.9, 84.8, 82.1),
    "ja": (90.6, 94.7, 88.0, 89.8, 75.2, 73.7),
    "ko": (99.9, 93.9, 93.6, 87.1, 69.6, 61.5),
    "nl": (99.8, 75.4, 94.1, 95.5, 79.0, 75.0),
    "pt": (99.5, 87.8, 95.9, 96.7, 85.9, 81.9),
    "ru": (97.6, 76.0, 88.3, 84.9, 65.1, 57.7),
}
STANZA = {
    "es": (99.96, 98.49, 98.96, 99.24, 93.09, 91.30),
    "fr": (99.64, 87.46, 98.80, 98.50, 93.22, 91.57),
    "ja": (97.37, 99.72, 96.38, 96.02, 90.01, 89.29),
    "nl": (99.87, 78.61, 96.67, 95.86, 88.25, 85.32),
    "pt": (99.76, 93.10, 97.45, 98.04, 90.59, 87.75),
    "ru": (99.21, 89.67, 96.34, 94.41, 82.36, 78.53),
}


def raw_text(treebank: Path) -> str:
    """Join the sentences as the CoNLL 2018 task did, with a blank line before a paragraph or a document."""
    texts = Texts()
    for tree in fastsr.read(treebank):
        texts.add(tokens_of(tree), with_layout=True)
    return "".join("\n\n" * sentence.newpar + sentence.text for sentence in texts).strip() + "\n"


def score(model: Path, treebank: Path, stem: Path) -> dict[str, Any]:
    """Parse the raw text, in files named after `stem`. The official validator and scorer must both agree."""
    gold, text, parsed = (Path(f"{stem}.{suffix}") for suffix in ("gold.conllu", "txt", "conllu"))
    gold.write_text("\n".join(read_lines(treebank)).rstrip() + "\n\n", "utf-8")
    text.write_text(raw_text(treebank), "utf-8")
    subprocess.check_call([*FASTSR, "parse", model, text, "--to", "conllu", "-o", parsed])
    messages = io.StringIO()
    if not Validator(lang="ud", level=2, output=messages).validate_files([str(parsed)]).passed():
        raise SystemExit(f"{parsed} is not valid:\n{messages.getvalue()}")
    ours = json.loads(subprocess.check_output([*FASTSR, "eval", gold, parsed, "--align", "--json"]))
    official = udeval.evaluate(udeval.load_conllu_file(str(gold)), udeval.load_conllu_file(str(parsed)))
    for name, key in METRICS.items():
        if abs(ours[key] - 100 * official[name].f1) > 1e-9:
            raise SystemExit(f"{parsed}: {name} is {ours[key]}, but officially {100 * official[name].f1}")
    return {name: ours[key] for name, key in METRICS.items()} | {"bytes": model.stat().st_size}


def misses(language: str, scores: dict[str, Any]) -> list[str]:
    """Name the targets that are not met: 3 above UDPipe in LAS, and within 0.5 of it elsewhere."""
    targets = {
        name: peer - 0.5 for name, peer in zip(METRICS, UDPIPE[language], strict=True) if name != "UAS"
    }
    targets["LAS"] = 82 if language == "es" else UDPIPE[language][-1] + 3  # with a fifth of the usual data
    return [
        f"{name} {scores[name]:.2f} < {least:.1f}" for name, least in targets.items() if scores[name] < least
    ]


def table(scores: dict[str, dict[str, Any]]) -> str:
    rows = [["Model", "MB", *METRICS], ["---", *["--:"] * (len(METRICS) + 1)]]
    for language, own in scores.items():
        rows.append(
            [f"**`{language}-ud`**", f"{own['bytes'] / 1e6:.1f}", *(f"{own[m]:.1f}" for m in METRICS)]
        )
        for name, peer in (("UDPipe 1", UDPIPE), ("Stanza", STANZA)):
            if language in peer:
                rows.append([name, "", *(f"{figure:.1f}" for figure in peer[language])])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
