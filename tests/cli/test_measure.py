import csv
import json

import pytest

import fastsr

TREES = """\
(ROOT (S (NP (PRP It)) (VP (VBZ rains))))
(ROOT (S (VP (VB Give) (NP (PRP me)) (NP (NN tea)))))
(ROOT (NP (NN Tea)))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mrg").write_text(TREES)


def rows(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(result.stdout.splitlines()))


def test_the_columns(cli):
    assert cli("measure", "a.mrg").stdout == (
        "doc,W,S,VP,C,T,DC,CT,CP,CN,MLS,MLT,MLC,C/S,VP/T,C/T,DC/C,DC/T,T/S,CT/T,CP/T,CP/C,CN/T,CN/C,depth,MDD\n"
        "a.mrg,6,3,2,2,2,0,0,0,0,2.0,3.0,3.0,0.6667,1.0,1.0,0.0,0.0,0.6667,0.0,0.0,0.0,0.0,0.0,3.0,1.3333\n"
    )


def test_a_row_for_each_record_even_an_empty_one(cli, tmp_path, toy_model):
    texts = {"=cmd()": "The cat sleeps. It sees a dog.", "none": ""}
    (tmp_path / "r.jsonl").write_text(
        "".join(json.dumps({"id": k, "text": v}) + "\n" for k, v in texts.items())
    )
    full, empty = rows(cli("measure", toy_model, "r.jsonl"))
    expected = fastsr.measure(fastsr.Parser(toy_model).parse_text(texts["=cmd()"]))
    assert full.pop("doc") == "'=cmd()"
    assert {name: float(cell) if cell else None for name, cell in full.items()} == pytest.approx(
        expected, abs=1e-4
    )
    assert (empty["doc"], empty["W"], empty["MLS"], empty["C/T"]) == ("none", "0", "", "")


@pytest.mark.parametrize(
    "text",
    [
        "objects\tVP < NP\n=first\tNP <, PRP",
        '\ufeffName\tPattern\t\r\n\t\t\r\nobjects\tVP < NP\t\r\n=first\t"NP <, PRP"\t\r\n',
        "# mine\n\n objects \t\t VP < NP \n=first\tNP <, PRP\n",
        "pattern\tname\nVP < NP\tobjects\nNP <, PRP\t=first\n",
        'Name,Pattern\nobjects,VP < NP\n=first,"NP <, PRP"\n',
        "My list;;\n;;\nnote;name;pattern\n;objects;VP < NP\nrare;=first;NP <, PRP\n",
    ],
)
@pytest.mark.filterwarnings("ignore:.*above it is skipped")
def test_own_patterns(cli, tmp_path, text):
    (tmp_path / "p.tsv").write_bytes(text.encode())
    (row,) = rows(cli("measure", "a.mrg", "--patterns", "p.tsv"))
    assert list(row.items())[-2:] == [("objects", "1"), ("'=first", "2")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a\tNP\nb NP < PP",
            "p.tsv, line 2: expected a name, a tab and a pattern, but found only 'b NP < PP'",
        ),
        ("a\tNP\tnote", "line 1: expected a name, a tab and a pattern, but found 3 columns"),
        ("NP < PP\tmodified", "line 1: the name comes first, but 'NP < PP' looks like the pattern"),
        ("a\tNP\n\na\tVP", "line 3: there is already a column named a"),
        ("MLT\tNP", "line 1: there is already a column named MLT"),
        ("a\tNP < (", "p.tsv, line 1: expected a label"),
        ("name,pattern\na,NP <, PRP", "line 2: expected a name, ',' and a pattern, but found 3 columns"),
        ("".join(f"n{i}\tNP\n" for i in range(1001)), "line 1001: the file has more than the limit of 1,000"),
        ("a\t" + "NP|" * 50_000, "line 1: the limit of a pattern is 10,000 characters"),
        ("# nothing", "p.tsv: the file has no patterns"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_pattern_file(cli, tmp_path, text, message):
    (tmp_path / "p.tsv").write_text(text)
    result = cli("measure", "a.mrg", "--patterns", "p.tsv", "-o", "m.csv")
    assert (result.exit_code, (tmp_path / "m.csv").exists()) == (2, False)
    assert message in result.stderr


def test_the_output_cannot_be_the_pattern_file(cli, tmp_path):
    (tmp_path / "p.tsv").write_text("a\tNP")
    assert "overwrite" in cli("measure", "a.mrg", "--patterns", "p.tsv", "-o", "p.tsv").stderr
    assert (tmp_path / "p.tsv").read_text() == "a\tNP"
