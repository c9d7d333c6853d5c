import shutil
import subprocess
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import fastsr


def test_a_clone_that_is_not_compiled_says_so(tmp_path):
    left_out = shutil.ignore_patterns("*.msgpack", *(f"*{suffix}" for suffix in EXTENSION_SUFFIXES))
    shutil.copytree(Path(fastsr.__file__).parent, tmp_path / "fastsr", ignore=left_out)
    done = subprocess.run(
        [sys.executable, "-c", "import fastsr"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert f"ImportError: the fastsr in {tmp_path.resolve() / 'fastsr'} is not compiled" in done.stderr
    assert "pip install -e ." in done.stderr
