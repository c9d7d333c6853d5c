from collections.abc import Iterable, Iterator
from typing import Any

def scan_brackets(lines: Iterable[str], path: str | None = None) -> Iterator[tuple[int, list[Any]]]: ...
