"""A workload is one call of arraykit, written with `Array` descriptions for its arguments."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np

from .data import Array, as_tensor, leaves, map_leaves

Call = Callable[[], Any]


@dataclass(frozen=True, eq=False, repr=False)
class Workload:
    name: str
    function: str  # the path below `arraykit`, or "Accumulator" or "tree.unpack"
    args: tuple[Any, ...]
    options: dict[str, Any] = field(default_factory=dict)
    stream: bool = False  # the operands come from a generator
    tensors: bool = False  # the operands are PyTorch tensors
    in_place: bool = False  # `out` is the first operand
    then_read: bool = False  # one read of the result is timed with the call
    plain_loop: bool = False  # the peers run the loop that people write, not an expert's

    def __repr__(self) -> str:
        return self.name  # asv labels a parameter with its repr

    @property
    def input_bytes(self) -> int:
        return sum(array.nbytes for array in leaves(self.args, Array))

    def draw(self) -> "Inputs":
        """Make the arguments, the same in every process."""
        rng = np.random.default_rng(0)
        args, options = map_leaves(lambda array: array.draw(rng), (self.args, self.options), Array)
        if self.in_place:
            options["out"] = leaves(args, np.ndarray)[0]
        return Inputs(args, options)


class Inputs:
    """The arguments of a workload, with a way to undo what a call wrote to `out`."""

    def __init__(self, args: tuple[Any, ...], options: dict[str, Any]) -> None:
        self.args = args
        self.options = options
        self._original = options["out"].copy(order="K") if "out" in options else None

    def restore(self) -> None:
        if self._original is not None:
            np.copyto(self.options["out"], self._original)


def bind(function: Callable[..., Any], *args: Any, **options: Any) -> Call:
    """Like `functools.partial`, but compiled to the call a user would write.

    Unpacking arguments, as `partial` does with keywords, is a visible part of a 400 ns call.
    """
    names = {f"arg{index}": arg for index, arg in enumerate(args)}
    arguments = ", ".join([*names, *(f"{key}={key}" for key in options)])
    return eval(f"lambda: function({arguments})", {"function": function, **names, **options})


def arraykit_call(workload: Workload, inputs: Inputs) -> Call:
    import arraykit as ak

    args, options = inputs.args, inputs.options
    if workload.tensors:
        args, options = map_leaves(as_tensor, (args, options), np.ndarray)
    if workload.function == "Accumulator":
        return bind(_accumulate, ak.Accumulator, *args, **options)
    if workload.function == "tree.unpack":
        flat, layout = ak.tree.pack(*args)
        return bind(layout.unpack, flat)
    function = attrgetter(workload.function)(ak)
    if workload.stream:
        function = functools.partial(_from_generator, function)
    return bind(function, *args, **options)


def _accumulate(accumulator_type: type, arrays: Iterable[Any], **options: Any) -> Any:
    accumulator = accumulator_type()
    for array in arrays:
        accumulator.add(array)
    return accumulator.mean(**options)


def _from_generator(function: Callable[..., Any], operands: Iterable[Any], **options: Any) -> Any:
    return function((operand for operand in operands), **options)
