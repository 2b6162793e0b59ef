"""report.html: what a run found, with what to look at first on top."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from moneytrail.database import Database
from moneytrail.ledger.extent import Extent, read_extent
from moneytrail.ledger.imports import ledger_totals, list_imports
from moneytrail.patterns.listing import current_windows
from moneytrail.reports import alerts, communities, shifts
from moneytrail.reports.html import Section, render, window_bars, write_page
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings

TITLES = {"alerts": "Alerts", "communities": "Communities", "shifts": "Changed roles", "ledger": "The ledger"}


def write_report(db: Database, settings: Settings, path: Path) -> Path:
    extent = read_extent(db)
    subtitle = f"{counted(extent.transfers, 'transfer')} among {counted(extent.accounts, 'account')}"
    if extent.first and extent.last:
        first, last = (pd.Timestamp(end).tz_convert(settings.timezone) for end in (extent.first, extent.last))
        subtitle += f", from {first:%Y-%m-%d} to {last:%Y-%m-%d}"
    with ThreadPoolExecutor() as pool:  # one is drawn while another waits for the database
        bodies = [pool.submit(part.section, db, settings) for part in (alerts, communities, shifts)]
        bodies.append(pool.submit(_ledger_section, db, settings, extent))
    sections = [Section(id, title, body.result()) for (id, title), body in zip(TITLES.items(), bodies, strict=True)]
    return write_page(path, "moneytrail report", subtitle, sections, alerts.SCRIPT)


def _ledger_section(db: Database, settings: Settings, extent: Extent) -> Markup:
    windows = current_windows(db)

    return render(
        "ledger.html",
        totals=ledger_totals(db).to_dict("records"),
        imports=list_imports(db).to_dict("records"),
        base_currency=extent.base_currency,
        activity=window_bars(
            f"Transfers in each window ({settings.window})", windows, {"transfers": [one.transfers for one in windows]}
        ),
    )
