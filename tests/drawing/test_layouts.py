import random
import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest
import toy

from fastsr import DependencyTree, Tree
from fastsr.drawing.arcs import _levels
from fastsr.drawing.text import width
from fastsr.trees.sentence import make_tokens
from fastsr.trees.tree import build_tree

SVG = "{http://www.w3.org/2000/svg}"


def texts(tree):
    """Return the image, and each text with its size, x and y."""
    image = ElementTree.fromstring(tree._repr_svg_().encode())
    return image, [
        (text.text or "", int(group.get("font-size")), int(text.get("x")), int(text.get("y")))
        for group in image.iter(f"{SVG}g")
        for text in group.findall(f"{SVG}text")
    ]


def words_from_left(tree):
    return [text for text, size, *_ in sorted(texts(tree)[1], key=lambda text: text[2]) if size == 15]


def strokes(tree, style):
    """Return the steps of each stroke in a style, and a function that says where an x of theirs shows."""
    (path,) = texts(tree)[0].findall(f".//{SVG}path[@{style}]")
    matrix = re.findall(r"-?\d+", path.get("transform", "1 0 0 1 0 0"))
    return path.get("d").split("M")[1:], lambda x: int(matrix[0]) * int(x) + int(matrix[4])


def flat(words):
    return build_tree(make_tokens(words, ["X"] * len(words)), [("ROOT", 0, len(words), -1)])


def arcs(words, heads=None, labels=None):
    length = len(words)
    return DependencyTree(make_tokens(words), heads or list(range(length)), labels or ["dep"] * length)


def assert_legible(tree):
    image, found = texts(tree)
    boxes = sorted((y, x - width(text, size) // 2, x + width(text, size) // 2) for text, size, x, y in found)
    for y, left, right in boxes:
        assert 0 <= left <= right <= int(image.get("width"))
        assert 12 <= y <= int(image.get("height"))
    assert all(a[0] != b[0] or a[2] <= b[1] for a, b in pairwise(boxes))


def test_every_node_is_drawn_below_its_parent():
    tree = Tree.fromstring("(ROOT (S (NP (DT The) (NN cat)) (VP (VBZ sleeps))))")
    y = {text: y for text, _, _, y in texts(tree)[1]}
    assert y["ROOT"] < y["S"] < y["NP"] == y["VP"] < y["DT"] < y["The"] == y["cat"] == y["sleeps"]
    assert {text for text, *_ in texts(tree.phrases("NP")[0])[1]} == {"NP", "DT", "NN", "The", "cat"}
    assert {text for text, *_ in texts(tree.phrases("VP")[0].children[0])[1]} == {"VBZ", "sleeps"}


@pytest.mark.parametrize(
    "words", ["a b c", "א ב ג", f"a {'b' * 200} c"], ids=["sloped", "mirrored", "square"]
)
def test_an_edge_joins_each_node_to_its_parent(words):
    tree = Tree.fromstring("(ROOT (S (NP (A {}) (B {})) (C {})))".format(*words.split()))
    places = {text: (x, y) for text, _, x, y in texts(tree)[1]}
    steps, shown = strokes(tree, "stroke='#6b7280'")

    def texts_at(x, y):
        return [
            text for text, place in places.items() if place[0] == shown(x) and abs(place[1] - int(y)) < 15
        ]

    edges = [re.findall(r"\d+", step) for step in steps]
    assert [(texts_at(*edge[:2]), texts_at(*edge[-2:])) for edge in edges] == [
        ([node.parent.label], [node.label]) for node in tree.subtrees() if node.parent
    ]
    assert [places[word][0] for word in tree.words] == [places[tag][0] for tag in tree.tags]


@pytest.mark.parametrize("words", ["abcde", "אבגדה"], ids=["plain", "mirrored"])
def test_an_arc_runs_from_the_head_to_its_word_under_its_label(words):
    heads, labels = [3, 5, 0, 3, 4], ["nsubj", "crossing", "root", "obj", "nmod"]
    tree = arcs(list(words), heads, labels)
    places = {text: (x, y) for text, _, x, y in texts(tree)[1]}
    steps, shown = strokes(tree, "stroke='#6b7280'")
    tips, _ = strokes(tree, "fill='#6b7280'")
    for word, head, label, step, tip in zip(words, heads, labels, steps, tips, strict=True):
        start, end = shown(step.split()[0]), shown(tip.split()[0])
        assert end == places[word][0]
        assert abs(start - places[words[head - 1] if head else word][0]) <= 7
        assert abs(places[label][0] - (start + end) / 2) < 1
        if head:
            height, turn, corner = re.search(r"V(\d+)q.*H(\d+)q(-?\d+)", step).groups()
            assert shown(int(turn) + int(corner)) == end
            assert 0 < int(height) - places[label][1] < 12


def test_markup_in_any_layer_is_shown_as_text():
    word, tag, lemma, label, function = marked = [f"</text><{name} a='&#{{}}\"/>]]>" for name in "abcde"]
    tokens = make_tokens([word], [tag])
    tokens.lemmas = [lemma]
    phrase = build_tree(tokens, [(label, 0, 1, -1)], functions=[(function,)])
    assert {text for text, *_ in texts(phrase)[1]} == {word, tag, lemma, f"{label}-{function}"}
    assert {text for text, *_ in texts(DependencyTree(tokens, [0], [label]))[1]} == set(marked[:4])


def test_texts_never_overlap():
    for line in toy.brackets(30).splitlines():
        assert_legible(Tree.fromstring(line.replace("(PP", "(A-VERY-LONG-LABEL-FOR-A-PREPOSITIONAL-PHRASE")))
    rng = random.Random(0)
    for _ in range(100):
        length = rng.randint(1, 12)
        heads = [rng.choice([head for head in range(length + 1) if head != i + 1]) for i in range(length)]
        words = [rng.choice(["a", "国際連合安全保障理事会", "WWW"]) for _ in heads]
        assert_legible(arcs(words, heads, [rng.choice(["cc", "compound:prt:long"]) for _ in heads]))


def test_arcs_that_overlap_have_different_levels():
    rng = random.Random(0)
    for _ in range(200):
        spans = [(*sorted(rng.sample(range(10), 2)), i) for i in range(10)]
        spans.sort(key=lambda arc: (arc[1], -arc[0]))
        levels = _levels(spans, 10)
        assert all(levels[a[2]] < levels[b[2]] for a, b in combinations(spans, 2) if a[1] > b[0])
    assert _levels([(0, 1, 0), (1, 2, 2)], 3) == [1, 0, 1]


@pytest.mark.parametrize("make", [flat, arcs])
class TestBothKinds:
    def test_markup_is_shown_as_text(self, make):
        words = ["<script>", "&", "&amp;", "]]>", '"']
        assert words_from_left(make(words)) == words

    def test_what_xml_cannot_hold_is_spelled_out(self, make):
        assert words_from_left(make(["a\0", "\n", "  ", "\ud800"])) == ["a\\x00", "\\n", "␣␣", "\\ud800"]

    def test_right_to_left_is_mirrored(self, make):
        words = ["החתול", "ישן", "על", "Tom", "."]
        assert words_from_left(make(words)) == words[::-1]
        assert words_from_left(make(["say", "שלום", "now"])) == ["say", "שלום", "now"]

    def test_empty_sentence(self, make):
        assert words_from_left(make([])) == []


def test_wide_characters_get_more_room():
    assert width("猫猫", 15) >= 30 > width("ab", 15)
    assert width("e\u0301", 15) == width("e", 15)


def test_100_000_tokens_nested_as_deep():
    length = 100_000
    tokens = make_tokens(["w"] * length, ["X"] * length)
    deep = build_tree(tokens, [("S", start, length, -1) for start in range(length)])
    fan = DependencyTree(tokens, [0] + [1] * (length - 1), ["dep"] * length)
    for tree in (deep, fan):
        image = tree._repr_svg_()
        assert image.count(">w<") == length
        assert len(image) < 400 * length
