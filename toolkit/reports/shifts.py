"""The report's section on rank shifts. Its size does not depend on the ledger's."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from moneytrail.database import Database
from moneytrail.ledger.accounts import accounts_named
from moneytrail.model.accounts import Account
from moneytrail.reports import html
from moneytrail.reports.charts import chart
from moneytrail.reports.helpers import with_accounts
from moneytrail.reports.html import COLOURS
from moneytrail.settings import Settings
from moneytrail.shifts.levels import ACCOUNT
from moneytrail.shifts.metrics import METRICS, PAPER_METRICS
from moneytrail.shifts.records import Charts, Summary
from moneytrail.shifts.results import Results
from moneytrail.shifts.store import LEVELS, stored

TITLE = "Rank shifts"
ROWS, DESK_ROWS, GROUP_ROWS, PAGE_ROWS = 10, 50, 3, 200
MOST_COMPARISONS = 240  # on the chart of stability: the latest
INK = "#1c2530"
WIDTH = 13  # inches, which fill the page


def section(db: Database, settings: Settings, href: html.Href | None = None) -> Markup:
    """The stored shifts of accounts with their charts, and the first few of banks and countries."""
    found = {level: results for level in LEVELS if (results := stored(db, settings, level, even_outdated=True))}
    accounts = found.pop(ACCOUNT, None)
    # A group that kept its rank has not changed its role, however much its money moved.
    groups = [replace(one, shifts=[shift for shift in one.shifts if shift.residual]) for one in found.values()]
    rows = DESK_ROWS if href else ROWS
    shown = accounts.table.head(rows).to_dict("records") if accounts else []
    known = accounts_named(db, (id for row in shown for id in (row["node"], *row["counterparties"])))
    return _body(accounts, rows, [results for results in groups if results.shifts], known, href)


def write_page(results: Results, path: Path) -> None:
    """One list and its charts as a page of their own."""
    subtitle = f"By {results.level}; method: {results.method}"
    html.write_page(path, "moneytrail", subtitle, [html.Section("shifts", TITLE, _body(results, PAGE_ROWS, []))])


def _body(
    results: Results | None,
    rows: int,
    groups: list[Results],
    accounts: Mapping[str, Account] = {},
    href: html.Href | None = None,
) -> Markup:
    drawn = results.charts if results else None
    charts = {}
    if results and drawn and drawn.nodes:
        summaries = results.summaries[-MOST_COMPARISONS:]
        height = 2.7 * -(-len(drawn.charts) // 4)
        charts = {
            "evolution": chart("Each metric's ranks, before and after", lambda f: _evolution(f, drawn), WIDTH, height),
            "stability": chart("The rankings' stability over time", lambda f: _stability(f, summaries), WIDTH, 3),
            "methods": chart("Overlap between methods", lambda f: _methods(f, drawn), 6.2, 3),
        }
    return html.render(
        "shifts.html",
        results=results,
        rows=rows,
        accounts=accounts,
        href=href or (lambda *_: None),
        is_written=not href,
        with_accounts=with_accounts,
        groups=groups,
        group_rows=GROUP_ROWS,
        drawn=drawn,
        charts=charts,
        titles={name: title for name, (title, _) in METRICS.items()},
        lacking=[name for name in PAPER_METRICS if drawn and name not in drawn.charts],
    )


def _evolution(figure: Figure, drawn: Charts) -> None:
    size, count = drawn.nodes, len(drawn.charts)
    grid = figure.add_gridspec(-(-count // 4), 4)
    for place, (metric, points) in enumerate(drawn.charts.items()):
        axes, stability = figure.add_subplot(grid[place]), drawn.stability[metric]
        axes.plot([1, size], [1, size], color="#9aa4b1", linewidth=0.7)
        for kind, colour, dot in (("others", "#c3cad3", 2.5), ("gainers", COLOURS[0], 4), ("losers", COLOURS[1], 4)):
            axes.plot(
                *np.reshape(getattr(points, kind), (-1, 2)).T, "o", color=colour, markersize=dot, markeredgewidth=0
            )
        unstable = "" if stability.stable else ", unstable"
        axes.set_title(f"{METRICS[metric][0]} ({stability.spearman:z.2f}{unstable})", y=1)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_inverted(True)  # the first place is at the top right, and gainers lie above the line
            axis.set_ticks([1, size], ["1", EngFormatter(places=0, sep="")(size) if size > 9999 else str(size)])
        axes.set_xlabel(f"rank in {drawn.period_before}", labelpad=-8)
        axes.set_ylabel(f"rank in {drawn.period}", labelpad=-12)


def _stability(figure: Figure, summaries: list[Summary]) -> None:
    metrics, many = list(summaries[0].stability), len(summaries) > 30
    titles = {"spearman": "Spearman correlation", "similarity": "Footrule similarity"}
    periods = [summary.period[:10] + "*" * summary.partial for summary in summaries]
    ticks = [int(at) for at in MaxNLocator(5, integer=True).tick_values(0, len(periods)) if at < len(periods)]
    for axes, (measure, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        for metric in metrics:
            found = [summary.stability[metric] for summary in summaries]
            values, chance = ([getattr(each, name) for each in found] for name in (measure, f"random_{measure}"))
            [line] = axes.plot(values, "-" if many else "o-", linewidth=1, markersize=3.5, label=METRICS[metric][0])
            axes.stairs(chance, np.arange(len(found) + 1) - 0.5, baseline=None, color=line.get_color(), linestyle=":")
        axes.axhline(1, color=INK, linewidth=0.8, linestyle="--", label="baseline: all equal")
        axes.plot([], [], ":", color=INK, label="baseline: random")
        axes.set_title(title, y=1)
        axes.set_xticks(ticks, [periods[at] for at in ticks])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")


def _methods(figure: Figure, drawn: Charts) -> None:
    axes = figure.subplots()
    for (title, shares), style in zip(drawn.method_overlap.items(), ("-", "-", "--", ":"), strict=True):
        axes.plot(np.arange(1, len(shares) + 1), shares, style, linewidth=1.4, label=title)
    axes.set(xlabel="first N rows", ylim=(-0.03, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=2)
