"""Floating-point events, and another library's flush-to-zero mode."""

import importlib.util

import ml_dtypes
import numpy as np
import pytest
from awkward import FLOATS, THREADED, VECTOR_SIZES, each_dtype, f8
from checks import assert_same, refused
from isolation import EIGHT_THREADS, isolated
from workloads import digests, serial_digests, workloads

import arraykit as ak

INF, NAN = np.inf, np.nan

# Name: (the call, the one value that causes the event among harmless ones, the event).
EVENTS = {
    "sum overflows": (lambda x: ak.add_n([x, x]), "max", "overflow"),
    "stream overflows": (lambda x: ak.add_n(iter([x, x])), "max", "overflow"),
    "weight overflows": (lambda x: ak.add_n([x], weights=[4]), "max", "overflow"),
    "infinities cancel": (lambda x: ak.add_n([x, -x]), INF, "invalid value"),
    "zero times infinity": (lambda x: ak.mean_n([x, x], weights=[0, 1]), INF, "invalid value"),
    "square overflows": (lambda x: ak.power(x, 2), "max", "overflow"),
    "scalar exponent overflows": (lambda x: ak.power(x, 1.7), "max", "overflow"),
    "scalar base overflows": (lambda x: ak.power(10.0, x), "max", "overflow"),
    "array exponent overflows": (lambda x: ak.power(x, x), "max", "overflow"),
    "reciprocal of zero": (lambda x: ak.power(x, -1), 0, "divide by zero"),
    "zero to a negative scalar": (lambda x: ak.power(x, -2.5), 0, "divide by zero"),
    "zero to a negative array": (lambda x: ak.power(x, -np.ones_like(x)), 0, "divide by zero"),
    "root of a negative": (lambda x: ak.power(x, 0.5), -1, "invalid value"),
    "negative to a scalar": (lambda x: ak.power(x, 1.7), -1, "invalid value"),
    "negative to an array": (lambda x: ak.power(x, x), -0.5, "invalid value"),
    "negative scalar base": (lambda x: ak.power(-2.0, x), 0.5, "invalid value"),
}


def events_of(call, *arguments):
    seen = []
    with np.errstate(all="call", call=lambda event, flags: seen.append(event)):
        call(*arguments)
    return seen


def check_event(name, dtype, size, positions):
    call, culprit, event = EVENTS[name]
    for position in positions:
        values = np.ones(size, dtype)
        values[position] = ml_dtypes.finfo(dtype).max if culprit == "max" else culprit
        assert events_of(call, values) == [event], (name, size, position)
    assert events_of(call, np.ones(size, dtype)) == [], name


@each_dtype(FLOATS)
@pytest.mark.parametrize("name", EVENTS)
def test_an_event_is_reported_once_wherever_it_occurs(name, dtype):
    for size in (1, 67, 8195):
        check_event(name, dtype, size, {0, size // 2, size - 1})


@isolated(**EIGHT_THREADS)
def test_events_come_from_every_thread():
    for name in EVENTS:
        check_event(name, "f4", THREADED, range(THREADED - 1, 0, -THREADED // 8))


@pytest.mark.parametrize(
    "call",
    [
        lambda: ak.add_n([f8([1e300])], dtype="f4"),
        lambda: ak.power(f8([1e30]), 2, dtype="f4"),
        lambda: ak.power([1e200 + 0j], 2.5),
        lambda: ak.arange(0, 1e5, 1e4, dtype="f2"),
        lambda: ak.concatenate([f8([1e300])], dtype="f4"),
    ],
    ids=["sum", "power", "complex", "range", "join"],
)
def test_errstate_decides_what_overflow_does(call):
    with np.errstate(all="ignore"):
        assert np.isinf(call()[-1])
        with np.errstate(over="warn"), pytest.warns(RuntimeWarning, match="overflow"):
            call()
        with np.errstate(over="raise"), refused(FloatingPointError, "overflow"):
            call()


@each_dtype(FLOATS)
def test_no_spurious_events_in_power(dtype):
    info = ml_dtypes.finfo(dtype)
    top, tiny = float(info.max), float(info.smallest_normal)
    pairs = [(NAN, 2), (NAN, 0.5), (NAN, 0), (2, NAN), (1, NAN), (-2, NAN), (0, NAN), (0, 0)]
    pairs += [(0, 2.5), (-0.0, 0.5), (-0.0, 3), (INF, 2.5), (INF, -1), (-INF, 0.5), (-INF, 3)]
    pairs += [(2, INF), (2, -INF), (0.5, INF), (-1, INF), (-2, INF), (0, INF), (-2, 3), (-2, -3)]
    pairs += [(top, 1), (top, 0.5), (top, -0.5), (tiny, 1), (tiny, -1), (tiny, tiny), (2, tiny)]
    pairs += [
        (1, top),
        (-1, top),
        (0, top),
        (2, info.maxexp - 1),
        (float(info.smallest_subnormal), 0.5),
    ]
    for base, exponent in pairs:
        for size in (1, 67):
            bases, exponents = np.full(size, base, dtype), np.full(size, exponent, dtype)
            for operands in [(bases, exponents), (bases, exponent), (base, exponents)]:
                assert events_of(ak.power, *operands) == [], (base, exponent)
    assert events_of(ak.power, *f8(pairs).T.astype(dtype)) == []


def test_a_tiny_result_is_no_overflow():
    assert set(events_of(ak.power, f8([1e155, 1e300]), -2)) <= {"underflow"}


@each_dtype(FLOATS)
def test_no_spurious_events_in_sums_and_joins(dtype):
    values = np.tile(f8([NAN, INF, -INF, 0, 1, float(ml_dtypes.finfo(dtype).max)]), 11).astype(
        dtype
    )
    assert events_of(ak.add_n, [values, np.zeros_like(values), np.zeros_like(values)]) == []
    assert events_of(ak.mean_n, [values[np.arange(66) % 6 < 5]] * 3) == []
    assert events_of(lambda: ak.concatenate([values.astype("f8")], dtype=dtype)) == []


@each_dtype(FLOATS)
def test_lanes_past_the_end_raise_nothing(dtype):
    top = float(ml_dtypes.finfo(dtype).max)
    for size in VECTOR_SIZES:
        values = np.zeros(size + 64, dtype)
        values[:size] = 2
        assert events_of(ak.power, values[:size], -1.5) == []
        assert events_of(ak.power, values[:size], -values[:size]) == []
    assert events_of(lambda: ak.arange(0, step=top / 2, num=3, dtype=dtype)) == []


def test_flags_left_by_earlier_code_are_not_reported():
    large = 1e308
    for name, call in workloads(67).items():
        with np.errstate(all="raise"):
            assert large * 10 == INF  # Python leaves the processor's overflow flag set
            assert np.isfinite(call()).all(), name


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs PyTorch")
@pytest.mark.parametrize("team_starts_first", [True, False])
@isolated(**EIGHT_THREADS)
def test_flush_to_zero_treats_all_elements_alike(team_starts_first):
    import torch

    subnormal, small = np.full(THREADED, 1e-310), np.full(THREADED, 1e-20, "f4")
    calls = {
        "sum": lambda: ak.add_n([subnormal, subnormal]),
        "power": lambda: ak.power(small, 2.1),
        "root": lambda: ak.power(subnormal, 0.5),
        "join": lambda: ak.concatenate([small.astype("f8") ** 2], dtype="f4"),
    }
    if team_starts_first:
        digests(calls)
    # Threads inherit the mode in which they start, so try both changes of mode.
    for flush in (True, False):
        supported = torch.set_flush_denormal(flush)
        assert digests(calls) == serial_digests(calls)
        flushed = float(subnormal[0]) * 2 == 0
        assert flushed == (flush and supported), "the caller's mode was not restored"
    assert_same(calls["sum"](), subnormal * 2)
