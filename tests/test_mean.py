"""Weighted sums, and means."""

from fractions import Fraction

import numpy as np
import pytest
from awkward import (
    INTEGERS,
    SHAPES,
    SIZES,
    each_dtype,
    f2,
    f4,
    f8,
    i1,
    i8,
    is_integral,
    lay_out,
    layouts_of,
    samples,
    u1,
)
from checks import assert_fresh, assert_same, refused
from oracles import float_sum

import arraykit as ak

WEIGHTS = [0.1, -2.7, 1 / 3, 5, 0.0]

listed_and_streamed = pytest.mark.parametrize("given", [list, iter])
sum_and_mean = pytest.mark.parametrize("function", [ak.add_n, ak.mean_n], ids=["sum", "mean"])
each_form = pytest.mark.parametrize(
    ("function", "weights"),
    [(ak.add_n, WEIGHTS), (ak.mean_n, WEIGHTS), (ak.mean_n, None)],
    ids=["weighted-sum", "weighted-mean", "mean"],
)


def expected_of(function, arrays, weights):
    dtype = "f8" if is_integral(arrays[0].dtype) else arrays[0].dtype
    return float_sum(arrays, dtype, weights, mean=function is ak.mean_n)


@each_form
@each_dtype()
def test_sizes(dtype, function, weights):
    sizes = [size for size in SIZES if size < 2**18 - 1]
    whole = samples(5, max(sizes), dtype)
    expected = expected_of(function, whole, weights)
    for size in sizes:
        assert_fresh(function([array[:size] for array in whole], weights=weights), expected[:size])


@each_form
@each_dtype()
def test_operands_of_differing_layouts(dtype, function, weights):
    layouts = layouts_of(dtype)
    for turn, shape in enumerate(SHAPES):
        arrays = samples(5, shape, dtype)
        awkward = [lay_out(a, layouts[(turn + i) % len(layouts)]) for i, a in enumerate(arrays)]
        assert_fresh(function(awkward, weights=weights), expected_of(function, arrays, weights))


@sum_and_mean
@each_dtype(["u1", "f4", "f8"])
def test_each_weight_stays_with_its_operand(dtype, function):
    for count in [*range(1, 19), 33, 65]:
        arrays, weights = samples(count, 67, dtype), np.linspace(0.1, 3.3, count)
        assert_same(function(arrays, weights=weights), expected_of(function, arrays, weights))


@each_dtype(["u2", "f2", "f4", "f8"])
def test_each_product_is_rounded_before_it_is_added(dtype):
    arrays = samples(6, 1000, dtype)
    weights = [3.0, 2.0**24 - 1, 2.0**30 - 1, 2.0**42 - 1, 2.0**-1060, 2.0**-1070]
    for chosen in (weights, weights[::-1], weights[-2:] * 3):
        assert_same(ak.add_n(arrays, weights=chosen, dtype="f8"), float_sum(arrays, "f8", chosen))


@each_dtype(["?", "u1", "i1", "u2", "i2"])
def test_means_of_many_narrow_integers(dtype):
    for count in (2, 8, 9, 16, 40):
        arrays = [
            lay_out(a, "strided" if i % 3 else "padded")
            for i, a in enumerate(samples(count, 5000, dtype))
        ]
        assert_same(ak.mean_n(arrays, dtype="f4"), float_sum(arrays, "f4", mean=True))


def test_the_weights_of_skipped_operands_are_skipped_too():
    total = ak.add_n([f8([1]), f8([]), f8([10])], weights=[2, 100, 3], skip_empty=True)
    assert_same(total, f8([32]))


@listed_and_streamed
@pytest.mark.parametrize(
    ("arrays", "weights", "expected"),
    [
        ([f2([2])] * 2, i8([50000, 50000]), f2([2])),
        ([f2([2])] * 2, i1([100, 100]), f2([2])),
        ([f2([2])] * 2, f2([60000, 60000]), f2([2])),
        ([f4([1]), f4([3])], (1e300, 1e300), f4([2])),
        ([f4([1]), f4([3])], [-1, -3], f4([2.5])),
        ([f2([60000])] * 3, None, f2([60000])),
        ([u1([255]), u1([254])], None, f8([254.5])),
        ([np.array([True]), np.array([False])], None, f8([0.5])),
        ([f8([[1], [3]]), f8([1, 5])], None, f8([[1, 3], [2, 4]])),
        ([f8([1])] * 49, None, f8([1])),  # 49 * (1 / 49) is not 1
        ([f8([-0.0])] * 2, [1, 2], f8([-0.0])),
    ],
)
def test_known_means(arrays, weights, expected, given):
    assert_fresh(ak.mean_n(given(arrays), weights=weights), expected)


@sum_and_mean
@pytest.mark.parametrize("weights", [[np.nan, 1], [np.inf, 1], [0, 1]], ids=str)
def test_non_finite_values_propagate(weights, function):
    arrays = [f8([0, 1, -1, np.inf, np.nan]), np.ones(5)]
    with np.errstate(invalid="ignore"):
        assert_same(function(arrays, weights=weights), expected_of(function, arrays, weights))


@listed_and_streamed
class TestIntegerResults:
    @each_dtype(INTEGERS)
    def test_ties_go_to_even(self, dtype, given):
        values = np.arange(-100 if dtype.kind == "i" else 0, 100).astype(dtype)
        expected = np.array([round(Fraction(2 * int(v) + 1, 2)) for v in values], dtype)
        arrays = [values, values + 1]
        assert_same(ak.mean_n(given(arrays), dtype=dtype), expected)
        assert_same(ak.add_n(given(arrays), weights=[0.5, 0.5], dtype=dtype), expected)

    def test_the_rounded_value_is_what_has_to_fit(self, given):
        assert_same(ak.add_n(given([u1([255])]), weights=[1.001], dtype="u1"), u1([255]))
        assert_same(ak.add_n(given([u1([1])]), weights=[-0.4], dtype="u1"), u1([0]))

    @pytest.mark.parametrize("weight", [1.002, -0.01])
    def test_overflow(self, weight, given):
        array = u1([10, 255])
        with refused(OverflowError, "uint8", keeping=[array]):
            ak.add_n(given([array]), weights=[weight], out=array)

    def test_wrap(self, given):
        total = ak.add_n(given([i1([100, -100])]), weights=[3], dtype="u1", overflow="wrap")
        assert_same(total, u1([44, 212]))

    @sum_and_mean
    @pytest.mark.parametrize("sign", [1, -1])
    def test_float64_is_too_coarse_from_2_to_the_53(self, sign, function, given):
        fine, coarse = i8([sign * (2**53 - 1)]), i8([3, sign * 2**53])
        assert_same(function(given([fine]), weights=[1], dtype="i8"), fine)
        with refused(ValueError, keeping=[coarse]):
            function(given([coarse]), weights=[1], out=coarse)

    @sum_and_mean
    def test_floating_operands_are_refused(self, function, given):
        with refused(TypeError):
            function(given([f8([1])]), weights=[1], dtype="i8")


@listed_and_streamed
class TestRefusals:
    @sum_and_mean
    @pytest.mark.parametrize("weights", [[], [1], [1, 2, 3]], ids=str)
    def test_a_wrong_number_of_weights(self, weights, function, given):
        arrays = samples(2, 5, "f8")
        with refused(ValueError, "weight", keeping=arrays):
            function(given(arrays), weights=weights, out=arrays[0])

    @sum_and_mean
    @pytest.mark.parametrize(
        "weights", [[1j, 1], ["1", "2"], {0: 1, 1: 2}, {1, 2}, "12", np.ma.array([1, 2])], ids=repr
    )
    def test_weights_that_are_not_a_run_of_real_numbers(self, weights, function, given):
        with refused(TypeError):
            function(given(samples(2, 5, "f8")), weights=weights)

    @pytest.mark.parametrize("weights", [[0, 0], [1.5, -1.5]], ids=str)
    def test_weights_that_add_up_to_zero(self, weights, given):
        arrays = samples(2, 5, "f8")
        with refused(ZeroDivisionError, keeping=arrays):
            ak.mean_n(given(arrays), weights=weights, out=arrays[0])

    def test_the_mean_of_nothing(self, given):
        with refused(ValueError):
            ak.mean_n(given([]))

    def test_forbidden_broadcasting(self, given):
        with refused(ValueError):
            ak.mean_n(given([np.ones(3), np.ones(1)]), broadcast=False)


@listed_and_streamed
def test_a_real_operand_is_weighed_as_a_real_number(given):
    total = ak.add_n(given([f8([1]), np.array([1j])]), weights=[np.inf, 1])
    assert_same(total, np.array([complex(np.inf, 1)]))
    total = ak.add_n(given([f8([1]), np.array([1 + 0j])]), weights=[-1, -1])
    assert_same(total, np.array([complex(-2, 0)]))


def test_integers_too_large_for_a_float_are_named():
    with refused(OverflowError, "weight 1"):
        ak.add_n([1.0, 2.0], weights=[1, 10**400])
    with refused(OverflowError, "operand 1"):
        ak.add_n([1.0, 10**400])
