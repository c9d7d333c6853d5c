"""Brings the content of a format 1 checkpoint up to date.

Its run goes on with the designs that it began with, and so with no stages but a tagger and a parser. Its
hashes of the data are of no use now, so the run checks that the data gives those designs.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from fastsr.engine.networks.weights import EMBEDDING
from fastsr.model.arrays import pack_arrays, unpack_arrays
from fastsr.model.migration import parts_from_format_1, stage_names
from fastsr.model.presets import FAST, Preset
from fastsr.training.annotations.tags import analyses, inventory
from fastsr.trees.sentence import make_tokens

_SETTINGS = (
    *(
        "preset",
        "system",
        "oracle",
        "tags",
        "morph",
        "language",
        "epochs",
        "seed",
        "threads",
        "hidden",
        "widths",
    ),
    *("learning_rate", "decay", "batch", "dropout", "explore_prob", "explore_every", "explore_after"),
)
_BATCHES_PER_OBSERVATION = 8
_FAST = replace(
    FAST,
    hidden=256,
    widths={"lower": 32, "shape": 8, "length": 8, "category": 24},
    dropout=0.1,
    input_dropout=0.15,
)


def preset_of_format_1(preset: Preset) -> Preset:
    """Put back the defaults that such a run began with."""
    recipes = {name: _FAST if recipe is FAST else recipe for name, recipe in preset.recipes.items()}
    return replace(preset, recipes=recipes)


def checkpoint_from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    names, old = stage_names(content["run"]["system"].strip("'")), content["phases"]
    phases: dict[str, Any] = {}
    for phase in old.keys() & names.keys():
        record, best = old[phase], parts_from_format_1(old[phase]["best"], names)
        state = record["state"]
        if best["encoder"] is None:
            best["stages"] = {names[phase]: best["stages"][names[phase]]}
            state = state and {f"{names[phase]}:{name}": array for name, array in state.items()}
        else:
            state = state and _joint_state(state, names)
        phases[phase] = {"scores": record["scores"], "best": best, "state": state, "place": [0, 0.0, 0]}
    designs = {phase: record["best"] for phase, record in phases.items()}
    if "jackknife" in old:
        labels = designs["tagger"]["stages"][names["tagger"]]["labels"]
        action = {analysis: i for i, analysis in enumerate(inventory(labels))}
        phases["tagger jackknife"] = [_fold(fold, action) for fold in old["jackknife"]]
    run = {name: value for name, value in content["run"].items() if name in _SETTINGS}
    return {"run": run, "phases": phases, "designs": designs}


def _fold(sentences: list[Any], action: dict[Any, int]) -> bytes:
    found: list[int] = []
    for tags, xpos, morph in sentences:
        tokens = make_tokens(["_"] * len(tags or xpos or morph or ())).retagged(tags, xpos, morph)
        found += map(action.__getitem__, analyses(tokens))
    return np.array(found, "<i2").tobytes()


def _joint_state(state: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    outputs = {part: f"{layer}.projection" for part, layer in names.items()}
    outputs |= {name: f"{names['parser']}.{name}" for name in ("supertags.hidden", "supertags.output")}
    arrays = {}
    for key, array in unpack_arrays(state, "<f4").items():
        part, _, name = key.partition(":")
        if part == "encoder":
            name, slash, moment = name.partition("/")
            arrays[f"encoder:{outputs.get(name, name)}{slash}{moment}"] = array
        else:
            arrays[f"{names[part]}:{name}"] = array
    # Format 1 kept no count of the encoder's updates, and moved every embedding in each.
    updates = _BATCHES_PER_OBSERVATION * arrays["encoder:observations"].item()
    arrays["encoder:updates"] = np.array([[0, updates]], np.float32)
    for key in [key for key in arrays if key.startswith(f"encoder:{EMBEDDING}") and key.endswith("/first")]:
        arrays[key.removesuffix("first") + "last"] = np.full((len(arrays.pop(key)), 1), updates, np.float32)
    return pack_arrays(arrays, "<f4")
