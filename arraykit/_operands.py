"""Inputs: conversion to ndarrays, refusal of what that would misread, and broadcasting."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain
from types import GeneratorType
from typing import Any

import numpy as np
from numpy import generic, ndarray
from numpy.typing import NDArray

from arraykit._dtypes import INT64, UINT64, UNSUPPORTED, is_supported, unsupported
from arraykit._kernels.arrays import Survey, broadcast, survey

Array = NDArray[Any]
Shape = tuple[int, ...]
Names = Sequence[str] | int  # of the operands, or the number of the first

NUMBERS = frozenset({bool, int, float, complex})
_DEEPEST_LIST = 64
_STREAMS = frozenset({GeneratorType, chain, map, type(iter([]))})
_HOLDERS: tuple[type[Iterable[Any]], ...] = (list, tuple, deque, type({}.values()))

# By the package that defines the type.
_CONVERSIONS = {
    "pandas": "x.to_numpy(), after aligning the labels",
    "polars": "x.to_numpy()",
    "xarray": "x.to_numpy(), after putting the dimensions in one order",
    "dask": "x.compute()",
    "pint": "x.m_as(unit)",
    "astropy": "x.to_value(unit)",
    "unyt": "x.to_value(unit)",
}


def name_of(index: int, names: Names) -> str:
    return f"operand {names + index}" if isinstance(names, int) else names[index]


def refuse_if_special(value: Any, name: str) -> None:
    """Refuse a value whose mask, labels or units `np.asarray` would drop."""
    kind = type(value)
    if isinstance(value, ndarray):
        if kind is ndarray or isinstance(value, np.memmap):
            return
    elif not callable(getattr(kind, "__array_ufunc__", None)):
        return
    conversion = _CONVERSIONS.get(kind.__module__.partition(".")[0], "np.asarray(x)")
    if isinstance(value, np.ma.MaskedArray):
        conversion = "np.ma.filled(x, fill_value)"
    raise TypeError(
        f"{name} is a {kind.__name__}, whose meaning a plain array would lose; write {conversion}"
    )


def _refuse_special_items(items: Sequence[Any], name: str, depth: int = 0) -> None:
    if depth > _DEEPEST_LIST:
        raise ValueError(f"{name} is nested more than {_DEEPEST_LIST} deep")
    if not NUMBERS.issuperset(map(type, items)):
        for item in items:
            if isinstance(item, (list, tuple)):
                _refuse_special_items(item, name, depth + 1)
            else:
                refuse_if_special(item, f"an item of {name}")


def as_array(value: Any, name: str) -> Array:
    if type(value) is ndarray:
        return value
    if isinstance(value, (list, tuple)):
        _refuse_special_items(value, name)
    else:
        refuse_if_special(value, name)
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None


def gather(items: Sequence[Any], names: Names = 0) -> Survey:
    """Survey numeric operands. Python integers past int64 stay as they are, for the caller."""
    found = survey(items)
    if not found.complete:
        found = survey(
            [
                item if type(item) in NUMBERS else as_array(item, name_of(index, names))
                for index, item in enumerate(items)
            ]
        )
    if found.types & UNSUPPORTED:
        for index, array in enumerate(found.arrays):
            if type(array) is not int and not is_supported(array.dtype):
                raise unsupported(name_of(index, names), array.dtype)
    return found


def check_collection(items: Any, name: str) -> None:
    """Refuse what is not a collection of operands, though it may be iterable."""
    if isinstance(items, (Mapping, Set, str, bytes)):
        hint = "; write list(x.values())" if isinstance(items, Mapping) else ""
        raise TypeError(f"{name} must be a sequence, not a {type(items).__name__}{hint}")
    refuse_if_special(items, name)
    if not (isinstance(items, Iterable) or hasattr(items, "__getitem__")) or (
        isinstance(items, (ndarray, generic)) and items.ndim == 0
    ):
        raise TypeError(f"{name} must be a sequence, not a single {type(items).__name__}")


def held_items(items: Any, name: str) -> Sequence[Any] | None:
    """The items of a collection that holds them all at once, or None if it may be a stream."""
    if type(items) is list or type(items) is tuple:
        return items
    if type(items) in _STREAMS:
        return None
    check_collection(items, name)
    if isinstance(items, ndarray):
        return list(np.asarray(items))
    return list(items) if isinstance(items, _HOLDERS) else None


def broadcast_shape(arrays: list[Any], names: Names = 0) -> Shape:
    shape = broadcast(arrays)
    if isinstance(shape, int):
        raise ValueError(
            f"{name_of(shape, names)} has shape {arrays[shape].shape}, which does not broadcast "
            f"with {broadcast(arrays[:shape])}, the shape of the operands before it"
        )
    return shape


def as_float(value: Any, name: str) -> float:
    try:
        return float(value)
    except OverflowError:
        raise OverflowError(f"{name} is too large for float64") from None


def as_integers(values: Any, name: str) -> Array:
    """Counts, sizes or indices as an aligned, contiguous array of native int64 or uint64."""
    array = as_array(values, name)
    if array.dtype.kind in "fO" and (isinstance(values, (list, tuple, int)) or not array.size):
        # NumPy takes floats or objects for no values, and for integers past int64.
        exact = np.array(values, object)
        if all(isinstance(value, (int, np.integer)) for value in exact.flat):
            try:
                return exact.astype(UINT64 if exact.size and exact.min() >= 0 else INT64)
            except OverflowError:
                raise OverflowError(f"{name} must all fit int64, or all fit uint64") from None
    if array.dtype.kind not in "biu":
        raise TypeError(f"{name} must be integers, but has dtype {array.dtype}")
    wide = UINT64 if array.dtype.kind == "u" else INT64
    is_clean = array.dtype == wide and array.flags.aligned and array.flags.c_contiguous
    return array if is_clean else array.astype(wide, "C")
