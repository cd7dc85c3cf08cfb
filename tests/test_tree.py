"""Sums, means and stacks of trees."""

import tracemalloc
from collections import OrderedDict, defaultdict, namedtuple
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest
from awkward import FLOATS, INTEGERS, each_dtype, lay_out, layouts_of, sample
from checks import assert_same, refused
from oracles import float_sum

import arraykit as ak

Pair = namedtuple("Pair", "left right")
listed_and_streamed = pytest.mark.parametrize("given", [list, iter])
each_function = pytest.mark.parametrize("function", [ak.tree.add_n, ak.tree.mean_n, ak.tree.stack])


def state(seed):
    return {
        "conv": {"weight": sample((8, 3, 3), "f4", seed), "bias": sample(8, "f2", seed)},
        "layers": [sample(70_001, "f8", seed), (sample((), "f4", seed), "relu", None)],
        "steps": np.int64(10 * seed),
    }


@listed_and_streamed
@each_dtype(FLOATS)
def test_leaves_have_the_bits_of_the_flat_functions(dtype, given):
    weights = [3, 0.25, -1, 7]
    for layout in layouts_of(dtype):
        leaves = [lay_out(sample((9, 31), dtype, seed), layout) for seed in range(4)]
        trees = [{"a": [leaf]} for leaf in leaves]
        assert_same(ak.tree.add_n(given(trees))["a"][0], float_sum(leaves, dtype))
        mean = ak.tree.mean_n(given(trees), weights=weights)["a"][0]
        assert_same(mean, float_sum(leaves, dtype, weights, mean=True))
        assert_same(ak.tree.stack(given(trees), axis=-1)["a"][0], np.stack(leaves, -1))


@listed_and_streamed
@each_function
def test_the_result_has_the_first_trees_containers_and_order(function, given):
    first = OrderedDict(
        z=Pair(1.0, [2.0]), a=defaultdict(list, k=(3.0,)), m=MappingProxyType({"q": 4.0}), e={}
    )
    first.note = "kept"
    second = {"e": {}, "m": {"q": 4.0}, "a": {"k": [3.0]}, "z": (1.0, [2.0])}
    result = function(given([first, second]))
    assert type(result) is OrderedDict
    assert (list(result), result.note) == (["z", "a", "m", "e"], "kept")
    assert [type(value) for value in result.values()] == [type(v) for v in first.values()]
    assert (type(result["z"].right), type(result["a"]["k"])) == (list, tuple)
    assert result["a"].default_factory is list
    assert first["z"].left == 1.0


@listed_and_streamed
@each_dtype(INTEGERS)
def test_integer_leaves_keep_their_dtype_and_round_to_even(dtype, given):
    trees = [{"n": np.array([3, 2, 1], dtype)}, {"n": np.array([5, 3, 2], dtype)}]
    assert_same(ak.tree.mean_n(given(trees))["n"], np.array([4, 2, 2], dtype))
    assert_same(ak.tree.add_n(given(trees), weights=[1, 0.5])["n"], np.array([6, 4, 2], dtype))


@listed_and_streamed
def test_scalars_become_zero_dimensional_arrays(given):
    mean = ak.tree.mean_n(given([{"n": np.int64(3), "x": 1.0}, {"n": np.int64(5), "x": 2}]))
    assert {type(leaf) for leaf in mean.values()} == {np.ndarray}
    assert_same(mean["n"], np.int64(4))
    assert_same(mean["x"], 1.5)


@listed_and_streamed
def test_bools_are_counted_or_take_the_majority(given):
    trees = [[np.array(row, bool)] for row in ([1, 1, 0], [1, 0, 0], [1, 1, 1])]
    assert_same(ak.tree.add_n(given(trees))[0], [3, 2, 1])
    assert_same(ak.tree.mean_n(given(trees))[0], [True, True, False])
    assert_same(ak.tree.mean_n(given(trees), weights=[1, 1, 5])[0], [True, True, True])


@listed_and_streamed
def test_differing_dtypes_promote(given):
    trees = [[np.float16([1]), np.int8([100])], [np.float32([2]), np.uint8([200])]]
    total = ak.tree.add_n(given(trees))
    assert_same(total[0], np.float32([3]))
    assert_same(total[1], np.int16([300]))


@listed_and_streamed
@each_function
@pytest.mark.parametrize(
    ("change", "error", "path"),
    [
        (lambda tree: tree["conv"].pop("bias"), ValueError, "['conv']['bias']"),
        (lambda tree: tree["conv"].update(extra=1), ValueError, "['conv']['extra']"),
        (lambda tree: tree["layers"].append(1), ValueError, "['layers']"),
        (lambda tree: tree["conv"].update(bias=np.ones(1)), ValueError, "['conv']['bias']"),
        (lambda tree: tree["conv"].update(bias=1.0), ValueError, "['conv']['bias']"),
        (lambda tree: tree["conv"].update(bias=None), ValueError, "['conv']['bias']"),
        (lambda tree: tree.update(conv=np.ones(2)), ValueError, "['conv']"),
        (lambda tree: tree["layers"].__setitem__(1, (1, "tanh", None)), ValueError, "[1][1]"),
        (lambda tree: tree.update(steps=np.ma.array(1)), TypeError, "['steps']"),
    ],
)
def test_a_mismatch_names_the_path_and_changes_nothing(function, given, change, error, path):
    trees = [state(seed) for seed in range(3)]
    change(trees[2])
    words = [path, "operand 2"] if error is ValueError else [path]
    with refused(error, *words, keeping=[tree["layers"][0] for tree in trees]):
        function(given(trees))


@listed_and_streamed
def test_bad_weights_and_overflow_are_refused(given):
    with refused(ValueError, "operand 1"):
        ak.tree.mean_n(given([state(0), state(1)]), weights=[1])
    with refused(ZeroDivisionError):
        ak.tree.mean_n(given([state(0), state(1)]), weights=[1, -1])
    with refused(OverflowError, "['n']", "uint8"):
        ak.tree.add_n(given([{"n": np.uint8(200)}] * 2))
    with refused(ValueError, "['seed']", "2**53"):
        ak.tree.mean_n(given([{"seed": np.int64(2**60 + 1)}] * 2))


@each_function
def test_what_is_not_a_collection_of_trees_is_refused(function):
    for trees in [state(0), "trees", {1, 2}]:
        with refused(TypeError, "trees"):
            function(trees)
    for trees in [[], iter([])]:
        with refused(ValueError):
            function(trees)


@each_function
def test_cycles_and_deep_nests_are_refused(function):
    cycle = []
    cycle.append({"self": cycle})
    deepest = 1.0
    for _ in range(100):
        deepest = [deepest]
    assert isinstance(function([deepest]), list)
    for tree in (cycle, [deepest]):
        with refused(ValueError, "100"):
            function([tree])


@each_function
def test_a_reader_may_reuse_its_buffers(function):
    def reader():
        tree = {"w": np.empty(3)}
        for level in (1.0, 2.0, 6.0):
            tree["w"][:] = level
            yield tree

    expected = function([{"w": np.full(3, level)} for level in (1.0, 2.0, 6.0)])
    assert_same(function(reader())["w"], expected["w"])


def test_a_stream_of_trees_holds_the_totals_and_one_tree():
    size = 100_000
    trees = ({"a": np.ones(size, "f4"), "b": np.ones(size, "f4")} for _ in range(50))
    tracemalloc.start()
    ak.tree.mean_n(trees)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * size * (8 + 4) * 1.05


class Named(dict):
    def __init__(self, name="", **items):
        super().__init__(**items)
        self.name = name


class Point(tuple):
    def __new__(cls, x, y=None):
        return super().__new__(cls, (x, y))


def test_containers_with_constructors_of_their_own_keep_their_items():
    total = ak.tree.add_n([Named("model", w=Point(1, 2))] * 2)
    assert (type(total), type(total["w"])) == (Named, Point)
    assert total == {"w": (2, 4)}


def test_npz_files_give_a_dict(tmp_path):
    np.savez(tmp_path / "state.npz", w=np.array([1.0, 2.0]))
    with np.load(tmp_path / "state.npz") as stored:
        total = ak.tree.add_n([stored, stored])
    assert type(total) is dict
    assert_same(total["w"], np.array([2.0, 4.0]))


def test_named_tuples_must_have_the_same_fields():
    with refused(ValueError, "operand 1", "fields"):
        ak.tree.add_n([Pair(1, 2), namedtuple("Swapped", "right left")(2, 1)])


def test_arrays_in_other_objects_are_refused_by_their_path():
    with refused(ValueError, "['hidden']", "SimpleNamespace"):
        ak.tree.add_n([{"hidden": SimpleNamespace(w=np.ones(2))} for _ in range(2)])


def test_an_overflow_gives_advice_that_a_tree_can_follow():
    with refused(OverflowError, "['n']", "give the leaf a wider"):
        ak.tree.add_n([{"n": np.uint8(200)}] * 2)
