"""The layout of a constituency tree: a row for each depth, and the words on one line below."""

from collections.abc import Sequence

from fastsr.drawing.picture import (
    GUIDES,
    LABELS,
    LEMMAS,
    LINES,
    MARGIN,
    TAGS,
    WORDS,
    Canvas,
    Picture,
    shown_lemmas,
)
from fastsr.drawing.text import LABEL_SIZE, WORD_SIZE, width

_ROW, _GAP = 38, 10
# Longer edges would be so flat that they run together, so such a tree gets right angles.
_LONGEST_SLOPE = 500


def draw_phrases(
    labels: list[str],
    parents: list[int],
    leaves: list[int],
    words: list[str],
    lemmas: Sequence[str | None] | None = None,
) -> Picture:
    """Take each node's label and parent in pre-order, and the node of each word.

    Every node gets a box that holds its label and its children's boxes, so no two texts overlap.
    """
    count = len(labels)
    own = [width(label, LABEL_SIZE) + _GAP for label in labels]
    below = shown_lemmas(words, lemmas)
    for node, word, lemma in zip(leaves, words, below, strict=True):
        own[node] = max(own[node], width(word, WORD_SIZE) + _GAP, width(lemma, LABEL_SIZE) + _GAP)
    inner, first, last = [0] * count, [0] * count, [0] * count  # the children's width, the first and the last
    for node in range(count - 1, 0, -1):
        parent = parents[node]
        inner[parent] += max(own[node], inner[node])
        first[parent], last[parent] = node, last[parent] or node
    box = list(map(max, own, inner))

    left, free, depth = [MARGIN] * count, [0] * count, [0] * count
    for node, parent in enumerate(parents):
        if node:
            left[node], depth[node] = free[parent], depth[parent] + 1
            free[parent] += box[node]
        free[node] = left[node] + (box[node] - inner[node]) // 2

    x = [0] * count
    for node in reversed(range(count)):
        middle = (x[first[node]] + x[last[node]]) // 2 if first[node] else left[node] + box[node] // 2
        x[node] = min(max(middle, left[node] + own[node] // 2), left[node] + box[node] - own[node] // 2)
    y = [MARGIN + LABEL_SIZE + _ROW * level for level in depth]

    baseline = max(y) + (26 if words else 0)
    canvas = Canvas(box[0] + 2 * MARGIN, baseline + 18 * any(below) + MARGIN + 4, words)
    tagged = set(leaves)
    square = any(abs(x[node] - x[parents[node]]) > _LONGEST_SLOPE for node in range(1, count))
    for node, parent in enumerate(parents):
        canvas.text(TAGS if node in tagged else LABELS, labels[node], x[node], y[node])
        if node:
            edge = f"v10H{x[node]}V" if square else f"L{x[node]} "
            canvas.path(LINES, f"M{x[parent]} {y[parent] + 5}{edge}{y[node] - LABEL_SIZE - 1}")
    for node, word, lemma in zip(leaves, words, below, strict=True):
        canvas.text(WORDS, word, x[node], baseline)
        if lemma:
            canvas.text(LEMMAS, lemma, x[node], baseline + 18)
        canvas.path(GUIDES, f"M{x[node]} {y[node] + 5}V{baseline - WORD_SIZE - 1}")
    return canvas.picture()
