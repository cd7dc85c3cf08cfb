"""power, with an array or a scalar on either side."""

from dataclasses import replace
from math import inf, nan
from typing import Any

from .data import MI, Array
from .suite import InPlaceSuite, Suite
from .workload import Workload

_IMAGE = (2160, 3840, 3)
_SPECIAL_VALUES = {
    "zeros": (0.0,),
    "negatives": (-0.5, -2.5),
    "NaN": (nan,),
    "infinity": (inf,),
    "of all four": (0.0, -2.5, nan, inf),
}


def _power(name: str, base: Array | float, exponent: Array | float, **options: Any) -> Workload:
    return Workload(f"power {name}", "power", (base, exponent), options)


def _bases(dtype: str, low: float = 0.1, high: float = 4, size: int = MI) -> Array:
    return Array((size,), dtype, low, high)


def _exponents(dtype: str, low: float = -3, high: float = 3, size: int = MI) -> Array:
    return Array((size,), dtype, low, high)


def _array_power(label: str, dtype: str, size: int = MI) -> Workload:
    return _power(f"{label} ** array", _bases(dtype, size=size), _exponents(dtype, size=size))


def _with_special_bases(clean: Workload, label: str) -> Workload:
    base, exponent = clean.args
    base = replace(base, special=_SPECIAL_VALUES[label])
    name = f"{clean.name}, {base.special_share:.0%} {label}"
    return replace(clean, name=name, args=(base, exponent))


def at_size(size: int) -> list[Workload]:
    return [
        _array_power(f"{size} f32", "float32", size),
        _power(f"{size} f64 ** 2.4", _bases("float64", size=size), 2.4),
    ]


_F32_ARRAY = _array_power("1Mi f32", "float32")
_F64_ARRAY = _array_power("1Mi f64", "float64")
_F32_SCALAR = _power("1Mi f32 ** 2.4", _bases("float32"), 2.4)
_F64_SCALAR = _power("1Mi f64 ** 2.4", _bases("float64"), 2.4)

TABLE = [
    _array_power("100 f32", "float32", 100),
    _F32_ARRAY,
    _array_power("16Mi f32", "float32", 16 * MI),
    _F64_ARRAY,
    _F32_SCALAR,
    _F64_SCALAR,
    _power("1Mi f16 ** 2.4", _bases("float16"), 2.4),
    _power("1Mi f32 ** 3", _bases("float32", -4, 4), 3),
    _power("1Mi f64 ** 7", _bases("float64", -4, 4), 7),
    _power("10.0 ** 1Mi f64", 10.0, _exponents("float64", -12, 3)),
    _power("1Mi i32 ** array of 0..5", _bases("int32", -4, 4), _exponents("int32", 0, 5)),
    _power("1Mi i64 ** 3", _bases("int64", -4, 4), 3),
    _power("2160x3840x3 u8 ** 2.2 (f64)", Array(_IMAGE, "uint8", 0, 255), 2.2),
    _power(
        "one channel of 2160x3840x3 f32, 30% zeros ** 2.4",
        Array(_IMAGE[:2], layout="strided", special=(0.0,)),
        2.4,
    ),
]

# Each workload on special data, with the same one on clean data.
CLEAN_COUNTERPART = {
    _with_special_bases(clean, label): clean
    for clean in (_F32_ARRAY, _F64_ARRAY, _F32_SCALAR, _F64_SCALAR)
    for label in _SPECIAL_VALUES
}

FEATURES = [
    *(
        _power(f"1Mi {label} ** {exponent}", _bases(dtype), exponent)
        for label, dtype in [("f32", "float32"), ("f64", "float64")]
        for exponent in (0.5, -1.7, -2, 37)
    ),
    _power("2.0 ** 1Mi f32", 2.0, _exponents("float32", -12, 3)),
    _power("0.97 ** 1Mi f64", 0.97, _exponents("float64", 0, 1000)),
    _array_power("1Mi f16", "float16"),
    _array_power("1Mi bf16", "bfloat16"),
    _power("1Mi bf16 ** 2.4", _bases("bfloat16"), 2.4, dtype="bfloat16"),
    _power("1Mi u8 ** 2.2 to f32", _bases("uint8", 0, 255), 2.2, dtype="float32"),
    _power("4Mi u16 ** 2.2 to f32", _bases("uint16", 0, 65535, 4 * MI), 2.2, dtype="float32"),
    *(
        _power(f"1Mi i{bits} ** array of 0..3", _bases(dtype, -4, 4), _exponents(dtype, 0, 3))
        for bits, dtype in [(8, "int8"), (16, "int16"), (64, "int64")]
    ),
    _array_power("1Mi c64", "complex64"),
    _array_power("1Mi c128", "complex128"),
    _power("1Mi c128 ** 3", _bases("complex128"), 3),
    _power("column ** row, 1024^2 f32", Array((1024, 1)), _exponents("float32", size=1024)),
    _power(
        "column ** row, 256Ki x 4 f64", Array((MI // 4, 1), "float64"), _exponents("f8", size=4)
    ),
    _power("1Mi strided f32 ** array", Array((MI,), layout="strided"), _exponents("float32")),
    _power("1Mi f32 ** 2.4, out=", *_F32_SCALAR.args, out=Array((MI,))),
    _power("1Mi f32 ** 2.4, where=", *_F32_SCALAR.args, out=Array((MI,)), where=_bases("bool")),
    replace(_F32_SCALAR, name="power 1Mi f32 ** 2.4, in place", in_place=True),
]


class Table(Suite):
    params = TABLE


class Features(Suite):
    params = [workload for workload in FEATURES if not workload.in_place]


class SpecialData(Suite):
    params = list(CLEAN_COUNTERPART)


class InPlace(InPlaceSuite):
    params = [workload for workload in FEATURES if workload.in_place]
