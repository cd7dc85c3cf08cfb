"""A tree as one vector, and back."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from arraykit._dtypes import (
    COMPLEX,
    FLOAT,
    FLOAT64,
    INT64,
    DType,
    dtype_named,
    integer_limits,
    level_of,
    level_of_types,
    name_of_dtype,
    promote,
    requested_for,
)
from arraykit._interop import Tensors
from arraykit._join import concatenate, stack
from arraykit._kernels.arrays import survey
from arraykit._nest import Path, Structure, build, describe, take_apart
from arraykit._operands import Array, Shape, as_array, gather
from arraykit._results import check_out
from arraykit._stored import check_format

_FORMAT = 1


class Layout:
    """How `pack` laid a tree out in a vector. It can be pickled.

    Examples
    --------
    >>> flat, layout = ak.tree.pack({"w": np.ones((2, 2)), "b": np.zeros(2)})
    >>> layout.size
    6
    """

    __module__ = "arraykit.tree"  # pickles name the public path

    def __init__(self, structure: Structure, leaves: list[tuple[Path, Shape, str]]) -> None:
        self._structure = structure
        self._leaves = leaves

    @property
    def size(self) -> int:
        """The length of the vector."""
        return sum(math.prod(shape) for _, shape, _ in self._leaves)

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
        vector = gather([tensors.unwrap(flat, "flat")], ["flat"]).arrays[0]
        if np.shape(vector) != (self.size,):
            raise ValueError(f"flat has shape {np.shape(vector)}, but must have shape {(self.size,)}")
        viewed = flat if tensors.seen else vector
        own_name = name_of_dtype(vector.dtype) if vector.dtype.isnative else None
        leaves, start = [], 0
        for path, shape, name in self._leaves:
            stop = start + math.prod(shape)
            if name == own_name:
                leaves.append(viewed[start:stop].reshape(shape))
            else:
                values = _restored(vector[start:stop], dtype_named(name), path)
                leaves.append(tensors.wrap(values.reshape(shape)))
            start = stop
        return build(self._structure, iter(leaves))

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _FORMAT, "structure": self._structure, "leaves": self._leaves}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format("Layout", state, _FORMAT)
        self._structure, self._leaves = state["structure"], state["leaves"]


def _within(values: Array, dtype: DType) -> bool:
    least, most = integer_limits(dtype)
    return not values.size or least <= values.min().item() <= values.max().item() <= most


def _restored(values: Array, dtype: DType, path: Path) -> Array:
    if level_of(dtype) < COMPLEX:
        values = values.real
    if level_of(dtype) >= FLOAT:
        return concatenate([values], dtype=dtype, casting="unsafe")  # type: ignore[no-any-return]
    if level_of(values.dtype) == FLOAT:
        values = np.rint(values.astype(FLOAT64))
        if not np.isfinite(values).all():
            raise ValueError(f"the leaf at {describe(path)} is {dtype}, but flat is not finite there")
    if dtype.kind == "b":
        return values > 0
    if not _within(values, dtype):
        raise OverflowError(f"flat has a value that does not fit {dtype}, at {describe(path)}")
    return values.astype(dtype)


def _holds_exactly(dtype: DType, integers: Array) -> bool:
    if level_of(dtype) < FLOAT:
        return _within(integers, dtype)
    with np.errstate(over="ignore"):
        held = stack([integers], dtype=dtype, casting="unsafe")[0, ...].real.astype(FLOAT64)
    return _within(held, integers.dtype) and np.array_equal(held.astype(integers.dtype), integers)


def _vector_dtype(leaves: list[Array], types: int) -> DType:
    if level_of_types(types) >= FLOAT:
        return promote(survey([leaf for leaf in leaves if level_of(leaf.dtype) >= FLOAT]).types)
    if not leaves:
        return FLOAT64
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
    structure, leaves, paths = take_apart(tree)
    names = _LeafNames(paths)
    tensors = Tensors()
    leaves = [
        leaf if type(leaf) is np.ndarray else as_array(tensors.unwrap(leaf, names[i]), names[i])
        for i, leaf in enumerate(leaves)
    ]
    flat = tensors.call(_join_leaves, (leaves, names), {"dtype": dtype, "out": out})
    described = [
        (path, leaf.shape, name_of_dtype(leaf.dtype)) for path, leaf in zip(paths, leaves, strict=True)
    ]
    return flat, Layout(structure, described)


class _LeafNames:
    """Names for error messages, made only when one is needed."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths

    def __getitem__(self, index: int) -> str:
        return f"the leaf at {describe(self._paths[index])}"


def _join_leaves(leaves: list[Array], names: Any, dtype: Any, out: Any) -> Any:
    types = gather(leaves, names).types
    if out is not None:
        check_out(out)
    given = dtype is not None or out is not None
    chosen = requested_for(types, dtype, out) if given else _vector_dtype(leaves, types)
    for index, leaf in enumerate(leaves):
        if leaf.dtype.kind in "iu" and leaf.dtype != chosen and not _holds_exactly(chosen, leaf):
            raise ValueError(
                f"{names[index]} has {leaf.dtype} values that {chosen} cannot hold exactly; "
                "pass a wider dtype="
            )
    return concatenate(leaves or [[]], None, out, dtype=chosen, casting="unsafe")
