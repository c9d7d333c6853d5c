"""The command line. Each command is a module of its own name that defines `command`."""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

import click

from fastsr import __version__
from fastsr.errors import FastsrError

_COMMANDS = ("parse", "train", "eval", "bench", "info", "draw")
_SIGNALLED = 128  # A shell reports death by a signal as this plus the signal's number.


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
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let a terminated process remove its unfinished files."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM):
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(_SIGNALLED + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


class _Program(click.Group):
    """Imports only the command that runs, and turns errors into one line and a status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"fastsr.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        # When NumPy loads, OpenBLAS starts a spinning thread per core, and no command has a use for them.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        try:
            with _unwinding_on_sigterm(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: say("warning", message)
                return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_SIGNALLED + signal.SIGINT)
        except BrokenPipeError:
            _discard_output()
            ctx.exit(_SIGNALLED + signal.SIGPIPE)
        except (FastsrError, ImportError) as error:  # The second names a missing optional library.
            say("error", error)
        except OSError as error:
            cause = error.strerror or error
            say("error", f"{error.filename}: {cause}" if error.filename else cause)
        except MemoryError:
            say("error", "out of memory")
        ctx.exit(2)


@click.group("fastsr", cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="fastsr %(version)s")
def main() -> None:
    """A fast shift-reduce constituency and dependency parser.

    \b
    Try:  echo "The cat sat on the mat." | fastsr parse
    """
