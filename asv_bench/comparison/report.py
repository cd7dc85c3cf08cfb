"""Ratios from measurements, and Markdown from both."""

import os
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from . import machine
from .measuring import Results
from .options import LABELS, version_of

HEADER = ("row", "arraykit", "NumPy", "best peer", "its time", "x NumPy", "x best")
LEGEND = "Times are medians, in microseconds. A ratio above 1 means that arraykit is faster."

_SETTINGS = (
    "ARRAYKIT_ISA",
    "ARRAYKIT_NUM_THREADS",
    "ARRAYKIT_CACHE_BYTES",
    "NPY_DISABLE_CPU_FEATURES",
)


@dataclass(frozen=True)
class Row:
    """One workload's times, in seconds, by library."""

    name: str
    times: dict[str, float]

    @classmethod
    def of(cls, name: str, results: Results) -> "Row":
        found = {library: rows[name].seconds for library, rows in results.items() if name in rows}
        return cls(name, {library: seconds for library, seconds in found.items() if seconds})

    @property
    def own_time(self) -> float | None:
        return self.times.get("arraykit")

    @property
    def best_peer(self) -> str:
        return min(self.times.keys() - {"arraykit"}, key=self.times.__getitem__, default="")

    @property
    def over_numpy(self) -> float | None:
        return divide(self.times.get("numpy"), self.own_time)

    @property
    def over_best(self) -> float | None:
        return divide(self.times.get(self.best_peer), self.own_time)

    def cells(self) -> list[str]:
        return [
            self.name,
            microseconds(self.own_time),
            microseconds(self.times.get("numpy")),
            LABELS.get(self.best_peer, "-"),
            microseconds(self.times.get(self.best_peer)),
            ratio(self.over_numpy),
            ratio(self.over_best),
        ]


def divide(numerator: float | None, denominator: float | None) -> float | None:
    return numerator / denominator if numerator and denominator else None


def geometric_mean(ratios: Iterable[float | None]) -> float | None:
    known = [value for value in ratios if value]
    return statistics.geometric_mean(known) if known else None


def microseconds(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    value = seconds * 1e6
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print Markdown that also lines up in a terminal; nothing if there are no rows."""
    body = list(rows)
    if not body:
        return
    first, *rest = (max(3, *map(len, column)) for column in zip(header, *body, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in rest)]
    print(f"\n## {title}\n")
    for name, *cells in (header, rule, *body):
        print("| " + " | ".join([name.ljust(first), *map(str.rjust, cells, rest)]) + " |")


def print_conditions(libraries: Iterable[str]) -> None:
    versions = ", ".join(f"{LABELS[name]} {version_of(name) or '(unknown)'}" for name in libraries)
    settings = "".join(f" `{name}={os.environ[name]}`" for name in _SETTINGS if name in os.environ)
    print(f"{machine.processor()}, cores: {machine.core_count()}. {versions}.{settings}")


def print_failures(results: Results) -> int:
    """List wrong results and errors, and return the exit status: 1 if any is arraykit's."""
    failures = [
        (name, LABELS[library], measurement.problem)
        for library, rows in results.items()
        for name, measurement in rows.items()
        if measurement.failed
    ]
    print_table("Failed, and so not timed", ("row", "library", "problem"), failures)
    return int(any(library == "arraykit" for _, library, _ in failures))
