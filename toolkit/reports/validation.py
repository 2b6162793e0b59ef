"""validation.html: how well the queue finds laundering, in the form that a model-risk team asks for."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail.reports.html import Section, render, write_page
from moneytrail.runtime.text import counted
from moneytrail.validation.evaluation import LOOK_BACK, PAST_ONLY, PLANTED, Evaluation

_TITLES = {LOOK_BACK: "Look-back", PAST_ONLY: "Past-only replay", PLANTED: "Planted schemes"}


def write_validation(path: Path, tests: Evaluation, measures: pd.DataFrame, truth: str) -> Path:
    ledger = tests.ledger
    first, last = (pd.Timestamp(at, tz="UTC").tz_convert(tests.settings.timezone) for at in ledger.at[[0, -1]])
    subtitle = (
        f"{counted(len(ledger), 'transfer')} among {counted(len(ledger.accounts), 'account')}, from {first:%Y-%m-%d} "
        f"to {last:%Y-%m-%d}. Measured on {datetime.now(UTC):%Y-%m-%d}."
    )
    facts = {
        "truth": truth,
        "budget": tests.budget,
        "model": tests.model,
        "own": [marks.name for marks in tests.own],
        "settings": tests.settings.model_dump(exclude={"uri", "memory_gb", "goaml"}),
    }
    sections = [Section("scope", "What was tested", render("validation.html", part="scope", **facts))]
    for kind, title in _TITLES.items():
        if len(own := measures[measures.test.str.startswith(kind)]):
            results = [_tables(str(test), part) for test, part in own.groupby("test", sort=False)]
            sections.append(Section(kind, title, render("validation.html", part=kind, results=results, **facts)))
    sections.append(Section("limits", "Limits", render("validation.html", part="limits", **facts)))
    return write_page(path, "Validation report", subtitle, sections)


def _tables(test: str, measures: pd.DataFrame) -> dict[str, Any]:
    tables = []
    for side, part in (("method", measures[measures.typology == ""]), ("typology", measures[measures.typology != ""])):
        rows: dict[str, dict[str, Any]] = {}
        for row in part.to_dict("records"):
            rows.setdefault(row[side], {})[row["measure"]] = row
        if rows:
            tables.append({"side": side, "measures": list(part.measure.unique()), "rows": rows})
    return {"test": test, "tables": tables}
