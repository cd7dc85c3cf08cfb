"""The choice of instruction set, and the numerical tests on every build that can run here."""

import importlib.metadata

import pytest
from isolation import run_python

import arraykit as ak
from arraykit import _dispatch

BUILDS = ["baseline", "x86-64-v3", "x86-64-v4"]
NUMERICAL_TESTS = [
    "test_sum.py",
    "test_mean.py",
    "test_accumulator.py",
    "test_power.py",
    "test_power_accuracy.py",
    "test_range.py",
    "test_join.py",
    "test_properties.py",
    "test_floating_point.py",
    "test_memory.py::test_nothing_is_touched_outside_an_array",
    "test_large_results.py::test_streamed_stores_write_every_element_and_no_other",
    "test_large_results.py::test_a_large_range",
]
PRINT_BUILD = """
try:
    from arraykit import _dispatch
    print(_dispatch.build)
except ImportError as error:
    print("ImportError:", error)
"""


@pytest.mark.parametrize("build", [b for b in _dispatch.available_builds() if b != _dispatch.build])
def test_numerical_tests_pass_on_the_other_builds(build):
    options = ["-q", "-x", "-p", "no:cacheprovider", "-k", "not flush_to_zero and not constants"]
    output = run_python(
        "-m", "pytest", *options, *NUMERICAL_TESTS, timeout=3600, ARRAYKIT_ISA=build
    )
    assert " passed" in output


@pytest.mark.parametrize("build", [*BUILDS, "pentium"])
def test_the_environment_chooses_a_build_that_can_run(build):
    output = run_python("-c", PRINT_BUILD, ARRAYKIT_ISA=build).strip()
    if build in _dispatch.available_builds():
        assert output == build
    else:
        assert output.startswith("ImportError:")
        assert build in output


def test_the_best_build_is_the_default():
    code = f"import os; os.environ.pop('ARRAYKIT_ISA', None){PRINT_BUILD}"
    assert run_python("-c", code).strip() == max(_dispatch.available_builds(), key=BUILDS.index)


def test_show_config_names_the_version_the_build_and_openmp(capsys):
    assert ak.show_config() is None
    printed = capsys.readouterr().out
    assert ak.__version__ == importlib.metadata.version("arraykit")
    assert ak.__version__ in printed
    assert _dispatch.build in printed
    assert "openmp" in printed.lower()
