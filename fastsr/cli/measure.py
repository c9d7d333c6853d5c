"""fastsr measure: a row of complexity measures for each document."""

from typing import Any

import click

from fastsr.cli import options


@click.command("measure")
@click.argument("arguments", nargs=-1, metavar="[MODEL] [FILE|FOLDER...]")
@click.option("--patterns", metavar="FILE", help="Add a count for each line of the form NAME<tab>PATTERN.")
@options.output
@options.documents
def command(arguments: tuple[str, ...], patterns: str | None, output: str | None, **flags: Any) -> None:
    """Write CSV with the measures of syntactic complexity of Lu (2010), one row per document.

    A document is a file, or a record of JSONL, CSV or Parquet. Text is parsed first, and trees are measured
    as they are.

    \b
        fastsr measure essays/ -o measures.csv
    """
    from fastsr.files.output import check_output, open_output
    from fastsr.query.measures import COLUMNS, measure_row
    from fastsr.query.pattern_file import read_patterns
    from fastsr.query.spreadsheet import Sheet

    own = {} if patterns is None else read_patterns(patterns, flags["encoding"])
    check_output(output, [patterns])
    layers = {"tags", "constituents"}.union(*(pattern._layers for pattern in own.values()))
    documents = options.open_documents(arguments, output, layers=sorted(layers), **flags)
    with open_output(output) as stream:
        sheet = Sheet(stream)
        sheet.add(["doc", *COLUMNS, *own])
        for document in documents:
            sheet.add([document.id], measure_row(document.trees, list(own.values())))
    for pattern in own.values():
        pattern._finish()
