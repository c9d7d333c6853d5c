"""Tables as spreadsheets save them: finding the header, and reading the rows below it."""

import csv
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fastsr import limits
from fastsr.errors import InputError

_MOST_TITLES = 20  # lines with something in them, among which the header is sought
_DELIMITERS = "\t,;|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)  # Excel's way to name the delimiter
_LONGEST_HEADER = 100_000


class Header(NamedTuple):
    line: int  # from 1
    delimiter: str
    names: list[str]
    padded: bool  # whether a space follows each delimiter
    skipped: int  # lines above it that have something in them, such as a title


class _TooLarge(csv.Error):
    """A row past the limit that the message names."""


def _cause(error: csv.Error, lines: int) -> str:
    unclosed = "a quoted field that starts in this row is never closed"
    if isinstance(error, _TooLarge):
        return f"the row has more than the limit of {error}" + f", or {unclosed}" * (lines > 1)
    if "expected after" in str(error):
        return 'a quoted field goes on after its closing quote; inside a field, write " as ""'
    return unclosed


def is_sheet(name: str) -> bool:
    return name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))


def split_cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def headers(lines: Iterable[str]) -> Iterator[Header]:
    """Yield the ways to read each of the first lines as a header, those with most columns first."""
    delimiters, skipped = _DELIMITERS, 0
    for number, line in enumerate(lines, 1):
        line = line[:_LONGEST_HEADER].lstrip("\ufeff").rstrip("\r\n")
        if match := _SEPARATOR_LINE.fullmatch(line):
            delimiters = match[1] if match[1] in _DELIMITERS else _DELIMITERS
        elif line.strip(_DELIMITERS + ' "'):
            found = [
                Header(number, mark, split_cells(line, mark), f"{mark} " in line, skipped)
                for mark in delimiters
            ]
            yield from sorted(found, key=lambda header: -len(header.names))
            skipped += 1
            if skipped == _MOST_TITLES:
                return


def find_header(lines: Iterable[str], fits: Callable[[list[str]], bool]) -> Header | None:
    """Return the first header whose names fit, and take no line beyond it."""
    return next((header for header in headers(lines) if fits(header.names)), None)


def warn_of_titles(header: Header, path: str) -> None:
    if header.skipped:
        cause = f"line {header.line} is the header, and what is above it is skipped"
        warnings.warn(f"{path}: {cause}", stacklevel=3)


def read_rows(
    lines: Iterator[str], header: Header, path: str
) -> Iterator[tuple[int, list[str] | InputError]]:
    """Yield each row below the header with its first line's number. The lines have their ends."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))
    taken: list[str] = []  # the lines of the current row
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        size = marks = 0
        # A line that is read again lay inside a quoted field that failed, and would only fail in one again.
        while not (taken and again) and (line := again.popleft() if again else next(lines, "")):
            size = len(line) + (size if taken else 0)
            marks = line.count(header.delimiter) + (marks if taken else 0)
            taken.append(line if taken else line.lstrip("\ufeff"))
            if size > limits.MAX_LINE_CHARACTERS:
                raise _TooLarge(f"{limits.MAX_LINE_CHARACTERS:,} characters")
            if marks > limits.MAX_ROW_DELIMITERS:
                raise _TooLarge(f"{limits.MAX_ROW_DELIMITERS:,} delimiters")
            yield taken[-1]

    number = header.line + 1
    while True:
        try:
            for row in csv.reader(
                feed(), delimiter=header.delimiter, skipinitialspace=header.padded, strict=True
            ):
                yield number, row
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if header.delimiter == "\t" and (len(taken) > 1 or not isinstance(error, _TooLarge)):
                # Most TSV quotes nothing, so a field may start with a quotation.
                yield number, taken[0].rstrip("\r\n").split("\t")
            else:
                yield number, InputError(_cause(error, len(taken)), path, number)
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()
