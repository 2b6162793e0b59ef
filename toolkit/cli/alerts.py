"""`alerts`, `accounts`, `transfers` and `show`."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moneytrail.cli.case_output import print_case
from moneytrail.cli.customers import print_customer
from moneytrail.cli.options import DEFAULT_LIMIT, Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import in_zone, paragraph, print_facts, print_rows, print_rows_with_text
from moneytrail.runtime.text import counted, few, pattern_name, printable

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
REASON_SHOWN = 190  # characters, in a table; `show` has it whole
_TABLES = {  # what `show` prints below the facts
    "members": "Accounts",
    "alerts": "Alerts",
    "related": "Other alerts on these accounts",
    "decisions": "Verdicts on it and on these accounts",
    "cases": "Cases with these accounts",
    "evidence": "Transfers",
}
_UNSHOWN = {"kind", "reason", "context", "accounts", "transfers", "roles", "currency", "detected", "reopened", "added"}
_UNSHOWN |= {"whole", "band", "news", "proposal", "fall"}
_UNSHOWN_COLUMNS = ["value", "earlier_transfers", "flagged", "days", "outsider"]


@app.command()
def alerts(
    context: typer.Context,
    status: Annotated[
        str | None,
        typer.Option(
            "--status",
            metavar="STATUS",
            help="open, suspicious, dismissed, inconclusive, suppressed or all.  [default: open, and the reopened]",
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME", help="Only with evidence from this time on.")] = None,
    min_amount: Annotated[float, typer.Option(metavar="AMOUNT", min=0, help="In the base currency.")] = 0,
    typology: Annotated[str | None, typer.Option(metavar="NAME", help="Only this one, such as cycle.")] = None,
    account: Annotated[str | None, typer.Option(metavar="ID", help="Only alerts with this account.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Only those that the latest data raised or made grow.")] = False,
    assignee: Annotated[str | None, typer.Option(metavar="NAME", help='Only theirs; "" is nobody\'s.')] = None,
    waiting: Annotated[bool, typer.Option("--waiting", help="Only those that wait for an answer.")] = False,
    overdue: Annotated[bool, typer.Option("--overdue", help="Only those past their due date.")] = False,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = DEFAULT_LIMIT,
) -> None:
    """List the queue of alerts, the strongest first.

    \b
    moneytrail alerts --new
    moneytrail alerts --status all --since 2024-03-01 --format json --limit 0
    """
    rows = open_workspace(context).alerts(
        status=status,
        since=since,
        min_amount=min_amount,
        typology=typology,
        account=account,
        new=new,
        assignee=assignee,
        waiting=waiting,
        overdue=overdue,
        limit=limit,
    )
    print_alerts(rows, format)


@app.command()
def accounts(context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = DEFAULT_LIMIT) -> None:
    """List accounts, the riskiest first."""
    print_rows(open_workspace(context).accounts(limit=limit), format, ("rank", "account", "risk", "pattern", "reason"))


@app.command()
def transfers(
    context: typer.Context,
    flagged: Annotated[bool, typer.Option("--flagged", help="Only the flagged ones.")] = False,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = DEFAULT_LIMIT,
) -> None:
    """List transfers, the riskiest first."""
    print_rows(open_workspace(context).transfers(flagged=flagged, limit=limit), format)


@app.command()
def show(
    context: typer.Context,
    id: Annotated[
        str, typer.Argument(metavar="ID", help="Of an alert, case, community, customer, account or transfer.")
    ],
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write an alert's page to FILE.")] = None,
    format: FormatOption = Format.TABLE,
    limit: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="N", help="The most transfers; 0 is all.  [default: an account's 50, a community's 1,000]"
        ),
    ] = None,
) -> None:
    """Show one thing with its evidence. As CSV, only the transfers.

    \b
    moneytrail show A-3f9c2b71de
    moneytrail show GB33BUKB20201555555555 --limit 0 --format csv
    """
    import pandas as pd

    workspace = open_workspace(context)
    row = workspace.show(id, limit=limit, report=report)
    if format != Format.TABLE:
        print_rows(row if format == Format.JSON else pd.DataFrame(row.evidence[0]), format)
        return
    found = in_zone(row.to_dict("records")[0], workspace.settings.timezone)
    if found["kind"] == "case":
        print_case(found)
    elif found["kind"] == "customer":
        print_customer(found, limit)
    else:
        _print_in_full(found)


def print_alerts(rows: "pd.DataFrame", format: Format = Format.TABLE) -> None:
    if format != Format.TABLE:
        print_rows(rows, format)
        return
    alerts, work = rows.to_dict("records"), [name for name in ("assignee", "due") if rows[name].notna().any()]
    rows = rows.assign(status=list(map(_state, alerts)))
    columns = ["rank", "id", "status", *work, "score", "band", "typology", "amount"]
    print_rows_with_text(rows[columns], list(map(_in_short, alerts)))


def _in_short(alert: dict[Any, Any]) -> str:
    who, reason = alert["who"], textwrap.shorten(alert["reason"], REASON_SHOWN, placeholder="...")
    is_named = not isinstance(who, str) or who in reason or reason.startswith(who.partition(", ")[0])
    return reason if is_named else f"{who}: {reason}"


def _state(alert: dict[Any, Any]) -> str:
    change = alert["change"] if isinstance(alert["change"], str) else None
    lapsed = None if alert["detected"] else "no longer raised"
    work = {"proposal": "awaiting approval", "waiting": "waiting"}
    marks = [alert["status"], "reopened" if alert["reopened"] else change, lapsed]
    marks += [mark for name, mark in work.items() if isinstance(alert[name], str)]
    return ", ".join(filter(None, marks))


def _print_in_full(found: dict[Any, Any]) -> None:
    import pandas as pd

    print(printable(f"{found['kind'].capitalize()} {found.pop('id')}"))
    _print_paragraphs(
        [text for name in ("reason", "news", "proposal", "fall") if isinstance(text := found.get(name), str)]
    )
    if found["kind"] == "alert":
        found = _worded(found)
    tables = {name: found.pop(name) for name in _TABLES if _is_table(found.get(name))}
    facts = [*found.pop("properties", {}).items()]
    facts += [(name.replace("_", " "), value) for name, value in found.items() if name not in _UNSHOWN]
    print()
    print_facts((name, text) for name, value in facts if (text := _fact(value)))
    for name, rows in tables.items():
        table = pd.DataFrame(rows).drop(columns=_UNSHOWN_COLUMNS, errors="ignore")
        if "payments" in table and table.payments.eq(1).all():
            del table["payments"]
        print(f"\n{_TABLES[name]} ({len(table):,})")
        print_rows(table.loc[:, (table.notna() & table.ne("")).any()])
    _print_paragraphs(found.get("context", ()))


def _print_paragraphs(texts: Sequence[str]) -> None:
    for text in texts:
        print(f"\n{paragraph(text)}")


def _worded(alert: dict[Any, Any]) -> dict[Any, Any]:
    parts = ", ".join(f"{pattern_name(name)} {part:,.1f}" for name, part in alert["breakdown"].items())
    suspects = alert["suspects"]
    gone = len(alert["transfers"]) - len(alert["evidence"])
    return alert | {
        "status": _state(alert),
        "score": f"{alert['score']:,.1f} ({alert['band']}) = {parts}" if parts else None,
        "amount": f"{alert['amount']:,.2f} {alert['currency']}".strip() + ", counted once",
        "turnover": alert["totals"],
        "not shown": counted(gone, "transfer") if gone else None,
        "communities": few(alert["communities"]),
        "members": [
            one | {"role": one["role"] + ", suspect" * (one["account"] in suspects and one["role"] != "victim")}
            for one in alert["members"]
        ],
        **dict.fromkeys(("totals", "breakdown", "change", "suspects")),
    }


def _is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _fact(value: Any) -> str:
    from moneytrail.runtime.values import plain

    value = plain(value)
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ", ".join(map(_fact, value))
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) and abs(value) < 1 else str(value)
