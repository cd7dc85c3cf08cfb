"""Loops of calls while every core is busy with another process, and once they are free again."""

import argparse
import contextlib
import subprocess
import sys
from collections.abc import Iterator

from benchmarks import power, sums
from benchmarks.workload import Workload, arraykit_call

from . import machine, options, report
from .report import microseconds, print_table, ratio
from .timing import mean_seconds

_SIZES = (10_000, 100_000, 1_000_000, 10_000_000)
_ROUNDS = 2  # the two settings take turns, since the scheduler's treatment of a process drifts

# Ends by itself, at the deadline or when orphaned, even if this process is killed.
_SPINNER = """
import os, sys, time
parent, deadline = os.getppid(), time.monotonic() + float(sys.argv[1])
print(flush=True)
while time.monotonic() < deadline and os.getppid() == parent:
    sum(range(100_000))
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    parser.add_argument(
        "--seconds", type=float, default=0.5, help="length of each loop (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    workloads = [family.at_size(size)[0] for family in (sums, power) for size in _SIZES]
    lines = [_line(case, arguments.seconds) for case in options.matching(workloads, arguments.rows)]
    report.print_conditions(["arraykit"])
    print(
        "Times are means, in microseconds. The last two columns are the first and the second"
        f" {arguments.seconds} s after the cores were freed, as multiples of the idle time."
    )
    header = ("call", "idle", "busy", "busy, 1 thread", "busy / 1 thread", "freed", "then")
    print_table(f"With {machine.core_count()} busy processes", header, lines)
    return 0


def _line(workload: Workload, seconds: float) -> list[str]:
    import arraykit as ak

    call = arraykit_call(workload, workload.draw())
    mean_seconds(call, seconds)  # warm up, and recover from the previous line's load
    idle = mean_seconds(call, seconds)
    serial = threaded = 0.0
    with _busy_cores(at_most=4 * _ROUNDS * seconds + 10):
        for _ in range(_ROUNDS):
            with ak.num_threads(1):
                serial += mean_seconds(call, seconds) / _ROUNDS
            threaded += mean_seconds(call, seconds) / _ROUNDS
    freed = [mean_seconds(call, seconds) / idle for _ in range(2)]
    times = map(microseconds, (idle, threaded, serial))
    return [workload.name, *times, *map(ratio, (threaded / serial, *freed))]


@contextlib.contextmanager
def _busy_cores(at_most: float) -> Iterator[None]:
    command = [sys.executable, "-c", _SPINNER, str(at_most)]
    with contextlib.ExitStack() as cleanup:
        for _ in range(machine.core_count()):
            process = cleanup.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            cleanup.callback(process.kill)
            process.stdout.readline()  # it is spinning now
        yield
