"""fastsr search: the places in texts or treebanks where a pattern matches."""

from itertools import chain, islice
from typing import Any

import click

from fastsr.cli import options, say

_FORMATS = ("text", "brackets", "json", "csv", "html")
_ENDINGS = {"mrg": "brackets", "json": "json", "jsonl": "json", "csv": "csv", "html": "html", "htm": "html"}


@click.command("search")
@click.argument("text", metavar="PATTERN")
@click.argument("arguments", nargs=-1, metavar="[MODEL] [FILE|FOLDER...]")
@click.option(
    "--to",
    "format",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="The output format. By default the ending of -o decides, else text.",
)
@click.option("--count", is_flag=True, help="Print only the number of matches.")
@click.option("--once", is_flag=True, help="Report a node once, however many ways it matches.")
@options.output
@options.documents
@click.pass_context
def command(
    ctx: click.Context,
    /,
    text: str,
    arguments: tuple[str, ...],
    format: str | None,
    count: bool,
    once: bool,
    output: str | None,
    **flags: Any,
) -> None:
    """Find a Tregex pattern in constituents, or a Semgrex pattern in dependencies.

    Text is parsed first, and trees are searched as they are. The status is 1 if nothing matches.

    \b
        fastsr search 'VP < (NP $+ NP)' essays/
        fastsr search '{upos:VERB} >iobj {}=who' essays/ -o matches.html
    """
    from fastsr.files.output import open_output
    from fastsr.formats.detection import file_ending
    from fastsr.query import Pattern, reports
    from fastsr.query.hits import find_hits

    pattern = Pattern(text)
    if count and format:
        raise click.UsageError("--count prints one number, so it takes no --to")
    format = format or _ENDINGS.get(file_ending(output or ""), "text")
    if format == "brackets" and pattern._dependency:
        raise click.UsageError("a Semgrex pattern matches words, which --to brackets cannot show")
    if "-NONE-" in text:
        say("warning", "trees are searched without their empty elements, so no node is -NONE-")

    documents = options.open_documents(
        arguments, output, dependency=pattern._dependency, layers=pattern._layers, **flags
    )
    with open_output(output) as stream:
        if count:
            found = sum(pattern._count(tree, once) for document in documents for tree in document.trees)
            stream.write(f"{found}\n")
        else:
            hits = find_hits(pattern, documents, once)
            first = list(islice(hits, 1))
            found = len(first)
            if format == "html":
                from fastsr.query.page import write_html as write
            else:
                write = getattr(reports, f"write_{format}")
            write(chain(first, hits), pattern, stream)
    pattern._finish()
    ctx.exit(0 if found else 1)
