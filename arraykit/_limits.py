"""What the environment and the operating system allow this process."""

import math
import os
from collections.abc import Iterator

Root = str | os.PathLike[str]


def setting(name: str, least: int) -> int | None:
    """The whole number in an environment variable, or None if that is unset."""
    text = os.environ.get(name, "").strip()
    if not text:
        return None
    if not text.isdecimal() or int(text) < least:
        raise ValueError(f"{name} is {text!r}, but must be a whole number of at least {least}")
    return int(text)


def read(*path: Root) -> str:
    """A kernel file's text, or nothing where this system has no such file."""
    try:
        with open(os.path.join(*path), errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _cgroups(root: Root, controller: str) -> Iterator[str]:
    """The folders of this process's cgroup and its ancestors, in either version's layout."""
    for line in read(root, "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            parts = [part for part in path.split("/") if part]
            for mount in {controllers, controllers and controller}:
                for depth in range(len(parts) + 1):
                    yield os.path.join(root, "sys/fs/cgroup", mount, *parts[:depth])


def cpu_quota(root: Root = "/") -> int | None:
    """The processors that the cgroup pays for, rounded up."""
    quotas = []
    for folder in _cgroups(root, "cpu"):
        fields = read(folder, "cpu.max").split() or (
            read(folder, "cpu.cfs_quota_us").split() + read(folder, "cpu.cfs_period_us").split()
        )
        if len(fields) == 2 and fields[0].isdecimal():
            quotas.append(math.ceil(int(fields[0]) / int(fields[1])))
    return min(quotas, default=None)


def memory_limit(root: Root = "/") -> int | None:
    """The bytes of memory that the cgroup allows."""
    limits = [
        read(folder, name).strip()
        for folder in _cgroups(root, "memory")
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes")
    ]
    # Version 1 writes "no limit" as a number near 2**63.
    return min((int(n) for n in limits if n.isdecimal() and int(n) < 2**62), default=None)


def usable_memory() -> int:
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(physical, memory_limit() or physical)


def largest_cache() -> int | None:
    """The bytes of the largest cache that one core can use. `sysconf` adds up a socket's."""
    sizes = [read(f"/sys/devices/system/cpu/cpu0/cache/index{i}/size").strip() for i in range(5)]
    return max((int(size[:-1]) << 10 for size in sizes if size.endswith("K")), default=None)
