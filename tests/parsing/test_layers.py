"""A model with every layer, trained from two treebanks that each have some."""

import io
import pickle
import random

import pytest
import toy
from stepping import variant

import fastsr
from fastsr import DependencyTree, Parser, Sentence
from fastsr.formats import read_sentences
from fastsr.model import bundled
from fastsr.parsing.streaming import ParseOptions, parse_files
from fastsr.trees.tree import phrase_functions

# The toy grammar can make this sentence. What a toy model does with any other varies with the CPU.
WORDS = ["the", "children", "see", "the", "boxes", "in", "the", "garden", "."]
PENN = ["DT", "NNS", "VBP", "DT", "NNS", "IN", "DT", "NN", "."]
UPOS = [toy.UPOS[tag] for tag in PENN]


@pytest.fixture
def parser(toy_full_model):
    return Parser(toy_full_model)


@pytest.fixture
def arcs_parser(toy_full_model, monkeypatch):
    monkeypatch.setattr(bundled, "_FOLDER", str(toy_full_model.parent))
    monkeypatch.setitem(bundled.BUNDLED, "en-ud", bundled.Bundled("model", "dependencies"))
    return Parser("en-ud")


def written(parser, path, format):
    output = io.StringIO()
    parse_files(parser, [path], output, ParseOptions("tokens", format, first_number=None))
    return output.getvalue()


def test_every_layer_is_learnt(parser, tmp_path):
    phrases = toy.trees(toy.brackets(60, 9, functions=True), tmp_path, "a.mrg")
    arcs = toy.trees(toy.conllu(60, 9, lemmas=True), tmp_path, "a.conllu")
    trees = list(parser.parse_many(toy.sentences(60, 9)))
    assert fastsr.evaluate(phrases, trees).f1 > 95
    assert fastsr.evaluate(arcs, [tree.dependencies for tree in trees]).las > 92
    right = [(tree, gold) for tree, gold in zip(trees, phrases, strict=True) if str(tree) == str(gold)]
    assert (
        sum(phrase_functions(tree) == phrase_functions(gold) for tree, gold in right) > 0.9 * len(right) > 20
    )
    assert sum(tree.lemmas == gold.lemmas for tree, gold in zip(trees, arcs, strict=True)) > 55
    for tree in trees:
        assert (tree.dependencies.xpos, tree.dependencies.lemmas) == (tree.tags, tree.lemmas)


def test_no_layer_depends_on_the_batch_the_threads_or_the_kernel(parser):
    sentences = toy.sentences(120, seed=3)
    expected = [tree.to_dict() for tree in map(variant(parser, beam=2).parse, sentences)]
    assert expected[0]["dependencies"]["heads"]
    for other in (Parser._of(parser._file, beam=2, threads=2), variant(parser, beam=2, kernel="portable")):
        assert [tree.to_dict() for tree in other.parse_many(sentences[::-1])] == expected[::-1]


def test_each_of_the_k_best_trees_has_its_own_function_tags(parser):
    trees = parser.kbest(WORDS, 6)
    assert len({len(phrase_functions(tree)) for tree in trees}) > 1
    for tree in trees:
        assert len(tree._flat.functions) == len(phrase_functions(tree))
        assert all(node.label == "NP" for node in tree.subtrees() if "SBJ" in node.functions)
        assert tree.dependencies == trees[0].dependencies


@pytest.mark.parametrize(
    ("format", "stages"),
    [("brackets", {"tags", "constituents"}), ("conllu", {"tags", "upos", "lemmas", "dependencies"})],
)
def test_an_output_runs_only_its_stages_and_equals_the_whole_parse(parser, tmp_path, format, stages):
    (tmp_path / "in.txt").write_text(" ".join(WORDS))
    text = written(parser, tmp_path / "in.txt", format)
    assert set(parser._file.model._steps) == stages
    tree = parser.parse(" ".join(WORDS))
    assert text.strip() == str(tree if format == "brackets" else tree.dependencies).strip()


def test_two_names_can_be_views_of_one_file(parser, arcs_parser, tmp_path):
    expected = parser.parse(WORDS).dependencies
    arcs_parser.save(tmp_path / "copy.msgpack")
    for other in (arcs_parser, Parser(tmp_path / "copy.msgpack"), pickle.loads(pickle.dumps(arcs_parser))):
        tree = other.parse(WORDS)
        assert isinstance(tree, DependencyTree)
        assert tree.to_dict() == expected.to_dict()
    assert arcs_parser._file.sha256 != parser._file.sha256


def test_the_tags_of_a_constituency_tree_become_xpos_and_never_upos(
    parser, arcs_parser, toy_dependency_model
):
    given = Sentence(WORDS, [*PENN[:4], "VBZ", *PENN[5:]])
    for tree in (
        parser.parse(given).dependencies,
        arcs_parser.parse(given),
        Parser(toy_dependency_model).parse(given),
    ):
        assert (tree.xpos, tree.tags) == (given.tags, [*UPOS[:4], "VERB", *UPOS[5:]])


def test_given_upos_decide_the_xpos(arcs_parser):
    tree = arcs_parser.parse(WORDS, tags=[*UPOS[:4], "VERB", *UPOS[5:]])
    assert (tree.tags[4], tree.xpos[4][:2]) == ("VERB", "VB")


def test_conllu_with_empty_columns_is_parsed_like_its_words(arcs_parser, tmp_path):
    rng = random.Random(0)  # In a jumble the two taggers disagree, so that leaving one out shows.
    sentences = [rng.sample(words, len(words)) for words in toy.sentences(60, 3)]
    rows = ([f"{i}\t{word}" + "\t_" * 8 + "\n" for i, word in enumerate(words, 1)] for words in sentences)
    (tmp_path / "a.conllu").write_text("\n".join(map("".join, rows)))
    bare = read_sentences(tmp_path / "a.conllu", tokenizer=arcs_parser._tokenizer)
    found, expected = (
        [tree.to_dict() for tree in arcs_parser.parse_many(some)] for some in (bare, sentences)
    )
    assert found == expected


def test_corrected_tags_get_their_own_lemmas(parser, tmp_path):
    (gold,) = toy.trees("(ROOT (S (NP (NN it)) (VP (VBZ sleeps))))", tmp_path, "a.mrg")
    gold._flat.tokens.lemmas = ["stale", "stale"]
    corrected = gold.sentence
    assert parser.parse(corrected).lemmas == ["stale", "stale"]
    corrected.tags[0] = "PRP"
    assert parser.parse(corrected).lemmas == ["it", "sleep"]
    assert parser.parse(gold.sentence, tags=corrected.tags).lemmas == ["it", "sleep"]


@pytest.mark.parametrize("words", [[], [" "]])
def test_a_sentence_without_words_has_every_layer(parser, toy_model, words):
    for tree in (parser.parse(words), *parser.parse_many([words]), *parser.kbest(words)):
        assert tree.dependencies.words == words
        assert tree.search("{} >obj {}") == []
    assert Parser(toy_model).parse(words).dependencies is None


def test_given_lemmas_are_kept_unless_retagging(arcs_parser, tmp_path):
    (gold,) = toy.trees(
        toy.conllu(1, lemmas=True).replace("\t.\tPUNCT", "\tstop\tPUNCT"), tmp_path, "a.conllu"
    )
    assert [arcs_parser.parse(gold.sentence, retag=retag).lemmas[-1] for retag in (False, True)] == [
        "stop",
        ".",
    ]


def test_blank_words_have_a_place_in_every_layer(parser):
    tree = parser.parse([" ", *WORDS])
    assert tree.lemmas[1:] == parser.parse(WORDS).lemmas
    assert tree.dependencies.tags[1:] == parser.parse(WORDS).dependencies.tags
    assert tree.phrases("NP")[0].functions == ("SBJ",)
