"""A generated treebank of toy English, as constituents or as dependencies.

It has flat phrases, unary chains, morphology, words that are both noun and verb, attachments that
depend on the preposition, and in its dependencies crossing arcs ("a cat sleeps about the box").
"""

import random
from dataclasses import dataclass, field, replace

import pytest

import fastsr
from fastsr.model.presets import PRESETS, Preset
from fastsr.training.annotations import annotation_of

NOUNS = "cat dog bird farmer teacher garden house river book letter walk watch box child".split()  # noqa: SIM905
TRANSITIVE = ["see", "like", "find", "watch", "book", "follow"]
INTRANSITIVE = ["sleep", "walk", "sing", "wait"]
UPOS = {"DT": "DET", "JJ": "ADJ", "NN": "NOUN", "NNS": "NOUN", "PRP": "PRON", "IN": "ADP", "RB": "ADV"}
UPOS |= {"VB": "VERB", "VBZ": "VERB", "VBP": "VERB", "TO": "PART", "CC": "CCONJ", ".": "PUNCT"}
FUNCTIONS = {("S", "NP"): "-SBJ", ("VP", "PP"): "-LOC", ("VP", "ADVP"): "-TMP"}  # by parent and label

# Settings under which `fastsr.train` takes a fraction of a second.
TINY = {"epochs": 2, "hidden": 32, "tags": "gold", "batch": 32, "quiet": True}


@dataclass(eq=False)
class Word:
    form: str
    tag: str
    morph: dict = field(default_factory=dict)
    head: "Word | None" = None
    relation: str = "root"

    def under(self, head, relation):
        self.head, self.relation = head, relation
        return self


def _plural(stem):
    return "children" if stem == "child" else stem + ("es" if stem.endswith(("ch", "x")) else "s")


def _noun_phrase(rng, depth):
    """Return a phrase, as [label, children...], and its head word. So do the functions below."""
    plural = rng.random() < 0.4
    number = {"Number": "Plur" if plural else "Sing"}
    if rng.random() < 0.15:
        head = Word("they" if plural else "it", "PRP", number)
        return ["NP", head], head
    stem = rng.choice(NOUNS)
    head = Word(_plural(stem), "NNS", number) if plural else Word(stem, "NN", number)
    phrase = ["NP", Word("the" if plural else rng.choice(["the", "a"]), "DT").under(head, "det")]
    for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
        phrase.append(Word(rng.choice(["big", "old", "red", "quiet"]), "JJ").under(head, "amod"))
    phrase.append(head)
    if depth and rng.random() < 0.2:
        phrase = ["NP", phrase, _prepositional_phrase(rng, depth - 1, "of", head, "nmod")]
    return phrase, head


def _prepositional_phrase(rng, depth, preposition, governor, relation):
    phrase, head = _noun_phrase(rng, depth)
    head.under(governor, relation)
    return ["PP", Word(preposition, "IN").under(head, "case"), phrase]


def _verb_phrase(rng, depth, tag):
    kind = rng.choice(["transitive", "transitive", "intransitive", "control" if depth else "intransitive"])
    stem = rng.choice({"transitive": TRANSITIVE, "intransitive": INTRANSITIVE, "control": ["want"]}[kind])
    morph = {"VerbForm": "Inf"} if tag == "VB" else {"Number": "Sing" if tag == "VBZ" else "Plur"}
    head = Word(_plural(stem) if tag == "VBZ" else stem, tag, morph)
    phrase = ["VP", head]
    if kind == "control":
        inner, verb = _verb_phrase(rng, depth - 1, "VB")
        verb.under(head, "xcomp")
        return [*phrase, ["S", ["VP", Word("to", "TO").under(verb, "mark"), inner]]], head
    if kind == "transitive":
        inner, noun = _noun_phrase(rng, depth)
        noun.under(head, "obj")
        phrase.append(inner)
    if rng.random() < 0.3:
        phrase.append(_prepositional_phrase(rng, 0, rng.choice(["in", "near"]), head, "obl"))
    if rng.random() < 0.15:
        phrase.append(["ADVP", Word(rng.choice(["today", "again"]), "RB").under(head, "advmod")])
    return phrase, head


def _clause(rng):
    subject, noun = _noun_phrase(rng, 1)
    predicate, verb = _verb_phrase(rng, 1, "VBZ" if noun.morph["Number"] == "Sing" else "VBP")
    noun.under(verb, "nsubj")
    if len(predicate) == 2 and rng.random() < 0.5:
        predicate.append(_prepositional_phrase(rng, 0, "about", noun, "nmod"))
    return ["S", subject, predicate], verb


def _sentence(rng):
    phrase, head = _clause(rng)
    if rng.random() < 0.1:
        second, verb = _clause(rng)
        phrase = ["S", phrase, Word("and", "CC").under(verb.under(head, "conj"), "cc"), second]
    return [*phrase, Word(".", ".").under(head, "punct")]


def _sentences(count, seed):
    rng = random.Random(seed)
    return [_sentence(rng) for _ in range(count)]


def _words(node):
    return [node] if isinstance(node, Word) else [word for child in node[1:] for word in _words(child)]


def _attributes(word):
    return "|".join(f"{name}={value}" for name, value in word.morph.items())


def _brackets(node, functions=False, parent=None):
    if isinstance(node, Word):
        return f"({node.tag}{f'##{_attributes(node)}##' if node.morph else ''} {node.form})"
    function = FUNCTIONS.get((parent, node[0]), "") * functions
    if function == "-LOC" and node[1].form == "about":
        function = ""
    return f"({node[0]}{function} {' '.join(_brackets(child, functions, node[0]) for child in node[1:])})"


def sentences(count, seed=0):
    """Return lists of words: those of `brackets` and `conllu` for the same seed."""
    return [[word.form for word in _words(tree)] for tree in _sentences(count, seed)]


def brackets(count, seed=0, functions=False):
    return "".join(f"(ROOT {_brackets(tree, functions)})\n" for tree in _sentences(count, seed))


def _lemma(word):
    stems = [*NOUNS, *TRANSITIVE, *INTRANSITIVE, "want"]
    return next((stem for stem in stems if _plural(stem) == word.form), word.form)


def conllu(count, seed=0, lemmas=False):
    lines = []
    for number, words in enumerate(map(_words, _sentences(count, seed)), 1):
        lines += [f"# sent_id = {number}", f"# text = {' '.join(word.form for word in words)}"]
        for i, word in enumerate(words, 1):
            head = words.index(word.head) + 1 if word.head else 0
            fields = [
                i,
                word.form,
                _lemma(word) if lemmas else "_",
                UPOS[word.tag],
                word.tag,
                _attributes(word) or "_",
                head,
            ]
            lines.append("\t".join(map(str, [*fields, word.relation, "_", "_"])))
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def write_treebank(folder, ending, train=300, dev=60):
    """Write train.ENDING and dev.ENDING, where the ending is "mrg" or "conllu", and return the folder."""
    text = conllu if ending == "conllu" else brackets
    (folder / f"train.{ending}").write_text(text(train, seed=1), encoding="utf-8")
    (folder / f"dev.{ending}").write_text(text(dev, seed=2), encoding="utf-8")
    return folder


def small_presets():
    """The presets with every layer narrow, for `monkeypatch.setitem` on PRESETS."""

    def narrow(recipe):
        tables = {template.partition(":")[2] for template in recipe.templates}
        return replace(recipe, hidden=24, widths=dict.fromkeys(tables, 4), batch=32, learning_rate=0.01)

    def recipes(preset):
        own = {layer: annotation_of(layer).recipes[bool(preset.encoder)] for layer in ("lemmas", "functions")}
        return own | preset.recipes

    return {
        name: Preset(
            {layer: narrow(recipe) for layer, recipe in recipes(preset).items()},
            preset.encoder
            and replace(
                preset.encoder,
                widths={"lower": 24, "suffix1": 8},
                units=32,
                learning_rate=0.01,
                input_dropout=0.02,
                dropout=0.02,
            ),
        )
        for name, preset in PRESETS.items()
    }


def train_small(*treebanks, **settings):
    """Train under `small_presets`."""
    with pytest.MonkeyPatch.context() as patch:
        for name, preset in small_presets().items():
            patch.setitem(PRESETS, name, preset)
        return fastsr.train(*treebanks, **{"quiet": True} | settings)


def trees(text, folder, name):
    (folder / name).write_text(text, encoding="utf-8")
    return list(fastsr.read(folder / name))
