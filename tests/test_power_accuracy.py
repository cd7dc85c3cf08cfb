"""Real powers are within 1 ULP, exact where they can be, and keep C99's special cases."""

import math
from fractions import Fraction

import accuracy
import ml_dtypes
import numpy as np
import pytest
from awkward import BFLOAT16, FLOATS, each_dtype, every_value, f8, sample
from checks import assert_same
from isolation import TESTS, run_python
from oracles import round_once

import arraykit as ak


def special_values(dtype):
    info = ml_dtypes.finfo(dtype)
    eps = float(info.eps)
    magnitudes = [0, 0.25, 0.5, 1 - eps / 2, 1, 1 + eps, 1.5, 2, 3, 4, 2 / eps - 1, 2 / eps]
    magnitudes += [info.smallest_subnormal, info.smallest_normal, info.max, math.inf]
    magnitudes = f8([float(value) for value in magnitudes])
    return np.r_[magnitudes, -magnitudes, np.nan].astype(dtype)


@each_dtype(FLOATS)
@pytest.mark.parametrize("region", accuracy.REGIONS)
def test_error_is_under_one_ulp(dtype, region):
    worst = accuracy.worst_in_region(dtype, region, 1500 if dtype == "f8" else 10_000)
    assert worst.ulps < 1, str(worst)


@each_dtype(["f2", BFLOAT16])
def test_every_16_bit_base(dtype):
    worst = accuracy.worst_of_every_16_bit_base(dtype)
    assert worst.ulps < 1, str(worst)


@np.errstate(all="ignore")
@each_dtype(["f2", BFLOAT16])
@pytest.mark.parametrize("exponent", [-1, 0, 1, 2])
def test_one_operation_on_every_16_bit_base_is_correctly_rounded(dtype, exponent):
    bases = every_value(dtype)
    expected = round_once(bases.astype("f8") ** exponent, dtype)
    assert_same(ak.power(bases, exponent), expected)
    assert_same(ak.power(bases[::-1], exponent, bases[::-1]), expected[::-1])


@each_dtype(FLOATS)
@pytest.mark.parametrize("path", ["arrays", "scalar exponent", "scalar base"])
def test_special_cases(dtype, path):
    values = special_values(dtype)
    scalars = [*values, *values.astype("f8").tolist()]
    pairs = {
        "arrays": [(np.repeat(values, values.size), np.tile(values, values.size))],
        "scalar exponent": [(values, scalar) for scalar in scalars],
        "scalar base": [(scalar, values) for scalar in scalars],
    }[path]
    worst = max(accuracy.measure(*pair) for pair in pairs)
    assert worst.ulps < 1, str(worst)


@each_dtype(FLOATS)
@pytest.mark.parametrize("exponent", ["array", 7, -3])
def test_unusual_neighbours_change_no_bits(dtype, exponent):
    rng = np.random.default_rng(0)
    unusual = special_values(dtype)
    bases, exponents = rng.uniform(0.5, 2, (2, 40_000)).astype(dtype)
    expected = ak.power(bases, exponents if exponent == "array" else exponent)
    places = rng.choice(bases.size, (2, unusual.size), replace=False)
    bases[places[0]] = exponents[places[1]] = unusual
    with np.errstate(all="ignore"):
        result = ak.power(bases, exponents if exponent == "array" else exponent)
    assert_same(np.delete(result, places), np.delete(expected, places))


@pytest.mark.parametrize("exponent", [3, 4, 7, 100, -2, -7])
def test_a_whole_power_has_the_same_bits_and_events_alone(exponent):
    bases, _ = accuracy.Sampler(np.dtype("f8"), 2000).for_exponent(exponent)
    bases = np.r_[bases, special_values("f8")]
    events = []
    with np.errstate(all="call", under="ignore", call=lambda name, _: events.append(name)):
        alone = [ak.power(base, exponent) for base in bases]
    with np.errstate(all="ignore"):
        assert_same(ak.power(bases, exponent), f8(alone))
        copies = np.tile(bases[:2048], 4)
        assert_same(ak.power(copies, exponent, copies), np.tile(alone[:2048], 4))
    unbounded = bases[np.isinf(alone) & np.isfinite(bases)]
    assert events == ["overflow" if base else "divide by zero" for base in unbounded]


@each_dtype(FLOATS)
def test_representable_results_are_exact(dtype):
    info = ml_dtypes.finfo(dtype)
    cases = [(root, n) for root in range(-15, 16) for n in range(40)]
    cases = [(root, n, root**n) for root, n in cases if abs(root**n) <= 2 ** (info.nmant + 1)]
    cases += [(root * root, n / 2, root**n) for root, n, _ in cases if root > 0]
    cases += [(2, n, 2.0**n) for n in range(info.minexp - info.nmant, info.maxexp)]
    cases += [(2.0**n, -1, 2.0**-n) for n in range(1 - info.maxexp, info.maxexp)]
    bases, exponents, expected = f8(cases).T.astype(dtype, order="C")
    assert_same(ak.power(bases, exponents), expected)
    for exponent in set(exponents.tolist()):
        chosen = exponents == exponent
        assert_same(ak.power(bases[chosen], exponent), expected[chosen])
    for base in set(bases.tolist()):
        chosen = bases == base
        assert_same(ak.power(base, exponents[chosen]), expected[chosen])


@pytest.mark.parametrize("ten", [10.0, 10, np.float64(10), np.array(10.0)], ids=repr)
def test_powers_of_ten_equal_their_literals(ten):
    literals = f8([float(f"1e{n}") for n in range(-22, 23)])
    assert_same(ak.power(ten, f8(range(-22, 23))), literals)
    assert_same(ak.power(ten, np.arange(-22, 23), dtype="f8"), literals)
    assert_same([ak.power(ten, float(n)) for n in range(-22, 23)], literals)


@each_dtype(["u1", "u2", "i4", "f2", "f4", "f8"], "source")
@each_dtype(FLOATS)
def test_operands_are_not_rounded_to_the_result_dtype_first(source, dtype):
    bases = np.abs(sample(1000, source, headroom=2))
    exponents = np.random.default_rng(0).uniform(-9, 9, bases.size)
    for exponent in (exponents, 1 / 2.2, 5):
        with np.errstate(all="ignore"):
            result = ak.power(bases, exponent, dtype=dtype)
        assert result.dtype == dtype
        worst = accuracy.worst_error(result, bases, exponent)
        assert worst.ulps < 1, str(worst)


@each_dtype(FLOATS)
def test_the_oracle_measures_known_errors(dtype):
    third = round_once([1 / 3], dtype)
    eps = Fraction(float(ml_dtypes.finfo(dtype).eps))
    ulps = abs(Fraction(float(third[0])) - Fraction(1, 3)) / (eps / 4)
    assert accuracy.worst_error(third, 3, -1).ulps == pytest.approx(float(ulps))
    for wrong, base, exponent in [(np.nan, 2, 2), (1, -1, 0.5), (0.0, -0.0, 3), (np.inf, 2, 2)]:
        assert accuracy.worst_error(round_once([float(wrong)], dtype), base, exponent).ulps > 1


def test_generated_constants_are_current():
    pytest.importorskip("mpmath")
    run_python(str(TESTS.parent / "tools" / "generate_constants.py"), "--check")
