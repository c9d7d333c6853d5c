import random

import pytest
from random_trees import random_heads
from shared_data import SHARED, needs_shared

from fastsr import InputError, read
from fastsr.trees.projectivize import lift, lower


def ancestors(heads, word):
    found = []
    while word:
        word = heads[word - 1]
        found.append(word)
        assert len(found) <= len(heads), "a cycle"
    return found


def naive_lift(heads):
    """Nivre and Nilsson's loop: lift the shortest non-projective arc until there is none."""
    heads = list(heads)
    while offending := [
        (abs(head - word), word)
        for word, head in enumerate(heads, 1)
        if any(head not in ancestors(heads, inner) for inner in range(min(head, word) + 1, max(head, word)))
    ]:
        _, word = min(offending)
        heads[word - 1] = heads[heads[word - 1] - 1]
    return heads


def test_lifting_is_projective_and_no_higher_than_the_naive_loop():
    rng = random.Random(1)
    for _ in range(500):
        heads = random_heads(rng, rng.randint(1, 9))
        lifted, labels = lift(heads, [str(word + 1) for word in range(len(heads))])
        assert naive_lift(lifted) == lifted
        for word, (new, naive) in enumerate(zip(lifted, naive_lift(heads), strict=True), 1):
            path = ancestors(heads, word)
            assert path.index(new) <= path.index(naive)
            assert labels[word - 1] == (str(word), None if new == path[0] else str(path[0]))


def test_an_arc_over_the_root_is_lifted_and_comes_back():
    lifted, labels = lift([3, 0, 2], ["obj", "root", "xcomp"])
    assert (lifted, labels[0]) == ([2, 0, 2], ("obj", "xcomp"))
    assert lower(lifted, labels) == [3, 0, 2]


def test_lowering_any_labels_leaves_a_tree_with_the_same_root():
    rng = random.Random(2)
    moved = 0
    for _ in range(500):
        length = rng.randint(1, 12)
        heads, _ = lift(random_heads(rng, length), ["a"] * length)
        lowered = lower(heads, [(rng.choice("ab"), rng.choice(["a", "b", "c", None])) for _ in heads])
        assert {ancestors(lowered, word + 1)[-1] for word in range(length)} == {0}
        assert [head == 0 for head in lowered] == [head == 0 for head in heads]
        moved += lowered != heads
    assert moved > 100


def test_long_sentences():
    length = 20_000
    interleaved = [0, 1, *range(1, length - 1)]  # two chains, every arc of which crosses the other
    lifted, labels = lift(interleaved, ["a"] * length)
    assert lift(lifted, ["a"] * length)[0] == lifted != interleaved
    assert lower(lifted, labels).count(0) == 1
    star = [0] + [1] * 2000
    assert lower(star, [("a", "absent")] * len(star)) == star


@pytest.mark.parametrize(("heads", "message"), [([2, 1, 0], "cycle"), ([0, 7, 1], "3 words")])
def test_what_is_no_tree_is_refused(heads, message):
    with pytest.raises(InputError, match=message):
        lift(heads, ["a"] * 3)


@needs_shared
def test_most_latin_arcs_come_back():
    restored = []
    for tree in read(SHARED / "treebanks/la-circse/train.conllu.gz"):
        lifted, labels = lift(tree.heads, tree.labels)
        arcs = zip(tree.heads, lifted, lower(lifted, labels), strict=True)
        restored += [gold == back for gold, up, back in arcs if gold != up]
    assert sum(restored) / len(restored) > 0.95
