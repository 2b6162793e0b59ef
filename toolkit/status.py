"""What a workspace holds, and where its server is."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from moneytrail.database.server.home import USER
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.imports import ledger_totals
from moneytrail.patterns.listing import current_windows
from moneytrail.runs import read_state
from moneytrail.session import Session

REPORT = "report.html"


@dataclass(frozen=True)
class ServerStatus:
    state: str  # running, stopped or external
    uri: str | None = None
    browser: str | None = None
    user: str | None = None
    password_file: str | None = None
    pid: int | None = None
    folder: str | None = None


@dataclass(frozen=True)
class Status:
    workspace: str
    accounts: int
    transfers: int
    first: datetime | None
    last: datetime | None
    totals: list[Any]  # for each currency: currency, transfers and the exact total as text
    base_currency: str | None
    analysis: str
    window: str
    windows: int
    communities: int
    report: str | None
    uri: str | None
    browser: str | None


def server_status(session: Session) -> ServerStatus:
    """Asking starts nothing."""
    if (server := session.server) is None:
        return ServerStatus("external", session.settings.uri)
    if (address := server.address()) is None:
        return ServerStatus("stopped", folder=str(server.home))
    password = str(server.home / "password")
    return ServerStatus("running", address.uri, address.browser, USER, password, address.pid, str(server.home))


def read_status(session: Session) -> Status:
    db, report = session.db, session.folder / REPORT
    extent, server = read_extent(db), server_status(session)
    windows = current_windows(db)
    return Status(
        workspace=str(session.folder),
        accounts=extent.accounts,
        transfers=extent.transfers,
        first=extent.first,
        last=extent.last,
        totals=ledger_totals(db).astype({"total": str}).to_dict("records"),
        base_currency=extent.base_currency,
        analysis=read_state(db).name,
        window=session.settings.window,
        windows=len(windows),
        communities=sum(window.communities for window in windows),
        report=str(report) if report.exists() else None,
        uri=server.uri,
        browser=server.browser,
    )


def report_is_behind(session: Session) -> bool:
    """A run can end between its results and its report, or be a colleague's."""
    report, finished = session.folder / REPORT, read_state(session.db).require_results().finished
    return not report.exists() or (finished is not None and report.stat().st_mtime < finished.timestamp())
