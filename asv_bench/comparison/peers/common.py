"""What several peers need."""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from benchmarks.data import is_integral

Operand = np.ndarray | float
Weights = Sequence[float] | None
Tree = dict[str, Any]


class Unsupported(Exception):
    """The library cannot do the same job."""


def working_dtype(dtype: np.dtype, scaled: bool) -> np.dtype:
    """The narrowest dtype that anyone would add in: a mean of 16-bit floats needs float32."""
    if scaled and is_integral(dtype):
        return np.dtype(np.float64)
    return np.dtype(np.float32) if scaled and dtype.itemsize == 2 else dtype


def is_plain(array: np.ndarray) -> bool:
    return array.flags.c_contiguous and array.dtype.isnative


def require_plain(arrays: Iterable[np.ndarray]) -> None:
    """Refuse layouts that moving to the library would tidy up before the clock starts."""
    if not all(map(is_plain, arrays)):
        raise Unsupported("layout")


def interleaved(operand: Operand) -> np.ndarray | None:
    """The array whose first channel this operand is, if it is one."""
    base = getattr(operand, "base", None)
    return base if base is not None and base.shape[:-1] == np.shape(operand) else None


def progression(bounds: tuple[float, ...]) -> tuple[float, float, int]:
    """The start, step and length of `arange(*bounds)`."""
    start, stop, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    return start, step, math.ceil((stop - start) / step)


def sum_expression(terms: Sequence[str], weights: Weights, scale: float | None, cast: str) -> str:
    """The source of a weighted sum. `cast` names a function that gives a constant its type."""
    if weights:
        terms = [f"{cast}({weight}) * {term}" for weight, term in zip(weights, terms, strict=True)]
    total = " + ".join(terms)
    return f"({total}) * {cast}({scale})" if scale else total


def traced_sum(arrays: Sequence[Any], weights: Weights, scale: float | None) -> Any:
    """A weighted sum in plain operators, for a compiler to fuse or as most people write it."""
    terms = map(operator.mul, arrays, weights) if weights else arrays
    total = functools.reduce(operator.add, terms)
    return total * scale if scale else total


def reduce_leaves(reduce: Callable[[list[Any]], Any], trees: Sequence[Tree]) -> Tree:
    return {key: reduce([tree[key] for tree in trees]) for key in trees[0]}
