"""`moneytrail shifts`, and the options by which `evaluate` chooses the same list."""

from pathlib import Path
from typing import Annotated, Any

import typer

from moneytrail.cli.options import DEFAULT_LIMIT, Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import print_rows

app = typer.Typer()


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


By = Annotated[str, _option("--by", "LEVEL", "account (the default), bank, country or any property of accounts.")]
Period = Annotated[str | None, _option("--period", "WIDTH", "month (the default), week, day, quarter, 10d, ...")]
Before = Annotated[str | None, _option("--before", "PERIOD", "The earlier period: 2024-03, a date in it, or FROM..TO.")]
After = Annotated[str | None, _option("--after", "PERIOD", "The later period. By default all consecutive ones.")]
Method = Annotated[str | None, _option("--method", "NAME", "default, or paper for the published stratified list.")]
Top = Annotated[
    int | None, _option("--top", "N", "Rows a pair of periods (100). Paper: gainers, and losers, a metric (30).")
]
Metrics = Annotated[
    list[str] | None,
    _option(
        "--metric",
        "NAME",
        "Paper: only these of pagerank, weighted_hub, weighted_authority, in_degree, out_degree, in_strength and "
        "out_strength; or the unweighted hub and authority. Repeatable.",
    ),
]
Detector = Annotated[str | None, _option("--detector", "NAME", "Paper: keep the outliers of svm, forest or envelope.")]
MinStability = Annotated[
    float | None,
    _option("--min-stability", "RHO", "Paper: the Spearman that a metric must exceed (0.48); -1 keeps all."),
]
HighRisk = Annotated[list[str] | None, _option("--high-risk", "COUNTRY", "By name or ISO code. Repeatable.")]
Thresholds = Annotated[
    list[str] | None,
    _option("--threshold", "[CLASS=]AMOUNT", "The least money that a node of this risk class must move. Repeatable."),
]
RiskClass = Annotated[str | None, _option("--risk-class", "PROPERTY", "The property with the risk class (risk_class).")]


def thresholds_of(given: list[str] | None) -> dict[str, Any]:
    """CLASS=AMOUNT as a mapping. The settings check the amounts."""
    return {name.strip() or "default": amount for name, _, amount in (text.rpartition("=") for text in given or ())}


@app.command()
def shifts(
    context: typer.Context,
    by: By = "account",
    period: Period = None,
    before: Before = None,
    after: After = None,
    method: Method = None,
    top: Top = None,
    metrics: Metrics = None,
    detector: Detector = None,
    min_stability: MinStability = None,
    high_risk: HighRisk = None,
    thresholds: Thresholds = None,
    risk_class: RiskClass = None,
    report: Annotated[
        Path | None, _option("--report", "FILE", "Also write a page with the list and its charts.")
    ] = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = DEFAULT_LIMIT,
) -> None:
    """List whose place in the network changed most between periods.

    \b
    moneytrail shifts --by bank --before 2022-02 --after 2022-03
    moneytrail shifts --method paper --high-risk IR --threshold low=50000 --report shifts.html
    """
    from moneytrail.shifts.results import COLUMNS

    rows = open_workspace(context).shifts(
        by,
        period=period,
        before=before,
        after=after,
        method=method,
        top=top,
        metrics=metrics or (),
        detector=detector,
        min_stability=min_stability,
        high_risk=high_risk or (),
        thresholds=thresholds_of(thresholds),
        risk_class=risk_class,
        report=report,
        limit=limit,
    )
    print_rows(rows, format, COLUMNS)
