"""Files of every released format version keep opening, and keep giving the same parses."""

import json
from pathlib import Path

import pytest

import fastsr
from fastsr.model.container import FORMAT_VERSION, unpack_arrays, unseal
from fastsr.model.file import load_parts

FOLDERS = [Path(__file__).parent / "data" / f"v{version}" for version in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", ["shift-reduce", "arc-hybrid", "arc-standard", "encoder"])
def test_a_released_model_parses_as_it_did(folder, name):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))[name]
    tree = fastsr.Parser(folder / f"{name}.msgpack").parse(expected["words"])
    assert (str(tree), tree.score) == (expected["tree"], expected["score"])


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_released_checkpoint_opens_whole(folder):
    content, _ = unseal("checkpoint", (folder / "shift-reduce.checkpoint").read_bytes(), "checkpoint")
    record = content["phases"]["parser"]
    weights = load_parts(record["best"]).parser.weights
    state = unpack_arrays(record["state"], "<f4")
    assert all(state[name].shape == array.shape for name, array in weights.items())
    assert load_parts(content["phases"]["tagger"]["best"]).tagger.design.name == "tagging"
