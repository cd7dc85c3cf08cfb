"""Generate the tables and polynomials of `power`: arraykit/_kernels/constants.pxi.

Run with --check to learn whether that file is current without writing it.
"""

import argparse
import struct
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path

from mpmath import mp, mpf

TARGET = Path(__file__).parents[1] / "arraykit" / "_kernels" / "constants.pxi"
mp.prec = 240


def scalar(name: str, value: mpf) -> str:
    return f"cdef double {name} = {float(value)!r}\n"


def table(name: str, values: list[mpf], comment: str, kind: str = "double") -> str:
    numbers = ", ".join(repr(float(value)) for value in values) + ","
    body = textwrap.fill(numbers, 96, initial_indent="    ", subsequent_indent="    ")
    return f"\n# {comment}\ncdef {kind}[{len(values)}] {name} = [\n{body}\n]\n"


def rounded(value: mpf, unit: mpf | None = None) -> mpf:
    """The nearest multiple of `unit`, or else the nearest double."""
    return mpf(float(value)) if unit is None else mp.nint(value / unit) * unit


def split_table(name: str, values: list[mpf], comment: str, unit: mpf | None = None) -> str:
    highs = [rounded(value, unit) for value in values]
    lows = [value - high for value, high in zip(values, highs, strict=True)]
    return table(f"{name}_HI", highs, comment) + table(f"{name}_LO", lows, "What those lack.")


def split_scalar(name: str, value: mpf, unit: mpf | None = None) -> str:
    high = rounded(value, unit)
    return scalar(f"{name}_HI", high) + scalar(f"{name}_LO", value - high)


def polynomial(
    name: str, formula: str, function: Callable[[mpf], mpf], low: mpf, high: mpf, terms: int
) -> str:
    """Interpolate at Chebyshev nodes, which is within a bit of the best fit."""
    nudge = mpf(2) ** -60  # keeps a node off 0, where the formulas divide 0 by 0
    descending, error = mp.chebyfit(function, [low + nudge, high], terms, error=True)
    bound, interval = float(mp.log(error, 2)), f"{float(low):.4g}..{float(high):.4g}"
    fit = f"{formula}, within 2**{bound:.1f} on {interval}."
    return table(name, descending[::-1], fit)


def of_square(function: Callable[[mpf], mpf]) -> Callable[[mpf], mpf]:
    return lambda square: function(mp.sqrt(square))


def with_bits_lowered(value: mpf, amount: int) -> mpf:
    (pattern,) = struct.unpack("q", struct.pack("d", float(value)))
    return mpf(struct.unpack("d", struct.pack("q", pattern - amount))[0])


def exp2_slope(r: mpf) -> mpf:
    return mp.expm1(r * mp.ln2) / r


def quick_constants() -> Iterator[str]:
    inverses = [rounded(mpf(15) / (15 + (slot + 1) % 16)) for slot in range(16)]
    yield table("QUICK_INVERSES", inverses, "15 / i for i in 15..30, at i % 16.")
    yield table("QUICK_LOGS", [-mp.log(inverse, 2) for inverse in inverses], "-log2 of those.")
    reach = mpf(1) / 30
    yield polynomial(
        "QUICK_LOG", "log2(1 + r) / r", lambda r: mp.log1p(r) / r / mp.ln2, -reach, reach, 6
    )
    # Adding 16 k + i to the bits above the low 48 then gives 2**(k + i / 16) in one step.
    lowered = [with_bits_lowered(2 ** (mpf(i) / 16), i << 48) for i in range(16)]
    yield table("QUICK_POWERS", lowered, "2**(i / 16), with i << 48 taken from its bits.")
    yield polynomial("QUICK_EXP", "(2**r - 1) / r", exp2_slope, -mpf(1) / 32, mpf(1) / 32, 3)
    yield polynomial(
        "UNTABLED_LOG",
        "log2((1 + s) / (1 - s)) / s in s**2",
        of_square(lambda s: 2 * mp.atanh(s) / s / mp.ln2),
        mpf(0),
        (3 - 2 * mp.sqrt(2)) ** 2,
        5,
    )
    yield polynomial("UNTABLED_EXP", "(2**r - 1) / r", exp2_slope, mpf(-0.5), mpf(0.5), 7)


def tabled_constants() -> Iterator[str]:
    inverses = [rounded(64 / mpf(65 + 2 * i), mpf(2) ** -24) for i in range(32)]
    yield table("TABLED_INVERSES", inverses, "1 / (1 + (i + 1/2) / 32), as floats.")
    binades = [((slot - 112) % 32 - 15) * mp.ln2 for slot in range(32)]
    yield table(
        "TABLED_LOGS",
        binades + [-mp.log(inverse) for inverse in inverses],
        "log(2**k) for k in -15..16, at (k + 127) % 32; then -log of the inverses.",
    )


def float_constants() -> Iterator[str]:
    def as_float(value: mpf) -> mpf:
        return mpf(struct.unpack("f", struct.pack("f", float(value)))[0])

    def floats(name: str, values: list[mpf], comment: str) -> str:
        return table(name, [as_float(value) for value in values], comment, "float")

    inverses = [rounded(mpf(31) / (31 + (slot + 1) % 32), mpf(2) ** -6) for slot in range(32)]
    yield floats("FLOAT_INVERSES", inverses, "31 / i in 64ths, for i in 31..62, at i % 32.")
    logs = [-mp.log(inverse, 2) for inverse in inverses]
    highs = [rounded(log, mpf(2) ** -15) for log in logs]
    yield floats("FLOAT_LOGS_HI", [384 + high for high in highs], "384 - log2 of those.")
    lows = [log - high for log, high in zip(logs, highs, strict=True)]
    yield floats("FLOAT_LOGS_LO", lows, "What those lack.")
    slope, reach = as_float(1 / mp.ln2), mpf(3) / 128
    yield "\n" + scalar("FLOAT_SLOPE", slope)
    yield polynomial(
        "FLOAT_LOG",
        "log2(1 + r) / r - FLOAT_SLOPE",
        lambda r: mp.log1p(r) / r / mp.ln2 - slope,
        -reach,
        reach,
        5,
    )
    powers = [2 ** (mpf(i) / 32) for i in range(32)]
    yield floats("FLOAT_POWERS", powers, "2**(i / 32).")
    errors = [power / as_float(power) - 1 for power in powers]
    yield floats("FLOAT_POWER_ERRORS", errors, "What those lack, relative to them.")
    yield polynomial("FLOAT_EXP", "(2**r - 1) / r", exp2_slope, -mpf(1) / 64, mpf(1) / 64, 3)


def precise_constants() -> Iterator[str]:
    unit = mpf(2) ** -42  # so that k * ln(2) + log(c) is exact for any exponent k
    yield "\n" + split_scalar("COARSE_LN2", mp.ln2, unit) + split_scalar("LN2", mp.ln2)
    yield scalar("INVERSE_LN2", 1 / mp.ln2)
    logs = [mp.log(1 + mpf(i) / 16) for i in range(16)]
    yield split_table("LOGS", logs, "log(1 + i / 16), in multiples of 2**-42.", unit)
    yield polynomial(
        "PRECISE_LOG",
        "(2 atanh(u / 2) - u) / u**3 in u**2",
        of_square(lambda u: (2 * mp.atanh(u / 2) - u) / u**3),
        mpf(0),
        (mpf(2) / 65) ** 2,
        4,
    )
    powers = [2 ** (mpf(i) / 16) for i in range(16)]
    yield table("POWERS", powers, "2**(i / 16).")
    tails = [mp.log(power / rounded(power)) for power in powers]
    yield table("POWER_TAILS", tails, "The logarithm of the factor that those lack.")
    reach = mp.ln2 / 32
    yield polynomial(
        "PRECISE_EXP",
        "(exp(r) - 1 - r) / r**2",
        lambda r: (mp.expm1(r) - r) / r**2,
        -reach,
        reach,
        6,
    )


def angle_constants() -> Iterator[str]:
    yield "\n" + split_scalar("HALF_PI", mp.pi / 2) + scalar("INVERSE_HALF_PI", 2 / mp.pi)
    angles = [mp.atan(mpf(i) / 8) for i in range(16)]
    yield split_table("ANGLES", angles, "atan(i / 8).")
    arctangent = of_square(lambda u: (mp.atan(u) - u) / u**3)
    yield polynomial("ATAN", "(atan(u) - u) / u**3 in u**2", arctangent, mpf(0), mpf(1) / 256, 5)
    reach = (mp.pi / 4) ** 2
    sine = of_square(lambda r: (mp.sin(r) - r) / r**3)
    yield polynomial("SINE", "(sin(r) - r) / r**3 in r**2", sine, mpf(0), reach, 7)
    cosine = of_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4)
    yield polynomial("COSINE", "(cos(r) - 1 + r**2 / 2) / r**4 in r**2", cosine, mpf(0), reach, 6)


def generate() -> str:
    header = (
        "# Written by tools/generate_constants.py; do not edit.\n"
        "# Polynomials list their coefficients from the constant term up.\n"
    )
    parts = (quick_constants, tabled_constants, float_constants, precise_constants, angle_constants)
    return header + "".join(text for part in parts for text in part())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the file is out of date")
    if not parser.parse_args().check:
        TARGET.write_text(generate())
    elif TARGET.read_text() != generate():
        sys.exit(f"{TARGET} is out of date: run {sys.argv[0]}")


if __name__ == "__main__":
    main()
