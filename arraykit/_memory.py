"""How large results are allocated and written."""

from arraykit import _limits
from arraykit._kernels import memory, walk

_MOST_CACHED = 1 << 30
_USUAL_CPU_CACHE = 32 << 20


def _cache_capacity() -> int:
    usable = _limits.usable_memory()
    chosen = _limits.setting("ARRAYKIT_CACHE_BYTES", 0)
    return min(_MOST_CACHED, usable // 16) if chosen is None else min(chosen, usable)


cache_capacity = _cache_capacity()
memory.set_capacity(cache_capacity)

# Once a call moves more than this, most of its result has left the processor's cache by the time
# the caller reads it, so nothing is lost by not putting it there.
streaming_threshold = (_limits.largest_cache() or _USUAL_CPU_CACHE) * 3 // 2
walk.stream_from(streaming_threshold)


def release_memory() -> None:
    """Give the buffers kept from freed results back to the operating system.

    Examples
    --------
    >>> large = ak.arange(10**7)
    >>> del large
    >>> ak.release_memory()
    """
    memory.release_all()
