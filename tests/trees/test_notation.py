import pytest

from fastsr import InputError
from fastsr.trees.notation import scan_brackets


def scan(text):
    return list(scan_brackets(text.split("\n"), "x.mrg"))


def test_any_layout():
    assert scan("*x* note (\n( (S\n\t(A a)(B\n b)) ) (C c)\n\n\ufeff(\nD d)") == [
        (2, ["", ["S", ["A", "a"], ["B", "b"]]]),
        (4, ["C", "c"]),
        (6, ["D", "d"]),
    ]


@pytest.mark.parametrize(
    ("text", "node"),
    [
        ("(S\xa0(A a) \xa0\n\xa0\xa0(B\xa0b)\xa0)", ["S", ["A", "a"], ["B", "b"]]),
        ("(S (A \u200a†\xa0b\u2009) (B \xa0))", ["S", ["A", "\u200a†\xa0b\u2009"], ["B", "\xa0"]]),
        (r"(S (A a\) (B \))", ["S", ["A", "a\\"], ["B", "\\"]]),
        (r"(S (A \() (B \)) (C c\ ))", ["S", ["A", "("], ["B", ")"], ["C", "c\\"]]),
        (r"(S (grm \)))", ["S", ["grm", ")"]]),
        ("(S (# #)\n(A -LRB-))", ["S", ["#", "#"], ["A", "-LRB-"]]),
    ],
)
def test_spaces_and_backslashes(text, node):
    assert scan(text) == [(1, node)]


def test_a_tree_comes_before_the_next_line_is_read():
    lines = iter(["(A", "a)", "(B b)"])
    assert next(scan_brackets(lines)) == (1, ["A", "a"])
    assert list(lines) == ["(B b)"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(A a)\n(S\n(B b)\n(C c)\n(D d)", "x.mrg, line 2: .* unclosed"),
        ("(A a)\n\n(B b))", "x.mrg, line 3: a closing bracket"),
        ("(A a)\nhello", "x.mrg, line 2: .*'hello'"),
    ],
)
def test_errors_name_the_line(text, message):
    with pytest.raises(InputError, match=message):
        scan(text)
