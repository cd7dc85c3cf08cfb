"""Where the pieces of a join lie, from their shapes alone."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.exceptions import AxisError
from numpy.typing import NDArray

from arraykit._kernels.arrays import boundaries, rank_of, survey
from arraykit._operands import Array, Shape, as_array, check_collection


def checked_axis(axis: Any, rank: int) -> int:
    index = axis if type(axis) is int else operator.index(axis)
    if not -rank <= index < rank:
        raise AxisError(index, rank)
    return index + rank if index < 0 else index


def _shape(item: Any) -> Shape:
    return item if type(item) is tuple else item.shape


def boundaries_along(items: list[Any], axis: Any) -> tuple[Array, int]:
    """The N + 1 boundaries of ndarrays or shapes that are joined, and the axis from the front."""
    if not items:
        raise ValueError("there are no operands: at least one array is needed")
    rank = rank_of(items[0])
    if not rank:
        raise ValueError("operand 0 is zero-dimensional, so it has no axis to be joined along")
    axis = checked_axis(axis, rank)
    found = boundaries(items, axis)
    if not isinstance(found, int):
        return found, axis
    first, shape = _shape(items[0]), _shape(items[found])
    if len(shape) != len(first):
        raise ValueError(
            f"operand {found} has {len(shape)} dimensions, but operand 0 has {len(first)}"
        )
    for other in range(len(first)):
        if other != axis and shape[other] != first[other]:
            raise ValueError(
                f"operand {found} has shape {shape}, but operand 0 has shape {first}: they must "
                f"match on axis {other}, and may differ only on axis {axis}"
            )
    raise OverflowError(f"with operand {found}, the length of axis {axis} does not fit int64")


def _checked_shape(shape: Any, index: int) -> Shape:
    try:
        extents = tuple([n if type(n) is int else operator.index(n) for n in shape])
    except TypeError:
        raise TypeError(f"the shape of operand {index} must be integers, not {shape!r}") from None
    if len(extents) > 64:
        raise ValueError(f"operand {index} has {len(extents)} dimensions, but NumPy allows 64")
    for extent in extents:
        if extent < 0:
            raise ValueError(f"operand {index} has shape {extents}, with a negative size")
        if extent >= 2**63:
            raise OverflowError(f"operand {index} has shape {extents}, which does not fit int64")
    return extents


def _shapes_of(items: Iterable[Any]) -> list[Any]:
    shapes = []
    for index, item in enumerate(items):
        shape = getattr(item, "shape", None)
        if shape is None:
            shape = as_array(item, f"operand {index}").shape
        shapes.append(_checked_shape(shape, index))
    return shapes


def concat_offset(
    arrays: Iterable[Any] | None = None,
    axis: int = 0,
    *,
    shapes: Iterable[Sequence[int]] | None = None,
) -> NDArray[np.int64]:
    """Return where each array would start in their concatenation.

    Parameters
    ----------
    arrays : iterable of array_like
        Of any dtype and library; only their shapes are read.
    axis : int, default 0
        The axis of the join. A negative one counts from the end.
    shapes : iterable of tuple of int
        The shapes themselves, in place of `arrays`.

    Returns
    -------
    ndarray of int64
        Of shape (N, rank); row ``i`` is the index of the first element of operand ``i``.

    Raises
    ------
    ValueError
        If the ranks or the other dimensions differ, or a size is negative.
    OverflowError
        If the joined length does not fit int64.
    numpy.exceptions.AxisError
        If there is no such axis.

    Examples
    --------
    >>> ak.concat_offset([np.ones((2, 3)), np.ones((2, 5))], axis=-1)
    array([[0, 0],
           [0, 3]])
    >>> ak.concat_offset(shapes=[(4,), (1,), (2,)]).ravel()
    array([0, 4, 5])
    """
    if (arrays is None) == (shapes is None):
        raise TypeError("concat_offset needs either arrays or shapes, and not both")
    given: Any = arrays if shapes is None else shapes
    if type(given) is not list and type(given) is not tuple:
        check_collection(given, "arrays" if shapes is None else "shapes")
    if shapes is not None:
        items = [_checked_shape(shape, index) for index, shape in enumerate(given)]
    elif type(given) in (list, tuple):
        found = survey(given)
        items = found.arrays if found.complete else _shapes_of(given)
    else:
        items = _shapes_of(given)
    edges, axis = boundaries_along(items, axis)
    offsets = np.zeros((len(items), len(_shape(items[0]))), np.int64)
    offsets[:, axis] = edges[:-1]
    return offsets
