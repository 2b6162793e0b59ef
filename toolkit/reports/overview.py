"""report.html: what a run found, with what to look at first on top."""

from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from moneytrail.database import Database
from moneytrail.ledger.imports import list_imports
from moneytrail.loaders import ledger_totals
from moneytrail.reports import alerts, communities, shifts
from moneytrail.reports.charts import chart
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings


def write_report(db: Database, settings: Settings, path: Path) -> Path:
    [extent] = db.read("ledger/extent")
    windows = pd.DataFrame(
        [window["facts"] | {"start": window["start"], "end": window["end"]} for window in db.read("patterns/windows")]
    )
    subtitle = f"{counted(extent['transfers'], 'transfer')} among {counted(extent['accounts'], 'account')}"
    if extent["transfers"]:
        first, last = (pd.Timestamp(extent[end], unit="s", tz=settings.timezone) for end in ("first", "last"))
        subtitle += f", from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
    sections = [
        Section("alerts", "Alerts", alerts.section(db, settings)),
        Section("communities", "Communities", communities.section(db, settings, windows)),
        Section("shifts", "Changed roles", shifts.section(db, settings)),
        Section("ledger", "The ledger", _ledger_section(db, settings, extent, windows)),
    ]
    return write_page(path, "moneytrail report", subtitle, sections, alerts.SCRIPT)


def _ledger_section(db: Database, settings: Settings, extent: dict[str, Any], windows: pd.DataFrame) -> Markup:
    def activity(figure: Figure) -> None:
        axes = figure.subplots()
        axes.bar(windows.start, windows.transfers, (windows.end - windows.start) * 0.9, align="edge")
        axes.set_title(f"Transfers in each window ({settings.window})")
        axes.yaxis.set_major_formatter("{x:,.0f}")

    return render(
        "ledger.html",
        totals=ledger_totals(db).to_dict("records"),
        imports=list_imports(db).to_dict("records"),
        base_currency=extent["base_currency"],
        activity=chart("Transfers in each window", activity, 6.5) if len(windows) else None,
    )
