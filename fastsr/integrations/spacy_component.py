"""The spaCy component."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from os.path import exists
from pathlib import Path
from typing import Any, Self

import numpy as np

from fastsr.errors import InputError
from fastsr.extras import require
from fastsr.integrations.spacy_attributes import register, store
from fastsr.integrations.spacy_syntax import annotate, supply_noun_chunks
from fastsr.model.bundled import model_path, open_model
from fastsr.model.file import ModelFile, load
from fastsr.parsing.parser import Parser, runner_of
from fastsr.trees.sentence import Tokens, make_tokens
from fastsr.trees.tree import Tree

_SAVED_MODEL = "model.msgpack"
_STARTS, _UNDECIDED, _CONTINUES = 1, 0, -1  # spaCy's values of SENT_START

_util = require("spacy.util")

register()


class Component:
    """Parses each sentence of a `Doc` from spaCy's tokens and tags."""

    def __init__(
        self, vocab: Any, name: str, model: str, beam: int, retag: bool, annotate: bool | None
    ) -> None:
        register()  # Another library may have taken the names since the import.
        self.vocab, self.name = vocab, name
        self._model, self._beam, self._retag, self._annotate = model, beam, retag, annotate
        self._on_error: Callable[..., Any] = _util.raise_error
        self._loaded: Parser | None = None
        # spacy.load passes the path that was saved, which may be gone, before it calls from_disk.
        if exists(model_path(model)):
            self._use(Parser(model, beam))

    def _use(self, parser: Parser) -> Parser:
        model = runner_of(parser).file.model
        self._annotates = model.is_dependency if self._annotate is None else self._annotate
        if self._annotates and "dependencies" not in model.layers:
            raise InputError('"annotate" needs a model with dependencies; `fastsr models` lists some')
        if self._annotates:
            supply_noun_chunks(self.vocab)
        self._loaded = parser._only("constituents", *("dependencies", "lemmas") * self._annotates)
        return self._loaded

    @property
    def _parser(self) -> Parser:
        return self._loaded or self._use(Parser(self._model, self._beam))

    def __call__(self, doc: Any) -> Any:
        self._parse([doc])
        return doc

    def pipe(self, docs: Iterable[Any], *, batch_size: int = 128) -> Iterator[Any]:
        for batch in _util.minibatch(docs, batch_size):
            yield from self._survivors(batch)

    def _survivors(self, docs: Sequence[Any]) -> Sequence[Any]:
        """Parse some Docs together. One that fails goes to the error handler, and takes no other with it."""
        try:
            self._parse(docs)
        except InputError as error:
            if len(docs) > 1:
                return [kept for doc in docs for kept in self._survivors([doc])]
            self._on_error(self.name, self, docs, error)
            return []
        return docs

    def set_error_handler(self, handler: Callable[..., Any]) -> None:
        self._on_error = handler

    def get_error_handler(self) -> Callable[..., Any]:
        return self._on_error

    def _parse(self, docs: Sequence[Any]) -> None:
        parser, sentences = self._parser, [(doc, self._sentences(doc)) for doc in docs if len(doc)]
        tokens = (self._tokens(span) for _, spans in sentences for span in spans)
        parses = parser.parse_many(tokens, retag=self._retag)
        for doc, spans in sentences:
            trees = list(islice(parses, len(spans)))
            if isinstance(trees[0], Tree):
                store(doc, zip(spans, trees, strict=True))
                trees = [tree.dependencies for tree in trees]
            if self._annotates:
                annotate(doc, trees, overwrite=self._retag)

    def _tokens(self, span: Any) -> Tokens:
        words, tags = [token.text for token in span], _column(token.tag_ for token in span)
        if not self._annotates:
            return make_tokens(words, tags)
        tokens = make_tokens(words, _column(token.pos_ for token in span))
        tokens.xpos = tags or (tokens.tags and [None] * len(words))  # so that UPOS is never taken for a tag
        return tokens

    def _sentences(self, doc: Any) -> list[Any]:
        """Settle the tokens that no earlier step did, by fastsr's boundaries where those fall between two."""
        starts = doc.to_array("SENT_START").view(np.int64)
        starts[0] = _STARTS
        if _UNDECIDED in starts or len(doc) == 1:
            offsets, ours = doc.to_array("IDX").tolist(), np.full(len(doc), _CONTINUES)
            for sentence in islice(runner_of(self._parser).tokenizer.stream([doc.text]), 1, None):
                assert sentence.spans is not None
                offset = sentence.base + memoryview(sentence.spans).cast("i")[0]
                token = bisect_left(offsets, offset)
                if token < len(doc) and offsets[token] == offset:
                    ours[token] = _STARTS
            starts = np.where(starts == _UNDECIDED, ours, starts)
            doc.from_array(["SENT_START"], starts.view(np.uint64))  # Token by token takes quadratic time.
        return list(doc.sents)

    # A saved pipeline holds its model, so it parses the same on another machine and under a later release.

    def _restore(self, file: ModelFile) -> Self:
        if self._loaded is None or runner_of(self._loaded).file.sha256 != file.sha256:
            self._use(Parser._of(file, beam=self._beam))
        return self

    def to_bytes(self, *, exclude: Any = ()) -> bytes:
        return bytes(runner_of(self._parser).file.data)

    def from_bytes(self, data: bytes, *, exclude: Any = ()) -> Self:
        return self._restore(load(data, "the serialized pipeline", widen=False))

    def to_disk(self, path: str | PathLike[str], *, exclude: Any = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self._parser.save(Path(path, _SAVED_MODEL))

    def from_disk(self, path: str | PathLike[str], *, exclude: Any = ()) -> Self:
        return self._restore(open_model(Path(path, _SAVED_MODEL), widen=False))


def _column(values: Iterable[str]) -> list[str | None] | None:
    column = [value or None for value in values]
    return column if any(column) else None
