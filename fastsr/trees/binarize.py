"""Unary-chain merging and order-0 head markovization (Figure 1 of the paper).

The inverse runs on every parse, so it is compiled: see `ShiftReduce.write_result`.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

ROOT = "ROOT"

Move = Literal["RL", "RR", "RU"]


class Category(NamedTuple):
    """A merged unary chain, outermost label first, or the temporary label of a phrase under way."""

    labels: tuple[str, ...]
    temporary: bool = False

    def __str__(self) -> str:
        return "+".join(self.labels) + ":" * self.temporary


class Constituent(NamedTuple):
    category: Category
    start: int
    end: int
    move: Move


_category = cache(Category)  # A treebank has a million constituents but few categories.


def binarize(phrases: Sequence[tuple[str, int, int, int]], heads: Sequence[int]) -> list[Constituent]:
    """Turn a pre-order table of phrases, with their head tokens, into binary constituents in post-order.

    Left siblings attach to the head first, then right siblings. The root is dropped unless it has
    several children.
    """
    chains: dict[tuple[int, int], tuple[tuple[str, ...], int]] = {}
    for (label, start, end, _), head in zip(phrases, heads, strict=True):
        above = chains[start, end][0] if (start, end) in chains else ()
        chains[start, end] = ((*above, label), head)
    (whole, (top, head)), *_ = chains.items()
    chains[whole] = (top[1:] or (ROOT,), head)
    if len(top) == 1 and whole[1] == 1:
        return []

    constituents: list[Constituent] = []
    reach: dict[int, int] = {}  # the end of the largest finished phrase that starts at a token
    for (start, end), (labels, head) in reversed(chains.items()):
        if end - start == 1:
            constituents.append(Constituent(_category(labels), start, end, "RU"))
            continue
        edges = [start]
        while edges[-1] < end:
            edges.append(reach.get(edges[-1], edges[-1] + 1))
        reach[start] = end
        after = next(i for i, edge in enumerate(edges) if edge > head)
        joins: list[tuple[int, int, Move]] = [(edge, edges[after], "RR") for edge in edges[: after - 1][::-1]]
        joins += [(start, edge, "RL") for edge in edges[after + 1 :]]
        temporary = _category(labels[-1:], True)
        constituents += [Constituent(temporary, *join) for join in joins[:-1]]
        constituents.append(Constituent(_category(labels), *joins[-1]))
    constituents.sort(key=lambda constituent: (constituent.end, -constituent.start))
    return constituents
