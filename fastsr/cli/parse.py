"""fastsr parse: text in, trees out."""

from __future__ import annotations

import os
from functools import partial
from typing import Any

import click

from fastsr import limits
from fastsr.cli import options, say
from fastsr.errors import InputError
from fastsr.extras import require
from fastsr.files.files import is_terminal
from fastsr.files.output import open_output
from fastsr.formats import OUTPUT_FORMATS

_WIDTH = click.IntRange(1, limits.MAX_BEAM)


@click.command("parse")
@click.argument("arguments", nargs=-1, metavar="[MODEL] [FILE|FOLDER...]")
@click.option("--beam", type=_WIDTH, default=1, show_default=True, metavar="K", help="The beam's width.")
@click.option(
    "--to",
    "output_format",
    type=click.Choice(OUTPUT_FORMATS, case_sensitive=False),
    help="The output format. By default brackets, or conllu for a dependency model.",
)
@options.output
@click.option("--functions", is_flag=True, help="Write function tags in brackets, as in NP-SBJ.")
@click.option("--retag", is_flag=True, help="Ignore the input's tags, and predict them.")
@click.option("--root", metavar="LABEL", help="Rename the top node.")
@click.option("--kbest", type=_WIDTH, metavar="K", help="Write up to K trees per sentence. Needs --to json.")
@click.option("--keep-going", is_flag=True, help="Report a bad sentence, hold its place, and go on.")
@options.documents
@click.option("--scheduler", metavar="ADDRESS", help="Parse the files on a Dask cluster, into -o DIR.")
@click.pass_context
def command(
    ctx: click.Context,
    /,
    arguments: tuple[str, ...],
    beam: int,
    threads: int,
    output: str | None,
    scheduler: str | None,
    **flags: Any,
) -> None:
    """Parse files, folders or standard input.

    MODEL is a model file or the name of a bundled model, and is `en` by default. Any file may be gzipped.
    """
    from fastsr.parsing.parser import Parser
    from fastsr.parsing.streaming import ParseOptions, parse_files

    model, paths = options.split_model(arguments)
    settings, report = ParseOptions(**flags), partial(say, "skipped")
    if scheduler is not None:
        if output in (None, "-") or not paths or "-" in paths:
            raise click.UsageError("--scheduler needs input files and -o DIR")
    else:
        sources = options.checked_sources(paths, output, model)
    parser = Parser(model, beam, threads)
    settings.writer_for(parser)  # Refuse flags that do not go together before anything is opened.

    if scheduler is not None and output is not None:
        try:
            require("dask.distributed")
        except ImportError as error:
            raise InputError(str(error), "--scheduler") from None
        from fastsr.integrations.cluster import parse_shards

        failures = parse_shards(parser, paths, output, settings, scheduler, report)
    else:
        if "-" in (paths or "-") and is_terminal("-") and settings.input_format is None:
            end = "Ctrl-Z and Enter end" if os.name == "nt" else "Ctrl-D ends"
            click.echo(f"Type one sentence per line. {end}.", err=True)
        with open_output(output) as stream:
            failures = parse_files(parser, sources, stream, settings, report)
    if failures:
        say("warning", f"{failures:,} {'sentence was' if failures == 1 else 'sentences were'} skipped")
        ctx.exit(1)
