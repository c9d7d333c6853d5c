"""Train, bundle and score the LANGUAGE-ud models, from a folder that holds their treebanks.

    python -m bench.recipes.languages TREEBANKS [LANGUAGE...]

It needs udtools, and the packages that languages_vectors.py names. An interrupted build resumes, and a
trained model in the work folder is not trained again. It ends with the table of docs/models.md.
"""

import argparse
import json
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import fastsr
from bench.recipes.languages_scores import misses, score, table
from bench.recipes.languages_vectors import MODEL, write_vectors
from fastsr.cli import main
from fastsr.engine.features.lexicon import RESERVED_SYMBOLS, Lexicon
from fastsr.engine.networks.weights import EMBEDDING, Weights
from fastsr.files.files import read_lines
from fastsr.files.output import open_output
from fastsr.model.arrays import in_8_bits
from fastsr.model.bundled import open_model
from fastsr.model.file import dump
from fastsr.model.model import Model
from fastsr.training.stage import make_stage

ROOT = Path(__file__).resolve().parents[2]
MOST_BYTES = 4_500_000


class Language(NamedTuple):
    folder: str
    epochs: int
    licence: str
    credit: str
    xpos: bool = True


LANGUAGES = {
    "es": Language(
        "es-udancora",
        30,
        "CC BY 4.0",
        "UD Spanish AnCora, in part: Mariona Taulé, M. Antònia Martí and Marta Recasens (2008); "
        "converted by Héctor Martínez Alonso and Daniel Zeman",
        xpos=False,  # It is often absent, and would double the analyses to choose from.
    ),
    "fr": Language(
        "fr-udsequoia",
        25,
        "LGPL-LR",
        "UD French Sequoia 2.16: Marie Candito, Djamé Seddah, Guy Perrier and Bruno Guillaume",
    ),
    "ja": Language(
        "ja-gsd",
        8,
        "CC BY-SA 4.0",
        "UD Japanese GSD 2.9: Mai Omura, Masayuki Asahara, Hiroshi Matsuda and others "
        "(Asahara et al., 2018; McDonald et al., 2013)",
    ),
    "ko": Language(
        "ko-gsd",
        18,
        "CC BY-SA 4.0",
        "UD Korean GSD 2.10: Jayeol Chun, Na-Rae Han, Jena D. Hwang and Jinho Choi (2018); "
        "McDonald et al. (2013)",
    ),
    "nl": Language(
        "nl-lassysmall",
        25,
        "CC BY-SA 4.0",
        "UD Dutch LassySmall 2.16, in part: Gosse Bouma and Gertjan van Noord (2017)",
    ),
    "pt": Language(
        "pt-bosque",
        14,
        "CC BY-SA 4.0",
        "UD Portuguese Bosque 2.16: Alexandre Rademaker, Cláudia Freitas and others (Rademaker et al., 2017)",
    ),
    "ru": Language(
        "ru-taiga-gsd",
        32,
        "CC BY-SA 4.0",
        "UD Russian Taiga 2.7: Olga Lyashevskaya, Olga Rudina and Anna Zhuravleva; "
        "UD Russian GSD 2.7, in part: Ryan McDonald, Vitaly Nikolaev and Olga Lyashevskaya",
        xpos=False,  # The two treebanks disagree on it.
    ),
}


def without_xpos(source: Path, target: Path) -> Path:
    rows = (line.split("\t") for line in read_lines(source))
    lines = ("\t".join([*row[:4], "_", *row[5:]] if len(row) == 10 else row) + "\n" for row in rows)
    target.write_text("".join(lines), "utf-8")
    return target


def train(code: str, folder: Path, work: Path, output: Path, flags: list[str]) -> None:
    language, vectors = LANGUAGES[code], work / f"{code}.vectors.txt"
    treebank, dev = folder / "train.conllu.gz", folder / "dev.conllu.gz"
    if not language.xpos:
        treebank = without_xpos(treebank, work / f"{code}.train.conllu")
        dev = without_xpos(dev, work / f"{code}.dev.bare.conllu")
    if not vectors.exists():
        counts = Counter(word for tree in fastsr.read(treebank) for word in tree.words)
        write_vectors(work / f"{code}.part", counts, unspaced=code == "ja")
        (work / f"{code}.part").replace(vectors)
    arguments = ["train", str(treebank), "--dev", str(dev), "-o", str(output), "--preset", "accurate"]
    arguments += ["--language", code, "--vectors", str(vectors), "--epochs", str(language.epochs), "--resume"]
    print("fastsr", shlex.join(arguments + flags), flush=True)
    main(arguments + flags, standalone_mode=False)


def _rounded(weights: Weights) -> Weights:
    return {name: in_8_bits(array) for name, array in weights.items()}


def with_words(model: Model, count: int) -> Model:
    """Keep the encoder's first words. Those that only have a vector come last, the likeliest first."""
    assert model.encoder is not None
    vocabularies, weights, name = (
        model.encoder.lexicon.vocabularies,
        model.encoder.weights,
        EMBEDDING + "lower",
    )
    lexicon = Lexicon(vocabularies | {"lower": vocabularies["lower"][:count]})
    weights = weights | {name: weights[name][: RESERVED_SYMBOLS + count]}
    return replace(model, encoder=replace(model.encoder, lexicon=lexicon, weights=weights))


def compact(model: Model, own_words: int, most_bytes: int = MOST_BYTES) -> bytes:
    """Round the weights to 8 bits, and keep as many words as fit, and at least its commonest `own_words`."""
    assert model.encoder is not None
    stages = {}
    for layer, stage in model.stages.items():
        assert stage.projection is not None
        stages[layer] = make_stage(
            stage.design, _rounded(stage.weights), stage.reads, in_8_bits(stage.projection)
        )
    count, width = len(model.encoder.lexicon.vocabularies["lower"]), model.encoder.widths["lower"]
    model = replace(
        model, stages=stages, encoder=replace(model.encoder, weights=_rounded(model.encoder.weights))
    )
    while len(data := dump(with_words(model, count))) > most_bytes:
        count -= (len(data) - most_bytes) // (width + 20) + 10
        if count < own_words:
            raise SystemExit(f"the model does not fit in {most_bytes:,} bytes with its common words")
    return data


def bundle(code: str, trained: Path, output: Path) -> None:
    model, language = open_model(trained).model, LANGUAGES[code]
    sources = [language.credit, f"{MODEL} (word vectors): Conneau et al. (2020), MIT licence"]
    model.training |= {"name": f"{code}-ud", "sources": sources, "licence": language.licence}
    own_words = max(rank for rank, count in model.training["word_frequencies"] if count > 1)
    with open_output(output, binary=True) as file:
        file.write(compact(model, own_words))


def run() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("treebanks", type=Path)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help=f"default: {' '.join(LANGUAGES)}")
    parser.add_argument("--models", type=Path, default=ROOT / "fastsr" / "models", help="where they go")
    parser.add_argument("--work", type=Path, default=ROOT / "bench" / "runs", help="for all other files")
    parser.add_argument("--part", choices=("dev", "test"), default="test", help="what to score")
    parser.add_argument("--flags", type=shlex.split, default=[], help="more flags for `fastsr train`")
    given = parser.parse_args()
    if unknown := set(given.languages) - set(LANGUAGES):
        parser.error(f"the languages are {', '.join(LANGUAGES)}, not {min(unknown)}")
    for folder in (given.work, given.models):
        folder.mkdir(parents=True, exist_ok=True)

    results = {code: given.work / f"{code}.{given.part}.json" for code in LANGUAGES}
    for code in given.languages or LANGUAGES:
        folder = given.treebanks / LANGUAGES[code].folder
        trained, bundled = given.work / f"{code}.msgpack", given.models / f"{code}-ud.msgpack"
        if not trained.exists():
            train(code, folder, given.work, trained, given.flags)
        bundle(code, trained, bundled)
        scores = score(bundled, folder / f"{given.part}.conllu.gz", given.work / f"{code}.{given.part}")
        results[code].write_text(json.dumps(scores))
    scored = {code: json.loads(path.read_text()) for code, path in results.items() if path.exists()}
    print(table(scored))
    for code, scores in scored.items():
        for miss in misses(code, scores):
            print(f"{code}-ud misses a target: {miss}")


if __name__ == "__main__":
    run()
