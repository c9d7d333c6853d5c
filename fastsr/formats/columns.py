"""Coavoux and Crabbé's formats: one token per line under a header (.raw), and with phrases too (.tbk)."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, tee

from fastsr import limits
from fastsr.errors import InputError
from fastsr.formats.brackets import Leaf, Node
from fastsr.formats.cleaning import clean_tree
from fastsr.formats.lines import paragraphs, too_long
from fastsr.formats.tables import find_header, is_sheet
from fastsr.trees.labels import NO_ATTRIBUTES, parse_label
from fastsr.trees.sentence import Tokens, make_tokens
from fastsr.trees.tree import Tree

_WORD_NAMES = ("word", "words", "form", "token", "tokens")
_TAG_NAMES = ("tag", "tags", "pos", "postag", "xpos", "upos")
_QUOTED = re.compile(r'"(?:[^"]|"")+"')
_OPEN_QUOTE = re.compile(r'(?:^|\t) *"[^"]*$')
_NOTES = re.compile(r"[(\[][^\t]+[)\]](?:\t[(\[][^\t]+[)\]])+\s*")  # a row such as (text), (Penn)
_BREAK_IN_FIELD = "a quoted field holds a tab or a line break, or lacks its closing quote"
PHRASE_LINE = re.compile(r"<(/?)([^\s<>/?!][^\s<>]*)((?: +[^\s<>]+)*) *>")


def names_word_and_tag(names: Iterable[str]) -> bool:
    lowered = {name.lower() for name in names}
    return not lowered.isdisjoint(_WORD_NAMES) and not lowered.isdisjoint(_TAG_NAMES)


def _delimiter(line: str) -> str | None:
    """Return the delimiter of a header that names a word and a tag column, in any order."""
    for delimiter in "\t,;":
        if names_word_and_tag(name.strip('"') for name in line.strip().split(delimiter)):
            return delimiter
    return None


def is_delimited_header(line: str) -> bool:
    return _delimiter(line) is not None


def is_header(line: str) -> bool:
    """Tell whether a line names columns. A sentence could start with "word", but hardly with "word tag"."""
    names = line.lower().split()
    return is_delimited_header(line) or (
        len(names) > 1 and names[0] in _WORD_NAMES and names[1] in _TAG_NAMES
    )


def _unquoted(field: str) -> str:
    return field[1:-1].replace('""', '"') if _QUOTED.fullmatch(field) else field


def _fields(line: str, delimiter: str, padded: bool) -> list[str]:
    if line.count('"') % 2 and _OPEN_QUOTE.search(line.replace(delimiter, "\t")):
        raise csv.Error(_BREAK_IN_FIELD)
    fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=padded))
    if any("\t" in field.strip() for field in fields):
        raise csv.Error(_BREAK_IN_FIELD)
    return [field.strip() for field in fields]


def _within_limit(lines: Iterable[str], path: str) -> Iterator[str]:
    """Refuse a line before its millions of fields fill the memory."""
    limit = limits.MAX_WORD_ROW_CHARACTERS
    for number, line in enumerate(lines, 1):
        if len(line) > limit:
            raise InputError(f"a word's row is longer than the limit of {limit:,} characters", path, number)
        yield line


def _through_first(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        yield line
        if line.strip():
            return


def _from_spreadsheet(lines: Iterator[str], path: str) -> Iterator[str]:
    """Turn CSV, or quoted fields, into plain fields between tabs. Blank what stands above the header."""
    probe, lines = tee(lines)
    candidates: Iterator[str] = ("" if line.startswith("#") else line for line in probe)
    if not is_sheet(path):  # Elsewhere the header comes first, and a pipe must not wait for more.
        candidates = _through_first(candidates)
    header = find_header(candidates, names_word_and_tag)
    del probe, candidates
    if header is None:
        yield from lines
        return
    yield from ("" for _ in islice(lines, header.line - 1))
    quoting = None
    for number, line in enumerate(lines, header.line):
        if quoting is None:  # Between tabs, a lone quotation mark is a word, unless the header is quoted.
            quoting = header.delimiter != "\t" or '"' in line
        try:
            if quoting:
                line = "\t".join(_fields(line, header.delimiter, header.padded))
            elif '"' in line:
                line = "\t".join(map(_unquoted, line.split("\t")))
        except csv.Error as error:
            raise InputError(f"the row is not valid CSV: {error}", path, number) from None
        yield line


class _Columns:
    """Where a token's line has its word, its tag and its attributes."""

    def __init__(self, header: str, path: str, number: int) -> None:
        self.header = header.split()
        self.names = self.header
        if _delimiter(header) == "\t":
            self.names = [name.strip() for name in header.strip().split("\t")]
        lowered = [name.lower() for name in self.names]
        words = [i for i, name in enumerate(lowered) if name in _WORD_NAMES]
        tags = [i for i, name in enumerate(lowered) if name in _TAG_NAMES]
        if not words and tags[:1] != [1]:
            cause = f"the first row must name the columns, as in 'word tag case', but it is {header[:40]!r}"
            raise InputError(cause, path, number)
        self._path, self._word = path, words[0] if words else 0
        self._tag = tags[0] if tags else 1 if self._word == 0 and len(lowered) > 1 else None
        self._lemma = self.names[lowered.index("lemma")] if "lemma" in lowered else ""
        self._attributes = [
            (i, name) for i, name in enumerate(self.names) if name and i not in (self._word, self._tag)
        ]

    def token(self, line: str, number: int) -> Leaf:
        width, fields = len(self.names), line.split()
        if " " in line or len(fields) != width:  # Between tabs, a field may be empty or hold spaces.
            for text in (line, line.strip()):
                tabbed = [field.strip() for field in text.split("\t")]
                if len(tabbed) == width and tabbed[self._word]:
                    fields = tabbed
                    break
        if len(fields) != width:
            cause = f"expected {width} columns ({' '.join(self.names)[:80]}), but found {len(fields)}"
            if any(field[0] == '"' != field[-1] for field in fields):
                cause = _BREAK_IN_FIELD
            elif line.count("\t") == width - 1:
                cause = f"the column {self.names[self._word]!r} is empty"
            raise InputError(cause, self._path, number)
        attributes = {name: fields[i] for i, name in self._attributes if fields[i] not in ("_", "")}
        tag = "_" if self._tag is None else fields[self._tag] or "_"
        return tag, fields[self._word], attributes or NO_ATTRIBUTES, attributes.get(self._lemma)


def read_columns(lines: Iterable[str], path: str) -> Iterator[Tokens | InputError]:
    """Yield the sentences of a .raw file, which blank lines separate."""
    columns = None
    for paragraph in paragraphs(_from_spreadsheet(_within_limit(lines, path), path), path):
        if isinstance(paragraph, InputError):
            yield paragraph
            continue
        first, block = paragraph
        if columns is None:
            while block and block[0].startswith("#"):
                first, block = first + 1, block[1:]
            if not block:
                continue
            # The lower row of a header of two either names the columns too, or explains them.
            if block[1:] and is_delimited_header(block[1]):
                first, block = first + 1, block[1:]
            columns = _Columns(block[0], path, first)
            rows_above = 2 if block[1:] and _NOTES.fullmatch(block[1]) else 1
            first, block = first + rows_above, block[rows_above:]
        elif len(columns.names) > 1 and block[0].split() == columns.header:  # as in concatenated files
            first, block = first + 1, block[1:]
        if len(block) > limits.MAX_SENTENCE_TOKENS:
            yield too_long(len(block), path, first)
        elif block:
            try:
                rows = [columns.token(line, number) for number, line in enumerate(block, first)]
            except InputError as error:
                yield error
                continue
            tags, words, morph, lemmas = zip(*rows, strict=True)
            given = [None if tag == "_" else tag for tag in tags]
            tokens = make_tokens(
                list(words), given if any(given) else None, list(morph) if any(morph) else None
            )
            tokens.path, tokens.line = path, first
            tokens.lemmas = list(lemmas) if any(lemmas) else None
            yield tokens


def _tbk_trees(lines: Iterable[str], path: str) -> Iterator[tuple[int, Node] | InputError]:
    columns = fault = None
    stack: list[Node] = []
    first = 0
    for number, original in enumerate(_within_limit(lines, path), 1):
        line = original.strip()
        phrase = PHRASE_LINE.fullmatch(line)
        if not line or (not stack and line[0] == "#"):
            continue
        if phrase and not phrase[1]:
            node = ["-".join([phrase[2], *phrase[3].split()])]
            if stack:
                stack[-1].append(node)
            else:
                first, fault = number, None
            stack.append(node)
        elif phrase and stack:
            node = stack.pop()
            if parse_label(node[0])[0] != parse_label(phrase[2])[0] and not fault:
                cause = f"{line[:40]} closes <{node[0][:40]}>, in the tree that starts on line {first}"
                fault = InputError(cause, path, number)
            if not stack:
                yield fault or (first, node)
        elif stack:
            if columns is None:
                unnamed = [f"column{i + 1}" for i in range(2, len(line.split()))]
                columns = _Columns(" ".join(["word", "tag", *unnamed]), path, number)
            try:
                stack[-1].append(columns.token(original, number))
            except InputError as error:
                fault = fault or error
        elif is_header(line) or not (first or phrase or columns):
            columns = _Columns(line, path, number)
        else:
            yield InputError(f"{line[:40]!r} is outside any tree", path, number)
    if stack:
        yield fault or InputError(
            f"<{stack[0][0][:40]}>, which starts a tree here, is never closed", path, first
        )


def read_tbk(lines: Iterable[str], path: str) -> Iterator[Tree | InputError]:
    """Yield each tree of a .tbk file, or its error."""
    for raw in _tbk_trees(lines, path):
        try:
            tree = raw if isinstance(raw, InputError) else clean_tree(raw[1], path, raw[0])
        except InputError as error:
            tree = error
        yield tree
