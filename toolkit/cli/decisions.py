"""`decide`, `suppress`, who works on an alert, approvals, and `audit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from moneytrail.cli.options import By, Format, FormatOption, LimitOption, Note, Reason, Shown, open_workspace
from moneytrail.cli.output import cut, print_rows, tell
from moneytrail.runtime.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

Alerts = Annotated[list[str], typer.Argument(metavar="ALERT...")]
Proposed = Annotated[list[str], typer.Argument(metavar="ID...", help="Alerts or suppressed accounts, or one case.")]


@app.command()
def decide(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Alerts, or one case.")],
    verdict: Annotated[str, typer.Argument(metavar="VERDICT", help="suspicious, dismissed or inconclusive.")],
    note: Reason,
    due: Annotated[
        str | None, typer.Option(metavar="DAY", help="When an inconclusive alert returns.  [default: 30d]")
    ] = None,
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Record a verdict, with who, when, why and the evidence. A later one supersedes it, and erases nothing.

    \b
    moneytrail decide A-3f9c1d27be dismissed --note "Payroll, confirmed by the branch"
    """
    _print_entries(open_workspace(context).decide(ids, verdict, note, due=due, by=by), format)


@app.command()
def suppress(
    context: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Alerts or accounts.")],
    reason: Reason,
    until: Annotated[str, typer.Option("--until", "--expires", metavar="DAY", help="Its last day, or such as 90d.")],
    typology: Annotated[str | None, typer.Option(metavar="NAME", help="Of an account: only such alerts.")] = None,
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Keep alerts out of the queue for a time. An account's are those where it sends or receives every transfer.

    \b
    moneytrail suppress AC04711 --reason "Payroll account" --until 90d
    """
    entries = open_workspace(context).suppress(ids, reason, until, typology=typology, by=by)
    _print_entries(entries, format)


@app.command()
def unsuppress(
    context: typer.Context,
    id: Annotated[str, typer.Argument(help="An alert or account.")],
    reason: Reason,
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """End a suppression before it expires."""
    entries = open_workspace(context).unsuppress(id, reason, by=by)
    _print_entries(entries, format)


@app.command()
def suppressions(
    context: typer.Context,
    all: Annotated[bool, typer.Option("--all", help="Also those that expired or were lifted.")] = False,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = 0,
) -> None:
    """List the suppressions in force, the first to expire first."""
    print_rows(
        open_workspace(context).suppressions(all=all, limit=limit), format, ["about", "until", "state", "by", "reason"]
    )


@app.command()
def assign(
    context: typer.Context,
    ids: Alerts,
    to: Annotated[
        str | None, typer.Option(metavar="NAME", help='Who works on them; "" is nobody.  [default: you]')
    ] = None,
    due: Annotated[str | None, typer.Option(metavar="DAY", help="A date, or such as 10d.  [default: 30d]")] = None,
    note: Note = "",
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Give alerts an assignee and a due date.

    \b
    moneytrail assign A-3f9c1d27be --to ann --due 10d
    """
    _print_entries(open_workspace(context).assign(ids, to, due=due, note=note, by=by), format)


@app.command()
def wait(
    context: typer.Context,
    ids: Alerts,
    question: Annotated[str, typer.Option("--for", "--note", metavar="TEXT", help="What was asked, and of whom.")],
    due: Annotated[str, typer.Option(metavar="DAY", help="When to chase the answer.")] = "14d",
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Mark alerts as waiting for an answer. They stay in the queue."""
    _print_entries(open_workspace(context).wait(ids, question, due=due, by=by), format)


@app.command()
def resume(
    context: typer.Context,
    ids: Alerts,
    answer: Annotated[
        str, typer.Option("--answer", "--note", metavar="TEXT", help="What was said, or that nothing was.")
    ],
    by: By = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """End the wait of alerts."""
    _print_entries(open_workspace(context).resume(ids, answer, by=by), format)


@app.command()
def approvals(context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = 0) -> None:
    """List the dismissals, suppressions and cases that await a second person, the oldest first."""
    workspace = open_workspace(context)
    rows = workspace.approvals(limit=limit)
    print_rows(rows, format, ["about", "kind", "what", "by", "at", "note"], workspace.settings.timezone)


@app.command()
def approve(
    context: typer.Context, ids: Proposed, note: Note = "", by: By = None, format: FormatOption = Format.TABLE
) -> None:
    """Approve what a colleague has proposed."""
    _print_entries(open_workspace(context).approve(ids, note=note, by=by), format)


@app.command()
def reject(
    context: typer.Context, ids: Proposed, reason: Reason, by: By = None, format: FormatOption = Format.TABLE
) -> None:
    """Turn a proposal down, or send a case back."""
    _print_entries(open_workspace(context).reject(ids, reason, by=by), format)


@app.command()
def audit(
    context: typer.Context,
    id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only what bears on this alert, case or account.")
    ] = None,
    on: Annotated[str | None, typer.Option(metavar="DAY", help="The queue as it stood at the end of this day.")] = None,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check the log for tampering; exit 1 if there is any.")
    ] = False,
    hashes: Annotated[
        list[str] | None, typer.Option("--hash", metavar="HASH", help="Verify, and require this noted hash in the log.")
    ] = None,
    evidence: Annotated[bool, typer.Option("--evidence", help="As JSON, with the evidence as it stood.")] = False,
    format: FormatOption = Format.TABLE,
    limit: Shown = None,
) -> None:
    """List every run, verdict, suppression, approval, disclosure and step of a case.

    \b
    moneytrail audit A-3f9c1d27be     # its history, and what lay behind it
    moneytrail audit --on 2024-03-31  # the queue on that day
    moneytrail audit --verify
    """
    workspace = open_workspace(context)
    if verify or hashes:
        _print_check(workspace.verify_audit(*hashes or ()), format)
        return
    format = Format.JSON if evidence and format == Format.TABLE else format
    rows = workspace.audit(id, on=on, evidence=evidence)
    if on:
        print_rows(
            cut(rows, format, limit), format, ["rank", "id", "status", "reopened", "score", "typology", "reason"]
        )
        return
    shown = cut(rows[::-1], format, limit)[::-1]
    if format == Format.TABLE:
        shown = shown.assign(about=shown["about"].where(shown["kind"] != "run", ""))
    print_rows(shown, format, ["number", "at", "by", "kind", "about", "what", "note"], workspace.settings.timezone)
    if id and format == Format.TABLE:
        _print_origins(shown)


def _print_entries(entries: "pd.DataFrame", format: Format) -> None:
    if format != Format.TABLE:
        print_rows(entries, format)
        return
    for entry in entries.to_dict("records"):
        print(printable("{about}: {what}. Entry {number} by {by}, hash {hash:.16}.".format_map(entry)))


def _print_check(check: "pd.DataFrame", format: Format) -> None:
    [found] = check.to_dict("records")
    if format != Format.TABLE:
        print_rows(check, format)
    elif found["intact"]:
        print(f"The log is intact: {counted(found['entries'], 'entry', 'entries')}.")
        if found["hash"]:
            print(f"Its last hash is {found['hash']}. Keep that elsewhere, and give it to --hash next time.")
    else:
        print("\n".join(map(printable, found["problems"])))
    if not found["intact"]:
        tell(f"Error: the audit log has been tampered with ({counted(len(found['problems']), 'sign')}).")
        raise typer.Exit(1)


def _print_origins(rows: "pd.DataFrame") -> None:
    """The files, settings and versions of each run. What has not changed is not repeated."""
    before: dict[str, list[str]] = {}
    for run in rows[rows["kind"] == "run"].to_dict("records"):
        now = {
            "versions": [f"moneytrail {run['version']}, models {run['models']}"],
            "settings": [", ".join(f"{k} = {v}" for k, v in run["settings"].items() if v not in (None, [], {}))],
            "files": [f"{file['file']}  sha256 {file['sha256']}" for file in run["files"] or ()] or ["not recorded"],
        }
        now["versions"] += [f"learnt model {run['learnt_model']}"] if isinstance(run["learnt_model"], str) else []
        print(f"\nBehind entry {run['number']}:")
        for name, lines in now.items():
            for line in ["as before"] if before.get(name) == lines else lines:
                print(printable(f"  {name:8}  {line}"))
        before = now
