"""The public dependency tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsFloat

from fastsr.trees.conllu_text import conllu_block
from fastsr.trees.sentence import Sentence, Tokens, as_sentence
from fastsr.trees.tokens import copy_column, copy_morph, offsets

if TYPE_CHECKING:
    from fastsr.drawing.picture import Picture

_REPR_WORDS = 12


class DependencyTree:
    """A sentence with a head and a relation for each word. It is immutable: its lists are copies."""

    __slots__ = ("_heads", "_labels", "_score", "_tokens")

    def __init__(
        self, tokens: Tokens, heads: list[int], labels: list[str], score: SupportsFloat | None = None, /
    ) -> None:
        if type(tokens) is not Tokens:
            raise TypeError("a DependencyTree comes from a Parser or fastsr.read")
        self._tokens = tokens
        self._heads = heads
        self._labels = labels
        self._score = score

    @property
    def words(self) -> list[str]:
        """The tokens, as they were given."""
        return list(self._tokens.words)

    @property
    def tags(self) -> list[Any]:
        """Each word's UPOS, or None where it has none."""
        return copy_column(self._tokens.tags, 0, len(self._tokens))

    @property
    def xpos(self) -> list[Any]:
        """Each word's language-specific tag, or None where it has none."""
        return copy_column(self._tokens.xpos, 0, len(self._tokens))

    @property
    def morph(self) -> list[dict[str, str]]:
        """Each word's FEATS."""
        return copy_morph(self._tokens, 0, len(self._tokens))

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Each word's start and end in the input text, or in `" ".join(words)` if words were given."""
        return offsets(self._tokens, 0, len(self._tokens))

    @property
    def heads(self) -> list[int]:
        """Each word's head, counted from 1, with 0 for the root."""
        return list(self._heads)

    @property
    def labels(self) -> list[str]:
        """Each word's relation to its head."""
        return list(self._labels)

    @property
    def score(self) -> float | None:
        """The parse's summed log-probability; None for trees that were read."""
        return None if self._score is None else float(self._score)

    @property
    def sentence(self) -> Sentence:
        """The words, tags and attributes, ready to be parsed."""
        return as_sentence(self._tokens)

    def to_dict(self) -> dict[str, Any]:
        """Describe the tree with flat lists that JSON can hold."""
        return {
            "words": self.words,
            "tags": self.tags,
            "xpos": self.xpos,
            "morph": self.morph,
            "offsets": [list(pair) for pair in self.offsets],
            "heads": self.heads,
            "labels": self.labels,
            "score": self.score,
        }

    def _identity(self) -> tuple[object, ...]:
        return tuple(self._tokens.words), tuple(self.tags), tuple(self._heads), tuple(self._labels)

    def _picture(self) -> Picture:
        from fastsr.drawing.arcs import draw_arcs

        tags = [upos or xpos or "" for upos, xpos in zip(self.tags, self.xpos, strict=True)]
        return draw_arcs(self.words, tags, self._heads, self._labels)

    def _repr_svg_(self) -> str:
        from fastsr.drawing.picture import svg

        return svg(self._picture())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, DependencyTree):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[type[DependencyTree], tuple[Any, ...]]:
        return DependencyTree, (self._tokens, self._heads, self._labels, self.score)

    def __str__(self) -> str:
        return conllu_block(self)[:-1]  # print() supplies the blank line that ends a sentence

    def __repr__(self) -> str:
        arcs = zip(self._tokens.words[:_REPR_WORDS], self._labels, self._heads, strict=False)
        shown = [f"{word}/{label}/{head}" for word, label, head in arcs]
        return f"<DependencyTree {' '.join(shown)}{' ...' if len(self._tokens) > _REPR_WORDS else ''}>"
