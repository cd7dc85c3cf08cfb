"""Workloads drawn from a seed, worst ratios first: work that was never tuned to.

Set ARRAYKIT_ISA to sweep another build.
"""

import argparse
import math

from benchmarks.data import MI

from . import options, report
from .drawing import draw_workload
from .measuring import measure
from .report import Row, geometric_mean, print_table, ratio

_SMALL_SECONDS = 10e-6  # below this, a call is judged by `small`
_PEER_FLOOR = 0.9


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--cases", type=int, default=120, help="how many (default: %(default)s)")
    parser.add_argument("--case", type=int, nargs="+", metavar="K", help="rerun only these")
    parser.add_argument(
        "--max-mib",
        type=int,
        default=256,
        metavar="N",
        help="shrink cases to about this much data (default: %(default)s)",
    )
    options.add_filter(parser)
    options.add_libraries(parser, ["arraykit", "numpy", "torch"])
    options.add_conditions(parser, budget=0.03)


def run(arguments: argparse.Namespace) -> int:
    options.apply_conditions(arguments)
    numbers = arguments.case or range(arguments.cases)
    drawn = (draw_workload(arguments.seed, number, arguments.max_mib * MI) for number in numbers)
    workloads = options.matching(options.runnable(drawn), arguments.rows)
    results = measure(
        workloads, options.installed(arguments.libraries), arguments.budget, arguments.rounds
    )

    rows = [Row.of(workload.name, results) for workload in workloads]
    rows = sorted((row for row in rows if row.own_time), key=lambda row: row.over_best or math.inf)
    large = [row for row in rows if row.own_time > _SMALL_SECONDS]
    small = [row for row in rows if row.own_time <= _SMALL_SECONDS]
    report.print_conditions(results)
    print(report.LEGEND)
    print_table("Over 10 us", report.HEADER, [row.cells() for row in large])
    print_table("Up to 10 us", report.HEADER, [row.cells() for row in small])
    print(
        f"\nSeed {arguments.seed}: of {len(large)} cases over 10 us,"
        f" {sum((row.over_numpy or 1) < 1 for row in large)} are slower than NumPy and"
        f" {sum((row.over_best or 1) < _PEER_FLOOR for row in large)} under {_PEER_FLOOR}x the best"
        f" peer. Their geometric means: {ratio(geometric_mean(row.over_numpy for row in large))}x"
        f" NumPy, {ratio(geometric_mean(row.over_best for row in large))}x the best peer."
        "\nTo rerun case #K, add `--case K`."
    )
    return report.print_failures(results)
