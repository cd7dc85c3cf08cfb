"""numexpr, with scalars written into the expression so that it can simplify powers."""

import numexpr
import numpy as np

from benchmarks.workload import Call, bind

from .common import Operand, Unsupported, Weights, sum_expression

Out = np.ndarray | None

_MAX_OPERANDS = 62  # NumPy's iterator takes 64, with the result
_DTYPES = ("int32", "int64", "float32", "float64", "complex128")


def _evaluate(expression: str, names: dict[str, Operand], dtype: np.dtype, out: Out) -> Call:
    if dtype.name not in _DTYPES:
        raise Unsupported(dtype.name)
    shape = np.broadcast_shapes(*map(np.shape, names.values()))
    evaluate = bind(numexpr.evaluate, expression, names, out=out, casting="same_kind")
    if evaluate().dtype == dtype or out is not None:
        return evaluate
    return lambda: numexpr.evaluate(expression, names, out=np.empty(shape, dtype), casting="unsafe")


def add_n(
    arrays: list[np.ndarray],
    dtype: np.dtype,
    weights: Weights = None,
    scale: float | None = None,
    out: Out = None,
) -> Call:
    if len(arrays) > _MAX_OPERANDS or arrays[0].dtype == np.bool_:
        raise Unsupported("operands")
    names = {f"x{index}": array for index, array in enumerate(arrays)}
    return _evaluate(sum_expression(list(names), weights, scale, cast=""), names, dtype, out)


def power(base: Operand, exponent: Operand, dtype: np.dtype, out: Out = None) -> Call:
    # A float literal would make the whole expression float64.
    names = {name: x if np.ndim(x) else dtype.type(x) for name, x in [("x", base), ("y", exponent)]}
    return _evaluate(f"x ** {exponent if isinstance(exponent, int) else 'y'}", names, dtype, out)
