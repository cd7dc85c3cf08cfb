"""A sum whose operands arrive one at a time."""

from typing import Any

import numpy as np

from arraykit._dtypes import (
    COMPLEX,
    COMPLEX128,
    FLOAT,
    FLOAT64,
    INT64,
    DType,
    level_of,
    level_of_types,
)
from arraykit._kernels.arrays import dtype_of, element_count, is_like, itemsize_of, survey
from arraykit._kernels.kernels import add_floats, add_integers
from arraykit._kernels.status import INTEGER_OVERFLOW, RUNNING, TOO_COARSE, WATCH, report_events
from arraykit._memo import memoised
from arraykit._operands import Array, Shape, broadcast_shape, gather
from arraykit._results import check_out_shape, new_result
from arraykit._summation import (
    INT128,
    add_to,
    checked_divisor,
    large_integer,
    result_dtype,
    too_coarse,
    unequal_shape,
    write_sum,
)

_INTEGER_TOTALS = (np.dtype(np.int16), np.dtype(np.int32), INT64, INT128)
_SMALL_TOTAL = 2048  # elements


@memoised
def _first_integer_dtype(dtype: DType) -> DType:
    if dtype.kind == "b":
        return np.dtype(np.uint8)
    return INT128 if dtype.names else np.dtype(dtype.name)


class RunningSum:
    """Integers are kept exactly, in the narrowest total that has held them; the rest in float64."""

    def __init__(self, broadcast: bool = True) -> None:
        self.broadcast = broadcast
        self.total: Array | None = None
        self.spare: Array | None = None  # a small total's forerunner, to hold its successor
        self.types = 0
        self.count = 0
        self.weight = 0.0
        self.weighted = False
        self.coarse = False  # an integer past 2**53 was rounded

    def is_small(self) -> bool:
        return self.total is None or element_count(self.total) < _SMALL_TOTAL

    def add(self, item: Any, weight: float | None, index: int, keep_total: bool = False) -> None:
        """With `keep_total`, even a floating-point event that raises changes nothing."""
        types, operand, shape = self.types, item, None  # None for the total's own
        weighted = self.weighted or weight is not None
        if not is_like(item, self.total, types):
            found = gather((item,), index)
            types |= found.types
            exact = level_of_types(types) < FLOAT and not weighted
            operand = found.arrays[0] if found.complete else large_integer(item, index, exact)
            shape = self._grown_shape(operand, index)
        level = level_of_types(types)
        factor = 1.0 if weight is None else weight
        if level < FLOAT and not weighted:
            self._add_exactly(operand, shape)
        else:
            self._add_floats(operand, factor, shape, level, keep_total)
        self.types = types
        self.weighted = weighted
        self.count += 1
        self.weight += factor

    def _grown_shape(self, operand: Array, index: int) -> Shape | None:
        if self.total is None:
            return operand.shape
        shape = self.total.shape
        if operand.shape != shape and not self.broadcast:
            raise unequal_shape(f"operand {index}", operand.shape, shape)
        grown = broadcast_shape([self.total, operand], index - 1)
        return None if grown == shape else grown

    def _new_total(self, terms: list[Array], shape: Shape | None, dtype: DType) -> Array:
        return new_result(survey(terms), terms[0].shape if shape is None else shape, dtype)

    def _add_exactly(self, operand: Array, shape: Shape | None) -> None:
        total = self.total
        if total is None:
            own = _first_integer_dtype(operand.dtype)
            first = self._new_total([operand], shape, own)
            add_integers(first, [operand], 0, 0, 0)
            self.total = first
            return
        terms = [total, operand]
        held = itemsize_of(total)
        size = max(held, itemsize_of(operand))
        if shape is None and held == size and add_to(total, terms, RUNNING):
            return
        for dtype in _INTEGER_TOTALS:  # the last holds any sum that there is time for
            if dtype.itemsize >= size:
                wider = self._new_total(terms, shape, dtype)
                if not add_integers(wider, terms, 0, INTEGER_OVERFLOW, 0):
                    self.total = wider
                    return

    def _add_floats(
        self, operand: Array, weight: float, shape: Shape | None, level: int, keep_total: bool
    ) -> None:
        dtype = COMPLEX128 if level == COMPLEX else FLOAT64
        total = self.total
        terms = [operand] if total is None else [total, operand]
        weights = None if weight == 1 else [weight] if total is None else [1.0, weight]
        spare = None
        if total is None or shape is not None or dtype_of(total) is not dtype:
            total = self._new_total(terms, shape, dtype)
        elif keep_total:
            spare = total if self.is_small() else None
            total = self._new_total(terms, None, dtype) if self.spare is None else self.spare
        self.spare = None  # a warning's hook may call `add` again
        mode = RUNNING | WATCH if level < FLOAT else RUNNING
        status = add_floats(total, terms, weights, 1.0, 0, mode)
        if status:
            report_events("add_n", status)
            self.coarse |= bool(status & TOO_COARSE)
        self.total, self.spare = total, spare

    def result(self, mean: bool, dtype: Any, out: Any, wrap: bool, last: bool = False) -> Any:
        """The `last` result may take over the total's memory."""
        if self.total is None:
            raise ValueError("there are no operands: at least one array is needed")
        chosen = result_dtype(self.types, mean or self.weighted, dtype, out)
        shape = self.total.shape
        if out is not None and not self.broadcast:
            check_out_shape(out, shape)
        divisor = checked_divisor(self.weight) if mean else None
        if self.coarse and level_of(chosen) < FLOAT:
            raise too_coarse(chosen)
        weights = [1.0] if self.weighted else None
        if last and out is None and chosen is dtype_of(self.total) and shape:
            if divisor is None:
                return self.total
            out = self.total
        found = survey([self.total])
        return write_sum(found, shape, chosen, out, weights, divisor, wrap, True)
