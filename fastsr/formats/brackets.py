"""Bracketed treebanks: from lines to trees, past comments and, if asked, past malformed trees."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from fastsr.errors import InputError
from fastsr.formats.cleaning import clean_tree
from fastsr.formats.comments import without_comments
from fastsr.formats.dialects import Dialect
from fastsr.formats.penn import read_trees
from fastsr.trees.labels import Attributes
from fastsr.trees.notation import scan_brackets
from fastsr.trees.tree import Tree

# A node is [label, child, ...], or [tag, word as written]. Other notations give a Leaf.
Node = Any
Leaf = tuple[str, str, Attributes, str | None]  # a tag, a word, its attributes and its lemma

_TOP = re.compile(r"\(\s*(\(|$)|\((ROOT|TOP|S1|VROOT)\b")


def _starts_tree(line: str, opening: str) -> bool:
    """Tell whether a line begins a new tree, although the one that `opening` began is not closed."""
    if not line.startswith("("):
        return False
    whole = line.count("(") == line.count(")") and opening.rstrip().endswith(")")
    return bool(_TOP.match(line)) or (whole and not _TOP.match(opening.lstrip()))


def _stretches(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Group the lines tree by tree, even where a tree's brackets do not balance."""
    stretch: list[str] = []
    depth = first = 0
    for number, line in enumerate(lines, 1):
        if stretch and _starts_tree(line, stretch[0]):
            yield first, stretch
            stretch = []
        if not stretch:
            if not line.strip():
                continue
            depth, first = 0, number
        stretch.append(line)
        depth += line.count("(") - line.count(")")
        if depth <= 0:
            yield first, stretch
            stretch = []
    if stretch:
        yield first, stretch


def read_brackets(
    lines: Iterable[str], path: str, dialect: Dialect, *, keep_going: bool = False
) -> Iterator[Tree | InputError]:
    """Yield each tree. With `keep_going`, yield a malformed tree's error in its place."""
    lines = dialect.prepare(without_comments(lines, path))
    if not keep_going:
        yield from read_trees(lines, path, dialect)
        return
    for first, stretch in _stretches(lines):
        trees: list[Tree | InputError] = []
        try:
            for line, node in scan_brackets(stretch, path):
                trees.append(clean_tree(dialect.to_penn(node), path, first + line - 1))
        except InputError as error:
            trees = [InputError(error.cause, path, first)]
        yield from trees
