"""Finds the head token of every phrase in a treebank: by rules, by marks or from dependencies."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice
from typing import Protocol
from unicodedata import category

from fastsr.errors import InputError
from fastsr.trees.dependency import DependencyTree
from fastsr.trees.flat import FlatTree
from fastsr.trees.head_rules import Child, HeadRules, Rule, collins_rules, induce_rules
from fastsr.trees.tree import Tree

METHODS = ("auto", "collins", "marks", "left", "right")
_PENN_SHARE = 0.6  # of phrase labels, and of the tags of words other than punctuation
_PENN_SAMPLE = 2000  # trees

# Given a phrase's row, its label, its children and their head tokens, returns the head child's position.
_Picker = Callable[[int, str, tuple[Child, ...], list[int]], int]


class Trees(Protocol):
    """Roots that can be gone through many times, though they need not be in memory."""

    def __iter__(self) -> Iterator[Tree]: ...
    def __len__(self) -> int: ...


def _flats(trees: Trees) -> Iterator[FlatTree]:
    return (tree._flat for tree in trees)


@lru_cache(maxsize=1 << 16)
def _is_punctuation(word: str) -> bool:
    """Judge by the word, since every treebank tags punctuation in its own way."""
    return all(c in "`´" or c.isspace() or (category(c)[0] == "P" and c not in "%‰#§@") for c in word)


_child = lru_cache(maxsize=1 << 14)(Child)


def _phrases(flat: FlatTree) -> Iterator[tuple[int, str, list[int], tuple[Child, ...]]]:
    """Yield each phrase's row, label, child nodes and their descriptions, children before parents."""
    words, rows = flat.tokens.words, flat.rows()
    if not words:
        return
    tags = flat.tokens.tags or [None] * len(words)
    # Leaves go last and in reverse, so that the node ~i indexes token i.
    described = [_child("", False, False)] * len(rows)
    described += [
        _child(tag or "", True, _is_punctuation(word))
        for tag, word in zip(tags[::-1], words[::-1], strict=True)
    ]
    for row in reversed(range(len(rows))):
        nodes = flat.children(row)
        children = tuple([described[node] for node in nodes])
        punctuation = children[0].is_punctuation and all(child.is_punctuation for child in children)
        described[row] = _child(rows[row][0], False, punctuation)
        yield row, rows[row][0], nodes, children


def _percolate(flat: FlatTree, pick: _Picker) -> list[int]:
    heads = [-1] * (len(flat.nodes) // 16)
    for row, label, nodes, children in _phrases(flat):
        tokens = [heads[node] if node >= 0 else ~node for node in nodes]
        heads[row] = tokens[pick(row, label, children, tokens) if len(tokens) > 1 else 0]
    return heads


def _by_rules(rules: HeadRules) -> _Picker:
    head_child = cache(rules.head_child)
    return lambda row, label, children, tokens: head_child(label, children)


def _by_marks(flat: FlatTree, fallback: _Picker) -> _Picker:
    def pick(row: int, label: str, children: tuple[Child, ...], tokens: list[int]) -> int:
        mark = -1 if flat.marks is None else flat.marks[row]
        if not 0 <= mark <= tokens[-1]:
            return fallback(row, label, children, tokens)
        return next(i for i, token in enumerate(tokens) if token >= mark)

    return pick


def _depths(tree: DependencyTree) -> list[int]:
    """Return each word's distance from the root. Words in a cycle count as deepest."""
    dependents: list[list[int]] = [[] for _ in range(len(tree._heads) + 1)]
    for word, head in enumerate(tree._heads, 1):
        dependents[head].append(word)
    depths = [0] + [len(dependents)] * len(tree._heads)
    order = [0]
    for head in order:
        for word in dependents[head]:
            depths[word] = depths[head] + 1
        order += dependents[head]
    return depths[1:]


def _by_dependencies(flat: FlatTree, tree: DependencyTree) -> _Picker:
    """The head child's head word hangs outside the phrase. Of several such, or of none, take the highest."""
    governors, depths = tree._heads, _depths(tree)

    def pick(row: int, label: str, children: tuple[Child, ...], tokens: list[int]) -> int:
        _, start, end, _ = flat.row(row)
        ranks = [
            (start < governors[token] <= end, child.is_punctuation, depths[token])
            for child, token in zip(children, tokens, strict=True)
        ]
        return ranks.index(min(ranks))

    return pick


def _check_alignment(flat: FlatTree, tree: DependencyTree, number: int) -> None:
    ours, theirs = flat.tokens, tree._tokens
    place = f" ({ours.path}, line {ours.line})" if ours.path and ours.line else ""
    if len(ours) != len(theirs):
        problem = f"it has {len(theirs)} words and the bracketed tree{place} has {len(ours)}"
    else:
        # The two may spell quotes and the like differently, so only a wholesale difference counts.
        pairs = [pair for pair in zip(ours.words, theirs.words, strict=True) if not _is_punctuation(pair[0])]
        different = [pair for pair in pairs if pair[0].casefold() != pair[1].casefold()]
        if len(different) < 3 or 2 * len(different) <= len(pairs):
            return
        problem = f"it has {different[0][1]!r} where the bracketed tree{place} has {different[0][0]!r}"
    raise InputError(f"dependency tree {number} is not aligned: {problem}", theirs.path, theirs.line)


def _aligned_heads(trees: Trees, dependencies: Iterable[DependencyTree]) -> Iterator[list[int]]:
    remaining = (tree for tree in dependencies if tree._tokens.words)
    worded = paired = 0
    path = None
    # Compare before counting: the first sentence that differs is where one went missing.
    for flat in _flats(trees):
        if not flat.tokens.words:
            yield [-1]
            continue
        worded += 1
        if (tree := next(remaining, None)) is not None:
            paired, path = paired + 1, tree._tokens.path
            _check_alignment(flat, tree, paired)
            yield _percolate(flat, _by_dependencies(flat, tree))
    for tree in remaining:
        paired, path = paired + 1, tree._tokens.path
    if worded != paired:
        cause = (
            f"heads need one dependency tree for each of the {worded} bracketed trees, but there are {paired}"
        )
        raise InputError(cause, path)


def _marked_share(trees: Trees) -> float:
    """Return the share of the phrases with a choice of head that have it marked."""
    if all(flat.marks is None for flat in _flats(trees)):
        return 0.0
    marked = Counter(
        flat.marks is not None and flat.marks[row] >= 0
        for flat in _flats(trees)
        for row in range(len(flat.nodes) // 16)
        if len(flat.children(row)) > 1
    )
    return marked[True] / marked.total() if marked else 1.0


def _default_rules(trees: Trees) -> HeadRules:
    """Return Collins' rules if the labels and tags are Penn's, and otherwise induce some."""
    collins = collins_rules()
    known = collins.child_labels() | {"PRP$", "PDT", "UH", *collins.rules}
    seen: Counter[tuple[bool, bool]] = Counter(
        (child.is_leaf, child.label in known)
        for flat in islice(_flats(trees), 0, None, len(trees) // _PENN_SAMPLE + 1)
        for *_, children in _phrases(flat)
        for child in children
        if not child.is_punctuation
    )
    if all(
        seen[leaf, True] >= _PENN_SHARE * (seen[leaf, True] + seen[leaf, False]) for leaf in (True, False)
    ):
        return collins
    return induce_rules(
        Counter((label, children) for flat in _flats(trees) for _, label, _, children in _phrases(flat))
    )


def _check_commas(rules: HeadRules, trees: Trees) -> None:
    """Refuse a child such as `NN,NNS`. Only the treebank can tell it from a tag such as `$,`."""
    labels = rules.child_labels() | rules.conjunctions
    joined = {label for label in labels if "," in label and not label.endswith(",*")}
    if not joined:
        return
    known = {row[0] for flat in _flats(trees) for row in flat.rows()}
    known.update(tag for flat in _flats(trees) for tag in flat.tokens.tags or () if tag)
    for label in sorted(joined - known):
        if any(part in known and part[0].isalnum() for part in label.split(",") if part):
            cause = f"the treebank has no label {label!r}; separate child labels by spaces, not commas"
            raise InputError(cause, rules.path)


def choose_heads(
    trees: Trees,
    heads: str | HeadRules = "auto",
    dependencies: Iterable[DependencyTree] | None = None,
) -> tuple[Iterator[list[int]], str]:
    """Return each root's head tokens, one per phrase in pre-order, and a line on how they were found."""
    if not isinstance(heads, HeadRules) and heads not in METHODS:
        raise InputError(f"heads must be one of {', '.join(METHODS)} or a rule file, not {heads!r}")
    if dependencies is not None:
        if heads != "auto":
            raise InputError("heads come either from --heads or from --heads-from, not from both")
        return _aligned_heads(trees, dependencies), "aligned dependencies"

    if heads in ("auto", "marks"):
        share = _marked_share(trees)
        if heads == "marks" and not share:
            raise InputError("the treebank marks no heads (with -HD or -head); try --heads auto")
        rules = _default_rules(trees)
        if heads == "marks" or share > 0.5:
            fallback = _by_rules(rules)
            rest = f" on {int(100 * share)}% of branching phrases, and {rules.name} elsewhere"
            found = (_percolate(flat, _by_marks(flat, fallback)) for flat in _flats(trees))
            return found, "the treebank's marks" + (rest if share < 1 else "")
    elif isinstance(heads, HeadRules):
        _check_commas(heads, trees)
        rules = heads
    elif heads == "collins":
        rules = collins_rules()
    else:
        rules = HeadRules(f"the {heads}most child that is not punctuation", {"*": [Rule(heads, ())]})
    pick = _by_rules(rules)
    return (_percolate(flat, pick) for flat in _flats(trees)), rules.name
