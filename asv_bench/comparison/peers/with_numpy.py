"""NumPy, which does every job and so is also the reference for the others' results."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from benchmarks.data import is_integral
from benchmarks.workload import Call, bind

from .common import Operand, Tree, Weights, reduce_leaves, working_dtype
from .in_place import Steps

Arrays = list[np.ndarray]
Out = np.ndarray | None


def _start(array: np.ndarray, weight: float | None, dtype: np.dtype) -> np.ndarray:
    if weight is None:
        return array.astype(dtype)
    return np.asarray(np.multiply(array, weight, dtype=dtype))


def _add(total: np.ndarray, array: np.ndarray, weight: float | None) -> None:
    total += array if weight is None else np.multiply(array, weight, dtype=total.dtype)


def _finish(total: np.ndarray, dtype: np.dtype) -> np.ndarray:
    if total.dtype == dtype:
        return total
    return (np.rint(total) if is_integral(dtype) else total).astype(dtype)


_STEPS = Steps(np.dtype, _start, _add, _finish)


def _given(**options: Any) -> dict[str, Any]:
    """Leave out keywords at their default, which cost a small call time to parse."""
    return {key: value for key, value in options.items() if value is not None}


def _into(out: Out, call: Call) -> Call:
    def store() -> Out:
        np.copyto(out, call())
        return out

    return call if out is None else store


def add_n(
    arrays: Arrays,
    dtype: np.dtype,
    weights: Weights = None,
    scale: float | None = None,
    out: Out = None,
    stream: bool = False,
) -> Call:
    working = working_dtype(dtype, bool(weights or scale))
    if weights or stream or len(arrays) == 1 or working != dtype:
        operands = (lambda: (array for array in arrays)) if stream else (lambda: arrays)
        return _into(out, lambda: _STEPS.total(operands(), weights, scale, working, dtype))

    # Adding the first two spares the copy that starts the general loop.
    cast = None if np.result_type(*arrays[:2]) == dtype else dtype
    first_pair, rest = bind(np.add, *arrays[:2], **_given(out=out, dtype=cast)), arrays[2:]

    def call() -> np.ndarray:
        total = first_pair()
        for array in rest:
            total += array
        if scale:
            total *= scale
        return total

    return call


def power(
    base: Operand, exponent: Operand, dtype: np.dtype, out: Out = None, where: Out = None
) -> Call:
    natural = np.power(*(x.flat[:1] if np.ndim(x) else x for x in (base, exponent))).dtype
    cast = None if natural == dtype else dtype
    if cast is not None and not is_integral(dtype):
        # bfloat16 has no loop for a Python scalar.
        base, exponent = (x if np.ndim(x) else dtype.type(x) for x in (base, exponent))
    return bind(np.power, base, exponent, **_given(out=out, where=where, dtype=cast))


def arange(*bounds: Any, dtype: np.dtype, out: Out = None) -> Call:
    cast = None if np.result_type(*bounds) == dtype else dtype
    return _into(out, bind(np.arange, *bounds, **_given(dtype=cast)))


def ragged_arange(counts: np.ndarray, dtype: np.dtype, starts: Out = None) -> Call:
    def call() -> np.ndarray:
        shifts = counts - counts.cumsum()
        if starts is not None:
            shifts += starts
        result = shifts.repeat(counts)
        result += np.arange(len(result))
        return result.astype(dtype, copy=False)

    return call


def _boundaries(arrays: Iterable[np.ndarray], axis: int) -> np.ndarray:
    return np.array([0] + [array.shape[axis] for array in arrays]).cumsum()


def concat_offset(arrays: Arrays, axis: int = 0) -> Call:
    def call() -> np.ndarray:
        offsets = np.zeros((len(arrays), arrays[0].ndim), np.int64)
        offsets[:, axis] = _boundaries(arrays, axis)[:-1]
        return offsets

    return call


def concatenate(
    arrays: Arrays,
    axis: int | None = None,
    out: Out = None,
    dtype: str | None = None,
    return_offsets: bool = False,
) -> Call:
    join = bind(np.concatenate, arrays, **_given(axis=axis, out=out, dtype=dtype))
    return (lambda: (join(), _boundaries(arrays, axis or 0))) if return_offsets else join


def stack(arrays: Arrays, axis: int = 0, out: Out = None) -> Call:
    return bind(np.stack, arrays, axis, out)


def split(
    array: np.ndarray, sections: int | None = None, axis: int = 0, sizes: list[int] | None = None
) -> Call:
    if sizes is None:
        return bind(np.split, array, sections, axis)
    return lambda: np.split(array, list(itertools.accumulate(sizes[:-1])), axis)


def tree_add_n(
    trees: list[Tree],
    weights: Weights = None,
    scale: float | None = None,
    plain_loop: bool = False,
    stream: bool = False,
) -> Call:
    dtypes = {key: leaf.dtype.newbyteorder("=") for key, leaf in trees[0].items()}
    return _STEPS.tree_call(trees, dtypes, weights, scale, plain_loop, stream)


def tree_stack(trees: list[Tree]) -> Call:
    return bind(reduce_leaves, np.stack, trees)


def tree_pack(tree: Tree) -> Call:
    dtypes = [leaf.dtype for leaf in tree.values()]
    dtype = np.result_type(*([dtype for dtype in dtypes if not is_integral(dtype)] or dtypes))

    def call() -> tuple[np.ndarray, list[tuple[Any, ...]]]:
        layout = [(key, leaf.shape, leaf.size, leaf.dtype) for key, leaf in tree.items()]
        return np.concatenate(list(tree.values()), axis=None, dtype=dtype), layout

    return call


def tree_unpack(tree: Tree) -> Call:
    flat, layout = tree_pack(tree)()
    layout = [(*entry, dtype.newbyteorder("=")) for *entry, dtype in layout]

    def call() -> Tree:
        unpacked, start = {}, 0
        for key, shape, size, dtype in layout:
            unpacked[key] = flat[start : start + size].reshape(shape).astype(dtype, copy=False)
            start += size
        return unpacked

    return call
