"""concat_offset, concatenate, stack and split."""

from typing import Any

from .data import KI, MI, Array
from .suite import Suite
from .workload import Workload


def _join(function: str, label: str, count: int, piece: Array, **options: Any) -> Workload:
    return Workload(f"{function} {count} x {label}", function, ([piece] * count,), options)


def at_size(size: int) -> list[Workload]:
    return [
        *(
            _join(function, f"{size} f32", 8, Array((size,)))
            for function in ("concat_offset", "concatenate", "stack")
        ),
        Workload(f"split 4 x {size} f32", "split", (Array((4 * size,)), 4)),
    ]


TABLE = [
    _join("concatenate", "100 f32", 8, Array((100,))),
    _join("concatenate", "32 f32", 10_000, Array((32,))),
    _join("concatenate", "2Mi f32", 8, Array((2 * MI,))),
    _join("concatenate", "(1Mi, 1) f32, axis 1", 3, Array((MI, 1)), axis=1),
    _join("concatenate", "(4096, 64) f32, axis 1", 16, Array((4096, 64)), axis=1),
    _join("stack", "(84, 84, 4) u8", 256, Array((84, 84, 4), "uint8", 0, 255)),
    Workload(
        "concat_offset 1000 arrays of rank 3, axis 1",
        "concat_offset",
        ([Array((4, 1 + index % 7, 8)) for index in range(1000)],),
        {"axis": 1},
    ),
]

FEATURES = [
    *(
        _join("concatenate", f"(64Ki, {width}) f32, axis 1", 4, Array((64 * KI, width)), axis=1)
        for width in (2, 3, 7, 16)
    ),
    _join("concatenate", "32 f32, return_offsets", 10_000, Array((32,)), return_offsets=True),
    _join("concatenate", "256Ki f32 to f64", 8, Array((256 * KI,)), dtype="float64"),
    _join("concatenate", "256Ki f32, out=", 8, Array((256 * KI,)), out=Array((2 * MI,))),
    _join("stack", "(1080, 1920) u8, axis -1", 3, Array((1080, 1920), "uint8", 0, 255), axis=-1),
    _join("stack", "8 f32", 10_000, Array((8,))),
    Workload("split 32000 f32 in 1000", "split", (Array((32_000,)), 1000)),
    Workload("split 32000 f32, sizes=", "split", (Array((32_000,)),), {"sizes": [24, 40] * 500}),
]


class Table(Suite):
    params = TABLE


class Features(Suite):
    params = FEATURES
