"""Arguments and options that several commands share."""

import os
from collections.abc import Sequence

import click

from fastsr import limits
from fastsr.errors import InputError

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
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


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
