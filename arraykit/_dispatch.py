"""The choice among the builds of the kernels, made once at import.

The other modules import the chosen build as `arraykit._kernels.kernels`.
"""

import os
import sys
from importlib import import_module
from importlib.util import find_spec

from arraykit._kernels.processor import runnable_builds


def _module_of(name: str) -> str:
    return "arraykit._kernels." + name.replace("-", "_")


def available_builds() -> list[str]:
    """The builds that are installed and that this processor can run, the best last."""
    return [name for name in runnable_builds() if find_spec(_module_of(name))]


def _choose_build() -> str:
    available = available_builds()
    name = os.environ.get("ARRAYKIT_ISA") or available[-1]
    if name not in available:
        raise ImportError(
            f"ARRAYKIT_ISA is {name!r}, an instruction set that this processor or this "
            f"installation lacks; the choices here are {', '.join(available)}"
        )
    return name


build = _choose_build()
sys.modules[_module_of("kernels")] = import_module(_module_of(build))
