"""The command line. Each command is a module of its own name that defines `command`."""

import gc
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from fastsr.errors import FastsrError
from fastsr.version import __version__

_COMMANDS = ("parse", "search", "measure", "train", "eval", "bench", "info", "models", "draw")
_SIGNALLED = 128  # A shell reports death by a signal as this plus the signal's number.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_SECONDS_BETWEEN_SWITCHES = 0.0005  # Python's own 5 ms would leave a core idle while workers await the GIL.
_SIGPIPE = 13  # which Windows lacks


def say(kind: str, message: object) -> None:
    """Write one line to standard error."""
    with suppress(OSError):
        click.echo(f"fastsr: {kind}: {' '.join(str(message).splitlines())}", err=True)


def _discard_output() -> None:
    """Keep the interpreter's last flush from failing again, aloud."""
    with suppress(OSError, ValueError, AttributeError):
        descriptor = sys.stdout.fileno()
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Let a process that is terminated, or loses its terminal, remove its unfinished files."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    main_thread = threading.current_thread() is threading.main_thread()
    numbers = [number for number in numbers if main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda caught, _: sys.exit(_SIGNALLED + caught))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _one_line_errors(ctx: click.Context) -> Iterator[None]:
    try:
        yield
        return
    except KeyboardInterrupt:
        ctx.exit(_SIGNALLED + signal.SIGINT)
    except BrokenPipeError:
        _discard_output()
        ctx.exit(_SIGNALLED + _SIGPIPE)
    except (FastsrError, ImportError) as error:  # The second names a missing optional library.
        say("error", error)
    except OSError as error:
        cause = error.strerror or error
        say("error", f"{error.filename}: {cause}" if error.filename else cause)
        try:
            sys.stdout.flush()
        except (OSError, ValueError, AttributeError):
            _discard_output()
    except MemoryError:
        say("error", "out of memory")
    except RuntimeError as error:
        if "can't start new thread" not in str(error):
            raise
        say("error", "the system has no room for another thread; use fewer --threads")
    ctx.exit(2)


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Keep the collector from walking the modules again and again as they load, and once more at exit."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.freeze()


def _expanded(arguments: Sequence[str]) -> list[str]:
    """Expand wildcards, which Windows leaves to programs. Click would take a pattern's $$ for a variable."""
    from glob import glob

    return [path for argument in arguments for path in sorted(glob(argument)) or [argument]]


class _Program(click.Group):
    """Imports only the command that runs, and turns errors into one line and a status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"fastsr.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def main(self, args: Sequence[str] | None = None, *more: Any, **settings: Any) -> Any:
        if args is not None:  # Another program is calling, and the process is its own.
            return super().main(args, *more, **settings)
        sys.setswitchinterval(_SECONDS_BETWEEN_SWITCHES)
        with _seldom_collecting():
            return super().main(_expanded(sys.argv[1:]) if os.name == "nt" else None, *more, **settings)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_errors(ctx):  # --help and --version print here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # When NumPy loads, OpenBLAS starts a spinning thread per core, and no command has a use for them.
        # Apple's Accelerate can be held to one thread only from here.
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
        with _one_line_errors(ctx), _unwinding_on_signals(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say("warning", message)
            return super().invoke(ctx)


@click.group("fastsr", cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="fastsr %(version)s")
def main() -> None:
    """A fast shift-reduce constituency and dependency parser.

    \b
    Try:  echo "The cat sat on the mat." | fastsr parse
    """
