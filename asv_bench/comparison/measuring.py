"""Check and time workloads, each library in a process of its own.

The libraries take turns on one workload before any goes on to the next. On a shared machine the
cores' placement and bandwidth change from minute to minute, and would otherwise decide a ratio.
"""

import multiprocessing
import os
import signal
import statistics
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from benchmarks.workload import Call, Workload, arraykit_call

from . import heap
from .checking import WrongResult, arrays_of, check
from .peers import peer_calls
from .timing import median_seconds

_OUT_OF_THE_RACE = 3  # times the best peer's first turn


@dataclass(frozen=True)
class Measurement:
    seconds: float | None = None
    result_bytes: int = 0
    problem: str = ""  # why there is no time
    failed: bool = False  # whether the problem is a fault, not just a job the library lacks


Results = dict[str, dict[str, Measurement]]  # by library, then by the workload's name


def measure(
    workloads: Sequence[Workload],
    libraries: Sequence[str],
    budget: float,
    rounds: int = 1,
    after_each: Callable[[Workload, dict[str, Measurement]], None] | None = None,
) -> Results:
    """Time every workload in every library: the median of `rounds` turns of `budget` seconds."""
    results: Results = {library: {} for library in libraries}
    with ExitStack() as stack:
        workers = {library: stack.enter_context(closing(_Worker())) for library in libraries}
        for workload in workloads:
            print(f"timing {workload.name}...", file=sys.stderr, flush=True)
            outcomes = _take_turns(workers, workload, budget, rounds)
            for library, measurement in outcomes.items():
                results[library][workload.name] = measurement
            if after_each:
                after_each(workload, outcomes)
    return results


class _Worker:
    """A process that is stopped between its turns, because idle thread pools spin."""

    def __init__(self) -> None:
        self._start()

    def _start(self) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._pid = self._pool.submit(os.getpid).result()

    def run(self, function: Callable[..., Measurement], *arguments: Any) -> Measurement:
        os.kill(self._pid, signal.SIGCONT)
        try:
            return self._pool.submit(function, *arguments).result()
        except BrokenProcessPool:
            self._start()
            return Measurement(problem="crashed", failed=True)
        finally:
            os.kill(self._pid, signal.SIGSTOP)

    def close(self) -> None:
        os.kill(self._pid, signal.SIGCONT)
        self._pool.shutdown()


def _take_turns(
    workers: dict[str, _Worker], workload: Workload, budget: float, rounds: int
) -> dict[str, Measurement]:
    outcomes = {name: worker.run(_prepare, name, workload) for name, worker in workers.items()}
    racing = [name for name in workers if not outcomes[name].problem]
    times: dict[str, list[float]] = {name: [] for name in racing}
    for _ in range(rounds):
        for name in racing:
            turn = workers[name].run(_time, budget)
            if turn.problem:
                outcomes[name] = turn
                del times[name]
            else:
                times[name].append(turn.seconds)
        best = min((times[name][0] for name in times if name != "arraykit"), default=0)
        racing = [
            name
            for name in times
            if name in ("arraykit", "numpy") or times[name][0] < _OUT_OF_THE_RACE * best
        ]
    for name, turns in times.items():
        outcomes[name] = replace(outcomes[name], seconds=statistics.median(turns))
    return outcomes


_prepared: list[tuple[Call, Call | None]] = []  # in a worker: each way to do the job, and its undo


def _prepare(library: str, workload: Workload) -> Measurement:
    _prepared.clear()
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

    restore = inputs.restore if workload.in_place else None
    _prepared.extend((_with_read(call) if workload.then_read else call, restore) for call in calls)
    return Measurement(result_bytes=sum(array.nbytes for array in expected))


def _time(budget: float) -> Measurement:
    with heap.steady():
        return Measurement(min(median_seconds(call, budget, undo) for call, undo in _prepared))


def _with_read(call: Call) -> Call:
    return lambda: call().max()  # the reduction that comes closest to the speed of memory
