"""The machine's cores, cache and memory bandwidth, found without arraykit."""

import os
import platform
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.data import KI, MI

from .timing import median_seconds

_ASSUMED_CACHE_BYTES = 32 * MI
_LOOPS: dict[str, tuple[Callable[[np.ndarray, np.ndarray], object], int]] = {
    "read": (lambda _, source: source.view(np.uint64).max(), 1),
    "copy": (np.copyto, 2),
    "fill": (lambda target, _: target.fill(1), 1),
}


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def processor() -> str:
    path = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.*)", path.read_text()) if path.exists() else None
    return match[1] if match else platform.machine()


def cache_bytes() -> int:
    """The size of the last-level cache."""
    files = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    sizes = [int(file.read_text().strip().removesuffix("K")) * KI for file in files]
    return max(sizes, default=_ASSUMED_CACHE_BYTES)


def bandwidth(loop: str) -> float:
    """Bytes a second that all cores together "read", "copy" (counted both ways) or "fill".

    The loops are NumPy's and the C library's, which release the GIL, on pages already touched.
    """
    cores = core_count()
    total = max(8 * cache_bytes(), 512 * MI)
    sources = [np.ones(total // cores, np.uint8) for _ in range(cores)]
    targets = [source.copy() for source in sources]
    work, passes = _LOOPS[loop]
    with ThreadPoolExecutor(cores) as threads:
        seconds = median_seconds(lambda: list(threads.map(work, targets, sources)), 0.3)
    return passes * total / seconds
