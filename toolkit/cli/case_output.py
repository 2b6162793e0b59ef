"""Cases as the terminal shows them."""

from typing import TYPE_CHECKING, Any

from moneytrail.cli.options import Format
from moneytrail.cli.output import print_facts, print_rows
from moneytrail.runtime.text import counted, few, printable

if TYPE_CHECKING:
    import pandas as pd

TRANSFERS_SHOWN = 20


def print_cases(rows: "pd.DataFrame", format: Format) -> None:
    if format == Format.TABLE:
        rows = rows.assign(transfers=rows["transfers"].map(len), due=list(map(_due, rows.to_dict("records"))))
    print_rows(rows, format, ["id", "status", "verdict", "assignee", "due", "transfers", "totals", "title"])


def print_case(found: dict[Any, Any]) -> None:
    import pandas as pd

    subjects = (
        name if held in ([name], []) else f"{name}: {', '.join(held)}"
        for name, held in found["subject_accounts"].items()
    )
    facts = {
        found["id"]: found["title"],
        "status": found["status"],
        "verdict": found["verdict"],
        "assignee": found["assignee"],
        "due": _due(found),
        "subjects": "; ".join(subjects) or "none named yet",
        "victims": few(found["victims"], 10),
        "attachments": ", ".join(file["name"] for file in found["attachments"]),
        "alerts": ", ".join(found["alerts"]),
        "selection": _selection(found),
        "checked": found["checked"],
        "filed": found["filed_on"] and f"{found['filed_on']} as {found['filing_reference']}",
    }
    print_facts((name, value) for name, value in facts.items() if value)
    print()
    print_transfers(pd.DataFrame(found["evidence"][:TRANSFERS_SHOWN]))
    if (more := len(found["evidence"]) - TRANSFERS_SHOWN) > 0:
        print(f"and {more:,} more: moneytrail case transfers {found['id']} --limit 0")
    print()
    print_rows(pd.DataFrame(found["notes"]).rename(columns={"summary": "what"}))


def print_transfers(rows: "pd.DataFrame", zone: str | None = None) -> None:
    rows = rows.dropna(axis=1, how="all")
    columns = [name for name in rows.columns if name != "payments" or rows[name].gt(1).any()]
    print_rows(rows, Format.TABLE, columns, zone)


def print_state(rows: "pd.DataFrame", format: Format = Format.TABLE) -> None:
    if format != Format.TABLE:
        print_rows(rows, format)
        return
    [row] = rows.to_dict("records")
    due = f", due {_due(row)}" if row["due"] else ""
    print(printable(f"{row['id']} is {row['status']}, with {row['assignee']}{due}: {_selection(row)}."))


def _selection(row: dict[Any, Any]) -> str:
    transfers, accounts = counted(len(row["transfers"]), "transfer"), counted(row["account_count"], "account")
    return f"{transfers} among {accounts}, {row['totals']}"


def _due(row: dict[Any, Any]) -> str:
    return f"{row['due']}{' (overdue)' * row['overdue']}" if isinstance(row["due"], str) else ""
