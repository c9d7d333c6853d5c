"""fastsr draw: trees as an SVG image or an HTML page."""

from collections.abc import Iterator
from typing import Any

import click

from fastsr.cli import options

_FORMATS = {"svg": "svg", "html": "html", "htm": "html"}


def _read(path: str, encoding: str | None) -> Iterator[Any]:
    from fastsr.files.files import input_name, read_chunks, split_lines
    from fastsr.formats.detection import take_sample
    from fastsr.formats.json_lines import read_json_lines
    from fastsr.formats.reading import trees_in

    name = input_name(path)
    sample, chunks = take_sample(read_chunks(path, encoding))
    if sample.lstrip().startswith("{"):
        return read_json_lines(split_lines(chunks, name), name)
    return trees_in(chunks, name)


@click.command("draw")
@click.argument("file", default="-")
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="trees.svg|trees.html",
    help="Where to write; the ending chooses the format. The default is SVG on standard output.",
)
@options.encoding
def command(file: str, output: str, encoding: str | None) -> None:
    """Draw the trees in FILE, or on standard input, as one SVG image or a self-contained HTML page.

    FILE is a treebank or any output of `fastsr parse`. To draw text, parse it first:

    \b
        echo "The cat sleeps." | fastsr parse | fastsr draw -o cat.svg
    """
    from os.path import basename

    from fastsr.drawing.picture import html_parts, svg_parts
    from fastsr.errors import InputError
    from fastsr.files.output import check_output, open_output
    from fastsr.formats.detection import file_ending

    format = "svg" if output in ("-", "/dev/stdout", "/dev/null") else _FORMATS.get(file_ending(output))
    if format is None:
        raise InputError("the name of a drawing must end in .svg or .html", output)
    check_output(output, [file])
    pictures = (tree._picture() for tree in _read(file, encoding))
    title = "Trees" if file == "-" else basename(file)
    with open_output(output) as stream:
        stream.writelines(svg_parts(pictures) if format == "svg" else html_parts(pictures, title))
