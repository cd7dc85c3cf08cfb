"""How many threads the kernels may use."""

import operator
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from arraykit import _limits

_MOST_THREADS = 2**31 - 1
_FORKED_WITHOUT_EXEC = 0x40
_this_thread = threading.local()


def _inherited_openmp() -> bool:
    """Whether we were forked from a process that may have had OpenMP workers.

    libgomp would wait for ever for those workers, which a fork does not copy.
    """
    after_name = _limits.read("/proc/self/stat").rpartition(")")[2].split()
    forked = bool(after_name) and int(after_name[6]) & _FORKED_WITHOUT_EXEC
    return bool(forked) and "libgomp" in _limits.read("/proc/self/maps")


_team_is_lost = _inherited_openmp()

from arraykit._kernels import team  # noqa: E402  (it loads libgomp, so it follows the look above)

team.configure(_limits.cpu_quota() or 0, _team_is_lost)
team.request_for_process(min(_limits.setting("ARRAYKIT_NUM_THREADS", 1) or 0, _MOST_THREADS))
os.register_at_fork(before=team.before_fork, after_in_child=team.after_fork_in_child)


def _checked(n: int) -> int:
    count = operator.index(n)
    if count < 1:
        raise ValueError(f"the number of threads must be at least 1, not {count}")
    return min(count, _MOST_THREADS)


def get_num_threads() -> int:
    """Return the number of threads that a large call from this thread would use.

    By default that is the number of processors that CPU affinity and the cgroup's quota allow.
    It never exceeds OpenMP's own limit, which ``OMP_NUM_THREADS`` and threadpoolctl set.

    Returns
    -------
    int

    Examples
    --------
    >>> ak.get_num_threads() >= 1
    True
    """
    return team.size()


def set_num_threads(n: int) -> None:
    """Set the number of threads for the whole process. No other library is affected.

    Parameters
    ----------
    n : int
        At least 1. OpenMP's own limit still holds; see `get_num_threads`.

    Examples
    --------
    >>> before = ak.get_num_threads()
    >>> ak.set_num_threads(1)
    >>> ak.get_num_threads()
    1
    >>> ak.set_num_threads(before)
    """
    team.request_for_process(_checked(n))


@contextmanager
def num_threads(n: int) -> Iterator[None]:
    """Set the number of threads within a ``with`` block, for the calling thread alone.

    Parameters
    ----------
    n : int
        At least 1. OpenMP's own limit still holds; see `get_num_threads`.

    Examples
    --------
    >>> with ak.num_threads(1):
    ...     ak.get_num_threads()
    1
    """
    # The blocks of a thread's coroutines may end in any order.
    open_blocks = vars(_this_thread).setdefault("open_blocks", {})
    block = object()
    open_blocks[block] = _checked(n)
    team.request_for_thread(open_blocks[block])
    try:
        yield
    finally:
        del open_blocks[block]
        team.request_for_thread(next(reversed(open_blocks.values()), 0))
