"""The manager's monthly report and the auditor's table of risks, as tables and as pages."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from moneytrail.oversight.monthly import Filing, Month, Scenario
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runtime.text import counted
from moneytrail.runtime.values import plain

if TYPE_CHECKING:
    from moneytrail.oversight.coverage import Risk  # it imports every detector

_READING = {
    "Alerts": "The first three lines came in. The others say where each of those alerts stood at the end.",
    "Backlog by age": "Since each was first raised, and by the band of its score.",
    "By scenario": "The hit rate is the share judged suspicious, of those closed. A rate of a few alerts says little.",
    "Days to decide": "From an alert's raising until its first final verdict took effect.",
    "Filings": "Those recorded in this month, with the days since each case was opened.",
}


def monthly_tables(month: Month) -> dict[str, pd.DataFrame]:
    """By title. The first column of each names its rows."""

    def pairs(values: Mapping[str, float], first: str, second: str) -> pd.DataFrame:
        return pd.DataFrame(values.items(), columns=[first, second])

    def records(kind: type, given: Sequence[object]) -> pd.DataFrame:
        return pd.DataFrame(map(vars, given), columns=[field.name for field in fields(kind)])

    return {
        "Alerts": pairs(month.alerts, "what", "alerts"),
        "Backlog by age": pd.DataFrame([{"age": age} | bands for age, bands in month.backlog.items()]),
        "Backlog by state": pairs(month.marks, "state", "alerts"),
        "By scenario": records(Scenario, month.scenarios),
        "Days to decide": pairs(month.time_to_decide, f"of {counted(len(month.days_to_decide), 'alert')}", "days"),
        "Cases and checks": pairs(month.cases, "what", "count"),
        "Filings": records(Filing, month.filings),
    }


def monthly_rows(month: Month) -> pd.DataFrame:
    """Every figure as a row."""
    rows = [
        (month.name, title, row[0], measure, plain(value))
        for title, table in monthly_tables(month).items()
        for row in table.itertuples(index=False, name=None)
        for measure, value in zip(table.columns[1:], row[1:], strict=True)
    ]
    return pd.DataFrame(rows, columns=["month", "section", "name", "measure", "value"], dtype=object)


def monthly_sections(month: Month) -> list[Section]:
    return [_section(title, table, _READING.get(title)) for title, table in monthly_tables(month).items()]


def write_monthly(path: Path, month: Month, institution: str | None) -> Path:
    title = f"{institution + ': m' if institution else 'M'}onitoring in {month.name}{', so far' * (not month.is_over)}"
    kept = f"The audit log then ended with the hash {month.last_hash}, which `moneytrail audit --hash` checks."
    return write_page(path, title, kept if month.last_hash else "", monthly_sections(month))


def coverage_table(risks: Sequence["Risk"]) -> pd.DataFrame:
    columns = ["detector", "name", "risk", "covered", "thresholds", "why_not"]
    return pd.DataFrame([[getattr(risk, name) for name in columns] for risk in risks], columns=columns)


def coverage_sections(risks: Sequence["Risk"]) -> list[Section]:
    table = coverage_table(risks)
    return [
        _section("Covered", table[table.covered].drop(columns=["covered", "why_not"])),
        _section("Not covered", table[~table.covered][["detector", "name", "risk", "why_not"]]),
    ]


def write_coverage(path: Path, risks: Sequence["Risk"], institution: str | None) -> Path:
    return write_page(
        path,
        "Risks covered",
        f"As of the last run{f' at {institution}' if institution else ''}.",
        coverage_sections(risks),
    )


def _section(title: str, table: pd.DataFrame, reading: str | None = None) -> Section:
    rows = plain(table.to_numpy(object).tolist())
    numbers = [table[name].dtype.kind in "if" for name in table.columns]
    body = render("oversight.html", columns=table.columns, numbers=numbers, rows=rows, reading=reading)
    return Section(title.lower().replace(" ", "-"), title, body)
