"""The dtypes, shapes, layouts and values that feed every test."""

import ml_dtypes
import numpy as np
import pytest

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
BOOL = np.dtype(bool)
INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
FLOATS = [np.dtype("f2"), BFLOAT16, np.dtype("f4"), np.dtype("f8")]
COMPLEXES = [np.dtype("c8"), np.dtype("c16")]
DTYPES = [BOOL, *INTEGERS, *FLOATS, *COMPLEXES]
# NumPy cannot promote bfloat16 with every other dtype, so it is no oracle for those pairs.
NUMPY_DTYPES = [dtype for dtype in DTYPES if dtype != BFLOAT16]

VECTOR_SIZES = [0, 1, 2, *(2**k + d for k in range(2, 7) for d in (-1, 0, 1))]
TILE_SIZES = [2**k + d for k in range(8, 14) for d in (-1, 0, 1)]
THREAD_SIZES = [2**15 - 1, 2**15, 2**16 + 1, 2**17 + 3, 2**18 - 1, 2**19 + 5]
SIZES = VECTOR_SIZES + TILE_SIZES + THREAD_SIZES
THREADED = THREAD_SIZES[-1]

# Short and long last axes, unit axes, empty axes, and one shape that is split among threads.
SHAPES = [(1,), (67,), (8195,), (0, 3), (300, 1), (1031, 3), (3, 1031), (7, 5, 9), (2,) * 6]
SHAPES += [(419, 317)]


def _filled(target, values):
    target[...] = values
    return target


def _strided(values):
    room = np.zeros((*values.shape, 3), values.dtype)
    return _filled(room[..., 1], values)


def _reversed(values):
    backwards = (slice(None, None, -1),) * values.ndim + (...,)
    return _filled(np.empty(values.shape, values.dtype)[backwards], values)


def _padded(values):
    room = np.zeros([n + 2 for n in values.shape], values.dtype)
    return _filled(room[(slice(1, -1),) * values.ndim + (...,)], values)


def _unaligned(values):
    room = np.zeros(values.nbytes + 1, "u1")
    return _filled(np.ndarray(values.shape, values.dtype, room, offset=1), values)


def _record_field(values):
    """Give strides that are no multiple of the item size."""
    records = np.zeros(values.shape, [("value", values.dtype), ("tag", "u1")])
    return _filled(records["value"], values)


def _swapped(values):
    return values.astype(values.dtype.newbyteorder())


def _read_only(values):
    copy = values.copy()
    copy.flags.writeable = False
    return copy


LAYOUTS = {
    "contiguous": np.ndarray.copy,
    "fortran": lambda values: values.copy("F"),
    "strided": _strided,
    "reversed": _reversed,
    "padded": _padded,
    "unaligned": _unaligned,
    "record-field": _record_field,
    "swapped": _swapped,
    "swapped-unaligned": lambda values: _unaligned(_swapped(values)),
    "read-only": _read_only,
}


def layouts_of(dtype):
    """Name the layouts that a dtype can have: ml_dtypes has no dependable swapped bfloat16."""
    swappable = dtype != BFLOAT16 and dtype.itemsize > 1
    return [name for name in LAYOUTS if swappable or "swapped" not in name]


def lay_out(values, layout):
    """Copy `values` into the named memory layout."""
    return LAYOUTS[layout](values)


def blank(shape, dtype, layout):
    """Make an `out` in the named layout, or a contiguous one if that cannot be written."""
    return lay_out(np.ones(shape, dtype), "contiguous" if layout == "read-only" else layout)


def each_dtype(dtypes=DTYPES, name="dtype"):
    return pytest.mark.parametrize(name, [np.dtype(dtype) for dtype in dtypes], ids=str)


each_dtype_and_layout = pytest.mark.parametrize(
    ("dtype", "layout"), [(d, layout) for d in DTYPES for layout in layouts_of(d)], ids=str
)


def is_integral(dtype):
    return np.dtype(dtype).kind in "biu"


def sample(shape, dtype, seed=0, headroom=8):
    """Draw values of which `headroom` can be added without overflow.

    Floats span 16 binades, so that the order and the precision of additions show in the result.
    """
    dtype = np.dtype(dtype)
    rng = np.random.default_rng(seed)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        low, high = info.min // headroom, info.max // headroom
        return np.asarray(rng.integers(low, high, shape, dtype, endpoint=True))

    def reals():
        return np.ldexp(rng.uniform(-1, 1, shape), rng.integers(-8, 8, shape, "i4"))

    return np.asarray(reals() + 1j * reals() if dtype.kind == "c" else reals()).astype(dtype)


def samples(count, shape, dtype):
    return [sample(shape, dtype, seed, headroom=max(count, 8)) for seed in range(count)]


def every_value(dtype):
    """List all values of a 16-bit float, with quiet NaNs in place of signalling ones."""
    values = np.arange(2**16, dtype="u2").view(dtype)
    with np.errstate(invalid="ignore"):
        values[np.isnan(values)] = np.nan
    return values


def through_one_buffer(arrays):
    """Yield equally shaped arrays as a reader does, overwriting each with the next."""
    buffer = np.empty_like(arrays[0])
    for array in arrays:
        yield _filled(buffer, array)
    buffer[...] = 1


def _constructor(dtype):
    return lambda values: np.array(values, dtype)


i1, i2, i4, i8, u1, u2, u4, u8 = map(_constructor, INTEGERS)
f2, bf16, f4, f8, c8, c16 = map(_constructor, FLOATS + COMPLEXES)
