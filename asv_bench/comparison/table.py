"""The headline table: every row beside its best peer.

Memory-bound rows also get their share of the bandwidth measured straight after them.
"""

import argparse
from functools import partial
from pathlib import Path

from benchmarks import joins, power, ranges, sums
from benchmarks.workload import Workload

from . import machine, options, report
from .measuring import Measurement, measure
from .report import Row, geometric_mean, microseconds, print_table, ratio

FAMILIES = {"sums": sums.TABLE, "power": power.TABLE, "ranges": ranges.TABLE, "joins": joins.TABLE}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    options.add_libraries(parser, list(options.LABELS))
    options.add_conditions(parser, budget=0.15)
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the ratios (.svg or .png)")
    parser.add_argument("--all-times", action="store_true", help="also list every peer's time")


def run(arguments: argparse.Namespace) -> int:
    options.apply_conditions(arguments)
    chosen = {name: options.matching(rows, arguments.rows) for name, rows in FAMILIES.items()}
    workloads = [workload for family in chosen.values() for workload in family]
    libraries = options.installed(arguments.libraries)
    shares: list[list[str]] = []
    results = measure(
        workloads, libraries, arguments.budget, arguments.rounds, partial(_note_share, shares)
    )

    families = {
        name: [Row.of(workload.name, results) for workload in family]
        for name, family in chosen.items()
        if family
    }
    rows = [row for family in families.values() for row in family]
    report.print_conditions(results)
    print(report.LEGEND)
    print_table("Side by side", report.HEADER, [row.cells() for row in rows])
    _print_means(families | {"all rows": rows})
    print_table("Rows larger than the cache", ("row", "GB/s", "plain loop, GB/s", "share"), shares)
    if arguments.all_times:
        print_table(
            "Every library",
            ["row", *(options.LABELS[library] for library in results)],
            [[row.name, *(microseconds(row.times.get(name)) for name in results)] for row in rows],
        )
    if arguments.chart:
        from .chart import draw_ratios  # only this needs Matplotlib

        draw_ratios(families, arguments.chart)
    return report.print_failures(results)


def _print_means(groups: dict[str, list[Row]]) -> None:
    lines = [
        [
            name,
            f"{sum(row.over_best is not None for row in rows)} of {len(rows)}",
            ratio(geometric_mean(row.over_numpy for row in rows)),
            ratio(geometric_mean(row.over_best for row in rows)),
        ]
        for name, rows in groups.items()
    ]
    print_table("Geometric means", ("family", "rows compared", "x NumPy", "x best"), lines)


def _note_share(
    shares: list[list[str]], workload: Workload, outcomes: dict[str, Measurement]
) -> None:
    """If a row does not fit in the cache, compare it with the plain loop most like it."""
    own = outcomes.get("arraykit", Measurement())
    moved = workload.input_bytes + own.result_bytes
    if not own.seconds or moved <= machine.cache_bytes():
        return
    read_share = workload.input_bytes / moved
    loop = "fill" if read_share < 0.25 else "copy" if read_share < 0.75 else "read"
    rate, limit = moved / own.seconds, machine.bandwidth(loop)
    shares.append(
        [workload.name, f"{rate / 1e9:.1f}", f"{loop} {limit / 1e9:.1f}", f"{rate / limit:.0%}"]
    )
