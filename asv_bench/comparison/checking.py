"""Whether a library did the same job as NumPy. The tests, not this, judge the last bits."""

from typing import Any

import ml_dtypes
import numpy as np

_CHUNK = 1 << 16


class WrongResult(Exception):
    """A result differs from NumPy's."""


def arrays_of(result: Any) -> list[np.ndarray]:
    """The arrays in any library's result, without what describes them, such as a tree's layout."""
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [array for item in result for array in arrays_of(item)]
    if str(getattr(result, "dtype", None)) == "torch.bfloat16":
        return [result.float().numpy().astype(ml_dtypes.bfloat16)]
    is_array = hasattr(result, "__array__") and not isinstance(result, type)
    return [np.asarray(result)] if is_array else []


def check(result: Any, expected: list[np.ndarray], roundings: int) -> None:
    """Raise WrongResult unless the two agree to within a few more than so many roundings."""
    arrays = arrays_of(result)
    if len(arrays) != len(expected):
        raise WrongResult(f"{len(arrays)} arrays, expected {len(expected)}")
    for got, want in zip(arrays, expected, strict=True):
        if (got.shape, got.dtype.name) != (want.shape, want.dtype.name):
            raise WrongResult(f"{got.dtype}{got.shape}, expected {want.dtype}{want.shape}")
        got, want = got.reshape(-1), want.reshape(-1)
        for start in range(0, got.size, _CHUNK):
            chunk = slice(start, start + _CHUNK)
            if not _agree(got[chunk], want[chunk], roundings):
                raise WrongResult(f"values differ from NumPy's in elements {start}..{chunk.stop}")


def _agree(got: np.ndarray, want: np.ndarray, roundings: int) -> bool:
    if got.tobytes() == want.tobytes():
        return True
    if want.dtype.kind in "biuM":
        return np.array_equal(got, want)
    limits = ml_dtypes.finfo(want.dtype.name)
    # A power magnifies the rounding of its arguments; 16-bit floats cannot afford that margin.
    margin = 8 if want.dtype.itemsize == 2 else 128
    wide = np.complex128 if want.dtype.kind == "c" else np.float64
    return np.allclose(
        got.astype(wide),
        want.astype(wide),
        rtol=float(limits.eps) * (margin + roundings),
        atol=float(limits.tiny),
        equal_nan=True,
    )
