"""What the two languages mean on trees that can be checked by eye, and what they refuse."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastsr
from fastsr import InputError, Pattern, Tree
from fastsr.trees.tree import build_tree, phrase_table

GAVE = Tree.fromstring(
    "(ROOT (S (NP (PRP$ Our) (NNS children))"
    " (VP (VBD gave) (NP (DT the) (NN teacher)) (NP (NNS flowers))) (. .)))"
)
CONLLU = """\
1 Our we PRON PRP$ Person=1 3 nmod:poss _ _
2 two two NUM CD _ 3 nummod _ _
3 children child NOUN NNS Number=Plur 4 nsubj _ _
4 gave give VERB VBD Tense=Past 0 root _ _
5 her she PRON PRP Person=3 4 iobj _ _
6 flowers flower NOUN NNS Number=Plur 4 obj _ _
"""


@pytest.fixture
def read(tmp_path):
    def first(text, ending="mrg"):
        (tmp_path / f"x.{ending}").write_text(text, "utf-8")
        return next(fastsr.read(tmp_path / f"x.{ending}"))

    return first


@pytest.fixture
def arcs(read):
    return read(CONLLU.replace(" ", "\t"), "conllu")


def texts(tree, pattern):
    return [node.text for node in tree.search(pattern)]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("NP $+ NP", ["the teacher"]),
        ("NP<NNS", ["Our children", "flowers"]),
        ("NP <<# teacher", ["the teacher"]),
        (r"/^PRP\$$/", ["Our"]),
        ("NP < DT | < NNS $ VP", ["Our children", "the teacher"]),
        ("NP [< DT | < NNS] & > VP", ["the teacher", "flowers"]),
        ("NP (< DT | < NNS) % VBD", ["the teacher", "flowers"]),
        ("NP ! < @NN|@NNS", []),
        ("NP < DT | VBD < gave", ["gave", "the teacher"]),
        ("DT=a | VBD=b", ["gave", "the"]),
        ("NP < !NN|NNS", ["Our children", "the teacher"]),
        ("(NP < DT) | (VBD < gave)", ["gave", "the teacher"]),
        ("NP <... { DT ; (NN < teacher) }", ["the teacher"]),
        ("VBD : DT", ["gave"]),
        ("VBD : PP", []),
        ("/^N{2}$/", ["teacher"]),
        ("_ROOT_|DT", [GAVE.text, "the"]),
        (r"/^\p{Upper}\p{Lower}+$/", ["Our"]),
        (r"/^(?i)OUR\z/|/^\Q.\E$/ !< __", ["Our", "."]),
    ],
)
def test_tregex(pattern, expected):
    assert texts(GAVE, pattern) == expected


def test_each_way_is_a_match_and_each_node_a_result():
    pattern = Pattern("VP < NP=object ?< PP=place ?<< /^(NN)/#1%tag")
    matches = list(pattern.finditer(GAVE))
    assert [(m.node.label, m["object"].text, m["place"], m["tag"]) for m in matches] == [
        ("VP", "the teacher", None, "NN"),
        ("VP", "flowers", None, "NN"),
    ]
    assert GAVE.search(pattern) == [matches[0].node]
    with pytest.raises(KeyError):
        matches[0]["other"]


def test_the_documented_back_reference_and_variable_group():
    apposition = "(@NP <, (@NP $+ (/,/ $+ (@NP $+ /,/=comma))) <- =comma)"
    four = "(NP (NP (NN a)) (, ,) (NP (NN b)) (, ,){})"
    assert [len(Tree.fromstring(four.format(end)).search(apposition)) for end in ("", " (, ,)")] == [1, 0]
    trace = r"@SBAR < /^WH.*-([0-9]+)$/#1%index << (__=empty < (/^-NONE-/ < /^\*T\*-([0-9]+)$/#1%index))"
    tree = Tree.fromstring("(SBAR-ADV (WHNP-2 (WP who)) (S (NP-SBJ (-NONE- *T*-1)) (NP-OBJ (-NONE- *T*-2))))")
    assert [(m["empty"].label, m["index"]) for m in Pattern(trace).finditer(tree)] == [("NP-OBJ", "2")]


def test_function_tags(read):
    brackets = "(S (NP-SBJ-TMP (NN a)) (VP (VB b) (NP (NN c))))"
    stored, written = read(brackets), Tree.fromstring(brackets)
    for pattern, when_stored, when_written in [
        ("NP", "ac", "c"),
        ("@NP", "ac", "ac"),
        ("/^NP$/", "ac", "c"),
        ("NP-TMP", "a", ""),
        ("NP-SBJ-TMP", "a", "a"),
        ("NP-OBJ|VP-SBJ", "", ""),
        ("/-SBJ/", "a", "a"),
        ("@/SBJ/", "", ""),
    ]:
        assert (texts(stored, pattern), texts(written, pattern)) == (list(when_stored), list(when_written))


def test_a_parenthesis_answers_to_both_its_spellings(read):
    tree = read("(NP (-LRB- -LRB-) (NN a))")
    assert texts(tree, "-LRB- < -LRB-") == texts(tree, r"/\(/") == ["("]


def test_heads_come_from_marks_then_rules_then_the_parser(read):
    assert texts(read("(NP (DT-HD a) (NN b))"), "__ ># NP") == ["a"]
    for brackets, head in [("(NP (DT a) (NN b) (NN c))", "c"), ("(NP (ART a) (N b) (N c))", "b")]:
        tree = Tree.fromstring(brackets)
        parsed = build_tree(tree._flat.tokens, [(*row[:3], 1) for row in phrase_table(tree)])
        assert texts(parsed, "__ ># NP") == [head]


def test_a_phrase_is_searched_as_a_tree_of_its_own():
    assert texts(GAVE.phrases("VP")[0], "NP !>> S") == ["the teacher", "flowers"]
    assert texts(Tree.fromstring("(NN cat)"), "NN < cat") == ["cat"]
    assert Tree.fromstring("(ROOT)").search("__ [<<# __ | .+(__) __ | <<<1 __]") == []


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("{upos:VERB} >obj {}", "gave"),
        ("{} <nmod {}", ""),
        ("{} </nmod.*|obj/ {}", "Our flowers"),
        ("{} <<nsubj {$}", "Our two children"),
        ("{} >>nummod {}", "children gave"),
        ("{} 2,2<< {}", "Our two"),
        ("{pos:/N.*/}", "children flowers"),
        ("{pos:/NOUN|NUM/}", "two children flowers"),
        ("{tag:PRP$}", "Our"),
        ("{word:/child/}", ""),
        ("{lemma!:we;cpos:PRON}", "her"),
        ("{morphofeatures:{Person:/.*/;Person!:3}}", "Our"),
        ("{}=a >> {word:Our} : {}=a >> {word:her}", "gave"),
        ("{} > {}=a > ({} !== {}=a . =a)", "children gave"),
        ("{} >~arc {idx:1} >nmod:poss~arc {}", "children"),
    ],
)
def test_semgrex(arcs, pattern, expected):
    assert texts(arcs, pattern) == expected.split()


def test_semgrex_names(arcs):
    matches = Pattern("{$} >++=relation {}=word").finditer(arcs)
    assert [(m["relation"], m["word"]) for m in matches] == [("iobj", arcs.nodes[4]), ("obj", arcs.nodes[5])]


def test_a_pattern_needs_its_kind_of_tree(arcs):
    both = build_tree(arcs._tokens, [("ROOT", 0, 6, 3)], dependencies=arcs)
    assert (both.search("{$}"), both.search("ROOT")) == ([arcs.root], [both])
    for tree, pattern, cause in [
        (GAVE, "{}", "needs dependencies"),
        (arcs, "NP", "x.conllu, line 1: a Tregex pattern needs constituents"),
        ([GAVE], "NP", "not list"),
    ]:
        with pytest.raises(InputError, match=cause):
            Pattern(pattern).finditer(tree)


def test_a_test_of_lemmas_that_are_not_there_warns(read):
    with pytest.warns(UserWarning, match="lemmas"):
        assert read("1\ta\t_\tX\t_\t_\t0\troot\t_\t_\n", "conllu").search(Pattern("{lemma:a}")) == []


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("NP < ►", "expected a label"),
        ("NP ►VP", "expected a relation"),
        ("NP < ►(VP < S", "never closed"),
        ("NP < VP►)", "closes nothing"),
        ("NP ►>>> VP", "no relation >>>"),
        ("NP ►$– VP", "no relation $–"),
        ("NP <►0 DT", "counts from 1"),
        ("NP < ►,", "between slashes"),
        ("NP < PRP►$", r"/^PRP\$$/"),
        ('NN < ►"cat"', "quotation marks"),
        ("NP < ►（NN < cat）", "full-width"),
        ("NP < NN ►| NNS", "without spaces"),
        ("S ►| SQ < VP", "without spaces"),
        ("S < NP►|!VP < DT", "without spaces"),
        ("NP < (NN ►| NNS)", "without spaces"),
        ("NP < ►/a", "never closed"),
        ("►/(/", "regular expression"),
        ("►/[a-z&&[^b]]/", "&& inside"),
        (r"►/\p{InGreek}/", r"\p{InGreek} is not supported"),
        ("/a/►#1%x", "no group 1"),
        ("NP !< DT=►a", "under !"),
        ("NP < =►a", "no earlier node is named a"),
        ("NP !►?< DT", "only one of"),
        ("VP <+(VP ►< TO) VB", "only a description"),
        ("S : NP ►< DT", "in parentheses"),
        ("{►ner:PERSON}", "attribute ner is not supported"),
        ("{} ►@ {}", "alignment"),
        ("{►#}", "empty node"),
        ("{} > {} ►:: uniq", "uniq"),
        ("{} ►>+ {}", "no relation >+"),
        ("{} .►obj {}", "takes no type"),
        ("{} >obj►|iobj {}", "in a regular expression"),
        ("{} ►3,1>> {}", "in order"),
        ("{} ►>>~arc {}", "single arc"),
        ("{tag:►VB.*}", "between slashes"),
        ("{tag:►NN,lemma:cat}", "separated by ;"),
        ("{} >obj ►NP", "node in braces"),
    ],
)
def test_an_error_names_the_cause_and_points_at_the_place(marked, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as error:
        Pattern(marked.replace("►", ""))
    assert str(error.value).endswith(f"at character {marked.index('►') + 1} of the pattern: {marked}")


def test_limits():
    assert GAVE.search("S" + " == (S" * 49 + " [< VP]" + ")" * 49) == GAVE.children
    assert GAVE.search("S" + " < VP" * 1999) == GAVE.children
    for pattern, cause in [
        ("", "empty"),
        (None, "not NoneType"),
        ("S" + " < VP" * 2000, "10,000 characters"),
        ("(" * 51 + "S" + ")" * 51, "limit of 50"),
        ("{} <> (" * 30 + "{}" + ")" * 30, "10,000 parts"),
        ("/" + "(" * 2000 + ")" * 2000 + "/", "too large"),
    ]:
        with pytest.raises(InputError, match=cause):
            GAVE.search(pattern)


def test_a_pattern_pickles_and_serves_many_threads_and_any_number_of_words():
    pattern = pickle.loads(pickle.dumps(Pattern("NN < /7$/")))
    trees = [Tree.fromstring(f"(S {''.join(f'(NN {i}-{j})' for j in range(10_000))})") for i in range(12)]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda tree: len(tree.search(pattern)), trees)) == [1000] * 12


def test_semgrex_finds_nothing_in_the_placeholder_of_a_failed_sentence():
    assert Tree.fromstring("(ROOT)").search("{}") == []
