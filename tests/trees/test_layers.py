"""Lemmas, function tags and dependencies, through everything that stores or shows a tree."""

import json
import pickle
from pathlib import Path

import pytest

import fastsr
from fastsr import DependencyTree, InputError, Tree
from fastsr.formats import Writer
from fastsr.trees.blanks import with_blanks
from fastsr.trees.convert import arcs_from_dict
from fastsr.trees.sentence import make_tokens
from fastsr.trees.tree import as_root, build_tree, phrase_functions

TAGGED = "(ROOT (S (NP-SBJ (NNS Mice)) (VP (VBD-HD ran) (PP-DIR-CLR (IN to) (NP (PRP us))))))"
CONLLU = """\
1\tA\ta\tDET\tDT\t_\t2\tdet\t_\t_
2-3\tman's\t_\t_\t_\t_\t_\t_\t_\t_
2\tman\tman\tNOUN\tNN\tNumber=Sing\t4\tnsubj\t_\t_
3\t's\tbe\tAUX\tVBZ\t_\t4\tcop\t_\t_
4\there\t_\tADV\tRB\t_\t0\troot\t_\t_
5\twith\twith\tADP\tIN\t_\t6\tcase\t_\t_
6\t_\t_\tSYM\tNFP\t_\t2\tnmod\t_\tSpaceAfter=No
7\t.\t.\tPUNCT\t.\t_\t4\tpunct\t_\t_
"""


@pytest.fixture
def read(tmp_path):
    def first(text, name="input"):
        (tmp_path / name).write_text(text, "utf-8")
        return next(fastsr.read(tmp_path / name))

    return first


@pytest.fixture
def tree(read):
    """A tree with every layer."""
    tree = read(TAGGED)
    tree._flat.tokens.lemmas = ["mouse", "run", "to", "we"]
    tokens = tree._flat.tokens.retagged(["NOUN", "VERB", "ADP", "PRON"], tree.tags, None)
    tree._flat.dependencies = DependencyTree(tokens, [2, 0, 4, 2], ["nsubj", "root", "case", "obl"], -1.0)
    return tree


def test_function_tags_stay_beside_bare_labels(read):
    tree = read(TAGGED.replace("SBJ", "SBJ-1").replace("(VP", "(NP-TMP=2 (-NONE- *)) (VP=3"))
    assert [phrase.functions for phrase in tree.phrases()] == [(), (), ("SBJ",), (), ("DIR", "CLR"), ()]
    assert tree.format(functions=True) == TAGGED
    assert tree.format() == str(tree) == TAGGED.replace("-SBJ", "").replace("-HD", "").replace("-DIR-CLR", "")
    verb, where = tree.phrases("VP")[0].children
    assert (verb.functions, verb.format(functions=True)) == (("HD",), "(VBD-HD ran)")
    assert as_root(where).format(functions=True) == "(PP-DIR-CLR (IN to) (NP (PRP us)))"
    assert phrase_functions(where) == [("DIR", "CLR"), ()]


def test_a_label_that_stays_as_written_is_not_tagged_twice():
    tree = Tree.fromstring(TAGGED)
    assert tree.phrases("NP-SBJ")[0].functions == ("SBJ",)
    assert tree.format(functions=True) == TAGGED
    assert (tree.lemmas, tree.dependencies) == ([None] * 4, None)


@pytest.mark.parametrize(
    ("name", "text", "lemmas"),
    [
        ("a.conllu", CONLLU, ["a", "man", "be", None, "with", "_", "."]),
        ("a.psd", "( (IP-MAT (PRO ich=ich) (VBD ging=gehen)) (ID 1.1))", ["ich", "gehen"]),
        ("a.gld", "((META (ID-LOCAL 1)) (S0 (no_et New Yorkur (lemma New York))))", ["New York"]),
        ("a.tbk", "word tag Lemma\n<S>\nMice N mouse\nran V _\n</S>\n", ["mouse", None]),
    ],
)
def test_readers_keep_lemmas(read, name, text, lemmas):
    assert read(text, name).lemmas == lemmas


@pytest.mark.parametrize(
    "copy",
    [
        lambda tree: pickle.loads(pickle.dumps(tree)),
        lambda tree: Tree.from_dict(json.loads(json.dumps(tree.to_dict()))),
    ],
)
def test_copies_keep_every_layer(tree, copy):
    twin = copy(tree)
    assert twin.format(functions=True) == TAGGED
    assert twin.phrases("PP")[0].lemmas == ["to", "we"]
    assert twin.dependencies == tree.dependencies
    assert twin.to_dict() == tree.to_dict()
    assert copy(tree.phrases("VP")[0]).format(functions=True) == tree.phrases("VP")[0].format(functions=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data.update(lemmas=["a"]), "lemmas must be a list"),
        (lambda data: data["phrases"][1].update(functions="SBJ"), "list of strings"),
        (lambda data: data["dependencies"].update(words=list("abcd")), "same words"),
        (lambda data: data["dependencies"].update(heads=[2, 1, 0, 3]), "cycle"),
        (lambda data: data["dependencies"].update(multiwords=[[3, 9, "x"]]), "multiwords"),
    ],
)
def test_bad_layers_in_a_dict(tree, change, cause):
    data = tree.to_dict()
    change(data)
    with pytest.raises(InputError, match=cause):
        Tree.from_dict(data)


def test_pickles_of_release_0_1_load():
    tree, arcs = pickle.loads((Path(__file__).parent / "data/trees-0.1.pickle").read_bytes())
    assert (tree.text, tree.functions, tree.lemmas, tree.dependencies) == ("It rains.", (), [None] * 3, None)
    assert (arcs.root.text, arcs.root.lemma, arcs.text) == ("rains", None, "It rains.")


def test_writers_and_drawings(tree):
    assert Writer("brackets", dependency=False, functions=True)(tree) == TAGGED + "\n"
    assert "(NP-SBJ " in Writer("pretty", dependency=False, functions=True)(tree)
    assert "1\tMice\tmouse\tNOUN\tNNS\t_\t2\tnsubj" in Writer("conllu", dependency=True)(tree.dependencies)
    assert ">PP-DIR-CLR<" in tree._repr_svg_()
    assert ">mouse<" in tree._repr_svg_()
    assert ">mouse<" in tree.dependencies._repr_svg_()


def test_blank_tokens_are_put_back_into_every_layer(tree):
    wide = with_blanks(tree, make_tokens(["Mice", " ", "ran", "to", "us"]), False)
    assert wide.lemmas == wide.dependencies.lemmas == ["mouse", None, "run", "to", "we"]
    assert wide.phrases("PP")[0].functions == ("DIR", "CLR")
    assert (wide.dependencies.heads, wide.dependencies.tags[:2]) == ([3, 1, 0, 5, 3], ["NOUN", "X"])


def test_words(read):
    arcs = read(CONLLU)
    man = arcs.nodes[1]
    assert (man.index, man.text, man.lemma, man.upos, man.xpos) == (1, "man", "man", "NOUN", "NN")
    assert (man.morph, man.relation, (man.start_char, man.end_char)) == ({"Number": "Sing"}, "nsubj", (2, 5))
    assert (man.head, arcs.root.head) == (arcs.root, None)
    assert [word.text for word in arcs.root.children] == ["man", "'s", "."]
    assert [word.index for word in man.subtree] == [0, 1, 4, 5]
    assert man.phrase == "A man with _"
    assert arcs.text == arcs.root.phrase == "A man's here with _."
    assert {pickle.loads(pickle.dumps(man)), man.children[0].head} == {man}
    assert DependencyTree(make_tokens([]), [], []).root is None


def test_words_of_raw_text_have_its_offsets(toy_dependency_model):
    document = "it sleeps.  the  cat sleeps."
    arcs = list(fastsr.Parser(toy_dependency_model).parse_text(document))[1]
    assert arcs.text == arcs.root.phrase == "the  cat sleeps."
    assert [document[word.start_char : word.end_char] for word in arcs.nodes] == arcs.words


@pytest.mark.parametrize(
    ("word", "form"),
    [("a\0b", "a␀b"), ("\0", "␀"), ("\x01" * 40, "␁" * 40), ("\x1b[0m", "␛[0m"), ("a\ufeffb", "a\ufffdb")],
)
def test_control_characters_that_are_written_can_be_read(read, word, form):
    tree = build_tree(make_tokens([word], ["X"]), [("ROOT", 0, 1, -1)])
    assert read(str(tree)) == tree
    assert read(str(DependencyTree(make_tokens([word]), [0], ["root"]))).words == [form]


def test_a_dict_keeps_the_spelling_of_multiword_tokens():
    data = {
        "words": ["va", "à", "le", "lit"],
        "offsets": [[0, 2], [3, 5], [3, 5], [6, 9]],
        "heads": [0, 4, 4, 1],
        "labels": ["root", "case", "det", "obl"],
        "multiwords": [[1, 3, "au"]],
    }
    tree = arcs_from_dict(data)
    assert (tree.text, tree.nodes[3].phrase) == ("va au lit", "au lit")
