from typing import Any

from numpy.typing import NDArray

_Array = NDArray[Any]

def add_floats(
    out: _Array,
    inputs: list[_Array],
    weights: list[float] | None,
    divisor: float,
    fatal: int,
    mode: int,
) -> int: ...
def add_integers(
    out: _Array, inputs: list[_Array], least_itemsize: int, fatal: int, mode: int
) -> int: ...
def real_power(
    out: _Array, inputs: list[_Array], base: float | None, exponent: float | None, is_odd: bool
) -> int: ...
def complex_power(out: _Array, inputs: list[_Array], exponent: complex | None) -> int: ...
def integer_power(
    out: _Array, inputs: list[_Array], exponent: int | None, fatal: int, mode: int
) -> int: ...
def takes_logarithms(exponent: float, precise: bool) -> bool: ...
def look_up_all(out: _Array, inputs: list[_Array], table: _Array) -> int: ...
def fill_integer_range(out: _Array, start: int, step: int) -> int: ...
def fill_float_range(out: _Array, start: float, step: float) -> int: ...
def count_steps(start: float, stop: float, step: float) -> tuple[float, float, float]: ...
def measure_ragged_range(
    counts: _Array, starts: _Array, signed_starts: bool, step: int
) -> tuple[_Array, int, int, int, int] | None: ...
def fill_ragged_range(
    out: _Array,
    counts: _Array,
    starts: _Array,
    milestones: _Array,
    longest: int,
    step: int,
    signed_values: bool,
) -> int: ...
def join(
    out: _Array, pieces: list[_Array], boundaries: _Array, axis: int, form: int, fatal: int
) -> int: ...
