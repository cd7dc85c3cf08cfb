"""Find the worst error of arraykit.power, in units in the last place, by dtype and region.

The oracle is MPFR for float64, and the float64 pow for narrower types. A wrong sign, of a zero
too, or a misplaced NaN counts as an infinite error. The exit status is 1 if any error reaches 1.
"""

import argparse
import math
import sys
from typing import NamedTuple

import gmpy2
import ml_dtypes
import numpy as np
from awkward import FLOATS, every_value
from oracles import round_once, spacing

import arraykit as ak

SCALAR_EXPONENTS = {
    "0.5": [0.5],
    "2": [2],
    "-1": [-1],
    "whole": [1, 3, 4.0, 5, 7, 8, 13, 16, 31, 32, 33, 64, 100],
    "negative whole": [-2, -3, -4.0, -7, -16, -33, -100],
    "halves": [-0.5, 1.5, -1.5, 2.5, 7.5, 0.25, -0.75],
    "fractional": [0.1, 1 / 3, 1 / 2.2, 2.2, 2.4, -0.3, -2.7, math.pi, 1e-5, 41.7],
    "large": [255, 1000, 1025, -4097, 12345.678, 2**24 + 1, -1e9, 1e15],
}
SCALAR_BASES = [2.0, 10.0, math.e, 0.5, 0.1, 0.999, 1 + 2**-30, 3, 1e30, 1e-300, 5e-324]


class Worst(NamedTuple):
    ulps: float
    base: float
    exponent: float

    def __str__(self):
        return f"{self.ulps:.4f} ULP at {self.base!r} ** {self.exponent!r}"


def _errors_by_float64(result, base, exponent):
    ceiling = 2.0 ** ml_dtypes.finfo(result.dtype).maxexp  # stands for infinity
    # Copies, since NumPy takes shortcuts that break C99's cases for an exponent of stride 0.
    exact = np.clip(np.power(base.copy(), exponent.copy()), -ceiling, ceiling)
    got = np.clip(result.astype("f8"), -ceiling, ceiling)
    errors = np.abs(got - exact) / spacing(exact, result.dtype)
    errors[np.isnan(errors) | (np.signbit(got) != np.signbit(exact))] = np.inf
    errors[np.isnan(got) & np.isnan(exact)] = 0
    return errors


def _error_by_mpfr(got, base, exponent):
    exact = gmpy2.mpfr(base) ** gmpy2.mpfr(exponent)
    if math.isnan(got) or gmpy2.is_nan(exact):
        return 0.0 if math.isnan(got) and gmpy2.is_nan(exact) else math.inf
    if (math.copysign(1, got) < 0) != gmpy2.is_signed(exact):
        return math.inf
    ceiling = gmpy2.exp2(1024)
    got, exact = min(gmpy2.mpfr(abs(got)), ceiling), min(abs(exact), ceiling)
    binade = min(max(gmpy2.get_exp(exact) - 1, -1022), 1023) if exact else -1022
    return float(gmpy2.mul_2exp(abs(got - exact), 1074) / gmpy2.exp2(binade + 1022))


def worst_error(result, base, exponent):
    """Compare a real floating `result` with the true power of the operands."""
    result = np.asarray(result)
    base, exponent = (
        np.broadcast_to(np.asarray(x).astype("f8"), result.shape).ravel() for x in (base, exponent)
    )
    with np.errstate(all="ignore"), gmpy2.context(precision=128):
        if result.dtype == "f8":
            columns = (x.tolist() for x in (result.ravel(), base, exponent))
            errors = np.array(list(map(_error_by_mpfr, *columns)))
        else:
            errors = _errors_by_float64(result.ravel(), base, exponent)
    at = errors.argmax()
    return Worst(float(errors[at]), float(base[at]), float(exponent[at]))


def measure(base, exponent):
    with np.errstate(all="ignore"):
        return worst_error(ak.power(base, exponent), base, exponent)


class Sampler:
    """Draw operands of one dtype, aimed at results of a chosen size."""

    def __init__(self, dtype, count):
        self.dtype, self.count = dtype, count
        self.rng = np.random.default_rng(0)
        self.info = ml_dtypes.finfo(dtype)
        self.bottom, self.top = self.info.minexp - self.info.nmant, self.info.maxexp

    def uniform(self, low, high):
        return self.rng.uniform(low, high, self.count)

    def narrow(self, values):
        return round_once(values, self.dtype)

    def signed(self, values):
        return np.where(self.uniform(0, 1) < 0.5, -values, values).astype(self.dtype)

    def bases(self, reach=math.inf):
        """Spread bases evenly over the binades, up to 2**reach and down to its reciprocal."""
        logs = self.uniform(max(self.bottom, -reach), min(self.top, reach))
        # Without the jitter, exp2 would give only bases whose logarithm is nearly a double.
        return self.narrow(np.exp2(logs) * (1 + self.uniform(-1, 1) * min(reach, 1) * 1e-3))

    def bases_near_one(self):
        offsets = np.exp2(self.uniform(-self.info.nmant, -2))
        return self.narrow(1 + np.copysign(offsets, self.uniform(-1, 1)))

    def aimed(self, bases, low=None, high=None):
        """Pair bases with exponents that put the results between 2**low and 2**high."""
        logs = (
            self.uniform(self.bottom - 2, self.top + 1) if low is None else self.uniform(low, high)
        )
        return bases, self.narrow(logs / np.log2(np.abs(np.asarray(bases).astype("f8"))))

    def negative(self):
        bases, exponents = self.aimed(-self.bases(4))
        return bases, self.narrow(np.rint(exponents.astype("f8")))

    def for_exponent(self, exponent):
        bases = self.bases(-self.bottom / abs(exponent))
        return self.signed(bases) if exponent == int(exponent) else bases, exponent


def _scalar_exponent_region(exponents):
    return lambda s: [s.for_exponent(exponent) for exponent in exponents]


# Each region maps a Sampler to pairs of operands.
REGIONS = {
    "whole domain": lambda s: [s.aimed(s.bases())],
    "everyday values": lambda s: [(s.narrow(s.uniform(0, 10)), s.narrow(s.uniform(-4, 4)))],
    "unrelated operands": lambda s: [(s.signed(s.bases()), s.signed(s.bases()))],
    "bases within a binade of 1": lambda s: [s.aimed(s.bases(1))],
    "exponents up to 140": lambda s: [(s.bases(1), s.narrow(s.uniform(-140, 140)))],
    "bases near 1, huge exponents": lambda s: [s.aimed(s.bases_near_one())],
    "results near 1": lambda s: [s.aimed(s.bases(), -1e-3, 1e-3)],
    "results near overflow": lambda s: [s.aimed(s.bases(8), s.top - 1, s.top + 0.01)],
    "subnormal results": lambda s: [s.aimed(s.bases(8), s.bottom - 2, s.info.minexp + 1)],
    "subnormal bases": lambda s: [s.aimed(s.narrow(np.exp2(s.uniform(s.bottom, s.info.minexp))))],
    "negative bases": lambda s: [s.negative()],
    "scalar base": lambda s: [s.aimed(base) for base in SCALAR_BASES],
    **{f"scalar exponent: {k}": _scalar_exponent_region(v) for k, v in SCALAR_EXPONENTS.items()},
}


def worst_in_region(dtype, region, samples):
    with np.errstate(all="ignore"):
        pairs = REGIONS[region](Sampler(dtype, samples))
    return max(measure(base, exponent) for base, exponent in pairs)


def _worst_on_both_paths(bases, exponent):
    filled = np.full(bases.shape, round_once(float(exponent), bases.dtype))
    return max(measure(bases, exponent), measure(bases, filled))


def worst_of_every_16_bit_base(dtype):
    bases = every_value(dtype)
    exponents = [exponent for group in SCALAR_EXPONENTS.values() for exponent in group]
    return max(_worst_on_both_paths(bases, exponent) for exponent in exponents)


def worst_of_every_float32_base(exponent):
    """Try every base that has a real power: negative ones too if the exponent is whole."""
    block, infinity = 2**16, 0x7F800000
    signs = [0, 2**31] if exponent == int(exponent) else [0]
    starts = (sign + start for sign in signs for start in range(0, infinity, block))
    offsets = np.arange(block, dtype="u4")
    return max(_worst_on_both_paths((offsets + start).view("f4"), exponent) for start in starts)


def survey(samples, all_float32):
    for dtype in FLOATS:
        for region in REGIONS:
            yield dtype.name, region, worst_in_region(dtype, region, samples)
        if dtype.itemsize == 2:
            yield dtype.name, "every base", worst_of_every_16_bit_base(dtype)
    for exponent in all_float32:
        yield "float32", f"every base ** {exponent}", worst_of_every_float32_base(exponent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=20_000, help="inputs in each draw")
    parser.add_argument(
        "--all-float32",
        type=float,
        nargs="+",
        default=[],
        metavar="EXPONENT",
        help="also try every float32 base to these powers (minutes each)",
    )
    options = parser.parse_args()
    overall = {}
    for dtype, region, worst in survey(options.samples, options.all_float32):
        print(f"{dtype:9} {region:32} {worst}", flush=True)
        overall[dtype] = max(worst, overall.get(dtype, worst))
    print()
    for dtype, worst in overall.items():
        print(f"{dtype:9} {'worst of all':32} {worst}")
    return int(max(overall.values()).ulps >= 1)


if __name__ == "__main__":
    sys.exit(main())
