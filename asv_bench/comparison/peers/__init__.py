"""The other libraries, each written as its expert would.

A peer is a module of functions named after arraykit's. Each takes NumPy arrays, moves them to the
library's own type, and returns the call to time, or several of which the fastest counts. A job is
left out where the module lacks the function or one of its keywords, or the library refuses it.
"""

import importlib
import inspect
from typing import Any

import numpy as np

from benchmarks.data import is_integral
from benchmarks.workload import Call, Inputs, Workload

from .common import Unsupported


def peer_calls(library: str, workload: Workload, inputs: Inputs) -> list[Call]:
    module = importlib.import_module(f".with_{library}", __name__)
    name, args, options = _restate(workload, inputs)
    if not hasattr(module, name):
        raise Unsupported(name)
    function = getattr(module, name)
    if missing := options.keys() - inspect.signature(function).parameters.keys():
        raise Unsupported(", ".join(missing))
    calls = function(*args, **options)
    return calls if isinstance(calls, list) else [calls]


def _restate(workload: Workload, inputs: Inputs) -> tuple[str, tuple[Any, ...], dict[str, Any]]:
    """Work out what arraykit's rules imply, so that no peer has to: above all the result dtype."""
    name, args, options = workload.function.replace(".", "_"), inputs.args, dict(inputs.options)
    if workload.stream or name == "Accumulator":
        options["stream"] = True
    if workload.plain_loop:
        options["plain_loop"] = True
    if name.endswith("mean_n") or name == "Accumulator":
        name = "tree_add_n" if name.startswith("tree") else "add_n"
        if weights := options.get("weights"):
            options["weights"] = (np.array(weights) / sum(weights)).tolist()
        else:
            options["scale"] = 1 / len(args[0])
    if name == "arange":
        args = _plain_bounds(args, options)
    if name in ("add_n", "power", "arange", "ragged_arange"):
        options["dtype"] = _result_dtype(name, args, options)
    return name, args, options


def _plain_bounds(bounds: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, ...]:
    """Fold `num` and `endpoint` into the stop; exact for the binary steps that workloads use."""
    if "num" in options:
        step = options.pop("step")
        return bounds[0], bounds[0] + options.pop("num") * step, step
    if options.pop("endpoint", False):
        start, stop, step = bounds
        return start, stop + step, step
    return bounds


def _result_dtype(name: str, args: tuple[Any, ...], options: dict[str, Any]) -> np.dtype:
    if "dtype" in options:
        return np.dtype(options["dtype"])
    if "out" in options:
        return options["out"].dtype.newbyteorder("=")
    dtype = np.result_type(*(args[0] if name == "add_n" else args))
    if is_integral(dtype) and options.keys() & {"weights", "scale"}:
        return np.dtype(np.float64)
    if dtype == np.bool_:
        return np.dtype(np.int8 if name == "power" else np.int64)
    return dtype
