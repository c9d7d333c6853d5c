"""What treebanks pack into a label: a category, function tags, indices, a head mark and morphology."""

import re
from functools import lru_cache

from fastsr.trees.conllu_text import parse_feats
from fastsr.trees.escapes import unescape_label

# Readers share one dict between all words with the same attributes, so nothing may change these dicts.
Attributes = dict[str, str]
NO_ATTRIBUTES: Attributes = {}

TOP_LABELS = frozenset({"", "ROOT", "TOP", "S1", "VROOT"})

# Hyphens belong to the category in -NONE-, in $-LRB- and in punctuation tags such as --.
_CATEGORY = re.compile(r"(?:-[A-Za-z]+-|[-=]+$|.?)(?:-[LR][RSC]B-|[^-=])*")


@lru_cache(maxsize=1 << 14)
def parse_attributes(text: str) -> Attributes:
    """Read `a=b|c=d`, or `_` for none."""
    return parse_feats(text) or NO_ATTRIBUTES


@lru_cache(maxsize=1 << 14)
def parse_label(text: str) -> tuple[str, Attributes, bool]:
    """Return the category, the attributes and whether the node is marked as its parent's head."""
    text, attributes = unescape_label(text), NO_ATTRIBUTES
    start, end = text.find("##", 1), text.rfind("##")
    if 0 < start <= end - 2:
        text, attributes = text[:start] + text[end + 2 :], parse_attributes(text[start + 2 : end])
    match = _CATEGORY.match(text)
    category = match[0] if match else text
    functions = re.split("[-=]", text[len(category) :].lower())
    return category, attributes, "hd" in functions or "head" in functions
