"""power: layouts, promotion, integers, complex numbers and where=."""

import functools
import itertools
import math

import gmpy2
import numpy as np
import pytest
from accuracy import worst_error
from awkward import (
    COMPLEXES,
    FLOATS,
    INTEGERS,
    NUMPY_DTYPES,
    SHAPES,
    SIZES,
    THREADED,
    bf16,
    blank,
    c8,
    c16,
    each_dtype,
    each_dtype_and_layout,
    f2,
    f4,
    f8,
    i1,
    i8,
    is_integral,
    lay_out,
    sample,
    u1,
    u8,
)
from checks import assert_fresh, assert_same, refused
from oracles import fits, integer_power, power_dtype, wrapped

import arraykit as ak

POOL = 509


@functools.cache
def checked_powers(dtype):
    """Give (base, exponent, result) on each path, for a pool of operands, checked by an oracle.

    An element's bits depend only on its operands, so any selection from the pool, of any shape
    and layout, must give the same selection of these results.
    """
    rng = np.random.default_rng(0)
    if is_integral(dtype):
        bases = rng.integers(-5 if dtype.kind == "i" else 0, 6, POOL).astype(dtype)
        exponents = rng.integers(0, 4, POOL).astype(dtype)
        pairs = [(bases, exponents), (bases, dtype.type(3)), (dtype.type(5), exponents)]
    else:
        bases, exponents = sample(POOL, dtype), rng.uniform(-3, 3, POOL).astype(dtype)
        if dtype.kind != "c":
            bases = np.abs(bases)
            bases[:5], exponents[3:8] = [0, -2, np.inf, np.nan, -3], [0, 3, np.nan, np.inf, -1]
        pairs = [(bases, exponents), (bases, 2.2), (bases, 2), (bases, 3), (10.0, exponents)]
    triples = [(x, y, ak.power(x, y)) for x, y in pairs]
    for base, exponent, result in triples:
        assert result.dtype == power_dtype(dtype, dtype)
        if is_integral(dtype):
            assert result.tolist() == integer_power(base, exponent).tolist()
        elif dtype.kind == "c":
            np.testing.assert_allclose(
                result, c16(base) ** c16(exponent), 100 * np.finfo(dtype).eps
            )
        else:
            assert worst_error(result, base, exponent).ulps < 1
    return triples


def selections(dtype, shape):
    index = np.random.default_rng(1).integers(POOL, size=shape)
    for triple in checked_powers(dtype):
        yield [x[index] if np.ndim(x) else x for x in triple]


@np.errstate(all="ignore")
@each_dtype()
def test_sizes(dtype):
    for *operands, expected in selections(dtype, max(SIZES)):
        for size in SIZES:
            assert_fresh(
                ak.power(*(x[:size] if np.ndim(x) else x for x in operands)), expected[:size]
            )


@np.errstate(all="ignore")
@each_dtype_and_layout
def test_layouts(dtype, layout):
    for shape in SHAPES:
        for base, exponent, expected in selections(dtype, shape):
            awkward = [lay_out(x, layout) if np.ndim(x) else x for x in (base, exponent)]
            assert_fresh(ak.power(*awkward), expected)
            if math.prod(shape) < 10_000 or np.ndim(base) == np.ndim(exponent):
                out = blank(shape, expected.dtype, layout)
                assert ak.power(base, awkward[1], out) is out
                assert_same(out, expected)


@np.errstate(all="ignore")
@each_dtype()
def test_broadcast_operands_give_the_bits_of_full_arrays(dtype):
    bases, exponents, _ = checked_powers(dtype)[0]
    pairs = [(bases[:, None], exponents[:3]), (bases[:263], exponents[:, None])]
    pairs += [(bases, exponents[i : i + 1]) for i in range(10)]
    pairs += [(bases[i : i + 1], exponents) for i in range(10)]
    for pair in pairs:
        full = [x.copy() for x in np.broadcast_arrays(*pair)]
        assert_fresh(ak.power(*pair), ak.power(*full))


@np.errstate(all="ignore")
@each_dtype([*INTEGERS, *FLOATS, *COMPLEXES])
@pytest.mark.parametrize("size", [67, 128, THREADED // 3])
def test_in_place(dtype, size):
    for *operands, expected in selections(dtype, size):
        for target in [i for i, x in enumerate(operands) if np.ndim(x)]:
            copies = [x.copy() if np.ndim(x) else x for x in operands]
            assert_same(ak.power(*copies, out=copies[target]), expected)


@each_dtype(NUMPY_DTYPES, "first")
def test_promotion(first):
    for second in NUMPY_DTYPES:
        base, exponent = np.array([0, 1, 3], first), np.array(2, second)
        expected = (base.astype("c16").real ** (1 if second.kind == "b" else 2)).astype(
            power_dtype(first, second)
        )
        assert_same(ak.power(base, np.full(3, exponent)), expected)
        assert_same(ak.power(base, exponent), expected)
        scalar = ak.power(base[2], exponent)
        assert isinstance(scalar, np.generic)
        assert_same(scalar, expected[2])


@pytest.mark.parametrize(
    ("base", "exponent", "expected"),
    [
        (i8([17]), i8([13]), i8([9904578032905937])),
        (u8([3]), i8([40]), u8([12157665459056928801])),
        (i8([-3]), u8([39]), i8([-(3**39)])),
        (i8([-1, 0, 1]), u8([2**64 - 1] * 3), i8([-1, 0, 1])),
        (i8([-1, 0, 1]), 10**100, i8([1, 0, 1])),
        (i8([-1, 0, 1]), 10**100 + 1, i8([-1, 0, 1])),
        (i1([1]), 300, i1([1])),
        (i1([0, -1]), 256, i1([0, 1])),
        (300, i1([0]), i1([1])),
        (-2, u1([0, 2]), u1([1, 4])),
        (u1([2, 255, 0]).view(bool), i8(3), i8([1, 1, 0])),
        (i8([3, 3]), u1([2, 0]).view(bool), i8([3, 1])),
        (i1([4]), 0.5, f8([2])),
        (f2([4]), 0.5, f2([2])),
        (bf16([4]), 0.5, bf16([2])),
        (bf16([4]), f4([0.5]), f4([2])),
        (f4([1]), 1j, c8([1])),
        (1e300, f4([0]), f4([1])),
        (f8([-0.0, -np.inf]), 0.5, f8([0.0, np.inf])),
        (f8([1e155]), -2, f8([1e-310])),
        (f4([-1]), 2**24 + 1, f4([-1])),
        (f2([-1]), 2049, f2([-1])),
        ([-1.0], 2**53 + 1, f8([-1])),
        ([-1.0, -0.0, -0.5], 10**400 + 1, f8([-1, -0.0, -0.0])),
        (f8([-1, -1]), i8([2**53 + 1, -(2**62) - 1]), f8([-1, -1])),
        (-1.0, u8([2**64 - 1, 2**64 - 2]), f8([-1, 1])),
        (f8([-1]), np.int64(2**53 + 1), f8([-1])),
        ([0j], [0], c16([1])),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_known_powers(base, exponent, expected):
    assert_fresh(ak.power(base, exponent), expected)


def test_dtype_applies_to_the_true_values():
    assert_same(ak.power(i1([100]), 2, dtype="i8"), i8([10000]))
    assert_same(ak.power(i1([100]), 2, out=i8([0])), i8([10000]))
    assert_same(ak.power(i8([1000, -3]), i8([0, 2]), dtype="u1"), u1([1, 9]))
    assert_same(ak.power(i1([2]), -2, dtype=float), f8([0.25]))
    assert_same(ak.power(f8([2.0**200]), 0.5, dtype="f4"), f4([2.0**100]))
    assert_same(ak.power(i1([-1]), i8([2**53 + 1]), dtype="f4"), f4([-1]))


def test_python_scalars_give_a_numpy_scalar():
    assert repr(ak.power(2, 10)) == "np.int64(1024)"
    assert repr(ak.pow(2.0, -1)) == "np.float64(0.5)"


def test_shapes_that_do_not_broadcast():
    with refused(ValueError, "(3,)", "(4,)"):
        ak.power(np.ones(3), np.ones(4))


@each_dtype(INTEGERS)
class TestIntegers:
    def test_overflow_begins_exactly_at_the_limit(self, dtype):
        info = np.iinfo(dtype)
        for exponent in range(2, info.bits + 2):
            root = int(gmpy2.iroot(info.max, exponent)[0])
            for base in [root, root + 1] + ([-root, -root - 1, -root - 2] if info.min else []):
                bases, exponents = np.full(19, base, dtype), np.full(19, exponent, dtype)
                exact = integer_power(bases, exponent)
                for pair in [(bases, exponents), (bases, exponent), (base, exponents)]:
                    if fits(exact, dtype):
                        assert_same(ak.power(*pair), exact.astype(dtype))
                    else:
                        with refused(OverflowError, dtype.name, "dtype=", "wrap"):
                            ak.power(*pair)

    def test_wrap(self, dtype):
        bases = sample(131, dtype, headroom=1)
        exponents = sample(131, dtype, seed=1, headroom=1) & np.iinfo(dtype).max
        modular = np.frompyfunc(lambda x, y: pow(int(x), int(y), 2**64), 2, 1)
        for pair in [(bases, exponents), (bases, 5), (bases, 10**30 + 1), (3, exponents)]:
            for result in (dtype, "u1", "i8"):
                power = ak.power(*pair, dtype=result, overflow="wrap")
                assert_same(power, wrapped(modular(*pair), result))

    @pytest.mark.parametrize("size", [3, THREADED])
    def test_a_late_overflow_in_place_loses_nothing(self, dtype, size):
        bases, exponents = np.full((2, size), 2, dtype)
        bases[-1] = np.iinfo(dtype).max
        for exponent, out in [(2, bases), (exponents, bases), (exponents, exponents[::-1])]:
            with refused(OverflowError, keeping=[bases, exponents]):
                ak.power(bases, exponent, out=out)

    @pytest.mark.parametrize("overflow", ["raise", "wrap"])
    @pytest.mark.parametrize("size", [3, THREADED])
    def test_a_negative_exponent_loses_nothing(self, dtype, size, overflow):
        bases, exponents = np.full(size, 2, dtype), np.full(size, 3)
        exponents[-2] = -1
        for exponent in (exponents, -1):
            with refused(ValueError, "dtype=float", keeping=[bases]):
                ak.power(bases, exponent, out=bases, overflow=overflow)


@pytest.mark.parametrize(
    ("base", "exponent", "dtype"),
    [
        (i8([-8134964224]), 2, None),
        (i8([2**32]), 2, None),
        (i8([2]), 2**64, None),
        (u8([2]), u8([2**63]), None),
        (300, i1([1]), None),
        (2**64, i8([1]), None),
        (i8([-2]), 3, "u8"),
        (i8([256]), 1, "u1"),
    ],
)
def test_powers_that_do_not_fit(base, exponent, dtype):
    with refused(OverflowError):
        ak.power(base, exponent, dtype=dtype)


@each_dtype(COMPLEXES)
class TestComplex:
    @pytest.mark.parametrize("exponent", ["array", 2, 3, -1, -7, 60, 0.5, 2.2, 1 - 2j])
    def test_no_less_accurate_than_numpy(self, dtype, exponent):
        parts = np.random.default_rng(0).uniform(-2, 2, (4, 400))
        bases = (parts[0] + 1j * parts[1]).astype(dtype)
        bases = bases[np.abs(bases) > 0.5]
        if exponent == "array":
            exponent = (parts[2] + 1j * parts[3]).astype(dtype)[: bases.size] * 3
        exponents = np.broadcast_to(exponent, bases.shape).tolist()

        def worst(results):
            with gmpy2.context(precision=128):
                exact = [gmpy2.mpc(x) ** y for x, y in zip(bases.tolist(), exponents, strict=True)]
                pairs = zip(results.tolist(), exact, strict=True)
                return np.max([float(abs(got - z) / abs(z)) for got, z in pairs])

        # One rounding of slack, since two equally good methods do not tie on a sample.
        allowed = worst(np.power(bases, exponent)) + np.finfo(dtype).eps
        assert worst(ak.power(bases, exponent)) <= allowed

    @np.errstate(all="ignore")
    def test_special_cases_are_numpys(self, dtype):
        parts = [0.0, 1.0, -2.0, np.inf, -np.inf, np.nan]
        bases = np.array([complex(*z) for z in itertools.product(parts, repeat=2)], dtype)
        for exponent in [0, 1, 2, 3, -1, -2, 0.5, -0.5, 1j, 1 + 1j, -1 + 1j, np.nan]:
            exponents = np.full(bases.shape, exponent, dtype)
            expected = np.power(bases, exponents).view(bases.real.dtype)
            for given in (exponents, exponent):
                result = ak.power(bases, given).view(bases.real.dtype)
                np.testing.assert_allclose(result, expected, 1e-5, 1e-5, err_msg=f"** {exponent}")

    @pytest.mark.parametrize("base", [1, -1, 1j, -1j, 1 + 1j, -1 + 1j, -2, 0.5j])
    def test_bases_on_the_axes_and_diagonals(self, dtype, base):
        exponents = np.array([*range(-120, 121), *np.arange(-9, 9, 0.25), 1 + 1j, 2 - 3j], dtype)
        with gmpy2.context(precision=128):
            exact = np.array([complex(gmpy2.mpc(base) ** y) for y in exponents.tolist()])
        powers = ak.power(np.array([base], dtype), exponents)
        # The baseline takes these from the C library, whose error grows with the exponent.
        np.testing.assert_allclose(powers, exact, np.finfo(dtype).eps + 1e-13)

    @np.errstate(all="ignore")
    @pytest.mark.parametrize("exponent", [2, 3.0, 4, 5 + 0j, 12, 99])
    def test_a_whole_scalar_gives_the_bits_of_an_array(self, dtype, exponent):
        parts = [0.0, -0.0, 1.0, -2.3, 0.7, 1e30, np.inf, -np.inf, np.nan]
        bases = np.array([complex(*z) for z in itertools.product(parts, repeat=2)], dtype)
        assert_same(ak.power(bases, exponent), ak.power(bases, np.full_like(bases, exponent)))

    def test_the_sign_of_zero_picks_the_side_of_the_branch_cut(self, dtype):
        bases = np.array([complex(-4, 0.0), complex(-4, -0.0)], dtype)
        np.testing.assert_allclose(ak.power(bases, 0.5), [2j, -2j], atol=1e-6)


class TestWhere:
    @np.errstate(all="ignore")
    @each_dtype()
    @pytest.mark.parametrize("layout", ["contiguous", "reversed"])
    def test_other_elements_are_left_alone(self, dtype, layout):
        shape = (419, 317)
        masks = [sample(shape, bool), sample(317, bool), sample((419, 1), bool), True, False]
        for base, exponent, powers in itertools.islice(selections(dtype, shape), 2):
            before = sample(shape, powers.dtype)
            for mask in masks:
                out = lay_out(before, layout)
                assert ak.power(base, exponent, out=out, where=mask) is out
                assert_same(out, np.where(mask, powers, before))

    def test_nothing_is_raised_for_other_elements(self):
        integers = i1([2, 100, 2])
        ak.power(integers, i1([3, 3, -1]), out=integers, where=[True, False, False])
        assert_same(integers, i1([8, 100, 2]))
        ak.power(integers, -1, out=integers, where=np.zeros(3, bool))
        assert_same(integers, i1([8, 100, 2]))
        ak.power(2**70, i1([0, 1, 1]), out=(integers,), where=[1, 0, 0])
        assert_same(integers, i1([1, 100, 2]))
        floats = f8([4, 0, -1, 1e-300])
        with np.errstate(all="raise"):
            ak.power(floats, -1.5, out=floats, where=floats > 1)
        assert_same(floats, f8([0.125, 0, -1, 1e-300]))

    def test_any_nonzero_byte_selects(self):
        out = ak.power(f8([3, 3, 3]), 2, out=np.zeros(3), where=u1([2, 0, 128]).view(bool))
        assert_same(out, f8([9, 0, 9]))

    def test_the_mask_may_overlap_out(self):
        out = np.ones(10_000, "u1")
        ak.power(np.zeros_like(out), 2, out=out, where=out.view(bool)[::-1])
        assert not out.any()

    def test_refusals(self):
        with refused((TypeError, ValueError), "out"):
            ak.power(f8([1, 2]), 2, where=[True, False])
        with refused(ValueError):
            ak.power(f8([1, 2]), 2, out=np.zeros(2), where=np.ones(3, bool))
        with refused(TypeError):
            ak.power(f8([1, 2]), 2, out=np.zeros(2), where=f8([0.5, 0]))
