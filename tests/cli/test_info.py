import json

import msgpack


def test_json_describes_the_file(cli, toy_model):
    info, envelope = (
        json.loads(cli("info", toy_model, "--json").stdout),
        msgpack.unpackb(toy_model.read_bytes()),
    )
    assert (info["format_version"], info["sha256"]) == (envelope["version"], envelope["sha256"])
    assert (info["kind"], info["system"], info["parser"]["hidden_units"]) == (
        "constituency",
        "shift-reduce",
        32,
    )
    assert {"NP", "VP"} <= set(info["labels"])
    assert info["parser"]["vocabulary_sizes"]["tag"] == len(info["tags"])
    assert "s0:category" in info["parser"]["templates"]


def test_text_has_every_training_setting(cli, toy_dependency_model):
    text = cli("info", toy_dependency_model).stdout
    assert ["system", "arc-hybrid"] in map(str.split, text.splitlines())
    assert " nsubj " in text.replace("\n", " ")
    training = json.loads(cli("info", toy_dependency_model, "--json").stdout)["training"]
    assert {key for key in training if f"\n  {key.replace('_', ' ')} " not in text} == {"word_frequencies"}


def test_a_damaged_model_is_one_line(cli, toy_model, tmp_path):
    path = tmp_path / "cut.msgpack"
    path.write_bytes(toy_model.read_bytes()[:1000])
    result = cli("info", path)
    assert (result.exit_code, result.stderr) == (2, f"fastsr: error: {path}: the file is cut short\n")
