"""What a user meets of the installed package: its types, and the trap of the source folder."""

import subprocess
import sys

import pytest
from isolation import TESTS

PROGRAM = """
import numpy as np
import arraykit as ak

x = np.ones(3, np.float32)
ak.add_n([x, x], weights=[1, 0.5], dtype="f8").sum()
ak.mean_n(frame for frame in [x]).shape
ak.pow(x, 2, x, where=x > 0)
ak.arange(0, 1, 0.1, endpoint=True)
joined, offsets = ak.concat([x, x], return_offsets=True)
ak.split(joined, offsets=offsets)[0]
flat, layout = ak.tree.pack(ak.tree.mean_n([{"w": x}]))
layout.unpack(flat)
with ak.num_threads(1):
    count: int = ak.Accumulator().count
ak.add_n([x], overflow="clip")
"""


def python_in(folder, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_users_mypy_sees_the_signatures(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM)
    report = python_in(tmp_path, "-m", "mypy", "--strict", "program.py").stdout
    errors = [line for line in report.splitlines() if "error:" in line]
    assert len(errors) == 1, report
    assert '"overflow"' in errors[0]


def test_importing_the_source_folder_gives_the_remedy():
    assert "python -P" in python_in(TESTS.parent, "-c", "import arraykit").stderr
    assert python_in(TESTS.parent, "-P", "-c", "import arraykit").returncode == 0
