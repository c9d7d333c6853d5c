"""Pseudo-projective parsing (Nivre and Nilsson, 2005), in their Head scheme.

Heads count from 1, with 0 for the root.
"""

from bisect import bisect_left, insort
from collections.abc import Sequence

from fastsr.errors import InputError

LiftedLabel = tuple[str, str | None]  # a word's relation and, if it was lifted, its true head's relation

_SEARCH_LIMIT = 128  # words looked at to lower one arc, which keeps long sentences linear


def _dependents(heads: Sequence[int]) -> list[list[int]]:
    dependents: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if not 0 <= head <= len(heads):
            raise InputError(f"the head of word {word} is {head}, but the sentence has {len(heads)} words")
        dependents[head].append(word)
    return dependents


def _preorder(dependents: list[list[int]]) -> list[int]:
    order, pending = [], [0]
    while pending:
        order.append(pending.pop())
        pending += dependents[order[-1]]
    if len(order) < len(dependents):
        raise InputError("the heads form a cycle")
    return order


def lift(heads: Sequence[int], labels: Sequence[str]) -> tuple[list[int], list[LiftedLabel]]:
    """Make a tree projective by attaching each offending word to the nearest ancestor that can take it.

    Working upwards, each word takes in the finished subtrees next to it for as long as they are its
    descendants. Any that it cannot reach wait for an ancestor, so every word is handled once.

    >>> lift([2, 0, 2, 1], ["nsubj", "root", "xcomp", "nmod"])
    ([2, 0, 2, 2], [('nsubj', None), ('root', None), ('xcomp', None), ('nmod', 'nsubj')])
    """
    order = _preorder(_dependents(heads))
    rank, size = [0] * len(order), [1] * len(order)
    for position, word in enumerate(order):
        rank[word] = position
    first, last = list(range(len(order))), list(range(len(order)))  # of each finished subtree
    top = [*range(len(order)), 0]  # at either edge of a finished subtree, its top word
    lifted = list(heads)
    for word in reversed(order):
        below = range(rank[word] + 1, rank[word] + size[word])
        while word and rank[neighbour := top[first[word] - 1]] in below:
            lifted[neighbour - 1], first[word] = word, first[neighbour]
        while rank[neighbour := top[last[word] + 1]] in below:
            lifted[neighbour - 1], last[word] = word, last[neighbour]
        if word:
            top[first[word]] = top[last[word]] = word
            size[heads[word - 1]] += size[word]
    return lifted, [
        (label, None if new == old else labels[old - 1])
        for label, new, old in zip(labels, lifted, heads, strict=True)
    ]


def lower(heads: Sequence[int], lifted_labels: Sequence[LiftedLabel]) -> list[int]:
    """Reattach each lifted word to the shallowest, then nearest, word below its head that has the relation.

    A word moves only to a descendant of its head outside its own subtree, so the result is still a tree
    with the same roots. A word that finds no such place stays.
    """
    lowered = list(heads)
    if all(wanted is None for _, wanted in lifted_labels):
        return lowered
    dependents = _dependents(heads)
    order = _preorder(dependents)
    first, last = list(range(len(order))), list(range(len(order)))
    for word in order[:0:-1]:
        head = heads[word - 1]
        first[head], last[head] = min(first[head], first[word]), max(last[head], last[word])

    def true_head(word: int) -> int | None:
        level, budget = [lowered[word - 1]], _SEARCH_LIMIT
        while level and budget > 0:
            below: list[int] = []
            for head in level:
                middle, reach = bisect_left(dependents[head], word), max(budget - len(below), 0) // 4
                below += dependents[head][max(middle - reach, 0) : middle + reach]
            budget -= len(below)
            level = sorted((other for other in below if other != word), key=lambda other: abs(other - word))
            for other in level:
                # A subtree right next to the word could have taken it without any lifting.
                adjacent = last[other] + 1 == first[word] or last[word] + 1 == first[other]
                if lifted_labels[other - 1][0] == lifted_labels[word - 1][1] and not adjacent:
                    return other
        return None

    waiting = [word for word in order[1:] if lifted_labels[word - 1][1] is not None and heads[word - 1]]
    for _ in range(2):  # a true head may itself have to come down first
        unplaced = []
        for word in waiting:
            if (found := true_head(word)) is None:
                unplaced.append(word)
                continue
            siblings = dependents[lowered[word - 1]]
            del siblings[bisect_left(siblings, word)]
            insort(dependents[found], word)
            lowered[word - 1] = found
        waiting = unplaced
    return lowered
