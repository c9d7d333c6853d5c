"""Scores each layer of a model on the dev sentences that have it, with greedy search."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from fastsr.engine.pipeline import Batch, Pipeline
from fastsr.model.model import Model
from fastsr.training.annotations import annotation_of
from fastsr.training.treebank import Example
from fastsr.trees.sentence import Tokens, make_tokens
from fastsr.trees.tree import tokens_of

METRICS = {"constituents": "F1", "dependencies": "LAS"}
_SENTENCES_PER_BATCH = 64


def parses(pipeline: Pipeline, sentences: Sequence[Tokens], beam: int = 1) -> list[Any]:
    found = []
    for first in range(0, len(sentences), _SENTENCES_PER_BATCH):
        batch = Batch(pipeline, beam)
        for tokens in sentences[first : first + _SENTENCES_PER_BATCH]:
            batch.add(tokens)
        found += batch.run().trees()
    return found


class Dev:
    def __init__(self, examples: Sequence[Example], params: str) -> None:
        self.examples, self.params = examples, params

    def scores(self, model: Model, layers: Iterable[str], given_tags: bool = False) -> dict[str, float]:
        """Leave out the layers that dev has no labels for."""
        found: dict[str, float] = {}
        layers = list(layers)
        for kind in reversed(METRICS):
            own = [layer for layer in layers if kind in annotation_of(layer).carriers and layer not in found]
            gold = [tree for example in self.examples if (tree := example.gold(kind)) is not None]
            if not own or not gold:
                continue
            sentences = [make_tokens(tokens.words) for tokens in map(tokens_of, gold)]
            if given_tags:
                sentences = [
                    bare.retagged(tokens.tags, tokens.xpos, tokens.morph)
                    for bare, tokens in zip(sentences, map(tokens_of, gold), strict=True)
                ]
            pairs = list(zip(gold, parses(model.pipeline(own), sentences), strict=True))
            scores = {layer: annotation_of(layer).score(pairs, self.params) for layer in own}
            found |= {layer: score for layer, score in scores.items() if score is not None}
        return {layer: found[layer] for layer in layers if layer in found}
