"""A whole training run, from trees to a model: the tagger, jackknifing, then the parser."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits

from fastsr import __version__
from fastsr.engine import arc_hybrid, arc_standard, shift_reduce_oracle
from fastsr.engine.pipeline import Batch
from fastsr.engine.system import Oracle
from fastsr.model.model import Design, Model
from fastsr.model.presets import Recipe
from fastsr.scoring import evaluate
from fastsr.training.corpus import count_vocabularies, encode_corpus, expand_templates
from fastsr.training.epochs import Outcome, Run
from fastsr.training.options import Options
from fastsr.training.tagger import jackknife, tag, train_tagger
from fastsr.training.trainer import Trainer
from fastsr.training.treebank import AnyTree, Gold, guess_language, sentence_of
from fastsr.trees.sentence import Tokens

ORACLES: dict[tuple[str | None, str | None], Callable[[Any], Oracle]] = {
    ("shift-reduce", "static"): shift_reduce_oracle.StaticOracle,
    ("shift-reduce", "dynamic"): shift_reduce_oracle.HeuristicOracle,
    ("sr-bin", "dynamic"): shift_reduce_oracle.ExactOracle,
    ("arc-standard", "static"): arc_standard.StaticOracle,
    ("arc-hybrid", "static"): arc_hybrid.StaticOracle,
    ("arc-hybrid", "dynamic"): arc_hybrid.DynamicOracle,
}

# A fold's tagger need only err about as often as the real one, which a few epochs achieve on a large treebank.
_TOKENS_PER_FOLD = 1_500_000


@dataclass
class Job:
    trees: Sequence[AnyTree]
    gold: Gold
    dev: Sequence[AnyTree]
    system: str
    options: Options
    tagger_recipe: Recipe
    recipe: Recipe
    tagged: Sequence[Tokens] = ()  # more data for the tagger alone

    def __post_init__(self) -> None:
        self.sentences = [sentence_of(tree, self.options.morph) for tree in self.trees]
        self.dev_sentences = [sentence_of(tree, self.options.morph) for tree in self.dev]
        self.language = self.options.language or guess_language(self.sentences)
        self.metric = "LAS" if self.system.startswith("arc-") else "F1"

    def identity(self) -> dict[str, str]:
        """Describe all that the model depends on, so that a resumed run can tell if any of it changed."""
        settings = asdict(self.options) | asdict(self.recipe) | {"tagger": asdict(self.tagger_recipe)}
        data = {
            "the training data": [self.sentences, [tokens.xpos for tokens in self.sentences], self.tagged],
            "the training trees or heads": [self.gold.analyses],
            "the dev data": [self.dev_sentences, map(str, self.dev)],
        }
        identity = {name: repr(value) for name, value in settings.items()}
        for name, parts in data.items():
            digest = hashlib.sha256()
            for item in (item for part in parts for item in part):
                digest.update(ascii(item).encode())
            identity[name] = digest.hexdigest()
        return identity

    def train(self, run: Run) -> Model:
        with threadpool_limits(1, "blas"):
            tagger = train_tagger(
                [*self.sentences, *self.tagged], self.dev_sentences, self.tagger_recipe, run
            )
            sentences, dev = self.sentences, self.dev_sentences
            if self.options.tags == "predicted":
                tokens = sum(map(len, [*sentences, *self.tagged]))
                epochs = min(tagger.epoch, max(2, round(_TOKENS_PER_FOLD / tokens)))
                sentences = jackknife(sentences, self.tagged, self.tagger_recipe, epochs, run)
                dev = tag(tagger.model, dev)
            trainer = self.parser_trainer(sentences, run)
            parser = run.fit(
                "parser",
                trainer,
                lambda: Model(tagger.model.tagger, trainer.stage()),
                self.metric,
                lambda model: self.score(model, dev),
                self.options.epochs,
            )
        return replace(parser.model, language=self.language, training=self.summary(parser))

    def parser_trainer(self, sentences: Sequence[Tokens], run: Run) -> Trainer:
        templates = expand_templates(self.recipe.templates, sentences)
        fields = [template.partition(":")[2] for template in templates]
        vocabularies = count_vocabularies(fields, sentences, self.recipe.min_count)
        design = Design(self.system, self.gold.labels, vocabularies, templates)
        oracle = ORACLES[self.system, self.options.oracle](design.system)
        corpus = encode_corpus(
            design.lexicon, oracle, sentences, self.gold.analyses, self.recipe.word_dropout
        )
        return Trainer(design, oracle, corpus, self.recipe, run.random("parser"), run.threads)

    def score(self, model: Model, sentences: Sequence[Tokens]) -> float:
        batch = Batch(model.pipeline(), 1)
        for tokens in sentences:
            batch.add(tokens)
        scores: Any = evaluate(self.dev, batch.run().trees(), "collins" if self.language == "en" else "spmrl")
        return float(getattr(scores, self.metric.lower()))

    def summary(self, parser: Outcome) -> dict[str, Any]:
        """Describe the run for `fastsr info`. No time or path goes in, so that a seed reproduces the file."""
        return {
            "fastsr": __version__,
            **{name: value for name, value in asdict(self.options).items() if name != "language"},
            "trees": self.gold.note,
            "sentences": len(self.sentences),
            "tokens": sum(map(len, self.sentences)),
            "dev_metric": self.metric,
            "dev_scores": [round(score, 2) for score in parser.scores],
            "best_epoch": parser.epoch,
            "parser": {name: value for name, value in asdict(self.recipe).items() if name != "templates"},
            "tagger": {
                name: value for name, value in asdict(self.tagger_recipe).items() if name != "templates"
            },
        }
