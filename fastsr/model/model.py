"""A trained model: a segmenter, perhaps an encoder, and a stage for each layer of annotation."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from fastsr.engine.features.lexicon import Lexicon
from fastsr.engine.features.templates import Features
from fastsr.engine.kernels.dispatch import default_kernel
from fastsr.engine.networks.context import ContextNetwork
from fastsr.engine.networks.encoder import Encoder, Encoding
from fastsr.engine.networks.row_scorer import RowScorer
from fastsr.engine.networks.rows import RowNetwork
from fastsr.engine.networks.weights import Array, Weights
from fastsr.engine.pipeline import Pipeline
from fastsr.engine.scorer import Scorer
from fastsr.engine.steps import Step
from fastsr.model.encoders import LSTMEncoder
from fastsr.model.layers import LAYERS, TREES, in_order, parse_layers, tagger_of
from fastsr.model.segmenters import SEGMENTERS
from fastsr.model.systems import SYSTEMS, Labels
from fastsr.text import Tokenizer

Vocabularies = dict[str, list[Any]]


class Design:
    """All of a stage but its weights: a transition system, the symbols that it knows, and its features."""

    def __init__(self, name: str, labels: Labels, vocabularies: Vocabularies, templates: list[str]) -> None:
        self.name, self.labels, self.templates = name, labels, templates
        self.lexicon = Lexicon(vocabularies)
        self.system = SYSTEMS[name].build(labels, self.lexicon)
        self.features = Features(templates, self.system, self.lexicon)


@dataclass
class Stage:
    design: Design
    weights: Weights  # rounded to 16-bit floats, as in the file
    scale: float  # of the hidden layer in fixed point
    reads: tuple[str, ...] = ()  # earlier stages; layers.py lists the choices
    projection: Array | None = None  # from a word's vector to its rows, which then need no tables


@dataclass(frozen=True)
class KnownWords:
    """The words that a lexicon has, in any case."""

    lexicon: Lexicon

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.lexicon.knows(word)


@dataclass
class Model:
    stages: dict[str, Stage]  # by layer, in running order
    encoder: LSTMEncoder | None = None
    segmenter: dict[str, Any] = field(default_factory=lambda: {"kind": "rules"})
    language: str = "und"
    view: str | None = None  # the tree that a parse returns, if not the first
    training: dict[str, Any] = field(default_factory=dict)  # the settings, data and dev scores
    kernel: str = field(default_factory=default_kernel)
    dense: bool = False  # search for trees with the plain float32 pass, as a baseline

    @property
    def tree(self) -> str:
        """Name the layer that a parse returns."""
        return self.view or next(name for name in self.stages if name in TREES)

    @property
    def is_dependency(self) -> bool:
        return self.tree == "dependencies"

    @property
    def parser(self) -> Stage:
        return self.stages[self.tree]

    @property
    def tagger(self) -> Stage:
        return self.stages[tagger_of(self.tree)]

    @property
    def layers(self) -> list[str]:
        return parse_layers(self.stages, self.tree)

    @property
    def words(self) -> KnownWords:
        return KnownWords((self.encoder or self.tagger.design).lexicon)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return SEGMENTERS[self.segmenter["kind"]](self)

    def needed(self, layers: Iterable[str]) -> list[str]:
        """List some layers and those that they read, in running order."""
        needed = set(layers)
        for name in reversed(self.stages):
            if name in needed:
                needed.update(self.stages[name].reads)
        return in_order(needed)

    def pipeline(self, layers: Iterable[str] | None = None) -> Pipeline:
        """Make a pipeline for some layers and those that they read. All share the precomputed rows."""
        steps = list(map(self._step, self.needed(self.layers if layers is None else layers)))
        if self.encoder is None:
            return Pipeline(steps)
        return Pipeline(steps, self.encoder.lexicon, partial(Encoding, self._encoder))

    @cached_property
    def _encoder(self) -> Encoder:
        assert self.encoder is not None
        return self.encoder.network(self.kernel)

    @cached_property
    def _steps(self) -> dict[str, Step]:
        return {}

    def _step(self, name: str) -> Step:
        """Prepare a stage when it is first needed. If two threads race, both get the same step."""
        if name not in self._steps:
            stage, layer = self.stages[name], LAYERS[name]
            side = LAYERS[stage.reads[0]].side if layer.side is None else layer.side
            assert side is not None
            system, lexicon, earlier = stage.design.system, stage.design.lexicon, map(self._step, stage.reads)
            step = Step(system, lexicon, self._scorers(name), layer.product, side, *earlier)
            self._steps.setdefault(name, step)
        return self._steps[name]

    def _scorers(self, name: str) -> Callable[[Any], Scorer]:
        stage = self.stages[name]
        if self.dense and stage.projection is not None:
            raise ValueError("a model with an encoder has no dense pass")
        if self.dense and name in TREES:
            from fastsr.engine.networks.floats import aligned  # NumPy and SciPy are slow to import.
            from fastsr.engine.networks.network import DenseNetwork

            weights = {name: aligned(array) for name, array in stage.weights.items()}
            dense = DenseNetwork(stage.design.features, weights, self.kernel)
            return lambda _: dense.scorer()
        rows = RowNetwork(stage.design.features, stage.weights, stage.scale, self.kernel)
        if stage.projection is None:
            return lambda _: RowScorer(rows)
        return ContextNetwork(rows, stage.projection, self._encoder.precise).scorer
