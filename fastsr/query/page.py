"""Matches as one HTML page that needs no other file and no script."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from itertools import pairwise
from typing import Any, TextIO

from fastsr.drawing.picture import LABELS, TAGS, WORDS, Picture, svg
from fastsr.drawing.text import LABEL_SIZE, WORD_SIZE, printable, width
from fastsr.query.hits import Hit
from fastsr.query.pattern import Match, Pattern, Place
from fastsr.query.reports import text_of
from fastsr.trees.tree import Tree

_HEAD = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{pattern}</title>
<style>
body {{ display: flex; flex-direction: column; margin: 1.5rem; font-family: sans-serif; }}
body {{ color: #1a1a1a; background: white; overflow-wrap: anywhere; }}
h1 {{ order: -2; margin: 0; font: bold 1.2rem monospace; }}
#total {{ order: -1; }}
figure {{ margin: 0; padding: 1rem 0; border-top: 1px solid #e5e7eb; }}
figure {{ content-visibility: auto; contain-intrinsic-size: auto 24rem; }}
figcaption a, li::marker, #total {{ color: #565d6b; text-decoration: none; }}
ol {{ padding-inline-start: 3.5em; line-height: 1.6; }}
mark {{ background: #fde68a; }}
u {{ text-decoration: underline 2px #2563eb; text-underline-offset: 0.25em; }}
small {{ margin-inline-start: 0.8em; color: #1d4ed8; unicode-bidi: isolate; }}
figure div {{ overflow-x: auto; }}
.match {{ fill: #fde68a; }}
.words {{ fill: #fef3c7; }}
.named {{ fill: none; stroke: #2563eb; stroke-width: 1.5; }}
.number {{ font-size: 10px; fill: #92400e; text-anchor: start; }}
@media print {{ figure {{ break-inside: avoid; }} svg {{ max-width: 100%; height: auto; }} }}
</style>
</head>
<body>
<h1>{pattern}</h1>
"""


def _shown(text: str) -> str:
    """Escape a user's text. Line ends become spaces, and other control characters are spelled out."""
    text = text.replace("\n", " ").replace("\r", " ").replace("\t", " ")
    return text if text.isspace() else escape(printable(text))


def _line(hit: Hit, match: Match, names: Iterable[str]) -> str:
    """Show the sentence with the match marked and named nodes underlined, then what the names hold."""
    values = {name: value for name in names if (value := match[name]) is not None}
    named = [hit.span(value) for value in values.values() if not isinstance(value, str)]
    (first, last), (start, end) = hit.window(match.node), hit.span(match.node)

    def stretch(left: int, right: int) -> str:
        cuts = sorted({left, right, *(cut for span in named for cut in span if left < cut < right)})
        return "".join(
            f"<u>{_shown(hit.text[a:b])}</u>" if any(x <= a < y for x, y in named) else _shown(hit.text[a:b])
            for a, b in pairwise(cuts)
        )

    before, after = (
        "…" * (first > 0) + stretch(first, start),
        stretch(end, last) + "…" * (last < len(hit.text)),
    )
    legend = "".join(
        f"<small>{_shown(f'{name}: {text_of(value)}')}</small>" for name, value in values.items()
    )
    return f"<li><span>{before}<mark>{stretch(start, end)}</mark>{after}</span>{legend}</li>\n"


class _Marker:
    """Draws boxes behind the nodes of a tree's picture."""

    def __init__(self, hit: Hit) -> None:
        self._tree: Any = hit.tree
        self.picture: Picture = hit.tree._picture()

    def _word(self, index: int) -> tuple[int, int, int]:
        x, y = self.picture.places[WORDS][index]
        half = width(self.picture.words[index], WORD_SIZE) // 2 + 2
        return x - half, x + half, y

    def _extent(self, place: Place) -> tuple[int, int, int]:
        """Return the left, the right and the baseline of a node's text."""
        node, is_word = place
        if not isinstance(self._tree, Tree):
            return self._word(node)
        if is_word:
            return self._word(~node)
        flat = self._tree._flat
        x, y = self.picture.places[TAGS][~node] if node < 0 else self.picture.places[LABELS][node]
        half = width("-".join([flat.row(node)[0], *flat.function_tags(node)]), LABEL_SIZE) // 2 + 4
        return x - half, x + half, y

    def _box(self, kind: str, left: int, right: int, y: int) -> str:
        return f'<rect class="{kind}" x="{left}" y="{y - 14}" width="{right - left}" height="19" rx="4"/>\n'

    def words(self, place: Place) -> str:
        start, end = self._tree._flat.row(place[0])[1:3] if isinstance(self._tree, Tree) else (0, 0)
        if start == end:
            return ""
        first, last = self._word(start), self._word(end - 1)  # the other way round from right to left
        return self._box("words", min(first[0], last[0]), max(first[1], last[1]), first[2])

    def match(self, place: Place, number: int) -> str:
        left, right, y = self._extent(place)
        badge = f'<text class="number" x="{right}" y="{y - 12}">{number}</text>\n'
        return self._box("match", left, right, y) + badge

    def named(self, place: Place) -> str:
        return self._box("named", *self._extent(place))


def write_html(hits: Iterable[Hit], pattern: Pattern, output: TextIO) -> None:
    """Draw a sentence once, under a line for each match. The total is written last, and shown first."""
    output.write(_HEAD.format(pattern=_shown(pattern._text)))
    total = figures = 0
    for figures, hit in enumerate(hits, 1):
        marker = _Marker(hit)
        output.write(
            f'<figure id="sentence-{figures}" dir="{"rtl" if marker.picture.right_to_left else "ltr"}">\n'
            f'<figcaption><a href="#sentence-{figures}"><bdi>{_shown(str(hit.doc))}</bdi>, '
            f'sentence {hit.number}</a></figcaption>\n<ol start="{total + 1}">\n'
        )
        numbers: dict[Place, int] = {}  # each node's first match
        named: set[Place] = set()
        for match in hit.matches:
            total += 1
            output.write(_line(hit, match, pattern._names))
            numbers.setdefault(match._place, total)
            named.update(place for place in match._slots if isinstance(place, tuple))
        marks = [*map(marker.words, numbers), *map(marker.match, numbers, numbers.values())]
        body = "".join([*marks, *map(marker.named, sorted(named)), marker.picture.body])
        output.write(f"</ol>\n<div>{svg(marker.picture._replace(body=body))}</div>\n</figure>\n")
    count = f"{total:,} match{'es' * (total != 1)} in {figures:,} sentence{'s' * (figures != 1)}"
    output.write(f'<p id="total">{count}</p>\n</body>\n</html>\n')
