"""What a view has to hand during one request."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Concatenate, TypeVar

from flask import current_app, g, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from moneytrail.alerts.index import Index
from moneytrail.audit.log import head
from moneytrail.browser.queries import browser_link, query_for
from moneytrail.cases.decisions import read_results
from moneytrail.cases.stored import select_cases
from moneytrail.desk.door import Seat
from moneytrail.desk.roles import Right
from moneytrail.desk.state import Desk, Kept
from moneytrail.desk.uploads import by_name
from moneytrail.errors import InputError, cause_of
from moneytrail.model.cases import CaseSummary
from moneytrail.model.entries import Shown
from moneytrail.model.time_range import today
from moneytrail.reports.helpers import helpers
from moneytrail.runtime.notices import Collected
from moneytrail.runtime.text import printable
from moneytrail.session import Session
from moneytrail.workspace import Workspace

Result = TypeVar("Result")
NO_BUTTON, DAMAGED_FORM = "Press one of the form's buttons.", "This form is damaged. Load the page again."
PAGES = {
    "alert": "alerts.alert",
    "case": "cases.case",
    "account": "customers.account",
    "customer": "customers.customer",
    "transfer": "search.transfer",
    "community": "network.community",
}


def desk() -> Desk:
    found: Desk = current_app.extensions["desk"]
    return found


def seat() -> Seat:
    found: Seat = g.seat
    return found


def workspace() -> Workspace:
    """It acts as the visitor, and refuses to change what has changed since their page was drawn."""
    if "workspace" not in g:
        g.notices = Collected()
        g.workspace = desk().borrow(replace(seat().actor, saw=_shown()), g.notices)
    found: Workspace = g.workspace
    return found


def end(_: BaseException | None) -> None:
    if "workspace" in g:
        desk().take_back(g.pop("workspace"))


def notes() -> list[str]:
    said = g.notices.notes if "notices" in g else []
    return list(dict.fromkeys(by_name(desk().folder, cause_of(note)) for note in said if cause_of(note)))


def reading(read: Callable[[], Result]) -> Result:
    """Read the last whole run's results, for a page whose forms then say how far the log had come."""
    session = workspace().session

    def from_the_head() -> Result:
        if not desk().has_sealed:  # sign-ins from before the first load must count before anyone decides
            desk().seal()
        g.head = head(session.db)
        return read()

    return read_results(session, from_the_head)


def of_run(read: Callable[Concatenate[Session, ...], Result], *arguments: str) -> Result:
    """What changes only with a run or a load is read once after each. Call it within `reading`."""
    session, kept = workspace().session, desk().of_last_run.setdefault((read, *arguments), Kept())
    with kept.lock:  # those who ask meanwhile wait for the first
        if kept.state != session.state:
            kept.value, kept.state = read(session, *arguments), session.state
        found: Result = kept.value
    return found


def queue_index() -> Index:
    return of_run(_index)


def _index(session: Session) -> Index:
    return Index(session.db)


def page(template: str, **values: Any) -> str:
    messages, seat().messages = seat().messages, []
    shared = helpers(workspace().settings) | {
        "messages": messages,
        "notes": notes(),
        "today": today(workspace().settings),
    }
    return render_template(template, **shared, **values)


def done(message: str | None = None, then: str | None = None) -> Response:
    """After a form: go on to `then`, or to where the form says, and say there what happened."""
    if g.get("seat"):
        seat().messages = [*filter(None, [message]), *notes()]
    return go(then or own_path(request.form.get("next")))


def go(address: str) -> Response:
    return Response(headers={"HX-Redirect": address}) if is_htmx() else redirect(address, 303)


def is_htmx() -> bool:
    return "HX-Request" in request.headers


def own_path(given: str | None) -> str:
    """An address that a visitor gave, if it stays on this desk."""
    return given if given and re.fullmatch(r"/(?![/\\])[^\x00-\x20\x7f]*", given) else "/"


def field(name: str) -> str:
    return request.form.get(name, "").replace("\r\n", "\n").strip()


def argument(name: str) -> str | None:
    return request.args.get(name, "").strip() or None


def looked_at(what: str, about: str, accounts: Iterable[str] = ()) -> None:
    desk().journal.note_look(seat().actor.name, what, about, accounts)


def href(kind: str, id: str) -> str:
    return url_for(PAGES[kind], id=id)


def here(**changes: Any) -> str:
    """This page's address, with some arguments changed. None takes one out."""
    return url_for(str(request.endpoint), **carried(**(request.view_args or {}), **changes))


def carried(**changes: Any) -> dict[str, Any]:
    """Only plain names go on, because `url_for` takes orders from the others."""
    given = {
        name: values for name, values in request.args.lists() if re.fullmatch("[a-z][a-z_]*", name) and any(values)
    }
    return {name: value for name, value in (given | changes).items() if name not in ("endpoint", "self")}


def browser(kind: str, id: str) -> str | None:
    """A link into Neo4j Browser, for those who run the machine. Colleagues never hold the database's password."""
    server = workspace().server
    if server is None or not seat().may(Right.ADMINISTER) or request.remote_addr not in ("127.0.0.1", "::1"):
        return None
    return browser_link(server.start(), query_for(kind, id))


def colleagues() -> list[str]:
    """Who can be given work."""
    able = [one.name for one in desk().people.all() if not one.disabled and Right.WORK in one.rights]
    return sorted(able, key=str.casefold) or [seat().actor.name]


def open_cases() -> list[CaseSummary]:
    if "cases" not in g:
        g.cases = select_cases(workspace().db, None, None)
    return list(g.cases)


def download(write: Callable[[Path], Path]) -> Response:
    """The file that `write` makes in a scratch folder."""
    with TemporaryDirectory(prefix=".download-", dir=desk().folder) as folder:
        path = write(Path(folder))
        return attachment(path.read_bytes(), path.name)


def attachment(content: bytes, name: str) -> Response:
    """Whatever it holds, it is never shown as a page of the desk."""
    return send_file(BytesIO(content), "application/octet-stream", as_attachment=True, download_name=printable(name))


def _shown() -> Shown | None:
    if "saw" not in request.form:
        return None
    try:
        versions = (text.rpartition(" ") for text in request.form.getlist("version"))
        return Shown(min(map(int, request.form.getlist("saw"))), {id: int(number) for id, _, number in versions})
    except ValueError:
        raise InputError(DAMAGED_FORM) from None
