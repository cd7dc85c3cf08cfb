"""arange and ragged_arange."""

import itertools
import warnings

import numpy as np
import pytest
from awkward import (
    COMPLEXES,
    FLOATS,
    INTEGERS,
    SIZES,
    THREADED,
    blank,
    each_dtype,
    f2,
    f4,
    f8,
    i1,
    i4,
    i8,
    lay_out,
    layouts_of,
    u1,
    u8,
)
from checks import assert_fresh, assert_same, refused
from oracles import float_range, float_range_length, round_once

import arraykit as ak


@each_dtype(FLOATS + COMPLEXES)
def test_float_sizes(dtype):
    expected = float_range(-10.3, 0.07, max(SIZES), dtype)
    for size in SIZES:
        assert_fresh(ak.arange(-10.3, step=0.07, num=size, dtype=dtype), expected[:size])


@each_dtype(INTEGERS)
def test_integer_sizes_from_either_end_of_the_dtype(dtype):
    info = np.iinfo(dtype)
    for size in (size for size in SIZES if size <= 2**info.bits):
        step = (info.max - info.min) // max(size - 1, 2)
        # Modulo 2**64, which is exact for values that fit.
        distances = np.arange(size, dtype="u8") * np.uint64(step)
        rising = (np.uint64(info.min % 2**64) + distances).astype(dtype)
        falling = (np.uint64(info.max) - distances).astype(dtype)
        assert_fresh(ak.arange(info.min, info.min + size * step, step, dtype), rising)
        assert_fresh(ak.arange(info.max, info.max - size * step, -step, dtype), falling)


@each_dtype(INTEGERS + FLOATS + COMPLEXES)
def test_out_in_every_layout(dtype):
    size = 100 if dtype.itemsize <= 2 else THREADED // 3
    for layout in layouts_of(dtype):
        out = blank(size, dtype, layout)
        assert ak.arange(3, size + 3, out=out) is out
        assert_same(out, float_range(3, 1, size, dtype))


@pytest.mark.parametrize(
    ("arguments", "options", "expected"),
    [
        ((3,), {}, i8([0, 1, 2])),
        ((3.0,), {}, f8([0, 1, 2])),
        ((), {"stop": 3}, i8([0, 1, 2])),
        ((), {"start": 5, "stop": 0, "step": -2}, i8([5, 3, 1])),
        ((i4([1]), np.array(7), u1([[3]])), {}, i8([1, 4])),
        ((f4([0]), f4(1), np.float16(0.5)), {}, f8([0, 0.5])),
        ((0, -(2**53) - 2, -(2**53) - 1), {}, i8([0, -(2**53) - 1])),
        ((np.int8(-100), np.int8(100), np.int8(50)), {}, i8([-100, -50, 0, 50])),
        ((np.uint64(2), np.int64(-2), np.int8(-1)), {}, i8([2, 1, 0, -1])),
        ((2**63 - 2, 2**63), {}, i8([2**63 - 2, 2**63 - 1])),
        ((2**63 - 1, 2**63 + 1), {}, u8([2**63 - 1, 2**63])),
        ((5, 10**30, 10**31), {}, i8([5])),
        ((120, 130, 7, "i1"), {}, i1([120, 127])),
        ((300, 300), {"dtype": "i1"}, i1([])),
        ((0, 2.5), {"dtype": "i4"}, i4([0, 1, 2])),
        ((0, -2.5, -1), {"dtype": "i4"}, i4([0, -1, -2])),
        ((1.0, 5, 2.0), {"dtype": "i4"}, i4([1, 3])),
        ((2049, -1, -1), {"dtype": "f2"}, f2(range(2049, -1, -1))),
        ((0, 5, -1), {}, i8([])),
        ((5.0, 0, 1), {}, f8([])),
        ((0, 1e-300, 1e300), {}, f8([0])),
        ((-1e308, 1e308, 1.5e308), {}, f8([-1e308, -1e308 + 1.5e308])),
        ((0, 6, 3), {"endpoint": True}, i8([0, 3, 6])),
        ((0, 7, 3), {"endpoint": True}, i8([0, 3, 6])),
        ((6, 0, -3), {"endpoint": True}, i8([6, 3, 0])),
        ((4, 4), {"endpoint": True}, i8([4])),
        ((4, 3), {"endpoint": True}, i8([])),
        ((0.5, 0.5, -0.1), {"endpoint": True}, f8([0.5])),
        ((125, 127), {"endpoint": True, "dtype": "i1"}, i1([125, 126, 127])),
        ((5,), {"num": 3}, i8([5, 6, 7])),
        ((5,), {"step": -2, "num": 3}, i8([5, 3, 1])),
        ((5.0,), {"num": 0}, f8([])),
    ],
)
def test_known_ranges(arguments, options, expected):
    assert_fresh(ak.arange(*arguments, **options), expected)


@pytest.mark.parametrize(
    ("start", "stop", "step", "length"),
    [
        (1, 1.6, 0.1, 6),
        (0, 1001 * 0.001, 0.001, 1001),
        (1250, 1350 + 0.005, 0.005, 20001),
        (-1, -1.6, -0.1, 6),
        (1, np.float32(1.6), 0.1, 6),
        (1, float(np.float32(1.6)), 0.1, 7),
        (0, 1 + 1e-14, 0.5, 3),
        (1e15, 1e15 + 2.125, 1.0, 3),  # the tolerance is too wide to trust
        (1.0, 1 + 2**-52, 1.0, 1),  # never snapped down to nothing
    ],
)
def test_known_float_lengths(start, stop, step, length):
    assert_same(ak.arange(start, stop, step), float_range(start, step, length))


@pytest.mark.parametrize("kind", [float, np.float32, np.float16])
@pytest.mark.parametrize("endpoint", [False, True])
def test_float_length_rule_around_the_grid(kind, endpoint):
    starts, steps = [0, 1, -7.3, 1250], [0.1, -0.005, 1 / 3, 2.5]
    for start, step, count in itertools.product(starts, steps, [0, 1, 6, 49, 1001]):
        on_grid = np.dtype(kind).type(start + count * step)
        for ulps in (-9, -3, -1, 0, 1, 2, 3, 5, 9):
            stop = kind(float(on_grid) + ulps * float(np.spacing(on_grid)))
            length = float_range_length(start, stop, step, endpoint)
            result = ak.arange(start, stop, step, endpoint=endpoint)
            assert len(result) == length, (start, stop, step)


def test_float32_does_not_drift():
    assert ak.arange(-10, 10, 0.01, dtype="f4")[-1] == np.float32(9.99)


@each_dtype(FLOATS)
def test_elements_are_rounded_once(dtype):
    for tie in (1 + 2**-8, 1 + 2**-11, 1 + 2**-24):
        start, step = tie - 2**-45, 2**-50
        assert_same(
            ak.arange(start, step=step, num=67, dtype=dtype), float_range(start, step, 67, dtype)
        )


def test_a_bound_may_be_part_of_out():
    out = i8([3, 2, 9])
    assert_same(ak.arange(out[:1], out[2:], out[1:2], out=out), i8([3, 5, 7]))


@pytest.mark.parametrize(
    ("arguments", "options", "error"),
    [
        ((), {}, TypeError),
        ((0, 5), {"num": 5}, TypeError),
        ((), {"stop": 5, "num": 5}, TypeError),
        ((0,), {"num": 2.5}, TypeError),
        ((0,), {"num": -1}, ValueError),
        (("a", "b"), {}, TypeError),
        ((np.ones(2), 5), {}, (TypeError, ValueError)),
        ((0, 5, 0), {}, ZeroDivisionError),
        ((0.0, 0.0, -0.0), {}, ZeroDivisionError),
        ((np.nan, 1), {}, ValueError),
        ((0, np.inf), {}, ValueError),
        ((0, -np.inf), {}, ValueError),
        ((0, 1, np.inf), {}, ValueError),
        ((np.inf,), {"num": 2}, ValueError),
        ((0, 1e300, 1e-300), {}, (ValueError, MemoryError)),
        ((2**62,), {}, (ValueError, MemoryError)),
        ((0, 5, 0.5), {"dtype": "i4"}, ValueError),
        ((0.5, 5), {"dtype": "i4"}, ValueError),
        ((-1, 3), {"dtype": "u8"}, OverflowError),
        ((126,), {"num": 3, "dtype": "i1"}, OverflowError),
        ((126, 128), {"endpoint": True, "dtype": "i1"}, OverflowError),
        ((2**64, 2**64 + 2), {}, OverflowError),
        ((-1, 2**64, 2**63 + 1), {}, OverflowError),
    ],
)
def test_refused_ranges(arguments, options, error):
    with refused(error):
        ak.arange(*arguments, **options)


def test_overflow_names_the_dtype_and_the_way_out():
    with refused(OverflowError, "int8", "dtype="):
        ak.arange(120, 135, 5, dtype="i1")


DAY = np.datetime64("2024-02-27")


@pytest.mark.parametrize(
    ("arguments", "dtype"),
    [
        ((DAY, np.datetime64("2024-03-03")), None),
        ((DAY, np.datetime64("2024-03-03"), 2), None),
        ((DAY, np.datetime64("2024-02-29"), np.timedelta64(7, "h")), None),
        ((DAY, np.datetime64("2024-02-20"), np.timedelta64(-2, "D")), None),
        ((DAY, np.datetime64("2024-02-20")), None),
        ((DAY, np.timedelta64(3, "D")), None),
        (("2024-01", "2024-03"), "M8[D]"),
        ((np.timedelta64(5, "s"),), None),
        ((np.timedelta64(1, "m"), np.timedelta64(200, "s"), np.timedelta64(30, "s")), None),
        ((0, 10, 3), "m8[ms]"),
        ((np.datetime64("2020-02"), np.datetime64("2020-04"), np.timedelta64(1, "W")), None),
    ],
)
def test_times_are_numpys(arguments, dtype):
    with warnings.catch_warnings(action="ignore"):  # newer NumPy deprecates a bare integer step
        expected = np.arange(*arguments, dtype=dtype)
    np.testing.assert_array_equal(ak.arange(*arguments, dtype=dtype), expected, strict=True)


def test_times_with_num_and_endpoint():
    step = np.timedelta64(2, "D")
    expected = DAY + step * np.arange(3)
    np.testing.assert_array_equal(ak.arange(DAY, step=step, num=3), expected, strict=True)
    np.testing.assert_array_equal(ak.arange(DAY, expected[-1], step, endpoint=True), expected)


def test_days_cannot_step_by_months():
    with refused(TypeError):
        ak.arange(DAY, np.datetime64("2025-01-01"), np.timedelta64(1, "M"))


def test_a_date_that_the_finest_unit_cannot_hold_is_refused():
    with refused(OverflowError, "start"):
        ak.arange(np.datetime64("3000-01-01"), step=np.timedelta64(1, "ns"), num=2)


def test_the_length_rule_holds_for_subnormal_bounds():
    bounds = (4.299999999999987e-309, 6.099999999999986e-309, 1e-310)
    assert len(ak.arange(*bounds)) == float_range_length(*bounds)


def test_not_a_time_is_refused():
    with refused(ValueError):
        ak.arange(DAY, np.datetime64("NaT", "D"))


def joined_ranges(counts, starts, step):
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.repeat(np.broadcast_to(starts, counts.shape), counts) + within * step


class TestRagged:
    @pytest.mark.parametrize(
        ("arguments", "expected"),
        [
            (([3, 0, 2], [10, 20, 30]), i8([10, 11, 12, 30, 31])),
            (([2, 3],), i8([0, 1, 0, 1, 2])),
            (([2, 1], 5, -3), i8([5, 2, 5])),
            (([0, 0],), i8([])),
            (([],), i8([])),
            (([2], [2**63 - 2]), i8([2**63 - 2, 2**63 - 1])),
            ((u1([200, 200]),), i8([*range(200)] * 2)),
        ],
    )
    def test_known_ranges(self, arguments, expected):
        assert_fresh(ak.ragged_arange(*arguments), expected)

    @pytest.mark.parametrize("step", [1, -3])
    @pytest.mark.parametrize(
        "counts",
        [np.arange(100_003) % 7, i8([0, THREADED, 0, 0, 1, 8193, 0]), np.arange(600)],
        ids=["many-short", "one-long", "growing"],
    )
    def test_any_mix_of_lengths(self, counts, step):
        starts = np.random.default_rng(0).integers(-(2**60), 2**60, counts.size)
        assert_fresh(ak.ragged_arange(counts, starts, step), joined_ranges(counts, starts, step))

    @each_dtype(INTEGERS)
    def test_dtypes_and_layouts(self, dtype):
        counts, starts = np.arange(67) % 19, np.arange(67)
        expected = round_once(joined_ranges(counts, starts, 2), dtype)
        assert_fresh(ak.ragged_arange(counts, starts, 2, dtype=dtype), expected)
        for layout in layouts_of(dtype):
            operands = [lay_out(x.astype(dtype), layout) for x in (counts, starts)]
            out = blank(expected.size, dtype, layout)
            assert ak.ragged_arange(*operands, 2, out=out) is out
            assert_same(out, expected)

    def test_out_may_overlap_counts_and_starts(self):
        out = i8([3, 1, 10, 20])
        assert_same(ak.ragged_arange(out[:2], out[2:], out=out), i8([10, 11, 12, 20]))

    def test_the_start_of_an_empty_range_need_not_fit(self):
        assert_same(ak.ragged_arange([0, 2], [1000, 126], dtype="i1"), i1([126, 127]))

    @pytest.mark.parametrize(
        ("arguments", "dtype", "error"),
        [
            (([2, -1],), None, ValueError),
            (([1, 2], [1, 2, 3]), None, ValueError),
            (([1.5],), None, (TypeError, ValueError)),
            (([2], [0.5]), None, (TypeError, ValueError)),
            (([2], 0, 0), None, ZeroDivisionError),
            (([2**62] * 4,), None, (ValueError, OverflowError, MemoryError)),
            (([1, 3], [0, 126]), "i1", OverflowError),
            (([2], 0, -1), "u8", OverflowError),
            (([2], [2**63 - 1]), "i8", OverflowError),
            (([5], 0, 2**62), "i8", OverflowError),
        ],
    )
    def test_refusals(self, arguments, dtype, error):
        with refused(error):
            ak.ragged_arange(*arguments, dtype=dtype)
