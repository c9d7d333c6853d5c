"""Documents and their ids, from records and folders to each output."""

import csv
import json

import pytest

import fastsr
from fastsr import InputError, limits

TEXTS = {"a": "The dog runs. A cat sleeps.", "empty": "", "b": "The cat runs.\n\nThe dog sleeps."}
EXPECTED = [("a", 0), ("a", 14), ("b", 0), ("b", 15)]  # each sentence's document, and where it starts there


def places(output):
    return [(record["doc"], record["offsets"][0][0]) for record in map(json.loads, output.splitlines())]


def save_records(path, id_field="id", text_field="text"):
    rows = [{id_field: id, text_field: text} for id, text in TEXTS.items()]
    if path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([(id_field, text_field), *TEXTS.items()])
    else:
        table = pytest.importorskip("pyarrow").Table.from_pylist(rows)
        pytest.importorskip("pyarrow.parquet").write_table(table, path)
    return path


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_records_keep_their_ids_and_offsets(cli, toy_model, tmp_path, ending):
    path = save_records(tmp_path / f"plain.{ending}")
    assert places(cli("parse", toy_model, path, "--to", "json").stdout) == EXPECTED
    path = save_records(tmp_path / f"named.{ending}", "key", "body")
    refused = cli("parse", toy_model, path)
    assert (refused.exit_code, "'key', 'body'" in refused.stderr) == (2, True)
    flags = ["--to", "json", "--text-field", "body", "--id-field", "key"]
    assert places(cli("parse", toy_model, path, *flags).stdout) == EXPECTED


def test_a_folders_files_are_documents(cli, toy_dependency_model, tmp_path):
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text)
    lines = cli("parse", toy_dependency_model, tmp_path).stdout.splitlines()
    assert [line for line in lines if line.startswith(("# new", "# sent"))] == [
        *(f"# newdoc id = {tmp_path / 'a'}", "# newpar", "# sent_id = 1", "# sent_id = 2"),
        *(f"# newdoc id = {tmp_path / 'b'}", "# newpar", "# sent_id = 3", "# newpar", "# sent_id = 4"),
    ]


@pytest.mark.parametrize("flags", [[], ["--threads", 3], ["--threads", 2, "--kbest", 2]], ids=str)
def test_each_tree_and_failure_stays_with_its_record(cli, toy_model, flags):
    lines = ["{" if n % 97 == 0 else json.dumps({"text": f"The dog {n}. " * (n % 3)}) for n in range(1, 900)]
    result = cli("parse", toy_model, "--to", "json", "--keep-going", *flags, stdin="\n".join(lines))
    found = []
    for record in map(json.loads, result.stdout.splitlines()):
        tree = record["trees"][0] if "trees" in record else record
        found.append((record["doc"], None if "error" in record else int(tree["words"][2])))
    expected = ([(n, None)] if n % 97 == 0 else [(n, n)] * (n % 3) for n in range(1, 900))
    assert (result.exit_code, found) == (1, [pair for pairs in expected for pair in pairs])


def test_the_output_before_a_bad_record_is_whole(cli, toy_model, write):
    path = write('{"text": "The dog runs."}\n{"text": 3}\n', "bad.jsonl")
    result = cli("parse", toy_model, path, "--to", "json")
    assert (result.exit_code, places(result.stdout)) == (2, [(1, 0)])
    assert f"{path}, line 2: the field 'text' must be a string" in result.stderr
    measured = cli("measure", toy_model, path)
    assert (measured.exit_code, [row[:6] for row in measured.stdout.splitlines()[1:]]) == (2, ["1,3,1,"])


def test_function_tags_are_written_on_request(cli, toy_full_model, toy_model):
    text = "the children see the boxes in the garden ."
    tree = fastsr.Parser(toy_full_model).parse(text)
    assert cli("parse", toy_full_model, stdin=text).stdout == f"{tree}\n"
    tagged = cli("parse", toy_full_model, "--functions", stdin=text).stdout
    assert "(NP-SBJ " in tagged
    assert tagged.split() == tree.format(functions=True).split()
    assert "no function tags" in cli("parse", toy_model, "--functions").stderr


def test_search_and_measure_get_each_layer_from_one_model(cli, toy_full_model):
    text = "the children see the boxes in the garden ."
    for pattern in ("NP-SBJ << children", "{} >obj {lemma:box}", "VBP < see"):
        result = cli("search", pattern, toy_full_model, "--count", stdin=text)
        assert (result.stdout, result.stderr) == ("1\n", ""), pattern
    [row] = csv.DictReader(cli("measure", toy_full_model, stdin=text).stdout.splitlines())
    expected = fastsr.measure([fastsr.Parser(toy_full_model).parse(text)])
    assert float(row["MDD"]) == pytest.approx(expected["MDD"], abs=1e-3)


def test_running_text_is_cut_to_fit_the_beam(cli, toy_model, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BEAM_TOKENS", 40)
    text, parser = "word\n" * 25, fastsr.Parser(toy_model, beam=4)
    trees = cli("parse", toy_model, "--beam", 4, stdin=text).stdout.splitlines()
    assert [tree.count(" word)") for tree in trees] == [10, 10, 5]
    assert list(map(str, parser.parse_text(text))) == trees
    assert list(map(str, next(parser.parse_documents([text])).trees)) == trees


@pytest.mark.parametrize("threads", [1, 2])
def test_parse_documents_equals_parse_text(toy_model, threads):
    parser = fastsr.Parser(toy_model, threads=threads)
    pairs = [*TEXTS.items()] * 200
    found = [(d.id, [tree.to_dict() for tree in d.trees]) for d in parser.parse_documents(iter(pairs))]
    assert found == [(id, [tree.to_dict() for tree in parser.parse_text(text)]) for id, text in pairs]
    assert [document.id for document in parser.parse_documents(TEXTS)] == list(TEXTS)
    assert [(id, len(trees)) for id, trees in parser.parse_documents(["Go.", None])] == [(1, 1), (2, 0)]


def test_parse_documents_is_lazy_and_loses_nothing_before_a_bad_one(toy_model):
    parser = fastsr.Parser(toy_model)
    assert next(parser.parse_documents(iter(lambda: "Go.", None))).id == 1
    documents = parser.parse_documents([("a", "Go."), ("b", 3)])
    assert next(documents).id == "a"
    with pytest.raises(InputError, match="document 'b' must be a string"):
        next(documents)
    with pytest.raises(InputError, match="parse_text"):
        parser.parse_documents("Go.")
