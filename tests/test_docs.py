"""Runs the Python code blocks of the README and the docs, in a folder that has the files they name.

A page's blocks share their variables. One that tests `__name__` is a program of its own.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
import toy

ROOT = Path(__file__).resolve().parents[1]
PAGES = ["README.md", "docs/python.md", "docs/integrations.md", "docs/recipes.md", "docs/contributing.md"]
OPTIONAL = {"dask", "datasets", "nltk", "pyparsing", "pyspark", "spacy"}
OFFLINE = {"SPARK_LOCAL_IP": "127.0.0.1", "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}


class Block(NamedTuple):
    page: str
    line: int
    code: str

    @property
    def is_program(self):
        return "__name__" in self.code

    @property
    def absent(self):
        imported = re.findall(r"^(?:from|import) (?:fastsr\.integrations\.)?(\w+)", self.code, re.MULTILINE)
        return sorted(name for name in OPTIONAL.intersection(imported) if find_spec(name) is None)


def blocks(page):
    text = (ROOT / page).read_text("utf-8")
    for match in re.finditer(r"^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        yield Block(page, text.count("\n", 0, match.start(1)) + 1, match[1])


BLOCKS = [block for page in PAGES for block in blocks(page)]


@pytest.fixture(scope="module")
def pages(tmp_path_factory, toy_model):
    """Each page's folder, its variables, and the blocks that have run."""
    states = {}
    for page in PAGES:
        folder = tmp_path_factory.mktemp("page")
        shutil.copy(toy_model, folder / "model.msgpack")
        (folder / "sentences.txt").write_text("".join(" ".join(words) + "\n" for words in toy.sentences(30)))
        for seed, part in enumerate(["train", "dev", "test"]):
            for ending, text in (("mrg", toy.brackets(20, seed)), ("conllu", toy.conllu(20, seed))):
                (folder / f"{part}.{ending}").write_text(text)
                (folder / f"{part}.{ending}.gz").write_bytes(gzip.compress(text.encode()))
        states[page] = folder, {"__name__": "__main__"}, set()
    return states


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: f"{block.page}:{block.line}")
def test_block_runs(block, pages, monkeypatch):
    if block.absent:
        pytest.skip(f"needs {' and '.join(block.absent)}")
    folder, variables, done = pages[block.page]
    monkeypatch.chdir(folder)
    if block.is_program:
        (folder / "program.py").write_text(block.code, "utf-8")
        local = OFFLINE | {"HF_HOME": str(folder / "cache"), "PYSPARK_PYTHON": sys.executable}
        assert subprocess.check_output([sys.executable, "program.py"], env=os.environ | local, timeout=300)
        return
    for due in BLOCKS[: BLOCKS.index(block) + 1]:  # The test may have been selected alone.
        if due.page == block.page and due not in done and not (due.is_program or due.absent):
            done.add(due)
            exec(compile("\n" * (due.line - 1) + due.code, str(ROOT / due.page), "exec"), variables)


def test_the_pages_have_code():
    assert {block.page for block in BLOCKS} >= set(PAGES[1:])


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
