"""The segmenter of the English models: the rules, and further sentence ends learned from EWT and GUM."""

from pathlib import Path
from typing import Any

import fastsr
from fastsr.training.segmenter import train_segmenter
from fastsr.training.texts import Texts
from fastsr.trees.tree import tokens_of


def english_segmenter(treebanks: Path) -> dict[str, Any]:
    """Return the value for a model's `segmenter`, from a folder that holds en-ewt and en-gum."""
    texts = Texts()
    for name in ("en-ewt", "en-gum"):
        for tree in fastsr.read(treebanks / name / "train.conllu.gz"):
            texts.add(tokens_of(tree))
    return train_segmenter(texts, "en")
