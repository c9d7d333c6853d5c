import csv
import io
import json
import re
import shutil
import subprocess
from urllib.parse import unquote

import pytest

TREES = """\
(ROOT (S (NP (PRP It)) (VP (VBZ rains))))
(ROOT (S (VP (VB Give) (NP (PRP me)) (NP (DT a) (NN cat)))))
"""
CONLLU = "1\tIt\tit\tPRON\tPRP\t_\t2\tnsubj\t_\t_\n2\trains\train\tVERB\tVBZ\t_\t0\troot\t_\t_\n\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mrg").write_text(TREES)
    (tmp_path / "b.conllu").write_text(CONLLU)


def test_a_line_for_each_match(cli):
    result = cli("search", "VP < NP=object", "a.mrg")
    line = "a.mrg\t2\tGive me a cat\tGive me a cat\tobject={}\n"
    assert (result.exit_code, result.stdout) == (0, line.format("me") + line.format("a cat"))
    assert cli("search", "VP < NP=object", "a.mrg", "--once").stdout == line.format("me")
    assert cli("search", "NP < DT", "--to", "brackets", stdin=TREES).stdout == "(NP (DT a) (NN cat))\n"
    assert cli("search", "{} <nsubj {}", "b.conllu").stdout == "b.conllu\t1\tIt\tIt rains\n"


def test_counts_and_statuses(cli):
    for arguments, status, output in [
        (["VP < NP", "--count"], 0, "2\n"),
        (["VP < NP", "--count", "--once"], 0, "1\n"),
        (["PP", "--count"], 1, "0\n"),
        (["PP"], 1, ""),
        (["NP <"], 2, ""),
        (["{}"], 2, ""),
        (["NP", "--count", "--to", "csv"], 2, ""),
    ]:
        result = cli("search", *arguments, "a.mrg")
        assert (result.exit_code, result.stdout) == (status, output), arguments
    assert "empty elements" in cli("search", "NP < -NONE-", "a.mrg").stderr
    assert "no tree had any" in cli("search", "NP-SBJ", "a.mrg").stderr
    assert cli("search", "NP-TMP", stdin=TREES.replace("NP", "NP-SBJ", 1)).stderr == ""


@pytest.mark.parametrize(("pattern", "it"), [("NP=it", "The old\ncat"), ("{} >nsubj {}=it", "cat")])
def test_text_is_parsed_with_a_model_that_suits_the_pattern(cli, tmp_path, pattern, it):
    text = "Yes. The old\ncat sleeps."
    (tmp_path / "r.jsonl").write_text(json.dumps({"id": "x", "text": ""}) + "\n" + json.dumps({"text": text}))
    (record,) = map(json.loads, cli("search", pattern, "r.jsonl", "--to", "json").stdout.splitlines())
    named = record["names"]["it"]
    assert (record["doc"], record["sentence"], record["context"]) == (2, 2, text[5:])
    assert text[named["start_char"] : named["end_char"]] == named["text"] == it
    assert len(cli("search", pattern, "r.jsonl").stdout.splitlines()) == 1


def test_saved_json_is_searched_as_it_is(cli, toy_model):
    saved = cli("parse", toy_model, "--to", "json", "--root", "ODD", stdin="the cat sleeps.").stdout
    found = cli("search", "ODD", "--to", "brackets", stdin=saved).stdout
    assert found == "(ODD (S (NP (DT the) (NN cat)) (VP (VBZ sleeps)) (. .)))\n"


def test_no_cell_is_a_formula(cli, tmp_path, toy_model):
    ids = ["=1+1", " @SUM(1)", "a\r=2", "-5"]
    (tmp_path / "r.jsonl").write_text("".join(json.dumps({"id": id, "text": "+ cat"}) + "\n" for id in ids))
    assert cli("search", "ROOT=text", toy_model, "r.jsonl", "-o", "m.csv").exit_code == 0
    rows = list(csv.DictReader(io.StringIO((tmp_path / "m.csv").read_bytes().decode(), newline="")))
    assert [row["doc"] for row in rows] == ["'=1+1", "' @SUM(1)", "a\r=2", "-5"]
    assert {row[name] for row in rows for name in ("text", "context", "text (named)")} == {"'+ cat"}


def test_a_long_sentence_is_cut_around_the_match(cli):
    brackets = f"(S {'(NN far) ' * 999}(VB near){' (NN far)' * 999})"
    context = cli("search", "VB", stdin=brackets).stdout.split("\t")[3]
    assert re.fullmatch("….{500}near.{500}…\n", context)


# The page allows no script, so the test's copy of it loses that rule.
PROBE = """<script>
const texts = query => [...document.querySelectorAll(query)].map(element => element.textContent);
const under = rect => {
    const box = rect.getBoundingClientRect();
    return [...rect.closest("svg").querySelectorAll("text:not(.number)")].filter(text => {
        const {left, right, top, bottom} = text.getBoundingClientRect();
        const x = (left + right) / 2, y = (top + bottom) / 2;
        return box.left < x && x < box.right && box.top < y && y < box.bottom;
    }).map(text => text.textContent).join(" ");
};
const boxes = query => [...document.querySelectorAll(query)].map(under);
document.body.textContent = encodeURIComponent(JSON.stringify({
    marks: texts("mark"), underlined: texts("u"), captions: texts("figcaption"), total: texts("#total"),
    nodes: boxes(".match"), words: boxes(".words"), named: boxes(".named"), foreign: texts("img, b, iframe"),
    colour: getComputedStyle(document.querySelector(".match")).fill,
}));
</script>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_page_in_a_browser(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("LD_PRELOAD", raising=False)  # It hangs under AddressSanitizer.
    (tmp_path / "a&amp;.mrg").write_text(
        "(S (NP (PRP It)) (VP (VBZ is) (NP-PRD (DT <b>a) (NN <img/src=x>))))\n"
        "(S (VB אני) (NP (DT את) (NN הספר)))\n",
        "utf-8",
    )
    assert cli("search", "NP < DT=d", "a&amp;.mrg", "-o", "m.html").exit_code == 0
    page = (tmp_path / "m.html").read_text("utf-8")
    assert not re.search(r"<script|<link|url\(|href=\"[^#]", page)
    (tmp_path / "probe.html").write_text(re.sub("<meta http-equiv.*>", "", page) + PROBE, "utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    flags += [
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path}",
    ]
    command = ["chromium", *flags, (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert json.loads(unquote(re.search("<body>(.*)</body>", shown, re.DOTALL)[1])) == {
        "marks": ["<b>a <img/src=x>", "את הספר"],
        "underlined": ["<b>a", "את"],
        "captions": ["a&amp;.mrg, sentence 1", "a&amp;.mrg, sentence 2"],
        "total": ["2 matches in 2 sentences"],
        "nodes": ["NP-PRD", "NP"],
        "words": ["<b>a <img/src=x>", "את הספר"],
        "named": ["DT", "DT"],
        "foreign": [],
        "colour": "rgb(253, 230, 138)",
    }


def test_a_page_of_dependencies_and_an_empty_one(cli):
    page = cli("search", "{} >nsubj {}=who", "b.conllu", "--to", "html").stdout
    assert "<u>It</u> <mark>rains</mark>" in page
    assert page.count('<rect class="match"') == page.count('<rect class="named"') == 1
    assert "0 matches in 0 sentences" in cli("search", "PP", "a.mrg", "--to", "html").stdout


def test_markup_in_a_pattern_an_id_or_a_word_stays_text_on_the_page(cli):
    record = {"doc": "<doc>", "words": ["<a>", "<b>", "<c>"], "heads": [2, 0, 2], "labels": ["<d>"] * 3}
    page = cli("search", "{} >=arc {word:/<a>/}=it", "--to", "html", stdin=json.dumps(record)).stdout
    assert "<u>&lt;a&gt;</u> <mark>&lt;b&gt;</mark> &lt;c&gt;</span><small>arc: &lt;d&gt;</small>" in page
    assert not re.search("<(doc|[a-d])>", page)
