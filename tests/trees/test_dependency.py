import io
import json
import pickle
from array import array

import pytest
from udtools import Validator

from fastsr import DependencyTree, read
from fastsr.trees.dependency import conllu_block
from fastsr.trees.sentence import make_tokens

SOURCE = """\
# sent_id = a
# text = del
# note (kept)
1-2\tdel\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
1\tde\tde\tADP\tp\tZ=1|A=2\t2\tcase\t2:case\t_
2\tel\tel\t_\t_\t_\t0\troot\t0:root\tNote=x
2.1\tve\t_\t_\t_\t_\t_\t_\t2:conj\t_

"""


@pytest.fixture
def tree():
    morph = [{"Number": "Sing", "NumType": "Card", "Case": "Nom"}, {}, {}]
    tokens = make_tokens(["Cafe\u0301  Uno", "shut", "."], ["PROPN", "VERB", "PUNCT"], morph)
    tokens.xpos = ["NNP", None, "."]
    tokens.text, tokens.base = "Cafe\u0301  Uno\nshut.", 10
    tokens.spans = array("i", [0, 10, 11, 15, 15, 16]).tobytes()
    return DependencyTree(tokens, [2, 0, 2], ["nsubj", "root", "punct"], -1.0)


def test_members_are_copies(tree):
    data = json.loads(json.dumps(tree.to_dict()))
    assert list(data) == ["words", "tags", "xpos", "morph", "offsets", "heads", "labels", "score", "lemmas"]
    assert tree.offsets == [(10, 20), (21, 25), (25, 26)]
    tree.sentence.morph[0].clear()
    tree.sentence.tags.clear()
    for name in data.keys() - {"score"}:
        getattr(tree, name).clear()
    with pytest.raises(AttributeError):
        tree.heads = []
    assert tree.to_dict() == data


def test_pickle_and_equality(tree):
    twin = pickle.loads(pickle.dumps(tree))
    assert (twin, hash(twin), twin.to_dict()) == (tree, hash(tree), tree.to_dict())
    assert DependencyTree(tree._tokens, [2, 0, 1], tree.labels) != tree
    assert "shut/root/0" in repr(tree)


def test_raw_text_passes_the_official_validator(tree, tmp_path):
    assert str(tree).splitlines()[:3] == [
        "# text = Café Uno shut.",
        "1\tCafé Uno\t_\tPROPN\tNNP\tCase=Nom|Number=Sing|NumType=Card\t2\tnsubj\t_\t_",
        "2\tshut\t_\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No",
    ]
    listed = DependencyTree(make_tokens(["#", "\n"], ["SYM", "X"]), [0, 1], ["root", "dep"])
    empty = DependencyTree(make_tokens([]), [], [])
    path = tmp_path / "out.conllu"
    path.write_bytes("".join(conllu_block(each, i) for i, each in enumerate([tree, empty, listed])).encode())
    messages = io.StringIO()
    assert Validator(lang="ud", level=2, output=messages).validate_files([str(path)]).passed(), (
        messages.getvalue()
    )


def test_only_predicted_fields_change(tmp_path):
    path = tmp_path / "in.conllu"
    path.write_text(SOURCE)
    [gold] = read(path)
    assert conllu_block(gold, 7) == SOURCE
    tokens = gold._tokens.retagged(["ADP", "DET"], ["p", "d"], [gold.morph[0], {"B": "1"}])
    expected = SOURCE.replace("2\tcase", "0\troot").replace("_\t_\t_\t0\troot", "DET\td\tB=1\t1\tdet")
    assert conllu_block(DependencyTree(tokens, [0, 1], ["root", "det"])) == expected
    assert str(gold) + "\n" == SOURCE
