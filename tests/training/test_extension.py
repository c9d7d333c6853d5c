"""A transition system or a layer of annotation needs its own code and one registration, and nothing more."""

import sys
from types import SimpleNamespace

import pytest
import toy

import fastsr
from fastsr.engine.systems import arc_hybrid
from fastsr.model.layers import LAYERS
from fastsr.model.systems import SYSTEMS
from fastsr.training import options
from fastsr.training.annotations.functions import FunctionTags


class Widths(FunctionTags):
    """Tags each phrase as WIDE or NARROW."""

    signs = frozenset({"constituents"})

    def read(self, example, has):
        phrases = [
            (label, start, end, head, ("WIDE" if end - start > 2 else "NARROW",))
            for label, start, end, head, _ in super().read(example, {"functions"})
        ]
        self.choices.update((phrase[0], phrase[-1]) for phrase in phrases)
        return phrases


@pytest.mark.parametrize("preset", ["fast", "accurate"])
def test_a_new_layer_is_trained_saved_and_parsed(monkeypatch, tmp_path, preset):
    monkeypatch.setitem(sys.modules, "fastsr.training.annotations.widths", SimpleNamespace(Widths=Widths))
    monkeypatch.setitem(LAYERS, "widths", LAYERS["functions"]._replace(annotation="widths:Widths"))
    folder = toy.write_treebank(tmp_path, "mrg")
    toy.train_small(folder / "train.mrg", preset=preset, epochs=4, output=tmp_path / "model.msgpack")
    trees = fastsr.Parser(tmp_path / "model.msgpack").parse_many(toy.sentences(30))
    phrases = [phrase for tree in trees for phrase in tree.phrases()]
    right = [phrase.functions == ("WIDE" if len(phrase.words) > 2 else "NARROW",) for phrase in phrases]
    assert sum(right) > 0.95 * len(right)


def test_a_new_system_is_trained_saved_and_parsed(monkeypatch, tmp_path):
    eager = SYSTEMS["arc-hybrid"]._replace(oracles={"static": arc_hybrid.StaticOracle}, replaces="arc-hybrid")
    monkeypatch.setitem(SYSTEMS, "eager", eager)
    monkeypatch.setitem(options.CHOICES, "system", tuple(SYSTEMS))  # These two were listed on import.
    monkeypatch.setattr(fastsr.model.file._STAGE["system"], "options", tuple(SYSTEMS))
    folder = toy.write_treebank(tmp_path, "conllu")
    toy.train_small(folder / "train.conllu", system="eager", epochs=4, output=tmp_path / "model.msgpack")
    parser, gold = fastsr.Parser(tmp_path / "model.msgpack"), list(fastsr.read(folder / "dev.conllu"))
    assert parser._file.model.parser.design.name == "eager"
    assert fastsr.evaluate(gold, list(parser.parse_many(tree.words for tree in gold))).las > 85
