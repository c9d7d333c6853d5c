"""The matches in a collection of documents, and where each lies in its sentence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from fastsr.query.pattern import Match, Pattern
from fastsr.trees.dependency import DependencyTree
from fastsr.trees.tree import Tree, tokens_of

CONTEXT = 500  # characters on each side of a match; with no bound, output would grow with a sentence's square


class Hit(NamedTuple):
    """A sentence with at least one match."""

    doc: object
    number: int  # in its document, from 1
    tree: Tree | DependencyTree  # of the kind that the pattern searches
    text: str  # in which the nodes' offsets lie, once `base` is taken off
    base: int
    matches: Iterator[Match]

    def span(self, node: Any) -> tuple[int, int]:
        return node.start_char - self.base, node.end_char - self.base

    def window(self, node: Any) -> tuple[int, int]:
        """Return the part of `text` to show with a node."""
        start, end = self.span(node)
        return max(start - CONTEXT, 0), min(end + CONTEXT, len(self.text))

    def context(self, node: Any) -> str:
        start, end = self.window(node)
        return "…" * (start > 0) + self.text[start:end] + "…" * (end < len(self.text))


def find_hits(pattern: Pattern, documents: Iterable[Any], once: bool) -> Iterator[Hit]:
    for document in documents:
        for number, tree in enumerate(document.trees, 1):
            matches = pattern._matches(tree, once)
            if (first := next(matches, None)) is None:
                continue
            searched = first._graph.arcs or tree
            tokens = tokens_of(searched)
            text = " ".join(tokens.words) if tokens.text is None or tokens.spans is None else tokens.text
            yield Hit(document.id, number, searched, text, tokens.base, chain([first], matches))
