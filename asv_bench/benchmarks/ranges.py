"""arange and ragged_arange."""

import numpy as np

from .data import KI, MI, Array
from .suite import Suite
from .workload import Workload

_FLOAT32 = {"dtype": "float32"}
_COUNTS = Array((100_000,), "int64", 0, 40)
_NEW_YEAR = np.datetime64("2024-01-01T00:00:00")


def at_size(size: int) -> list[Workload]:
    counts = Array((max(size // 10, 1),), "int64", 0, 20)
    return [
        Workload(f"arange {size} i64", "arange", (size,)),
        Workload(f"arange {size} f64", "arange", (0.0, size / 4, 0.25)),
        Workload(f"ragged_arange {counts.size} counts of 0..20", "ragged_arange", (counts,)),
    ]


TABLE = [
    Workload("arange 100 i64", "arange", (100,)),
    Workload("arange 64Ki f32", "arange", (64 * KI,), _FLOAT32),
    Workload("arange 1Mi i64", "arange", (MI,)),
    Workload("arange 16Mi i64", "arange", (16 * MI,)),
    Workload("arange 16Mi f32", "arange", (16 * MI,), _FLOAT32),
    Workload("ragged_arange 100000 counts of 0..40", "ragged_arange", (_COUNTS,)),
]

FEATURES = [
    Workload("arange 1Mi f64, num=", "arange", (1.5,), {"step": 0.25, "num": MI}),
    Workload("arange 1Mi f64, endpoint=", "arange", (0.0, 1.0, 1 / MI), {"endpoint": True}),
    Workload("arange 1Mi i64, out=", "arange", (MI,), {"out": Array((MI,), "int64")}),
    Workload("arange 1Mi datetime64", "arange", (_NEW_YEAR, _NEW_YEAR + MI)),
    Workload(
        "ragged_arange 100000 counts of 0..40, starts=",
        "ragged_arange",
        (_COUNTS,),
        {"starts": Array(_COUNTS.shape, "int64", 0, MI)},
    ),
]


class Table(Suite):
    params = TABLE


class Features(Suite):
    params = FEATURES
