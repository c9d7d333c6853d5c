"""The one place where files are read. Any file may be gzipped, and "-" is standard input."""

import errno
import io
import mmap
import os
import select
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from itertools import chain
from typing import IO, Any

from fastsr import limits
from fastsr.errors import InputError
from fastsr.files.decoding import BLOCK, OnDamage, check_encoding, decode, decompress, tidy

FilePath = str | os.PathLike[str]
OnWait = Callable[[], object]

WINDOWS = os.name == "nt"
_UNMEASURED = 64 << 20  # bytes that are held before a file's whole size is checked
_CAUSES = {
    errno.ENOENT: "no such file",
    errno.EISDIR: "this is a directory, not a file",
    errno.ENOSPC: "no space is left on the disk",
}


def input_name(path: FilePath) -> str:
    """Return what messages call an input."""
    if not isinstance(path, str | bytes | os.PathLike):
        raise InputError(f"expected the path of a file, not {type(path).__name__}")
    return "standard input" if path == "-" else os.fsdecode(path)


def cause_of(error: OSError) -> str:
    return _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).lower()


def descriptor_of(stream: IO[Any] | None) -> int | None:
    try:
        return None if stream is None else stream.fileno()
    except (OSError, ValueError, AttributeError):  # It was replaced by a stream in memory.
        return None


def is_terminal(path: FilePath) -> bool:
    """Tell whether someone is typing this input."""
    descriptor = descriptor_of(sys.stdin) if path in ("-", "/dev/stdin") else None
    return path == "/dev/tty" or (descriptor is not None and os.isatty(descriptor))


def _ready(descriptor: int, timeout: float | None) -> bool:
    try:
        return bool(select.select([descriptor], [], [], timeout)[0])
    except (OSError, ValueError):  # Assume that what it cannot watch, such as a pipe on Windows, blocks.
        return False


def open_input(path: FilePath, stack: ExitStack, on_wait: OnWait | None = None) -> IO[Any]:
    """Open a file's bytes as they are stored, until `stack` closes."""
    if path == "-":
        if sys.stdin is None:
            raise InputError("it is closed", input_name(path))
        return getattr(sys.stdin, "buffer", sys.stdin)
    if on_wait and os.path.exists(path) and stat.S_ISFIFO(os.stat(path).st_mode):
        on_wait()  # Opening a named pipe waits for its writer.
    try:
        return stack.enter_context(open(path, "rb"))
    except OSError as error:
        # For a folder, Windows only denies access.
        cause = _CAUSES[errno.EISDIR] if os.path.isdir(path) else cause_of(error)
        raise InputError(cause, input_name(path)) from None
    except ValueError:
        raise InputError(f"{path!r} cannot be the name of a file") from None


def _blocks(path: FilePath, on_wait: OnWait | None) -> Iterator[bytes]:
    with ExitStack() as stack:
        stream = open_input(path, stack, on_wait)
        descriptor = descriptor_of(stream)
        if descriptor is not None and stat.S_ISREG(os.fstat(descriptor).st_mode):
            descriptor = None  # A regular file never keeps its reader waiting.
        read = getattr(stream, "read1", stream.read)
        while True:
            if descriptor is not None and not _ready(descriptor, 0):
                if on_wait:
                    on_wait()
                # An early read of a descriptor that does not block would look like the end of the file.
                if not WINDOWS and not os.get_blocking(descriptor):
                    _ready(descriptor, None)
            try:
                block = read(BLOCK)
            except OSError as error:
                raise InputError(cause_of(error), input_name(path)) from None
            if not block:
                return
            yield block.encode(errors="surrogatepass") if isinstance(block, str) else block


def read_verbatim(
    path: FilePath,
    encoding: str | None = None,
    on_wait: OnWait | None = None,
    on_damage: OnDamage | None = None,
) -> Iterator[str]:
    """Yield a file's text as it arrives, character for character.

    `on_wait` is called before any read that would block. Bytes that are not text raise an error, unless
    there is an `on_damage`: it then gets the error, and `decoding.DAMAGE` takes their place.
    """
    name = input_name(path)
    return decode(decompress(_blocks(path, on_wait), name), check_encoding(encoding), name, on_damage)


def read_chunks(path: FilePath, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's text as it arrives, with LF line ends and composed accents."""
    return tidy(read_verbatim(path, encoding))


def _check_line(length: int, name: str, number: int) -> None:
    if length > limits.MAX_LINE_CHARACTERS:
        cause = f"the line is longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters"
        raise InputError(cause, name, number)


def lines_with_ends(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Cut the text from `read_verbatim` into lines that keep their own ends."""
    unfinished: list[str] = []
    length, number = 0, 1
    for chunk in chunks:
        unfinished.append(chunk)
        length += len(chunk)
        if "\n" in chunk or "\r" in chunk:
            lines = io.StringIO("".join(unfinished), newline="").readlines()
            unfinished = [] if lines[-1].endswith("\n") else [lines.pop()]
            length, number = sum(map(len, unfinished)), number + len(lines)
            yield from lines
        _check_line(length, name, number)
    yield from io.StringIO("".join(unfinished), newline="")


def _line_batches(chunks: Iterable[str], name: str) -> Iterator[list[str]]:
    unfinished: list[str] = []
    length, number = 0, 1
    for chunk in chunks:
        lines = chunk.split("\n")
        unfinished.append(lines[0])
        length += len(lines[0])
        _check_line(length, name, number)
        if len(lines) > 1:
            lines[0] = "".join(unfinished)
            unfinished = [lines.pop()]
            length = len(unfinished[0])
            number += len(lines)
            yield lines
    if length:
        yield ["".join(unfinished)]


def split_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Cut the text from `read_chunks` into lines, without their ends."""
    return chain.from_iterable(_line_batches(chunks, name))


def read_lines(path: FilePath, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's lines without their ends. Only LF, CRLF and CR end a line."""
    return split_lines(read_chunks(path, encoding), input_name(path))


def _within(path: FilePath, limit: int) -> Iterator[bytes]:
    name, size = input_name(path), 0
    for block in decompress(_blocks(path, None), name):
        size += len(block)
        if size > limit:
            raise InputError(f"the file is larger than the limit of {limit:,} bytes", name)
        yield block


def read_bytes(path: FilePath, limit: int) -> bytes:
    """Return a file's bytes, unpacked if it is gzipped, unless there are more than `limit`."""
    data = io.BytesIO()
    for block in _within(path, limit):
        if data.tell() <= _UNMEASURED < data.tell() + len(block) and os.path.isfile(path):
            deque(_within(path, limit), maxlen=0)  # Refuse before the memory is spent.
        data.write(block)
    return data.getvalue()


@cache  # Each mapping holds a file descriptor.
def map_bytes(path: str) -> memoryview:
    """Return the bytes of a file that will not change, in pages that other processes share."""
    with ExitStack() as stack:
        return memoryview(mmap.mmap(open_input(path, stack).fileno(), 0, access=mmap.ACCESS_READ))


def file_sha256(path: FilePath) -> str:
    """Hash a file as it is stored, gzipped or not."""
    import hashlib

    with ExitStack() as stack:
        file: Any = open_input(path, stack)
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_files(folder: str) -> Iterator[str]:
    """Yield the files in a folder and below it, in the order of their names, hidden ones aside."""
    pending: list[tuple[str, tuple[str, ...]]] = [(folder, ())]
    while pending:
        path, above = pending.pop()
        if not os.path.isdir(path):
            if os.path.isfile(path) or not os.path.exists(path):  # A broken link is reported when it is read.
                yield path
        elif (real := os.path.realpath(path)) not in above:  # A link may lead back up.
            try:
                names = sorted((name for name in os.listdir(path) if name[0] != "."), reverse=True)
            except OSError as error:
                raise InputError(cause_of(error), path) from None
            pending += [(os.path.join(path, name), (*above, real)) for name in names]


def peek(path: FilePath) -> bytes:
    """Return the first block of a regular file, unpacked if it is gzipped."""
    return next(filter(None, decompress(_blocks(path, None), input_name(path))), b"")
