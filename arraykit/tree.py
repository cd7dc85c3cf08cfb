"""Sums, means, stacks and vectors of trees: nests of mappings, lists and tuples of arrays.

All trees of a call must have the same keys and lengths, and matching leaves the same shape; the
order of keys may differ. The result has the first tree's structure, container types and key
order. A container that cannot be made from its items, such as an open ``.npz`` file, comes back
as a plain dict, list or tuple. Python numbers are 0-d leaves. Any other leaf, such as None or a
string, must be equal in all trees, and passes through.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy import generic, ndarray

from arraykit._dtypes import BOOL, FLOAT, UNSUPPORTED, DType, level_of_types, promote
from arraykit._interop._torch import Tensors, unwrapped_weights
from arraykit._join import stack as stack_arrays
from arraykit._kernels.arrays import survey
from arraykit._kernels.memory import Batch
from arraykit._nest import LEAF_ERRORS, Structure, error_at, map_leaves, matching_leaves, take_apart
from arraykit._operands import gather, held_items
from arraykit._packing import Layout, pack
from arraykit._running import RunningSum
from arraykit._sum import add_n as add_arrays
from arraykit._sum import mean_n as mean_of_arrays
from arraykit._sum import sum_of
from arraykit._summation import natural_dtype
from arraykit._weights import WeightStream, weight_list

__all__ = ["Layout", "add_n", "mean_n", "pack", "stack"]


def add_n(trees: Iterable[Any], *, weights: Iterable[Any] | None = None) -> Any:
    """Add trees, leaf by leaf, as `arraykit.add_n` does.

    Parameters
    ----------
    trees : iterable of tree
        At least one. An iterator is streamed.
    weights : iterable of float, optional
        One real number a tree.

    Returns
    -------
    tree
        Leaves keep their dtype, so weighted integers round to nearest; differing dtypes promote,
        and bools are counted.

    Examples
    --------
    >>> ak.tree.add_n([{"w": np.ones(2), "n": 1}, {"n": 2, "w": np.ones(2)}])
    {'w': array([2., 2.]), 'n': array(3)}
    """
    return _sum_of_trees(trees, weights, mean=False)


def mean_n(trees: Iterable[Any], *, weights: Iterable[Any] | None = None) -> Any:
    """Average trees, leaf by leaf, as `arraykit.mean_n` does.

    Parameters
    ----------
    trees : iterable of tree
        At least one. An iterator is streamed.
    weights : iterable of float, optional
        One real number a tree.

    Returns
    -------
    tree
        Leaves keep their dtype, so integers round to nearest and bools take the majority (False
        on a tie); differing dtypes promote.

    Examples
    --------
    >>> states = [{"w": np.zeros(2), "steps": 3}, {"w": np.ones(2), "steps": 7}]
    >>> ak.tree.mean_n(states, weights=[1, 3])
    {'w': array([0.75, 0.75]), 'steps': array(6)}
    """
    return _sum_of_trees(trees, weights, mean=True)


def stack(trees: Iterable[Any], axis: int = 0) -> Any:
    """Stack trees, leaf by leaf, as `arraykit.stack` does.

    Parameters
    ----------
    trees : iterable of tree
        At least one. The leaves of an iterator's trees are copied as they arrive.
    axis : int, default 0
        The place of the new axis in each leaf.

    Returns
    -------
    tree

    Examples
    --------
    >>> ak.tree.stack([{"reward": 1.0, "done": False}, {"reward": 0.5, "done": True}])
    {'reward': array([1. , 0.5]), 'done': array([False,  True])}
    """
    held = held_items(trees, "trees")
    if held is None:
        held = [_snapshot(tree) for tree in trees]
    return _combine(lambda leaves: stack_arrays(leaves, axis), held, len(held))


def _snapshot(tree: Any) -> Any:
    """A copy that outlasts a reader's reuse of its buffers."""
    structure, leaves = take_apart(tree)
    return map_leaves(structure, _copied, leaves)


def _copied(leaf: Any) -> Any:
    return stack_arrays([leaf])[0, ...]


def _no_trees() -> ValueError:
    return ValueError("there are no operands: at least one tree is needed")


def _bytes_in(leaves: list[Any]) -> int:
    try:
        return sum([getattr(leaf, "nbytes", 0) for leaf in leaves])
    except RuntimeError:  # a sparse tensor, which is about to be refused by name
        return 0


def _combine(
    function: Callable[[Sequence[Any]], Any], trees: Sequence[Any], growth: int = 1
) -> Any:
    """The tree of `function(leaves)`, for the leaves that the trees have in each place."""
    if not trees:
        raise _no_trees()
    structure, first = take_apart(trees[0])
    rows = [first, *[matching_leaves(structure, trees[i], i) for i in range(1, len(trees))]]
    with Batch(growth * _bytes_in(first)):
        return map_leaves(structure, function, zip(*rows, strict=True))


def _kept_dtype(types: int, mean: bool) -> DType | None:
    """The dtype that keeps integer leaves integers, or None for the usual rule."""
    if level_of_types(types) >= FLOAT:
        return None
    return promote(types) if mean and level_of_types(types) == BOOL else natural_dtype(types, False)


def _sum_of_leaves(leaves: Sequence[Any], weights: list[float] | None, mean: bool) -> Any:
    tensors = Tensors()
    found = survey(leaves)
    if not found.complete:
        leaves = tensors.unwrap_each(leaves)
        found = survey(leaves)
    if found.complete and not found.types & UNSUPPORTED:
        dtype = _kept_dtype(found.types, mean)
        result = sum_of(leaves, weights, dtype, None, False, False, False, mean)
    else:
        # Labelled and lazy arrays are not converted, so stand-ins give their dtypes.
        found = gather([np.empty(0, x.dtype) if hasattr(x, "chunks") else x for x in leaves])
        dtype, function = _kept_dtype(found.types, mean), mean_of_arrays if mean else add_arrays
        result = function(leaves, weights=weights, dtype=dtype, broadcast=False)
    return _as_leaf(result, tensors)


def _as_leaf(result: Any, tensors: Tensors) -> Any:
    is_scalar = type(result) is not ndarray and isinstance(result, generic)
    return tensors.wrap(np.asarray(result) if is_scalar else result)


def _sum_of_trees(trees: Any, weights: Any, mean: bool) -> Any:
    weights = unwrapped_weights(weights)
    held = held_items(trees, "trees")
    if held is None:
        return _sum_of_stream(trees, weights, mean)
    listed = None if weights is None or not held else weight_list(weights, len(held))
    return _combine(lambda leaves: _sum_of_leaves(leaves, listed, mean), held)


def _sum_of_stream(trees: Any, weights: Any, mean: bool) -> Any:
    totals: list[_LeafTotal] = []
    source, index = WeightStream(weights), 0
    for tree in trees:
        weight = source.weight_of(index)
        if index == 0:
            structure, leaves = take_apart(tree)
            totals = [_LeafTotal() for _ in range(len(leaves))]
            batch = Batch(2 * _bytes_in(leaves))  # totals are wider than leaves
        else:
            leaves = matching_leaves(structure, tree, index)
        with batch:
            _add_leaves(structure, totals, leaves, weight)
        del tree, leaves
        index += 1
    source.check_used_up(index)
    if index == 0:
        raise _no_trees()
    with batch:
        return map_leaves(structure, lambda total: _final_leaf(total, mean), totals)


class _LeafTotal:
    def __init__(self) -> None:
        self.running = RunningSum(False)
        self.tensors = Tensors()


def _add_leaves(
    structure: Structure, totals: list[_LeafTotal], leaves: list[Any], weight: float | None
) -> None:
    for place, total in enumerate(totals):
        index = total.running.count
        try:
            total.running.add(total.tensors.unwrap_briefly(leaves[place], index), weight, index)
        except LEAF_ERRORS as error:
            raise error_at(structure, place, error) from None


def _final_leaf(total: _LeafTotal, mean: bool) -> Any:
    running = total.running
    result = running.result(mean, _kept_dtype(running.types, mean), None, wrap=False, last=True)
    running.total = None  # so that the totals and the results are never all there at once
    return _as_leaf(result, total.tensors)
