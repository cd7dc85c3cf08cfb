"""Trees as vectors."""

import pickle
import tracemalloc

import numpy as np
import pytest
from awkward import BFLOAT16, DTYPES, each_dtype, lay_out, layouts_of, sample
from checks import assert_same, refused

import arraykit as ak


@each_dtype()
def test_leaves_are_joined_in_c_order_and_come_back_as_views(dtype):
    shapes = [(), (0, 2), (5, 7), (3,), (70, 3, 41)]
    for layout in layouts_of(dtype):
        leaves = [sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]
        given = [lay_out(leaf, layout) if leaf.ndim else leaf for leaf in leaves]
        flat, plan = ak.tree.pack({"name": "net", "leaves": given})
        assert_same(flat, np.concatenate([leaf.ravel() for leaf in leaves]))
        restored = plan.unpack(flat)
        assert restored["name"] == "net"
        for leaf, view in zip(leaves, restored["leaves"], strict=True):
            assert_same(view, leaf)
            assert view.base is flat


def test_every_dtype_comes_back_from_one_vector():
    tree = [np.array([0, 1, 1], dtype) for dtype in DTYPES]
    flat, layout = ak.tree.pack(tree)
    assert flat.dtype == np.complex128
    for leaf, restored in zip(tree, pickle.loads(pickle.dumps(layout)).unpack(flat), strict=True):
        assert_same(restored, leaf)


@pytest.mark.parametrize(
    ("dtypes", "expected"),
    [
        (["f2", "i8"], "f2"),
        (["f2", BFLOAT16, "?"], "f4"),
        (["u1", "i1"], "i2"),
        (["u8", "i1"], "i8"),
        ([], "f8"),
    ],
)
def test_the_default_dtype_is_the_floating_leaves(dtypes, expected):
    assert ak.tree.pack([np.ones(2, dtype) for dtype in dtypes])[0].dtype == expected


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(
    ("dtype", "held", "lost"),
    [
        ("f4", 2**24, 2**24 + 1),
        ("f8", 2**60, 2**63 - 1),
        ("f2", -2048, 70_000),
        (BFLOAT16, 256, 257),
        ("u1", 255, -1),
    ],
)
def test_an_integer_must_be_held_exactly(dtype, held, lost, size):
    flat, layout = ak.tree.pack({"n": np.full(size, held)}, dtype=dtype)
    assert_same(layout.unpack(flat)["n"], np.full(size, held))
    out = np.zeros(size, dtype)
    with refused(ValueError, "['n']", np.dtype(dtype).name, keeping=[out]):
        ak.tree.pack({"n": np.full(size, lost)}, out=out)


@pytest.mark.parametrize("size", [1, 2])
def test_unpacking_rounds_to_nearest_and_refuses_what_does_not_fit(size):
    _, layout = ak.tree.pack({"n": np.zeros(size, "u1"), "on": np.zeros(size, bool)}, dtype="f4")
    for value, count, on in [(2.5, 2, True), (0.51, 1, True), (-0.4, 0, False)]:
        tree = layout.unpack(np.full(2 * size, value, "f4"))
        assert_same(tree["n"], np.full(size, count, "u1"))
        assert_same(tree["on"], np.full(size, on))
    with refused(OverflowError, "['n']", "uint8"):
        layout.unpack(np.full(2 * size, 255.5))
    with refused(ValueError, "['n']", "nan"):
        layout.unpack(np.full(2 * size, np.nan))
    with refused(ValueError, f"({2 * size},)"):
        layout.unpack(np.zeros(5))


def test_out_may_be_the_vector_that_the_leaves_view():
    flat, layout = ak.tree.pack([np.arange(2.0), np.arange(2.0, 5.0)])
    assert ak.tree.pack(layout.unpack(flat)[::-1], out=flat)[0] is flat
    assert_same(flat, [2.0, 3, 4, 0, 1])


def test_what_a_vector_cannot_hold_is_refused():
    with refused(TypeError, "['label']"):
        ak.tree.pack({"label": np.array(["a"])})
    with refused(TypeError, "float"):
        ak.tree.pack([np.ones(2)], dtype="i8")


def test_imaginary_parts_are_not_dropped():
    flat, layout = ak.tree.pack({"z": np.array([1j]), "x": np.array([2.0])})
    assert_same(layout.unpack(flat)["x"], np.array([2.0]))
    with refused(ValueError, "['x']", "imaginary"):
        layout.unpack(flat + 1j)


def test_integer_leaves_are_not_converted_whole():
    tree = {"levels": np.ones(4_000_000, "i1"), "scale": np.ones(1, "f2")}
    tracemalloc.start()
    flat, layout = ak.tree.pack(tree)
    levels = layout.unpack(flat)["levels"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_same(levels, tree["levels"])
    assert peak < flat.nbytes + levels.nbytes + 1_000_000
