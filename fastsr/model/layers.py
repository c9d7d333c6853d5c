"""The layers of annotation. A model has at most one stage for each, under the layer's name."""

from collections.abc import Iterable
from typing import NamedTuple

from fastsr.engine.steps import Product, Side


class Layer(NamedTuple):
    product: Product
    side: Side | None  # None for that of the tags which it reads
    reads: list[tuple[str, ...]]  # the earlier stages that it may read: a tagger, and then perhaps a tree
    system: str  # in `SYSTEMS`; others may be able to replace it
    annotation: str  # the class that reads it off a treebank, as MODULE:CLASS in training/annotations


_COLUMNS, _PHRASE_TAGS, _TREE = Product.COLUMNS, Product.PHRASE_TAGS, Product.TREE

# In running order.
LAYERS = {
    "tags": Layer(_COLUMNS, Side.PHRASES, [()], "tagging", "tags:LeafTags"),
    "upos": Layer(_COLUMNS, Side.ARCS, [(), ("tags",)], "tagging", "tags:UniversalTags"),
    "lemmas": Layer(_COLUMNS, None, [("upos",), ("tags",)], "lemmas", "lemmas:LemmaEdits"),
    "constituents": Layer(_TREE, Side.PHRASES, [("tags",)], "shift-reduce", "constituents:Constituents"),
    "functions": Layer(
        _PHRASE_TAGS, Side.PHRASES, [("tags", "constituents")], "functions", "functions:FunctionTags"
    ),
    "dependencies": Layer(_TREE, Side.ARCS, [("upos",)], "arc-hybrid", "dependencies:Dependencies"),
}
TREES = tuple(name for name, layer in LAYERS.items() if layer.product == Product.TREE)


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(set(names), key=list(LAYERS).index)


def parse_layers(stages: Iterable[str], tree: str | None) -> list[str]:
    """List the layers of a parse by its tree. Constituents carry their dependencies, but not the reverse."""
    return [name for name in stages if tree != "dependencies" or LAYERS[name].side != Side.PHRASES]


def tagger_of(tree: str) -> str:
    """Name the layer that holds the tags of one of the `TREES`."""
    return LAYERS[tree].reads[0][0]
