"""From files and folders of any format to a lazy stream of documents."""

from __future__ import annotations

import os
import re
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from fastsr.errors import InputError
from fastsr.files.decoding import DAMAGE, compose, tidy
from fastsr.files.files import (
    FilePath,
    OnWait,
    folder_files,
    input_name,
    is_terminal,
    lines_with_ends,
    read_verbatim,
    split_lines,
)
from fastsr.formats.conllu import read_conllu_trees_or_words
from fastsr.formats.detection import detect_input, file_ending, is_html, is_tbk, refuse_foreign, take_sample
from fastsr.formats.json_lines import is_tree_record, json_values, record_trees
from fastsr.formats.reading import (
    SENTENCE_FORMATS,
    TREEBANK_FORMATS,
    check_format,
    running_text,
    sentences_in,
    trees_in,
)
from fastsr.formats.records import RECORD_FORMATS, Fields, Record, read_csv, read_jsonl, read_parquet
from fastsr.trees.sentence import Tokens
from fastsr.trees.tokens import cut_to_fit
from fastsr.trees.tree import tokens_of

if TYPE_CHECKING:
    from fastsr.text import Tokenizer

INPUT_FORMATS = (*SENTENCE_FORMATS, *RECORD_FORMATS)

_UNSAMPLED = ("text", "paragraphs", "lines", "tokens", "tagged", "csv")
_NEWDOC = re.compile(r"#\s*newdoc\b(?:\s+id\s*=\s*(.*\S))?")
_UNDECODABLE = "some bytes are not text in this encoding; give the file's own, for example --encoding cp1252"


class Source(NamedTuple):
    """A file to read."""

    path: FilePath
    name: str | None = None  # its id, which the only input of a run does without
    in_folder: bool = False


class RawDocument(NamedTuple):
    """A document's sentences, which must be used up before the next document is asked for."""

    id: str | int | None
    content: Iterable[Any]  # Tokens; errors, if reading goes on; trees, if they are kept


def find_sources(paths: Iterable[FilePath | Source]) -> list[Source]:
    """Put a folder's files in its place."""
    paths, sources = list(paths), []
    for path in paths:
        if isinstance(path, Source):
            sources.append(path)
        elif (name := input_name(path)) and path != "-" and os.path.isdir(path):
            files = [Source(file, file, True) for file in folder_files(name)]
            if not files:
                warnings.warn(f"{name}: the folder has no files", stacklevel=2)
            sources += files
        else:
            sources.append(Source(path, os.fsdecode(path) if len(paths) > 1 else None))
    return sources


def _damage(tokens: Tokens) -> InputError | None:
    """Return the error of a sentence that had bytes which are not text."""
    values = [value for attributes in tokens.morph or () for value in attributes.values()]
    parts = chain(tokens.conllu or (), [tokens.text], tokens.words, tokens.tags or (), values)
    if DAMAGE not in "".join(filter(None, parts)):
        return None
    source = "\n".join(tokens.conllu) if tokens.conllu else tokens.text or ""
    line = (tokens.line or 1) + source.count("\n", 0, max(source.find(DAMAGE), 0))
    return InputError(_UNDECODABLE, tokens.path, line)


def _by_newdoc(items: Iterable[Any], name: str | None) -> Iterator[RawDocument]:
    """Divide CoNLL-U at its `# newdoc` comments. One without an id is known by its number."""
    number, id = 0, name

    def document(item: Any) -> tuple[int, str | int | None]:
        nonlocal number, id
        for line in (item if isinstance(item, Tokens) else tokens_of(item)).conllu:
            if line[0] != "#":
                break
            if match := _NEWDOC.match(line):
                number += 1
                id = match[1] or (f"{name}:{number}" if name else str(number))
        return number, id

    return (RawDocument(key[1], group) for key, group in groupby(items, document))


@dataclass
class Reader:
    """Reads the inputs of one run.

    With `keep_going`, a bad sentence, a bad record or a folder's bad file is yielded as its error, and
    reading goes on. Any other fault of a whole file is raised all the same.
    """

    tokenizer: Callable[[], Tokenizer]  # called only once there is something to parse
    format: str | None = None
    encoding: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    keep_going: bool = False
    keep_trees: bool = False  # whether a file of trees gives them, and not their words
    longest: int | None = None  # in tokens, to which the sentences of running text are cut
    on_wait: OnWait | None = None  # called before any read that would block

    def documents(self, paths: Iterable[FilePath | Source]) -> Iterator[RawDocument]:
        check_format(self.format, INPUT_FORMATS)
        for source in find_sources(paths):
            forgiven = self.keep_going and source.in_folder
            try:
                for document in self._documents(source):
                    yield document._replace(content=_until_error(document.content)) if forgiven else document
            except InputError as error:
                if not forgiven:
                    raise
                yield RawDocument(source.name, [error])

    def _documents(self, source: Source) -> Iterator[RawDocument]:
        name, format = input_name(source.path), self.format
        fields = Fields(self.text_field or "text", self.id_field)
        if format == "parquet" or (format is None and file_ending(name) in ("parquet", "pq")):
            return self._records(read_parquet(source.path, fields), source, ())
        if format is None and is_terminal(source.path):
            format = "lines"
        damage: deque[InputError] = deque(maxlen=1)  # It is sought only once the decoder has met some.
        chunks = read_verbatim(
            source.path, self.encoding, self.on_wait, damage.append if self.keep_going else None
        )
        sample = ""
        if format not in _UNSAMPLED:
            sample, chunks = take_sample(chunks)
            sample = "".join(tidy([sample]))
            refuse_foreign(sample, name)
        format = format or self._detect(sample, source, fields)
        if format == "csv":
            return self._records(read_csv(lines_with_ends(chunks, name), name, fields), source, damage)
        if format == "jsonl":
            return self._json(lines_with_ends(chunks, name), source, fields, damage)
        chunks = tidy(chunks)
        if self.keep_trees and format == "conllu":
            return _by_newdoc(read_conllu_trees_or_words(split_lines(chunks, name), name), source.name)
        if self.keep_trees and (format in TREEBANK_FORMATS or (format == "columns" and is_tbk(sample))):
            return iter([RawDocument(source.name, trees_in(chunks, name, format.replace("columns", "tbk")))])
        sentences = sentences_in(chunks, sample, name, format, self.tokenizer(), self.keep_going)
        if self.longest is not None and format in ("text", "paragraphs"):
            sentences = cut_to_fit(sentences, self.longest)
        return iter([RawDocument(source.name, self._checked(sentences, damage))])

    def _detect(self, sample: str, source: Source, fields: Fields) -> str:
        name = input_name(source.path)
        format = detect_input(sample, name, fields) or "text"
        if format not in RECORD_FORMATS and source.name is None and (self.text_field or self.id_field):
            raise InputError(
                "--text-field and --id-field are for records; give --from jsonl, csv or parquet", name
            )
        if format == "text" and is_html(sample, name):
            advice = "extract its text first, or give --from text"
            warnings.warn(
                f"{name}: this is HTML, and its markup will be parsed as words; {advice}", stacklevel=2
            )
        return format

    def _checked(
        self, sentences: Iterable[Tokens | InputError], damage: Iterable[InputError]
    ) -> Iterator[Tokens | InputError]:
        for sentence in sentences:
            if isinstance(sentence, InputError):
                if not self.keep_going:
                    raise sentence
            elif damage:
                sentence = _damage(sentence) or sentence
            yield sentence

    def _records(
        self, records: Iterable[Record | InputError], source: Source, damage: Iterable[InputError]
    ) -> Iterator[RawDocument]:
        name = input_name(source.path)
        for number, record in enumerate(records, 1):
            id: str | int = number if source.name is None else f"{source.name}:{number}"
            if not isinstance(record, InputError):
                if damage and DAMAGE in f"{record.id}{record.text}":
                    record = InputError(_UNDECODABLE, name, record.line)
                else:
                    sentences = self._checked(self._sentences(record, name), ())
                    yield RawDocument(id if record.id is None else record.id, sentences)
                    continue
            if not self.keep_going:
                raise record
            yield RawDocument(id, [record])

    def _sentences(self, record: Record, name: str) -> Iterator[Tokens | InputError]:
        sentences = running_text([record.text], name, self.tokenizer())
        decomposed = compose(record.text) != record.text
        for tokens in sentences if self.longest is None else cut_to_fit(sentences, self.longest):
            tokens.line = record.line
            if decomposed and isinstance(tokens, Tokens):  # Composing the text would move the offsets.
                tokens.words[:] = map(compose, tokens.words)
            yield tokens

    def _json(
        self, lines: Iterator[str], source: Source, fields: Fields, damage: Iterable[InputError]
    ) -> Iterator[RawDocument]:
        name = input_name(source.path)
        values = json_values(lines, name)
        first = next(values, None)
        if first is None:
            return
        values = chain([first], values)
        if isinstance(first[1], InputError) or fields.text in first[1] or not is_tree_record(first[1]):
            yield from self._records(read_jsonl(values, name, fields), source, damage)
            return
        for id, group in groupby(
            values, lambda pair: pair[1].get("doc") if isinstance(pair[1], dict) else None
        ):
            trees = (tree for number, value in group for tree in record_trees(value, name, number)[:1])
            yield RawDocument(
                source.name if id is None else id, trees if self.keep_trees else map(tokens_of, trees)
            )


def _until_error(content: Iterable[Any]) -> Iterator[Any]:
    try:
        yield from content
    except InputError as error:
        yield error


def read_sentences(
    path: FilePath, format: str | None = None, *, tokenizer: Tokenizer, **options: Any
) -> Iterator[Tokens | InputError]:
    """Yield the sentences of all the documents in a file or folder. The options are those of `Reader`."""
    for document in Reader(lambda: tokenizer, format, **options).documents([path]):
        yield from document.content
