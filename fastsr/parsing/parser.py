"""The public `Parser`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import index
from os import PathLike
from typing import TYPE_CHECKING, Any

from fastsr import limits
from fastsr.errors import InputError, ModelError
from fastsr.files.output import open_output
from fastsr.model.bundled import BUNDLED, DEFAULT, open_model
from fastsr.model.file import ModelFile, load
from fastsr.parsing.batching import longest_sentence
from fastsr.parsing.runner import Constraint, Runner
from fastsr.text import Tokenizer
from fastsr.trees.sentence import Sentence, Tokens
from fastsr.trees.tokens import cut_to_fit

if TYPE_CHECKING:
    from fastsr.parsing.documents import Document

SentenceLike = str | Sequence[str] | Sentence


def _count(value: Any, name: str, limit: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not 1 <= value <= limit:
        raise InputError(f"{name} must be a whole number from 1 to {limit}, not {value!r}")
    return index(value)


class Parser:
    """Parses sentences into `Tree`s, or with a dependency model into `DependencyTree`s.

    `model` is a path or the name of a bundled model. A parser is safe to share between threads, and pickles.
    """

    def __init__(self, model: str | PathLike[str] = DEFAULT, beam: int = 1, threads: int = 1) -> None:
        name = model if isinstance(model, str) and model in BUNDLED else None
        self._open(open_model(model, widen=False), name, beam, threads)

    @classmethod
    def _of(cls, file: ModelFile, name: str | None = None, beam: int = 1, threads: int = 1) -> Parser:
        parser = cls.__new__(cls)
        parser._open(file, name, beam, threads)
        return parser

    def _open(self, file: ModelFile, name: str | None, beam: int, threads: int) -> None:
        self._file, self._name = file, name
        self._beam = _count(beam, "beam", limits.MAX_BEAM)
        self._threads = _count(threads, "threads", limits.MAX_THREADS)
        self._runner = Runner(file, self._beam, self._threads, file.model.layers)

    def _only(self, *layers: str) -> Parser:
        """Return a parser that makes only some layers, as `Runner.only` explains."""
        parser = Parser._of(self._file, self._name, self._beam, self._threads)
        parser._runner = self._runner.only(*layers)
        return parser

    @property
    def _tokenizer(self) -> Tokenizer:
        return self._runner.tokenizer

    def parse(
        self,
        sentence: SentenceLike,
        tags: Sequence[str | None] | None = None,
        morph: Sequence[Mapping[str, str] | None] | None = None,
        *,
        constraints: Iterable[Constraint] | None = None,
        retag: bool = False,
    ) -> Any:
        """Parse one sentence: a string to tokenize, a list of words, or a `Sentence`.

        Given tags are kept unless `retag` is set. Each constraint is a (start, end) or (start, end, label)
        span of words that must be a phrase.
        """
        tokens = self._runner.tokens(sentence, retag, tags, morph)
        return next(self._runner.derivations(tokens, self._beam, 1, constraints))

    def kbest(
        self,
        sentence: SentenceLike,
        k: int = 8,
        tags: Sequence[str | None] | None = None,
        morph: Sequence[Mapping[str, str] | None] | None = None,
        *,
        constraints: Iterable[Constraint] | None = None,
        retag: bool = False,
    ) -> list[Any]:
        """Return at most `k` distinct trees, best first."""
        k = _count(k, "k", limits.MAX_BEAM)
        return self._runner.kbest(self._runner.tokens(sentence, retag, tags, morph), k, constraints)

    def parse_many(self, sentences: Iterable[SentenceLike], *, retag: bool = False) -> Iterator[Any]:
        """Parse sentences lazily and in order. Each is a string, a list of words or a `Sentence`."""
        if isinstance(sentences, str | bytes | Sentence) or not isinstance(sentences, Iterable):
            raise InputError(
                f"parse_many takes several sentences, not one {type(sentences).__name__}; "
                "use parse for one sentence, or parse_text for a document"
            )
        return self._runner.stream(sentences, retag)

    def parse_text(self, document: str) -> Iterator[Any]:
        """Split running text into sentences and parse them lazily. Character offsets refer to `document`."""
        if not isinstance(document, str):
            raise InputError(f"parse_text takes a string, not {type(document).__name__}")
        return self._runner.stream(self._sentences(document), False)

    def parse_documents(self, documents: Iterable[Any]) -> Iterator[Document]:
        """Parse pairs of an id and a text, lazily and in order. Each result has an `id` and its `trees`.

        A dict from ids to texts will do too, and so will bare texts, which are numbered from 1.
        """
        from fastsr.parsing.documents import parse_documents

        return parse_documents(documents, self._sentences, self.parse_many)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model to a file. A failure leaves any earlier file as it was."""
        if not isinstance(path, str | PathLike):
            raise InputError(f"save takes a path, not {type(path).__name__}")
        with open_output(path, binary=True) as output:
            output.write(self._file.data)

    def __repr__(self) -> str:
        name = self._name or self._file.sha256[:12]
        return f"<fastsr.Parser {name} beam={self._beam} threads={self._threads}>"

    def __reduce__(self) -> tuple[Any, ...]:
        source = self._name or bytes(self._file.data)
        return _restore, (source, self._file.sha256, self._beam, self._threads)

    def _sentences(self, text: str) -> Iterator[Tokens]:
        return cut_to_fit(self._tokenizer.stream([text]), longest_sentence(self._beam))


def runner_of(parser: Parser) -> Runner:
    """Open a parser to the rest of the package, without adding to its public names."""
    return parser._runner


@lru_cache(maxsize=4)
def _shared_model(source: str | bytes, sha256: str) -> ModelFile:
    """A worker that unpickles a parser for every task loads its model once."""
    file = open_model(source, False) if isinstance(source, str) else load(source, "the pickled parser", False)
    if file.sha256 != sha256:
        raise ModelError(
            f"the bundled model {source!r} is not the one that was pickled; install the same fastsr"
        )
    return file


def _restore(source: str | bytes, sha256: str, beam: int, threads: int) -> Parser:
    return Parser._of(
        _shared_model(source, sha256), source if isinstance(source, str) else None, beam, threads
    )
