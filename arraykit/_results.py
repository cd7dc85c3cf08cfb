"""Outputs: a new result in NumPy's layout, or an `out` that is safe to write."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arraykit._dtypes import DType
from arraykit._kernels.arrays import Survey, is_writable_block, near
from arraykit._kernels.memory import empty
from arraykit._operands import Array, Shape, refuse_if_special

_MOST_LAYOUTS = 32  # that NumPy is asked about; its iterator takes a limited number
_OVERLAP_EFFORT = 10_000


def axes_like(arrays: list[Array], combine: Callable[[list[Array]], Array]) -> list[int]:
    """The result's axes from the slowest, learnt by letting NumPy combine the arrays' corners."""
    distinct = {(array.shape, array.strides): array for array in arrays if array.ndim}
    corners = [array[(slice(2),) * array.ndim] for array in distinct.values()]
    model = combine(corners[:_MOST_LAYOUTS])
    slowness = [(stride, extent) for stride, extent in zip(model.strides, model.shape, strict=True)]
    return sorted(range(model.ndim), key=slowness.__getitem__, reverse=True)


def _as_a_ufunc_would(corners: list[Array]) -> Array:
    flags: Any = [["readonly"]] * len(corners) + [["writeonly", "allocate"]]
    dtypes = [None] * len(corners) + [np.bool_]
    return np.nditer([*corners, None], ["zerosize_ok"], flags, dtypes).operands[-1]


def new_result(found: Survey, shape: Shape, dtype: DType) -> Array:
    """An uninitialised result for elementwise work on the operands."""
    if found.c_order:
        return empty(shape, dtype)
    if found.fortran and found.common_shape() is not None:
        return empty(shape, dtype, range(len(shape) - 1, -1, -1))
    return empty(shape, dtype, axes_like(found.arrays, _as_a_ufunc_would))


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
    if type(out) is not np.ndarray:
        refuse_if_special(out, "out")
        if not isinstance(out, np.ndarray):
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
