"""add_n without weights."""

import itertools

import numpy as np
import pytest
from awkward import (
    BFLOAT16,
    COMPLEXES,
    FLOATS,
    INTEGERS,
    NUMPY_DTYPES,
    SHAPES,
    SIZES,
    THREADED,
    bf16,
    blank,
    each_dtype,
    each_dtype_and_layout,
    every_value,
    f2,
    f4,
    f8,
    i1,
    i8,
    is_integral,
    lay_out,
    sample,
    samples,
    u1,
    u8,
)
from checks import assert_fresh, assert_same, refused
from oracles import float_sum, integer_sum, plain_sum, round_once, wrapped

import arraykit as ak

listed_and_streamed = pytest.mark.parametrize("given", [list, iter])


@each_dtype()
def test_sizes(dtype):
    whole = samples(3, max(SIZES), dtype)
    expected = plain_sum(whole)
    for size in SIZES:
        assert_fresh(ak.add_n([array[:size] for array in whole]), expected[:size])


@each_dtype_and_layout
def test_layouts(dtype, layout):
    for shape in SHAPES:
        arrays = samples(3, shape, dtype)
        expected = plain_sum(arrays)
        awkward = [lay_out(array, layout) for array in arrays]
        assert_fresh(ak.add_n(awkward), expected)
        out = blank(shape, expected.dtype, layout)
        assert ak.add_n([arrays[0], awkward[1], arrays[2]], out=out) is out
        assert_same(out, expected)


@each_dtype()
def test_operand_counts(dtype):
    for count in [*range(1, 19), 31, 32, 33, 63, 64, 65, 127]:
        arrays = [sample(131, dtype, seed, headroom=128) for seed in range(count)]
        assert_fresh(ak.add_n(arrays), plain_sum(arrays))


@listed_and_streamed
@each_dtype(NUMPY_DTYPES, "first")
def test_mixed_dtypes(first, given):
    for second in NUMPY_DTYPES:
        # Integers past 2**53 may be rounded at another point in a stream.
        arrays = [sample(131, d, headroom=2**12 if d.itemsize == 8 else 8) for d in (first, second)]
        assert_fresh(ak.add_n(given(arrays)), plain_sum(arrays))


@listed_and_streamed
def test_all_operands_are_promoted_at_once(given):
    for arrays in itertools.permutations([i1([1]), u1([2]), f2([3])]):
        assert_same(ak.add_n(given(arrays)), np.array([6], np.result_type(*arrays)))


@listed_and_streamed
@pytest.mark.parametrize(
    ("arrays", "expected"),
    [
        ([f2([1, 1])] + [f2([2**-11] * 2)] * 7, f2([1.00390625] * 2)),
        ([bf16([1])] * 300, bf16([300])),
        ([bf16([1]), f4([2**-20])], f4([1 + 2**-20])),
        ([f2([60000]), f2([60000]), f2([-60000])], f2([60000])),
        ([f4([3e38]), f4([3e38]), f4([-3e38])], f4([3e38])),
        ([f4([2**24]), f4([1]), f4([1])], f4([2**24 + 2])),
        ([f8([1e16]), f8([1]), f8([-1e16]), f8([1])], f8([1])),
        ([f4([-0.1]), 0.1], f4([0.1 - float(f4(0.1))])),
        ([f2([-60000]), 70000], f2([10000])),
        ([f4([1]), np.float64(1)], f8([2])),
        ([f4([1]), 1j], np.complex64([1 + 1j])),
        ([i1([1]), 0.5], f8([1.5])),
        ([-100, u1([200])], u1([100])),
        ([i1([-100]), 200], i1([100])),
        ([u8([2**63]), i8([-1])], i8([2**63 - 1])),
        ([i8([2**53]), i8([1])], i8([2**53 + 1])),
        ([np.array([True, False])] * 300, i8([300, 0])),
        ([u1([2, 255, 0]).view(bool)] * 2, i8([2, 2, 0])),
    ],
)
def test_known_sums(arrays, expected, given):
    assert_fresh(ak.add_n(given(arrays)), expected)


@listed_and_streamed
@each_dtype(FLOATS + COMPLEXES)
def test_signed_zeros_and_non_finite_values(dtype, given):
    values = [0.0, -0.0, 1.0, np.inf, -np.inf, np.nan]
    columns = f8(list(itertools.product(values, repeat=3))).T.astype(dtype, order="C")
    for count in (1, 2, 3):
        arrays = list(columns[:count])
        with np.errstate(invalid="ignore"):
            assert_same(ak.add_n(given(arrays)), float_sum(arrays, dtype))


@each_dtype(["f2", BFLOAT16])
def test_every_16_bit_float_is_read_and_written_exactly(dtype):
    values = every_value(dtype)
    assert_same(ak.add_n([values], dtype="f8"), values.astype("f8"))
    assert_same(ak.add_n([values.astype("f8")], dtype=dtype), values)


@each_dtype(["f2", BFLOAT16])
def test_totals_beside_every_tie_are_rounded_once(dtype):
    grid = every_value(dtype).astype("f8")
    grid = np.unique(grid[np.isfinite(grid)])
    ties = (grid[:-1] + grid[1:]) / 2
    for nudge in (-(2.0**-40), 0.0, 2.0**-40):
        total = ak.add_n([ties, ties * nudge], dtype=dtype)
        assert_same(total, round_once(ties + ties * nudge, dtype))


@np.errstate(all="ignore")
@each_dtype(["f4", "c8"])
def test_two_operands_of_any_bits_add_as_in_float64(dtype):
    patterns = np.random.default_rng(0).integers(2**32, size=(2, 100_002), dtype="u4")
    a, b = patterns.view(dtype)
    assert_same(ak.add_n([a, b]), (a.astype(np.result_type(a, "f8")) + b).astype(dtype))


@each_dtype(["i4", "u8", "f2", "f4", "f8"])
@each_dtype(["f4", "f8", "c8", "c16"], "result")
def test_floating_result_dtype_comes_from_dtype_or_out(dtype, result):
    arrays = samples(3, 131, dtype)
    expected = float_sum(arrays, result)
    assert_fresh(ak.add_n(arrays, dtype=result), expected)
    assert_same(ak.add_n(arrays, out=np.empty(131, result)), expected)


@listed_and_streamed
@each_dtype(INTEGERS)
class TestIntegers:
    def test_the_limits_themselves_fit(self, dtype, given):
        info = np.iinfo(dtype)
        arrays = [np.array([info.max - 1, info.min], dtype), np.array([1, 0], dtype)]
        assert_same(ak.add_n(given(arrays)), np.array([info.max, info.min], dtype))

    def test_only_the_total_has_to_fit(self, dtype, given):
        top = np.full(67, np.iinfo(dtype).max, dtype)
        half = int(top[0]) // 2
        arrays = [top] * 5 + [i8(-half)] * 8 + [i8(-4)]
        assert_same(ak.add_n(given(arrays), dtype=dtype), top)

    def test_one_overflow_anywhere_is_refused_and_loses_nothing(self, dtype, given):
        info = np.iinfo(dtype)
        edges = [(info.max, 1), (info.min, -1)] if info.min else [(info.max, 1)]
        for size, (edge, push) in itertools.product([1, 67, THREADED], edges):
            for position in {0, size // 2, size - 1}:
                first, second = np.ones((2, size), dtype)
                first[position], second[position] = edge, push
                with refused(OverflowError, dtype.name, "dtype=", "wrap", keeping=[first, second]):
                    ak.add_n(given([first, second]), out=first)

    def test_wrap_gives_the_total_modulo_the_width(self, dtype, given):
        arrays = [sample(131, dtype, seed, headroom=1) for seed in range(5)]
        for result in INTEGERS:
            total = ak.add_n(given(arrays), dtype=result, overflow="wrap")
            assert_same(total, wrapped(integer_sum(arrays), result))


@listed_and_streamed
@pytest.mark.parametrize(
    ("arrays", "dtype"),
    [
        ([u1([200]), u1([200])], None),
        ([u1([1]), -2], None),
        ([u1([1]), 300], None),
        ([i8([1]), 2**64], None),
        ([u8([2**63]), i8([0])], None),
        ([u8([2**63])] * 2, None),
        ([i8([-(2**63)])] * 4, None),
        ([i8([-1])], "u8"),
        ([np.array([True])] * 128, "i1"),
    ],
)
def test_totals_that_do_not_fit(arrays, dtype, given):
    with refused(OverflowError):
        ak.add_n(given(arrays), dtype=dtype)


@each_dtype(["u1", "i1", "u2", "i2"])
def test_a_wider_dtype_holds_the_sum_of_very_many_extremes(dtype):
    extremes = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    for count in (2, 9, 2**15 - 1, 2**15, 2**15 + 1, 70_000):
        expected = extremes.astype("i8") * count
        assert_same(ak.add_n([extremes] * count, dtype="i8"), expected)
        assert_same(ak.add_n([extremes] * count, dtype="f8"), expected.astype("f8"))


def test_a_wider_dtype_is_a_way_out_of_overflow():
    assert_same(ak.add_n([u1([200]), u1([200])], dtype="u2"), np.uint16([400]))


@listed_and_streamed
@each_dtype(["i2", "f4", "c16"])
@pytest.mark.parametrize(
    "shapes",
    [
        [(), (5,), (4, 1), (3, 1, 1)],
        [(50_021, 3), (3,), (50_021, 1)],
        [(1, 311), (433, 1)],
        [(0, 3), (1, 3)],
        [(1,) * 30 + (2, 1), (3,)],
    ],
    ids=str,
)
def test_broadcasting(shapes, dtype, given):
    arrays = [sample(shape, dtype, seed) for seed, shape in enumerate(shapes)]
    assert_fresh(ak.add_n(given(arrays)), plain_sum(arrays))
    stretched = np.broadcast_arrays(*arrays)
    assert_fresh(ak.add_n(given(stretched), broadcast=False), plain_sum(arrays))


@listed_and_streamed
class TestShapes:
    def test_a_mismatch_names_the_operand_and_both_shapes(self, given):
        arrays = [np.ones(5)] * 7 + [np.ones(4)]
        with refused(ValueError, "7", "(4,)", "(5,)", keeping=arrays):
            ak.add_n(given(arrays), out=arrays[0])

    def test_an_empty_operand_hides_no_mismatch(self, given):
        with refused(ValueError):
            ak.add_n(given([np.ones((0, 3)), np.ones((2, 3))]))

    @pytest.mark.parametrize("shape", [(), (3,), (1, 3)])
    def test_broadcasting_can_be_forbidden(self, shape, given):
        with refused(ValueError, "(2, 3)"):
            ak.add_n(given([np.ones((2, 3)), np.ones(shape)]), broadcast=False)

    def test_empty_operands_can_be_skipped(self, given):
        arrays = [np.ones((0, 3)), np.ones((2, 3)), np.ones(0), np.ones((2, 3))]
        total = ak.add_n(given(arrays), skip_empty=True, broadcast=False)
        assert_same(total, np.full((2, 3), 2.0))

    def test_skipping_every_operand_gives_an_empty_result(self, given):
        empty = np.ones((0, 3), "f4")
        assert_same(ak.add_n(given([empty, empty]), skip_empty=True), empty)

    def test_no_operands(self, given):
        with refused(ValueError):
            ak.add_n(given([]))

    def test_one_operand_is_copied(self, given):
        array = sample(5, "f8")
        total = ak.add_n(given([array]))
        assert_fresh(total, array)
        assert not np.shares_memory(total, array)


@each_dtype(["u1", "i2", "i8", "f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("count", [2, 9, 19])
def test_a_sum_into_any_of_its_operands_at_any_alignment(dtype, count):
    for size, start in itertools.product([65, 300, 2049, 40_001], [0, 1, 5]):
        arrays = [sample(start + size, dtype, seed, 32)[start:] for seed in range(count)]
        expected = plain_sum(arrays)
        for place in (0, count - 1):
            operands = arrays.copy()
            out = operands[place] = np.r_[arrays[0][:start], arrays[place]][start:]
            assert_same(ak.add_n(operands, out=out, overflow="wrap"), expected)


@pytest.mark.parametrize("size", [100, 40_001])
def test_runs_of_several_kinds_are_added_in_order(size):
    dtypes = ["f8", "f4", "f4", "u2", *["f2"] * 9, "f8", "i4", "f8", "f8"]
    arrays = [sample(size, dtype, seed) for seed, dtype in enumerate(dtypes)]
    weights = [1, 0.1, 0.25, *range(1, len(dtypes) - 2)]
    for count in range(2, len(arrays) + 1):
        expected = float_sum(arrays[:count], "f8", weights[:count], mean=True)
        assert_fresh(ak.mean_n(arrays[:count], weights=weights[:count]), expected)


@each_dtype(["u1", "i2", "f4", "f8", "c16"])
@pytest.mark.parametrize("rows", [2, 13, 4099])
def test_a_column_is_repeated_along_rows_of_any_width(dtype, rows):
    columns = sample((rows, 2), dtype)
    for width in [*range(2, 19), 63, 64, 65, 300]:
        matrix = sample((rows, width), dtype, width)
        for column in (columns[:, :1], columns[::-1, :1], columns[:, :1].copy()):
            assert_same(ak.add_n([matrix, column]), matrix + column)


def test_an_array_counts_as_its_rows():
    block = sample((5, 4, 3), "f4")
    assert_fresh(ak.add_n(block), plain_sum(list(block)))


@each_dtype()
def test_scalar_operands_give_a_scalar(dtype):
    array = sample((), dtype)
    total = ak.add_n([array, array[()]])
    assert isinstance(total, np.generic)
    assert_same(total, plain_sum([array, array]))
    mean = ak.mean_n([array, array[()]])
    assert isinstance(mean, np.generic)
    assert_same(mean, array.astype("f8") if is_integral(dtype) else array)


@each_dtype(INTEGERS)
def test_an_integer_sum_in_place_is_undone_if_it_overflows(dtype):
    total, ones = np.ones(THREADED, dtype), np.ones(THREADED, dtype)
    total[-1] = np.iinfo(dtype).max
    for operands in ([total, ones, True], [ones, total], [total, total]):
        with refused(OverflowError, keeping=[total, ones]):
            ak.add_n(operands, out=total)
    expected = total.copy()
    assert_same(ak.add_n([total, ones, -1], out=total), expected)
