"""Score and time the tokenizer on a CoNLL-U file, from its `# text` lines joined into paragraphs.

    python bench/studies/tokenization.py en-gum/test.conllu.gz [--train en-gum/train.conllu.gz]

With --train it compares the rules with what `fastsr train` learns from those treebanks: for English, both
the further sentence ends that its models get, and the whole segmenter that other languages get.

A token or a sentence is right if it covers the same characters as in the file. The tokens are the syntactic
words, so "didn't" counts as two; a multiword token whose words do not spell it counts as one.
"""

import argparse
import gzip
import statistics
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import fastsr
from fastsr.model.segmenters import read_learned
from fastsr.text import Tokenizer
from fastsr.training.segmenter import train_segmenter
from fastsr.training.texts import Texts
from fastsr.trees.sentence import Tokens
from fastsr.trees.tree import tokens_of

Span = tuple[int, int]


def surface_words(rows: list[list[str]]) -> list[str]:
    """Return the words of one sentence as its text spells them."""
    forms = {int(row[0]): row[1] for row in rows if row[0].isdigit()}
    for row in rows:
        if "-" in row[0]:
            first, last = map(int, row[0].split("-"))
            if "".join(forms[i] for i in range(first, last + 1)) != row[1]:
                forms.update(dict.fromkeys(range(first, last + 1), "") | {first: row[1]})
    return [form for form in forms.values() if form]


def read_gold(path: Path) -> tuple[str, list[list[str]]]:
    """Return the running text, with a blank line before each paragraph, and the words of each sentence."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        blocks = [block.split("\n") for block in file.read().split("\n\n") if block.strip()]
    pieces: list[str] = []
    sentences: list[list[str]] = []
    for lines in blocks:
        texts = [line.partition("=")[2].strip() for line in lines if line.startswith("# text =")]
        if not texts:
            raise SystemExit(f"{path}: sentence {len(sentences) + 1} has no '# text' line")
        starts_paragraph = any(line.startswith(("# newpar", "# newdoc")) for line in lines)
        pieces += ["\n\n" if starts_paragraph else " ", texts[0]]
        sentences.append(surface_words([line.split("\t") for line in lines if line[:1].isdigit()]))
    return "".join(pieces).lstrip(), sentences


def spans(units: Iterable[str]) -> Iterator[Span]:
    """Locate consecutive stretches of a text, counting only the characters that are not spaces."""
    end = 0
    for unit in units:
        start, end = end, end + len("".join(unit.split()))
        yield start, end


def f1(gold: Iterable[str], predicted: Iterable[str]) -> float:
    expected, found = set(spans(gold)), set(spans(predicted))
    return 200 * len(expected & found) / (len(expected) + len(found))


def score(gold: list[list[str]], predicted: list[list[str]]) -> tuple[float, float]:
    """Return the F1 of tokens and of sentences."""
    tokens = f1((w for words in gold for w in words), (w for words in predicted for w in words))
    return tokens, f1(map("".join, gold), map("".join, predicted))


def tokens_per_second(tokenizer: Tokenizer, text: str, repeats: int = 9) -> float:
    rates = []
    for _ in range(repeats):
        start = time.process_time()
        count = sum(map(len, tokenizer.stream([text])))
        rates.append(count / (time.process_time() - start))
    return statistics.median(rates)


def written_words(tokens: Tokens) -> list[str]:
    """Do for a predicted sentence what `surface_words` does for a gold one."""
    words = list(tokens.words)
    for start, end, token in reversed(tokens.multiwords or ()):
        if "".join(words[start:end]) != token:
            words[start:end] = [token]
    return words


def tokenizers(language: str, treebanks: list[Path]) -> dict[str, Tokenizer]:
    found, texts = {"rules": Tokenizer(language)}, Texts()
    for treebank in treebanks:
        for tree in fastsr.read(treebank):
            texts.add(tokens_of(tree))
    codes = {"rules and learned ends": "en", "learned": "und"} if language == "en" else {"learned": language}
    for name, code in codes.items() if treebanks else ():
        found[name] = Tokenizer(code, (), read_learned(train_segmenter(texts, code)))
    return found


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("conllu", type=Path, nargs="+")
    options.add_argument("--language", default="en")
    options.add_argument("--train", type=Path, nargs="+", default=[], metavar="TREEBANK")
    arguments = options.parse_args()
    compared = tokenizers(arguments.language, arguments.train)
    for path in arguments.conllu:
        text, gold = read_gold(path)
        for name, tokenizer in compared.items():
            tokens, sentences = score(gold, list(map(written_words, tokenizer.stream([text]))))
            rate = f"{tokens_per_second(tokenizer, text) / 1e6:.1f}M tokens/s"
            print(f"{path}, {name}: token F1 {tokens:.2f}, sentence F1 {sentences:.2f}, {rate}")


if __name__ == "__main__":
    main()
