"""MKL's vector maths, from the `mkl` package through ctypes, in its default high accuracy."""

import ctypes
import importlib.metadata

import numpy as np

from benchmarks.workload import Call

from .common import Operand, Unsupported, require_plain

_RUNTIME = next(file for file in importlib.metadata.files("mkl") or [] if "mkl_rt" in file.name)
_MKL = ctypes.CDLL(str(_RUNTIME.locate()))
_PREFIXES = {"float32": "vs", "float64": "vd", "complex64": "vc", "complex128": "vz"}


def power(base: Operand, exponent: Operand, dtype: np.dtype, out: np.ndarray | None = None) -> Call:
    arrays = [x for x in (base, exponent, out) if isinstance(x, np.ndarray)]
    require_plain(arrays)
    shape = arrays[0].shape
    if dtype.name not in _PREFIXES or any(array.shape != shape for array in arrays):
        raise Unsupported("dtype or broadcasting")
    if (np.ndim(exponent) and exponent.dtype != dtype) or (
        not np.ndim(exponent) and dtype.kind == "c"
    ):
        raise Unsupported("exponent")

    if np.ndim(exponent):
        name, exponent_type, argument = "Pow", ctypes.c_void_p, exponent.ctypes.data
    else:
        name, exponent_type, argument = "Powx", np.ctypeslib.as_ctypes_type(dtype), exponent
    function = _MKL[_PREFIXES[dtype.name] + name]
    function.argtypes = [ctypes.c_int, ctypes.c_void_p, exponent_type, ctypes.c_void_p]
    function.restype = None
    # MKL wants an array of bases in the result's dtype; where there is none, the result lends room.
    ready = isinstance(base, np.ndarray) and base.dtype == dtype
    base_address = base.ctypes.data if ready else None
    if not ready and out is exponent:
        raise Unsupported("no room for the bases")

    def call() -> np.ndarray:
        result = np.empty(shape, dtype) if out is None else out
        address = result.ctypes.data
        if not ready:
            result[...] = base
        function(result.size, base_address or address, argument, address)
        return result

    return call
