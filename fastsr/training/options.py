"""The settings of a training run, checked before any work starts."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from fastsr import limits
from fastsr.errors import InputError
from fastsr.model.presets import PRESETS, Recipe

CHOICES: dict[str, tuple[str, ...]] = {
    "preset": tuple(PRESETS),
    "system": ("shift-reduce", "arc-standard", "arc-hybrid"),
    "oracle": ("static", "dynamic"),
    "tags": ("gold", "predicted"),
}

# The hyperparameters that a caller may set, with their types, bounds and meanings.
HYPERPARAMETERS: dict[str, tuple[type, float, float, str]] = {
    "explore_prob": (float, 0, 1, "The probability p of following the parser's own action."),
    "explore_every": (int, 1, 10**9, "Explore on every N-th sentence."),
    "explore_after": (int, 0, 10**9, "Explore only after this many epochs."),
    "learning_rate": (float, 1e-12, 1e12, "The parser's initial learning rate."),
    "decay": (float, 0, 1, "The α of the rate lr / (1 + αt) after t updates."),
    "hidden": (int, 1, limits.MAX_UNITS, "The parser's hidden units."),
    "word_dim": (int, 1, limits.MAX_UNITS, "The size of word embeddings."),
    "tag_dim": (int, 1, limits.MAX_UNITS, "The size of tag and label embeddings."),
    "batch": (int, 1, 65536, "Transitions per update."),
    "dropout": (float, 0, 0.9, "Dropout on the hidden layer."),
}
_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(?:[-_].+)?")
_COUNTS = {"epochs": (int, 1, 10**6), "seed": (int, 0, 2**63 - 1), "threads": (int, 1, limits.MAX_THREADS)}


@dataclass(frozen=True)
class Options:
    preset: str = "fast"
    system: str | None = None
    oracle: str | None = None
    tags: str = "predicted"
    morph: bool = True
    language: str | None = None
    epochs: int | None = None
    seed: int = 1
    threads: int = 1

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if value not in choices and not (value is None and name in ("system", "oracle")):
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name, bounds in _COUNTS.items():
            if name != "epochs" or self.epochs is not None:
                _check_number(name, getattr(self, name), *bounds)
        if self.language is not None and not (
            isinstance(self.language, str) and _LANGUAGE_TAG.fullmatch(self.language)
        ):
            raise InputError(f"language must be a code such as 'en', not {self.language!r}")
        if (self.system, self.oracle) == ("arc-standard", "dynamic"):
            raise InputError(
                "arc-standard has no dynamic oracle here: it is not arc-decomposable, so the cost of an "
                "action is not a count of the arcs that it loses; use --oracle static or --system arc-hybrid"
            )

    def resolved(self, dependency: bool) -> Options:
        """Choose the system and the oracle that were left open, now that the kind of data is known."""
        system = self.system or ("arc-hybrid" if dependency else "shift-reduce")
        if dependency != system.startswith("arc-"):
            raise InputError(f"{system} cannot parse {'dependency' if dependency else 'constituency'} trees")
        oracle = self.oracle or ("static" if system == "arc-standard" else "dynamic")
        language = self.language and re.split("[-_]", self.language.lower())[0].replace("eng", "en")
        return replace(self, system=system, oracle=oracle, language=language)


def _check_number(name: str, value: Any, kind: type, low: float, high: float) -> None:
    is_number = isinstance(value, (int, kind)) and not isinstance(value, bool)
    if not is_number or not low <= value <= high:
        raise InputError(
            f"{name} must be a {'whole ' * (kind is int)}number from {low:g} to {high:g}, not {value!r}"
        )


def check_hyperparameters(values: dict[str, Any]) -> dict[str, Any]:
    """Return those that are set."""
    for name, value in values.items():
        if name not in HYPERPARAMETERS:
            raise TypeError(f"train() got an unexpected keyword argument {name!r}")
        if value is not None:
            _check_number(name, value, *HYPERPARAMETERS[name][:3])
    return {name: value for name, value in values.items() if value is not None}


def parser_recipe(options: Options, hyperparameters: dict[str, Any]) -> Recipe:
    """Adjust the preset's recipe to options that are resolved."""
    assert options.system is not None
    recipe = PRESETS[options.preset].parser(options.system)
    changes, widths = dict(hyperparameters), dict(recipe.widths)
    for name, tables in (
        ("word_dim", ("form", "lower")),
        ("tag_dim", ("tag", "xpos", "category", "relation")),
    ):
        if name in changes:
            widths |= dict.fromkeys(tables, changes.pop(name))
    if recipe.batch > 1 and PRESETS[options.preset].encoder is None:
        # Every update moves the weights between the cores' caches, so each thread needs a whole batch's work.
        changes.setdefault("batch", recipe.batch * min(options.threads, 4))
    if options.oracle == "static":
        changes["explore_prob"] = 0.0  # A static oracle knows nothing of other configurations.
    if changes.get("dropout"):
        changes["negligible"] = 0.0  # The screen sees errors without dropout, and would bias the gradient.
    return replace(recipe, widths=widths, **changes)
