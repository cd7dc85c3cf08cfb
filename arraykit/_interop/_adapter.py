"""The decorator that sends a call to the library whose arrays it holds."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import update_wrapper
from itertools import chain, islice
from typing import Any, TypeVar, cast

from numpy import ndarray

from arraykit._interop._small_joins import small_join
from arraykit._interop._torch import Tensors
from arraykit._kernels.gate import Gate
from arraykit._operands import held_items

Function = TypeVar("Function", bound=Callable[..., Any])
Arguments = tuple[Any, ...]
Options = dict[str, Any]

_MODULES = sys.modules
_LIBRARIES = ("torch", "xarray", "dask.array")


def adapted(function: Function) -> Function:
    """Let a function of ndarrays take and return PyTorch, xarray and Dask arrays."""
    adapter = _ADAPTERS[function.__name__]

    def with_other_types(*arguments: Any, **options: Any) -> Any:
        for library in _LIBRARIES:
            if library in _MODULES:
                return adapter(function, arguments, options)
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


def _by_keyword(extras: Arguments, names: tuple[str, ...], options: Options) -> Options | None:
    """The options with those that came by position, or None if the call is malformed."""
    if not extras:
        return options
    if len(extras) > len(names):
        return None
    named = options.copy()
    for index, value in enumerate(extras):
        named[names[index]] = value
    return named if len(named) == len(options) + len(extras) else None


def _with_first(name: str, arguments: Arguments, options: Options) -> Arguments:
    return (options.pop(name),) if not arguments and name in options else arguments


# A malformed call goes to the function as it is, to raise Python's own error.
def _sum(function: Any, arguments: Arguments, options: Options) -> Any:
    arguments = _with_first("arrays", arguments, options)
    if len(arguments) != 1:
        return function(*arguments, **options)
    weights = options.get("weights")
    tensors = Tensors(False, weights is None or type(weights) in (list, tuple, ndarray))
    return tensors.call(_route, (_collection(arguments[0], tensors, True), function), options)


def _power(function: Any, arguments: Arguments, options: Options) -> Any:
    named = _by_keyword(arguments[2:], ("out",), options)
    if len(arguments) < 2 or named is None:
        return function(*arguments, **options)
    if type(named.get("out")) is tuple and len(named["out"]) == 1:
        named["out"] = named["out"][0]
    tensors = Tensors()
    return tensors.call(_route, (tensors.unwrap_each(arguments[:2]), function), named)


def _join(function: Any, arguments: Arguments, options: Options) -> Any:
    arguments = _with_first("arrays", arguments, options)
    named = _by_keyword(arguments[1:], ("axis", "out"), options)
    if not arguments or named is None:
        return function(*arguments, **options)
    if len(named) == ("axis" in named) + ("out" in named):
        stacked = function.__name__ == "stack"
        joined = small_join(arguments[0], named.get("axis", 0), named.get("out"), stacked)
        if joined is not None:
            return joined
    tensors = Tensors()
    return tensors.call(_route_join, (_collection(arguments[0], tensors, False), function), named)


def _split(function: Any, arguments: Arguments, options: Options) -> Any:
    arguments = _with_first("array", arguments, options)
    tensors = Tensors()
    if arguments:
        tensors.unwrap_briefly(arguments[0], "array")
    if tensors.seen or _any_lazy(arguments[:1]):
        from arraykit._split import parts_of

        return parts_of(*arguments, **options)  # its own views keep autograd informed
    return _directly(function, arguments, options)


def _directly(function: Any, arguments: Arguments, options: Options) -> Any:
    tensors = Tensors()
    return tensors.call(function, tensors.unwrap_each(arguments), options)


def _arange(function: Any, arguments: Arguments, options: Options) -> Any:
    named = _by_keyword(arguments[3:], ("dtype",), options)
    if named is None:
        return function(*arguments, **options)
    return _directly(function, arguments[:3], named)


_ADAPTERS = {
    "add_n": _sum,
    "mean_n": _sum,
    "power": _power,
    "concatenate": _join,
    "stack": _join,
    "split": _split,
    "arange": _arange,
    "ragged_arange": _directly,
}


def _collection(arrays: Any, tensors: Tensors, may_stream: bool) -> Any:
    """The operands without tensors, in a list unless they are a stream or an ndarray's rows."""
    if type(arrays) is list or type(arrays) is tuple:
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


def _given_up(items: list[Any]) -> Iterator[Any]:
    """The items, which the list no longer keeps alive."""
    while items:
        yield items.pop()


def _route(operands: Any, function: Any, /, **options: Any) -> Any:
    """Compute on operands that may be labelled or lazy. A stream goes by its first."""
    known = operands
    if not isinstance(operands, list):
        known = list(islice(operands, 1))
        operands = chain(_given_up(known), operands)
    if _any_labelled(known) or _any_labelled((options.get("out"),)):
        from arraykit._interop import _xarray

        return _xarray.call(lambda bare, **rest: _route(bare, function, **rest), operands, options)
    if _any_lazy(known):
        return _lazily(operands, function, options)
    if function.__name__ == "power":
        return function(*operands, **options)
    return function(operands, **options)


def _route_join(operands: Any, function: Any, /, **options: Any) -> Any:
    if isinstance(operands, list) and _any_lazy(operands):
        return _lazily(operands, function, options)
    return function(operands, **options)


def _lazily(operands: Any, function: Any, options: Options) -> Any:
    from arraykit._interop import _dask

    return _dask.call(function.__name__, operands, options)
