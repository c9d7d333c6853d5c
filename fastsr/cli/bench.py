"""fastsr bench: tokens per second at each beam width."""

from __future__ import annotations

import json
import math
import platform
import warnings
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from fastsr import limits
from fastsr.cli import options, say, timing
from fastsr.cli.baseline import compare, read_baseline
from fastsr.files.output import open_output
from fastsr.formats import INPUT_FORMATS
from fastsr.version import __version__

if TYPE_CHECKING:
    from fastsr.parsing.parser import Parser

_FEW_TOKENS = 2000
_WARM_UP_SENTENCES = 100


def _beams(ctx: click.Context, parameter: click.Parameter, value: str) -> list[int]:
    width: Any = click.IntRange(1, limits.MAX_BEAM)
    return list(dict.fromkeys(width.convert(part, parameter, ctx) for part in value.split(",")))


def _parse_all(parser: Parser, sentences: list[Any], retag: bool, tokens: int) -> int:
    deque(parser.parse_many(sentences, retag=retag), maxlen=0)
    return tokens


def _table(run: dict[str, Any]) -> Iterator[str]:
    yield f"model    {run['model']} (sha256 {run['model_sha256'][:16]})"
    yield f"input    {run['input']}"
    yield f"         {run['sentences']:,} sentences, {run['tokens']:,} tokens, {run['tags']} tags"
    yield f"machine  {run['cpu']}, {run['kernel']} kernel, threads: {run['threads']}"
    yield f"timing   the median of {run['repeats']} after a warm-up, loading excluded"
    compared = any("change" in result for result in run["results"])
    yield "\nbeam    tokens/s  spread" + compared * "    baseline  change"
    for result in run["results"]:
        row = f"{result['beam']:>4}{result['tokens_per_second']:>12,.0f}{result['spread']:>8.1%}"
        yield row + (f"{result['baseline']:>12,.0f}{result['change']:>+8.1%}" if "change" in result else "")


@click.command("bench")
@click.argument("arguments", nargs=-1, metavar="[MODEL] [FILE]")
@click.option(
    "--beams",
    default="1,2,4,8",
    show_default=True,
    callback=_beams,
    metavar="K,...",
    help="The widths to time.",
)
@options.threads
@click.option(
    "--repeats", type=click.IntRange(1), default=5, show_default=True, metavar="N", help="Timings per beam."
)
@click.option(
    "--from", "format", type=click.Choice(INPUT_FORMATS, case_sensitive=False), help="The format of FILE."
)
@click.option("--retag", is_flag=True, help="Ignore the file's tags, so that tagging is timed too.")
@options.encoding
@options.as_json
@click.option("--baseline", metavar="OLD.json", help="Exit with 1 if slower than this earlier --json output.")
@click.option(
    "--tolerance",
    type=click.FloatRange(0, 1),
    default=0.2,
    show_default=True,
    metavar="SHARE",
    help="How far below the baseline's rate a beam may fall.",
)
@click.pass_context
def command(
    ctx: click.Context,
    arguments: tuple[str, ...],
    beams: list[int],
    threads: int,
    repeats: int,
    format: str | None,
    retag: bool,
    encoding: str | None,
    as_json: bool,
    baseline: str | None,
    tolerance: float,
) -> None:
    """Time parsing, from strings in memory to trees.

    Tags in FILE are used. Without FILE, the input is text generated from the model's own vocabulary.
    """
    from fastsr.cli import workload
    from fastsr.model.bundled import open_model
    from fastsr.parsing.parser import Parser

    model, paths = options.split_model(arguments)
    if len(paths) > 1:
        raise click.UsageError("give at most one model and one file")
    if math.isnan(tolerance):
        raise click.UsageError("--tolerance must be a number from 0 to 1")
    file = open_model(model)
    parsers = {beam: Parser._of(file, None, beam, threads) for beam in beams}
    first = parsers[min(beams)]
    work = workload.from_file(first, paths[0], format, encoding) if paths else workload.generated(file.model)
    given = work.given_tags and not retag
    run: dict[str, Any] = {
        "fastsr": __version__,
        "python": platform.python_version(),
        "cpu": timing.cpu_name(),
        "kernel": file.model.kernel,
        "threads": threads,
        "model": model,
        "model_sha256": file.sha256,
        "input": work.source,
        "input_sha256": work.sha256(retag),
        "tags": "given" if given else "predicted",
        "repeats": repeats,
    }
    old = None if baseline is None else read_baseline(baseline, run, beams)

    # One whole pass computes the rows of every word, which all beams share.
    tokens = sum(len(tree.words) for tree in first.parse_many(work.sentences, retag=retag))
    for parser in parsers.values():
        _parse_all(parser, work.sentences[:_WARM_UP_SENTENCES], retag, tokens)
    if tokens < _FEW_TOKENS:
        warnings.warn(f"{tokens:,} tokens stay in the cache, so these rates will be too high", stacklevel=1)
    passes = {beam: partial(_parse_all, parsers[beam], work.sentences, retag, tokens) for beam in beams}
    results: list[dict[str, Any]] = [
        {"beam": beam, **timing.summary(samples)} for beam, samples in timing.rates(passes, repeats).items()
    ]
    slower = [] if old is None else compare(results, old, tolerance)
    run |= {"sentences": len(work.sentences), "tokens": tokens, "results": results}

    with open_output(None) as output:
        output.write((json.dumps(run) if as_json else "\n".join(_table(run))) + "\n")
    for result in slower:
        say(
            "slower",
            f"beam {result['beam']} lost {-result['change']:.1%}, and the tolerance is {tolerance:.1%}",
        )
    if slower:
        ctx.exit(1)
