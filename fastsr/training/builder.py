"""Makes a run's designs, its corpus and its trainers, from nothing or from a trained model."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from fastsr.engine.features.lexicon import RESERVED_SYMBOLS, Lexicon
from fastsr.engine.features.spelling import SPELLINGS
from fastsr.engine.networks.weights import EMBEDDING
from fastsr.engine.systems.tagging import PARTS
from fastsr.model.file import load_parts
from fastsr.model.model import Design, Vocabularies
from fastsr.model.systems import SYSTEMS
from fastsr.training.annotations.tags import TagAnnotation, inventory
from fastsr.training.bilstm import BiLSTM
from fastsr.training.corpus import WORDS, Numbers, Shard
from fastsr.training.encoder import LEAST_BATCHES, LEAST_TUNING_BATCHES, EncoderTrainer, projection_name
from fastsr.training.epochs import Run
from fastsr.training.examples import Speller, Tags, gold_tags
from fastsr.training.options import Settings
from fastsr.training.stage import StageTrainer, check_size, initial_weights
from fastsr.training.survey import Survey
from fastsr.training.trainer import Trainer
from fastsr.training.transfer import added_rows, grown, transferred
from fastsr.training.vectors import Vectors
from fastsr.training.words import AnalysisCounts, Counts, count_vocabularies, expand_templates, extended

TagSource = Callable[[Shard], NDArray[np.integer]]


class Builder:
    def __init__(self, survey: Survey, settings: Settings, vectors: Vectors | None, run: Run) -> None:
        self.survey, self.settings, self.vectors, self.run = survey, settings, vectors, run
        self.old = survey.init.stages if survey.init else {}
        self.designs = {layer: self._design(layer, survey.counts) for layer in survey.layers}
        self.encoder_lexicon: Lexicon | None = None
        for parts in map(load_parts, (run.checkpoint.designs or {}).values()):
            self.encoder_lexicon = parts.encoder.lexicon if parts.encoder else None
            for layer, stage in parts.stages.items():
                self._check_words(self.designs[layer].lexicon.vocabularies, stage.design.lexicon)
                self.designs[layer] = stage.design
        self.oracles = {}
        for layer, design in self.designs.items():
            check_size(design)
            oracles = SYSTEMS[design.name].oracles
            self.oracles[layer] = oracles[settings.oracles.get(layer) or next(iter(oracles))](design.system)
        with run.checkpoint.fitting():
            self.corpus = survey.corpus(self.designs, self.oracles, run.progress)

    def _check_words(self, counted: Vocabularies, saved: Lexicon) -> None:
        for field in counted.keys() & SPELLINGS.keys():
            if set(counted[field]) != set(saved.vocabularies.get(field, ())):
                raise self.run.checkpoint.refusal("the training data")

    def _analyses(self, layer: str) -> AnalysisCounts:
        """Count the analyses that a layer predicts, or else those that it reads."""
        annotations = self.survey.annotations
        tagger = layer if isinstance(annotations[layer], TagAnnotation) else self.survey.reads[layer][0]
        annotation = annotations.get(tagger)
        return annotation.analyses.counts() if isinstance(annotation, TagAnnotation) else {}

    def _design(self, layer: str, counts: Counts) -> Design:
        annotation, recipe = self.survey.annotations[layer], self.settings.recipes[layer]
        old, analyses = self.old[layer].design if layer in self.old else None, self._analyses(layer)
        labels = annotation.labels(old)
        templates = old.templates if old else expand_templates(recipe.templates, analyses)
        fields = [template.partition(":")[2] for template in templates]
        fields += PARTS if isinstance(annotation, TagAnnotation) else ()
        vocabularies = count_vocabularies(
            fields, self.survey.words.counted(counts), analyses, recipe.min_count
        )
        vocabularies |= annotation.vocabularies(labels)
        if old is not None:
            vocabularies = extended(old.lexicon.vocabularies, vocabularies)
        return Design(self.settings.systems[layer], labels, vocabularies, templates)

    def _tags(self, layer: str, predicted: TagSource | None) -> Tags | None:
        if (
            self.designs[layer].name == "tagging"
            or (tagger := self.survey.reads[layer][0]) not in self.designs
        ):
            return None
        design, counts = self.designs[tagger], self._analyses(layer)
        seen = np.array([counts.get(analysis, 0) for analysis in inventory(design.labels)])
        return Tags(design, seen, predicted or gold_tags(tagger))

    def _stage(
        self,
        layer: str,
        design: Design,
        counts: Counts,
        name: str,
        threads: int,
        predicted: TagSource | None = None,
    ) -> StageTrainer:
        recipe, old = self.settings.recipes[layer], self.old.get(layer)
        weights = transferred(old, design) if old else initial_weights(design, recipe, self.run.random(name))
        tags, earlier = self._tags(layer, predicted), old.design.lexicon if old else None
        speller = Speller(design.lexicon, self.survey.words, counts, recipe.word_dropout, tags, earlier)
        reads, oracle = self.survey.reads[layer], self.oracles[layer]
        added = added_rows(old.design, design) if old else {}
        return StageTrainer(layer, design, reads, oracle, speller, recipe, weights, threads, added)

    def alone(self, layer: str, name: str, predicted: TagSource | None = None) -> Trainer:
        """Make the trainer of a stage that reads no encoder. It reads gold tags, unless given others."""
        threads = self.run.threads
        stage = self._stage(layer, self.designs[layer], self.survey.counts, name, threads, predicted)
        return Trainer(self.corpus, self.corpus.having([layer]), [stage], None, threads)

    def fold(self, layer: str, name: str, sentences: Numbers) -> Trainer:
        """Make the trainer of a tagger that learns no words but those of some sentences."""
        counts = self.corpus.count(WORDS, sentences, len(self.survey.counts))
        return Trainer(
            self.corpus, sentences, [self._stage(layer, self._design(layer, counts), counts, name, 1)]
        )

    def together(self) -> Trainer:
        """Make the trainer of the encoder and all the stages."""
        stages = [
            self._stage(layer, design, self.survey.counts, layer, 1) for layer, design in self.designs.items()
        ]
        sentences = self.corpus.having(self.designs)
        return Trainer(self.corpus, sentences, stages, self._encoder(stages), self.run.threads)

    def _encoder(self, stages: Sequence[StageTrainer]) -> EncoderTrainer:
        recipe, survey = self.settings.encoder, self.survey
        assert recipe is not None
        old = survey.init.encoder if survey.init else None
        vocabularies = count_vocabularies(
            recipe.widths, survey.words.counted(survey.counts), {}, recipe.min_count
        )
        if old is not None:
            vocabularies = extended(old.lexicon.vocabularies, vocabularies)
        trained_words = RESERVED_SYMBOLS + len(vocabularies["lower"])
        if self.vectors is not None:  # The words that only the vectors bring come last.
            vocabularies = extended(vocabularies, {"lower": self.vectors.words})
        if self.encoder_lexicon is not None:
            self._check_words(vocabularies, self.encoder_lexicon)
        lexicon = self.encoder_lexicon or Lexicon(vocabularies)

        rows = {
            projection_name(stage.layer): stage.design.features.positions * stage.units for stage in stages
        }
        for supertags in survey.supertags:
            rows |= supertags.rows(2 * recipe.units)
        table = None if self.vectors is None else self.vectors.table(lexicon)
        network = BiLSTM(recipe, lexicon, rows, table, trained_words, self.run.random("encoder"))
        if old is not None:
            for name, values in old.weights.items():
                size = len(network.weights[name])
                network.weights[name][...] = grown(values, size) if name.startswith(EMBEDDING) else values
            for layer, stage in self.old.items():
                network.weights[projection_name(layer)][...] = stage.projection
        speller = Speller(
            lexicon, survey.words, survey.counts, recipe.word_dropout, None, old.lexicon if old else None
        )
        batches = LEAST_BATCHES if old is None else LEAST_TUNING_BATCHES
        return EncoderTrainer(network, lexicon, speller, survey.supertags, batches)
