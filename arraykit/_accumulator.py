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


def _result_of(running: RunningSum, mean: bool, dtype: Any, out: Any, wrap: bool) -> Any:
    return running.result(mean, dtype, out, wrap)


class _SharedSum:
    """A running sum behind a lock, which a failed add leaves as it was."""

    def __init__(self) -> None:
        self.running = RunningSum()
        self.tensors = Tensors()
        self.lock = threading.RLock()
        self.acquire, self.release = self.lock.acquire, self.lock.release  # quicker than `with`

    def add(self, array: Any, weight: Any) -> None:
        running, tensors = self.running, self.tensors
        self.acquire()
        index, held_tensors = running.count, tensors.seen
        try:
            if weight is not None:
                weight = as_weight(unwrapped(weight, "weight"), index)
            # A floating-point event is known only after the add, so one that raises needs a copy.
            # A small total is always copied: that is safe even from a warnings hook that raises.
            keep_total = running.is_small() or events_may_raise()
            running.add(tensors.unwrap_briefly(array, index), weight, index, keep_total)
        except BaseException:
            tensors.seen = held_tensors
            raise
        finally:
            self.release()

    def read(self, mean: bool, dtype: Any, out: Any, wrap: bool) -> Any:
        with self.lock:
            if dtype is None and out is None:
                return self.tensors.wrap(self.running.result(mean, None, None, wrap))
            options = {"dtype": dtype, "out": out, "wrap": wrap}
            return Tensors(self.tensors.seen).call(_result_of, (self.running, mean), options)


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
        self._shared = _SharedSum()

    @property
    def count(self) -> int:
        """The number of operands added."""
        return self._shared.running.count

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
        self._shared.add(array, weight)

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
        return self._shared.read(False, dtype, out, wraps(overflow))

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
        return self._shared.read(True, dtype, out, False)

    def __getstate__(self) -> dict[str, Any]:
        with self._shared.lock:
            running = self._shared.running
            return {
                "version": _FORMAT,
                "total": None if running.total is None else running.total.copy("K"),
                "types": type_names(running.types),
                "count": running.count,
                "weight": running.weight,
                "weighted": running.weighted,
                "coarse": running.coarse,
                "tensors": self._shared.tensors.seen,
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_format("Accumulator", state, _FORMAT)
        Accumulator.__init__(self)
        running, total = self._shared.running, state["total"]
        if total is not None:
            native = INT128 if total.dtype.names else total.dtype.newbyteorder("=")
            running.total = total.astype(native)  # a copy, since the stored one may be read-only
        running.types = types_named(state["types"])
        running.count = state["count"]
        running.weight = state["weight"]
        running.weighted = state["weighted"]
        running.coarse = state["coarse"]
        self._shared.tensors.seen = state["tensors"]
