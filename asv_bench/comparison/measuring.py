"""Check and time workloads, each library in a process of its own.

Idle thread pools spin, and would slow the library that is timed next.
"""

import multiprocessing
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass

import numpy as np

from benchmarks.workload import Call, Workload, arraykit_call

from . import heap
from .checking import WrongResult, arrays_of, check
from .peers import peer_calls
from .timing import median_seconds


@dataclass(frozen=True)
class Measurement:
    seconds: float | None = None
    result_bytes: int = 0
    problem: str = ""  # why there is no time
    failed: bool = False  # whether the problem is a fault, not just a job the library lacks


Results = dict[str, dict[str, Measurement]]  # by library, then by the workload's name


def measure(
    workloads: Sequence[Workload], libraries: Sequence[str], budget: float, rounds: int = 1
) -> Results:
    """Time every workload in every library, for about `budget` seconds a round.

    Each library keeps its best round. On a shared machine the cores' placement and bandwidth
    change from minute to minute, which in one round favours the best of several peers.
    """
    all_rounds = [_one_round(workloads, libraries, budget) for _ in range(rounds)]
    return {
        library: {
            name: min((results[library][name] for results in all_rounds), key=_failures_first)
            for name in rows
        }
        for library, rows in all_rounds[0].items()
    }


def _failures_first(measurement: Measurement) -> float:
    return measurement.seconds or 0


def _one_round(workloads: Sequence[Workload], libraries: Sequence[str], budget: float) -> Results:
    results: Results = {}
    for library in libraries:
        print(f"timing {library}...", file=sys.stderr, flush=True)
        done = results[library] = {}
        while pending := [workload for workload in workloads if workload.name not in done]:
            context = multiprocessing.get_context("spawn")
            with ProcessPoolExecutor(1, context) as process:
                for workload in pending:
                    try:
                        task = process.submit(_measure_one, library, workload, budget)
                        done[workload.name] = task.result()
                    except BrokenProcessPool:
                        done[workload.name] = Measurement(problem="crashed", failed=True)
                        break
    return results


def _measure_one(library: str, workload: Workload, budget: float) -> Measurement:
    if workload.tensors and library not in ("arraykit", "torch"):
        return Measurement(problem="the operands are tensors")
    np.seterr(all="ignore")
    inputs = workload.draw()
    try:
        (reference,) = peer_calls("numpy", workload, inputs)
        expected = arrays_of(reference())
        if "out" in inputs.options:
            expected = [array.copy() for array in expected]
        if library == "arraykit":
            calls = [arraykit_call(workload, inputs)]
        else:
            calls = peer_calls(library, workload, inputs)
        first = workload.args[0]
        adds = workload.function.endswith(("_n", "Accumulator"))
        for call in calls if library != "numpy" else []:
            inputs.restore()
            check(call(), expected, roundings=len(first) if adds else 0)
    except Exception as error:  # each library refuses a dtype or a layout with its own exception
        failed = library in ("arraykit", "numpy") or isinstance(error, WrongResult | ImportError)
        message = str(error).strip().partition("\n")[0]
        return Measurement(problem=f"{type(error).__name__}: {message}", failed=failed)

    result_bytes = sum(array.nbytes for array in expected)
    del expected
    restore = inputs.restore if workload.in_place else None
    if workload.then_read:
        calls = [_with_read(call) for call in calls]
    with heap.steady():
        seconds = min(median_seconds(call, budget, restore) for call in calls)
    return Measurement(seconds, result_bytes)


def _with_read(call: Call) -> Call:
    return lambda: call().max()  # the reduction that comes closest to the speed of memory
