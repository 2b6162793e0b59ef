"""The page that `train` writes: the paper's tables and heat maps for one ledger."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from moneytrail.patterns.paper.experiment import Experiment
from moneytrail.patterns.paper.protocol import TRAINING_NODES
from moneytrail.patterns.shapes import PATTERNS, SMALLEST_COMMUNITY
from moneytrail.patterns.training.census import Census
from moneytrail.reports.charts import chart
from moneytrail.reports.html import COLOURS, Section, render, write_page
from moneytrail.runtime.text import counted, pattern_name

_SIZE_BINS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16, 21, 51, 101, 1001)


def write_training_page(
    path: Path, census: Census, experiment: Experiment | None, marks: pd.DataFrame, findings: list[str]
) -> Path:
    titles = {"findings": "Findings", "communities": "Communities"}
    maps = {}
    if experiment:
        titles |= {"paper": "The paper's models", "accuracy": "Accuracy"}
        chosen = experiment.choice.chosen
        maps = {kind: _heat_map(matrix, (chosen == kind).tolist()) for kind, matrix in experiment.matrices.items()}
        maps |= {name: _heat_map(matrix, []) for name, matrix in experiment.default_matrices.items()}
    titles["default"] = "The default models"
    values: dict[str, object] = {"experiment": experiment, "marks": marks, "findings": findings, "maps": maps}
    values |= {"sizes": _sizes(census.sizes), "cut": TRAINING_NODES}
    sections = [Section(part, title, render("training.html", part=part, **values)) for part, title in titles.items()]
    communities = counted(census.labelled.total(), "community", "communities")
    subtitle = f"{communities} of four accounts or more in {counted(census.windows, 'window')} ({census.width})"
    return write_page(path, "Graph autoencoders", subtitle, sections)


def _sizes(sizes: Counter[int]) -> Markup:
    counts, _ = np.histogram(list(sizes), [0, *_SIZE_BINS[1:], np.inf], weights=list(sizes.values()))
    lasts = [first - 1 for first in _SIZE_BINS[1:]]
    names = [f"{a}" if a == b else f"{a}-{b}" for a, b in zip(_SIZE_BINS, lasts, strict=False)] + ["more"]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        bars = axes.bar(names, counts, color=[COLOURS[first < SMALLEST_COMMUNITY] for first in _SIZE_BINS])
        axes.bar_label(bars, [f"{count:,}" if count else "" for count in counts], fontsize=7)
        axes.set(xlabel="accounts", yticks=[])
        axes.spines["left"].set_visible(False)

    return chart("Communities by their number of accounts", draw, 10, 2.6)


def _heat_map(matrix: pd.DataFrame, chosen: list[bool]) -> Markup:
    """Shaded row by row, because each model's errors have a scale of their own."""
    lowest, highest = matrix.min(axis=1), matrix.max(axis=1)
    shade = matrix.sub(lowest, axis=0).div((highest - lowest).clip(lower=1e-12), axis=0).to_numpy()
    errors, names = matrix.to_numpy(), [pattern_name(pattern) for pattern in PATTERNS]

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.pcolormesh(shade, cmap="Blues", vmin=-0.05, vmax=1.25, edgecolor="white")
        for row, column in np.argwhere(~np.isnan(errors)).tolist():
            ink = "white" if shade[row, column] > 0.7 else "black"
            axes.text(column + 0.5, row + 0.5, f"{errors[row, column]:.2f}", ha="center", va="center", color=ink)
            if shade[row, column] == 0:
                axes.add_patch(Rectangle((column + 0.04, row + 0.05), 0.92, 0.9, fill=False, ec=COLOURS[2], lw=2))
        middles = np.arange(len(names)) + 0.5
        axes.set_xticks(middles, [name.replace("-", "-\n") for name in names])
        axes.set_yticks(middles, names)
        for label, best in zip(axes.get_yticklabels(), chosen, strict=False):
            label.set_backgroundcolor("#ffe45c" if best else "none")
        axes.set(xlabel="communities", ylabel="model", ylim=(len(names), 0))
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, pad=6)

    return chart("Mean reconstruction error of each model on each pattern", draw, 5.8, 3.4)
