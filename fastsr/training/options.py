"""The settings of a training run, checked before any work starts."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastsr import limits
from fastsr.engine.networks.weights import EMBEDDING
from fastsr.errors import InputError
from fastsr.model.encoders import LSTMEncoder
from fastsr.model.layers import LAYERS, TREES
from fastsr.model.model import Model, Stage
from fastsr.model.presets import PRESETS, EncoderRecipe, Preset, Recipe
from fastsr.model.systems import SYSTEMS, layers_of
from fastsr.training.annotations import annotation_of

CHOICES: dict[str, tuple[str, ...]] = {
    "preset": tuple(PRESETS),
    "system": tuple(name for name in SYSTEMS if layers_of(name)[0] in TREES),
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
    "layers": (int, 1, limits.MAX_LAYERS, "The encoder's layers."),
    "units": (int, 8, limits.MAX_UNITS // 2, "The encoder's units in each direction, a multiple of 8."),
}
_ENCODER_SIZES = ("layers", "units")
_SIZES = ("hidden", "word_dim", "tag_dim", *_ENCODER_SIZES)
_MOST_WEIGHT = 1000

# Of a recipe's learning rate, for a network that is already trained. An encoder has more to forget.
_TUNING_RATE, _ENCODER_TUNING_RATE = 0.4, 0.2
_TUNING_DROPOUT, _TUNING_EPOCHS = 0.15, 20  # at most, over an encoder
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
        if self.system and self.oracle and self.oracle not in (known := SYSTEMS[self.system].oracles):
            others = [
                f" or --system {name}"
                for name, system in SYSTEMS.items()
                if layers_of(name) == layers_of(self.system) and self.oracle in system.oracles
            ]
            raise InputError(
                f"{self.system} has no {self.oracle} oracle{SYSTEMS[self.system].why_static}; "
                f"use --oracle {next(iter(known))}{''.join(others)}"
            )


@dataclass
class Settings:
    """How each layer is to be trained."""

    systems: dict[str, str]
    oracles: dict[str, str]
    recipes: dict[str, Recipe]
    encoder: EncoderRecipe | None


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
    if (values.get("units") or 0) % 8:
        raise InputError(f"units must be a multiple of 8, not {values['units']}")
    return {name: value for name, value in values.items() if value is not None}


def check_weights(weights: Sequence[float] | None, treebanks: int) -> Sequence[float]:
    if weights is None:
        return [1.0] * treebanks
    if not isinstance(weights, list | tuple) or len(weights) != treebanks:
        raise InputError(f"weights must be a list of {treebanks}, one for each treebank, not {weights!r}")
    for weight in weights:
        _check_number("a weight", weight, float, 0.001, _MOST_WEIGHT)
    return list(map(float, weights))


def choose_preset(
    preset: str | None, hyperparameters: dict[str, Any], init: Model | None, vectors: bool
) -> str:
    """Settle the preset, and refuse the settings that it, or the model to start from, would ignore."""
    sized = [f"--{name}" for name in _ENCODER_SIZES if name in hyperparameters]
    if init is not None:
        fixed = [f"--{name.replace('_', '-')}" for name in _SIZES if name in hyperparameters] + [
            "--vectors"
        ] * vectors
        if fixed:
            raise InputError(
                f"{fixed[0]} does not go with --init, since that model has its sizes and embeddings"
            )
        fitting = [name for name in PRESETS if (PRESETS[name].encoder is None) == (init.encoder is None)]
        own = init.training.get("preset") if init.training.get("preset") in fitting else fitting[-1]
        if preset not in (None, own):
            raise InputError(
                f"the model to start from has the {own} preset, so the preset cannot be {preset!r}"
            )
        return str(own)
    preset = ("accurate" if sized else Options.preset) if preset is None else Options(preset).preset
    if PRESETS[preset].encoder is not None:
        if "word_dim" in hyperparameters:
            raise InputError(
                "--word-dim does not apply to the accurate preset, whose encoder reads the words"
            )
    elif vectors:
        raise InputError("word vectors need the accurate preset")
    elif sized:
        raise InputError(f"{sized[0]} sizes the encoder, which only the accurate preset has")
    return preset


def settle(
    options: Options,
    preset: Preset,
    hyperparameters: dict[str, Any],
    layers: Sequence[str],
    trees: Sequence[str],
    init: Model | None,
) -> tuple[Options, Settings]:
    """Choose what was left open, now that the layers are known. `trees` are those that the treebanks have."""
    old = init.stages if init else {}
    systems = {layer: LAYERS[layer].system for layer in layers}
    systems |= {layer: old[layer].design.name for layer in layers if layer in old}
    main = trees[0]
    if options.system is not None:
        main = layers_of(options.system)[0]
        if main not in trees:
            kind = "constituency" if trees[0] == "constituents" else "dependency"
            raise InputError(f"{options.system} cannot parse {kind} trees")
        if main in old and systems[main] != options.system:
            raise InputError(f"the model to start from uses {systems[main]}, not {options.system}")
        systems[main] = options.system
    oracles = {layer: options.oracle or next(iter(SYSTEMS[systems[layer]].oracles)) for layer in trees}
    for layer in trees:
        replace(options, system=systems[layer], oracle=oracles[layer])  # It checks the pair.

    recipes = {layer: _recipe(preset, layer, systems[layer]) for layer in layers}
    encoder = preset.encoder and replace(
        preset.encoder, **{name: hyperparameters[name] for name in _ENCODER_SIZES if name in hyperparameters}
    )
    for layer in set(layers) & set(old):
        recipes[layer] = _tuning_recipe(recipes[layer], old[layer], encoder is not None)
    if init is not None and init.encoder is not None and encoder is not None:
        encoder = _tuning_encoder(encoder, init.encoder)
    for layer in set(layers) & set(TREES):
        oracle = oracles.get(layer) or next(iter(SYSTEMS[systems[layer]].oracles))
        threads = options.threads if encoder is None else 1
        recipes[layer] = _parser_recipe(recipes[layer], hyperparameters, oracle, threads)
    language = options.language and re.split("[-_]", options.language.lower())[0].replace("eng", "en")
    options = replace(options, system=systems[main], oracle=oracles[main], language=language)
    return options, Settings(systems, oracles, recipes, encoder)


def _recipe(preset: Preset, layer: str, system: str) -> Recipe:
    listed = preset.recipes.get(system) or preset.recipes.get(layer)
    return listed or annotation_of(layer).recipes[preset.encoder is not None]


def _tuning_recipe(recipe: Recipe, old: Stage, has_encoder: bool) -> Recipe:
    widths = {table: old.weights[EMBEDDING + table].shape[1] for table in old.design.features.sizes}
    recipe = replace(recipe, hidden=old.weights["hidden"].shape[0], widths=widths)
    rate = _TUNING_RATE * recipe.learning_rate
    most = _TUNING_EPOCHS if has_encoder else recipe.max_epochs
    return replace(recipe, learning_rate=rate, explore_after=0, min_count=1, max_epochs=most)


def _tuning_encoder(recipe: EncoderRecipe, old: LSTMEncoder) -> EncoderRecipe:
    return replace(
        recipe,
        widths=old.widths,
        units=old.units,
        layers=old.layers,
        learning_rate=_ENCODER_TUNING_RATE * recipe.learning_rate,
        input_dropout=min(recipe.input_dropout, _TUNING_DROPOUT),
        dropout=min(recipe.dropout, _TUNING_DROPOUT),
        min_count=1,
    )


def _parser_recipe(recipe: Recipe, hyperparameters: dict[str, Any], oracle: str, threads: int) -> Recipe:
    changes = {name: value for name, value in hyperparameters.items() if name not in _ENCODER_SIZES}
    widths = dict(recipe.widths)
    for name, tables in (
        ("word_dim", ("form", "lower")),
        ("tag_dim", ("tag", "xpos", "category", "relation")),
    ):
        if name in changes:
            widths |= dict.fromkeys(tables, changes.pop(name))
    if recipe.batch > 1:
        # Every update moves the weights between the cores' caches, so each thread needs a whole batch's work.
        changes.setdefault("batch", recipe.batch * min(threads, 4))
    if oracle == "static":
        changes["explore_prob"] = 0.0  # A static oracle knows nothing of other configurations.
    if changes.get("dropout"):
        changes["negligible"] = 0.0  # The screen sees errors without dropout, and would bias the gradient.
    return replace(recipe, widths=widths, **changes)
