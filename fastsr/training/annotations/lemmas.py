"""Lemmas, as the edits that make them from their words, and a dictionary of those that follow no pattern."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from fastsr.engine.features.spelling import count_spellings
from fastsr.engine.systems.lemmas import CASES, LONGEST_WORD, edit_order, edited
from fastsr.model.model import Design, Vocabularies
from fastsr.model.presets import Recipe, reads
from fastsr.model.systems import Labels
from fastsr.text.morphemes import Morphemes
from fastsr.training.annotations.base import Annotation, Needs, Pairs, Recipes, Tally, accuracy
from fastsr.training.morphemes import find_mark, parts, train_morphemes
from fastsr.training.treebank import Example
from fastsr.trees.tree import tokens_of

Edit = tuple[str, ...]  # a case, an old and a new beginning, and an old and a new ending

_UNCHANGED: Edit = ("same", "", "", "", "")
_MOST_EDITS = 1500
_LEAST_TOKENS = 5  # for an edit that serves one word alone
_MOST_KNOWN = 40_000  # A corpus with more lemmas teaches the network enough, and their list would be large.

_RECIPE = Recipe(
    templates=(*reads("q0", "lower shape suffix2 suffix4 ending beginning tag xpos morph"), "q0-1:tag"),
    hidden=64,
    widths={"shape": 8, "beginning": 8, "ending": 24, "lower": 24},
    learning_rate=0.005,
    input_dropout=0.15,
    word_dropout=1.0,
    patience=2,
    max_epochs=15,
)

_OVER_ENCODER = replace(
    _RECIPE,
    templates=reads("q0", "context ending beginning tag xpos morph"),
    learning_rate=0.003,
    dropout=0.1,
)


def find_edit(word: str, lemma: str) -> Edit | None:
    """Keep the longest stretch that a word shares with its lemma in any case. None if no edit would do."""
    if lemma in (word.lower(), word):
        return ("lower", "", "", "", "") if lemma == word.lower() else _UNCHANGED
    spellings = list(count_spellings({word: 1}, "lower"))  # Legality is judged on this spelling.
    if max(len(word), len(lemma)) > LONGEST_WORD or [len(spelling) for spelling in spellings] != [len(word)]:
        return None
    matches = {
        case: SequenceMatcher(None, change(word), lemma, autojunk=False).find_longest_match()
        for case, change in CASES.items()
    }
    case = max(matches, key=lambda case: matches[case].size)
    start, place, size = matches[case]
    if size < 2 and (start or place):  # A stray letter in common is no stem.
        case, start, place, size = "lower", 0, 0, 0
    edit = case, spellings[0][:start], lemma[:place], spellings[0][start + size :], lemma[place + size :]
    return edit if edited(word, edit) == lemma else None


class LemmaEdits(Annotation):
    carriers = ("dependencies", "constituents")
    signs = frozenset({"upos.lemmas", "tags.lemmas"})
    recipes = Recipes(_RECIPE, _OVER_ENCODER)

    def __init__(self, needs: Needs) -> None:
        super().__init__(needs)
        self.entries: Tally[tuple[str, str, str | None]] = Tally()  # word, tag, lemma
        self._edits: dict[str | None, list[Edit | None]] = {}

    def read(self, example: Example, has: set[str]) -> Any:
        for tree in (example.arcs, example.tree):
            if tree is not None and any((tokens := tokens_of(tree)).lemmas or ()):
                tags = [tag or "" for tag in tokens.tags or [""] * len(tokens)]
                return self.entries.add(zip(tokens.words, tags, tokens.lemmas or (), strict=True))
        return None

    def edits(self, mark: str | None) -> list[Edit | None]:
        """Per entry. They make the lemma without any marks between its parts."""
        if mark not in self._edits:
            shared: dict[Edit | None, Edit | None] = {}
            found = (
                find_edit(word, "".join(parts(lemma, mark))) if lemma else None
                for word, _, lemma in self.entries.numbers
            )
            self._edits[mark] = [shared.setdefault(edit, edit) for edit in found]
        return self._edits[mark]

    def _morphemes(self, old: Design | None) -> Any:
        if old is not None:  # Its edits were learned with the marks, or without.
            return old.labels.get("morphemes")
        entries = self.entries.numbers
        mark = find_mark(entries)
        return mark and train_morphemes([(lemma, tag) for _, tag, lemma in entries if lemma], mark)

    def labels(self, old: Design | None) -> Labels:
        counts, morphemes = self.entries.counts(), self._morphemes(old)
        mark, splitter = morphemes and morphemes["mark"], Morphemes.of(morphemes)
        edits = self.edits(mark)
        kinds, tokens = Counter(filter(None, edits)), Counter[Edit | None]()
        for edit, n in zip(edits, counts.values(), strict=True):
            tokens[edit] += n
        common = [edit for edit, n in kinds.items() if n > 1 or tokens[edit] >= _LEAST_TOKENS]
        kept = {_UNCHANGED, *sorted(common, key=lambda edit: -tokens[edit])[:_MOST_EDITS]}
        kept.update(map(tuple, old.labels["edits"] if old else ()))

        exceptions = defaultdict(
            dict, {word: dict(lemmas) for word, lemmas in old.labels["exceptions"].items()} if old else {}
        )
        decided = set()
        for (word, tag, lemma), _ in counts.most_common():
            if lemma and (word, tag) not in decided:
                decided.add((word, tag))
                mismarked = splitter and splitter.marked("".join(parts(lemma, mark)), tag) != lemma
                if mismarked or edits[self.entries.numbers[word, tag, lemma]] not in kept:
                    exceptions[word][tag] = lemma
                elif word in exceptions:
                    exceptions[word].pop(tag, None)
        ordered = sorted(kept, key=edit_order)
        more = {"morphemes": morphemes, "known": self._known(edits, ordered, old)}
        labels = {"edits": list(map(list, ordered)), "exceptions": dict(exceptions)}
        return labels | {name: value for name, value in more.items() if value}

    def _known(self, edits: list[Edit | None], kept: list[Edit], old: Design | None) -> dict[str, Any]:
        """List each tag's lemmas and edits, the commonest first. A model that had no lists gets none."""
        counts, action = self.entries.counts(), {edit: i for i, edit in enumerate(kept)}
        lemmas: defaultdict[str, Counter[str]] = defaultdict(Counter)
        actions: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for edit, ((_, tag, lemma), n) in zip(edits, counts.items(), strict=True):
            if lemma:
                lemmas[tag][lemma] += n
                if edit is not None and edit in action:
                    actions[tag][action[edit]] += 1
        if old is not None:
            if "known" not in old.labels:
                return {}
            for tag, seen in old.labels["known"].items():
                lemmas[tag].update(seen["lemmas"])
                actions[tag].update(action[tuple(old.labels["edits"][i])] for i in seen["edits"])
        if sum(map(len, lemmas.values())) > _MOST_KNOWN:
            return {}
        return {
            tag: {
                "lemmas": [lemma for lemma, _ in lemmas[tag].most_common()],
                "edits": [number for number, _ in actions[tag].most_common()],
            }
            for tag in lemmas
        }

    def vocabularies(self, labels: Labels) -> Vocabularies:
        return {
            field: sorted({edit[part] for edit in labels["edits"]} - {""})
            for field, part in (("beginning", 1), ("ending", 3))
        }

    def decoder(self, design: Design) -> Callable[[Any], Any]:
        action: dict[Edit | None, int] = {tuple(edit): i for i, edit in enumerate(design.labels["edits"])}
        morphemes = design.labels.get("morphemes")
        actions = [action.get(edit, -1) for edit in self.edits(morphemes and morphemes["mark"])]
        return lambda numbers: [actions[number] for number in numbers]

    @staticmethod
    def score(pairs: Pairs, params: str) -> float | None:
        return accuracy(pairs, ("lemmas",))
