"""add_n, mean_n and Accumulator."""

from .data import KI, MI, Array, weights_for
from .suite import InPlaceSuite, Suite
from .workload import Workload


def _arrays(count: int, size: int, dtype: str = "float32") -> tuple[list[Array]]:
    return ([Array((size,), dtype)] * count,)


def _frames(count: int, side: int) -> tuple[list[Array]]:
    return ([Array((side, side), "uint16", 0, 65535)] * count,)


def weighted_mean(name: str, count: int, size: int, dtype: str = "float32") -> Workload:
    return Workload(name, "mean_n", _arrays(count, size, dtype), {"weights": weights_for(count)})


def at_size(size: int) -> list[Workload]:
    arrays = _arrays(8, size)
    return [
        Workload(f"{function} 8 x {size} f32", function, arrays)
        for function in ("add_n", "mean_n", "Accumulator")
    ]


TABLE = [
    Workload("add_n 8 x 100 f32", "add_n", _arrays(8, 100)),
    Workload("add_n 8 x 64Ki f32", "add_n", _arrays(8, 64 * KI)),
    Workload("add_n 8 x 1Mi f32", "add_n", _arrays(8, MI)),
    Workload("add_n 2 x 16Mi f32", "add_n", _arrays(2, 16 * MI)),
    Workload("add_n 8 x 16Mi f32", "add_n", _arrays(8, 16 * MI)),
    Workload("add_n 1000 x 4Ki f32", "add_n", _arrays(1000, 4 * KI)),
    Workload("add_n 8 x 4Mi f16", "add_n", _arrays(8, 4 * MI, "float16")),
    Workload("add_n 8 x 4Mi i32", "add_n", ([Array((4 * MI,), "int32", -1000, 1000)] * 8,)),
    Workload(
        "add_n matrix + column + row, 2048^2 f64",
        "add_n",
        ([Array(shape, "float64") for shape in [(2048, 2048), (2048, 1), (2048,)]],),
    ),
    weighted_mean("mean_n weighted 16 x 4Mi f32", 16, 4 * MI),
    weighted_mean("mean_n weighted 4 x 16Mi bf16", 4, 16 * MI, "bfloat16"),
    Workload("mean_n 32 x 2048^2 u16 to f32", "mean_n", _frames(32, 2048), {"dtype": "float32"}),
]

# Operands this small leave only the cost of taking each one in.
TINY_ARRAYS = Workload("add_n 1000 x 4 f32", "add_n", _arrays(1000, 4))
TINY_TENSORS = Workload("add_n 1000 x 4 f32 tensors", "add_n", _arrays(1000, 4), tensors=True)

FEATURES = [
    Workload("add_n weighted 8 x 1Mi f32", "add_n", _arrays(8, MI), {"weights": weights_for(8)}),
    Workload("add_n 8 x 1Mi f32, out=", "add_n", _arrays(8, MI), {"out": Array((MI,))}),
    Workload("add_n 8 x 1Mi f32, in place", "add_n", _arrays(8, MI), in_place=True),
    Workload("add_n 8 x 1Mi f32 from a generator", "add_n", _arrays(8, MI), stream=True),
    Workload("add_n 8 x 1Mi bf16", "add_n", _arrays(8, MI, "bfloat16")),
    Workload("add_n 8 x 1Mi c64", "add_n", _arrays(8, MI, "complex64")),
    Workload("add_n 8 x 1Mi bool", "add_n", _arrays(8, MI, "bool")),
    Workload("mean_n 200 x 512^2 u16 from a generator", "mean_n", _frames(200, 512), stream=True),
    Workload("Accumulator 200 x 512^2 u16", "Accumulator", _frames(200, 512)),
    TINY_ARRAYS,
    TINY_TENSORS,
]


class Table(Suite):
    params = TABLE


class Features(Suite):
    params = [workload for workload in FEATURES if not workload.in_place]


class InPlace(InPlaceSuite):
    params = [workload for workload in FEATURES if workload.in_place]
