"""Parses kept in a spaCy `Doc`, and the attributes of spans and tokens that read them.

A sentence's parse is plain data in an attribute of its first token, with indices that count from there. So it
survives all that keeps spaCy's user data: `DocBin`, `n_process`, `Doc.from_docs` and `Span.as_doc`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from fastsr.errors import InputError
from fastsr.extras import require
from fastsr.trees.sentence import make_tokens
from fastsr.trees.tree import Tree, build_tree, phrase_table

_tokens = require("spacy.tokens")


class _Constituent(NamedTuple):
    top: Tree  # the outermost node with this span, under the root if there is one
    offset: int  # of its sentence in the document


class _Index(NamedTuple):
    length: int  # of the document, which changes if it is retokenized
    constituents: dict[tuple[int, int], _Constituent]


_indexes: WeakKeyDictionary[Any, _Index] = WeakKeyDictionary()


def _phrases(tree: Tree) -> list[tuple[str, int, int, int]]:
    """Stretch the top phrases over white space at the edges, so that the sentence is one of them."""
    root, *phrases = phrase_table(tree)
    visible = [i for i, word in enumerate(tree.words) if word.strip()]
    for i, (label, start, end, head) in enumerate(phrases):
        if (start, end) != (visible[0], visible[-1] + 1):
            break
        phrases[i] = (label, 0, tree.end, head)
    return [root, *phrases]


def store(doc: Any, parses: Iterable[tuple[Any, Tree]]) -> None:
    """Keep the tree of each sentence."""
    _indexes.pop(doc, None)
    for span, tree in parses:
        span[0]._.fastsr_parse = (span.end_char - span.start_char, tree.tags, _phrases(tree))


def _index(doc: Any) -> _Index:
    constituents: dict[tuple[int, int], _Constituent] = {}
    offset = 0
    while offset < len(doc):
        if (parse := doc[offset]._.fastsr_parse) is None:
            offset += 1
            continue
        characters, tags, phrases = parse
        span = doc[offset : offset + len(tags)]
        if len(span) != len(tags) or span.end_char - span.start_char != characters:
            raise InputError(
                "the tokens have changed since the parse; put fastsr after any step that merges them"
            )
        root = build_tree(make_tokens([token.text for token in span], list(tags)), map(tuple, phrases))
        below = root.children
        for node in (below[0] if len(below) == 1 else root).subtrees():
            constituents.setdefault((offset + node.start, offset + node.end), _Constituent(node, offset))
        offset += len(tags)
    if not constituents:
        raise InputError(
            'this Doc has no parse: it needs nlp.add_pipe("fastsr"), and a DocBin needs store_user_data=True'
        )
    return _Index(len(doc), constituents)


def _find(span: Any) -> _Constituent:
    index = _indexes.get(span.doc)
    if index is None or index.length != len(span.doc):
        index = _indexes[span.doc] = _index(span.doc)
    if (span.start, span.end) not in index.constituents:
        raise InputError(f"the span {span[:20].text!r} ({span.start}, {span.end}) is not a constituent")
    return index.constituents[span.start, span.end]


def _chain(node: Tree) -> tuple[list[Tree], list[Tree]]:
    """Return the phrases with this node's span, from it downwards, and the children of the last."""
    chain = []
    while not node.is_leaf:
        chain.append(node)
        if len(children := node.children) > 1:
            return chain, children
        node = children[0]
    return chain, []


def labels(span: Any) -> tuple[str, ...]:
    return tuple(node.label for node in _chain(_find(span).top)[0] if node.parent is not None)


def parse_string(span: Any) -> str:
    return str(_find(span).top)


def children(span: Any) -> Iterator[Any]:
    top, offset = _find(span)
    return (span.doc[offset + node.start : offset + node.end] for node in _chain(top)[1])


def constituents(span: Any) -> Iterator[Any]:
    top, offset = _find(span)
    extents = dict.fromkeys((node.start, node.end) for node in top.subtrees())
    return (span.doc[offset + start : offset + end] for start, end in extents)


def parent(span: Any) -> Any:
    top, offset = _find(span)
    above = top.parent
    if above is None or (above.start, above.end) == (top.start, top.end):
        return None
    return span.doc[offset + above.start : offset + above.end]


def _of_token(getter: Callable[[Any], Any], token: Any) -> Any:
    return getter(token.doc[token.i : token.i + 1])


def register() -> None:
    """Claim the attributes, in place of any of the same names. The getters pickle, for `n_process`."""
    _tokens.Token.set_extension("fastsr_parse", default=None, force=True)
    for getter in (labels, parse_string, children, constituents, parent):
        _tokens.Span.set_extension(getter.__name__, getter=getter, force=True)
    for getter in (labels, parse_string, parent):
        _tokens.Token.set_extension(getter.__name__, getter=partial(_of_token, getter), force=True)
