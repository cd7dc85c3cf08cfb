"""The command-line options that decide which libraries run, and under what conditions."""

import argparse
import importlib.metadata
import importlib.util
import os
from collections.abc import Iterable, Sequence

from benchmarks.workload import Workload

LABELS = {
    "arraykit": "arraykit",
    "numpy": "NumPy",
    "torch": "PyTorch",
    "numba": "Numba",
    "jax": "JAX",
    "mkl": "MKL",
    "numexpr": "numexpr",
    "tensorflow": "TensorFlow",
}
_THREAD_VARIABLES = (
    "ARRAYKIT_NUM_THREADS",
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
)


def version_of(library: str) -> str | None:
    """The installed version, found without importing the library."""
    for distribution in (library, f"{library}-cpu"):
        try:
            return importlib.metadata.version(distribution)
        except importlib.metadata.PackageNotFoundError:
            continue
    return None


def installed(libraries: Iterable[str]) -> list[str]:
    return [name for name in libraries if name == "arraykit" or version_of(name)]


def runnable(workloads: Iterable[Workload]) -> list[Workload]:
    has_torch = importlib.util.find_spec("torch") is not None
    return [workload for workload in workloads if has_torch or not workload.tensors]


def add_conditions(parser: argparse.ArgumentParser, budget: float) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="hold every library to N threads")
    parser.add_argument("--numpy-avx2", action="store_true", help="keep NumPy from using AVX-512")
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="N", help="turns on a row (default: %(default)s)"
    )
    parser.add_argument(
        "--budget",
        type=float,
        default=budget,
        metavar="SECONDS",
        help="time spent on each turn (default: %(default)s)",
    )


def add_libraries(parser: argparse.ArgumentParser, default: Sequence[str]) -> None:
    parser.add_argument(
        "--libraries",
        nargs="+",
        choices=list(LABELS),
        default=default,
        metavar="NAME",
        help=f"of {', '.join(LABELS)}; those not installed are skipped (default: %(default)s)",
    )


def add_filter(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rows",
        nargs="+",
        default=[""],
        metavar="TEXT",
        help="only rows that contain one of these",
    )


def matching(workloads: Iterable[Workload], texts: Sequence[str]) -> list[Workload]:
    return [workload for workload in workloads if any(text in workload.name for text in texts)]


def apply_conditions(arguments: argparse.Namespace) -> None:
    """Set up the environment that the measuring processes inherit."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if arguments.numpy_avx2:
        os.environ["NPY_DISABLE_CPU_FEATURES"] = "X86_V4 AVX512_ICL AVX512_SPR"
    if arguments.threads:
        os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(arguments.threads)))
        if hasattr(os, "sched_setaffinity"):  # JAX has no setting but the cores it may use
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])
