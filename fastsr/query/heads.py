"""Which child heads a phrase, by Collins' rules, which are also Tregex's default."""

from functools import cache

from fastsr.trees.head_rules import Child, HeadRules, Rule, collins_rules
from fastsr.trees.labels import parse_label

PUNCTUATION = frozenset([".", ",", ":", "``", "''", '"', "-LRB-", "-RRB-", "HYPH", "NFP", "_SP"])
# Penn labels that no rule mentions.
_UNRULED = frozenset(["ROOT", "TOP", "EDITED", "PRP$", "PDT", "UH", "ADD", "AFX", "GW", "XX", "#"])


@cache
def _rules() -> tuple[HeadRules, frozenset[str]]:
    rules = collins_rules()
    return rules, PUNCTUATION.union(_UNRULED, rules.child_labels(), rules.rules)


def head_claim(parent: str, label: str) -> tuple[int, int, int, bool, bool, bool]:
    """Restate the rules for one child alone, so that compiled code has only to compare numbers.

    Return the child's rank as a first, an inner and a last child; whether it is a conjunction; whether it is
    punctuation; and whether both labels are Penn's. The lowest rank wins. Of equal ones the first does,
    or the last if the rank is odd.
    """
    table, known = _rules()
    parent, label = parse_label(parent).category, parse_label(label).category
    child = Child(label, False, label in PUNCTUATION)
    rules = table.rules.get(parent) or table.rules["*"]
    side = rules[0].side
    tries = []
    for rule in (*rules, Rule(side, ())):
        at_once = rule.direction.endswith("-any") or not rule.labels
        tries += [rule] if at_once else [Rule(rule.direction, (wanted,)) for wanted in rule.labels]

    def rank(place: str) -> int:
        for number, rule in enumerate(tries):
            if (
                rule.direction in (place, "left", "right", "left-any", "right-any")
                and rule.match([child]) == 0
            ):
                return 2 * number + (rule.side == "right")
        return 2 * len(tries) + (side == "right")

    is_penn = parent in known and label in known
    return rank("first"), rank(""), rank("last"), label in table.conjunctions, child.is_punctuation, is_penn
