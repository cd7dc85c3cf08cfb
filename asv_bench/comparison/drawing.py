"""Random workloads. A case depends only on the seed, its number and the memory cap."""

import math
import random
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.data import CHANNELS, Array, is_integral, weights_for
from benchmarks.workload import Workload

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_OTHERS = ["bool", "float16", "bfloat16", "complex64", "complex128"]
_DTYPES = [*_INTEGERS, *_OTHERS, *["float32", "float64"] * 3]  # the common ones more often
_LAYOUTS = ["contiguous"] * 4 + ["strided", "reversed", "transposed", "mixed-order", "byte-swapped"]
_MAX_ELEMENTS = 10**8
_MAX_OPERANDS = 10_000


def draw_workload(seed: int, number: int, max_bytes: int) -> Workload:
    rng = random.Random(f"{seed}/{number}")
    function = rng.choices(list(_FUNCTIONS), [weight for _, weight in _FUNCTIONS.values()])[0]
    case = _Case(rng, function, max_bytes)
    args = _FUNCTIONS[function][0](case)
    name = f"#{number} {function} {', '.join(case.notes)}"
    return Workload(name, function, args, case.options, **case.traits)


class _Case:
    """A workload in the making. Each method draws one aspect of it, and notes it for the name."""

    def __init__(self, rng: random.Random, function: str, max_bytes: int) -> None:
        self.rng = rng
        self.function = function
        self.max_bytes = max_bytes
        self.dtype = rng.choice(_DTYPES)
        self.layout = "contiguous"
        self.options: dict[str, Any] = {}
        self.traits: dict[str, bool] = {}
        self.notes: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def log_uniform(self, high: float) -> int:
        return int((max(high, 1) + 1) ** self.rng.random())

    def count(self, high: int = _MAX_OPERANDS) -> int:
        """A number of operands: as often a handful as anything up to `high`."""
        return self.rng.randint(2, 8) if self.chance(0.5) else self.log_uniform(high)

    def size(self, count: int = 1, result_itemsize: int = 0) -> int:
        """The elements of each of `count` operands, such that they and the result fit the cap."""
        itemsize = np.dtype(self.dtype).itemsize
        spread = CHANNELS if self.layout == "strided" else 1
        element_bytes = count * itemsize * spread + (result_itemsize or count * itemsize)
        return self.log_uniform(min(_MAX_ELEMENTS, self.max_bytes // element_bytes))

    def draw_layout(self, *more: str) -> None:
        self.layout = self.rng.choice([*_LAYOUTS, *more])
        if self.layout == "byte-swapped" and self.dtype == "bfloat16":
            self.layout = "contiguous"  # NumPy cannot compute with these

    def shape(self, size: int) -> tuple[int, ...]:
        if self.layout == "broadcast":
            width = self.rng.randint(2, 8)
        elif self.layout in ("transposed", "mixed-order") or self.chance(0.4):
            width = self.log_uniform(size)
        else:
            return (size,)
        return max(size // width, 1), width

    def operands(self, count: int, shape: tuple[int, ...], **values: float) -> list[Array]:
        first = Array(shape, self.dtype, **values)
        if self.layout == "mixed-order":
            cycle = [first, replace(first, layout="transposed")]
        elif self.layout == "broadcast":
            cycle = [first, replace(first, shape=shape[1:]), replace(first, shape=(shape[0], 1))]
        else:
            cycle = [replace(first, layout=self.layout)]
        return [cycle[index % len(cycle)] for index in range(count)]

    def note_operands(self, description: str) -> None:
        layout = [] if self.layout == "contiguous" else [self.layout]
        self.notes[:0] = [f"{description} {self.dtype}", *layout]

    def option(self, key: str, value: Any, note: str | None = None) -> None:
        self.options[key] = value
        self.notes.append(note or f"{key}={value}")

    def trait(self, key: str, note: str) -> None:
        self.traits[key] = True
        self.notes.append(note)

    def draw_destination(self, shape: tuple[int, ...], dtype: str, in_place: bool = False) -> None:
        choice = self.rng.random()
        if choice < 0.2:
            self.option("out", Array(shape, dtype), "out=")
        elif choice < 0.4 and in_place and dtype == self.dtype:
            self.trait("in_place", "in place")

    def draw_source(self, can_stream: bool = False) -> None:
        """Perhaps take the operands from a generator, or as tensors where PyTorch can compete."""
        if can_stream and self.chance(0.25):
            self.trait("stream", "generator")
        torch_has_it = self.dtype not in ("uint16", "uint32", "uint64")
        if torch_has_it and self.layout not in ("reversed", "byte-swapped") and self.chance(0.2):
            self.trait("tensors", "tensors")


def _largest(dtype: str) -> int:
    return 1 if dtype == "bool" else np.iinfo(dtype).max


def _addends(case: _Case, count: int) -> dict[str, float]:
    """Bounds for values of which `count` add up to what the dtype holds."""
    if not is_integral(case.dtype):
        return {}
    return {"low": 0, "high": max(1, min(_largest(case.dtype) // count, 1000))}


def _sum(case: _Case) -> tuple[Any, ...]:
    count = case.count()
    case.draw_layout("broadcast", "broadcast")
    weighted = case.function != "Accumulator" and case.chance(0.3)
    dtype = case.dtype
    if is_integral(dtype) and (weighted or case.function != "add_n"):
        dtype = "float64"
    elif dtype == "bool":
        dtype = "int64"
    elif is_integral(dtype) and count > _largest(dtype):
        case.option("dtype", dtype := "int64")
    if weighted:
        # Small enough that no float16 total overflows.
        case.option("weights", [weight / 500 for weight in weights_for(count)], "weighted")
    shape = case.shape(case.size(count, np.dtype(dtype).itemsize))
    case.note_operands(f"{count} x {shape}")
    case.draw_destination(shape, dtype, in_place=case.function != "Accumulator")
    case.draw_source(can_stream=case.function != "Accumulator")
    return (case.operands(count, shape, **_addends(case, count)),)


def _power(case: _Case) -> tuple[Any, ...]:
    rng, dtype = case.rng, case.dtype
    form = "arrays" if dtype == "bool" else rng.choice(["arrays", "exponent", "exponent", "base"])
    case.draw_layout(*(["broadcast"] * 2 if form == "arrays" else []))
    bases, exponents = {}, {"low": -3, "high": 3}
    scalar_base = rng.choice([2.0, 10.0, round(rng.uniform(0.2, 9), 2)])
    scalar_exponent = rng.choice([rng.randint(-4, 7), round(rng.uniform(-3, 3), 2), 0.5, 2])
    if dtype == "bool":
        dtype, exponents = "int8", {}
    elif is_integral(dtype) and form == "exponent" and case.chance(0.3):
        bases, scalar_exponent = {"low": 0, "high": 127}, round(rng.uniform(0.3, 3), 2)
        case.option("dtype", dtype := rng.choice(["float32", "float64"]))
    elif is_integral(dtype):
        scalar_base, scalar_exponent = 2, rng.randint(2, 6)
        high = min(int(_largest(dtype) ** (1 / scalar_exponent)) - 1, 1000)
        bases = {"low": -high if dtype.startswith("int") else 0, "high": high}
        exponents = {"low": 0, "high": scalar_exponent}
    elif dtype == "bfloat16" and form != "arrays":
        case.option("dtype", dtype)  # NumPy's promotion would make it float32

    shape = case.shape(case.size(2 if form == "arrays" else 1, np.dtype(dtype).itemsize))
    base = scalar_base if form == "base" else case.operands(1, shape, **bases)[0]
    if form == "exponent":
        exponent = scalar_exponent
    else:
        exponent = case.operands(2, shape, **exponents)[form == "arrays"]
    case.note_operands(" ** ".join(str(getattr(x, "shape", x)) for x in (base, exponent)))
    case.draw_destination(shape, dtype, in_place=True)
    if "out" in case.options and case.chance(0.4):
        case.option("where", Array(shape, "bool"), "where=")
    else:
        case.draw_source()
    return base, exponent


def _arange(case: _Case) -> tuple[Any, ...]:
    if case.dtype == "bool":
        case.dtype = "int64"
    length = case.size(0, np.dtype(case.dtype).itemsize)
    if is_integral(case.dtype):
        start, step = case.rng.randint(0, 9), case.rng.randint(1, 3)
        length = min(length, (_largest(case.dtype) - start) // step)
    else:
        # NumPy takes the step from the first two elements, so they must be exact in any dtype.
        start, step = 0.0, 2.0 ** -case.rng.randint(11, 14)
    case.note_operands(f"{length} from {start} by {step}")
    case.options["dtype"] = case.dtype
    case.draw_destination((length,), case.dtype)
    if case.chance(0.25):
        case.options["step"] = step
        case.option("num", length, "num=")
        return (start,)
    return start, start + length * step, step


def _ragged_arange(case: _Case) -> tuple[Any, ...]:
    case.options["dtype"] = case.dtype = case.rng.choice(_INTEGERS)
    longest = case.log_uniform(min(_largest(case.dtype) // 2, 10_000))
    counts = Array((max(case.size(1, 8) // longest, 1),), "int64", 0, longest)
    case.note_operands(f"{counts.size} counts of 0..{longest}")
    if case.chance(0.5):
        case.option("starts", counts, "starts=")
    return (counts,)


def _join(case: _Case) -> tuple[Any, ...]:
    count = case.count()
    case.draw_layout()
    shape = case.shape(case.size(count))
    case.note_operands(f"{count} x {shape}")
    stacks = case.function == "stack"
    axis = case.rng.randrange(len(shape) + stacks)
    case.option("axis", axis)
    if case.function == "concatenate" and case.chance(0.15):
        case.option("return_offsets", True)
    if case.function != "concat_offset":
        joined = [*shape[:axis], 1, *shape[axis:]] if stacks else list(shape)
        joined[axis] *= count
        case.draw_destination(tuple(joined), case.dtype)
    case.draw_source()
    return (case.operands(count, shape),)


def _split(case: _Case) -> tuple[Any, ...]:
    count = case.count()
    case.draw_layout()
    shape = list(case.shape(case.size(count)))
    axis = case.rng.randrange(len(shape))
    width = shape[axis]
    shape[axis] *= count
    case.note_operands(f"{tuple(shape)} in {count}")
    case.option("axis", axis)
    case.draw_source()
    (array,) = case.operands(1, tuple(shape))
    if case.chance(0.5):
        return array, count
    case.option("sizes", [width] * count, "sizes=")
    return (array,)


def _tree(case: _Case) -> tuple[Any, ...]:
    single = case.function in ("tree.pack", "tree.unpack")
    adds = case.function in ("tree.add_n", "tree.mean_n")
    count = 1 if single else case.count(100)
    if case.function == "tree.mean_n" and is_integral(case.dtype):
        case.dtype = "float32"  # peers round the ties of an integer mean differently
    case.draw_layout()
    leaf_count = case.log_uniform(min(400, _MAX_OPERANDS // count))
    largest = case.size(count * math.isqrt(leaf_count))
    sizes = [largest] + [
        case.log_uniform(largest / math.isqrt(leaf_count)) for _ in range(leaf_count - 1)
    ]
    values = _addends(case, count)
    columns = [case.operands(count, case.shape(size), **values) for size in sizes]
    trees = [
        {f"leaf{key}": leaf for key, leaf in enumerate(row)} for row in zip(*columns, strict=True)
    ]
    case.note_operands(f"{count} x {leaf_count} leaves of {sum(sizes)} elements in all")
    if case.function == "tree.mean_n" and case.chance(0.5):
        case.option("weights", weights_for(count), "weighted")
    case.draw_source(can_stream=adds)
    return (trees[0] if single else trees,)


# How to draw each function's arguments, and how often.
_FUNCTIONS = {
    "add_n": (_sum, 8),
    "mean_n": (_sum, 4),
    "Accumulator": (_sum, 1),
    "power": (_power, 10),
    "arange": (_arange, 3),
    "ragged_arange": (_ragged_arange, 1),
    "concat_offset": (_join, 1),
    "concatenate": (_join, 5),
    "stack": (_join, 3),
    "split": (_split, 1),
    "tree.add_n": (_tree, 1),
    "tree.mean_n": (_tree, 1),
    "tree.stack": (_tree, 1),
    "tree.pack": (_tree, 1),
    "tree.unpack": (_tree, 1),
}
