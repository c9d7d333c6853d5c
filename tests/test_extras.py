import subprocess
import sys

SCRIPT = """
import importlib, sys
sys.modules.update(dask=None, nltk=None, spacy=None)
import fastsr
assert "<svg" in fastsr.Tree.fromstring("(S (NN cat))")._repr_svg_()
for name in ("dask", "nltk", "spacy"):
    try:
        importlib.import_module("fastsr.integrations." + name)
    except ImportError as error:
        print(error)
"""


def test_an_absent_library_gives_a_one_line_hint():
    result = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True)
    assert result.stdout.splitlines() == [
        'this needs Dask: pip install "dask[dataframe,distributed]"',
        "this needs NLTK: pip install nltk",
        "this needs spaCy: pip install spacy",
    ]
