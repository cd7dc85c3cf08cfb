"""Joins of small tensors, which PyTorch copies in less time than it takes to borrow them."""

import math
import sys
from typing import Any

from arraykit._interop._torch import lender_for, numpy_dtype

_MODULES = sys.modules
_SMALL_TENSOR = 16384  # bytes; PyTorch copies them in the time that borrowing a tensor takes
_ROW_COST = 128  # the bytes that it copies in the time that it needs to start a row
_SMALL_BATCH = 1 << 24  # bytes; a larger result gains more from a reused block


def small_join(tensors: Any, axis: Any, out: Any, stacked: bool) -> Any:
    """PyTorch's own join, where that gives the same result sooner, or else None."""
    torch = _MODULES.get("torch")
    if torch is None or type(tensors) not in (list, tuple) or not tensors or type(axis) is not int:
        return None
    lender, first = lender_for(torch), tensors[0]
    limit = min(_SMALL_TENSOR * len(tensors), _SMALL_BATCH)
    work = lender.bytes_of_batch(tensors, limit)
    if work <= limit and axis:
        rows = math.prod(tuple(first.shape)[: axis % (first.ndim + stacked or 1)])
        work += _ROW_COST * rows * len(tensors)
    if work > limit or numpy_dtype(first.dtype) is None:
        return None
    if out is not None and not _is_plain_twin(out, first):
        return None
    try:
        result = (torch.stack if stacked else torch.cat)(tensors, axis)
        if result.requires_grad or not result.is_contiguous():  # it may have seen channels last
            return None
        if out is None:
            return result
        return out.copy_(result) if out.shape == result.shape else None
    except (RuntimeError, IndexError, ValueError):
        return None  # the usual route names the cause


def _is_plain_twin(out: Any, operand: Any) -> bool:
    if type(out) is not type(operand) or out.dtype is not operand.dtype or not out.is_cpu:
        return False
    if out.requires_grad or out.is_neg() or out.is_conj() or out.is_inference():
        return False
    return out.layout is operand.layout and not out.is_nested and bool(out.is_contiguous())
