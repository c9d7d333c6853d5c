"""The transition systems by name, each built from the plain data that a model file stores for it."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

from fastsr import limits
from fastsr.engine.features.lexicon import Lexicon
from fastsr.engine.system import Oracle, TransitionSystem
from fastsr.engine.systems import arc_hybrid, arc_standard, shift_reduce_oracle
from fastsr.engine.systems.arcs import ArcSystem
from fastsr.engine.systems.functions import FunctionOracle, Functions
from fastsr.engine.systems.grammar import Grammar
from fastsr.engine.systems.lemmas import CASES, Lemmas
from fastsr.engine.systems.shift_reduce import ShiftReduce
from fastsr.engine.systems.tagging import Tagging, TaggingOracle
from fastsr.model.layers import LAYERS
from fastsr.model.schema import Choice, check
from fastsr.text.morphemes import MARKS, Morphemes
from fastsr.trees.binarize import Category

Labels = dict[str, Any]
Keys = dict[str, Sequence[Hashable]]


class System(NamedTuple):
    build: Callable[[Labels, Lexicon], TransitionSystem]  # raises ValueError on bad labels
    oracles: dict[str, Callable[[Any], Oracle]]  # the default first
    # What each action, under "actions", and each row of a table of categories stands for. Fine-tuning finds
    # the old weights by these when new labels have moved them. Rows past the keys keep their order.
    keys: Callable[[Any], Keys]
    replaces: str | None = None  # the system whose layer it can annotate too
    why_static: str = ""  # ends the message that it has no dynamic oracle


_CATEGORY = ([str], bool)
_RELATION = (str, Choice(str, None))


def grammar_labels(grammar: Grammar) -> Labels:
    return {
        "reductions": [[move, [list(labels), temporary]] for move, (labels, temporary) in grammar.reductions],
        "top": [[list(labels), temporary] for labels, temporary in sorted(grammar.top)],
        "bare_top": grammar.bare_top,
    }


def _category(labels: list[str], temporary: bool) -> Category:
    if not 0 < len(labels) <= limits.MAX_UNARY_CHAIN:
        raise ValueError(f"a category has {len(labels)} labels")
    return Category(tuple(labels), temporary)


def _shift_reduce(labels: Labels, lexicon: Lexicon) -> TransitionSystem:
    check(
        labels, {"reductions": [(Choice("RL", "RR", "RU"), _CATEGORY)], "top": [_CATEGORY], "bare_top": bool}
    )
    reductions = [(move, _category(*category)) for move, category in labels["reductions"]]
    grammar = Grammar(reductions, [_category(*category) for category in labels["top"]], labels["bare_top"])
    return ShiftReduce(grammar, lexicon)


def _shift_reduce_keys(system: ShiftReduce) -> Keys:
    return {"actions": list(map(str, system.grammar.actions)), "category": [None, *system.grammar.categories]}


def _arcs(system: type[ArcSystem], labels: Labels, lexicon: Lexicon) -> TransitionSystem:
    check(
        labels,
        {"relations": [_RELATION], "root_relations": [_RELATION], "single": [[str]], "childless": [str]},
    )
    relations, root_relations = (map(tuple, labels[name]) for name in ("relations", "root_relations"))
    return system(relations, root_relations, labels["single"], labels["childless"])


def _arc_keys(system: ArcSystem) -> Keys:
    left, right = ([(move, relation) for relation in system.relations] for move in ("LEFT", "RIGHT"))
    return {
        "actions": [*left, "SHIFT", *right, *system.root_relations],
        "relation": [None, *system.relations],
    }


def _tagging(labels: Labels, lexicon: Lexicon) -> TransitionSystem:
    check(labels, {"analyses": [(Choice(str, None), Choice(str, None), {str: str})]})
    if not labels["analyses"]:
        raise ValueError("the tagger has no tags")
    return Tagging([tuple(analysis) for analysis in labels["analyses"]], lexicon)


def _tagging_keys(system: Tagging) -> Keys:
    analyses = [(tag, xpos, tuple(sorted(morph.items()))) for tag, xpos, morph in system.analyses]
    return {"actions": analyses, "analysis": [None, *analyses]}


def _lemmas(labels: Labels, lexicon: Lexicon) -> TransitionSystem:
    check(labels, {"edits": [(Choice(*CASES), str, str, str, str)], "exceptions": {str: {str: str}}})
    morphemes = labels.get("morphemes")
    check(morphemes, Choice({"mark": Choice(*MARKS), "weights": bytes, "parts": bytes}, None), "'morphemes'")
    known = labels.get("known", {})
    check(known, {str: {"lemmas": [str], "edits": [int]}}, "'known'")
    return Lemmas(labels["edits"], labels["exceptions"], lexicon, Morphemes.of(morphemes), known)


def _functions(labels: Labels, lexicon: Lexicon) -> TransitionSystem:
    check(labels, {"choices": [(str, [str])]})
    return Functions(labels["choices"])


def _function_keys(system: Functions) -> Keys:
    return {"actions": [(), *system.choices], "choice": [None, (), *system.choices], "label": system.names}


_PER_WORD: dict[str, Callable[[Any], Oracle]] = {"dynamic": lambda _: TaggingOracle()}

SYSTEMS = {
    "shift-reduce": System(
        _shift_reduce,
        {"dynamic": shift_reduce_oracle.HeuristicOracle, "static": shift_reduce_oracle.StaticOracle},
        _shift_reduce_keys,
    ),
    "arc-hybrid": System(
        partial(_arcs, arc_hybrid.ArcHybrid),
        {"dynamic": arc_hybrid.DynamicOracle, "static": arc_hybrid.StaticOracle},
        _arc_keys,
    ),
    "arc-standard": System(
        partial(_arcs, arc_standard.ArcStandard),
        {"static": arc_standard.StaticOracle},
        _arc_keys,
        "arc-hybrid",
        " here: it is not arc-decomposable, so an action's cost is not a count of the arcs that it loses",
    ),
    "tagging": System(_tagging, _PER_WORD, _tagging_keys),
    "lemmas": System(_lemmas, _PER_WORD, lambda system: {"actions": system.edits}),
    "functions": System(_functions, {"dynamic": FunctionOracle}, _function_keys),
}


def layers_of(system: str) -> list[str]:
    """List the layers that a system can annotate."""
    return [name for name, layer in LAYERS.items() if layer.system in (system, SYSTEMS[system].replaces)]
