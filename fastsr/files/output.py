"""The one place where files are written, whole or not at all. "-" is standard output."""

import errno
import io
import os
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO, Any, BinaryIO, Literal, TextIO, overload

from fastsr.errors import InputError
from fastsr.files.decoding import BLOCK
from fastsr.files.files import WINDOWS, FilePath, cause_of, descriptor_of, input_name

_UMASK_LOCK = threading.Lock()


def _unwritable(error: OSError, name: str) -> InputError:
    cause = "its directory does not exist" if error.errno == errno.ENOENT else cause_of(error)
    return InputError(f"cannot write: {cause}", name)


class _Sink(io.FileIO):
    """A file whose failed writes name the output, so they are not mistaken for other errors of the caller."""

    output = ""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            raise
        except OSError as error:
            if WINDOWS and error.errno == errno.EINVAL:  # its word for a closed pipe
                raise BrokenPipeError(errno.EPIPE, error.strerror) from None
            raise _unwritable(error, self.output) from None


def _is_stream(name: str) -> bool:
    """Tell whether the output must be written in place: a device, a pipe or an open descriptor."""
    if os.path.abspath(name).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")):
        return True
    return os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)


def _new_file_mode() -> int:
    with _UMASK_LOCK:  # It can be read only by setting it.
        umask = os.umask(0o077)
        os.umask(umask)
    return 0o666 & ~umask


def _create_beside(name: str) -> tuple[int, str, str]:
    """Open a hidden file to be renamed to `name`. Return its descriptor, its path and the target."""
    import tempfile

    if os.path.isdir(name) or name.endswith(("/", os.sep)):
        raise OSError(errno.EISDIR, "")
    if not name:
        raise InputError("the name of the output file is empty")
    target = os.path.realpath(name)  # Replace what a link points to, and keep the link.
    try:
        mode = stat.S_IMODE(os.stat(target).st_mode)
    except FileNotFoundError:
        mode = _new_file_mode()
    else:
        if not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    folder, base = os.path.split(target)
    descriptor, temporary = tempfile.mkstemp(".part", f".{base[:40]}.", folder)
    with suppress(OSError):  # Some file systems have no modes.
        os.chmod(temporary, mode)
    return descriptor, temporary, target


@contextmanager
def _naming_failures(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _unwritable(error, name) from None


@contextmanager
def _output_descriptor(name: str) -> Iterator[int]:
    if _is_stream(name):
        with _naming_failures(name):
            stream = io.FileIO(name, "ab")
        with stream:
            yield stream.fileno()
        return
    with _naming_failures(name):
        descriptor, temporary, target = _create_beside(name)
    try:
        with io.FileIO(descriptor, "wb"):  # Windows can neither rename nor remove a file that is open.
            yield descriptor
            with _naming_failures(name):
                os.fsync(descriptor)
        with _naming_failures(name):
            os.replace(temporary, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


@contextmanager
def _layers(descriptor: int, name: str, binary: bool) -> Iterator[IO[Any]]:
    """Stack buffering, gzip and UTF-8 on a descriptor, and flush them at the end."""
    sink = _Sink(descriptor, "wb", closefd=False)
    sink.output = name
    layers: list[Any] = [io.BufferedWriter(sink, BLOCK)]
    if name.lower().endswith(".gz"):
        import gzip

        # With no name and no time in the header, the same content gives the same bytes.
        layers.append(gzip.GzipFile("", "wb", compresslevel=6, fileobj=layers[-1], mtime=0))
    if not binary:
        layers.append(
            io.TextIOWrapper(layers[-1], "utf-8", "backslashreplace", "\n", line_buffering=sink.isatty())
        )
    try:
        yield layers[-1]
        for layer in reversed(layers):
            layer.close()
    finally:
        for layer in reversed(layers):
            with suppress(OSError, ValueError):  # The first error is the one to report.
                layer.close()


@contextmanager
def _output(path: FilePath | None, binary: bool) -> Iterator[IO[Any]]:
    stdout: Any = sys.stdout
    if path is not None and path != "-":
        name = os.fsdecode(path)
        with _output_descriptor(name) as descriptor, _layers(descriptor, name, binary) as stream:
            yield stream
    elif stdout is None:
        raise InputError("cannot write: it is closed", "standard output")
    elif stdout is sys.__stdout__ and not (WINDOWS and sys.stdout.isatty()):
        sys.stdout.flush()
        with _layers(sys.stdout.fileno(), "standard output", binary) as stream:
            yield stream
    else:  # The host program has redirected it, or it is a Windows console, which takes no bytes.
        yield sys.stdout.buffer if binary else sys.stdout
        sys.stdout.flush()


@overload
def open_output(path: FilePath | None, binary: Literal[False] = False) -> AbstractContextManager[TextIO]: ...
@overload
def open_output(path: FilePath | None, binary: Literal[True]) -> AbstractContextManager[BinaryIO]: ...
def open_output(path: FilePath | None, binary: bool = False) -> AbstractContextManager[IO[Any]]:
    """Open a file to write, or standard output for None. Text is UTF-8, and the ending `.gz` compresses.

    The file gets its name only once the block has ended well and the data is on disk. A failed write raises
    InputError, except that a closed pipe stays a BrokenPipeError.
    """
    return _output(path, binary)


def _same_file(name: str, source: FilePath) -> bool:
    descriptor = descriptor_of(sys.stdin) if source == "-" else None
    try:
        return os.path.samestat(os.stat(name), os.stat(source if descriptor is None else descriptor))
    except (OSError, ValueError):
        return False


def check_output(path: FilePath | None, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or that is one of the inputs."""
    if path is None or path == "-":
        return
    name = os.fsdecode(path)
    if os.path.isfile(name):
        for source in inputs:
            if source is not None and _same_file(name, source):
                raise InputError(f"the output would overwrite an input ({input_name(source)})", name)
    with _naming_failures(name):
        if not _is_stream(name):
            descriptor, temporary, _ = _create_beside(name)
            os.close(descriptor)
            os.unlink(temporary)
        elif not os.access(name, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
