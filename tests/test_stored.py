"""Pickles: the stored state is plain data, and every format ever released still opens."""

import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from checks import assert_same, refused

import arraykit as ak

STORED = Path(__file__).parent / "stored"


def test_version_1_accumulators_open_and_go_on():
    weighted, exact = pickle.loads((STORED / "accumulators-1.pickle").read_bytes())
    weighted.add(np.float32([5, 6]), weight=1)
    assert weighted.count == 2
    assert_same(weighted.mean(), np.float32([2, 3]))
    exact.add(np.int64([-(2**62)]))
    assert_same(exact.sum(), np.int64([2**62]))


def test_a_version_1_layout_opens():
    layout = pickle.loads((STORED / "layout-1.pickle").read_bytes())
    tree = layout.unpack(np.float32([1, 2, 3, 4, 7]))
    assert_same(tree["w"], np.float32([[1, 2], [3, 4]]))
    assert_same(tree["rest"][0], np.int64(7))
    assert tree["rest"][1] == "relu"


def objects():
    accumulator = ak.Accumulator()
    accumulator.add([1, 2])
    return [accumulator, ak.tree.pack({"a": [1.0]})[1]]


@pytest.mark.parametrize("stored", objects(), ids=["Accumulator", "Layout"])
def test_a_pickle_names_no_private_module(stored):
    words = [word for _, word, _ in pickletools.genops(pickle.dumps(stored)) if type(word) is str]
    assert {word for word in words if "arraykit" in word} <= {"arraykit", "arraykit.tree"}


@pytest.mark.parametrize("stored", objects(), ids=["Accumulator", "Layout"])
def test_a_later_format_is_refused(stored):
    with refused(ValueError, "version 2", "upgrade"):
        stored.__setstate__(stored.__getstate__() | {"version": 2})


def test_functions_pickle_by_name():
    assert pickle.loads(pickle.dumps([ak.add_n, ak.pow])) == [ak.add_n, ak.power]
