"""The decorator that sends a call to the library whose arrays it holds."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial, update_wrapper
from itertools import islice
from typing import Any, TypeVar, cast

from numpy import ndarray

from arraykit._interop._torch import Tensors
from arraykit._kernels.gate import Gate
from arraykit._operands import held_items

Function = TypeVar("Function", bound=Callable[..., Any])
Options = dict[str, Any]

_MODULES = sys.modules
_SUMS = ("add_n", "mean_n")
_JOINS = ("concatenate", "stack")
_LIBRARIES = ("torch", "xarray", "dask.array")
# The parameters that may come by position after the operands.
_OPTIONS = {"power": ("out",), "concatenate": ("axis", "out"), "stack": ("axis", "out")}


def adapted(function: Function) -> Function:
    """Let a function of ndarrays take and return PyTorch, xarray and Dask arrays."""
    name = function.__name__
    routed = partial(_route, function, name)

    def with_other_types(*arguments: Any, **options: Any) -> Any:
        for library in _LIBRARIES:
            if library in _MODULES:
                return _call(function, name, routed, arguments, options)
        return function(*arguments, **options)

    return cast("Function", update_wrapper(Gate(function, with_other_types), function))


def _any_from(module: str, kind: str, values: Sequence[Any]) -> bool:
    for value in values:
        if type(value) is not ndarray and type(value) is not float and value is not None:
            array_type = getattr(_MODULES.get(module), kind, None)
            if array_type is None:
                break
            if isinstance(value, array_type):
                return True
    return False


def _any_labelled(values: Sequence[Any]) -> bool:
    return _any_from("xarray", "DataArray", values)


def _any_lazy(values: Sequence[Any]) -> bool:
    return _any_from("dask.array", "Array", values)


def _call(
    function: Callable[..., Any],
    name: str,
    routed: Callable[..., Any],
    arguments: tuple[Any, ...],
    options: Options,
) -> Any:
    first = "array" if name == "split" else "arrays"
    if not arguments and first in options:
        arguments = (options.pop(first),)
    count = 2 if name == "power" else 1
    takes_operands = name == "power" or name in _SUMS or name in _JOINS
    if takes_operands and len(arguments) != count:
        extras = dict(zip(_OPTIONS.get(name, ()), arguments[count:], strict=False))
        if len(arguments) != count + len(extras) or not options.keys().isdisjoint(extras):
            return function(*arguments, **options)  # to raise Python's own error about the call
        arguments, options = arguments[:count], options | extras

    tensors = Tensors()
    if name == "power":
        if type(options.get("out")) is tuple and len(options["out"]) == 1:
            options["out"] = options["out"][0]
        return tensors.call(routed, (tensors.unwrap_each(arguments),), options)
    if takes_operands:
        return tensors.call(routed, (_collection(arguments[0], tensors, name in _SUMS),), options)
    if name == "arange" and len(arguments) == 4 and "dtype" not in options:
        arguments, options = arguments[:3], options | {"dtype": arguments[-1]}
    if name == "split" and arguments:
        tensors.unwrap(arguments[0], "array")
        if tensors.seen or _any_lazy(arguments[:1]):
            from arraykit._split import parts_of

            return parts_of(*arguments, **options)  # its own views keep autograd informed
    return tensors.call(function, tensors.unwrap_each(arguments), options)


def _collection(arrays: Any, tensors: Tensors, may_stream: bool) -> Any:
    """The operands without tensors, in a list unless they are a stream or an ndarray's rows."""
    if type(arrays) is list:
        return tensors.unwrap_each(arrays)
    if _any_lazy((arrays,)):
        return list(arrays)
    arrays = tensors.unwrap(arrays, "arrays")
    items = held_items(arrays, "arrays")
    if items is not None:
        return tensors.unwrap_each(items)
    if may_stream:
        return tensors.unwrap_stream(arrays)
    return tensors.unwrap_each(list(arrays)) if hasattr(arrays, "__getitem__") else arrays


def _resumed(head: list[Any], rest: Iterator[Any]) -> Iterator[Any]:
    while head:
        yield head.pop()
    yield from rest


def _route(function: Callable[..., Any], name: str, operands: Any, /, **options: Any) -> Any:
    """Call `function` on operands that may be labelled or lazy. A stream goes by its first."""
    known: Sequence[Any] = ()
    if isinstance(operands, list):
        known = operands
    elif name in _SUMS:
        known = list(islice(operands, 1))
        operands = _resumed(known, operands)

    if name not in _JOINS and _any_labelled([*known, options.get("out")]):
        from arraykit._interop import _xarray

        return _xarray.call(partial(_route, function, name), operands, options)
    if _any_lazy(known):
        from arraykit._interop import _dask

        return _dask.call(name, operands, options)
    return function(*operands, **options) if name == "power" else function(operands, **options)
