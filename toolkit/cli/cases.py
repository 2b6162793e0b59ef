"""`case ...`."""

import os
import shlex
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moneytrail.cli.case_output import print_case, print_cases, print_state, print_transfers
from moneytrail.cli.options import (
    By,
    Format,
    FormatOption,
    LimitOption,
    Note,
    Reason,
    Shown,
    Since,
    Until,
    open_workspace,
)
from moneytrail.cli.output import cut, in_zone, print_json, print_rows, tell
from moneytrail.errors import InputError, MoneytrailError
from moneytrail.runtime.text import printable

if TYPE_CHECKING:
    from moneytrail.workspace import Workspace

app = typer.Typer()
case = typer.Typer(help="Build a case, have it approved, and draft its report.", no_args_is_help=True)
app.add_typer(case, name="case")

CaseId = Annotated[str, typer.Argument(metavar="CASE", help="Such as CASE-7, or 7.")]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Alerts, accounts, owners or full names.")]
Transfers = Annotated[list[str] | None, typer.Option("--transfer", metavar="ID", help="A transfer. Repeatable.")]
Trace = Annotated[bool, typer.Option("--trace", help="Take what a trace from these accounts or transfers follows.")]
Backward = Annotated[bool, typer.Option("--backward", help="Trace backward.")]
Rule = Annotated[str | None, typer.Option("--rule", metavar="RULE", help="The trace's rule.  [default: pro-rata]")]
MaxHops = Annotated[int | None, typer.Option(metavar="N", help="Trace at most this many transfers away.")]
Title = Annotated[str | None, typer.Option(metavar="TEXT", help="What to call the case.")]
Assignee = Annotated[str | None, typer.Option(metavar="NAME", help="Who works on it.")]
Due = Annotated[str | None, typer.Option(metavar="DAY", help="A date, or such as 30d.")]
Alone = Annotated[bool, typer.Option("--alone", help="There is nobody to check it, and the record will say so.")]
Seen = Annotated[str | None, typer.Option(metavar="DIGEST", help="Refuse unless the narrative still has this digest.")]


@case.command("open")
def open_case(
    context: typer.Context,
    ids: Ids = None,
    transfers: Transfers = None,
    trace: Trace = False,
    backward: Backward = False,
    rule: Rule = None,
    max_hops: MaxHops = None,
    since: Since = None,
    until: Until = None,
    subject: Annotated[
        list[str] | None, typer.Option(metavar="WHO", help="Repeatable.  [default: the suspects]")
    ] = None,
    title: Title = None,
    assignee: Assignee = None,
    due: Due = None,
    note: Note = "",
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Open a case from alerts, accounts, people, transfers or a trace.

    \b
    moneytrail case open A-3f9c1d27be --subject AC04711 --due 30d
    moneytrail case open "Jürgen Müller" --since 2024-01-01 --until 2024-06-30
    moneytrail case open --trace --transfer T-1042 --rule fifo
    """
    workspace = open_workspace(context)
    ids, material = _material(workspace, ids, transfers, since, until, trace, backward, rule, max_hops)
    facts: dict[str, Any] = {"subjects": subject or (), "title": title, "assignee": assignee, "due": due, "note": note}
    print_state(workspace.open_case(ids, **material, **facts, by=by), format)


@case.command()
def add(
    context: typer.Context,
    id: CaseId,
    reason: Reason,
    ids: Ids = None,
    transfers: Transfers = None,
    trace: Trace = False,
    backward: Backward = False,
    rule: Rule = None,
    max_hops: MaxHops = None,
    since: Since = None,
    until: Until = None,
    by: By = None,
) -> None:
    """Add alerts, accounts, transfers or a trace. What was excluded comes back when it is named."""
    workspace = open_workspace(context)
    ids, material = _material(workspace, ids, transfers, since, until, trace, backward, rule, max_hops)
    print_state(workspace.add_to_case(id, ids, reason=reason, **material, by=by))


@case.command()
def exclude(
    context: typer.Context,
    id: CaseId,
    reason: Reason,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Accounts, people or transfers.")] = None,
    transfers: Transfers = None,
    by: By = None,
) -> None:
    """Leave transfers, or all of an account's, out of the totals, the narrative and `learn`."""
    print_state(
        open_workspace(context).exclude_from_case(id, ids or (), transfers=transfers or (), reason=reason, by=by)
    )


@case.command()
def subject(
    context: typer.Context,
    id: CaseId,
    who: Annotated[list[str], typer.Argument(metavar="WHO...", help="Accounts, owners or full names.")],
    account: Annotated[list[str] | None, typer.Option(metavar="ID", help="Their account. Repeatable.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="They are no longer a subject.")] = False,
    by: By = None,
) -> None:
    """Name those whom the case is about. With --account, one subject under any name."""
    print_state(open_workspace(context).name_subject(id, who, accounts=account or (), remove=remove, by=by))


@case.command()
def victim(
    context: typer.Context,
    id: CaseId,
    who: Annotated[list[str] | None, typer.Argument(metavar="[WHO]...", help="Accounts, owners or full names.")] = None,
    payers: Annotated[bool, typer.Option("--payers", help="All who paid a subject and received nothing.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="They are no longer taken for victims.")] = False,
    by: By = None,
) -> None:
    """Name parties who appear to have lost money. The narrative sets them apart."""
    print_state(open_workspace(context).name_victim(id, who or (), payers=payers, remove=remove, by=by))


@case.command()
def narrative(
    context: typer.Context,
    id: CaseId,
    edit: Annotated[bool, typer.Option("--edit", help="Change it in your $EDITOR.")] = False,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Store the text of this UTF-8 file as the narrative.")
    ] = None,
    redraft: Annotated[
        bool, typer.Option("--redraft", help="Begin from a new draft of the case as it stands.")
    ] = False,
    by: By = None,
) -> None:
    """Print or change the text that will be filed.

    \b
    moneytrail case narrative CASE-1 --edit
    moneytrail case narrative CASE-1 --from narrative.txt
    """
    if source and (edit or redraft):
        raise InputError("--from stores a finished text. Leave out --edit and --redraft.")
    workspace = open_workspace(context)
    stored = workspace.narrative(id)
    shown = workspace.narrative(id, redraft=True) if redraft else stored
    if not (edit or source):
        print(printable(shown.text, keep_lines=True))
        tell(f"{'A draft' if shown.is_draft else f'Written by {shown.by}'}, with the digest {shown.digest[:12]}.")
        for line in workspace.check_case(id):
            tell(line)
    elif source:
        print_state(workspace.write_narrative(id, _text_of(source), by=by))
    elif edited := _edited(shown.text, workspace.folder):
        try:
            print_state(workspace.write_narrative(id, _text_of(edited), seen=stored.digest, by=by))
        except MoneytrailError:
            tell(f"Your text is kept in {edited}. `--from` stores it.")
            raise
        edited.unlink()
    else:
        tell("Nothing was saved, so nothing has changed.")


@case.command()
def attach(
    context: typer.Context,
    id: CaseId,
    file: Annotated[Path, typer.Argument(help="Of 20 MB at most.")],
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="What to call it.  [default: its own name]")] = None,
    note: Note = "",
    by: By = None,
) -> None:
    """Keep a file with the case. The approval covers it, and the dossier holds it."""
    print_state(open_workspace(context).attach(id, file, name=name, note=note, by=by))


@case.command()
def detach(
    context: typer.Context,
    id: CaseId,
    name: Annotated[str, typer.Argument(help="Or its hash.")],
    reason: Reason,
    by: By = None,
) -> None:
    """Take an attachment out of the report. It stays on record."""
    print_state(open_workspace(context).detach(id, name, reason=reason, by=by))


@case.command()
def check(context: typer.Context, id: CaseId) -> None:
    """List what the case lacks before it can be approved and filed. Exit 1 if anything."""
    lacks = open_workspace(context).check_case(id)
    print("\n".join(map(printable, lacks)) or "It is complete.")
    if lacks:
        raise typer.Exit(1)


@case.command()
def update(
    context: typer.Context, id: CaseId, title: Title = None, assignee: Assignee = None, due: Due = None, by: By = None
) -> None:
    """Change the title, assignee or due date."""
    print_state(open_workspace(context).update_case(id, title=title, assignee=assignee, due=due, by=by))


@case.command()
def note(
    context: typer.Context, id: CaseId, text: Annotated[str, typer.Argument(help="The note.")], by: By = None
) -> None:
    """Add a note. Notes stay out of the dossier."""
    print_state(open_workspace(context).note_case(id, text, by=by))


@case.command()
def approve(context: typer.Context, id: CaseId, note: Note = "", seen: Seen = None, by: By = None) -> None:
    """Approve the case and its narrative, as a second person. Any later change to either withdraws that."""
    print_state(open_workspace(context).approve_case(id, note=note, seen=seen, by=by))


@case.command()
def file(
    context: typer.Context,
    id: CaseId,
    reference: Annotated[str, typer.Option(metavar="TEXT", help="What the authority calls the report.")],
    on: Annotated[str, typer.Option("--on", "--date", metavar="DAY", help="When it was filed.")] = "today",
    note: Note = "",
    alone: Alone = False,
    by: By = None,
) -> None:
    """Record that you have filed an approved case. moneytrail sends nothing anywhere."""
    print_state(open_workspace(context).file_case(id, reference=reference, on=on, note=note, alone=alone, by=by))


@case.command()
def close(context: typer.Context, id: CaseId, reason: Reason, alone: Alone = False, by: By = None) -> None:
    """Finish the case without a filing. Once it has been judged suspicious, that takes a second person."""
    print_state(open_workspace(context).close_case(id, reason=reason, alone=alone, by=by))


@case.command()
def reopen(context: typer.Context, id: CaseId, reason: Reason, by: By = None) -> None:
    """Take up a filed or closed case again."""
    print_state(open_workspace(context).reopen_case(id, reason=reason, by=by))


@case.command("list")
def list_cases(
    context: typer.Context,
    status: Annotated[str | None, typer.Option(metavar="NAME", help="open, approved, filed, closed or all.")] = None,
    assignee: Assignee = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = 0,
) -> None:
    """List the unfinished cases, the first due first."""
    print_cases(open_workspace(context).cases(status=status, assignee=assignee, limit=limit), format)


@case.command()
def show(context: typer.Context, id: CaseId, format: FormatOption = Format.TABLE) -> None:
    """Show a case, with its transfers and history."""
    workspace = open_workspace(context)
    if format == Format.TABLE:
        print_case(in_zone(workspace.case(id), workspace.settings.timezone))
    elif format == Format.JSON:
        print_json(workspace.case(id))
    else:
        print_rows(workspace.case_transfers(id), format)


@case.command()
def transfers(
    context: typer.Context,
    id: CaseId,
    excluded: Annotated[bool, typer.Option("--excluded", help="Also those left out, with the reason.")] = False,
    format: FormatOption = Format.TABLE,
    limit: Shown = None,
) -> None:
    """List the case's transfers, as they stood when they were added."""
    workspace = open_workspace(context)
    rows = cut(workspace.case_transfers(id, excluded=excluded), format, limit)
    if format == Format.TABLE:
        print_transfers(rows, workspace.settings.timezone)
    else:
        print_rows(rows, format)


@case.command()
def dossier(
    context: typer.Context,
    id: CaseId,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="A new folder.  [default: in the workspace]")
    ] = None,
    by: By = None,
) -> None:
    """Write the report out: the narrative, the transfers as CSV and Excel, and the attachments."""
    print(printable(str(open_workspace(context).dossier(id, output, by=by))))
    tell("Read dossier.html there. `moneytrail case narrative` changes its text. Nothing was sent anywhere.")


@case.command()
def goaml(
    context: typer.Context,
    id: CaseId,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new file.  [default: CASE-N.xml]")
    ] = None,
    schema: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your unit's XSD.  [default: the setting's]")
    ] = None,
    indicator: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="One of the unit's indicators. Repeatable.")
    ] = None,
    values: Annotated[
        list[str] | None, typer.Option("--set", metavar="ELEMENT=TEXT", help="For this report alone. Repeatable.")
    ] = None,
    by: By = None,
) -> None:
    """Write the report as goAML XML, checked against your unit's schema, or list what is missing for that.

    \b
    moneytrail case goaml CASE-1 --schema goaml.xsd --indicator A1 --set action="Account closed"
    """
    if odd := [pair for pair in values or () if "=" not in pair]:
        raise InputError(f"--set takes ELEMENT=TEXT, not {odd[0]!r}.")
    given = {name.strip(): text for name, _, text in (pair.partition("=") for pair in values or ())}
    workspace = open_workspace(context)
    path = output or Path(f"{workspace.case(id)['id']}.xml")
    print(printable(str(workspace.goaml(id, path, schema=schema, indicators=indicator or (), values=given, by=by))))
    tell("Your unit's schema accepts it. Upload it in the unit's portal, then record that with `moneytrail case file`.")


def _text_of(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{file} is not plain text in UTF-8. Save it as that.") from None


def _edited(text: str, folder: Path) -> Path | None:
    """A file in `folder` with the text as the user's editor saved it, or None if it did not."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    with NamedTemporaryFile(
        "w", encoding="utf-8", prefix="narrative-", suffix=".txt", dir=folder, delete=False
    ) as draft:
        draft.write(text + "\n")
    file, is_saved = Path(draft.name), False
    os.utime(file, (0, 0))
    try:
        ended = subprocess.run([*shlex.split(editor, posix=os.name != "nt"), file], check=False)
        is_saved = ended.returncode == 0 and file.stat().st_mtime > 0
    finally:
        if not is_saved:
            file.unlink(missing_ok=True)
    return file if is_saved else None


def _material(
    workspace: "Workspace",
    ids: list[str] | None,
    transfers: list[str] | None,
    since: str | None,
    until: str | None,
    trace: bool,
    backward: bool,
    rule: str | None,
    max_hops: int | None,
) -> tuple[list[str], dict[str, Any]]:
    if not trace:
        if backward or rule or max_hops is not None:
            raise InputError("--backward, --rule and --max-hops describe a trace. Add --trace.")
        return ids or [], {"transfers": transfers or (), "since": since, "until": until}
    how: dict[str, Any] = {"backward": backward, "rule": rule or "pro-rata", "max_hops": max_hops}
    return [], {"trace": workspace.trace(ids or (), transfer=transfers or (), since=since, until=until, **how)}
