import numpy as np
import pytest

from fastsr import InputError
from fastsr.training.vectors import read_vectors

PLAIN = "cat 1 2 3\n1990 0.5 -1 0\n"


def vectors(folder, text):
    (folder / "vectors.txt").write_bytes(text.encode())
    return read_vectors(folder / "vectors.txt")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff2 3\r\ncat 1 2 3 \r\n\r\n1990 0.5 -1 0 ",
        "cat\t1\t2\t3\n 1990  5e-1 -1 0\n",
        "cat 1 2 3\n\ufeff 7 7 7\n  8 8 8\n1990 0.5 -1 0\n",
    ],
    ids=["windows", "tabs and padding", "blank words"],
)
def test_other_layouts_give_the_same_vectors(tmp_path, text):
    expected, found = vectors(tmp_path, PLAIN), vectors(tmp_path, text)
    assert found.words == expected.words
    assert np.array_equal(found.values, expected.values)


@pytest.mark.parametrize("word", [". . .", "at name@example.org", "a\xa0b"])
def test_a_word_may_hold_spaces(tmp_path, word):
    expected = vectors(tmp_path, f"{PLAIN}dog 4 5 6\n")
    assert np.array_equal(vectors(tmp_path, f"{PLAIN}{word} 4 5 6\n").values, expected.values)


@pytest.mark.parametrize(
    "line", ["dog 1 2", "dog 1 x 3", "dog 1 nan 3", "dog", "dog 1 2 3 4", "dog 0,1 0,2 0,3"]
)
def test_a_bad_vector_is_refused_with_its_line(tmp_path, line):
    (tmp_path / "vectors.txt").write_text(f"cat 1 2 3\n{line}\n")
    with pytest.raises(InputError, match=r"vectors\.txt, line 2"):
        read_vectors(tmp_path / "vectors.txt")
