"""Keeps a fine-tuned model from forgetting what the new treebank does not annotate.

The model that training starts from labels the new sentences with those layers and columns, and goes on
learning its own answers. Otherwise a moved encoder would break the stages that had nothing to learn from.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from fastsr.model.model import Model
from fastsr.training.dev import parses
from fastsr.training.treebank import Example
from fastsr.trees.dependency import DependencyTree
from fastsr.trees.sentence import Tokens
from fastsr.trees.tree import build_tree, phrase_table, tokens_of

_SENTENCES_PER_BATCH = 64


def columns_of(model: Model | None) -> set[str]:
    """Name the optional columns that a model's taggers give, as `Treebank.has` does."""
    return {
        f"{name}.{column}"
        for name, stage in (model.stages if model else {}).items()
        for analysis in stage.design.labels.get("analyses", ())
        for column, value in zip(("xpos", "morph"), analysis[1:], strict=True)
        if value
    }


def guesses(
    model: Model, examples: Iterable[Example], shown: Callable[[Example], Tokens]
) -> Iterator[tuple[Example, Example]]:
    """Pair each example with the model's parse of it, which keeps the tags that it is shown."""
    pipeline, remaining = model.pipeline(model.stages), iter(examples)
    while some := list(islice(remaining, _SENTENCES_PER_BATCH)):
        yield from zip(some, map(Example.of, parses(pipeline, list(map(shown, some)))), strict=True)


def completed(example: Example, guess: Example, lacking: set[str]) -> Example:
    """Fill in the columns that the example's treebank lacks."""

    def filled(own: Tokens, guessed: Tokens, layer: str) -> Tokens:
        xpos = guessed.xpos if f"{layer}.xpos" in lacking else own.xpos
        return own.retagged(own.tags, xpos, guessed.morph if f"{layer}.morph" in lacking else own.morph)

    tree, arcs, heads = example
    if tree is not None and guess.tree is not None and "tags.morph" in lacking:
        tokens = filled(tokens_of(tree), tokens_of(guess.tree), "tags")
        tree = build_tree(tokens, phrase_table(tree), functions=tree._flat.functions)
    if arcs is not None and guess.arcs is not None:
        arcs = DependencyTree(filled(arcs._tokens, guess.arcs._tokens, "upos"), arcs._heads, arcs._labels)
    return Example(tree, arcs, heads)
