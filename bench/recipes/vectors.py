"""Write word vectors for `fastsr train --vectors` from the input embeddings of BERT (Apache 2.0).

pip install huggingface_hub safetensors
python bench/recipes/vectors.py vectors.txt
"""

import argparse
from pathlib import Path

import numpy as np

MODEL = "google-bert/bert-base-uncased"
DIMENSIONS = 256  # principal components; training learns its own projection of these


def write_vectors(path: Path) -> None:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    pieces = Path(hf_hub_download(MODEL, "vocab.txt")).read_text("utf-8").split("\n")
    with safe_open(hf_hub_download(MODEL, "model.safetensors"), "numpy") as weights:  # type: ignore[no-untyped-call, unused-ignore]
        table = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    kept = [i for i, piece in enumerate(pieces) if piece.isascii() and (piece.isalnum() or len(piece) == 1)]
    vectors = table[kept].astype(np.float64)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors.mean(axis=0)
    _, axes = np.linalg.eigh(vectors.T @ vectors)
    rows = (vectors @ axes[:, : -DIMENSIONS - 1 : -1]).round(4).tolist()
    with path.open("w", encoding="utf-8") as output:
        for i, row in zip(kept, rows, strict=True):
            print(pieces[i], *row, file=output)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("output", type=Path)
    write_vectors(arguments.parse_args().output)
