"""`moneytrail evaluate`: scoring results against what is known."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moneytrail.cli import shifts
from moneytrail.cli.options import Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import cut, print_rows
from moneytrail.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()


@app.command()
def evaluate(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="What is known to be bad, or verdicts on the list of shifts."),
    ] = None,
    budget: Annotated[int, typer.Option(metavar="N", min=1, help="The alerts that there is time to review.")] = 100,
    replay: Annotated[int, typer.Option(metavar="N", min=0, help="Windows to score from their past alone.")] = 8,
    plant: Annotated[bool, typer.Option(help="Also plant schemes into a copy of the ledger.")] = True,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default validation.html in the workspace.")
    ] = None,
    k: Annotated[list[int] | None, typer.Option("--k", metavar="K", help="Repeatable.  [default: 5, 10, 30]")] = None,
    by: Annotated[str | None, typer.Option(metavar="LEVEL", help="Score the shifts of this level.")] = None,
    period: shifts.Period = None,
    before: shifts.Before = None,
    after: shifts.After = None,
    method: shifts.Method = None,
    top: shifts.Top = None,
    metrics: shifts.Metrics = None,
    detector: shifts.Detector = None,
    min_stability: shifts.MinStability = None,
    high_risk: shifts.HighRisk = None,
    thresholds: shifts.Thresholds = None,
    risk_class: shifts.RiskClass = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = 0,
) -> None:
    """Measure the queue and write a validation report, or score the list of shifts.

    A FILE with a column transaction_id or account is the truth for the queue. With no FILE, schemes are planted into a
    copy of the ledger. A FILE with a column node, or any option from --k on, scores the shifts: P@K, its average, r*.

    \b
    moneytrail evaluate
    moneytrail evaluate reported.csv --budget 50
    moneytrail evaluate verdicts.csv --by bank --method paper --k 10
    """
    from moneytrail.learning.truth import is_about_shifts

    options: dict[str, Any] = {
        "k": k,
        "by": by,
        "period": period,
        "before": before,
        "after": after,
        "method": method,
        "top": top,
        "metrics": metrics,
        "detector": detector,
        "min_stability": min_stability,
        "high_risk": high_risk,
        "thresholds": shifts.thresholds_of(thresholds) or None,
        "risk_class": risk_class,
    }
    options = {name: value for name, value in options.items() if value not in (None, [])}
    if options and not file:
        raise InputError("Scoring the shifts takes a file of verdicts, as in `moneytrail evaluate verdicts.csv`.")
    if file and (options or is_about_shifts(file)):
        measures = open_workspace(context).evaluate_shifts(file, **options)
    else:
        measures = open_workspace(context).evaluate(file, budget=budget, replay=replay, plant=plant, report=report)
        if format == Format.TABLE:
            _print_tests(cut(measures, format, limit))
            return
    print_rows(cut(measures, format, limit), format)


def _print_tests(measures: "pd.DataFrame") -> None:
    for (test, by_typology), part in measures.groupby(["test", measures.typology != ""], sort=False):
        print(f"\n{str(test).capitalize()}")
        side = "typology" if by_typology else "method"
        print_rows(part.pivot_table("value", side, "measure", sort=False).reset_index())
