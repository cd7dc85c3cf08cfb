"""Joining arrays along an old or a new axis."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from arraykit._dtypes import (
    UNSUPPORTED,
    DType,
    disagreement,
    does_not_fit,
    is_supported,
    level_of,
    level_of_types,
    promote,
    requested,
)
from arraykit._interop import adapted
from arraykit._kernels.arrays import (
    Survey,
    axes_like,
    element_count,
    flat_boundaries,
    is_run,
    joined_shape,
    survey,
    unit_boundaries,
)
from arraykit._kernels.kernels import join
from arraykit._kernels.memory import empty
from arraykit._kernels.status import FLATTENED, INTEGER_OVERFLOW, STACKED, report_events
from arraykit._offsets import boundaries_along, checked_axis
from arraykit._operands import Array, Shape, as_array, held_items
from arraykit._results import check_out, check_out_shape, safe_target

Casting = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
_SMALL_PIECE = 2048  # elements; NumPy copies one sooner than a walk starts
_PIECES_AT_ONCE = 64  # bounds the memory of those copies
_ONE_PIECE = unit_boundaries(1)
_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


@adapted
def concatenate(
    arrays: Sequence[Any] | Any,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | Any = None,
    casting: Casting = "same_kind",
    return_offsets: bool = False,
) -> Any:
    """Join arrays along an existing axis. Also named ``concat``.

    This is `numpy.concatenate`, for all its dtypes, except that `out` may overlap the operands,
    integers never wrap around unasked, and an empty Python list decides no dtype.

    Parameters
    ----------
    arrays : sequence of array_like
        Their shapes must match on every other axis.
    axis : int or None, default 0
        With None, the arrays are flattened first.
    out : array, optional
        Where to write the result.
    dtype : dtype, optional
        By default that of `out`, or else the operands' common one.
    casting : {"no", "equiv", "safe", "same_kind", "unsafe"}, default "same_kind"
        Which conversions are allowed, as in NumPy. Only "unsafe" lets integers wrap around.
    return_offsets : bool, default False
        Also return the boundaries.

    Returns
    -------
    result : array
        `out` if given.
    offsets : array of int64
        With `return_offsets`: the N + 1 boundaries along the axis, as `split` takes them.

    Raises
    ------
    OverflowError
        If an integer does not fit the dtype.

    Examples
    --------
    >>> ak.concatenate([[1, 2], [], [3]])
    array([1, 2, 3])
    >>> ak.concatenate([[1, 2], [], [3]], return_offsets=True)[1]
    array([0, 2, 2, 3])
    """
    found = _gather_pieces(arrays, axis is None, dtype, out, casting)
    pieces = found.arrays
    if axis is None:
        edges = flat_boundaries(pieces)
        if edges is None:
            raise ValueError("the operands have more elements than any array can hold")
        shape: Shape = (edges.item(-1),)
    else:
        edges, axis = boundaries_along(pieces, axis)
        shape = joined_shape(pieces[0], axis, edges)
    result = _join(found, shape, edges, axis, False, out, dtype, casting)
    return (result, edges) if return_offsets else result


@adapted
def stack(
    arrays: Sequence[Any] | Any,
    axis: int = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | Any = None,
    casting: Casting = "same_kind",
) -> Any:
    """Join arrays of one shape along a new axis.

    This is `numpy.stack`, with the same differences as `concatenate`.

    Parameters
    ----------
    arrays : sequence of array_like
        All of one shape.
    axis : int, default 0
        The place of the new axis in the result.
    out, dtype, casting
        As for `concatenate`.

    Returns
    -------
    array
        `out` if given.

    Examples
    --------
    >>> ak.stack([[1, 2, 3], [4, 5, 6]], axis=-1)
    array([[1, 4],
           [2, 5],
           [3, 6]])
    """
    found = _gather_pieces(arrays, False, dtype, out, casting)
    pieces = found.arrays
    model = found.common_shape()
    if model is None or (model and found.has_scalars):
        raise _unequal_shapes(pieces)
    axis = checked_axis(axis, len(model) + 1)
    extents = list(model)
    extents.insert(axis, len(pieces))
    edges = unit_boundaries(len(pieces))
    return _join(found, tuple(extents), edges, axis, True, out, dtype, casting)


def _unequal_shapes(pieces: list[Array]) -> ValueError:
    first = pieces[0].shape
    index = next(index for index, piece in enumerate(pieces) if piece.shape != first)
    return ValueError(
        f"operand {index} has shape {pieces[index].shape}, but operand 0 has shape {first}: "
        "stacked arrays must have the same shape"
    )


def _gather_pieces(
    arrays: Any, weak_scalars: bool, dtype: Any, out: Any, casting: Casting
) -> Survey:
    items = held_items(arrays, "arrays")
    if items is None:
        if not hasattr(arrays, "__getitem__"):
            raise TypeError(
                f"arrays must be a sequence, not a {type(arrays).__name__}; write list(arrays)"
            )
        items = list(arrays)
    if not items:
        raise ValueError("there are no operands: at least one array is needed")
    found = survey(items)
    if found.complete and not found.has_scalars:
        return found

    pieces = [as_array(item, f"operand {index}") for index, item in enumerate(items)]
    # What takes its dtype from the rest: an empty list, and as in NumPy a flattened Python number.
    weak = {
        index: item
        for index, item in enumerate(items)
        if (weak_scalars and type(item) in (int, float, complex))
        or (isinstance(item, (list, tuple)) and not pieces[index].size and _holds_no_array(item))
    }
    strong = {piece.dtype for index, piece in enumerate(pieces) if index not in weak}
    numbers = [item for item in weak.values() if not isinstance(item, (list, tuple))]
    wanted = getattr(out, "dtype", dtype)
    if wanted is None and weak and (strong or numbers):
        wanted = np.result_type(*strong, *numbers) if numbers else strong.pop()
    for index, item in weak.items() if wanted is not None else ():
        if isinstance(item, (list, tuple)):
            pieces[index] = np.empty(pieces[index].shape, wanted)
        elif np.dtype(wanted).kind not in "SU":  # whose length may be left to the join
            pieces[index] = np.empty((), wanted)
            _store_number(pieces[index], item, casting)
    return survey(pieces)


def _store_number(target: Array, number: Any, casting: Casting) -> None:
    np.copyto(target, number, casting)
    if type(number) is int and target.dtype.kind in "iu":
        target[()] = number  # which refuses one that does not fit, as older `copyto` does not


def _holds_no_array(item: Any) -> bool:
    return isinstance(item, (list, tuple)) and all(map(_holds_no_array, item))


def _join(
    found: Survey,
    shape: Shape,
    edges: Array,
    axis: int | None,
    stacked: bool,
    out: Any,
    dtype: Any,
    casting: Casting,
) -> Array:
    pieces = found.arrays
    if out is not None:
        check_out(out)
        check_out_shape(out, shape)
    if casting != "same_kind" and casting not in _CASTINGS:
        raise ValueError(f"casting must be one of {', '.join(_CASTINGS)}, not {casting!r}")
    chosen = _kernel_dtype(found, dtype, out, casting)
    if chosen is None:
        return _join_in_numpy(pieces, axis, stacked, out, dtype, casting)

    if out is not None:
        target = safe_target(out, pieces, False)[0]
    elif found.flat or axis is None:
        target = empty(shape, chosen)
    else:
        target = empty(shape, chosen, axes_like(pieces, len(shape), True, axis if stacked else -1))

    fatal = 0 if casting == "unsafe" else INTEGER_OVERFLOW
    if axis is None:
        status = _join_flattened(target, found, edges, fatal)
    else:
        status = join(target, pieces, edges, axis, STACKED if stacked else 0, fatal)
    if status and status & fatal:
        raise _overflow_error(pieces, chosen)
    if out is not None and target is not out:
        np.copyto(out, target)
    if status:
        report_events("cast", status)
    return target if out is None else out


def _join_flattened(target: Array, found: Survey, edges: Array, fatal: int) -> int:
    """Copy each piece in C order to its part of a vector, and return the status."""
    if found.flat or all(map(is_run, found.arrays)):
        return join(target, found.arrays, edges, 0, FLATTENED, fatal)
    status = 0
    for first in range(0, len(found.arrays), _PIECES_AT_ONCE):
        pieces = found.arrays[first : first + _PIECES_AT_ONCE]
        bounds = edges[first : first + _PIECES_AT_ONCE + 1]
        pieces = [x if is_run(x) or element_count(x) > _SMALL_PIECE else x.copy() for x in pieces]
        if all(map(is_run, pieces)):
            part = target[bounds[0] : bounds[-1]]
            status |= join(part, pieces, bounds - bounds[0], 0, FLATTENED, fatal)
            continue
        for index, piece in enumerate(pieces):
            part = target[bounds[index] : bounds[index + 1]].reshape(piece.shape)
            status |= join(part[None], [piece], _ONE_PIECE, 0, STACKED, fatal)
    return status


def _kernel_dtype(found: Survey, dtype: Any, out: Any, casting: Casting) -> DType | None:
    """The result's dtype, or None if the kernels lack it or a conversion to it."""
    types = found.types
    if types & UNSUPPORTED:
        return None
    if dtype is None and out is None:
        chosen = promote(types)
        if casting == "same_kind":
            return chosen
    elif is_supported(np.dtype(dtype) if out is None else out.dtype):
        chosen = requested(dtype, out)
    else:
        return None
    wanted = chosen if out is None else out.dtype
    allowed = wanted
    for index, piece in enumerate(found.arrays if casting != "unsafe" else ()):
        if piece.dtype is not allowed and piece.dtype != allowed:
            allowed = piece.dtype
            if not np.can_cast(allowed, wanted, casting):
                raise TypeError(
                    f"operand {index} has dtype {allowed}, which casting={casting!r} does not "
                    f"convert to {wanted}"
                )
    return chosen if level_of(chosen) >= level_of_types(types) else None


def _join_in_numpy(
    pieces: list[Array], axis: Any, stacked: bool, out: Any, dtype: Any, casting: Casting
) -> Array:
    combine: Any = np.stack if stacked else np.concatenate
    if out is None:
        return combine(pieces, axis, dtype=dtype, casting=casting)  # type: ignore[no-any-return]
    if dtype is not None and np.dtype(dtype).newbyteorder("=") != out.dtype.newbyteorder("="):
        raise disagreement(dtype, out)
    target = combine(pieces, axis, safe_target(out, pieces, False)[0], casting=casting)
    if target is not out:
        np.copyto(out, target)
    return out  # type: ignore[no-any-return]


def _overflow_error(pieces: list[Array], dtype: DType) -> OverflowError:
    limits = np.iinfo(dtype)
    index = next(
        index
        for index, piece in enumerate(pieces)
        if piece.size and not limits.min <= int(piece.min()) <= int(piece.max()) <= limits.max
    )
    return does_not_fit(f"a value of operand {index}", dtype, 'casting="unsafe" to wrap around')
