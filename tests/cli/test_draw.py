import gzip
import json
import os
from xml.etree import ElementTree

import pytest
import toy
from click.testing import CliRunner

import fastsr
from fastsr.cli.draw import command

BRACKETS = "(S (NP (NN <script>)) (CC &) (NP (NN café)))\n"


def draw(*arguments, input=None):
    return CliRunner().invoke(command, list(map(str, arguments)), input, catch_exceptions=False).stdout


def shown(svg):
    return [text.text for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_svg_holds_every_tree(tmp_path):
    draw("-o", tmp_path / "t.SVG.gz", "--encoding", "cp1252", input=(3 * BRACKETS).encode("cp1252"))
    texts = shown(gzip.decompress((tmp_path / "t.SVG.gz").read_bytes()))
    assert [texts.count(word) for word in ("<script>", "&", "café")] == [3, 3, 3]
    assert shown(draw(input="")) == []


def test_html_is_self_contained_and_escaped(tmp_path):
    name, title = ("&lt;", "&amp;lt;") if os.name == "nt" else ("<b>", "&lt;b&gt;")  # Windows forbids "<".
    (tmp_path / f"{name}.mrg").write_text(2 * BRACKETS, "utf-8")
    draw(tmp_path / f"{name}.mrg", "-o", tmp_path / "t.html")
    page = (tmp_path / "t.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert f"<title>{title}.mrg</title>" in page
    assert ">2</a>&lt;script&gt; &amp; café</figcaption>" in page
    assert not any(markup in page for markup in ("<script", "<b>", "<link", "src="))


@pytest.mark.parametrize("text", [toy.brackets(4), toy.conllu(4)], ids=["brackets", "conllu"])
def test_json_lines_draw_like_the_treebank(tmp_path, text):
    (tmp_path / "trees").write_text(text)
    records = [tree.to_dict() for tree in fastsr.read(tmp_path / "trees")]
    expected = draw(tmp_path / "trees")
    assert set(toy.sentences(4)[3]) <= set(shown(expected))
    assert draw(input="\n\n".join(map(json.dumps, records))) == expected
    assert draw(input=json.dumps({"trees": records})) == expected


def test_a_failed_sentence_keeps_its_place():
    assert shown(draw(input='{"error": "too long"}\n')) == shown(draw(input="(ROOT)\n")) == ["ROOT"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Just some text.\n", "line 1: expected trees"),
        ('{"error": ""}\n{"words": \n', "line 2: expected one JSON object"),
        ('{"text": "a"}', "line 1: the tree's dict has no 'words'"),
        ('{"words": ["a"], "heads": [2], "labels": ["x"]}', "line 1: the head of word 1"),
        ('{"words": ["a"], "heads": [0]}', "line 1: labels must be a list"),
    ],
)
def test_bad_input_leaves_no_file(tmp_path, text, message):
    with pytest.raises(fastsr.InputError, match=message):
        draw("-o", tmp_path / "t.html", input=text)
    assert not list(tmp_path.iterdir())


def test_other_endings_are_refused(tmp_path):
    with pytest.raises(fastsr.InputError, match=r"must end in \.svg or \.html"):
        draw("-o", tmp_path / "t.png", input=BRACKETS)
