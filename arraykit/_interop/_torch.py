"""PyTorch CPU tensors as ndarrays on the same memory, and back."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from arraykit._dtypes import NAMES, DType, dtype_named, unsupported


@cache
def _numpy_dtype(dtype: Any) -> DType | None:
    name = str(dtype).removeprefix("torch.")
    return dtype_named(name) if name in NAMES else None


def _as_ndarray(torch: Any, tensor: Any, name: str | int) -> Any:
    if tensor.requires_grad:
        if torch.is_grad_enabled():
            raise TypeError(
                f"{_named(name)} requires grad, which arraykit does not track; "
                "write x.detach(), or call within torch.no_grad()"
            )
        tensor = tensor.detach()
    try:
        if tensor.dtype is torch.bfloat16:
            return tensor.view(torch.int16).numpy().view(_numpy_dtype(torch.bfloat16))
        return tensor.numpy()
    except (TypeError, RuntimeError) as error:
        reason = error
    if not tensor.is_cpu:
        raise TypeError(f"{_named(name)} is on the device {tensor.device}; write x.cpu()")
    if _numpy_dtype(tensor.dtype) is None:
        raise unsupported(_named(name), tensor.dtype)
    if name != "out" and (tensor.is_conj() or tensor.is_neg()):
        return _as_ndarray(torch, tensor.resolve_conj().resolve_neg(), name)
    raise TypeError(f"{_named(name)} is not a plain, dense tensor: {reason}")


def _named(name: str | int) -> str:
    return name if isinstance(name, str) else f"operand {name}"


def unwrapped(value: Any, name: str | int) -> Any:
    """A tensor as an ndarray, and anything else as it is."""
    if type(value) is np.ndarray or value is None:
        return value
    torch = sys.modules.get("torch")
    is_tensor = torch is not None and isinstance(value, torch.Tensor)
    return _as_ndarray(torch, value, name) if is_tensor else value


class Tensors:
    """Unwraps the tensors among some operands, and wraps the result if there were any."""

    def __init__(self, seen: bool = False) -> None:
        self.seen = seen

    def unwrap(self, value: Any, name: str | int) -> Any:
        plain = unwrapped(value, name)
        self.seen |= plain is not value
        return plain

    def unwrap_each(self, values: Sequence[Any]) -> list[Any]:
        return [self.unwrap(value, index) for index, value in enumerate(values)]

    def unwrap_stream(self, values: Iterable[Any]) -> Iterator[Any]:
        return map(self.unwrap, values, count())

    def wrap(self, result: Any) -> Any:
        if not self.seen:
            return result
        if isinstance(result, np.generic):
            result = np.asarray(result)
        elif type(result) is tuple:
            return tuple(map(self.wrap, result))
        elif not isinstance(result, np.ndarray):
            return result
        import torch

        if result.dtype.kind == "V":
            return torch.from_numpy(result.view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(result)

    def call(
        self, function: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any]
    ) -> Any:
        """Call a function of ndarrays. An `out` is returned as it was given."""
        plain = {name: self._option(value, name) for name, value in options.items()}
        arguments = [self._option(value, index) for index, value in enumerate(arguments)]
        out = options.get("out")
        if out is None:
            return self.wrap(function(*arguments, **plain))
        try:
            result = function(*arguments, **plain)
        finally:
            if plain["out"] is not out:
                sys.modules["torch"].autograd.graph.increment_version(out)
        if type(result) is tuple:
            return (out, *self.wrap(result[1:]))
        return result if plain["out"] is out else out

    def _option(self, value: Any, name: str | int) -> Any:
        if value is None:
            return None
        if name == "weights":  # they are not operands, so they do not decide the result's type
            if type(value) is list or type(value) is tuple:
                return [unwrapped(weight, "a weight") for weight in value]
            return unwrapped(value, name)
        if isinstance(value, getattr(sys.modules.get("torch"), "dtype", ())):
            if _numpy_dtype(value) is None:
                raise unsupported("the result", value)
            return _numpy_dtype(value)
        return self.unwrap(value, name)
