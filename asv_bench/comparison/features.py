"""The cases beyond the headline table, and what special data, trees and tensors cost.

Also times a result's first use, which shows whether a call only moved its cost to the caller.
"""

import argparse
from dataclasses import replace

from benchmarks import joins, power, ranges, sums, trees
from benchmarks.data import MI, Array
from benchmarks.workload import Workload

from . import machine, options, report
from .measuring import Results, measure
from .report import Row, divide, microseconds, print_table, ratio

_CASES = [
    *sums.FEATURES,
    *power.FEATURES,
    *ranges.FEATURES,
    *joins.FEATURES,
    *trees.FEATURES,
    *trees.AGAINST_PLAIN_LOOPS,
]
_BASELINES = power.CLEAN_COUNTERPART | {trees.MODEL_MEAN: trees.FLAT_MEAN}
_CACHE_MULTIPLES = (1 / 16, 1 / 4, 1 / 2, 1, 2, 4)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_filter(parser)
    options.add_libraries(parser, ["arraykit", "numpy", "torch"])
    options.add_conditions(parser, budget=0.15)


def run(arguments: argparse.Namespace) -> int:
    options.apply_conditions(arguments)
    cases = options.matching(options.runnable(_CASES), arguments.rows)
    pairs = {case: _BASELINES[case] for case in options.matching(_BASELINES, arguments.rows)}
    unread = _results_around_cache_size()
    first_uses = {case: unread[case] for case in options.matching(unread, arguments.rows)}
    libraries = options.installed(arguments.libraries)
    results = measure(cases, libraries, arguments.budget, arguments.rounds)

    # These tables set arraykit against itself, or against NumPy alone.
    own_only = [*pairs, *pairs.values(), *first_uses.values()]
    if sums.TINY_TENSORS in cases:
        own_only.append(sums.TINY_ARRAYS)
    for library, workloads in [("arraykit", [*own_only, *first_uses]), ("numpy", [*first_uses])]:
        done = results.setdefault(library, {})
        if missing := [case for case in dict.fromkeys(workloads) if case.name not in done]:
            done |= measure(missing, [library], arguments.budget, arguments.rounds)[library]

    report.print_conditions(results)
    print(report.LEGEND)
    print_table(
        "Side by side", report.HEADER, [Row.of(case.name, results).cells() for case in cases]
    )
    _print_relative(pairs, results)
    _print_first_uses(first_uses, results)
    _print_adapter_cost(results)
    return report.print_failures(results)


def _results_around_cache_size() -> dict[Workload, Workload]:
    """Calls that are followed by a read of their result, each with the call alone."""
    calls = []
    for function in ("add_n", "concatenate", "arange"):
        for multiple in _CACHE_MULTIPLES:
            size = int(machine.cache_bytes() * multiple) // 8
            args = {
                "add_n": [Array((size,), "float64")] * 2,
                "concatenate": [Array((size // 2,), "float64")] * 2,
                "arange": size,
            }
            calls.append(
                Workload(f"{function} to {size * 8 / MI:g} MiB", function, (args[function],))
            )
    return {replace(call, name=f"{call.name}, first use", then_read=True): call for call in calls}


def _own_time(workload: Workload, results: Results) -> float | None:
    return Row.of(workload.name, results).own_time


def _print_relative(pairs: dict[Workload, Workload], results: Results) -> None:
    lines = []
    for case, baseline in pairs.items():
        times = _own_time(case, results), _own_time(baseline, results)
        lines.append([case.name, *map(microseconds, times), ratio(divide(*times))])
    header = ("row", "arraykit", "clean or flat", "time / that")
    print_table("Special data against clean, and a tree against the same bytes flat", header, lines)


def _print_first_uses(first_uses: dict[Workload, Workload], results: Results) -> None:
    lines = []
    for case, call in first_uses.items():
        row, alone = Row.of(case.name, results), _own_time(call, results)
        read = row.own_time - alone if row.own_time and alone else None
        times = alone, read, row.own_time, row.times.get("numpy")
        lines.append([case.name, *map(microseconds, times), ratio(row.over_numpy)])
    title = f"A call and one read of its result; the cache holds {machine.cache_bytes() / MI:g} MiB"
    print_table(title, ("row", "call", "read", "both", "NumPy, both", "x NumPy"), lines)


def _print_adapter_cost(results: Results) -> None:
    tensors, arrays = _own_time(sums.TINY_TENSORS, results), _own_time(sums.TINY_ARRAYS, results)
    if tensors and arrays:
        each = (tensors - arrays) / len(sums.TINY_TENSORS.args[0])
        print(f"\nA tensor costs {microseconds(each)} us more than an array.")
