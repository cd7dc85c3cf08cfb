"""Every example in the docstrings, the manual and the README runs and prints what it shows."""

import doctest
import re

import numpy as np
import pytest
from isolation import TESTS, run_python
from test_numpy_suite import INTENDED_DIFFERENCES

import arraykit as ak
from arraykit._kernels import team

PROJECT = TESTS.parent
PUBLIC = [
    *[
        getattr(ak, name)
        for name in ak.__all__
        if name not in ("__version__", "tree", "pow", "concat")
    ],
    *[getattr(ak.tree, name) for name in ak.tree.__all__],
    *[ak.Accumulator.add, ak.Accumulator.sum, ak.Accumulator.mean, ak.tree.Layout.unpack],
]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
SECTIONS = {
    f"{page.stem}: {section.splitlines()[0].strip('# ')}": section.replace("```", "")
    for page in PAGES
    for section in page.read_text().split("\n## ")
    if ">>>" in section
}


def run_examples(text):
    examples = doctest.DocTestParser().get_doctest(text, {"ak": ak, "np": np}, "example", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted
    assert not failed


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__qualname__)
def test_each_docstring_has_an_example_that_runs(public):
    run_examples(public.__doc__)
    team.request_for_process(0)  # undo the example of `set_num_threads`


@pytest.mark.parametrize("section", SECTIONS.values(), ids=SECTIONS)
def test_the_manual(section, tmp_path, monkeypatch):
    for library in re.findall(r">>> import (torch|xarray|dask)", section):
        pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    run_examples(section)


def test_the_tour_prints_its_timings():
    assert len(re.findall(r"\d ms", run_python(str(PROJECT / "examples" / "tour.py")))) == 10


def test_the_manual_names_each_difference_from_numpys_tests():
    page = (PROJECT / "docs" / "differences-from-numpy.md").read_text()
    assert set(re.findall(r"Test\w+\.test_\w+", page)) == set(INTENDED_DIFFERENCES)
