from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

WEAK_TYPES: dict[int, type]

class Survey:
    arrays: list[Any]
    types: int
    complete: bool
    c_order: bool
    fortran: bool
    flat: bool
    has_scalars: bool
    def common_shape(self) -> tuple[int, ...] | None: ...

def survey(items: Sequence[Any]) -> Survey: ...
def broadcast(items: list[Any]) -> tuple[int, ...] | int: ...
def near(out: NDArray[Any], arrays: list[Any]) -> tuple[bool, list[NDArray[Any]]]: ...
def is_writable_block(array: NDArray[Any]) -> bool: ...
def boundaries(items: list[Any], axis: int) -> NDArray[Any] | int: ...
