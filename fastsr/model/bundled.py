"""Finds a model by its bundled name or its path."""

from __future__ import annotations

import os
import re
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple

from fastsr import limits
from fastsr.errors import InputError, ModelError
from fastsr.files.files import map_bytes, peek, read_bytes
from fastsr.model.container import check_signature, signature, with_view

if TYPE_CHECKING:
    from fastsr.model.file import ModelFile


class Bundled(NamedTuple):
    file: str  # which several names may share
    view: str | None = None  # the tree that a parse returns, if not the file's first


DEFAULT = "en"
BUNDLED = {
    "en": Bundled("en"),
    "en-accurate": Bundled("en"),
    "en-fast": Bundled("en-fast"),
    "en-ud": Bundled("en", "dependencies"),
}
BUNDLED |= {name: Bundled(name) for name in ("es-ud", "fr-ud", "ja-ud", "ko-ud", "nl-ud", "pt-ud", "ru-ud")}

_LIKE_A_NAME = re.compile(r"[a-z]{2}([-_][a-z_-]+)?|\w+-ud", re.IGNORECASE)
_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "models")


def model_path(model: str | PathLike[str]) -> str:
    if isinstance(model, str) and model in BUNDLED:
        return os.path.join(_FOLDER, f"{BUNDLED[model].file}.msgpack")
    return os.fspath(model)


def open_model(model: str | PathLike[str], widen: bool = True) -> ModelFile:
    from fastsr.model.file import load  # A command that needs no model is spared the engine.

    if not isinstance(model, str | PathLike):
        raise ModelError(f"a model is a path or a bundled name, not {type(model).__name__}")
    path, bundled = model_path(model), BUNDLED.get(model) if isinstance(model, str) else None
    if not os.path.exists(path):
        raise ModelError(f"{path}: no such model file; the bundled models are {', '.join(BUNDLED)}")
    if os.path.getsize(path) > limits.MAX_MODEL_BYTES:
        raise ModelError(
            f"{path}: the file is over the limit of {limits.MAX_MODEL_BYTES:,} bytes for a model"
        )
    try:
        if os.path.isfile(path):  # Refuse a large file of another kind before reading it all.
            check_signature("model", peek(path), path)
        # A user's own model is copied, since it may be overwritten.
        data = read_bytes(path, limits.MAX_MODEL_BYTES) if bundled is None else map_bytes(path)
    except InputError as error:
        raise ModelError(str(error)) from None
    return load(with_view(data, bundled.view) if bundled and bundled.view else data, path, widen)


def names_model(argument: str) -> bool:
    """Say whether a command-line argument means a model, and not input."""
    if argument in BUNDLED or argument.lower().endswith((".msgpack", ".msgpack.gz")):
        return True
    if not os.path.lexists(argument):
        return bool(_LIKE_A_NAME.fullmatch(argument))  # so that the error lists the names
    try:
        # Looking into a pipe would consume it.
        return os.path.isfile(argument) and peek(argument).startswith(signature("model"), 1)
    except InputError:
        return False
