"""Arguments and options that several commands share."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import click

from fastsr import limits
from fastsr.errors import InputError
from fastsr.files.files import input_name
from fastsr.files.output import check_output
from fastsr.formats.sources import INPUT_FORMATS, Reader, Source, find_sources

if TYPE_CHECKING:
    from fastsr.parsing.documents import Document
    from fastsr.parsing.parser import Parser

Command = TypeVar("Command", bound=Callable[..., Any])

encoding = click.option(
    "--encoding", metavar="NAME", help="The encoding of the input, if it is not UTF-8 or UTF-16."
)
threads = click.option(
    "--threads",
    type=click.IntRange(1, limits.MAX_THREADS),
    default=1,
    show_default=True,
    metavar="N",
    help="Threads to use.",
)
output = click.option(
    "-o", "--output", metavar="FILE", help="Write here. The file appears only once it is complete."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def documents(command: Command) -> Command:
    """Add the flags that say how to read documents, as `open_documents` takes them."""
    for option in (
        threads,
        encoding,
        click.option("--id-field", metavar="NAME", help="A record's id: by default `id`, else its number."),
        click.option("--text-field", metavar="NAME", help="A record's text: by default `text`."),
        click.option(
            "--from",
            "input_format",
            type=click.Choice(INPUT_FORMATS, case_sensitive=False),
            help="The input format. By default the file's ending or first line decides, else text.",
        ),
    ):
        command = option(command)
    return command


def split_model(arguments: Sequence[str]) -> tuple[str, list[str]]:
    """Divide `[MODEL] [FILE...]` into the model and the files."""
    from fastsr.model.bundled import BUNDLED, DEFAULT, names_model

    named = bool(arguments) and names_model(arguments[0])
    files = list(arguments[named:])
    for path in files:
        absent = path != "-" and not os.path.exists(path)
        if path.lower().endswith((".msgpack", ".msgpack.gz")) or (absent and path in BUNDLED):
            raise click.UsageError(f"{path} is a model: give one model, before the input files")
        if absent and " " in path and os.sep not in path:
            raise InputError("no such file; to parse a sentence, pipe it in: echo '...' | fastsr parse", path)
        if absent and not named and path == files[0] and "." not in path and os.sep not in path:
            raise InputError(f"no such file or model; the bundled models are {', '.join(BUNDLED)}", path)
    return arguments[0] if named else DEFAULT, files


def checked_sources(paths: Sequence[str], output: str | None, model: str) -> list[Source]:
    """Find a mistyped name before the work, and an output that is also an input."""
    from fastsr.model.bundled import model_path

    sources = find_sources(paths or ["-"])
    for path, _, in_folder in sources:
        if path != "-" and not in_folder and not os.path.exists(path):
            raise InputError("no such file", os.fspath(path))
        same = False
        with suppress(OSError, ValueError, AttributeError):  # A standard stream may be no real file.
            source = os.stat(sys.stdin.fileno() if path == "-" else path)
            same = stat.S_ISREG(source.st_mode) and os.path.samestat(source, os.fstat(sys.stdout.fileno()))
        if same and output in (None, "-"):  # `fastsr parse x >> x` would never end.
            raise InputError("this input is also the output", input_name(path))
    check_output(output, [*(source.path for source in sources), model_path(model)])
    return sources


def open_documents(
    arguments: Sequence[str],
    output: str | None,
    *,
    dependency: bool = False,
    layers: Sequence[str] | None = None,
    input_format: str | None = None,
    threads: int = 1,
    **flags: Any,
) -> Iterator[Document]:
    """Turn `[MODEL] [FILE|FOLDER...]` into documents with trees, lazily. Trees that are there already stay.

    With `dependency`, the default model is a dependency model. No model is loaded until some text needs it,
    and one with constituents then makes only the `layers`.
    """
    from fastsr.parsing.documents import with_trees

    model, paths = split_model(arguments)
    if dependency and len(paths) == len(arguments):
        model = "en-ud"
    sources = checked_sources(paths, output, model)

    @cache
    def parser() -> Parser:
        from fastsr.parsing.parser import Parser

        whole = Parser(model, threads=threads)
        return whole if layers is None or whole._runner.dependency else whole._only(*layers)

    reader = Reader(lambda: parser()._tokenizer, input_format, keep_trees=True, **flags)
    raw = (
        document if document.id is not None else document._replace(id=os.fspath(sources[0].path))
        for document in reader.documents(sources)
    )
    return with_trees(raw, lambda sentences: parser().parse_many(sentences))
