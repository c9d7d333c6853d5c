"""Head rules: the file format, how a rule picks a child, and rules induced from a treebank."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import NamedTuple

from fastsr.errors import InputError

DIRECTIONS = ("left", "right", "left-any", "right-any", "first", "last")
_TAG_WEIGHT = 2  # in induced rules: a word is likelier to head a phrase than another phrase is


class Child(NamedTuple):
    label: str
    is_leaf: bool
    is_punctuation: bool


class Rule(NamedTuple):
    direction: str
    labels: tuple[str, ...]

    @property
    def side(self) -> str:
        """The side that the rule starts from."""
        return "left" if self.direction in ("left", "left-any", "first") else "right"

    def order(self, count: int) -> Sequence[int]:
        """Return the positions that the rule looks at, in the order it does."""
        order = range(count) if self.side == "left" else range(count)[::-1]
        return order[:1] if self.direction in ("first", "last") else order

    def match(self, children: Sequence[Child]) -> int | None:
        order = self.order(len(children))
        if not self.labels:
            return next((i for i in order if not children[i].is_punctuation), None)
        groups = [self.labels] if self.direction.endswith("-any") else [(label,) for label in self.labels]
        for group in groups:
            prefixes = tuple(label[:-1] for label in group if len(label) > 1 and label.endswith("*"))
            for i in order:
                if children[i].label in group or children[i].label.startswith(prefixes):
                    return i
        return None


@dataclass(frozen=True)
class HeadRules:
    """Each parent label's rules, tried in order; those under "*" serve the labels that have none."""

    name: str
    rules: dict[str, list[Rule]]
    conjunctions: frozenset[str] = field(default=frozenset())
    shun_punctuation: bool = False
    path: str | None = None

    def child_labels(self) -> set[str]:
        return {label for group in self.rules.values() for rule in group for label in rule.labels}

    def head_child(self, parent: str, children: Sequence[Child]) -> int:
        """Return the position of the head among a phrase's children."""
        if self.shun_punctuation and len({child.is_punctuation for child in children}) == 2:
            kept = [i for i, child in enumerate(children) if not child.is_punctuation]
            return kept[self.head_child(parent, [children[i] for i in kept])]
        rules = self.rules.get(parent) or self.rules.get("*") or [Rule("left", ())]
        fallback = Rule(rules[0].side, ())
        for rule in (*rules, fallback):
            head = rule.match(children)
            if head is not None:
                return self._first_conjunct(children, head)
        return fallback.order(len(children))[0]

    def _first_conjunct(self, children: Sequence[Child], head: int) -> int:
        """In "a and b", move the head from b to a."""
        if head >= 2 and children[head - 1].label in self.conjunctions:
            return next((i for i in range(head - 2, -1, -1) if not children[i].is_punctuation), head)
        return head


def parse_rules(lines: Iterable[str], path: str | None = None) -> HeadRules:
    """Read a rule file, whose lines are `PARENT DIRECTION CHILD...`. docs/heads.md has the format."""
    rules: dict[str, list[Rule]] = defaultdict(list)
    conjunctions: set[str] = set()
    for number, line in enumerate(lines, 1):
        fields = line.split()
        if not fields or fields[0].startswith("#"):  # only whole lines, since # is a Penn tag
            continue
        direction = fields[1].lower() if len(fields) > 1 else ""
        if direction in DIRECTIONS:
            for parent in filter(None, fields[0].split(",")):
                rules[parent].append(Rule(direction, tuple(fields[2:])))
        elif fields[0] == "coordination":
            conjunctions.update(fields[1:])
        else:
            found = f"not {fields[1]!r}" if direction else "but it is missing"
            raise InputError(
                f"a head rule is PARENT DIRECTION CHILD..., and the direction is one of "
                f"{', '.join(DIRECTIONS)}, {found}",
                path,
                number,
            )
    if not rules:
        raise InputError("the file has no head rules", path)
    # The name is saved in the model, whose bytes must not depend on where a file lay.
    return HeadRules("the given rules", dict(rules), frozenset(conjunctions), path=path)


def collins_rules() -> HeadRules:
    parsed = parse_rules(files("fastsr.trees").joinpath("collins.rules").read_text("utf-8").splitlines())
    return HeadRules("Collins' rules", parsed.rules, parsed.conjunctions)


def induce_rules(productions: Counter[tuple[str, tuple[Child, ...]]]) -> HeadRules:
    """Rank each parent's children by how often they occur exactly once in it, as a head does.

    Each label is ranked on the phrases that no earlier label has claimed, so that alternative heads
    (noun, pronoun, name) come before the modifiers that merely accompany the commonest one.
    """
    unclaimed: dict[str, list[tuple[Counter[Child], int]]] = defaultdict(list)
    for (parent, children), count in productions.items():
        if content := Counter(child for child in children if not child.is_punctuation):
            unclaimed[parent].append((content, count))
    rules = {}
    for parent, phrases in unclaimed.items():
        votes: Counter[str] = Counter()
        holders: dict[str, list[int]] = defaultdict(list)
        ballots = []
        for i, (content, count) in enumerate(phrases):
            ballot: Counter[str] = Counter()
            for child, times in content.items():
                holders[child.label].append(i)
                ballot[child.label] += (
                    count * (_TAG_WEIGHT if child.is_leaf else 1) * (4 if times == 1 else 1)
                )
            ballots.append(ballot)
            votes.update(ballot)
        ranking = []
        while votes:
            best = min(votes, key=lambda label: (-votes[label], label))
            ranking.append(best)
            for i in holders[best]:
                votes.subtract(ballots[i])
                ballots[i] = Counter()
            votes = +votes
        rules[parent] = [Rule("left", tuple(ranking))]
    return HeadRules("rules induced from the treebank", rules, shun_punctuation=True)
