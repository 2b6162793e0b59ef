"""A case, from its opening to its filing."""

import json
import shutil
from pathlib import Path
from typing import Any

from flask import Blueprint, g, request, url_for
from werkzeug import Response

from moneytrail.audit.log import head
from moneytrail.cases.attachments import LARGEST
from moneytrail.cases.four_eyes import free_to_check, hands_in, objection
from moneytrail.cases.narrative.rows import table_of
from moneytrail.cases.narrative.text import missing, narrative_of
from moneytrail.cases.stored import require_case, select_cases
from moneytrail.desk.paging import Paging
from moneytrail.desk.roles import Right, needs, takes
from moneytrail.desk.visit import (
    DAMAGED_FORM,
    NO_BUTTON,
    argument,
    attachment,
    done,
    download,
    field,
    looked_at,
    page,
    reading,
    seat,
    workspace,
)
from moneytrail.errors import InputError
from moneytrail.model.cases import STATUSES, Case
from moneytrail.model.transfers import in_order
from moneytrail.reports.dossier import flow_of, narrative_html

pages = Blueprint("cases", __name__, url_prefix="/cases")
A_PAGE, ROWS = 100, 500


@pages.get("")
@needs(Right.READ)
def cases() -> str:
    found = reading(lambda: select_cases(workspace().db, argument("status"), argument("assignee")))
    return page("cases.html", cases=Paging(A_PAGE).of(found), total=len(found), statuses=STATUSES)


@pages.get("/<id>")
@needs(Right.READ)
def case(id: str) -> str:
    found = _read(id)
    db, verbs = workspace().db, workspace()
    table = table_of(found, verbs.settings.timezone)
    return page(
        "case_overview.html",
        figure=flow_of(found, table) if table.rows else None,
        case=found,
        summary=found.summary(),
        has_schema="schema" in verbs.settings.goaml,
        missing=missing(found, narrative_of(verbs.session, found)),
        objection=objection(db, seat().actor, hands_in(db, found)),
        is_lone=not free_to_check(db, found),
    )


@pages.get("/<id>/transfers")
@needs(Right.READ)
def transfers(id: str) -> str:
    found = _read(id)
    shown = Paging(ROWS).of(found.selection())
    excluded = [one for one in in_order(found.gathered.values()) if found.exclusion(one)]
    return page("case_transfers.html", case=found, summary=found.summary(), shown=shown, excluded=excluded)


@pages.get("/<id>/narrative")
@needs(Right.READ)
def narrative(id: str) -> str:
    found = _read(id)
    text = narrative_of(workspace().session, found, redraft=bool(argument("redraft")))
    shown = {"narrative": text, "prose": narrative_html(text.text, text.groups), "shown": found.selection()[:ROWS]}
    return page("case_narrative.html", case=found, summary=found.summary(), **shown)


@pages.post("")
@needs(Right.WORK)
def gather() -> Response:
    """Open a case with what was chosen on some page, or add that to one."""
    verbs, ids, case = workspace(), [one for one in request.form.getlist("id") if one.strip()], field("case")
    wanted: dict[str, Any] = {
        "transfers": _chosen_transfers(),
        "since": field("since") or None,
        "until": field("until") or None,
    }
    if "traced" in request.form or "traced_transfer" in request.form:
        start, rule = request.form.getlist("traced"), field("rule")
        options: dict[str, Any] = {
            "transfer": request.form.getlist("traced_transfer"),
            "backward": bool(field("backward")),
        }
        wanted["trace"] = verbs.trace(start, rule=rule, since=wanted["since"], until=wanted["until"], **options)
        g.notices.notes.clear()
    if case:
        verbs.add_to_case(case, ids, reason=field("note"), **wanted)
        return done(f"Added to {case}.")
    case = verbs.open_case(ids, title=field("title") or None, note=field("note"), **wanted).id.iloc[0]
    return done(f"{case} is open.", url_for(".case", id=case))


@pages.post("/<id>")
@needs(Right.WORK)
def act(id: str) -> Response:
    """The button that was pressed says what to do."""
    verbs, note = workspace(), field("note")
    id = require_case(verbs.db, id).id
    match field("action"):
        case "note":
            verbs.note_case(id, note)
        case "update":
            verbs.update_case(id, **{name: field(name) or None for name in ("title", "assignee", "due")})
        case "exclude":
            verbs.exclude_from_case(id, request.form.getlist("id"), transfers=_chosen_transfers(), reason=note)
        case "subject" | "no subject" as action:
            verbs.name_subject(id, field("who"), remove=action != "subject")
        case "victim" | "no victim" as action:
            verbs.name_victim(id, field("who"), remove=action != "victim")
        case "narrative":
            verbs.write_narrative(id, field("text"))
        case "detach":
            verbs.detach(id, field("file"), reason=note)
        case "suspicious" | "dismissed" | "inconclusive" as verdict:
            verbs.decide(id, verdict, note)
        case "file":
            filing = {"reference": field("reference"), "on": field("on") or "today", "note": note}
            verbs.file_case(id, alone=bool(field("alone")), **filing)
        case "close":
            verbs.close_case(id, reason=note, alone=bool(field("alone")))
        case "reopen":
            verbs.reopen_case(id, reason=note)
        case _:
            raise InputError(NO_BUTTON)
    return done("Saved.")


@pages.post("/<id>/approval")
@needs(Right.APPROVE)
def review(id: str) -> Response:
    id = require_case(workspace().db, id).id
    if field("action") == "reject":
        workspace().reject(id, field("note"))
        return done("Sent back.")
    workspace().approve_case(id, note=field("note"))
    return done("Approved.")


@pages.post("/<id>/attachments")
@needs(Right.WORK)
@takes(LARGEST + 2**20)  # with room for the rest of the form
def attach(id: str) -> Response:
    if not (file := request.files.get("file")):
        raise InputError("Choose a file first.")
    workspace().attach(id, file.read(), name=file.filename, note=field("note"))
    return done("Attached.")


@pages.get("/<id>/attachments/<digest>")
@needs(Right.READ)
def attached(id: str, digest: str) -> Response:
    content, found = workspace().attachment(id, digest), require_case(workspace().db, id)
    name = found.attachments[digest].name if digest in found.attachments else digest
    looked_at(f"attachment {name}", found.id)
    return attachment(content, name)


@pages.post("/<id>/dossier")
@needs(Right.WORK)
def dossier(id: str) -> Response:
    name = require_case(workspace().db, id).id
    return download(lambda folder: _zipped(workspace().dossier(name, folder / name)))


@pages.post("/<id>/goaml")
@needs(Right.WORK)
def goaml(id: str) -> Response:
    name = require_case(workspace().db, id).id

    def write(folder: Path) -> Path:
        """A text that is too long for the schema comes as a second file."""
        (own := folder / name).mkdir()
        path = workspace().goaml(name, own / f"{name}.xml", indicators=field("indicators").replace(",", " ").split())
        return path if len(list(own.iterdir())) == 1 else _zipped(own)

    return download(write)


def _zipped(folder: Path) -> Path:
    return Path(shutil.make_archive(str(folder), "zip", folder))


def _read(id: str) -> Case:
    g.head = head(workspace().db)
    found = require_case(workspace().db, id)
    looked_at("case", found.id, found.accounts)
    return found


def _chosen_transfers() -> list[str]:
    """A flow stands for all of its transfers."""
    try:
        flows = [str(id) for flow in request.form.getlist("flow") for id in json.loads(flow)]
    except (ValueError, TypeError, RecursionError):
        raise InputError(DAMAGED_FORM) from None
    return [*request.form.getlist("transfer"), *flows]
