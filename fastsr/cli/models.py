"""fastsr models: list the bundled models."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import click


def _table(models: Sequence[dict[str, Any]]) -> Iterator[str]:
    rows = [("name", "language", "size", "licence", "layers")]
    credited: dict[str, list[str]] = {}
    for model in models:
        size, layers = f"{model['size'] / 1e6:.1f} MB", ", ".join(model["layers"])
        rows.append((model["name"], model["language"], size, model["licence"] or "-", layers))
        credited.setdefault("; ".join(model["credits"]) or "-", []).append(model["name"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield "\nTrained on"
    yield from (f"  {', '.join(names)}: {sources}" for sources, names in credited.items())


@click.command("models")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, with sizes in bytes.")
def command(as_json: bool) -> None:
    """List the bundled models, with their layers, licences and credits."""
    from fastsr.files.output import open_output
    from fastsr.model.catalogue import catalogue

    models = list(catalogue())
    with open_output(None) as output:
        output.write((json.dumps(models) if as_json else "\n".join(_table(models))) + "\n")
