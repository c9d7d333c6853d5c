import math
import pickle
import random
import warnings
from itertools import count, islice

import pytest
import toy
from stepping import assert_one_rooted, assert_well_formed, variant, with_random_weights

from fastsr import DependencyTree, InputError, Parser, Sentence, Tree, evaluate, limits, read

WORDS = ["the", "cat", "sees", "a", "dog", "in", "the", "garden", "."]


@pytest.fixture(scope="module")
def parser(toy_model):
    return Parser(toy_model)


@pytest.fixture(params=["toy_model", "toy_dependency_model"])
def either(request):
    return Parser(request.getfixturevalue(request.param))


def assert_complete(tree, words):
    assert tree.words == words
    if isinstance(tree, DependencyTree):
        assert_one_rooted(tree.heads)
    else:
        assert_well_formed(tree, len(words))


def test_a_parse_has_tags_morphology_heads_and_a_score(parser):
    tree = parser.parse("the cat sleeps.")
    assert [(p.label, p.text, p.head) for p in tree.phrases("S", "NP", "VP")] == [
        ("S", "the cat sleeps.", 2),
        ("NP", "the cat", 1),
        ("VP", "sleeps", 2),
    ]
    assert tree.tags == ["DT", "NN", "VBZ", "."]
    assert tree.morph[1] == {"Number": "Sing"}
    assert -2 < tree.score <= 0


@pytest.mark.parametrize("length", [400, 5000])
@pytest.mark.parametrize("beam", [1, 4])
def test_a_long_sentence_gives_one_complete_tree(either, length, beam):
    words = random.Random(0).choices(WORDS, k=length)
    assert_complete(with_random_weights(either, length, beam).parse(words), words)


def test_a_sentence_of_100000_tokens_prints_reads_pickles_and_scores(either):
    words = ["the", "cat", *["of", "the", "dog"] * 33332, "sleeps", "."]
    tree = either.parse(words)
    assert tree.words == words
    assert pickle.loads(pickle.dumps(tree)) == tree
    if isinstance(tree, Tree):
        assert Tree.fromstring(str(tree)) == tree
        assert evaluate([tree], [tree]).f1 == 100
    else:
        assert_one_rooted(tree.heads)
        assert evaluate([tree], [tree]).las == 100


def test_a_sentence_past_the_limit_is_refused_after_those_before_it(parser):
    words = ["a"] * (limits.MAX_SENTENCE_TOKENS + 1)
    with pytest.raises(InputError, match="the limit is"):
        parser.parse(words)
    trees = parser.parse_many([*[WORDS] * 20, words])
    assert len(list(islice(trees, 20))) == 20
    with pytest.raises(InputError, match="the limit is"):
        next(trees)


@pytest.mark.parametrize(
    "words",
    [
        ["cat"],
        ["."],
        ["!", "?", "..."],
        ["(", "New York", "-LRB-", "a\\"],
        ["\0", "\ud800", "é" * 10000, "👩‍👩‍👧"],
    ],
    ids=["word", "stop", "punctuation", "brackets", "unicode"],
)
def test_odd_tokens_stay_one_leaf_each(either, words):
    assert_complete(either.parse(words), words)


def test_an_empty_sentence_gives_an_empty_tree(either):
    assert either.parse("").words == either.parse([]).words == either.kbest([])[0].words == []
    assert list(either.parse_many([])) == list(either.parse_text(" \n")) == []


def test_a_string_is_tokenized_and_a_list_is_not(parser):
    assert parser.parse("the cat").words == ["the", "cat"]
    assert parser.parse(["the cat"]).words == ["the cat"]


def test_offsets_refer_to_the_document(parser):
    text = "  The cat sleeps.\n\nI ❤️ it 👩‍👩‍👧 — “really”… "
    text += "Sen. Doe (D., Ohio) sells Widget(r) at example.org/a(b)"
    trees = list(parser.parse_text(text))
    assert "".join(word for tree in trees for word in tree.words) == "".join(text.split())
    for tree in trees:
        assert all(text[node.start_char : node.end_char] == node.text for node in tree.subtrees())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda p: p.parse(["a", "b", "c"], tags=["DT", "NN"]), "3 words but 2 tags"),
        (lambda p: p.parse(["a", "b", "c"], morph=[{}]), "3 words but 1 morph"),
        (lambda p: p.parse(["a", 1]), "must be a string, not int"),
        (lambda p: p.parse(None), "NoneType"),
        (lambda p: p.parse(b"the cat"), "bytes"),
        (lambda p: p.parse(["a"], tags=[1]), "must be a string, not int"),
        (lambda p: p.parse(["a"], morph=[{"n": 1}]), "from strings to strings"),
        (lambda p: p.parse_many("the cat"), "several sentences"),
        (lambda p: p.parse_many(Sentence(["a"])), "several sentences"),
        (lambda p: list(p.parse_many([["a", None]])), "NoneType"),
        (lambda p: p.parse_text(["the cat"]), "takes a string"),
        (lambda p: p.kbest(WORDS, k=0), "k must be"),
    ],
)
def test_wrong_arguments_are_input_errors(parser, call, cause):
    with pytest.raises(InputError, match=cause):
        call(parser)


@pytest.mark.parametrize("name", ["beam", "threads"])
@pytest.mark.parametrize("value", [0, -1, 1.5, "2", True, None, 10**6])
def test_beam_and_threads_are_checked(toy_model, name, value):
    with pytest.raises(InputError, match=f"{name} must be a whole number"):
        Parser(toy_model, **{name: value})


def test_given_tags_are_kept_unless_retagging(parser):
    tags = ["DT", "VBZ", None]
    assert parser.parse(WORDS[:3], tags).tags[:2] == tags[:2]
    assert None not in parser.parse(WORDS[:3], tags).tags
    assert parser.parse(WORDS[:3], tags, retag=True).tags == ["DT", "NN", "VBZ"]


def test_one_unseen_tag_or_value_is_kept_without_a_warning(toy_model):
    with warnings.catch_warnings(action="error"):
        tree = Parser(toy_model).parse(
            WORDS[:3], ["DT", "NEW", "VBZ"], [{}, {"Number": "Dual", "X": "y"}, {}]
        )
    assert (tree.tags[1], tree.morph[1]) == ("NEW", {"Number": "Dual", "X": "y"})


def test_a_wrong_tag_set_gets_one_warning(either):
    sentence = Sentence(WORDS, ["foreign"] * len(WORDS))
    with pytest.warns(UserWarning, match="tag set") as caught:
        trees = [*either.parse_many([sentence] * 100), either.parse(sentence)]
    assert len(caught) == 1
    assert all(tree.tags == sentence.tags for tree in trees)


def test_good_tags_do_not_hide_a_wrong_tag_set_later(parser):
    fresh = pickle.loads(pickle.dumps(parser))
    with warnings.catch_warnings(action="error"):
        list(fresh.parse_many([Sentence(WORDS, ["NN"] * len(WORDS))] * 1000))
        fresh.parse(["it"], ["foreign"])
    with pytest.warns(UserWarning, match="tag set") as caught:
        list(fresh.parse_many([Sentence(WORDS, ["foreign"] * len(WORDS))] * 100))
    assert caught[0].filename == __file__


def test_a_trees_sentence_keeps_its_source_only_while_that_is_true(toy_dependency_model, tmp_path):
    path = tmp_path / "one.conllu"
    path.write_text("1\tit\tLEMMA\tPRON\tOWN\t_\t2\tnsubj\t_\t_\n2\tsleeps\t_\tVERB\tVBZ\t_\t0\troot\t_\t_\n")
    (gold,), parser = read(path), Parser(toy_dependency_model)
    assert type(gold.sentence) is Sentence
    assert "it\tLEMMA\tPRON\tOWN" in str(parser.parse(pickle.loads(pickle.dumps(gold.sentence))))

    reworded, retagged, shortened = gold.sentence, gold.sentence, gold.sentence
    reworded.words[0] = "she"
    assert "she\t_\tPRON\tOWN" in str(parser.parse(reworded))
    retagged.tags[0] = "NOUN"
    assert "it\tLEMMA\tNOUN\tNN" in str(parser.parse(retagged))
    del shortened.words[1], shortened.tags[1]
    if shortened.morph:
        del shortened.morph[1]
    assert parser.parse(shortened).heads == [0]
    assert (gold.words, gold.tags) == (["it", "sleeps"], ["PRON", "VERB"])


def test_changing_a_sentence_after_its_parse_leaves_the_tree_alone(either):
    sentence = either.parse(WORDS).sentence
    for number in ("Dual", "Trial"):
        tree = either.parse(sentence)
        expected = tree.to_dict()
        sentence.morph[1]["Number"] = number
        assert tree.to_dict() == expected
    assert tree.morph[1]["Number"] == "Dual"


def test_save_needs_a_path(parser):
    with pytest.raises(InputError, match="save takes a path"):
        parser.save(None)


def test_changing_a_result_or_an_input_changes_no_other_parse(either):
    words = list(WORDS)
    tree = either.parse(words)
    expected = pickle.dumps(tree.to_dict())
    words[0] = "changed"
    tree.morph[1]["Number"] = "changed"
    tree.to_dict()["morph"][1]["Number"] = "changed"
    assert tree.to_dict() == either.parse(WORDS).to_dict() == pickle.loads(expected)


@pytest.mark.filterwarnings("ignore:most of the given tags")
@pytest.mark.parametrize("beam", [1, 4])
def test_a_parse_depends_on_neither_order_nor_batching(either, beam):
    rng = random.Random(0)
    sentences = [rng.choices([*WORDS, '"', "new"], k=rng.randint(1, 50)) for _ in range(120)]
    sentences = [Sentence(words, ["NN"] * len(words)) if len(words) % 3 else words for words in sentences]
    one, forwards, backwards = (with_random_weights(either, 0, beam) for _ in range(3))
    expected = [one.parse(sentence).to_dict() for sentence in sentences]
    assert [tree.to_dict() for tree in forwards.parse_many(sentences)] == expected
    assert [tree.to_dict() for tree in backwards.parse_many(sentences[::-1])] == expected[::-1]


@pytest.mark.parametrize("threads", [1, 2])
def test_parse_many_is_lazy(toy_model, threads):
    numbers = count()
    trees = Parser(toy_model, threads=threads).parse_many([f"w{i}", *WORDS] for i in numbers)
    assert next(numbers) == 0
    assert next(trees).words[0] == "w1"
    assert next(numbers) == 2
    assert [tree.words[0] for tree in islice(trees, 1000)] == [f"w{i}" for i in range(3, 1003)]
    assert next(numbers) < 5000


def test_kbest_gives_distinct_trees_best_first(either):
    for words in toy.sentences(15):
        trees = either.kbest(words, k=6)
        assert 1 < len(set(map(str, trees))) == len(trees) <= 6
        scores = [tree.score for tree in trees]
        assert scores == sorted(scores, reverse=True)
        assert sum(map(math.exp, scores)) < 1.01  # They are the logarithms of rival trees' probabilities.
        assert trees[0].to_dict() == variant(either, beam=24).parse(words).to_dict()
        assert [tree.to_dict() for tree in either.kbest(words, k=1)] == [either.parse(words).to_dict()]
        for tree in trees:
            assert_complete(tree, words)


def test_kbest_gives_fewer_trees_when_there_are_no_more(parser):
    assert sorted(tree.children[0].label for tree in parser.kbest(["cat"], k=50)) == ["ADVP", "NP", "VP"]
