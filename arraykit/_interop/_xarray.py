"""xarray's DataArrays, with dimensions matched by name."""

from collections.abc import Callable, Hashable
from itertools import count
from typing import Any

import numpy as np
import xarray as xr


class _Labels:
    """The dimensions, coordinates and names of the operands so far."""

    def __init__(self, skip_empty: bool) -> None:
        self.skip_empty = skip_empty
        self.sizes: dict[Hashable, int] = {}  # in order of appearance, as the result has them
        self.axes: list[Hashable] = []  # new ones go first, so that earlier operands broadcast
        self.coordinates: dict[Hashable, xr.Variable] = {}
        self.sources: list[xr.Dataset] = []  # of those, with their indexes
        self.scalars: dict[Hashable, xr.Variable | None] = {}  # None where operands differ
        self.names: set[Hashable] = set()
        self.first_skipped: xr.DataArray | None = None
        self.has_unlabelled = False

    def skips(self, array: xr.DataArray) -> bool:
        return self.skip_empty and not array.size

    def note(self, array: Any, name: str, lasts: bool = True) -> None:
        """An array that a reader may overwrite does not last."""
        if not isinstance(array, xr.DataArray):
            return
        if self.skips(array):
            self.first_skipped = array if self.first_skipped is None else self.first_skipped
            return
        self.axes[:0] = [dimension for dimension in array.dims if dimension not in self.sizes]
        for dimension, size in array.sizes.items():
            if self.sizes.setdefault(dimension, size) != size:
                raise ValueError(
                    f"{name} has {size} elements along {dimension!r}, but an earlier operand has "
                    f"{self.sizes[dimension]}"
                )
        self._note_coordinates(array, name, lasts)
        self.names.add(array.name)

    def _note_coordinates(self, array: xr.DataArray, name: str, lasts: bool) -> None:
        scalars, has_news = [], False
        for key, values in array.coords.variables.items():
            if not values.ndim:
                scalars.append(key)
                known = self.scalars.setdefault(key, values.copy())
                if known is not None and not known.equals(values):
                    self.scalars[key] = None  # as xarray drops the times of frames that it adds
            elif key not in self.coordinates:
                has_news = True
            elif not self.coordinates[key].broadcast_equals(values):
                raise ValueError(
                    f"{name} has other {key!r} coordinates than an earlier operand; "
                    "align them first, with xarray.align"
                )
        if has_news:
            self.sources.append(array.coords.to_dataset().drop_vars(scalars).copy(deep=not lasts))
            self.coordinates |= self.sources[-1].variables

    def data_of(self, array: Any) -> Any:
        """A view with one axis for each of `axes`."""
        if not isinstance(array, xr.DataArray):
            self.has_unlabelled |= np.ndim(array) > 0
            return array
        if self.skips(array):
            return array.data
        data = array.variable.transpose(*[axis for axis in self.axes if axis in array.dims]).data
        return data[(*[slice(None) if axis in array.dims else None for axis in self.axes], ...)]

    def admit(self, array: Any, index: int) -> Any:
        self.note(array, f"operand {index}", lasts=False)
        return self.data_of(array)

    def label(self, data: Any) -> xr.DataArray:
        if self.first_skipped is not None and not data.size:
            return self.first_skipped.copy(data=data)
        shape = tuple(self.sizes[axis] for axis in self.axes)
        if data.shape != shape or (self.has_unlabelled and self.axes != list(self.sizes)):
            raise ValueError(
                f"an operand without names does not fit the dimensions {self.sizes}; "
                "make it a DataArray"
            )
        name = next(iter(self.names)) if len(self.names) == 1 else None
        result = xr.DataArray(data, dims=self.axes).rename(name).transpose(*self.sizes)
        for source in self.sources:
            result = result.assign_coords(source.coords)
        taken = self.coordinates.keys() | self.sizes.keys()
        return result.assign_coords(
            {key: x for key, x in self.scalars.items() if x is not None and key not in taken}
        )


def call(function: Callable[..., Any], operands: Any, options: dict[str, Any]) -> Any:
    """Call `function(operands, **options)` on the data, and label its result."""
    labels = _Labels(options.get("skip_empty", False))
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
