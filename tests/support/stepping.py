"""Steps transition systems from Python, with a naive float64 network to check the compiled ones against."""

import re
from dataclasses import replace

import numpy as np

from fastsr import Parser
from fastsr.engine.configuration import Configuration
from fastsr.engine.features.lexicon import Lexicon
from fastsr.engine.networks.floats import hidden_scale
from fastsr.engine.networks.weights import EMBEDDING
from fastsr.engine.systems.grammar import Grammar, Group
from fastsr.engine.systems.shift_reduce import ShiftReduce
from fastsr.trees.binarize import Category, binarize
from fastsr.trees.heads import choose_heads
from fastsr.trees.sentence import make_tokens
from fastsr.trees.tree import phrase_table

NO_ITEM, OUTSIDE = 2, 3


def words(length):
    return make_tokens([f"w{i}" for i in range(length)], ["T"] * length)


def initial(system, length, constraints=None):
    return Configuration(system, np.zeros((length, 1), np.int32), constraints)


def follow(configuration, choose):
    while not configuration.final:
        configuration = configuration.after(choose(configuration))
    return configuration


def shift_reduce(grammar, unconstrained=False):
    return ShiftReduce(grammar, Lexicon({"form": []}), unconstrained)


def grammar_of(trees):
    """Read a grammar off binarized trees."""
    trees = list(trees)
    reductions = {(move, category) for tree in trees for category, _, _, move in tree}
    return Grammar.completed(
        reductions, {item.category for tree in trees for item in tree[:-1]}, not all(trees)
    )


def binarized_by(trees, heads):
    return list(map(binarize, map(phrase_table, trees), choose_heads(trees, heads)[0]))


def full_grammar(labels, temporaries=True):
    """Allow every move with every label."""
    reductions = [(move, Category((label,))) for label in labels for move in ("RL", "RR", "RU")]
    if temporaries:
        reductions += [(move, Category((label,), True)) for label in labels for move in ("RL", "RR")]
    return Grammar(reductions, [], True)


def names(system, actions):
    return {str(system.grammar.actions[action]) for action in actions}


def play(configuration, system, script):
    """Apply actions by name. S stands for SHIFT and then GR."""
    number = {str(action): i for i, action in enumerate(system.grammar.actions)}
    for name in script.split():
        for part in ("SHIFT", "GR") if name == "S" else (name,):
            configuration = configuration.after(number[part])
    return configuration


def is_shift(system, action):
    return system.grammar.actions[action].group == Group.SHIFT


def random_phrases(rng, length, labels, widest=4):
    """Return the pre-order (label, start, end, head) table of a tree under a ROOT, with no unary chains."""

    def phrase(start, end):
        if end - start == 1:
            return [(rng.choice(labels), start, end, start)] * (rng.random() < 0.3), start
        cuts = sorted(rng.sample(range(start + 1, end), rng.randint(1, min(widest, end - start) - 1)))
        children = [phrase(*span) for span in zip([start, *cuts], [*cuts, end], strict=True)]
        head = rng.choice(children)[1]
        return [(rng.choice(labels), start, end, head), *(row for rows, _ in children for row in rows)], head

    rows, head = phrase(0, length)
    return [("ROOT", 0, length, head), *rows]


def assert_well_formed(tree, length):
    """Check that a constituency tree covers its words, and that each phrase's head is a child's."""
    assert (tree.label, tree.start, tree.end) == ("ROOT", 0, length)
    for node in tree.subtrees():
        if not node.is_leaf:
            children = node.children
            assert [child.start for child in children] == [node.start, *(c.end for c in children[:-1])]
            assert children[-1].end == node.end
            assert node.head in [child.head for child in children]
            assert (node.label == "ROOT") == (node.parent is None)


def assert_one_rooted(heads):
    assert heads.count(0) == 1
    rooted = {0}
    for word in range(1, len(heads) + 1):
        path = set()
        while word not in rooted:
            assert word not in path
            path.add(word)
            word = heads[word - 1]
        rooted |= path


def feature_symbols(design, configuration, symbols):
    """Read each template's symbol off a configuration."""
    atoms, found = configuration.atoms(), []
    for template in design.features.templates:
        if template in design.system.category_addresses:
            found.append(atoms[template])
            continue
        address, offset, field = re.fullmatch(r"([\w.]+)([+-]\d)?:(.+)", template).groups("0")
        token = atoms[address] + int(offset)
        if atoms[address] < 0:
            found.append(NO_ITEM)
        else:
            inside = 0 <= token < len(symbols)
            found.append(symbols[token, design.lexicon.column(field)] if inside else OUTSIDE)
    return found


def forward(design, weights, features, legal):
    """Return the hidden layer, and the log-probabilities of the legal actions."""
    weights = {name: np.asarray(array) for name, array in weights.items()}
    rows = [weights[EMBEDDING + table][i] for table, i in zip(design.features.tables, features, strict=True)]
    inputs = np.concatenate(rows, dtype=np.float64)
    hidden = np.maximum(weights["hidden"] @ inputs + weights["hidden_bias"][0], 0)
    logits = (weights["output"] @ hidden + weights["output_bias"][0])[legal]
    return hidden, logits - np.logaddexp.reduce(logits)


def variant(parser, /, beam=1, **changes):
    """Return a parser whose model has some fields replaced."""
    return Parser._of(parser._file._replace(model=replace(parser._file.model, **changes)), beam=beam)


def with_random_weights(parser, seed, beam=1, spread=0.3):
    stage, random = parser._file.model.parser, np.random.default_rng(seed)
    weights = {
        name: random.uniform(-spread, spread, array.shape).astype(np.float16).astype(np.float32)
        for name, array in stage.weights.items()
    }
    scale = hidden_scale(stage.design.features, weights)
    model = parser._file.model
    return variant(
        parser, beam, stages=model.stages | {model.tree: replace(stage, weights=weights, scale=scale)}
    )
