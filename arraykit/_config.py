"""A report of how arraykit was built and is set up."""

import numpy as np

from arraykit import _dispatch, _memory, _threads, _version
from arraykit._kernels import memory, team


def show_config() -> None:
    """Print the version, the build in use, and the thread and memory settings.

    Examples
    --------
    >>> ak.show_config()
    arraykit: ...
    """
    facts = {
        "arraykit": _version.version,
        "NumPy": np.__version__,
        "compiler": _version.compiler,
        "instruction set": _dispatch.build,
        "available": ", ".join(_dispatch.available_builds()),
        "OpenMP": "yes" if team.HAS_OPENMP else "no, so every call is serial",
        "threads": _threads.get_num_threads(),
        "buffer cache": f"{memory.cached_bytes() >> 20} of {_memory.cache_capacity >> 20} MiB",
        "streaming stores": f"from {_memory.streaming_threshold >> 20} MiB",
    }
    for name, value in facts.items():
        print(f"{name}: {value}")
