"""PyTorch in eager mode, on tensors that view the same memory as NumPy's arrays."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from benchmarks.data import as_tensor, map_leaves
from benchmarks.workload import Call, bind

from .common import Operand, Tree, Weights, reduce_leaves, working_dtype
from .in_place import Steps

Arrays = list[np.ndarray]
Out = np.ndarray | None


def _tensors(nest: Any) -> Any:
    return map_leaves(as_tensor, nest, np.ndarray)


def _dtype(dtype: np.dtype) -> torch.dtype:
    return getattr(torch, dtype.name)


def _start(tensor: Tensor, weight: float | None, dtype: torch.dtype) -> Tensor:
    if weight is None:
        return tensor.to(dtype, copy=True)
    return tensor * weight if tensor.dtype == dtype else tensor.to(dtype).mul_(weight)


def _add(total: Tensor, tensor: Tensor, weight: float | None) -> None:
    total.add_(tensor, alpha=1 if weight is None else weight)


def _finish(total: Tensor, dtype: torch.dtype) -> Tensor:
    if total.dtype == dtype:
        return total
    return (total if dtype.is_floating_point else total.round_()).to(dtype)


_STEPS = Steps(_dtype, _start, _add, _finish)


def add_n(
    arrays: Arrays,
    dtype: np.dtype,
    weights: Weights = None,
    scale: float | None = None,
    out: Out = None,
    stream: bool = False,
) -> Call:
    tensors, target = _tensors((arrays, out))
    working, final = _dtype(working_dtype(dtype, bool(weights or scale))), _dtype(dtype)

    def general() -> Tensor:
        operands = (tensor for tensor in tensors) if stream else tensors
        total = _STEPS.total(operands, weights, scale, working, final)
        return total if target is None else target.copy_(total)

    def from_first_pair() -> Tensor:
        total = torch.add(tensors[0], tensors[1], out=target)
        for tensor in tensors[2:]:
            total += tensor
        return total.mul_(scale) if scale else total

    uniform = tensors[0].dtype == working == final
    return from_first_pair if uniform and len(tensors) > 1 and not (weights or stream) else general


def power(base: Operand, exponent: Operand, dtype: np.dtype, out: Out = None) -> Call:
    x, y, target = _tensors((base, exponent, out))
    final = _dtype(dtype)
    if not isinstance(x, Tensor) or x.dtype == final:
        return bind(torch.pow, x, y, out=target)
    if target is None and not isinstance(y, Tensor):
        return lambda: x.to(final).pow_(y)
    return lambda: torch.pow(x.to(final), y, out=target)


def arange(*bounds: float, dtype: np.dtype, out: Out = None) -> Call:
    return bind(torch.arange, *bounds, dtype=_dtype(dtype), out=_tensors(out))


def ragged_arange(counts: np.ndarray, dtype: np.dtype) -> Call:
    repeats, final = _tensors(counts), _dtype(dtype)

    def call() -> Tensor:
        result = (repeats - repeats.cumsum(0)).repeat_interleave(repeats)
        return result.add_(torch.arange(len(result))).to(final)

    return call


def concat_offset(arrays: Arrays, axis: int = 0) -> Call:
    tensors = _tensors(arrays)

    def call() -> Tensor:
        offsets = torch.zeros((len(tensors), tensors[0].ndim), dtype=torch.int64)
        offsets[1:, axis] = torch.tensor([tensor.shape[axis] for tensor in tensors]).cumsum(0)[:-1]
        return offsets

    return call


def concatenate(arrays: Arrays, axis: int = 0, out: Out = None) -> Call:
    return bind(torch.cat, _tensors(arrays), axis, out=_tensors(out))


def stack(arrays: Arrays, axis: int = 0, out: Out = None) -> Call:
    return bind(torch.stack, _tensors(arrays), axis, out=_tensors(out))


def split(
    array: np.ndarray, sections: int | None = None, axis: int = 0, sizes: list[int] | None = None
) -> Call:
    if sizes is None:
        return bind(torch.tensor_split, _tensors(array), sections, axis)
    return bind(torch.split_with_sizes, _tensors(array), sizes, axis)


def tree_add_n(
    trees: list[Tree],
    weights: Weights = None,
    scale: float | None = None,
    plain_loop: bool = False,
    stream: bool = False,
) -> Call:
    dtypes = {key: leaf.dtype for key, leaf in trees[0].items()}
    return _STEPS.tree_call(_tensors(trees), dtypes, weights, scale, plain_loop, stream)


def tree_stack(trees: list[Tree]) -> Call:
    return bind(reduce_leaves, torch.stack, _tensors(trees))


def tree_pack(tree: Tree) -> Call:
    tensors = _tensors(tree)

    def call() -> tuple[Tensor, list[tuple[Any, ...]]]:
        layout = [(key, leaf.shape, leaf.dtype) for key, leaf in tensors.items()]
        return torch.cat([leaf.reshape(-1) for leaf in tensors.values()]), layout

    return call
