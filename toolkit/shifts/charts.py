"""The chart data of one comparison, of the same small size for any ledger."""

from dataclasses import replace

import numpy as np

from moneytrail.shifts.paper import DETECTORS, even_sample
from moneytrail.shifts.records import Chart, Charts
from moneytrail.shifts.study import TOP, Change, Options

BACKGROUND_POINTS = 250
DEPTH = 100  # how far down the methods' lists are compared


def charts_of(change: Change, options: Options) -> Charts:
    """Each metric's ranking-evolution chart, and how far the metrics' and the methods' lists overlap."""
    top = min(options.top, DEPTH) if options.method == "paper" else TOP["paper"]
    charts, listed = {}, {}
    for metric in options.metrics:
        ranks, (gainers, losers) = change.rankings[metric].ranks, change.movers(metric, top, options.detector)
        listed[metric] = {*gainers.tolist(), *losers.tolist()}
        others = even_sample(ranks, BACKGROUND_POINTS)
        charts[metric] = Chart(others.tolist(), ranks[:, gainers].T.tolist(), ranks[:, losers].T.tolist())

    # With no stable metric the paper lists no one, and there would be nothing to compare with.
    metrics = change.stable(options) or change.stable(replace(options, min_stability=-1))
    paper = [entry.node for entry in change.stratified(metrics, top)]
    methods = {"Default method": change.most_surprising(DEPTH).tolist()}
    for detector, title in DETECTORS.items():
        methods[f"With {title}"] = [entry.node for entry in change.stratified(metrics, top, detector)]
    return Charts(
        **vars(change.summary(options)),
        top=top,
        charts=charts,
        metric_overlap=[[len(a & b) / max(len(a | b), 1) for b in listed.values()] for a in listed.values()],
        method_overlap={title: overlap_by_depth(paper, nodes) for title, nodes in methods.items()},
    )


def overlap_by_depth(first: list[int], second: list[int]) -> list[float]:
    """For each N, the share of one list's first N that are among the other's first N."""
    depths = np.arange(1, min(len(first), DEPTH) + 1)
    return [round(len({*first[:depth]} & {*second[:depth]}) / depth, 3) for depth in depths.tolist()]
