"""Scores as EVALB (2008) gives them under a parameter file, quirks included."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import accumulate, compress
from typing import Any, NamedTuple

from fastsr.errors import InputError
from fastsr.scoring.alignment import Side, pair_up
from fastsr.scoring.evalb_report import ERROR, SKIPPED, VALID, Outcome, report, total
from fastsr.scoring.prm import Parameters
from fastsr.scoring.results import Bracket, Evaluation
from fastsr.trees.escapes import escape, unescape
from fastsr.trees.notation import scan_brackets
from fastsr.trees.tree import Tree

_FUNCTIONS = re.compile(r"[-=].*")
_QUOTES = ("'", '"', "/")


class RawTree(NamedTuple):
    """A sentence as it is written, with its top bracket, empty elements and function tags."""

    words: list[str]
    tags: list[str]
    brackets: list[Bracket]
    line: int | None = None


def raw_tree(tree: Tree) -> RawTree:
    brackets = [(escape(label), start, end) for label, start, end, _ in tree._flat.rows()]
    return RawTree(list(map(unescape, tree.words)), [escape(tag or "") for tag in tree.tags], brackets)


def _append(sentence: RawTree, top: list[Any], path: str) -> None:
    words, tags, brackets, line = sentence
    pending: list[Any] = [top]  # a node to enter, or the index of a bracket to close
    while pending:
        node = pending.pop()
        if isinstance(node, int):
            brackets[node] = (*brackets[node][:2], len(words))
        elif isinstance(node, str):
            raise InputError(
                f"the word {node[:40]!r} has no bracket of its own, as in (TAG word)", path, line
            )
        elif len(node) == 2 and isinstance(node[1], str):
            tags.append(node[0])
            words.append(unescape(node[1]))
        elif node[1:2] != ["-NONE-"]:  # (NP -NONE- *) is a trace that lost its bracket
            pending += len(brackets), *node[:0:-1]
            brackets.append((node[0], len(words), -1))


def read_raw(lines: list[str], path: str) -> list[RawTree | None]:
    """Read a sentence per line, as EVALB does; or a sentence per tree, if trees run over several lines."""
    tops = list(scan_brackets(lines, path))
    if len({line for line, _ in tops}) == sum(bool(line.strip()) for line in lines):
        by_line: list[RawTree | None] = [None] * len(lines)
        for line, top in tops:
            sentence = by_line[line - 1] = by_line[line - 1] or RawTree([], [], [], line)
            _append(sentence, top, path)
        return by_line
    sentences = [RawTree([], [], [], line) for line, _ in tops]
    for sentence, (_, top) in zip(sentences, tops, strict=True):
        _append(sentence, top, path)
    return list(sentences)


def _same(first: str, second: str, equal: dict[str, set[str]]) -> bool:
    return first == second or second in equal.get(first, ())


def _restore_quotes(trees: tuple[RawTree, RawTree], kept: list[list[bool]], tags: set[str]) -> None:
    """Bring back a quote that only one side deleted, because the other tagged it as a possessive, say."""

    def candidates(tree: RawTree, keep: list[bool]) -> Iterator[int]:
        """Yield the tokens that are kept or that may be brought back."""
        return (i for i in range(len(keep)) if keep[i] or is_quote(tree, i))

    def is_quote(tree: RawTree, i: int) -> bool:
        return tree.words[i] in _QUOTES and tree.tags[i] in tags

    left, right = (deque(candidates(tree, keep)) for tree, keep in zip(trees, kept, strict=True))
    while left and right:
        i, j = left[0], right[0]
        if kept[0][i] != kept[1][j] and is_quote(trees[0], i) and is_quote(trees[1], j):
            kept[0][i] = kept[1][j] = True
        if kept[0][i] <= kept[1][j]:
            left.popleft()
        if kept[1][j] <= kept[0][i]:
            right.popleft()


def _reduce(tree: RawTree, kept: list[bool], parameters: Parameters) -> RawTree:
    position = [0, *accumulate(kept)]
    brackets = []
    for written, start, end in tree.brackets:
        label = _FUNCTIONS.sub("", written)
        names = (label, *parameters.equal_labels.get(label, ()))
        if position[start] < position[end] and parameters.deleted.isdisjoint(names):
            brackets.append((label if parameters.labelled else "", position[start], position[end]))
    return RawTree(list(compress(tree.words, kept)), list(compress(tree.tags, kept)), brackets)


def _matches(gold: list[Bracket], predicted: list[Bracket], equal: dict[str, set[str]]) -> int:
    """Give each gold bracket the first predicted one that is free and equivalent."""
    free: dict[Bracket, deque[int]] = defaultdict(deque)
    for i, bracket in enumerate(predicted):
        free[bracket].append(i)
    matched = 0
    for label, start, end in gold:
        if queues := [
            queue for name in (label, *equal.get(label, ())) if (queue := free.get((name, start, end)))
        ]:
            min(queues, key=lambda queue: queue[0]).popleft()
            matched += 1
    return matched


def _crossings(gold: RawTree, predicted: list[Bracket]) -> int:
    """A bracket crosses a gold one just when it crosses the smallest around one of its own two ends."""
    length = len(gold.words)
    around, enclosing, following = [], [(0, length + 1)], 0
    for boundary in range(length + 1):
        while enclosing[-1][1] <= boundary:
            enclosing.pop()
        around.append(enclosing[-1])
        while following < len(gold.brackets) and gold.brackets[following][1] == boundary:
            enclosing.append(gold.brackets[following][1:])
            following += 1
    return sum(around[start][1] < end or around[end][0] > start for _, start, end in predicted)


def _compare(gold: RawTree, predicted: RawTree, parameters: Parameters) -> Outcome:
    length = sum(tag not in parameters.deleted_for_length for tag in gold.tags)
    kept = [[tag not in parameters.deleted for tag in tree.tags] for tree in (gold, predicted)]
    if not any(kept[1]):
        return Outcome(length, SKIPPED)
    if sum(kept[0]) != sum(kept[1]):
        _restore_quotes((gold, predicted), kept, parameters.quote_tags)
    gold, predicted = _reduce(gold, kept[0], parameters), _reduce(predicted, kept[1], parameters)
    if len(gold.words) != len(predicted.words):
        cause = f"has {len(predicted.words)} words after deletion where the gold tree has {len(gold.words)}"
        return Outcome(length, ERROR, cause=cause)
    for expected, word in zip(gold.words, predicted.words, strict=True):
        if not _same(expected, word, parameters.equal_words):
            return Outcome(length, ERROR, cause=f"has the word {word!r} where the gold tree has {expected!r}")
    return Outcome(
        length,
        VALID,
        matched=_matches(gold.brackets, predicted.brackets, parameters.equal_labels),
        gold=len(gold.brackets),
        predicted=len(predicted.brackets),
        crossings=_crossings(gold, predicted.brackets),
        words=len(gold.words),
        tags=sum(
            _same(*pair, parameters.equal_labels) for pair in zip(gold.tags, predicted.tags, strict=True)
        ),
    )


def score_evalb(gold: Side[RawTree], predicted: Side[RawTree], parameters: Parameters) -> Evaluation:
    pairs: list[tuple[RawTree | None, RawTree | None]]
    if len(gold.sentences) == len(predicted.sentences):
        pairs = list(zip(gold.sentences, predicted.sentences, strict=True))
    else:
        pairs = list(pair_up(gold, predicted, lambda tree: any(tag != "-NONE-" for tag in tree.tags)))
    blank = RawTree([], [], [])
    outcomes = [_compare(truth or blank, parse or blank, parameters) for truth, parse in pairs]
    problems = [
        InputError(f"sentence {number} {outcome.cause}", predicted.path, (parse or blank).line)
        for number, (outcome, (_, parse)) in enumerate(zip(outcomes, pairs, strict=True), 1)
        if outcome.status == ERROR
    ]
    return Evaluation(total(outcomes).scores(), problems, report(outcomes, parameters.cutoff))
