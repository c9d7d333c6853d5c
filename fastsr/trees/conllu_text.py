"""Writes a dependency tree as CoNLL-U."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING
from unicodedata import normalize

from fastsr.trees.tokens import copy_column

if TYPE_CHECKING:
    from fastsr.trees.dependency import DependencyTree


def parse_feats(field: str) -> dict[str, str]:
    """Read a FEATS field. A CoNLL-X value without a name is an attribute with an empty value."""
    if field == "_":
        return {}
    return {name: value for name, _, value in (item.partition("=") for item in field.split("|") if item)}


@lru_cache(maxsize=4096)
def _symbol(tag: str | None) -> str:
    """Spell a tag or relation, which may hold no white space."""
    return "_".join((tag or "").split()) or "_"


@lru_cache(maxsize=4096)
def _feats(attributes: tuple[tuple[str, str], ...]) -> str:
    items = [f"{name}={value}" if value else name for name, value in attributes]
    return "_".join("|".join(sorted(items, key=str.lower)).split()) or "_"


def _updated_lines(tree: DependencyTree) -> list[str]:
    """Return the lines that the sentence was read from, with only the predicted fields changed."""
    tokens = tree._tokens
    tags, xpos, morph = tokens.tags, tokens.xpos, tokens.morph
    lines, i = [], 0
    for line in tokens.conllu:
        fields = line.split("\t")
        if not fields[0].isdigit():  # a comment, a multiword token or an empty node
            lines.append(line)
            continue
        fields += ["_"] * (10 - len(fields))
        if tags is not None and tags[i] != fields[3]:
            fields[3] = _symbol(tags[i])
        if xpos is not None and xpos[i] != fields[4]:
            fields[4] = _symbol(xpos[i])
        attributes = {} if morph is None else morph[i]
        feats = _feats(tuple(attributes.items())) if attributes else "_"
        if feats != fields[5] and attributes != parse_feats(fields[5]):
            fields[5] = feats
        if tree._labels[i] != fields[7]:
            fields[7] = _symbol(tree._labels[i])
        fields[6] = str(tree._heads[i])
        lines.append("\t".join(fields))
        i += 1
    return lines


def _new_lines(tree: DependencyTree, sent_id: int | str | None) -> list[str]:
    tokens = tree._tokens
    length = len(tokens)
    tags, xpos = copy_column(tokens.tags, 0, length), copy_column(tokens.xpos, 0, length)
    morph, heads, labels = tokens.morph, tree._heads, tree._labels
    spans = memoryview(tokens.spans or b"").cast("i")
    last = len(spans) // 2 - 1
    text, lines = [], []
    for i, word in enumerate(tokens.words):
        # The format allows only single spaces inside a form, and only composed characters.
        form = normalize("NFC", " ".join(word.split())) or "_"
        joined = i < last and spans[2 * i + 1] >= spans[2 * i + 2]
        feats = _feats(tuple(morph[i].items())) if morph and morph[i] else "_"
        text.append(form if joined else form + " ")
        lines.append(
            f"{i + 1}\t{form}\t_\t{_symbol(tags[i])}\t{_symbol(xpos[i])}\t{feats}\t{heads[i]}"
            f"\t{_symbol(labels[i])}\t_\t{'SpaceAfter=No' if joined else '_'}"
        )
    comments = [] if sent_id is None else [f"# sent_id = {sent_id}"]
    return [*comments, f"# text = {''.join(text)[:-1]}", *lines]


def conllu_block(tree: DependencyTree, sent_id: int | str | None = None) -> str:
    """Write a sentence and the blank line that ends it. The format has no empty sentence: that gives "".

    `sent_id` is used only for a sentence that did not come from CoNLL-U.
    """
    if tree._tokens.conllu is not None:
        lines = _updated_lines(tree)
    else:
        lines = _new_lines(tree, sent_id) if tree._tokens.words else []
    return "\n".join(lines) + "\n\n" if lines else ""
