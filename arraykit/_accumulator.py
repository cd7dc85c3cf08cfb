"""A sum that can be added to, read and stored."""

import threading
from typing import Any, Literal

from numpy.typing import DTypeLike

from arraykit._dtypes import type_names, types_named, wraps
from arraykit._events import events_may_raise
from arraykit._interop._torch import Tensors, unwrapped
from arraykit._running import RunningSum
from arraykit._stored import check_format
from arraykit._summation import INT128
from arraykit._weights import as_weight

_FORMAT = 1
_ALWAYS_COPIED = 2048  # elements; cheap, and safe even from a warnings hook that raises


def _add(running: RunningSum, tensors: Tensors, array: Any, weight: Any) -> None:
    index = running.count
    if weight is not None:
        weight = as_weight(unwrapped(weight, "weight"), index)
    # A floating-point event is known only after the add, so one that raises needs a copy.
    total = running.total
    keep_total = total is None or total.size < _ALWAYS_COPIED or events_may_raise()
    held_tensors = tensors.seen
    try:
        running.add(tensors.unwrap_briefly(array, index), weight, index, keep_total)
    except BaseException:
        tensors.seen = held_tensors
        raise


class Accumulator:
    """The sum of `add_n` and `mean_n`, for operands that arrive over time.

    It gives the same bits as they do, can be read and then added to, can be pickled, and can be
    shared by threads. An `add` that fails leaves it unchanged.

    Examples
    --------
    >>> total = ak.Accumulator()
    >>> total.add(np.array([1, 2], np.float32), weight=3)
    >>> total.add(np.array([5, 6], np.float32), weight=1)
    >>> total.mean()
    array([2., 3.], dtype=float32)
    >>> total.count
    2
    """

    __module__ = "arraykit"  # pickles name the public path

    def __init__(self) -> None:
        self._running = RunningSum()
        self._tensors = Tensors()
        self._lock = threading.RLock()

    @property
    def count(self) -> int:
        """The number of operands added."""
        return self._running.count

    def add(self, array: Any, weight: Any = None) -> None:
        """Add one operand, which is not kept.

        Parameters
        ----------
        array : array_like
            It broadcasts with the operands so far.
        weight : float, optional
            Among weighted operands, one without a weight counts once.

        Examples
        --------
        >>> total = ak.Accumulator()
        >>> total.add([1, 2])
        >>> total.add(10)
        >>> total.sum()
        array([11, 12])
        """
        lock = self._lock
        lock.acquire()  # `with` would add a fifth to a small call
        try:
            _add(self._running, self._tensors, array, weight)
        finally:
            lock.release()

    def sum(
        self,
        dtype: DTypeLike | Any = None,
        out: Any = None,
        overflow: Literal["raise", "wrap"] = "raise",
    ) -> Any:
        """Return the sum so far. The parameters are those of `add_n`.

        Examples
        --------
        >>> total = ak.Accumulator()
        >>> for _ in range(3):
        ...     total.add(np.array([100], np.uint8))
        >>> total.sum(np.uint16)
        array([300], dtype=uint16)
        """
        return self._read(mean=False, dtype=dtype, out=out, wrap=wraps(overflow))

    def mean(self, dtype: DTypeLike | Any = None, out: Any = None) -> Any:
        """Return the mean so far. The parameters are those of `mean_n`.

        Examples
        --------
        >>> total = ak.Accumulator()
        >>> total.add([1, 2])
        >>> total.add([2, 2])
        >>> total.mean()
        array([1.5, 2. ])
        """
        return self._read(mean=True, dtype=dtype, out=out, wrap=False)

    def _read(self, **options: Any) -> Any:
        with self._lock:
            return Tensors(self._tensors.seen).call(self._running.result, (), options)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            running = self._running
            return {
                "version": _FORMAT,
                "total": None if running.total is None else running.total.copy("K"),
                "types": type_names(running.types),
                "count": running.count,
                "weight": running.weight,
                "weighted": running.weighted,
                "coarse": running.coarse,
                "tensors": self._tensors.seen,
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format("Accumulator", state, _FORMAT)
        Accumulator.__init__(self)
        running, total = self._running, state["total"]
        if total is not None:
            native = INT128 if total.dtype.names else total.dtype.newbyteorder("=")
            running.total = total.astype(native)  # a copy, since the stored one may be read-only
        running.types = types_named(state["types"])
        running.count = state["count"]
        running.weight = state["weight"]
        running.weighted = state["weighted"]
        running.coarse = state["coarse"]
        self._tensors.seen = state["tensors"]
