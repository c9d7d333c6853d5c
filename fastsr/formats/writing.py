"""The text of one tree in each output format."""

import json
import re
from itertools import count, repeat
from typing import Any

from fastsr.errors import InputError
from fastsr.formats.sources import RawDocument
from fastsr.trees.conllu_fields import field
from fastsr.trees.dependency import DependencyTree, conllu_block
from fastsr.trees.sentence import make_tokens
from fastsr.trees.tree import Tree

OUTPUT_FORMATS = ("brackets", "pretty", "conllu", "json")

_MAX_INDENT = 40  # levels; with no bound, the text of a deep tree would grow with the square of its depth
# In bracket text words hold no parentheses. A piece is a leaf, a phrase of leaves, an opening, or a closing.
_PIECE = re.compile(r"\([^() ]*(?: [^()]+|(?: \([^()]+\))*)\)|\([^() ]*|\)")
_LINE_BREAK = re.compile("[\x85\u2028\u2029\ufeff]")  # or a byte-order mark, which readers drop
_NEWDOC = re.compile(r"^#\s*newdoc\b", re.MULTILINE)
_COLUMNS = re.compile(r"#\s*global\.columns.*\n")  # which has to stay the first line
_PLACEHOLDER = DependencyTree(make_tokens(["_"], ["X"]), [0], ["root"])
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def indent_brackets(text: str) -> str:
    """Give each child of a phrase its own line, except in a phrase that has only words."""
    parts, depth = [], 0
    for piece in _PIECE.findall(text):
        if piece == ")":
            depth -= 1
        elif depth:
            parts.append("\n" + "  " * min(depth, _MAX_INDENT))
        parts.append(piece)
        depth += not piece.endswith(")")
    return "".join(parts)


def json_line(record: dict[str, Any]) -> str:
    """Write an object on one line, also for readers that break lines at Unicode's separators."""
    text = _to_json(record)
    if not text.isascii():
        text = _LINE_BREAK.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text + "\n"


def tree_record(tree: Tree | DependencyTree, root: str | None = None) -> dict[str, Any]:
    """Return `to_dict()`, with the top phrase renamed if `root` is given."""
    record = tree.to_dict()
    if root is not None and record.get("phrases"):
        record["phrases"][0]["label"] = root
    return record


def _check(format: str, dependency: bool, root: str | None) -> None:
    if format not in OUTPUT_FORMATS:
        raise InputError(f"the output format must be one of {', '.join(OUTPUT_FORMATS)}, not {format!r}")
    if dependency and format in ("brackets", "pretty"):
        raise InputError(
            f"a dependency model cannot write {format}; use --to conllu or json, "
            "or a constituency model such as en"
        )
    if not dependency and format == "conllu":
        raise InputError(
            "a constituency model cannot write conllu; use --to brackets, pretty or json, "
            "or a dependency model such as en-ud"
        )
    if dependency and root is not None:
        raise InputError("--root renames the top phrase, and a dependency model builds no phrases")
    if root is not None and re.search(r"[()\s]", root):
        raise InputError(f"the label of --root cannot hold spaces or parentheses: {root!r}")


class Writer:
    """Turns each result of a run into its text, line ends included.

    A result is a tree, a list of the best trees, or the error of a sentence that failed. `dependency`
    says that the trees are dependency trees.
    """

    def __init__(
        self,
        format: str,
        *,
        dependency: bool,
        functions: bool = False,
        root: str | None = None,
        first_number: int | None = 1,
    ) -> None:
        _check(format, dependency, root)
        self._functions, self._root = functions, root
        self._numbers = repeat(None) if first_number is None else count(first_number)
        self._document: RawDocument | None = None  # of the last block of CoNLL-U
        writers = {
            "brackets": self._brackets,
            "pretty": self._pretty,
            "conllu": self._conllu,
            "json": self._json,
        }
        self._write = writers[format]

    def __call__(self, result: Any, document: RawDocument | None = None) -> str:
        return self._write(result, document)

    def _brackets(self, tree: Any, document: RawDocument | None) -> str:
        if isinstance(tree, InputError):
            return "(ROOT)\n"  # Unlike an empty line, it also counts for programs that read tree by tree.
        flat = tree._flat
        if not flat.tokens:
            return "\n"
        text: str = flat.brackets(tree._node, self._root, self._functions)
        return text + "\n"

    def _pretty(self, tree: Any, document: RawDocument | None) -> str:
        text = indent_brackets(self._brackets(tree, document))
        return text + "\n\n" if text else "\n"

    def _conllu(self, tree: Any, document: RawDocument | None) -> str:
        if isinstance(tree, InputError):
            comments, tree = f"# error = {field(str(tree))}\n", _PLACEHOLDER
        else:
            if not tree._tokens:
                return ""
            comments = "# newpar\n" * tree._tokens.newpar
        text = comments + conllu_block(tree, next(self._numbers))
        if document is not self._document and document is not None and document.id is not None:
            self._document = document
            if not _NEWDOC.search(text):  # CoNLL-U input may name its own documents.
                declared = _COLUMNS.match(text)
                start = declared.end() if declared else 0
                return f"{text[:start]}# newdoc id = {field(str(document.id))}\n{text[start:]}"
        return text

    def _json(self, result: Any, document: RawDocument | None) -> str:
        if isinstance(result, InputError):
            record: dict[str, Any] = {"error": " ".join(str(result).split())}
        elif isinstance(result, list):
            record = {"trees": [tree_record(tree, self._root) for tree in result]}
        else:
            record = tree_record(result, self._root)
        return json_line(
            record if document is None or document.id is None else {"doc": document.id, **record}
        )
