"""fastsr info: describe a model."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from fastsr.cli import options

if TYPE_CHECKING:
    from fastsr.engine.networks.weights import Weights
    from fastsr.model.encoders import LSTMEncoder
    from fastsr.model.model import Stage

_KEY_WIDTH, _WIDTH = 22, 100
_JSON_ONLY = ("word_frequencies",)  # for programs to read


def _sizes(weights: Weights) -> dict[str, Any]:
    from fastsr.engine.networks.weights import EMBEDDING

    return {
        "parameters": sum(array.size for array in weights.values()),
        "embedding_sizes": {
            name.removeprefix(EMBEDDING): array.shape[1]
            for name, array in weights.items()
            if name.startswith(EMBEDDING)
        },
    }


def _encoder(encoder: LSTMEncoder) -> dict[str, Any]:
    shape = {"kind": encoder.kind, "layers": encoder.layers, "units_each_way": encoder.units}
    sizes = {field: len(values) for field, values in encoder.lexicon.vocabularies.items()}
    return shape | _sizes(encoder.weights) | {"vocabulary_sizes": sizes}


def _stage(stage: Stage) -> dict[str, Any]:
    design, weights = stage.design, stage.weights
    return {
        "actions": len(weights["output"]),
        "hidden_units": len(weights["hidden"]),
        **_sizes(weights if stage.projection is None else weights | {"projection": stage.projection}),
        "vocabulary_sizes": {field: len(values) for field, values in design.lexicon.vocabularies.items()},
        "templates": list(design.templates),
    }


def describe(name: str) -> dict[str, Any]:
    from fastsr.engine.kernels.dispatch import AVAILABLE
    from fastsr.model.bundled import model_path, open_model

    file = open_model(name)
    model = file.model
    labels = model.parser.design.labels
    if model.is_dependency:
        names = {label for label, _ in (*labels["relations"], *labels["root_relations"])}
    else:
        categories = [*(category for _, category in labels["reductions"]), *labels["top"]]
        names = {label for chain, _ in categories for label in chain}
    main = (model.tree, *model.parser.reads)
    others = {layer: model.stages[layer] for layer in model.layers if layer not in main}
    return {
        "model": name,
        "path": model_path(name),
        "bytes": len(file.data),
        "format_version": file.version,
        "sha256": file.sha256,
        "kind": "dependency" if model.is_dependency else "constituency",
        "system": model.parser.design.name,
        "language": model.language,
        "layers": model.layers,
        "segmenter": model.segmenter["kind"],
        "labels": sorted(names),
        "tags": sorted({tag for tag, _, _ in model.tagger.design.labels["analyses"] if tag}),
        "kernel": model.kernel,
        "available_kernels": list(AVAILABLE),
        "encoder": model.encoder and _encoder(model.encoder),
        "parser": _stage(model.parser),
        "tagger": _stage(model.tagger),
        **{layer: _stage(stage) for layer, stage in others.items()},
        "training": model.training,
    }


def _inline(value: Any, nested: bool = False) -> str:
    if isinstance(value, dict):
        text = " ".join(f"{key}={_inline(item, True)}" for key, item in value.items())
    elif isinstance(value, list):
        text = " ".join(_inline(item, True) for item in value)
    else:
        return "-" if value is None else str(value)
    return f"({text})" if nested else text


def _rows(record: dict[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in record.items():
        if key in _JSON_ONLY:
            continue
        if isinstance(value, dict) and not indent:
            yield f"\n{key}"
            yield from _rows(value, "  ")
        else:
            head = f"{indent}{key.replace('_', ' ')} ".ljust(_KEY_WIDTH)
            lines = textwrap.wrap(
                _inline(value), _WIDTH - _KEY_WIDTH, break_long_words=False, break_on_hyphens=False
            )
            yield head + ("\n" + " " * _KEY_WIDTH).join(lines or ["-"])


@click.command("info")
@click.argument("model", default="en", required=False)
@options.as_json
def command(model: str, as_json: bool) -> None:
    """Describe a model: its labels, features, sizes and training.

    MODEL is a model file or the name of a bundled model, and is `en` by default.
    """
    from fastsr.files.output import open_output

    record = describe(model)
    with open_output(None) as output:
        output.write((json.dumps(record) if as_json else "\n".join(_rows(record))) + "\n")
