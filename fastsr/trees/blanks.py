"""Tokens that are only white space, such as spaCy makes, are hidden from the model and then put back."""

from typing import Any

from fastsr.trees.dependency import DependencyTree
from fastsr.trees.sentence import Tokens, make_tokens
from fastsr.trees.tree import build_tree, phrase_table, tokens_of

_TAG, _UPOS, _RELATION = "_SP", "X", "dep"


def visible(tokens: Tokens) -> list[int]:
    return [i for i, word in enumerate(tokens.words) if word.strip()]


def without_blanks(tokens: Tokens) -> Tokens:
    kept = visible(tokens)

    def part(column: list[Any] | None) -> list[Any] | None:
        return None if column is None else [column[i] for i in kept]

    shown = make_tokens([tokens.words[i] for i in kept], part(tokens.tags), part(tokens.morph))
    shown.xpos, shown.lemmas = part(tokens.xpos), part(tokens.lemmas)
    return shown


def _merged(
    given: list[Any] | None, parsed: list[Any] | None, kept: list[int], default: Any, length: int
) -> list[Any]:
    column = [value or default for value in given or [None] * length]
    for i, value in zip(kept, parsed or (), strict=False):
        column[i] = value
    return column


def with_blanks(tree: Any, tokens: Tokens, dependency: bool) -> Any:
    """Widen the tree of the visible words, or None if there are none, to all the tokens."""
    kept, length = visible(tokens), len(tokens)
    parsed = make_tokens([]) if tree is None else tokens_of(tree)
    tokens = tokens.retagged(
        _merged(tokens.tags, parsed.tags, kept, _UPOS if dependency else _TAG, length),
        (parsed.xpos or tokens.xpos) and _merged(tokens.xpos, parsed.xpos, kept, _TAG, length),
        (parsed.morph or tokens.morph) and _merged(tokens.morph, parsed.morph, kept, {}, length),
    )
    if parsed.lemmas is not None:
        tokens.lemmas = _merged(tokens.lemmas, parsed.lemmas, kept, None, length)
    score = 0.0 if tree is None else tree.score
    if not dependency:
        (label, _, _, head), *phrases = [("ROOT", 0, 0, -1)] if tree is None else phrase_table(tree)
        phrases = [(label, kept[start], kept[end - 1] + 1, kept[head]) for label, start, end, head in phrases]
        phrases.insert(0, (label, 0, length, kept[head] if kept else -1))
        if tree is None:
            return build_tree(tokens, phrases, score)
        twin = tree.dependencies and with_blanks(tree.dependencies, tokens.retagged(None, None, None), True)
        return build_tree(tokens, phrases, score, functions=tree._flat.functions, dependencies=twin)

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
