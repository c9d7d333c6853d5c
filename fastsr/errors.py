"""The errors that fastsr raises on purpose."""


class FastsrError(Exception):
    """The base of every fastsr error."""


class InputError(FastsrError, ValueError):
    """A sentence, file or setting that cannot be used. The message names the file, line and cause."""

    def __init__(self, cause: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause, self.path, self.line = cause, path, line

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.path, f"line {self.line}" if self.line else ""]))
        return f"{place}: {self.cause}" if place else self.cause


class ModelError(FastsrError):
    """A model file that is missing, damaged, too new or not a model."""
