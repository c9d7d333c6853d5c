"""The work whose instructions regression.py counts. It runs under Callgrind, once for each build."""

import gc
import json
import os
import sys
from collections import deque
from collections.abc import Callable

import fastsr
from fastsr.parsing.streaming import ParseOptions, parse_files

_ENCODER_SHARE = 6  # An encoder takes so many more instructions that it reads one sentence in this many.


def main(build: str, rows: str, encoder: str, arcs: str, tagged: str, text: str) -> None:
    with open(tagged, encoding="utf-8") as lines:
        sentences = [fastsr.Sentence(*json.loads(line)) for line in lines]
    few = [sentence.words for sentence in sentences[::_ENCODER_SHARE]]
    greedy, beam = fastsr.Parser(rows), fastsr.Parser(rows, beam=4)
    phrases, layers = fastsr.Parser(encoder)._only("constituents"), fastsr.Parser(arcs)
    graphs = [tree.dependencies for tree in layers.parse_many(few)]
    conllu = ParseOptions(output_format="conllu").writer_for(layers)
    tokens, fewer = sum(map(len, sentences)), sum(map(len, few))
    with open(os.devnull, "w", encoding="utf-8") as output:
        jobs: dict[str, tuple[int, Callable[[], object]]] = {
            "greedy": (tokens, lambda: deque(greedy.parse_many(sentences), maxlen=0)),
            "beam 4": (tokens, lambda: deque(beam.parse_many(sentences), maxlen=0)),
            "raw text": (tokens, lambda: parse_files(greedy, [text], output, ParseOptions("text"))),
            "encoder": (fewer, lambda: deque(phrases.parse_many(few), maxlen=0)),
            "one by one": (sum(map(len, few[::4])), lambda: list(map(phrases.parse, few[::4]))),
            "layers": (fewer, lambda: deque(layers.parse_many(few), maxlen=0)),
            "conllu": (fewer, lambda: list(map(conllu, graphs))),
            "loading": (1, lambda: fastsr.Parser(encoder).parse("Hi.")),
        }
        for _, job in jobs.values():
            job()  # The first pass computes the words' rows.
        gc.collect()
        gc.freeze()
        for _, job in jobs.values():
            os.getppid()  # Callgrind starts a new count at each call.
            job()
        os.getppid()

    for name, module in sys.modules.items():
        if name.partition(".")[0] == "fastsr" and not (module.__file__ or "").startswith(build + os.sep):
            sys.exit(f"{name} came from {module.__file__}, outside the build to be measured")
    print(
        json.dumps(
            {"kernel": greedy._file.model.kernel, "jobs": {name: job[0] for name, job in jobs.items()}}
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
