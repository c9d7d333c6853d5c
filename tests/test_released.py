"""What the users of each release have: their programs, models, checkpoints and baselines."""

import json
import shutil
import subprocess
import sys

import pytest
from shared_data import SHARED

import fastsr

RELEASES = sorted(path.parent for path in SHARED.glob("released/*/program.py"))
MODELS = [path for folder in RELEASES for path in sorted(folder.glob("*.msgpack"))]

pytestmark = pytest.mark.skipif(not RELEASES, reason="the released files are absent; see FASTSR_SHARED")


def command(*arguments, cwd=None):
    result = subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


@pytest.mark.parametrize("folder", RELEASES, ids=[folder.name for folder in RELEASES])
def test_a_program_still_runs(folder, tmp_path):
    pytest.importorskip("spacy")
    assert command(folder / "program.py", folder, cwd=tmp_path).split() == ["ok"]


@pytest.mark.parametrize("model", MODELS, ids=[model.stem for model in MODELS])
def test_a_model_gives_the_same_output(model):
    test = model.with_name(f"test.{model.stem.rpartition('-')[2]}")
    output = command("-m", "fastsr", "parse", model, test, "--retag", "--beam", 2).splitlines()
    expected = model.with_suffix(".expected")
    if not model.stem.startswith("accurate"):
        assert output == expected.read_text("utf-8").splitlines()
        return
    # An encoder's sums are no longer rounded as the first release did, which can decide a near tie.
    lines = zip(output, expected.read_text("utf-8").splitlines(), strict=True)
    assert sum(new != old for new, old in lines) <= 2


@pytest.mark.parametrize("folder", RELEASES, ids=[folder.name for folder in RELEASES])
def test_a_baseline_is_still_accepted(folder):
    flags = ["--beams", 1, "--repeats", 1, "--tolerance", 0.9999, "--baseline", folder / "baseline.json"]
    report = command(
        "-m", "fastsr", "bench", folder / "fast-mrg.msgpack", folder / "test.mrg", "--json", *flags
    )
    old = json.loads((folder / "baseline.json").read_text("utf-8"))
    assert json.loads(report)["model_sha256"] == old["model_sha256"]


@pytest.mark.parametrize("folder", RELEASES, ids=[folder.name for folder in RELEASES])
def test_a_stopped_run_goes_on(folder, tmp_path, capsys):
    shutil.copyfile(folder / "stopped.msgpack.checkpoint", tmp_path / "stopped.msgpack.checkpoint")
    settings = {"output": tmp_path / "stopped.msgpack", "tags": "gold", "hidden": 32, "epochs": 30}
    with pytest.raises(fastsr.InputError, match=r"cannot resume.*training data"):
        fastsr.train(folder / "test.mrg", resume=True, **settings)
    parser = fastsr.train(folder / "train.mrg", resume=True, **settings)
    assert "resuming after epoch" in capsys.readouterr().err
    gold = list(fastsr.read(folder / "test.mrg"))
    assert fastsr.evaluate(gold, parser.parse_many(tree.sentence for tree in gold), "spmrl").f1 > 50
