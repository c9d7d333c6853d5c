"""One pass over the treebanks, which settles the layers to train, counts their labels and holds out dev."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import chain, repeat
from typing import Any

import numpy as np

from fastsr.engine.system import Oracle
from fastsr.errors import InputError
from fastsr.model.layers import LAYERS, TREES, in_order, tagger_of
from fastsr.model.model import Design, Model
from fastsr.training.annotations import annotation_of
from fastsr.training.annotations.base import Needs, Tally
from fastsr.training.corpus import WORDS, Corpus
from fastsr.training.progress import Progress
from fastsr.training.rehearsal import columns_of, completed, guesses
from fastsr.training.spool import Spool, serialized
from fastsr.training.supertags import Supertags
from fastsr.training.treebank import Example, Treebanks
from fastsr.training.words import Words
from fastsr.trees.sentence import Tokens

_HELD_OUT_SENTENCES = 2000
_SAME_TAG_SET = 0.95  # of the XPOS tokens are tags of the constituency trees
_SUPERTAGS_AFTER_INIT = 50_000  # tokens; on fewer, untrained supertag layers would only disturb the encoder
_MOST_SUPERTAGS = 3_000_000  # tokens; they take a quarter of the time, and matter most where data is scarce


def _tags_of(model: Model | None, layer: str) -> list[Any]:
    return model.stages[layer].design.labels["analyses"] if model and layer in model.stages else []


class Survey:
    def __init__(
        self,
        treebanks: Treebanks,
        dev: Treebanks,
        init: Model | None,
        encoder: bool,
        allowed: Collection[str],
    ) -> None:
        """Of the layers that the treebanks have, only those that are `allowed` are taught."""
        self.treebanks, self.init, self.dev, self.dev_digests = treebanks, init, list(dev), dev.digests()
        self.trees = [layer for layer in treebanks.trees if layer in allowed]  # the first treebank's first
        if self.dev and not set(self.trees) & set(dev.trees):
            cause = "the dev trees are not of the same kind as the training trees"
            raise InputError(cause, self.dev[0].tokens.path)
        self._without_dev = [layer for layer in self.trees if not dev.trees[layer]]

        has, old = treebanks.has, init.stages if init else {}
        taught = {*self.trees, *map(tagger_of, self.trees)}
        taught |= {layer for layer in allowed if annotation_of(layer).signs & has}
        self._shared = shared = self._xpos_are_tags()
        # XPOS carry no attributes, and would teach a tagger to drop those that its phrases show.
        shows_morph = "constituents" in {*self.trees, *old} and "tags.morph" in has | columns_of(init)
        xpos_teach_tags = shared and not shows_morph
        if xpos_teach_tags and encoder:
            taught.add("tags")
        self.rehearsed = set(old) - taught if encoder else set()
        self.layers = in_order(taught | self.rehearsed)

        self.reads = {layer: LAYERS[layer].reads[0] for layer in self.layers}
        if "upos" in self.layers and "tags" in {*self.layers, *old}:
            unchanged = "upos" in old and "upos.xpos" not in has
            self.reads["upos"] = old["upos"].reads if unchanged else ("tags",) * shared
        if "lemmas" in self.layers:
            own = ("upos",) if "upos.lemmas" in has and "upos" in self.layers else ("tags",)
            self.reads["lemmas"] = old["lemmas"].reads if "lemmas" in old else own

        supertags = encoder and (init is None or treebanks.tokens >= _SUPERTAGS_AFTER_INIT)
        stride = supertags * (1 + treebanks.tokens // _MOST_SUPERTAGS)
        self.annotations = {
            layer: annotation_of(layer)(Needs(xpos_teach_tags, stride * (layer in self.trees)))
            for layer in self.layers
        }
        self.words, self.sizes = Words(), [0] * len(treebanks.parts)
        self._counts: Counter[int] = Counter()
        self._views: dict[str, list[Tally[Hashable]]] = {}
        self._spool, self._heads = Spool(treebanks.folder), hashlib.sha256()

    def _xpos_are_tags(self) -> bool:
        tags = self.treebanks.tags | {tag for tag, _, _ in _tags_of(self.init, "tags")}
        xpos = self.treebanks.xpos or Counter(xpos for _, xpos, _ in _tags_of(self.init, "upos"))
        shared = sum(n for tag, n in xpos.items() if tag and tag in tags)
        return shared > _SAME_TAG_SET * xpos.total()

    def read(self, examples: Iterable[Example], progress: Progress) -> None:
        treebanks, seen = self.treebanks, Counter[str]()
        steps = self._held_out_steps(progress)
        parts = chain.from_iterable(repeat(i, part.size) for i, part in enumerate(treebanks.parts))
        known = columns_of(self.init)
        lacking = [
            {name for name in known - part.has if self._applies(name, part.has)} for part in treebanks.parts
        ]
        pairs: Iterable[tuple[Example, Example | None]] = zip(examples, repeat(None))
        if self.init is not None and (self.rehearsed or any(lacking)):
            pairs = guesses(self.init, examples, self._shown)
        if self.rehearsed:
            progress.say(
                f"rehearsing the model's own {', '.join(in_order(self.rehearsed))}, which the treebank lacks"
            )

        with progress.bar("preparing", treebanks.tokens) as advance:
            for (example, guess), part in zip(pairs, parts, strict=True):
                advance(len(example.tokens))
                self._heads.update(serialized(list(example.heads)))
                kinds = [layer for layer in steps if example.gold(layer) is not None]
                seen.update(kinds[:1])
                if kinds and (not steps[kinds[0]] or seen[kinds[0]] % steps[kinds[0]] == 0):
                    self.dev.append(example)
                    if steps[kinds[0]]:
                        continue
                if guess is not None:
                    example = completed(example, guess, lacking[part])
                self._add(example, guess, treebanks.parts[part].has)
                self.sizes[part] += 1
        self.counts = np.zeros(len(self.words.forms), np.int64)
        self.counts[list(self._counts)] = list(self._counts.values())
        self.supertags = [
            Supertags(layer, [view.counts() for view in views]) for layer, views in self._views.items()
        ]
        del self._counts, self._views

    def _shown(self, example: Example) -> Tokens:
        """Hide from the old model the columns of CoNLL-U that its phrases' tagger must not learn."""
        tokens = example.tokens
        if "tags" not in self.rehearsed:
            return tokens
        xpos = tokens.xpos if self._shared else None
        return tokens.retagged(tokens.tags, xpos or [None] * len(tokens), None)

    @staticmethod
    def _applies(column: str, has: set[str]) -> bool:
        return any(tree in has and column.startswith(f"{tagger_of(tree)}.") for tree in TREES)

    def _held_out_steps(self, progress: Progress) -> dict[str, int]:
        """For each kind of tree that dev lacks, say how far apart to hold them out, or 0 to copy them all."""
        steps = {}
        for layer in self._without_dev:
            count = self.treebanks.trees[layer]
            steps[layer] = max(10, count // _HELD_OUT_SENTENCES) if count >= 10 else 0
            which = f" with {layer}" * (len(self.trees) > 1)
            if steps[layer]:
                progress.say(f"holding out every {steps[layer]}th tree{which} as dev")
            else:
                progress.say(f"too few trees{which} to hold any out: dev scores are on the training trees")
        return steps

    def _add(self, example: Example, guess: Example | None, has: set[str]) -> None:
        records, views = {}, {}
        for layer, annotation in self.annotations.items():
            if guess is not None and layer in self.rehearsed:
                record = annotation.read(guess, self.rehearsed)
            else:
                record = annotation.read(example, has)
            if record is None:
                continue
            records[layer] = record
            if annotation.views:
                if layer not in self._views:
                    self._views[layer] = [Tally() for _ in annotation.views]
                views[layer] = list(map(Tally.add, self._views[layer], annotation.views))
        words = self.words.numbers(example.tokens.words)
        self._counts.update(words)
        self._spool.append(serialized((words, records, views)))

    def digests(self) -> dict[str, str]:
        columns, trees = self.treebanks.digests()
        return {
            "the training data": columns,
            "the training trees or heads": trees + self._heads.hexdigest(),
            "the dev data": "".join(self.dev_digests),
            "the weights of the treebanks": repr([part.weight for part in self.treebanks.parts]),
        }

    def corpus(self, designs: dict[str, Design], oracles: dict[str, Oracle], progress: Progress) -> Corpus:
        """Turn every sentence into the numbers that some designs train on."""
        decoders = {layer: self.annotations[layer].decoder(design) for layer, design in designs.items()}

        def tables() -> Iterator[dict[str, Any]]:
            with progress.bar("numbering", int(self.counts.sum())) as advance:
                for words, records, views in self._spool.values():
                    found: dict[str, Any] = {WORDS: words}
                    for layer, record in records.items():
                        found[layer] = oracles[layer].encode(decoders[layer](record), len(words))
                    for supertags in self.supertags:
                        if supertags.layer in views:
                            found[supertags.name] = supertags.classes(views[supertags.layer])
                    yield found
                    advance(len(words))

        parts = [(size, part.weight) for size, part in zip(self.sizes, self.treebanks.parts, strict=True)]
        names = [*designs, *(supertags.name for supertags in self.supertags)]
        return Corpus(names, tables(), parts, self.treebanks.folder)
