"""Tokens that are only white space, such as spaCy makes, are hidden from the model and then put back."""

from typing import Any

from fastsr.trees.dependency import DependencyTree
from fastsr.trees.sentence import Tokens, make_tokens
from fastsr.trees.tree import Tree, build_tree, phrase_table

_TAG, _UPOS, _RELATION = "_SP", "X", "dep"


def visible(tokens: Tokens) -> list[int]:
    return [i for i, word in enumerate(tokens.words) if word.strip()]


def without_blanks(tokens: Tokens) -> Tokens:
    kept = visible(tokens)
    tags, xpos, morph = (
        None if column is None else [column[i] for i in kept]
        for column in (tokens.tags, tokens.xpos, tokens.morph)
    )
    return make_tokens([tokens.words[i] for i in kept]).retagged(tags, xpos, morph)  # type: ignore[arg-type]


def _merged(
    given: list[Any] | None, parsed: list[Any] | None, kept: list[int], default: Any, length: int
) -> list[Any]:
    column = [value or default for value in given or [None] * length]
    for i, value in zip(kept, parsed or (), strict=False):
        column[i] = value
    return column


def with_blanks(tree: Any, tokens: Tokens, dependency: bool) -> Tree | DependencyTree:
    """Widen the tree of the visible words, or None if there are none, to all the tokens."""
    kept, length = visible(tokens), len(tokens)
    parsed = make_tokens([]) if tree is None else tree._tokens if dependency else tree._flat.tokens
    tokens = tokens.retagged(
        _merged(tokens.tags, parsed.tags, kept, _UPOS if dependency else _TAG, length),
        (parsed.xpos or tokens.xpos) and _merged(tokens.xpos, parsed.xpos, kept, _TAG, length),
        (parsed.morph or tokens.morph) and _merged(tokens.morph, parsed.morph, kept, {}, length),
    )
    score = 0.0 if tree is None else tree.score
    if not dependency:
        (label, _, _, head), *phrases = [("ROOT", 0, 0, -1)] if tree is None else phrase_table(tree)
        phrases = [(label, kept[start], kept[end - 1] + 1, kept[head]) for label, start, end, head in phrases]
        return build_tree(tokens, [(label, 0, length, kept[head] if kept else -1), *phrases], score)

    # A blank hangs on the word before it, or at the start on the first word.
    arcs = {0: (0, "root")}
    if tree is not None:
        heads = [head and kept[head - 1] + 1 for head in tree.heads]
        arcs = dict(zip(kept, zip(heads, tree.labels, strict=True), strict=True))
    anchor, heads, labels = min(arcs), [], []
    for i in range(length):
        anchor = i if i in arcs else anchor
        head, label = arcs.get(i, (anchor + 1, _RELATION))
        heads.append(head)
        labels.append(label)
    return DependencyTree(tokens, heads, labels, score)
