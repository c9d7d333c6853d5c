"""Finds the real treebanks and format samples, which are not part of the project."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("FASTSR_SHARED", Path(__file__).resolve().parents[3] / "shared"))

needs_shared = pytest.mark.skipif(
    not (SHARED / "treebanks").is_dir(),
    reason="the real treebanks are absent; FASTSR_SHARED names their folder",
)
