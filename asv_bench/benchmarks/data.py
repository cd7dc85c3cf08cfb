"""Descriptions of arrays, cheap to list and to send to a process, and the data they stand for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

KI = 1 << 10
MI = 1 << 20
CHANNELS = 3

# Longer arrays repeat a random block, which is far quicker than drawing every element. The block
# is too long for a branch predictor to learn, and prime so that it lines up with no tile.
_BLOCK = 262_147

# For each layout, how to make an empty array of a given shape and dtype.
_ALLOCATORS: dict[str, Callable[[tuple[int, ...], np.dtype], np.ndarray]] = {
    "contiguous": np.empty,
    "strided": lambda shape, dtype: np.zeros((*shape, CHANNELS), dtype)[..., 0],
    "reversed": lambda shape, dtype: np.empty(shape, dtype)[..., ::-1],
    "transposed": lambda shape, dtype: np.empty(shape, dtype, order="F"),
    "byte-swapped": lambda shape, dtype: np.empty(shape, dtype.newbyteorder()),
}


def is_integral(dtype: Any) -> bool:
    """Tell bool and the integers from the rest; bfloat16's kind is not "f"."""
    return np.dtype(dtype).kind in "biu"


@dataclass(frozen=True)
class Array:
    """An array uniform in `low`..`high`, of which a `special_share` is replaced by `special`."""

    shape: tuple[int, ...]
    dtype: str = "float32"
    low: float = 0.1
    high: float = 4
    layout: str = "contiguous"
    special: tuple[float, ...] = ()
    special_share: float = 0.3

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The memory that reading it moves, the gaps between strided elements included."""
        spread = CHANNELS if self.layout == "strided" else 1
        return self.size * np.dtype(self.dtype).itemsize * spread

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        dtype = np.dtype(self.dtype)
        block = self._values(rng, min(self.size, _BLOCK)).astype(dtype)
        array = _ALLOCATORS[self.layout](self.shape, dtype)
        flat = array.reshape(-1) if array.flags.c_contiguous else np.empty(self.size, dtype)
        for start in range(0, self.size, _BLOCK):
            flat[start : start + _BLOCK] = block[: self.size - start]
        if not array.flags.c_contiguous:
            array[...] = flat.reshape(self.shape)
        return array

    def _values(self, rng: np.random.Generator, count: int) -> np.ndarray:
        if is_integral(self.dtype):
            high = 1 if self.dtype == "bool" else int(self.high)
            return rng.integers(int(self.low), high, count, endpoint=True)
        values = rng.uniform(self.low, self.high, count)
        if self.special:
            chosen = rng.random(count) < self.special_share
            values[chosen] = rng.choice(self.special, chosen.sum())
        if np.dtype(self.dtype).kind == "c":
            return values + 1j * rng.uniform(self.low, self.high, count)
        return values


def map_leaves(function: Callable[[Any], Any], nest: Any, kind: type) -> Any:
    """Rebuild a nest of dicts, lists and tuples with `function` applied to leaves of one kind."""
    if isinstance(nest, dict):
        return {key: map_leaves(function, item, kind) for key, item in nest.items()}
    if isinstance(nest, list | tuple):
        return type(nest)(map_leaves(function, item, kind) for item in nest)
    return function(nest) if isinstance(nest, kind) else nest


def leaves(nest: Any, kind: type) -> list[Any]:
    found: list[Any] = []
    map_leaves(found.append, nest, kind)
    return found


def as_tensor(array: np.ndarray) -> Any:
    """View an array as a PyTorch tensor."""
    import torch

    if array.dtype == ml_dtypes.bfloat16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)


def weights_for(count: int) -> list[float]:
    """Unequal weights, like the sample counts of federated clients."""
    return [100.0 + 37 * index % 400 for index in range(count)]
