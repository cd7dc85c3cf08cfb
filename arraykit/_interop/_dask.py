"""Dask arrays, which stay lazy: the same functions run on each chunk."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

import arraykit
from arraykit._offsets import boundaries_along
from arraykit._operands import NUMBERS, Shape, as_array, broadcast_shape
from arraykit._sum import equal_shape, nonempty
from arraykit._weights import weight_list


def _apply(name: str, options: dict[str, Any], *operands: Any) -> Any:
    function = getattr(arraykit, name)
    with arraykit.num_threads(1):  # the scheduler already has a task on every core
        return function(*operands, **options) if name == "power" else function(operands, **options)


def _apply_to_chunks(
    name: str, options: dict[str, Any], numbers: dict[int, Any], *chunks: Any
) -> Any:
    remaining = iter(chunks)
    total = len(numbers) + len(chunks)
    operands = [numbers[i] if i in numbers else next(remaining) for i in range(total)]
    return np.asarray(_apply(name, options, *operands))


def _held(operands: Iterable[Any]) -> list[Any]:
    streamed = not isinstance(operands, list)
    held = []
    for index, operand in enumerate(operands):
        if type(operand) in NUMBERS or isinstance(operand, da.Array):
            held.append(operand)
        else:  # a reader may reuse its buffer
            array = as_array(operand, f"operand {index}")
            held.append(array.copy() if streamed else array)
    return held


def _stand_in(operand: Any) -> Any:
    """What promotes and is refused as the operand is, without any elements."""
    return operand if type(operand) in NUMBERS else meta_from_array(operand, ndim=1)


def _check_shapes(shapes: list[Shape], broadcasts: bool) -> None:
    if sum(bool(shape) or not broadcasts for shape in shapes) < 2:
        return
    for index, shape in enumerate(shapes):
        if np.isnan(shape).any():
            raise ValueError(
                f"operand {index} has chunks of unknown size, which cannot be matched with the "
                "other operands'; write x.compute_chunk_sizes()"
            )
    check = broadcast_shape if broadcasts else equal_shape
    check([np.broadcast_to(False, shape) for shape in shapes])


def _elementwise(name: str, operands: list[Any], options: dict[str, Any]) -> Any:
    if options.get("weights") is not None:
        options["weights"] = weight_list(options["weights"], len(operands))
    if options.pop("skip_empty", False):
        kept = nonempty(operands)
        operands = [operands[index] for index in kept]
        if options.get("weights"):
            options["weights"] = [options["weights"][index] for index in kept]
    _check_shapes([np.shape(operand) for operand in operands], options.pop("broadcast", True))

    # Python numbers go round Dask, which would give them a dtype.
    numbers = {i: operand for i, operand in enumerate(operands) if type(operand) in NUMBERS}
    arrays = [da.asarray(operand) for i, operand in enumerate(operands) if i not in numbers]
    if not arrays:  # all were empty, and skipped
        return da.asarray(_apply(name, options, *operands))
    dtype = _apply(name, options, *map(_stand_in, operands)).dtype
    on_chunks = partial(_apply_to_chunks, name, options, numbers)
    rank = max(array.ndim for array in arrays)
    indexed = [part for a in arrays for part in (a, tuple(range(rank - a.ndim, rank)))]
    meta = np.empty((0,) * rank, dtype)
    return da.blockwise(on_chunks, tuple(range(rank)), *indexed, token=name, meta=meta)


def _converted(options: dict[str, Any], chunk: Any) -> Any:
    return _apply("stack", options, chunk)[0, ...]


def _join(name: str, operands: list[Any], options: dict[str, Any]) -> Any:
    axis, with_offsets = options.pop("axis", 0), options.pop("return_offsets", False)
    pieces = [da.asarray(operand) for operand in operands]
    if axis is None:
        pieces, axis = [piece.ravel() for piece in pieces], 0
    dtype = _apply(name, options, *map(_stand_in, pieces)).dtype
    convert = partial(_converted, options | {"dtype": dtype})
    pieces = [
        piece if piece.dtype == dtype else piece.map_blocks(convert, meta=piece._meta.astype(dtype))
        for piece in pieces
    ]
    result = da.stack(pieces, axis) if name == "stack" else da.concatenate(pieces, axis)
    if with_offsets:
        return result, boundaries_along([piece.shape for piece in pieces], axis)[0]
    return result


def call(name: str, operands: Iterable[Any], options: dict[str, Any]) -> Any:
    if options.pop("out", None) is not None or options.pop("where", True) is not True:
        raise TypeError(
            "a Dask result is lazy, so it takes no out= or where=; use dask.array.store"
        )
    build = _join if name in ("concatenate", "stack") else _elementwise
    return build(name, _held(operands), options)
