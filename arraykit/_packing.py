"""A tree as one vector, and back."""

import math
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from arraykit._dtypes import (
    COMPLEX,
    FLOAT,
    FLOAT64,
    INT64,
    UNSUPPORTED,
    DType,
    dtype_named,
    epsilon_of,
    has_integers,
    integer_limits,
    is_supported,
    level_of,
    name_of_dtype,
    promote,
    requested_for,
    type_names,
    types_named,
    unsupported,
)
from arraykit._interop._torch import Tensors
from arraykit._join import concatenate
from arraykit._kernels.arrays import Survey, survey
from arraykit._memo import memoised
from arraykit._nest import LEAF_ERRORS, Structure, build, error_at, place_of, take_apart
from arraykit._operands import Array, Shape, as_array, gather
from arraykit._results import check_out
from arraykit._stored import check_format

_FORMAT = 1
_PART = 16384  # elements that are converted at once


class Layout:
    """How `pack` laid a tree out in a vector. It can be pickled.

    Examples
    --------
    >>> flat, layout = ak.tree.pack({"w": np.ones((2, 2)), "b": np.zeros(2)})
    >>> layout.size
    6
    """

    __module__ = "arraykit.tree"  # pickles name the public path

    def __init__(self, structure: Structure, shapes: list[Shape], dtypes: list[str]) -> None:
        self._structure, self._shapes, self._dtypes = structure, shapes, dtypes

    @cached_property
    def _edges(self) -> list[int]:
        return [0, *accumulate(map(math.prod, self._shapes))]

    @property
    def size(self) -> int:
        """The length of the vector."""
        return self._edges[-1]

    def unpack(self, flat: Any) -> Any:
        """Rebuild the tree from a vector, with its structure, shapes and dtypes.

        Parameters
        ----------
        flat : array
            One-dimensional, of the packed length.

        Returns
        -------
        tree
            Leaves of the vector's dtype are views of it. Integer leaves round to nearest.

        Examples
        --------
        >>> flat, layout = ak.tree.pack({"w": np.zeros(2), "steps": np.array(3)})
        >>> layout.unpack(flat + 0.75)
        {'w': array([0.75, 0.75]), 'steps': array(4)}
        """
        tensors = Tensors()
        vector = gather((tensors.unwrap(flat, "flat"),), ("flat",)).arrays[0]
        edges = self._edges
        if np.shape(vector) != (edges[-1],):
            raise ValueError(f"flat has shape {np.shape(vector)}, but must have {(edges[-1],)}")
        viewed = flat if tensors.seen else vector
        own = name_of_dtype(vector.dtype) if vector.dtype.isnative else None
        leaves = []
        for index, (shape, name) in enumerate(zip(self._shapes, self._dtypes, strict=True)):
            part = slice(edges[index], edges[index + 1])
            if name == own:
                leaf = viewed[part]
            else:
                try:
                    leaf = tensors.wrap(_restored(vector[part], dtype_named(name)))
                except LEAF_ERRORS as error:
                    raise error_at(self._structure, index, error) from None
            leaves.append(leaf if len(shape) == 1 else leaf.reshape(shape))
        return build(self._structure, iter(leaves))

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _FORMAT,
            "structure": self._structure,
            "shapes": self._shapes,
            "dtypes": self._dtypes,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format("Layout", state, _FORMAT)
        Layout.__init__(self, state["structure"], state["shapes"], state["dtypes"])


def _within(values: Array, dtype: DType) -> bool:
    least, most = integer_limits(dtype)
    return not values.size or least <= values.min().item() <= values.max().item() <= most


def _restored(values: Array, dtype: DType) -> Array:
    if level_of(dtype) < COMPLEX == level_of(values.dtype):
        if values.imag.any():
            raise ValueError(f"flat holds imaginary parts, but the leaf has dtype {dtype}")
        values = values.real
    if level_of(dtype) >= FLOAT:
        return concatenate([values], dtype=dtype, casting="unsafe")  # type: ignore[no-any-return]
    if values.size == 1:  # a counter, which Python rounds in a tenth of the time
        return _nearest_integer(values.item(), dtype)
    if values.size:
        with np.errstate(invalid="ignore"):
            _nearest_integer(values.min().item(), dtype)
            _nearest_integer(values.max().item(), dtype)
    if dtype.kind == "b":
        return values > 0.5
    if level_of(values.dtype) < FLOAT:
        return values.astype(dtype)
    leaf = np.empty(values.shape, dtype)
    return np.rint(values, leaf, dtype=FLOAT64, casting="unsafe")


def _nearest_integer(value: float, dtype: DType) -> Array:
    if not math.isfinite(value):
        raise ValueError(f"flat holds {value}, but the leaf has dtype {dtype}")
    least, most = integer_limits(dtype)
    if dtype.kind != "b" and not least <= round(value) <= most:
        raise OverflowError(f"flat holds {value}, which does not fit the leaf's dtype, {dtype}")
    return np.array([max(least, round(value))], dtype)


def _holds_exactly(dtype: DType, integers: Array) -> bool:
    if level_of(dtype) < FLOAT:
        return np.can_cast(integers.dtype, dtype) or _within(integers, dtype)
    if integers.size == 1 and abs(integers.item()) <= 2 / epsilon_of(dtype):
        return True
    parts = np.nditer(integers, ["external_loop", "buffered", "zerosize_ok"], buffersize=_PART)
    return all(_survive(dtype, part) for part in parts)


def _survive(dtype: DType, integers: Any) -> bool:
    with np.errstate(over="ignore"):
        held = concatenate([integers], dtype=dtype, casting="unsafe").real.astype(FLOAT64)
    return _within(held, integers.dtype) and np.array_equal(held.astype(integers.dtype), integers)


@memoised
def _vector_dtype(types: int) -> DType:
    floating = [name for name in type_names(types) if level_of(dtype_named(name)) >= FLOAT]
    if floating or not types:
        return promote(types_named(floating or ["float64"]))
    return promote(types) if level_of(promote(types)) < FLOAT else INT64


def pack(tree: Any, *, dtype: DTypeLike | Any = None, out: Any = None) -> tuple[Any, Layout]:
    """Join a tree's leaves, each in C order, into one vector.

    Parameters
    ----------
    tree : nest of arrays
    dtype : dtype, optional
        The vector's dtype. By default that of `out`, or else the common one of the floating
        leaves, if there are any.
    out : array, optional
        Where to write the vector.

    Returns
    -------
    flat : array
        `out` if given.
    layout : Layout
        Its `~Layout.unpack` restores the tree.

    Raises
    ------
    ValueError
        If the vector cannot hold an integer leaf exactly.

    Examples
    --------
    >>> flat, layout = ak.tree.pack({"w": np.eye(2, dtype=np.float32), "steps": 7})
    >>> flat
    array([1., 0., 0., 1., 7.], dtype=float32)
    """
    structure, leaves = take_apart(tree)
    found = survey(leaves)
    # Converting a leaf of another type may run the caller's code.
    tensors = Tensors(False, found.complete or len(set(map(type, leaves))) == 1)
    if not found.complete or found.types & UNSUPPORTED or found.has_scalars:
        for index, leaf in enumerate(leaves):
            try:
                leaves[index] = _as_numeric(leaf, tensors)
            except LEAF_ERRORS as error:
                raise error_at(structure, index, error) from None
        found = survey(leaves)
    if dtype is None and out is None:
        flat = tensors.wrap(_join_leaves(structure, found, None, None))
    else:
        flat = tensors.call(_join_leaves, (structure, found), {"dtype": dtype, "out": out})
    shapes = [leaf.shape for leaf in leaves]
    return flat, Layout(structure, shapes, [name_of_dtype(leaf.dtype) for leaf in leaves])


def _as_numeric(leaf: Any, tensors: Tensors) -> Array:
    array = as_array(tensors.unwrap_briefly(leaf, "the leaf"), "the leaf")
    if not is_supported(array.dtype):
        raise unsupported("the leaf", array.dtype)
    return array


def _join_leaves(structure: Structure, found: Survey, dtype: Any, out: Any) -> Any:
    leaves, types = found.arrays, found.types
    if out is not None:
        check_out(out)
    given = dtype is not None or out is not None
    chosen = requested_for(types, dtype, out) if given else _vector_dtype(types)
    for index, leaf in enumerate(leaves if has_integers(types) else ()):
        own = leaf.dtype
        if own.type is not chosen.type and own.kind in "iu" and not _holds_exactly(chosen, leaf):
            raise ValueError(
                f"at {place_of(structure, index)}: the leaf has {own} values that {chosen} cannot "
                "hold exactly; pass a wider dtype="
            )
    return concatenate(leaves or [[]], None, out, dtype=chosen, casting="unsafe")
