"""Outputs: a new result in NumPy's layout, or an `out` that is safe to write."""

from typing import Any

import numpy as np
from numpy import ndarray

from arraykit._dtypes import DType
from arraykit._kernels.arrays import Survey, axes_like, is_writable_block, near
from arraykit._kernels.memory import empty
from arraykit._operands import Array, Shape, refuse_if_special

_OVERLAP_EFFORT = 10_000


def new_result(found: Survey, shape: Shape, dtype: DType) -> Array:
    """An uninitialised result for elementwise work on the operands."""
    if found.flat:
        return empty(shape, dtype)
    return empty(shape, dtype, axes_like(found.arrays, len(shape), False, -1))


def _may_overlap(a: Array, b: Array) -> bool:
    return bool(np.may_share_memory(a, b, _OVERLAP_EFFORT))  # type: ignore[arg-type]


def _overlaps_itself(array: Array) -> bool:
    # Two elements that collide differ first on some axis, and can be shifted to its start.
    while array.ndim and array.size:
        if _may_overlap(array[:1], array[1:]):
            return True
        array = array[0, ...]
    return False


def check_out(out: Any) -> None:
    if type(out) is not ndarray:
        refuse_if_special(out, "out")
        if not isinstance(out, ndarray):
            raise TypeError(f"out must be an array, not a {type(out).__name__}")
    if is_writable_block(out):
        return
    if _overlaps_itself(out):
        raise ValueError(f"out overlaps itself: it has shape {out.shape} and strides {out.strides}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")


def _broadcasts_to(shape: Shape, target: Shape) -> bool:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    return len(shape) <= len(target) and all(n in (1, m) for n, m in pairs)


def check_out_shape(out: Array, shape: Shape, broadcasts: bool = False) -> None:
    """With `broadcasts`, a result may be repeated to fill `out`, as a ufunc's is."""
    actual = out.shape
    if actual == shape:
        return
    if not (broadcasts and _broadcasts_to(shape, actual)):
        raise ValueError(f"out has shape {actual}, but the result has shape {shape}")


def safe_target(out: Array, arrays: list[Array], elementwise: bool = True) -> tuple[Array, bool]:
    """Where to write the result, and whether that is one of the inputs.

    That is `out`, unless writing it could change an input before it is read. Then it is a new
    array, for the caller to copy to `out`.
    """
    in_place, others = near(out, arrays)
    unsafe = in_place and not elementwise
    for array in others:
        unsafe = unsafe or _may_overlap(out, array)
    return (np.empty_like(out, subok=False), False) if unsafe else (out, in_place)
