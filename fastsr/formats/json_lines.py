"""Reads back the trees that `--to json` wrote."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from fastsr.errors import InputError
from fastsr.trees.dependency import DependencyTree
from fastsr.trees.sentence import Sentence, make_tokens
from fastsr.trees.tree import Tree


def _dependency_tree(record: dict[str, Any]) -> DependencyTree:
    words: Any = record.get("words")
    sentence = Sentence(words, record.get("tags"), record.get("morph"))
    heads, labels, length = record["heads"], record.get("labels"), len(sentence)
    for name, column in (("heads", heads), ("labels", labels)):
        if not isinstance(column, list) or len(column) != length:
            raise InputError(f"{name} must be a list with an entry for each of the {length} words")
    assert labels is not None
    for word, (head, label) in enumerate(zip(heads, labels, strict=True), 1):
        if type(head) is not int or not 0 <= head <= length or head == word:
            raise InputError(f"the head of word {word} must be 0 or another word's number, not {head!r}")
        if not isinstance(label, str):
            raise InputError(f"the label of word {word} must be a string, not {label!r}")
    tokens = make_tokens(sentence.words, sentence.tags, sentence.morph)
    tokens.xpos = Sentence(sentence.words, record.get("xpos")).tags
    return DependencyTree(tokens, heads, labels)


def _tree(record: Any) -> Tree | DependencyTree:
    if isinstance(record, dict) and "heads" in record:
        return _dependency_tree(record)
    if isinstance(record, dict) and list(record) == ["error"]:
        return Tree.fromstring("(ROOT)")  # as in brackets, a failed sentence keeps its place
    return Tree.from_dict(record)


def read_json_lines(lines: Iterable[str], path: str) -> Iterator[Tree | DependencyTree]:
    """Yield each line's tree, or all the trees of a k-best line."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is too large")
            raise InputError(f"expected one JSON object on each line ({cause})", path, number) from None
        several = isinstance(record, dict) and isinstance(record.get("trees"), list)
        try:
            yield from map(_tree, record["trees"] if several else [record])
        except InputError as error:
            raise InputError(error.cause, path, number) from None
