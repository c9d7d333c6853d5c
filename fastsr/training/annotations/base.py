"""The interface between a layer of annotation and the one training loop."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from fastsr.model.model import Design, Vocabularies
from fastsr.model.presets import Recipe
from fastsr.model.systems import Labels
from fastsr.training.supertags import Views
from fastsr.training.treebank import Example
from fastsr.trees.sentence import Tokens
from fastsr.trees.tree import tokens_of

Value = TypeVar("Value", bound=Hashable)
Pairs = list[tuple[Any, Any]]  # of a gold tree, and its parse or its tagged sentence


class Needs(NamedTuple):
    """What a run has settled before it reads the layers."""

    xpos_are_tags: bool = False  # CoNLL-U's XPOS are the tags of the constituency trees
    supertag_stride: int = 0  # One sentence in so many gets supertags, or none does.


class Recipes(NamedTuple):
    alone: Recipe
    over_encoder: Recipe


class Tally(Generic[Value]):
    """Numbers values as they come, and counts them."""

    def __init__(self) -> None:
        self.numbers: dict[Value, int] = {}
        self._counts: Counter[int] = Counter()

    def add(self, values: Iterable[Value]) -> list[int]:
        numbers = self.numbers
        found = [numbers.setdefault(value, len(numbers)) for value in values]
        self._counts.update(found)
        return found

    def counts(self) -> Counter[Value]:
        return Counter({value: self._counts[number] for value, number in self.numbers.items()})


def accuracy(pairs: Pairs, names: Sequence[str]) -> float | None:
    """Return the percentage of words that are right in all of these columns that gold has."""
    right = total = 0
    for gold, guess in pairs:
        truth, found = tokens_of(gold), guess if isinstance(guess, Tokens) else tokens_of(guess)
        given = [name for name in names if any(value is not None for value in getattr(truth, name) or ())]
        empty: list[Any] = [{}] * len(truth)
        rows = (
            zip(*(getattr(tokens, name) or empty for name in given), strict=True) for tokens in (truth, found)
        )
        for one, other in zip(*rows, strict=True):
            if any(value is not None for value in one):
                right, total = right + (one == other), total + 1
    return 100 * right / total if total else None


class Annotation(ABC):
    """Reads one layer in two passes, since its actions are not known until every sentence is counted."""

    carriers: ClassVar[tuple[str, ...]]  # the kinds of tree that can have this layer
    signs: ClassVar[frozenset[str]] = frozenset()  # in `Treebank.has`; trees and their tags need none
    recipes: ClassVar[Recipes]  # of a layer that the presets have none for

    def __init__(self, needs: Needs) -> None:
        self.needs = needs
        self.views: Views = ()  # the supertags of the sentence that was last read, if it has any
        self._sentences = 0

    def wants_views(self) -> bool:
        """Start on a sentence, and say whether it is to have supertags."""
        self.views, self._sentences = (), self._sentences + 1
        return bool(self.needs.supertag_stride) and self._sentences % self.needs.supertag_stride == 0

    @abstractmethod
    def read(self, example: Example, has: set[str]) -> Any:
        """Count a sentence's labels, and return them as plain data, or None if it lacks this layer.

        `has` is that of its treebank.
        """

    @abstractmethod
    def labels(self, old: Design | None) -> Labels:
        """Return what the stage's transition system is built from, keeping all that an older stage had."""

    @abstractmethod
    def decoder(self, design: Design) -> Callable[[Any], Any]:
        """Return a function from what `read` gave to what the system's oracle encodes."""

    @staticmethod
    @abstractmethod
    def score(pairs: Pairs, params: str) -> float | None:
        """Return a percentage, or None if gold has no such labels. `params` are those of `evaluate`."""

    def vocabularies(self, labels: Labels) -> Vocabularies:
        """List the values of the fields that the system itself reads."""
        return {}

    def note(self) -> str:
        """Say what had to be done to the treebank, if anything."""
        return ""
