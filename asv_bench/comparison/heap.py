"""Keep a workload's time from depending on which ones ran before it in the process.

glibc reuses freed blocks up to a limit that grows to 32 MiB, and maps larger ones afresh, unless
earlier work left a hole in its heap that fits. That luck changes a large result's time tenfold.
"""

import contextlib
import ctypes
import platform
from collections.abc import Iterator

from benchmarks.data import KI, MI

_REUSE_LIMIT = 32 * MI


@contextlib.contextmanager
def steady() -> Iterator[None]:
    """Have glibc reuse every block under its final limit, and map every larger one."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.malloc.restype = libc.sbrk.restype = ctypes.c_void_p
    libc.sbrk.argtypes = [ctypes.c_ssize_t]
    libc.free.argtypes = [ctypes.c_void_p]

    libc.free(libc.malloc(_REUSE_LIMIT - 64 * KI))  # freeing a mapped block raises the limit
    plugs = [libc.malloc(_REUSE_LIMIT)]
    while plugs[-1] < libc.sbrk(0):  # still inside the heap
        plugs.append(libc.malloc(_REUSE_LIMIT))
    try:
        yield
    finally:
        for plug in plugs:
            libc.free(plug)
