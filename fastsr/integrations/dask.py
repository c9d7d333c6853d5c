"""Parsing on Dask: a Bag, a DataFrame column, or files into a directory of shards.

The parser is one node of the task graph. So it goes to each worker once, and outlives any worker that dies.
"""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from os import PathLike, fspath
from typing import Any

from fastsr.errors import FastsrError, InputError
from fastsr.extras import require
from fastsr.integrations import shards
from fastsr.parser import Parser
from fastsr.streaming import ParseOptions

__all__ = ["parse_bag", "parse_column"]

_dask = require("dask")

_CONNECT_SECONDS = 10

Model = Parser | str | PathLike[str]


def _as_parser(model: Model) -> Parser:
    return model if isinstance(model, Parser) else Parser(model)


def _node(parser: Parser) -> Any:
    name = f"fastsr-parser-{parser._file.sha256}-{parser._beam}-{parser._threads}"
    return _dask.delayed(parser, name=name, traverse=False)


def _parse_partition(sentences: Iterable[Any], parser: Parser, retag: bool) -> list[Any]:
    return list(parser.parse_many(sentences, retag=retag))


def parse_bag(bag: Any, parser: Model = "en", *, retag: bool = False) -> Any:
    """Turn a Bag of sentences into a Bag of their trees, in the same order."""
    if not isinstance(bag, require("dask.bag").Bag):
        raise InputError(f"parse_bag takes a Dask Bag, not {type(bag).__name__}")
    return bag.map_partitions(_parse_partition, _node(_as_parser(parser)), retag)


def _parse_series(column: Any, parser: Parser, to: str | None, retag: bool) -> Any:
    write = ParseOptions(output_format=to).writer_for(parser)
    trees = parser.parse_many(column.dropna(), retag=retag)
    texts = [write(next(trees)).rstrip("\n") if present else None for present in column.notna()]
    return type(column)(texts, index=column.index, name=column.name, dtype="string")


def parse_column(column: Any, parser: Model = "en", *, to: str | None = None, retag: bool = False) -> Any:
    """Turn a DataFrame column of sentences into one of strings in the format `to`. Missing values stay so."""
    if not isinstance(column, require("dask.dataframe").Series):
        raise InputError(f"parse_column takes one column of a Dask DataFrame, not {type(column).__name__}")
    parser = _as_parser(parser)
    meta = _parse_series(column._meta, parser, to, retag)
    return column.map_partitions(_parse_series, _node(parser), to, retag, meta=meta)


@contextmanager
def _without_logged_tracebacks() -> Iterator[None]:
    """The client logs each failed attempt to reconnect, and our own error says the same in a line."""

    def plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    logger = logging.getLogger("distributed.client")
    logger.addFilter(plain)
    try:
        yield
    finally:
        logger.removeFilter(plain)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    distributed = require("dask.distributed")
    try:
        if not address:  # Dask would start a cluster of its own.
            raise ValueError("the address is empty")
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address!r}: {error}") from None
    with _without_logged_tracebacks(), client:
        if not client.nthreads():
            warnings.warn("the scheduler has no workers yet; waiting for one", stacklevel=2)
        try:
            yield client
        except distributed.KilledWorker:
            raise FastsrError("workers keep dying on one input; see their logs, then run again") from None
        except ImportError as error:
            raise FastsrError(f"the scheduler and each worker need this fastsr installed: {error}") from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise FastsrError("the scheduler was lost; run again to finish the remaining shards") from None


def _run(client: Any, task: Any, parser: Any, work: Iterable[tuple[Any, ...]]) -> list[Any]:
    """Return the results in order. An error is raised only once the other tasks have ended."""
    futures = [client.submit(task, parser, *arguments, pure=False) for arguments in work]
    for future in futures:
        future.exception()
    return [future.result() for future in futures]


def parse_shards(
    parser: Parser,
    paths: Iterable[str | PathLike[str]],
    directory: str | PathLike[str],
    options: ParseOptions,
    scheduler: str,
    on_failure: Callable[[InputError], object] | None = None,
) -> int:
    """Do the work of `fastsr parse --scheduler`, and return how many sentences failed.

    Joined in the order of their names, the shards are what `parse_files` writes.
    """
    options.writer_for(parser)
    format = options.format_for(parser)
    plan = shards.plan([fspath(path) for path in paths], fspath(directory), format)
    if not plan:
        raise InputError("there are no files to parse")
    with _connected(scheduler) as client, shards.claimed(plan):
        remote = client.compute(_node(parser))
        counts = [0] * (len(plan) - 1)
        if format == "conllu":  # Sentences are numbered through the whole corpus.
            counts = _run(client, shards.count_numbered, remote, ((shard, options) for shard in plan[:-1]))
        numbered = (replace(options, first_number=first) for first in accumulate(counts, initial=1))
        receipts = _run(client, shards.write_shard, remote, zip(plan, numbered, strict=True))
        if removed := shards.remove_others(plan):
            warnings.warn(f"shards of an earlier run were removed from {directory}: {removed}", stacklevel=2)

    if any(receipt.unknown_tags for receipt in receipts):
        warnings.warn("most of the given tags are unknown to this model; --retag predicts them", stacklevel=2)
    if on_failure:
        for shard, receipt in zip(plan, receipts, strict=True):
            for cause, line in receipt.causes:
                on_failure(InputError(cause, str(shard.source), line))
    return sum(receipt.failures for receipt in receipts)
