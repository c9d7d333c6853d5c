"""Constituency trees, binarized around their heads."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from fastsr import limits
from fastsr.engine.systems.grammar import Grammar, Reduction
from fastsr.errors import InputError
from fastsr.model.model import Design
from fastsr.model.systems import Labels, grammar_labels
from fastsr.scoring import evaluate
from fastsr.training.annotations.base import Annotation, Needs, Pairs, Tally
from fastsr.training.supertags import constituent_views
from fastsr.training.treebank import Example
from fastsr.trees.binarize import Category, binarize
from fastsr.trees.tree import phrase_table, tokens_of


class Constituents(Annotation):
    carriers = ("constituents",)

    def __init__(self, needs: Needs) -> None:
        super().__init__(needs)
        self.reductions: Tally[Reduction] = Tally()
        self.inner: set[Category] = set()  # those that occur below the top of a tree
        self.bare_top = False

    def read(self, example: Example, has: set[str]) -> Any:
        if example.tree is None:
            return None
        tokens, known = tokens_of(example.tree), len(self.reductions.numbers)
        constituents = binarize(phrase_table(example.tree), example.heads)
        numbers = self.reductions.add([(move, category) for category, _, _, move in constituents])
        if len(self.reductions.numbers) > known and any(
            len(constituent.category.labels) > limits.MAX_UNARY_CHAIN for constituent in constituents
        ):
            cause = f"the tree has a unary chain that is over the limit of {limits.MAX_UNARY_CHAIN:,} labels"
            raise InputError(cause, tokens.path, tokens.line)
        self.inner.update([constituent.category for constituent in constituents[:-1]])
        self.bare_top |= not constituents
        if self.wants_views():
            self.views = constituent_views(tokens, constituents)
        return numbers, [item.start for item in constituents], [item.end for item in constituents]

    def labels(self, old: Design | None) -> Labels:
        seen, inner, bare_top = set(self.reductions.numbers), self.inner, self.bare_top
        if old is not None:
            grammar: Grammar = old.system.grammar  # type: ignore[attr-defined]
            seen, inner = seen | set(grammar.reductions), inner | (set(grammar.categories) - grammar.top)
            bare_top |= grammar.bare_top
        return grammar_labels(Grammar.completed(seen, inner, bare_top))

    def decoder(self, design: Design) -> Callable[[Any], Any]:
        reductions = list(self.reductions.numbers)
        return lambda record: [
            (reductions[number][1], start, end, reductions[number][0])
            for number, start, end in zip(*record, strict=True)
        ]

    @staticmethod
    def score(pairs: Pairs, params: str) -> float | None:
        gold, found = zip(*pairs, strict=True)
        return float(evaluate(gold, found, params).f1)
