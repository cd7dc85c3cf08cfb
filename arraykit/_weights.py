"""The weights of a sum: one real number an operand."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from arraykit._dtypes import COMPLEX, is_supported, level_of
from arraykit._operands import as_array, as_float, check_collection

_ENDED = object()


def as_weight(value: Any, index: int) -> float:
    if type(value) is float or (type(value) is int and value.bit_length() < 64):
        return float(value)
    if isinstance(value, (Real, Decimal)):
        return as_float(value, f"weight {index}")
    array = as_array(value, f"weight {index}")
    if not is_supported(array.dtype) or level_of(array.dtype) == COMPLEX:
        raise TypeError(f"weight {index} must be a real number, not {value!r}")
    if array.ndim:
        raise ValueError(f"weight {index} has shape {array.shape}, but must be one number")
    return float(array)


def _each_weight(weights: Any) -> Iterable[Any]:
    if type(weights) is list or type(weights) is tuple:
        return weights
    if type(weights) is np.ndarray and weights.ndim == 1 and weights.dtype.kind in "biuf":
        return weights.tolist()  # type: ignore[no-any-return]
    check_collection(weights, "weights")
    return weights  # type: ignore[no-any-return]


def _miscount(operands: int, weights: int) -> ValueError:
    if weights < operands:
        return ValueError(f"operand {weights} has no weight: there are only {weights} weights")
    return ValueError(f"there are more weights than the {operands} operands")


def weight_list(weights: Any, count: int) -> list[float]:
    given = weights if type(weights) is list else list(islice(_each_weight(weights), count + 1))
    if len(given) != count:
        raise _miscount(count, len(given))
    return [w if type(w) is float else as_weight(w, index) for index, w in enumerate(given)]


class WeightStream:
    """Hands out weights as the operands of a stream arrive."""

    def __init__(self, weights: Any) -> None:
        self.remaining = None if weights is None else iter(_each_weight(weights))

    def weight_of(self, index: int) -> float | None:
        if self.remaining is None:
            return None
        weight = next(self.remaining, _ENDED)
        if weight is _ENDED:
            raise _miscount(index + 1, index)
        return weight if type(weight) is float else as_weight(weight, index)

    def check_used_up(self, operands: int) -> None:
        if self.remaining is not None and next(self.remaining, _ENDED) is not _ENDED:
            raise _miscount(operands, operands + 1)


def total_weight(weights: list[float]) -> float:
    """Added from left to right, as a stream's are; `sum` compensates from Python 3.12 on."""
    total = 0.0
    for weight in weights:
        total += weight
    return total
