"""Operands that arrive over time: iterators and Accumulator."""

import copy
import pickle
import warnings

import numpy as np
import pytest
from awkward import (
    THREADED,
    each_dtype,
    f4,
    f8,
    i1,
    i8,
    lay_out,
    layouts_of,
    sample,
    samples,
    through_one_buffer,
    u1,
    u8,
)
from checks import assert_fresh, assert_same, refused

import arraykit as ak


def accumulated(arrays, weights=None):
    accumulator = ak.Accumulator()
    for index, array in enumerate(arrays):
        accumulator.add(array, None if weights is None else weights[index])
    return accumulator


@each_dtype()
@pytest.mark.parametrize("weights", [None, [0.3, -1.1, 7, 1e-3]], ids=["plain", "weighted"])
def test_list_generator_and_accumulator_give_the_same_bits(dtype, weights):
    cases = [((67, 5), layout) for layout in layouts_of(dtype)] + [(THREADED // 3, "contiguous")]
    for shape, layout in cases:
        # Under 2**53, past which a list and a stream of integers may differ.
        headroom = 2**14 if dtype.itemsize == 8 else 8
        arrays = [lay_out(sample(shape, dtype, seed, headroom), layout) for seed in range(4)]
        accumulator = accumulated(through_one_buffer(arrays), weights)
        for function, read in [(ak.add_n, accumulator.sum), (ak.mean_n, accumulator.mean)]:
            expected = function(arrays, weights=weights)
            assert_fresh(function(through_one_buffer(arrays), weights=weights), expected)
            assert_fresh(read(), expected)


def test_an_error_in_a_generator_passes_through_and_leaves_out_alone():
    def failing_reader():
        yield f8([1, 2])
        raise OSError("disk")

    out = f8([7, 7])
    with refused(OSError, "disk", keeping=[out]):
        ak.add_n(failing_reader(), out=out)


def test_a_stream_may_yield_out_itself():
    out = f8([1, 2])
    assert ak.add_n(iter([f8([10, 10]), out, out]), out=out) is out
    assert_same(out, f8([12, 14]))


@each_dtype(["i8", "f4", "f8", "c16"])
def test_can_be_read_and_then_added_to(dtype):
    arrays = [sample(67, dtype, seed, headroom=2**14) for seed in range(5)]
    accumulator = ak.Accumulator()
    assert accumulator.count == 0
    for count, array in enumerate(arrays, 1):
        accumulator.add(array)
        assert accumulator.count == count
        for read, function in [(accumulator.sum, ak.add_n), (accumulator.mean, ak.mean_n)]:
            result = read()
            assert_same(result, function(arrays[:count]))
            result[...] = 0  # must not be the accumulator's own storage


def test_shape_and_dtype_grow_with_the_operands():
    accumulator = accumulated([i1(1), u1([1, 2])])
    assert_same(accumulator.sum(), np.int16([2, 3]))
    accumulator.add(f4([[0.5], [1.5]]))
    assert_same(accumulator.sum(), f4([[2.5, 3.5], [3.5, 4.5]]))
    accumulator.add(1j)
    assert_same(accumulator.sum(), np.complex64([[2.5, 3.5], [3.5, 4.5]]) + 1j)


def test_an_operand_without_a_weight_counts_once():
    accumulator = accumulated([i8([1]), i8([3]), i8([5])], [None, 2, None])
    assert_same(accumulator.sum(), f8([12]))
    assert_same(accumulator.mean(), f8([3]))
    assert accumulator.count == 3


def test_overflow_is_judged_when_the_sum_is_read():
    accumulator = accumulated([i1([100])] * 2)
    with refused(OverflowError, "int8"):
        accumulator.sum()
    assert_same(accumulator.sum(dtype="i8"), i8([200]))
    assert_same(accumulator.sum(overflow="wrap"), i1([-56]))
    accumulator.add(i1([-90]))
    assert_same(accumulator.sum(), i1([110]))


@each_dtype(["bool", "i1", "u1", "u2", "i4", "u4"])
def test_a_narrow_total_is_widened_each_time_it_overflows(dtype):
    operand = np.ones(70, dtype)
    if dtype != "bool":
        operand[[0, -1]] = np.iinfo(dtype).min, np.iinfo(dtype).max
    assert_fresh(ak.add_n(iter([operand] * 300), dtype="i8"), 300 * operand.astype("i8"))


@each_dtype(["i8", "f8", "c16"])
def test_a_streams_result_is_neither_an_operand_nor_an_accumulators_total(dtype):
    operand = sample(70, dtype)
    assert not np.shares_memory(ak.add_n(iter([operand])), operand)
    accumulator = accumulated([operand])
    accumulator.sum()[...] = 0
    assert_fresh(accumulator.sum(), operand)


def test_reading_into_out():
    accumulator = accumulated([u1([200, 1]), u1([100, 2])])
    wide, narrow = f4([0, 0]), u1([0, 0])
    assert accumulator.sum(out=wide) is wide
    assert accumulator.mean(out=narrow) is narrow
    assert_same(wide, f4([300, 3]))
    assert_same(narrow, u1([150, 2]))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))])
@pytest.mark.parametrize(
    ("arrays", "weights"),
    [
        (samples(4, 67, "f2"), [0.1, 0.2, 0.3, 0.4]),
        (samples(4, (3, 5), "c8"), None),
        ([u8([2**64 - 1]), u8([6]), i8([-(2**63)]), i8([-(2**63)])], None),
    ],
    ids=["weighted", "complex", "past-64-bits"],
)
def test_a_clone_carries_on_alone(arrays, weights, clone):
    original = accumulated(arrays[:2], weights)
    restored = clone(original)
    for index in (2, 3):
        restored.add(arrays[index], weights and weights[index])
    assert (original.count, restored.count) == (2, 4)
    assert_same(restored.sum(), ak.add_n(arrays, weights=weights))
    assert_same(restored.mean(), accumulated(arrays, weights).mean())
    assert_same(original.mean(), accumulated(arrays[:2], weights).mean())


@pytest.mark.parametrize(
    ("array", "weight", "error"),
    [
        (np.ones(4), 2.5, ValueError),
        (np.ones((2, 4), "c16"), None, ValueError),
        (np.array(["a", "b", "c"]), None, TypeError),
        (np.ma.ones(3), None, TypeError),
        (np.ones((2, 3)), 1j, TypeError),
        (np.ones((2, 3)), "2", TypeError),
    ],
)
def test_a_failed_add_changes_nothing(array, weight, error):
    accumulator = accumulated([i1([1, 2, 3]), i1([3, 4, 5])])
    with refused(error):
        accumulator.add(array, weight)
    assert accumulator.count == 2
    assert_same(accumulator.sum(), i1([4, 6, 8]))
    assert_same(accumulator.mean(), f8([2, 3, 4]))


@pytest.mark.parametrize("repeats", [1, 5000])
def test_an_add_that_fails_under_errstate_changes_nothing(repeats):
    array, step = np.tile(f8([[1, 1e308], [1, 0]]), repeats)
    accumulator = accumulated([array])
    for count in range(1, 5):
        with np.errstate(over="raise"), refused(FloatingPointError):
            accumulator.add(array)
        assert accumulator.count == count
        assert_same(accumulator.sum(), array + (count - 1) * step)
        accumulator.add(step)


def test_an_add_that_fails_under_a_new_warnings_filter_changes_nothing():
    array = f8([1, 1e308])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        accumulator = accumulated([array, f8([1, 0])])
        warnings.simplefilter("error")
        with refused(RuntimeWarning):
            accumulator.add(array)
    assert accumulator.count == 2
    assert_same(accumulator.sum(), f8([2, 1e308]))


@pytest.mark.parametrize("read", ["sum", "mean"])
def test_reading_before_any_add(read):
    with refused(ValueError):
        getattr(ak.Accumulator(), read)()


def test_the_mean_under_weights_that_add_up_to_zero():
    accumulator = accumulated([f8([3]), f8([1])], [1, -1])
    assert_same(accumulator.sum(), f8([2]))
    with refused(ZeroDivisionError):
        accumulator.mean()
