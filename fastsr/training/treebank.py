"""Reads treebanks once, checks them, and keeps their sentences on disk."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from typing import Any, NamedTuple

from fastsr import limits
from fastsr.errors import InputError
from fastsr.files.files import read_lines
from fastsr.formats import read
from fastsr.training.spool import Spool, serialized
from fastsr.training.texts import Texts
from fastsr.trees.dependency import DependencyTree
from fastsr.trees.flat import FlatTree
from fastsr.trees.head_rules import parse_rules
from fastsr.trees.heads import METHODS, choose_heads
from fastsr.trees.sentence import Tokens, make_tokens
from fastsr.trees.tree import Tree, as_root, phrase_table, tokens_of

AnyTree = Tree | DependencyTree
Path = str | PathLike[str]
Source = Path | Iterable[Path] | Iterable[AnyTree]


class Example(NamedTuple):
    """A sentence with one kind of tree, or both."""

    tree: Tree | None
    arcs: DependencyTree | None
    heads: Sequence[int] = ()  # of the tree's phrases

    @classmethod
    def of(cls, tree: AnyTree) -> Example:
        if isinstance(tree, DependencyTree):
            return cls(None, tree)
        return cls(tree, tree._flat.dependencies, [head for *_, head in phrase_table(tree)])

    @property
    def tokens(self) -> Tokens:
        """The columns of CoNLL-U if it has them, since those say most."""
        return tokens_of(self.gold("constituents" if self.arcs is None else "dependencies"))

    def gold(self, layer: str) -> Any:
        return self.arcs if layer == "dependencies" else self.tree


def split_sources(source: Any) -> list[Any]:
    """List the treebanks in an argument: each path is one, and so is a run of trees."""
    if isinstance(source, list | tuple) and source and all(map(is_path, source)):
        return list(source)
    if isinstance(source, Iterable) and not is_path(source) and not isinstance(source, list | tuple):
        rest = iter(source)
        for first in rest:
            return [first, *rest] if is_path(first) else [chain([first], rest)]
    return [] if source is None else [source]


def is_path(item: object) -> bool:
    return isinstance(item, str | PathLike)


def read_trees(source: Any, encoding: str | None) -> Iterator[AnyTree]:
    """Read paths, or take trees as they are."""
    for item in [source] if is_path(source) or not isinstance(source, Iterable) else source:
        if is_path(item):
            empty = True
            for tree in read(item, encoding=encoding):
                empty = empty and not tokens_of(tree)
                yield tree
            if empty:
                raise InputError("the file has no trees", str(item))
        elif isinstance(item, Tree | DependencyTree):
            yield as_root(item) if isinstance(item, Tree) else item
        else:
            raise InputError(f"a treebank is given as paths or as trees, not as {type(item).__name__}")


def _record(tree: AnyTree, morph: bool) -> tuple[Any, ...]:
    """Reduce a tree to plain data: its place, its words, its columns and its trees."""
    tokens, flat = tokens_of(tree), tree._flat if isinstance(tree, Tree) else None
    if len(tokens) > limits.MAX_SENTENCE_TOKENS:
        raise InputError(f"the tree has over {limits.MAX_SENTENCE_TOKENS:,} words", tokens.path, tokens.line)
    words = tokens.words
    if not all(map(str.strip, words)):  # A blank counts as a word here, since gold attaches it.
        words = [word if word.strip() else "_" for word in words]
    leaves = phrases = columns = arcs = None
    if flat is not None:
        leaves = tokens.tags, tokens.morph if morph else None, tokens.lemmas
        phrases = (
            list(flat.labels),
            flat.nodes,
            flat.marks and list(flat.marks),
            flat.functions and list(flat.functions),
        )
    dependencies: Any = tree if flat is None else flat.dependencies
    if dependencies is not None:
        own = dependencies._tokens
        columns = own.tags, own.xpos, own.morph if morph else None, own.lemmas
        arcs = dependencies._heads, dependencies._labels
    return (tokens.path, tokens.line), (words, leaves, columns), (phrases, arcs)


def _example(record: tuple[Any, ...]) -> Example:
    place, (words, leaves, columns), (phrases, arcs) = record
    tree = dependencies = None
    if phrases is not None:
        tokens, (labels, nodes, marks, functions) = make_tokens(words, *leaves[:2]), phrases
        tokens.lemmas, (tokens.path, tokens.line) = leaves[2], place
        tree = Tree(FlatTree(tokens, labels, nodes, None, marks, functions))
    if arcs is not None:
        tokens = make_tokens(words, columns[0], columns[2])
        tokens.xpos, tokens.lemmas, (tokens.path, tokens.line) = columns[1], columns[3], place
        dependencies = DependencyTree(tokens, *arcs)
    return Example(tree, dependencies)


@dataclass
class Treebank:
    """One source of sentences."""

    weight: float = 1.0  # how often an epoch shows each of them
    size: int = 0
    has: set[str] = field(default_factory=set)  # the layers and columns that any of them gives


class Treebanks:
    """All the sentences of some sources, in order."""

    def __init__(
        self,
        sources: Iterable[tuple[Any, float]],
        encoding: str | None,
        morph: bool,
        folder: str | None = None,
    ) -> None:
        self.parts: list[Treebank] = []
        self.tokens = self.wordless = 0
        self.trees: Counter[str] = Counter()  # by layer, in the order of their first appearance
        self.tags: set[str | None] = set()  # of the constituency trees
        self.xpos: Counter[str | None] = Counter()
        self.folder, self._spool = folder, Spool(folder)
        self.texts = Texts(folder)
        self._labels: set[str] = set()
        self._digests = hashlib.sha256(), hashlib.sha256()
        for source, weight in sources:
            self.parts.append(Treebank(weight))
            for tree in read_trees(source, encoding):
                if tokens_of(tree):
                    self._add(_record(tree, morph))
                    self.texts.add(tokens_of(tree))
                else:
                    self.wordless += 1

    def _add(self, record: tuple[Any, ...]) -> None:
        place, (words, leaves, columns), (phrases, arcs) = record
        part = self.parts[-1]
        given: dict[str, Any] = {}
        if phrases is not None:
            self.trees["constituents"] += 1
            self.tags.update(leaves[0] or ())
            self._labels.update(phrases[0])
            given |= {
                "constituents": words,
                "functions": phrases[3],
                "tags.morph": leaves[1],
                "tags.lemmas": leaves[2],
            }
        if arcs is not None:
            self.trees["dependencies"] += 1
            self.xpos.update(filter(None, columns[1] or ()))
            self._labels.update(arcs[1])
            given |= {
                "dependencies": words,
                "upos.xpos": columns[1],
                "upos.morph": columns[2],
                "upos.lemmas": columns[3],
            }
        if len(self._labels) > limits.MAX_ACTIONS:
            cause = f"the treebank calls for more labelled actions than the limit of {limits.MAX_ACTIONS:,}"
            raise InputError(cause, *place)
        if len(self.tags) > limits.MAX_ACTIONS or len(self.xpos) > limits.MAX_ACTIONS:
            raise InputError(f"the treebank has more tags than the limit of {limits.MAX_ACTIONS:,}", *place)
        part.has.update(name for name, values in given.items() if values and any(values))
        part.size += 1
        self.tokens += len(words)
        for digest, data in zip(self._digests, record[1:], strict=True):
            digest.update(serialized(data))
        self._spool.append(serialized(record))

    @property
    def has(self) -> set[str]:
        return {name for part in self.parts for name in part.has}

    def digests(self) -> list[str]:
        """Hash the words with their columns, and the trees."""
        return [digest.hexdigest() for digest in self._digests]

    def __len__(self) -> int:
        return len(self._spool)

    def __iter__(self) -> Iterator[Example]:
        return map(_example, self._spool.values())

    def with_heads(
        self, heads: Path, heads_from: Sequence[Source], encoding: str | None
    ) -> tuple[Iterator[Example], str]:
        """Return the examples with the heads of their phrases, and a line on how those are found."""
        if not self.trees["constituents"]:
            if heads != "auto" or heads_from:
                raise InputError(
                    "--heads and --heads-from apply to constituency trees, and these are dependencies"
                )
            return iter(self), ""
        if heads not in METHODS and isinstance(heads, str) and heads != "-" and not os.path.exists(heads):
            raise InputError(f"no such file of head rules; --heads also takes {', '.join(METHODS)}", heads)
        rules: Any = heads if heads in METHODS else parse_rules(read_lines(heads, encoding), str(heads))
        aligned = _dependency_trees(heads_from, encoding) if heads_from else None
        found, method = choose_heads(_ConstituencyTrees(self), rules, aligned)

        def examples() -> Iterator[Example]:
            for example in self:
                yield example if example.tree is None else example._replace(heads=next(found))
            next(found, None)  # It may yet find dependency trees left over.

        return examples(), f"heads: {method}"


@dataclass
class _ConstituencyTrees:
    treebanks: Treebanks

    def __len__(self) -> int:
        return self.treebanks.trees["constituents"]

    def __iter__(self) -> Iterator[Tree]:
        return (example.tree for example in self.treebanks if example.tree is not None)


def _dependency_trees(sources: Sequence[Source], encoding: str | None) -> Iterator[DependencyTree]:
    for tree in chain.from_iterable(read_trees(source, encoding) for source in sources):
        if not isinstance(tree, DependencyTree):
            raise InputError("--heads-from takes dependency files", tokens_of(tree).path)
        yield tree
