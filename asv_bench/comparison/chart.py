"""A bar chart of arraykit's speed over each row's best peer."""

from pathlib import Path

from matplotlib.figure import Figure

from .options import LABELS
from .report import Row, geometric_mean

_FASTER, _SLOWER, _INK = "#2a78b8", "#d9772b", "#333333"


def draw_ratios(families: dict[str, list[Row]], path: Path) -> None:
    compared = {name: [row for row in rows if row.over_best] for name, rows in families.items()}
    compared = {name: rows for name, rows in compared.items() if rows}
    if not compared:
        raise SystemExit("a chart needs times of both arraykit and a peer")
    heights = [len(rows) + 0.5 for rows in compared.values()]
    figure = Figure(
        figsize=(9, 0.22 * sum(heights) + 0.4 * len(heights) + 0.6), layout="constrained"
    )
    panels = figure.subplots(len(compared), sharex=True, squeeze=False, height_ratios=heights)[:, 0]

    for panel, (family, rows) in zip(panels, compared.items(), strict=True):
        ratios = [row.over_best for row in rows]
        # Bars grow from 1 on a log scale, so that twice as fast and half as fast look alike.
        bars = panel.barh(
            [row.name for row in rows],
            [value - 1 for value in ratios],
            left=1,
            height=0.7,
            color=[_FASTER if value >= 1 else _SLOWER for value in ratios],
        )
        labels = [f"{row.over_best:.2f}x {LABELS[row.best_peer]}" for row in rows]
        panel.bar_label(bars, labels, padding=3, fontsize=7.5, color=_INK)
        title = f"{family}: geometric mean {geometric_mean(ratios):.2f}x"
        panel.set_title(title, loc="left", fontsize=10, fontweight="bold")
        panel.axvline(1, color=_INK, linewidth=0.8)
        panel.set_ylim(len(rows) - 0.4, -0.6)
        panel.tick_params(labelsize=8, length=0)
        panel.grid(axis="x", color="#e5e5e5")
        panel.set_axisbelow(True)
        panel.spines[:].set_visible(False)

    everything = [1, *(row.over_best for rows in compared.values() for row in rows)]
    label_room = max(max(everything) / min(everything), 2) ** 0.3
    bottom = panels[-1]
    bottom.set_xscale("log", base=2)
    bottom.set_xlim(min(everything) / (label_room if min(everything) < 1 else 1), None)
    bottom.set_xlim(right=max(everything) * label_room)
    bottom.xaxis.set_major_formatter("{x:.3g}x")
    bottom.set_xlabel("arraykit's speed over the best peer of each row", fontsize=9)
    figure.savefig(path, dpi=150)
