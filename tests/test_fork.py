"""No order of imports, parallel work and forks hangs."""

import importlib.util
import os

import pytest
from isolation import linux_only, run_python

from arraykit._kernels.team import HAS_OPENMP

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def play(scenario):
    output = run_python(
        "fork_scenario.py", *scenario.split(), OMP_NUM_THREADS="2", ARRAYKIT_NUM_THREADS="2"
    )
    return output.split()


@pytest.mark.parametrize(
    "scenario",
    [
        "fork arraykit",
        "import fork arraykit",
        "arraykit fork arraykit fork arraykit",
        "arraykit fork fork arraykit",
        "fork arraykit fork arraykit",
        "background fork arraykit",
        "cache fork cache",
        "arraykit pool arraykit",
        "pool arraykit",
    ],
)
def test_alone(scenario):
    assert play(scenario) == ["finished"]


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
@pytest.mark.parametrize(
    "scenario",
    [
        "torch fork arraykit fork arraykit",
        "import torch fork arraykit",
        "torch arraykit fork arraykit",
        "arraykit torch loader arraykit torch",
        "torch loader arraykit",
    ],
)
def test_beside_pytorch(scenario):
    assert play(scenario) == ["finished"]


@linux_only
@pytest.mark.skipif(not HAS_OPENMP, reason="this build is serial")
@pytest.mark.parametrize("scenario", ["import fork threads", "arraykit fork threads fork threads"])
def test_children_keep_their_threads(scenario):
    assert play(scenario) == ["finished"]
