"""A folder with train, dev and test files, and the models trained on it."""

import math
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import fastsr
from fastsr.model.presets import PRESETS

MODELS = Path(__file__).parent / "runs"
_BRACKETS = ("morph.mrg", "mrg", "tbk", "ptb", "psd")
_DEPENDENCIES = ("conllu", "conll")


def _find(folder: Path, part: str, endings: tuple[str, ...]) -> Path | None:
    paths = (folder / f"{part}.{ending}{packed}" for ending in endings for packed in (".gz", ""))
    return next(filter(Path.exists, paths), None)


def tags_for(preset: str, wanted: str) -> str:
    """A model with an encoder reads bare words, whatever was asked."""
    return "predicted" if PRESETS[preset].encoder else wanted


@dataclass
class Treebank:
    folder: Path
    models: Path = MODELS
    dependencies: bool = False  # even if the folder has brackets too
    sample: int | None = None  # score about this many tokens of the test file, evenly spaced

    def __post_init__(self) -> None:
        brackets = _find(self.folder, "test", _BRACKETS) is not None
        self.name = self.folder.resolve().name + ".dep" * (brackets and self.dependencies)
        self.dependencies = self.dependencies or not brackets

    def file(self, part: str) -> Path:
        endings = _DEPENDENCIES if self.dependencies else _BRACKETS
        if path := _find(self.folder, part, endings):
            return path
        raise fastsr.InputError(f"there is no file such as {part}.mrg or {part}.conllu", str(self.folder))

    @property
    def heads_from(self) -> Path | None:
        """A CoNLL-X file beside the trees, as the SPMRL data has, gives their heads by alignment."""
        return None if self.dependencies else _find(self.folder, "train", ("conll",))

    @cached_property
    def test(self) -> list[Any]:
        return [tree for tree in fastsr.read(self.file("test")) if tree.words]

    @cached_property
    def gold(self) -> list[Any]:
        tokens = sum(len(tree.words) for tree in self.test)
        return self.test[:: math.ceil(tokens / (self.sample or tokens))]

    def sentences(self, tags: str) -> list[Any]:
        """Return the test sentences with their gold tags, or as bare words."""
        return [tree.sentence if tags == "gold" else list(tree.words) for tree in self.gold]

    def model(self, preset: str, tags: str, threads: int = 1) -> Path:
        """Return the path of a model, which is trained to convergence first if it is missing."""
        path = self.models / f"{self.name}-{preset}-{tags}.msgpack"
        if not path.exists():
            print(f"training {path}", file=sys.stderr)
            self.models.mkdir(parents=True, exist_ok=True)
            fastsr.train(
                self.file("train"),
                dev=self.file("dev"),
                output=path,
                preset=preset,
                tags=tags,
                heads_from=self.heads_from,
                threads=threads,
                resume=True,
            )
        return path
