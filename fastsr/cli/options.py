"""Arguments and options that several commands share."""

from collections.abc import Sequence

import click

from fastsr import limits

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
    from fastsr.model.bundled import DEFAULT, names_model

    named = bool(arguments) and names_model(arguments[0])
    files = list(arguments[named:])
    for path in files:
        if path.lower().endswith((".msgpack", ".msgpack.gz")):
            raise click.UsageError(f"{path} is a model: give one model, before the input files")
    return arguments[0] if named else DEFAULT, files
