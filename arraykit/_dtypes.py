"""The supported dtypes, and the promotion of a survey's set of types to one of them."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any, TypeVar

import numpy as np

from arraykit._kernels.arrays import WEAK_TYPES, type_bit
from arraykit._memo import memoised

DType = np.dtype[Any]
Error = TypeVar("Error", bound=Exception)

# A survey has one bit for each of these, in this order, and then one for any other dtype.
NAMES = (
    "bool",
    "int8",
    "uint8",
    "int16",
    "uint16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
)
UNSUPPORTED = 1 << len(NAMES)
_BITS = {name: 1 << place for place, name in enumerate(NAMES)} | {
    f"Python {weak.__name__}": 1 << place for place, weak in WEAK_TYPES.items()
}

# A result's level may not be below its operands'.
BOOL, INTEGER, FLOAT, COMPLEX = range(4)
_LEVEL_NAMES = ("bool", "int", "float", "complex")
_INTEGER_TYPES, _FLOAT_TYPES, _COMPLEX_TYPES = [
    sum([bit for name, bit in _BITS.items() if word in name]) for word in _LEVEL_NAMES[1:]
]

INT8, INT64, UINT64, FLOAT64, COMPLEX128 = map(np.dtype, ("i1", "i8", "u8", "f8", "c16"))

# Nearly every call promotes, and a dict would take a tenth of a small one's time.
_SLOTS = 37  # no two single types share one
_recent_promotions = [(-1, FLOAT64)] * _SLOTS


def type_names(types: int) -> list[str]:
    return [name for name, bit in _BITS.items() if types & bit]


def types_named(names: Iterable[str]) -> int:
    return sum(_BITS[name] for name in set(names))


def dtype_named(name: str) -> DType:
    if name == "bfloat16":
        import_module("ml_dtypes")  # which teaches NumPy the name
    return np.dtype(name)


def level_of_types(types: int) -> int:
    if types & _COMPLEX_TYPES:
        return COMPLEX
    return FLOAT if types & _FLOAT_TYPES else INTEGER if types & _INTEGER_TYPES else BOOL


def has_integers(types: int) -> bool:
    return bool(types & _INTEGER_TYPES)


def level_of(dtype: DType) -> int:
    return level_of_types(type_bit(dtype))


@memoised
def name_of_dtype(dtype: DType) -> str:
    return dtype.name  # which NumPy works out anew each time, in Python


@memoised
def is_supported(dtype: DType) -> bool:
    return dtype.name in NAMES


@memoised
def integer_limits(dtype: DType) -> tuple[int, int]:
    return (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


@memoised
def epsilon_of(dtype: DType) -> float:
    return 2.0**-7 if dtype.name == "bfloat16" else float(np.finfo(dtype).eps)


def unsupported(what: str, dtype: object) -> TypeError:
    return TypeError(f"{what} has dtype {dtype}, but the supported dtypes are {', '.join(NAMES)}")


def promote(types: int) -> DType:
    """NumPy's result type for all the types at once."""
    known, dtype = _recent_promotions[types % _SLOTS]
    if known != types:
        dtype = _result_type(types)
        _recent_promotions[types % _SLOTS] = types, dtype
    return dtype


@memoised
def _result_type(types: int) -> DType:
    strong = [name for name in NAMES if types & _BITS[name]]
    weak = [weak_type() for place, weak_type in WEAK_TYPES.items() if types >> place & 1]
    if "bfloat16" not in strong:
        return np.result_type(*strong, *weak)
    # Versions of ml_dtypes differ here. bfloat16 goes as float16 does, and the two give float32.
    strong[strong.index("bfloat16")] = "float32" if "float16" in strong else "float16"
    common = np.result_type(*strong, *weak)
    return dtype_named("bfloat16") if common == np.float16 else common


@memoised
def _native_if_supported(dtype: DType) -> DType | None:
    return dtype_named(dtype.name) if is_supported(dtype) else None


def requested(dtype: Any, out: Any) -> DType:
    """The native result dtype that `dtype` and `out` ask for; one of them is not None."""
    given = np.dtype(dtype) if out is None else out.dtype
    chosen = _native_if_supported(given)
    if chosen is None:
        raise unsupported("the result" if out is None else "out", given)
    if out is not None and dtype is not None and requested(dtype, None) != chosen:
        raise disagreement(dtype, out)
    return chosen


def disagreement(dtype: Any, out: Any) -> TypeError:
    return TypeError(f"dtype is {np.dtype(dtype)}, but out has dtype {out.dtype}")


def requested_for(types: int, dtype: Any, out: Any) -> DType:
    """As `requested`, for arithmetic on operands of these types."""
    chosen = requested(dtype, out)
    level = level_of_types(types)
    if level_of(chosen) < level:
        raise TypeError(
            f"operands of type {', '.join(type_names(types))} need a result of kind "
            f"{_LEVEL_NAMES[level]} or above, not {chosen}"
        )
    return chosen


def wraps(overflow: str) -> bool:
    if overflow == "raise":
        return False
    if overflow != "wrap":
        raise ValueError(f"overflow must be 'raise' or 'wrap', not {overflow!r}")
    return True


def does_not_fit(what: str, dtype: DType, other_way: str | None = None) -> OverflowError:
    ways = "a wider dtype=" + (f", or {other_way}" if other_way and dtype.kind != "b" else "")
    return with_advice(OverflowError, f"{what} does not fit {dtype}", ways)


def with_advice(kind: type[Error], problem: str, option: str) -> Error:
    """An error that names a way out, and keeps its `problem` for callers that lack that way."""
    error = kind(f"{problem}; pass {option}")
    vars(error)["problem"] = problem
    return error


WRAP_OPTION = 'overflow="wrap" for the value modulo 2**bits'
