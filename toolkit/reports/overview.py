"""report.html: what a run found, with what to look at first on top."""

from pathlib import Path

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from moneytrail.database import Database
from moneytrail.ledger.extent import Extent, read_extent
from moneytrail.ledger.imports import ledger_totals, list_imports
from moneytrail.patterns.listing import current_windows
from moneytrail.reports import alerts, communities, shifts
from moneytrail.reports.charts import chart
from moneytrail.reports.html import Section, render, write_page
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings


def write_report(db: Database, settings: Settings, path: Path) -> Path:
    extent = read_extent(db)
    subtitle = f"{counted(extent.transfers, 'transfer')} among {counted(extent.accounts, 'account')}"
    if extent.first and extent.last:
        first, last = (pd.Timestamp(end).tz_convert(settings.timezone) for end in (extent.first, extent.last))
        subtitle += f", from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
    sections = [
        Section("alerts", "Alerts", alerts.section(db, settings)),
        Section("communities", "Communities", communities.section(db, settings)),
        Section("shifts", "Changed roles", shifts.section(db, settings)),
        Section("ledger", "The ledger", _ledger_section(db, settings, extent)),
    ]
    return write_page(path, "moneytrail report", subtitle, sections, alerts.SCRIPT)


def _ledger_section(db: Database, settings: Settings, extent: Extent) -> Markup:
    windows = current_windows(db)

    def activity(figure: Figure) -> None:
        axes = figure.subplots()
        starts, ends = (np.array([getattr(window, edge) for window in windows]) for edge in ("start", "end"))
        axes.bar(starts, [window.transfers for window in windows], (ends - starts) * 0.9, align="edge")
        axes.set_title(f"Transfers in each window ({settings.window})")
        axes.yaxis.set_major_formatter("{x:,.0f}")

    return render(
        "ledger.html",
        totals=ledger_totals(db).to_dict("records"),
        imports=list_imports(db).to_dict("records"),
        base_currency=extent.base_currency,
        activity=chart("Transfers in each window", activity, 6.5) if len(windows) else None,
    )
