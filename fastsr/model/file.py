"""Models to bytes and back. Loading checks every index, shape and value, and never runs code."""

import hashlib
import json
from dataclasses import replace
from typing import Any, NamedTuple

from fastsr import limits
from fastsr.engine.features.lexicon import Lexicon
from fastsr.engine.features.templates import CONTEXT
from fastsr.engine.networks.weights import EMBEDDING, shapes
from fastsr.errors import ModelError
from fastsr.model.arrays import pack_arrays, unpack_arrays
from fastsr.model.container import seal, unseal, with_view
from fastsr.model.encoders import ENCODERS, LSTMEncoder
from fastsr.model.layers import LAYERS, TREES, in_order
from fastsr.model.migration import model_from_format_1
from fastsr.model.model import Design, Model, Stage, Vocabularies
from fastsr.model.schema import Choice, check, within
from fastsr.model.segmenters import SEGMENTERS
from fastsr.model.systems import SYSTEMS, layers_of

_HALF = "<f2"
_STAGE = {
    "system": Choice(*SYSTEMS),
    "labels": {str: object},
    "vocabularies": {str: list},
    "templates": [str],
    "weights": dict,
    "scale": float,
    "reads": [str],
    "projection": Choice(dict, None),
}
_ENCODER = {"kind": Choice(*ENCODERS), "vocabularies": {str: list}, "weights": dict}


class ModelFile(NamedTuple):
    model: Model
    data: bytes | memoryview
    sha256: str  # of the payload, as the file states it, and of the view if there is one
    version: int


def dump(model: Model) -> bytes:
    about = {"language": model.language, "training": json.dumps(model.training), "segmenter": model.segmenter}
    data = seal("model", about | dump_parts(model))
    return data if model.tree == replace(model, view=None).tree else with_view(data, model.tree)


def dump_parts(model: Model) -> dict[str, Any]:
    encoder = model.encoder and {
        "kind": model.encoder.kind,
        "vocabularies": model.encoder.lexicon.vocabularies,
        "weights": pack_arrays(model.encoder.weights, _HALF),
        **({"precise": True} if model.encoder.precise else {}),
    }
    return {"stages": {name: _dump_stage(stage) for name, stage in model.stages.items()}, "encoder": encoder}


def _dump_stage(stage: Stage) -> dict[str, Any]:
    return {
        "system": stage.design.name,
        "labels": stage.design.labels,
        "vocabularies": stage.design.lexicon.vocabularies,
        "templates": stage.design.templates,
        "weights": pack_arrays(stage.weights, _HALF),
        "scale": stage.scale,
        "reads": list(stage.reads),
        "projection": None if stage.projection is None else pack_arrays({"": stage.projection}, _HALF)[""],
    }


def load(data: bytes | memoryview, name: str, widen: bool = True) -> ModelFile:
    """Unless `widen`, the weights stay 16-bit views of `data`, which is all that a parse needs."""
    content, checksum, version, view = unseal("model", data, name)
    try:
        if version == 1:
            content = model_from_format_1(content)
        check(
            content,
            {"language": str, "training": str, "segmenter": {"kind": Choice(*SEGMENTERS)}},
            "the model",
        )
        training = json.loads(content["training"])
        check(training, dict, "'training'")
        about = {"segmenter": content["segmenter"], "language": content["language"], "training": training}
        model = replace(load_parts(content, widen), view=view, **about)
        trees = [layer for layer in model.stages if layer in TREES]
        if not trees or view not in (None, *trees):
            raise ValueError("it has no stage for the tree that it is to return")
        for layer, stage in model.stages.items():
            if not set(stage.reads) <= set(model.stages):
                raise ValueError(f"its stage {layer!r} reads a stage that it lacks")
        _ = model.tokenizer
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{name}: the model is not valid: {error}") from None
    if view is not None:
        checksum = hashlib.sha256(f"{checksum} {view}".encode()).hexdigest()
    return ModelFile(model, data, checksum, version)


def load_parts(content: dict[str, Any], widen: bool = True) -> Model:
    """Load some stages and their encoder, which in a checkpoint need not be a whole model."""
    check(content, {"stages": {str: _STAGE}, "encoder": Choice(_ENCODER, None)}, "the model")
    if unknown := set(content["stages"]) - set(LAYERS):
        raise ValueError(f"no layer is named {min(unknown)[:40]!r}")
    encoder = None
    if content["encoder"] is not None:
        parts = content["encoder"]
        lexicon = Lexicon(_checked(parts["vocabularies"]))
        check(precise := parts.get("precise", False), bool, "'precise'")
        encoder = ENCODERS[parts["kind"]](lexicon, unpack_arrays(parts["weights"], _HALF, widen), precise)
        encoder.check()
    stages = {
        name: _load_stage(name, content["stages"][name], encoder, widen)
        for name in in_order(content["stages"])
    }
    return Model(stages, encoder)


def _checked(vocabularies: Vocabularies) -> Vocabularies:
    within(len(vocabularies), limits.MAX_FEATURES, "vocabularies")
    for field, values in vocabularies.items():
        within(len(values), limits.MAX_SYMBOLS, "symbols in a vocabulary")
        check(values, [{str: str}] if field == "morph" else [str], f"the vocabulary {field[:40]!r}")
    return vocabularies


def _load_design(content: dict[str, Any]) -> Design:
    within(len(content["templates"]), limits.MAX_FEATURES, "templates", least=1)
    if len(set(content["templates"])) < len(content["templates"]):
        raise ValueError("a template occurs twice")
    for labels in content["labels"].values():
        within(len(labels) if isinstance(labels, list) else 0, limits.MAX_ACTIONS, "actions")
    return Design(
        content["system"], content["labels"], _checked(content["vocabularies"]), content["templates"]
    )


def _load_stage(name: str, content: dict[str, Any], encoder: LSTMEncoder | None, widen: bool) -> Stage:
    reads = tuple(content["reads"])
    if name not in layers_of(content["system"]):
        raise ValueError(f"its stage {name!r} has the wrong transition system")
    if reads not in LAYERS[name].reads:
        raise ValueError(f"its stage {name!r} reads the wrong stages")
    if not 1 <= content["scale"] <= 1024:
        raise ValueError("its fixed-point scale is out of range")
    design = _load_design(content)
    features, weights = design.features, unpack_arrays(content["weights"], _HALF, widen)

    try:
        widths = {table: weights[EMBEDDING + table].shape[1] for table in features.sizes}
        units = len(weights["hidden"])
    except KeyError as error:
        raise ValueError(f"it lacks the array {error}") from None
    for size in (units, *widths.values()):
        within(size, limits.MAX_UNITS, "units in a layer", least=1)
    if not features.count:
        raise ValueError("it has no features")
    if {name: array.shape for name, array in weights.items()} != shapes(
        features, widths, units, design.system.actions
    ):
        raise ValueError("its arrays do not match its templates, vocabularies and labels")
    table_bytes = 2 * (units + 63) * sum(features.sizes[table] for table in features.tables)
    within(table_bytes, limits.MAX_TABLE_BYTES, "bytes of precomputed rows")

    if encoder is None:
        if content["projection"] is not None or any(
            item.endswith(f":{CONTEXT}") for item in design.templates
        ):
            raise ValueError(f"its stage {name!r} reads an encoder, and it has none")
        return Stage(design, weights, content["scale"], reads)
    if features.count > features.categories or not features.positions or content["projection"] is None:
        raise ValueError(f"its stage {name!r} does not read words through the encoder alone")
    projection = unpack_arrays({"projection": content["projection"]}, _HALF, widen)["projection"]
    if projection.shape != (features.positions * units, encoder.width):
        raise ValueError(f"the arrays of its encoder and its stage {name!r} do not match")
    return Stage(design, weights, content["scale"], reads, projection)
