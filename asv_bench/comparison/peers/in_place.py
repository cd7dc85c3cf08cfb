"""The loop of in-place additions that is the expert's sum in both NumPy and PyTorch."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.workload import Call, bind

from .common import Tree, Weights, reduce_leaves, traced_sum, working_dtype


@dataclass(frozen=True)
class Steps:
    """One library's steps of a sum. A weight of None stands for no multiplication."""

    dtype: Callable[[np.dtype], Any]  # the library's name for a dtype
    start: Callable[..., Any]  # (array, weight, dtype) -> a new total
    add: Callable[..., None]  # (total, array, weight)
    finish: Callable[..., Any]  # (total, dtype) -> the total, rounded to the dtype

    def total(
        self, arrays: Iterable[Any], weights: Weights, scale: float | None, working: Any, dtype: Any
    ) -> Any:
        """Sum arrays of one shape, using each before the next is fetched."""
        terms = zip(arrays, weights or itertools.repeat(None), strict=False)
        total = self.start(*next(terms), working)
        for array, weight in terms:
            self.add(total, array, weight)
        if scale:
            total *= scale
        return self.finish(total, dtype)

    def tree_call(
        self,
        trees: list[Tree],
        dtypes: dict[str, np.dtype],
        weights: Weights,
        scale: float | None,
        plain_loop: bool,
        stream: bool,
    ) -> Call:
        scaled = bool(weights or scale)
        if not scaled:
            dtypes = {
                key: np.dtype("i8") if old.kind == "b" else old for key, old in dtypes.items()
            }
        working = {key: self.dtype(working_dtype(dtype, scaled)) for key, dtype in dtypes.items()}
        final = {key: self.dtype(dtype) for key, dtype in dtypes.items()}

        def plain(arrays: list[Any]) -> Any:
            return self.finish(traced_sum(arrays, weights, scale), arrays[0].dtype)

        def leaf_by_leaf() -> Tree:
            return {
                key: self.total([tree[key] for tree in trees], weights, scale, working[key], dtype)
                for key, dtype in final.items()
            }

        def tree_by_tree() -> Tree:
            terms = zip((tree for tree in trees), weights or itertools.repeat(None), strict=False)
            tree, weight = next(terms)
            totals = {key: self.start(leaf, weight, working[key]) for key, leaf in tree.items()}
            for tree, weight in terms:
                for key, total in totals.items():
                    self.add(total, tree[key], weight)
            if scale:
                for total in totals.values():
                    total *= scale
            return {key: self.finish(total, final[key]) for key, total in totals.items()}

        if plain_loop:
            return bind(reduce_leaves, plain, trees)
        return tree_by_tree if stream else leaf_by_leaf
