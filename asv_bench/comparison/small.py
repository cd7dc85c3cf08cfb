"""Every function on 100 elements beside NumPy, and the size below which NumPy is faster."""

import argparse
from collections.abc import Sequence

from benchmarks import joins, power, ranges, sums, trees
from benchmarks.workload import Workload

from . import options, report
from .measuring import measure
from .report import Row, divide, microseconds, print_table, ratio

_SMALL = 100
_SIZES = (1, 10, _SMALL, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    options.add_conditions(parser, budget=0.04)


def run(arguments: argparse.Namespace) -> int:
    options.apply_conditions(arguments)
    at_small = _SIZES.index(_SMALL)
    ladders = [
        ladder
        for ladder in zip(*map(_every_function, _SIZES), strict=True)
        if options.matching([ladder[at_small]], arguments.rows)
    ]
    workloads = [workload for ladder in ladders for workload in ladder]
    results = measure(workloads, ["arraykit", "numpy"], arguments.budget, arguments.rounds)

    lines = []
    for ladder in ladders:
        rows = [Row.of(workload.name, results) for workload in ladder]
        times = rows[at_small].own_time, rows[at_small].times.get("numpy")
        cells = [*map(microseconds, times), ratio(divide(*times)), _crossover(rows)]
        lines.append([rows[at_small].name, *cells])
    report.print_conditions(results)
    print("Times are medians, in microseconds. Sizes count the elements of one operand.")
    header = ("call", "arraykit", "NumPy", "time / NumPy's", "NumPy is faster")
    print_table("Small calls", header, lines)
    return report.print_failures(results)


def _every_function(size: int) -> list[Workload]:
    families = (sums, power, ranges, joins, trees)
    return [workload for family in families for workload in family.at_size(size)]


def _crossover(rows: Sequence[Row]) -> str:
    if not all(row.over_numpy for row in rows):
        return "-"
    losses = [index for index, row in enumerate(rows) if row.over_numpy < 1]
    if not losses:
        return "never"
    if losses[-1] == len(rows) - 1:
        return f"still at {_SIZES[-1]:,}"
    return f"below {_SIZES[losses[-1] + 1]:,}"
