"""A word's tag, XPOS and attributes, which are predicted together as one analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from fastsr.model.model import Design
from fastsr.model.systems import Labels
from fastsr.training.annotations.base import Annotation, Needs, Pairs, Tally, accuracy
from fastsr.training.treebank import Example
from fastsr.trees.sentence import Tokens, make_tokens
from fastsr.trees.tree import tokens_of

TagAnalysis = tuple[str | None, str | None, tuple[tuple[str, str], ...]]


def analyses(tokens: Tokens) -> Iterable[TagAnalysis]:
    absent = [None] * len(tokens)
    morph = (
        [tuple(sorted(attributes.items())) for attributes in tokens.morph]
        if tokens.morph
        else [()] * len(tokens)
    )
    return zip(tokens.tags or absent, tokens.xpos or absent, morph, strict=True)


def inventory(labels: Labels) -> list[TagAnalysis]:
    return [(tag, xpos, tuple(sorted(morph.items()))) for tag, xpos, morph in labels["analyses"]]


class TagAnnotation(Annotation):
    def __init__(self, needs: Needs) -> None:
        super().__init__(needs)
        self.analyses: Tally[TagAnalysis] = Tally()

    def labels(self, old: Design | None) -> Labels:
        seen = dict.fromkeys([*(inventory(old.labels) if old else ()), *self.analyses.numbers])
        # In this order, the analyses that agree with a given tag are one range of actions.
        ordered = sorted(seen, key=lambda analysis: (analysis[0] or "", analysis[1] or "", analysis[2]))
        return {"analyses": [[tag, xpos, dict(morph)] for tag, xpos, morph in ordered]}

    def decoder(self, design: Design) -> Callable[[Any], Any]:
        action = {analysis: i for i, analysis in enumerate(inventory(design.labels))}
        actions = [action[analysis] for analysis in self.analyses.numbers]
        return lambda numbers: [actions[number] for number in numbers]


class LeafTags(TagAnnotation):
    """Those of a constituency tree."""

    carriers = ("constituents",)

    def read(self, example: Example, has: set[str]) -> Any:
        if example.tree is not None:
            return self.analyses.add(analyses(tokens_of(example.tree)))
        tokens = example.tokens
        if self.needs.xpos_are_tags and tokens.xpos and None not in tokens.xpos:
            return self.analyses.add(analyses(make_tokens(tokens.words, tokens.xpos)))
        return None

    @staticmethod
    def score(pairs: Pairs, params: str) -> float | None:
        return accuracy(pairs, ("tags", "morph"))


class UniversalTags(TagAnnotation):
    """Those of CoNLL-U."""

    carriers = ("dependencies",)

    def read(self, example: Example, has: set[str]) -> Any:
        return None if example.arcs is None else self.analyses.add(analyses(example.tokens))

    @staticmethod
    def score(pairs: Pairs, params: str) -> float | None:
        return accuracy(pairs, ("tags", "xpos", "morph"))
