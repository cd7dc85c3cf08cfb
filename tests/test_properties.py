"""Seeded properties over dtypes, shapes, strides, alignment and the overlap of out.

Operands are views of one block of memory, so they overlap at any byte. The whole block is
compared afterwards, which also catches a write outside `out`.
"""

import math

import numpy as np
from accuracy import worst_error
from awkward import BFLOAT16, DTYPES, FLOATS, INTEGERS, is_integral, sample
from checks import assert_same, refused
from hypothesis import given
from hypothesis import strategies as st
from oracles import (
    fits,
    float_range,
    float_range_length,
    float_sum,
    integer_power,
    integer_sum,
    wrapped,
)

import arraykit as ak

shapes = st.one_of(
    st.lists(st.integers(1, 5), min_size=1, max_size=4),
    st.lists(st.sampled_from([0, 1, 2, 3, 17, 33]), max_size=2),
    st.lists(st.integers(60, 1100), min_size=1, max_size=1),
).map(tuple)
overflow_modes = st.sampled_from(["raise", "wrap"])


class Arena:
    """A block of bytes from which Hypothesis draws views."""

    def __init__(self, data):
        self.draw = data.draw
        self.memory = np.zeros(2**19, "u1")
        self.inputs = []

    def view(self, shape, dtype):
        if dtype != BFLOAT16 and self.draw(st.integers(0, 4)) == 4:
            dtype = dtype.newbyteorder()
        strides, extent = [0] * len(shape), dtype.itemsize
        for axis in self.draw(st.permutations(range(len(shape))[::-1])):
            stride = extent + self.draw(st.sampled_from([0, 0, 0, 1, extent // 2]))
            strides[axis] = stride * self.draw(st.sampled_from([1, 1, -1]))
            extent = stride * max(shape[axis], 1)
        offset = self.draw(st.sampled_from([0, 1, 3, 16, 64, 2**18, 2**18 + 5]))
        offset -= sum(min(s, 0) * max(n - 1, 0) for n, s in zip(shape, strides, strict=True))
        return np.ndarray(shape, dtype, self.memory, offset, strides)

    def operand(self, values):
        view = self.view(values.shape, values.dtype)
        view[...] = values
        self.inputs.append(view)
        return view

    def broadcastable(self, shape):
        kept = shape[self.draw(st.integers(0, len(shape))) :]
        return tuple(self.draw(st.sampled_from([n, n, 1])) for n in kept)

    def out(self, shape, dtype):
        alike = [x for x in self.inputs if (x.shape, x.dtype) == (shape, dtype)]
        if alike and self.draw(st.booleans()):
            return alike[self.draw(st.integers(0, len(alike) - 1))]
        return self.view(shape, dtype)

    def check(self, call, out, expected):
        """Demand that `call` writes `expected` to `out`, and nothing anywhere else."""
        before, previous = self.memory.copy(), out.copy()
        with np.errstate(all="ignore"):
            assert call() is out
        assert_same(out, expected)
        out[...] = previous
        assert_same(self.memory, before)

    def check_integers(self, call, out, exact, overflow):
        if overflow == "wrap" or fits(exact, out.dtype):
            self.check(call, out, wrapped(exact, out.dtype))
        else:
            with refused(OverflowError, keeping=self.inputs):
                call()


def summands(arena, shape, dtypes):
    sizes = [shape] + [arena.broadcastable(shape) for _ in dtypes[1:]]
    return [arena.operand(sample(sizes[i], dtype, i)) for i, dtype in enumerate(dtypes)]


def dtype_lists(choices):
    alike = st.builds(lambda dtype, n: [dtype] * n, st.sampled_from(choices), st.integers(1, 5))
    return alike | st.lists(st.sampled_from(choices), min_size=1, max_size=4)


@given(st.data(), shapes, dtype_lists(INTEGERS), overflow_modes, st.sampled_from([list, iter]))
def test_integer_sums(data, shape, dtypes, overflow, given_as):
    arena = Arena(data)
    arrays = summands(arena, shape, dtypes)
    out = arena.out(shape, data.draw(st.sampled_from([dtypes[0], *INTEGERS])))
    arena.check_integers(
        lambda: ak.add_n(given_as(arrays), out=out, overflow=overflow),
        out,
        integer_sum(arrays),
        overflow,
    )


@np.errstate(all="ignore")
@given(st.data(), shapes, st.sampled_from(DTYPES), st.integers(1, 5), st.booleans())
def test_floating_sums_and_means(data, shape, dtype, count, mean):
    arena = Arena(data)
    arrays = summands(arena, shape, [dtype] * count)
    weights = st.lists(st.floats(0.01, 100), min_size=count, max_size=count)
    if is_integral(dtype):
        weights, dtype = data.draw(weights), data.draw(st.sampled_from(FLOATS))
    else:
        weights = data.draw(st.none() | weights)
    out, function = arena.out(shape, dtype), ak.mean_n if mean else ak.add_n
    expected = float_sum(arrays, dtype, weights, mean)
    arena.check(lambda: function(arrays, weights=weights, out=out), out, expected)


@given(st.data(), shapes, st.sampled_from(INTEGERS), st.integers(1, 9), overflow_modes)
def test_integer_powers(data, shape, dtype, largest, overflow):
    arena = Arena(data)
    base = arena.operand(np.asarray(sample(shape, dtype) % 13))
    exponent = np.asarray(sample(arena.broadcastable(shape), "u1") % (largest + 1))
    out = arena.out(shape, data.draw(st.sampled_from([dtype, *INTEGERS])))
    exact = integer_power(base, exponent)
    arena.check_integers(
        lambda: ak.power(base, exponent, out, overflow=overflow), out, exact, overflow
    )


@np.errstate(all="ignore")
@given(st.data(), shapes, st.sampled_from(FLOATS), st.booleans())
def test_real_powers(data, shape, dtype, masked):
    arena = Arena(data)
    base = arena.operand(np.asarray(np.abs(sample(shape, dtype))))
    exponent = arena.operand(sample(arena.broadcastable(shape), dtype, 1))
    where = sample(arena.broadcastable(shape), bool) if masked else True
    out = arena.out(shape, dtype)
    # Overlapping writes can leave signalling NaNs, for which C99 says nothing.
    plain = [x.astype(dtype, order="C") for x in (base, exponent)]
    powers = ak.power(*plain)
    numbers = np.broadcast_to(~np.isnan(plain[0]) & ~np.isnan(plain[1]), shape)
    if numbers.any():
        chosen = [np.broadcast_to(x, shape)[numbers] for x in (powers, *plain)]
        assert worst_error(*chosen).ulps < 1
    expected = np.where(where, powers, out.astype(dtype))
    arena.check(lambda: ak.power(base, exponent, out, where=where), out, expected)


@given(
    st.data(),
    shapes.filter(len),
    st.sampled_from(DTYPES[1:]),
    st.lists(st.integers(0, 3), min_size=1, max_size=3),
)
def test_concatenation(data, shape, dtype, lengths):
    arena = Arena(data)
    axis = data.draw(st.integers(0, len(shape) - 1))
    if math.prod(shape) > 2 * shape[axis] * 100:
        lengths = lengths[:1]  # keeps the result inside the arena
    pieces = [
        arena.operand(sample((*shape[:axis], n, *shape[axis + 1 :]), dtype, seed))
        for seed, n in enumerate([shape[axis], *lengths])
    ]
    expected = np.concatenate(pieces, axis)
    out = arena.out(expected.shape, dtype)
    arena.check(lambda: ak.concatenate(pieces, axis, out), out, expected)


@given(
    st.integers(-(2**63), 2**64) | st.integers(-300, 300),
    (st.integers(-(2**64), 2**64) | st.integers(-9, 9)).filter(bool),
    st.integers(-2, 70),
    st.integers(-1, 1),
    st.sampled_from(INTEGERS),
)
def test_integer_ranges_are_pythons(start, step, count, nudge, dtype):
    stop = start + count * step + nudge
    exact = np.array(list(range(start, stop, step)), object)
    if fits(exact, dtype):
        assert_same(ak.arange(start, stop, step, dtype), exact.astype(dtype))
    else:
        with refused(OverflowError):
            ak.arange(start, stop, step, dtype)


@np.errstate(over="ignore")
@given(
    st.floats(-1e6, 1e6),
    st.floats(1e-6, 1e3) | st.floats(-1e3, -1e-6),
    st.integers(-2, 2000) | st.floats(-2, 2000),
    st.booleans(),
    st.sampled_from(FLOATS),
)
def test_float_ranges(start, step, steps, endpoint, dtype):
    stop = start + steps * step
    expected = float_range(start, step, float_range_length(start, stop, step, endpoint), dtype)
    assert_same(ak.arange(start, stop, step, dtype, endpoint=endpoint), expected)
