"""The function tags of phrases, such as the SBJ of NP-SBJ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fastsr.model.model import Design
from fastsr.model.presets import Recipe, reads
from fastsr.model.systems import Labels
from fastsr.training.annotations.base import Annotation, Needs, Pairs, Recipes
from fastsr.training.treebank import Example
from fastsr.trees.tree import Tree, phrase_functions, phrase_table

# A combination rarer than this is mostly a slip, and would make the phrases of its label cost a step.
_LEAST_COUNT, _PHRASES_PER_COUNT = 5, 20_000

_PHRASE = (
    *reads("p p.child p.right", "label"),
    *reads("p.parent p.above p.left", "choice"),
    *reads("p", "length place"),
)

_RECIPE = Recipe(
    templates=(
        *reads("p p.first p.child p.parent", "lower tag"),
        *reads("p.first-1 p.last+1", "tag"),
        *_PHRASE,
    ),
    hidden=64,
    widths={"lower": 24, "length": 8, "place": 8},
    learning_rate=0.004,
    input_dropout=0.15,
    word_dropout=1.0,
    explore_prob=0.5,
    patience=2,
    max_epochs=15,
)

_OVER_ENCODER = replace(
    _RECIPE, templates=(*reads("p p.first p.last", "context"), *_PHRASE), learning_rate=0.002, dropout=0.1
)


class FunctionTags(Annotation):
    carriers = ("constituents",)
    signs = frozenset({"functions"})
    recipes = Recipes(_RECIPE, _OVER_ENCODER)

    def __init__(self, needs: Needs) -> None:
        super().__init__(needs)
        self.choices: Counter[tuple[str, tuple[str, ...]]] = Counter()

    def read(self, example: Example, has: set[str]) -> Any:
        """In a treebank that has function tags, a tree without any teaches that it has none."""
        if example.tree is None or "functions" not in has:
            return None
        rows = zip(phrase_table(example.tree), example.heads, phrase_functions(example.tree), strict=True)
        phrases = [(label, start, end, head, tuple(tags)) for (label, start, end, _), head, tags in rows]
        self.choices.update([(phrase[0], phrase[-1]) for phrase in phrases])
        return phrases

    def labels(self, old: Design | None) -> Labels:
        least = min(_LEAST_COUNT, 1 + self.choices.total() // _PHRASES_PER_COUNT)
        kept = {choice for choice, n in self.choices.items() if n >= least or not choice[1]}
        kept.update((label, tuple(tags)) for label, tags in (old.labels["choices"] if old else ()))
        return {"choices": [[label, list(tags)] for label, tags in sorted(kept)]}

    def decoder(self, design: Design) -> Callable[[Any], Any]:
        return list

    @staticmethod
    def score(pairs: Pairs, params: str) -> float | None:
        def tagged(tree: Tree) -> Counter[Any]:
            rows = zip(phrase_table(tree), phrase_functions(tree), strict=True)
            return Counter((*row[:3], tag) for row, tags in rows for tag in tags)

        counts = [(tagged(gold), tagged(guess)) for gold, guess in pairs]
        if not any(truth for truth, _ in counts):
            return None
        matched = sum((truth & found).total() for truth, found in counts)
        return 200 * matched / sum(truth.total() + found.total() for truth, found in counts)
