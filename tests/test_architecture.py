"""Holds the code to what docs/architecture.md says of it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "fastsr"
PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
SOURCES = {
    path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8")
    for path in sorted(PACKAGE.rglob("*"))
    if path.suffix in (".py", ".pyx", ".pxd")
}
IMPORT = re.compile(r"^\s*(?:(?:from|c?import) fastsr\.(\w+)|from fastsr c?import (.+))", re.MULTILINE)
DEFINITION = re.compile(r"^(?:\s*(?:c?def|class) (?:[\w*]+ )*|(?=\w+ =))(\w+)", re.MULTILINE)


def rows(heading):
    """Return the cells of the tables under a heading."""
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    found = [line.strip("|").split("|") for line in section.splitlines() if re.match(r"\|.*`", line)]
    assert found
    return found


def test_imports_run_one_way():
    order = [name for cells in rows("Packages") for name in re.findall(r"`(\w+)(?:\.py)?`", cells[0])]
    for path, source in SOURCES.items():
        importer = re.match(r"\w+", path)[0]
        if importer in ("__init__", "__main__"):
            continue
        imported = {name for match in IMPORT.findall(source) for name in re.findall(r"\w+", " ".join(match))}
        if path in ("trees/tree.py", "trees/dependency.py"):
            imported.discard("query")  # their `search` methods, when called
        assert imported <= set(order[: order.index(importer) + 1]), path


def test_one_package_opens_the_files_of_users():
    opening = re.compile(r"(?<!\w)open\(|\.(?:read|write)_(?:text|bytes)\(")
    assert {path for path, source in SOURCES.items() if opening.search(source)} == {
        "files/files.py",
        "cli/__init__.py",  # the null device
        "cli/timing.py",  # /proc/cpuinfo
        "trees/head_rules.py",  # the package's own collins.rules
    }


@pytest.mark.parametrize("cells", rows("The sources in the code"), ids=lambda cells: cells[0].strip())
def test_the_map_names_code_that_exists(cells):
    quoted = re.findall(r"`([^`]+)`", cells[1])
    paths = [ROOT / name if name.startswith("bench/") else PACKAGE / name for name in quoted if "/" in name]
    code = "".join(path.read_text("utf-8") for path in paths)
    for name in quoted:
        if "/" not in name:
            assert set(name.split(".")) <= set(DEFINITION.findall(code)), name
    assert paths
