"""Splitting an array into views."""

import operator
from itertools import accumulate, pairwise
from typing import Any

from arraykit._interop import adapted
from arraykit._offsets import checked_axis
from arraykit._operands import as_array, as_integers


@adapted
def split(
    array: Any,
    indices_or_sections: Any = None,
    axis: int = 0,
    *,
    sizes: Any = None,
    offsets: Any = None,
) -> list[Any]:
    """Split an array into views along an axis. Give one of the three ways to cut it.

    Parameters
    ----------
    array : array_like
        Of any dtype.
    indices_or_sections : int or sequence of int
        As for `numpy.split`: a number of equal parts, or the indices to cut at.
    axis : int, default 0
        The axis to cut.
    sizes : sequence of int
        The length of each part. They must add up to the length of the axis.
    offsets : sequence of int
        The N + 1 boundaries, from 0 to the length of the axis, as `concatenate` returns them.

    Returns
    -------
    list of array
        Views of `array`.

    Examples
    --------
    >>> ak.split(np.arange(5), sizes=[2, 0, 3])
    [array([0, 1]), array([], dtype=int64), array([2, 3, 4])]
    >>> ak.split(np.arange(4), 2)
    [array([0, 1]), array([2, 3])]
    """
    return parts_of(
        as_array(array, "array"), indices_or_sections, axis, sizes=sizes, offsets=offsets
    )


def parts_of(
    array: Any,
    indices_or_sections: Any = None,
    axis: int = 0,
    *,
    sizes: Any = None,
    offsets: Any = None,
) -> list[Any]:
    """`split`, for anything that has a shape and can be sliced."""
    if (indices_or_sections is not None) + (sizes is not None) + (offsets is not None) != 1:
        raise TypeError("split needs exactly one of indices_or_sections, sizes and offsets")
    axis = checked_axis(axis, array.ndim)
    edges = _cut_points(array.shape[axis], indices_or_sections, sizes, offsets)
    if hasattr(array, "tensor_split") and len(edges) > 1 and max(edges) < 2**63:
        return list(array.tensor_split(edges[1:-1], axis))  # sooner than by slices
    if axis == 0:
        return [array[start:stop] for start, stop in pairwise(edges)]
    before = (slice(None),) * axis
    return [array[(*before, slice(start, stop))] for start, stop in pairwise(edges)]


def _cut_points(length: int, indices_or_sections: Any, sizes: Any, offsets: Any) -> list[int]:
    if indices_or_sections is not None:
        if getattr(indices_or_sections, "ndim", 1) and hasattr(indices_or_sections, "__len__"):
            return [0, *_integer_list(indices_or_sections, "indices_or_sections"), length]
        sections = indices_or_sections
        whole = isinstance(sections, float) and sections.is_integer()  # as from len(x) / n
        sections = int(sections) if whole else operator.index(sections)
        if sections <= 0 or length % sections:
            raise ValueError(f"an axis of length {length} has no {sections} equal parts")
        return [length // sections * index for index in range(sections + 1)]
    if sizes is not None:
        name, edges = "sizes", [0, *accumulate(_integer_list(sizes, "sizes"))]
    else:
        name, edges = "offsets", _integer_list(offsets, "offsets")
    for index, (start, stop) in enumerate(pairwise(edges)):
        if stop < start:
            raise ValueError(f"{name} give part {index} the negative length {stop - start}")
    if not edges or edges[0] != 0 or edges[-1] != length:
        covered = f"{edges[0]} to {edges[-1]}" if edges else "nothing"
        raise ValueError(f"{name} cover {covered}, but must cover the axis from 0 to {length}")
    return edges


def _integer_list(values: Any, name: str) -> list[int]:
    array = as_integers(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must be one-dimensional, but has shape {array.shape}")
    return array.tolist()  # type: ignore[no-any-return]
