"""PyTorch CPU tensors as ndarrays on the same memory, and back."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence, ValuesView
from importlib import import_module
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy import generic, ndarray

from arraykit._dtypes import COMPLEX, NAMES, DType, dtype_named, level_of, unsupported
from arraykit._kernels.arrays import near
from arraykit._kernels.dlpack import Lender
from arraykit._memo import memoised
from arraykit._operands import NUMBERS

_MODULES = sys.modules


@memoised
def numpy_dtype(dtype: Any) -> DType | None:
    name = str(dtype).removeprefix("torch.")
    return dtype_named(name) if name in NAMES else None


def _storage_of(tensor: Any) -> Any:
    """Raises RuntimeError for a sparse tensor, and for a wrapper that has no data of its own."""
    storage = tensor.untyped_storage()
    storage.data_ptr()
    return storage


def _as_ndarray(torch: Any, tensor: Any, name: str | int) -> Any:
    if tensor.requires_grad:
        if torch.is_grad_enabled():
            raise TypeError(
                f"{_named(name)} requires grad, which arraykit does not track; "
                "write x.detach(), or call within torch.no_grad()"
            )
        tensor = tensor.detach()
    try:
        _storage_of(tensor)
        if tensor.dtype is torch.bfloat16:
            return tensor.view(torch.int16).numpy().view(numpy_dtype(torch.bfloat16))
        return tensor.numpy()
    except (TypeError, RuntimeError) as error:
        reason = error
    if not tensor.is_cpu:
        raise TypeError(f"{_named(name)} is on the device {tensor.device}; write x.cpu()")
    if numpy_dtype(tensor.dtype) is None:
        raise unsupported(_named(name), tensor.dtype)
    if name != "out" and (tensor.is_conj() or tensor.is_neg()):
        return _as_ndarray(torch, tensor.resolve_conj().resolve_neg(), name)
    raise TypeError(f"{_named(name)} is not a plain, dense tensor: {reason}")


@memoised
def lender_for(torch: Any) -> Lender:
    return Lender(torch.Tensor)


def _named(name: str | int) -> str:
    return name if isinstance(name, str) else f"operand {name}"


def unwrapped(value: Any, name: str | int) -> Any:
    """A tensor as an ndarray, and anything else as it is."""
    if type(value) is ndarray or type(value) is float or value is None:
        return value
    torch = _MODULES.get("torch")
    is_tensor = torch is not None and isinstance(value, torch.Tensor)
    return _as_ndarray(torch, value, name) if is_tensor else value


def unwrapped_weights(weights: Any) -> Any:
    if type(weights) is list or type(weights) is tuple:
        return [unwrapped(weight, "a weight") for weight in weights]
    if isinstance(weights, (Iterator, ValuesView)):
        return map(unwrapped, weights, repeat("a weight"))
    return unwrapped(weights, "weights")


class Tensors:
    """Unwraps the tensors among some operands, and wraps the result if there were any.

    `Tensor.numpy` gives a view that lasts, since the memory can then no longer be resized.
    Borrowing takes half the time, and serves where no code of the caller's runs before the use.
    """

    def __init__(self, seen: bool = False, may_borrow: bool = True) -> None:
        self.seen = seen
        self._lender: Lender | None = None
        self._own_dtype: Any = None  # of the last tensor; then NumPy's for it
        self._dtype: DType | None = None
        self._may_borrow = may_borrow

    def unwrap(self, value: Any, name: str | int) -> Any:
        plain = unwrapped(value, name)
        self.seen |= plain is not value
        return plain

    def _borrowed(self, value: Any) -> Any:
        """A view that serves for one call, or None unless the value is a tensor of plain data."""
        if not self._may_borrow:
            return None
        if self._lender is None:
            torch = _MODULES.get("torch")
            if torch is None:
                return None
            self._lender = lender_for(torch)
        if type(value) is not self._lender.array_type or value.requires_grad or value.is_neg():
            return None
        own = value.dtype
        if own is not self._own_dtype:
            self._own_dtype, self._dtype = own, numpy_dtype(own)
        if self._dtype is None or (level_of(self._dtype) == COMPLEX and value.is_conj()):
            return None
        try:
            storage = _storage_of(value)  # which outlasts `tensor.data = other`
        except RuntimeError:
            return None
        view = self._lender.borrow(value, self._dtype, storage)
        self.seen |= view is not None
        return view

    def unwrap_briefly(self, value: Any, name: str | int) -> Any:
        """As `unwrap`, for a value that is used at once and not kept."""
        view = value if type(value) is ndarray else self._borrowed(value)
        return self.unwrap(value, name) if view is None else view

    def unwrap_each(self, values: Sequence[Any]) -> list[Any]:
        """Where there are only tensors and numbers, nothing outlives the call: it may borrow."""
        views = []
        for value in values:
            view = self._borrowed(value)
            if view is None and type(value) not in NUMBERS:
                return [self.unwrap(value, index) for index, value in enumerate(values)]
            views.append(value if view is None else view)
        return views

    def unwrap_stream(self, values: Iterable[Any]) -> Iterator[Any]:
        return map(self._unwrap_streamed, values, count())

    def _unwrap_streamed(self, value: Any, index: int) -> Any:
        """A stream that starts with another library's array may keep its items."""
        plain = self.unwrap_briefly(value, index)
        self._may_borrow &= type(plain) is ndarray
        return plain

    def wrap(self, result: Any) -> Any:
        if not self.seen:
            return result
        if isinstance(result, generic):
            result = np.asarray(result)
        elif type(result) is tuple:
            return tuple(map(self.wrap, result))
        elif not isinstance(result, ndarray):
            return result
        torch = _MODULES.get("torch") or import_module("torch")  # a pickle may come first
        if result.dtype.kind == "V":
            return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(result)

    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any]
    ) -> Any:
        """Call a function of ndarrays with its options unwrapped. `out` is returned as given."""
        out = options.get("out")
        for name, value in options.items():
            if value is not None:
                options[name] = self._option(value, name)
        if out is None or out is options["out"]:
            result = function(*arguments, **options)
            if out is None:
                return self.wrap(result)
        else:
            result = _write(out, function, arguments, options)
        return (out, *self.wrap(result[1:])) if type(result) is tuple else out

    def _option(self, value: Any, name: str) -> Any:
        if name == "weights":  # they are not operands, so they do not decide the result's type
            return unwrapped_weights(value)
        if name == "dtype" and isinstance(value, getattr(_MODULES.get("torch"), "dtype", ())):
            if numpy_dtype(value) is None:
                raise unsupported("the result", value)
            return numpy_dtype(value)
        return self.unwrap(value, name)


def _write(
    out: Any, function: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any]
) -> Any:
    """Call a function that writes to the tensor `out`, and tell autograd if it may have."""
    written = True
    try:
        return function(*arguments, **options)
    except (TypeError, ValueError, OverflowError):
        operands = arguments[0] if arguments and type(arguments[0]) is list else []
        is_input, _ = near(options["out"], [x for x in operands if type(x) is ndarray])
        written = not is_input
        raise
    finally:
        if written:
            _MODULES["torch"].autograd.graph.increment_version(out)
