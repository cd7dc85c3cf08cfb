"""xarray's DataArrays, with dimensions matched by name."""

from collections.abc import Callable, Hashable
from itertools import count
from typing import Any

import numpy as np
import xarray as xr


class _Labels:
    """The dimensions, coordinates and names of the operands so far."""

    def __init__(self) -> None:
        self.sizes: dict[Hashable, int] = {}  # in order of appearance, as the result has them
        self.axes: list[Hashable] = []  # new ones go first, so that earlier operands broadcast
        self.coordinates: dict[Hashable, xr.Variable] = {}
        self.sources: list[xr.Dataset] = []
        self.conflicts: set[Hashable] = set()
        self.names: set[Hashable] = set()
        self.has_unlabelled = False

    def note(self, array: Any, name: str) -> None:
        if not isinstance(array, xr.DataArray):
            return
        self.axes[:0] = [dimension for dimension in array.dims if dimension not in self.sizes]
        for dimension, size in array.sizes.items():
            if self.sizes.setdefault(dimension, size) != size:
                raise ValueError(
                    f"{name} has {size} elements along {dimension!r}, but an earlier operand has "
                    f"{self.sizes[dimension]}"
                )
        if not self.coordinates.keys() >= set(array.coords):
            self.sources.append(array.coords.to_dataset())
        for key, values in array.coords.variables.items():
            known = self.coordinates.setdefault(key, values)
            if known is values or known.broadcast_equals(values):
                continue
            if known.ndim or values.ndim:
                raise ValueError(
                    f"{name} has other {key!r} coordinates than an earlier operand; "
                    "align them first, with xarray.align"
                )
            self.conflicts.add(key)  # as xarray drops the times of frames that it adds
        self.names.add(array.name)

    def data_of(self, array: Any) -> Any:
        """A view with one axis for each of `axes`."""
        if not isinstance(array, xr.DataArray):
            self.has_unlabelled |= np.ndim(array) > 0
            return array
        data = array.variable.transpose(*[axis for axis in self.axes if axis in array.dims]).data
        return data[(*[slice(None) if axis in array.dims else None for axis in self.axes], ...)]

    def admit(self, array: Any, index: int) -> Any:
        self.note(array, f"operand {index}")
        return self.data_of(array)

    def label(self, data: Any) -> xr.DataArray:
        shape = tuple(self.sizes[axis] for axis in self.axes)
        if data.shape != shape or (self.has_unlabelled and self.axes != list(self.sizes)):
            raise ValueError(
                f"an operand without names does not fit the dimensions {self.sizes}; "
                "make it a DataArray"
            )
        name = next(iter(self.names)) if len(self.names) == 1 else None
        result = xr.DataArray(data, dims=self.axes).rename(name).transpose(*self.sizes)
        for source in self.sources:
            result = result.assign_coords(source.drop_vars(self.conflicts, errors="ignore").coords)
        return result


def call(function: Callable[..., Any], operands: Any, options: dict[str, Any]) -> Any:
    """Call `function(operands, **options)` on the data, and label its result."""
    labels = _Labels()
    out = options.get("out")
    named = [key for key in ("out", "where") if isinstance(options.get(key), xr.DataArray)]
    if out is not None and "out" not in named:
        raise TypeError("out must be a DataArray, as an operand is")
    if isinstance(operands, list):
        for index, operand in enumerate(operands):
            labels.note(operand, f"operand {index}")
    for key in named:
        labels.note(options[key], key)
    labels.axes = list(labels.sizes)
    if out is not None and out.data is not out.data:
        raise TypeError("out is backed by a file, so the result would be lost; write out.load()")

    options = options | {key: labels.data_of(options[key]) for key in named}
    if isinstance(operands, list):
        data = function([labels.data_of(operand) for operand in operands], **options)
    else:
        data = function(map(labels.admit, operands, count()), **options)
    return labels.label(data) if out is None else out
