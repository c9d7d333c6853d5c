"""Words and labels as SVG text: how they are spelled, how wide they are, and which way they run."""

import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from unicodedata import bidirectional, category, east_asian_width

WORD_SIZE, LABEL_SIZE = 15, 12

# XML cannot hold most of these, and the rest would not show.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_ASCII_WIDTHS = {
    **dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZ#&+<=>^~", 0.8),
    **dict.fromkeys("MWmw%@", 1.0),
    **dict.fromkeys("IJfijlrt !'(),-./:;[\\]|", 0.4),
}


def printable(text: str) -> str:
    """Spell out control characters, and the spaces of a token that has nothing else."""
    text = _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return "␣" * len(text) if text.isspace() else text


@lru_cache(maxsize=4096)
def _ems(character: str) -> float:
    if character.isascii():
        return _ASCII_WIDTHS.get(character, 0.63)
    kind = category(character)
    if kind in ("Mn", "Me", "Cf"):
        return 0.0
    if kind == "So":
        return 1.3
    if east_asian_width(character) in "WF" or kind in ("Lu", "Pd", "Po"):
        return 1.0
    return 0.75 if character < "\u0900" else 0.95  # Indic and later scripts have broad letters.


@lru_cache(maxsize=4096)
def width(text: str, size: int) -> int:
    """Estimate the width in pixels. The viewer chooses the font, so the estimate is generous."""
    return round(size * sum(map(_ems, printable(text))))


def _direction(word: str) -> int:
    """Return 1 for left to right and -1 for right to left, by the first letter; 0 if there is none."""
    for kind in map(bidirectional, word):
        if kind in ("L", "R", "AL"):
            return 1 if kind == "L" else -1
    return 0


def runs_right_to_left(words: Iterable[str]) -> bool:
    return sum(map(_direction, words)) < 0


def element(text: str, x: int, y: int, right_to_left: bool = False) -> str:
    """Centre text on x. Punctuation follows the sentence, so that its brackets face the right way."""
    backwards = (_direction(text) or -right_to_left) < 0
    direction = ' direction="rtl"' if backwards else ""
    return f'<text x="{x}" y="{y}"{direction}>{escape(printable(text), quote=False)}</text>'
