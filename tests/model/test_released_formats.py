"""Files of every released format version keep opening, and keep giving the same parses."""

import json
from pathlib import Path

import pytest
import toy

import fastsr
from fastsr.model.arrays import unpack_arrays
from fastsr.model.container import FORMAT_VERSION
from fastsr.model.file import dump, load, load_parts
from fastsr.training.checkpoint import Checkpoint

FOLDERS = [Path(__file__).parent / "data" / f"v{version}" for version in range(1, FORMAT_VERSION + 1)]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", ["shift-reduce", "arc-hybrid", "arc-standard", "encoder"])
def test_a_released_model_parses_as_it_did(folder, name):
    expected = json.loads((folder / "expected.json").read_text("utf-8"))[name]
    tree = fastsr.Parser(folder / f"{name}.msgpack").parse(expected["words"])
    # The first release rounded the sums of an encoder at other points.
    tolerance = 0.002 * ((folder.name, name) == ("v1", "encoder"))
    assert (str(tree), tree.score) == (expected["tree"], pytest.approx(expected["score"], tolerance, 0))
    assert tree.lemmas == expected.get("lemmas", [None] * len(tree.words))
    if "functions" in expected:
        assert tree.format(functions=True) == expected["functions"]
        assert (tree.dependencies and str(tree.dependencies)) == expected["dependencies"]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_released_checkpoint_opens_whole(folder):
    phases = Checkpoint(str(folder / "shift-reduce.checkpoint"), resume=True).phases
    weights = load_parts(phases["parser"]["best"]).stages["constituents"].weights
    state = unpack_arrays(phases["parser"]["state"], "<f4")
    assert all(state[f"constituents:{name}"].shape == array.shape for name, array in weights.items())
    assert list(load_parts(phases["tagger"]["best"]).stages) == ["tags"]


@pytest.mark.parametrize("name", ["shift-reduce", "arc-hybrid", "encoder"])
def test_a_migrated_model_saves_in_the_current_format_and_parses_alike(name):
    old = fastsr.Parser(FOLDERS[0] / f"{name}.msgpack")
    file = load(dump(old._file.model), name)
    assert (old._file.version, file.version) == (1, FORMAT_VERSION)
    for words in toy.sentences(10):
        assert fastsr.Parser._of(file).parse(words).to_dict() == old.parse(words).to_dict()
