"""Reads the phrase table of a tree out of nested nodes or a dict, checking everything on the way."""

from array import array
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

from fastsr.errors import InputError
from fastsr.limits import MAX_LINE_CHARACTERS, MAX_TREE_DEPTH
from fastsr.trees.sentence import Sentence, Tokens, make_tokens

Row = tuple[str, int, int, int]  # a phrase's label, start, end, and head token or -1


def flatten(top: Any, split: Callable[[Any], tuple[str, list[Any]]]) -> tuple[Tokens, list[Row]]:
    """Walk nested nodes, which `split` turns into a label and children. A child that is a str is a word."""
    words: list[str] = []
    tags: list[str] = []
    rows: list[Row] = []
    pending: list[tuple[int, Any]] = [(-1, top)]  # a node to enter, or the row of a phrase to close
    depth = 0
    while pending:
        row, node = pending.pop()
        if row >= 0:
            rows[row] = (rows[row][0], rows[row][1], len(words), -1)
            depth -= 1
            continue
        label, children = split(node)
        if len(children) == 1 and isinstance(children[0], str):
            words.append(children[0])
            tags.append(label)
            continue
        if rows and not children:
            raise InputError(f"the phrase {label!r} has no words")
        depth += 1
        if depth > MAX_TREE_DEPTH:
            raise InputError(f"the tree is more than {MAX_TREE_DEPTH:,} phrases deep")
        pending.append((len(rows), None))
        rows.append((label if rows else label or "ROOT", len(words), -1, -1))
        for child in reversed(children):
            if isinstance(child, str):
                raise InputError(f"the word {child!r} under {label!r} needs a tag of its own, as in (NN cat)")
            pending.append((-1, child))
    return make_tokens(words, tags), rows


def _is_index(value: object) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _place(tokens: Tokens, offsets: Any) -> None:
    """Rebuild the text from the words and their offsets; what lay between words becomes spaces."""
    if not isinstance(offsets, list | tuple) or len(offsets) != len(tokens):
        raise InputError(f"offsets must be a list with a pair for each of the {len(tokens)} words")
    previous = 0
    for i, pair in enumerate(offsets):
        if not (isinstance(pair, list | tuple) and len(pair) == 2 and all(map(_is_index, pair))):
            raise InputError(f"the offsets of word {i} must be two integers, not {pair!r}")
        if not previous <= pair[0] <= pair[1]:
            raise InputError(f"the offsets of word {i} are out of order: {pair!r}")
        previous = pair[0]
    if not offsets:
        return
    base, last = offsets[0][0], max(end for _, end in offsets)
    if last - base > MAX_LINE_CHARACTERS or last >= 1 << 62:
        raise InputError(f"the offsets must lie within {MAX_LINE_CHARACTERS:,} characters of a real text")
    pieces, position = [], base
    for word, (start, end) in zip(tokens.words, offsets, strict=True):
        if start >= position:
            pieces.append(" " * (start - position) + word[: end - start].ljust(end - start))
            position = end
    tokens.text, tokens.base = "".join(pieces), base
    tokens.spans = array("i", [offset - base for pair in offsets for offset in pair]).tobytes()


def _rows(phrases: Any, length: int) -> list[Row]:
    if not isinstance(phrases, list | tuple):
        raise InputError(f"phrases must be a list, not {type(phrases).__name__}")
    if not phrases and length != 1:
        raise InputError("phrases must start with one that spans all the words")
    rows: list[Row] = []
    above: list[int] = []
    for i, phrase in enumerate(phrases):
        if not isinstance(phrase, Mapping) or not isinstance(phrase.get("label"), str):
            raise InputError(f"phrase {i} must be a dict with a string under 'label'")
        start: Any = phrase.get("start")
        end: Any = phrase.get("end")
        head = phrase.get("head")
        if not (_is_index(start) and _is_index(end)):
            raise InputError(f"phrase {i} needs integers under 'start' and 'end'")
        if i == 0 and (start, end) != (0, length):
            raise InputError(f"phrase 0 must span all {length} words, not {start} to {end}")
        if i > 0:
            if not 0 <= start < end <= length:
                raise InputError(f"phrase {i} spans {start} to {end}, which is no part of {length} words")
            while rows[above[-1]][2] <= start:
                above.pop()
            if start < rows[-1][1] or end > rows[above[-1]][2]:
                raise InputError(f"phrase {i} crosses an earlier phrase, or is not in pre-order")
        if head is not None and not (_is_index(head) and start <= head < end):
            raise InputError(f"the head of phrase {i} must be one of its words, not {head!r}")
        if above and phrase.get("parent", above[-1]) != above[-1]:
            raise InputError(f"the parent of phrase {i} is phrase {above[-1]}, not {phrase['parent']!r}")
        if not above and phrase.get("parent") is not None:
            raise InputError("phrase 0 can have no parent")
        above.append(i)
        rows.append((str(phrase["label"]), start, end, -1 if head is None else head))
    return rows


def read_dict(data: Any) -> tuple[Tokens, list[Row], float | None]:
    """Check what `Tree.to_dict` wrote, and return its tokens, phrases and score."""
    if not isinstance(data, Mapping):
        raise InputError(f"expected a dict as Tree.to_dict makes, not {type(data).__name__}")
    for key in ("words", "phrases"):
        if key not in data:
            raise InputError(f"the tree's dict has no {key!r}")
    sentence = Sentence(data["words"], data.get("tags"), data.get("morph"))
    tokens = make_tokens(sentence.words, sentence.tags, sentence.morph if any(sentence.morph or ()) else None)
    if data.get("offsets") is not None:
        _place(tokens, data["offsets"])
    score = data.get("score")
    if score is not None and (isinstance(score, bool) or not isinstance(score, Real)):
        raise InputError(f"score must be a number or None, not {score!r}")
    if isinstance(score, int) and score.bit_length() > 1000:
        raise InputError("score is too large")
    return tokens, _rows(data["phrases"], len(tokens)), None if score is None else float(score)
