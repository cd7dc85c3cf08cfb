"""Assertions shared by the tests."""

import contextlib

import numpy as np
import pytest


def _bits(array):
    """View native floats as integers, with all NaNs made alike: payloads are unspecified."""
    flat = np.array(array, order="C").reshape(-1)
    if flat.dtype.kind == "c":
        flat = flat.view(flat.real.dtype)
    if flat.dtype.kind not in "biu":
        with np.errstate(invalid="ignore"):
            flat[np.isnan(flat)] = np.nan
    return flat.view(f"u{flat.itemsize}")


def assert_same(actual, expected):
    """Demand the same dtype (byte order aside), shape and bits, so that -0.0 is not 0.0."""
    __tracebackhide__ = True
    actual, expected = (np.asarray(x) for x in (actual, expected))
    actual, expected = (
        x if x.dtype.isnative else x.astype(x.dtype.newbyteorder()) for x in (actual, expected)
    )
    assert actual.dtype == expected.dtype
    assert actual.shape == expected.shape
    if actual.ravel().tobytes() == expected.ravel().tobytes():
        return
    differs = (_bits(actual) != _bits(expected)).reshape(actual.size, -1).any(axis=1)
    wrong = np.flatnonzero(differs)
    assert wrong.size == 0, (
        f"{wrong.size} elements differ in shape {actual.shape}; at flat indices {wrong[:5]} "
        f"got {actual.flat[wrong[:5]]}, expected {expected.flat[wrong[:5]]}"
    )


def assert_fresh(actual, expected):
    """Demand also a plain, writable, native array that owns its data."""
    __tracebackhide__ = True
    assert type(actual) is np.ndarray
    assert actual.flags.writeable
    assert actual.flags.owndata
    assert actual.dtype.isnative
    assert_same(actual, expected)


@contextlib.contextmanager
def refused(error, *words, keeping=()):
    """Expect `error`, with all of `words` in its message and the arrays in `keeping` unchanged."""
    before = [array.tobytes() for array in keeping]
    with pytest.raises(error) as caught:
        yield
    for word in words:
        assert word in str(caught.value)
    changed = [i for i, array in enumerate(keeping) if array.tobytes() != before[i]]
    assert not changed
