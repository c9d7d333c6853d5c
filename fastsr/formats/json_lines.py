"""JSON Lines, and the trees that `--to json` wrote in them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from fastsr.errors import InputError
from fastsr.files.decoding import DOS_END
from fastsr.trees.convert import arcs_from_dict
from fastsr.trees.dependency import DependencyTree
from fastsr.trees.tree import Tree, tokens_of

_AROUND = " \t\r\n\ufeff\x1e" + DOS_END  # what joined files and JSON sequences leave around a record
_decode = json.JSONDecoder(strict=False).decode  # A tab inside a string is plain enough.


def _fault(line: str, error: Exception | None) -> str:
    if line[0] == "[" or line == "{":
        cause = "this is one JSON value, but there must be one object on each line"
        return f"{cause}; convert it with jq -c '{'.[]' if line[0] == '[' else '.'}'"
    if isinstance(error, json.JSONDecodeError):
        return f"expected one JSON object on each line ({error.msg}: column {error.colno})"
    return f"expected one JSON object on each line ({'it is too large' if error else f'not {line[:40]}'})"


def json_values(lines: Iterable[str], path: str) -> Iterator[tuple[int, dict[str, Any] | InputError]]:
    """Yield the number of each line that is not blank, with its object or its error."""
    for number, line in enumerate(lines, 1):
        if line := line.strip(_AROUND):
            try:
                value, fault = _decode(line), None
            except (ValueError, RecursionError) as error:
                value, fault = None, error
            yield number, value if type(value) is dict else InputError(_fault(line, fault), path, number)


def is_tree_record(record: dict[str, Any]) -> bool:
    """Tell whether `fastsr parse` could have written this."""
    if "words" in record:
        return "phrases" in record or "heads" in record
    return record.keys() - {"doc"} in ({"trees"}, {"error"})


def _tree(record: Any) -> Tree | DependencyTree:
    if isinstance(record, dict) and "heads" in record:
        return arcs_from_dict(record)
    if isinstance(record, dict) and record.keys() - {"doc"} == {"error"}:
        return Tree.fromstring("(ROOT)")  # as in brackets, a failed sentence keeps its place
    return Tree.from_dict(record)


def record_trees(record: dict[str, Any] | InputError, path: str, line: int) -> list[Tree | DependencyTree]:
    """Return a line's tree, or all the trees of a k-best line."""
    if isinstance(record, InputError):
        raise record
    try:
        trees = list(map(_tree, record["trees"] if isinstance(record.get("trees"), list) else [record]))
    except InputError as error:
        raise InputError(error.cause, path, line) from None
    for tree in trees:
        tokens = tokens_of(tree)
        tokens.path, tokens.line = path, line
    return trees


def read_json_lines(lines: Iterable[str], path: str) -> Iterator[Tree | DependencyTree]:
    for number, record in json_values(lines, path):
        yield from record_trees(record, path, number)
