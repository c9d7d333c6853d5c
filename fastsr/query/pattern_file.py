"""Reads a user's own measures: a name, a tab and a pattern on each line."""

import re
from itertools import islice, tee

from fastsr import limits
from fastsr.errors import InputError
from fastsr.files.files import FilePath, input_name, read_lines
from fastsr.formats.tables import Header, find_header, split_cells, warn_of_titles
from fastsr.query.measures import COLUMNS
from fastsr.query.pattern import Pattern

_HEADING = ["name", "pattern"]
_RELATION = re.compile(r"\s[<>$]|^\{")
_NO_HEADER = Header(0, "\t", _HEADING, False, 0)


def _is_heading(names: list[str]) -> bool:
    return set(_HEADING) <= {name.lower() for name in names}


def _cells(line: str, header: Header) -> list[str]:
    """Return a line's name and pattern, or nothing if it is blank, a comment or the heading again."""
    if len(line) > 4 * limits.MAX_PATTERN_CHARACTERS:
        raise InputError(f"the limit of a pattern is {limits.MAX_PATTERN_CHARACTERS:,} characters")
    row = split_cells(line, header.delimiter)
    cells, names = list(filter(None, row)), [name.lower() for name in header.names]
    if not cells or cells[0].startswith("#") or _is_heading(cells):
        return []
    named = list(filter(None, names))
    if len(named) > 2 and not any(row[len(names) :]):  # Other columns hold notes.
        cells = [cell for name, cell in zip(names, row, strict=False) if cell and name in _HEADING]
    if len(cells) != 2:
        found = f"{len(cells)} columns" if len(cells) > 2 else f"only {''.join(cells)[:40]!r}"
        mark = "a tab" if header.delimiter == "\t" else repr(header.delimiter)
        advice = "" if header.line else "; any other table needs the heading: name, pattern"
        raise InputError(f"expected a name, {mark} and a pattern, but found {found}{advice}")
    if not header.line and _RELATION.search(cells[0]) and cells[1].isidentifier():
        raise InputError(f"the name comes first, but {cells[0][:40]!r} looks like the pattern")
    return cells if named.index("name") < named.index("pattern") else cells[::-1]


def read_patterns(path: FilePath, encoding: str | None = None) -> dict[str, Pattern]:
    """Under the heading NAME, PATTERN the file may be any table, as a spreadsheet saves it."""
    probe, lines = tee(read_lines(path, encoding))
    header = find_header(("" if line.lstrip()[:1] == "#" else line for line in probe), _is_heading)
    del probe
    header, patterns = header or _NO_HEADER, dict[str, Pattern]()
    warn_of_titles(header, input_name(path))
    for number, line in islice(enumerate(lines, 1), header.line, None):
        try:
            if not (cells := _cells(line, header)):
                continue
            name, pattern = cells
            if name in patterns or name in ("doc", *COLUMNS):
                raise InputError(f"there is already a column named {name}")
            if len(patterns) == limits.MAX_PATTERNS:
                raise InputError(f"the file has more than the limit of {limits.MAX_PATTERNS:,} patterns")
            patterns[name] = Pattern(pattern)
        except InputError as error:
            raise InputError(error.cause, input_name(path), number) from None
    if not patterns:
        raise InputError("the file has no patterns", input_name(path))
    return patterns
