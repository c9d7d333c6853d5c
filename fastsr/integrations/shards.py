"""A directory of parsed shards, one for each input file, that a later run can finish.

A shard counts as finished only if its receipt names this model, these options, this input and the shard's own
bytes. So a crash at any point costs work, and never gives a wrong result.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from fastsr.errors import InputError
from fastsr.files.files import file_sha256, read_chunks
from fastsr.files.output import open_output
from fastsr.formats.sources import Source, find_sources
from fastsr.parsing.parser import Parser, runner_of
from fastsr.parsing.streaming import ParseOptions, parse_files
from fastsr.version import __version__

_PRIVATE = ".fastsr"
_ENDINGS = {"brackets": "mrg", "pretty": "mrg", "conllu": "conllu", "json": "jsonl"}
_SHARD = re.compile(rf"part-\d{{5,}}\.(?:{'|'.join(_ENDINGS.values())})(?:\.gz)?")
_FAILURES_KEPT = 1000  # in one receipt


class Shard(NamedTuple):
    source: Source  # with an absolute path, since workers have their own working directories
    target: Path
    staging: Path  # the run's directory for unfinished files


class Receipt(NamedTuple):
    origin: dict[str, Any]
    sha256: str
    failures: int
    causes: list[tuple[str, int | None]]  # of the first failures, with their lines
    unknown_tags: bool


def _receipt_path(target: Path) -> Path:
    return target.parent / _PRIVATE / f"{target.name}.receipt"


def plan(paths: list[str], directory: str, format: str) -> list[Shard]:
    """Name the shards so that they sort in the order of the inputs. Nothing is written yet."""
    folder = Path(directory).absolute()
    if folder.exists() and not folder.is_dir():
        raise InputError("with --scheduler the output is a directory, and this is a file", directory)
    sources = find_sources(paths)
    for path in (os.fspath(source.path) for source in sources):
        if not os.path.isfile(path):
            cause = "workers can read only regular files" if os.path.exists(path) else "no such file"
            raise InputError(cause, path)
        real = Path(path).resolve()
        if real.parent == folder.resolve() and _SHARD.fullmatch(real.name):
            raise InputError("this input is a shard in the output directory; choose another directory", path)
    staging = folder / _PRIVATE / f"run-{os.urandom(8).hex()}"
    ending = _ENDINGS[format] + ".gz" * (folder.suffix.lower() == ".gz")
    digits = max(5, len(str(len(sources) - 1)))
    return [
        Shard(
            source._replace(path=Path(source.path).absolute()),
            folder / f"part-{n:0{digits}}.{ending}",
            staging,
        )
        for n, source in enumerate(sources)
    ]


@contextmanager
def claimed(shards: list[Shard]) -> Iterator[None]:
    """Make the directory this run's.

    Dask cannot stop a running task, so those of an interrupted run may still be at work. Once their staging
    directory is gone, they can replace no shard.
    """
    staging = shards[0].staging
    for earlier in staging.parent.glob("run-*"):
        shutil.rmtree(earlier, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        yield
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def remove_others(shards: list[Shard]) -> int:
    """Remove and count the shards of earlier runs that are no part of this one. Other files stay."""
    current = {shard.target for shard in shards}
    others = [
        path
        for path in shards[0].target.parent.iterdir()
        if path not in current and _SHARD.fullmatch(path.name) and _receipt_path(path).exists()
    ]
    for path in others:
        path.unlink()
        _receipt_path(path).unlink()
    return len(others)


def _check_visible(shard: Shard) -> None:
    for path, needed in ((shard.source.path, shard.source.path), (shard.target.parent, shard.staging)):
        if not os.path.exists(needed):
            raise InputError("a worker cannot see this; all machines need it under the same path", str(path))


def count_numbered(parser: Parser, shard: Shard, options: ParseOptions) -> int:
    """Count the sentences of an input that take a number in CoNLL-U."""
    _check_visible(shard)
    documents = options.reader_for(parser).documents([shard.source])
    sentences = (sentence for document in documents for sentence in document.content)
    return sum(isinstance(sentence, InputError) or len(sentence) > 0 for sentence in sentences)


def _finished(target: Path, origin: dict[str, Any]) -> Receipt | None:
    try:
        receipt = Receipt(**json.loads("".join(read_chunks(_receipt_path(target)))))
        return receipt if receipt.origin == origin and receipt.sha256 == file_sha256(target) else None
    except (ValueError, TypeError):  # An InputError is a ValueError.
        return None


def write_shard(parser: Parser, shard: Shard, options: ParseOptions) -> Receipt:
    """Parse one input into its shard, unless that is finished. Any number of attempts may overlap."""
    _check_visible(shard)
    runner = runner_of(parser)
    origin = {
        "fastsr": __version__,
        "model": runner.file.sha256,
        "beam": runner.beam,
        "options": asdict(options),
        "input": str(shard.source.path),  # Its ending chooses the format, and errors in the output name it.
        "document": shard.source.name,
        "input_sha256": file_sha256(shard.source.path),
    }
    if receipt := _finished(shard.target, origin):
        return receipt

    causes: list[tuple[str, int | None]] = []

    def note(error: InputError) -> None:
        if len(causes) < _FAILURES_KEPT:
            causes.append((error.cause, error.line))

    staged = shard.staging / f"{os.urandom(8).hex()}-{shard.target.name}"
    with open_output(staged) as output:
        failures = parse_files(parser, [shard.source], output, options, note)
    receipt = Receipt(origin, file_sha256(staged), failures, causes, runner.tag_check.warned)
    with open_output(_receipt_path(shard.target)) as output:
        json.dump(receipt._asdict(), output)
    staged.replace(shard.target)
    return receipt
