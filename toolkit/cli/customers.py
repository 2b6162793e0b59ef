"""`customers`, `links` and `link`, and how `show` prints a customer."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from moneytrail.cli.options import DEFAULT_LIMIT, By, Format, FormatOption, LimitOption, Reason, open_workspace
from moneytrail.cli.output import paragraph, print_facts, print_rows, tell
from moneytrail.model.money import Money

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
link_app = typer.Typer(help="Confirm or undo a link between accounts.", no_args_is_help=True)
app.add_typer(link_app, name="link")

COUNTERPARTIES_SHOWN = 15
REASON_SHOWN = 200  # characters, in a table
LinkId = Annotated[str, typer.Argument(metavar="ID", help="As `links` lists it.")]


@app.command()
def customers(context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = DEFAULT_LIMIT) -> None:
    """List the customers, the riskiest first. `show CUSTOMER` gives one in full."""
    rows = open_workspace(context).customers(limit=limit)
    if format == Format.TABLE:
        rows["reason"] = [textwrap.shorten(reason, REASON_SHOWN, placeholder=" ...") for reason in rows.reason]
    print_rows(rows, format, ["rank", "customer", "name", "accounts", "risk", "reason"])


@app.command()
def links(
    context: typer.Context,
    who: Annotated[str | None, typer.Argument(metavar="[WHO]", help="A customer or an account.")] = None,
    kind: Annotated[
        str | None, typer.Option(metavar="NAME", help="address, phone, email, device, id_number, owner or name.")
    ] = None,
    status: Annotated[
        str | None, typer.Option(metavar="NAME", help="suggested, found, confirmed, undone or crowded.")
    ] = None,
    format: FormatOption = Format.TABLE,
    limit: LimitOption = DEFAULT_LIMIT,
) -> None:
    """List what several holders have in common, the suggestions first.

    \b
    moneytrail links K00417
    moneytrail links --status suggested
    """
    rows = open_workspace(context).links(who, kind=kind, status=status, limit=limit)
    print_rows(rows, format, ["id", "kind", "value", "status", "holders", "names"])


@link_app.command()
def confirm(context: typer.Context, id: LinkId, note: Reason, by: By = None) -> None:
    """Say that a suggested or crowded link is real. The next run joins its holders."""
    _tell_done(open_workspace(context).confirm_link(id, note, by=by))


@link_app.command()
def undo(context: typer.Context, id: LinkId, note: Reason, by: By = None) -> None:
    """Say that a link means nothing. The next run keeps its holders apart."""
    _tell_done(open_workspace(context).undo_link(id, note, by=by))


def _tell_done(entries: "pd.DataFrame") -> None:
    entry = entries.iloc[0]
    tell(f"{entry.about}: {entry.what}. The next `moneytrail run` goes by it.")


def print_customer(found: Mapping[Any, Any], limit: int | None = None) -> None:
    """What `Workspace.show` gives of a customer."""
    totals, words = found["totals"], {name.replace("_", " "): text for name, text in found["particulars"].items()}
    facts = {"customer": found["id"], **words, "accounts": ", ".join(found["accounts"]) or "none any more"}
    if declared := words.get("expected monthly turnover"):
        facts["expected monthly turnover"] = str(Money.of(float(declared), found["currency"]))
    facts |= {"risk": f"{found['risk']:.2f}"}
    for way in ("in", "out"):
        cash = totals[f"cash_{way}"]
        facts[f"money {way}"] = totals[f"money_{way}"] + (f", of which {cash} in cash" if cash != "0" else "")
    print_facts(facts.items())
    print(f"\n{paragraph(found['reason'])}")

    money = ["transfers", "money_in", "money_out"]
    _section("Changes to the particulars", found["history"], ["at", "particular", "before", "after", "source"])
    _section("By month", found["months"], ["month", *money, "cash_in", "cash_out", "declared", "times_declared"])
    others = found["counterparties"]
    most = COUNTERPARTIES_SHOWN if limit is None else limit or len(others)
    part = f": the largest {most:,} of {len(others):,} (--limit 0 shows all)" if len(others) > most else ""
    _section(f"Counterparties{part}", others[:most], ["account", "name", "customer", "country", *money])
    countries = [row | {"country": row["country"] or "not known"} for row in found["countries"]]
    _section("Countries of their banks", countries, ["country", *money])
    _section("Links", found["links"], ["id", "kind", "value", "status", "holders", "names"])
    _section("Alerts", found["alerts"], ["id", "rank", "status", "typology", "role"])
    _section("Cases and filings", found["cases"], ["id", "status", "title", "filed_on", "filing_reference"])
    checks = found["checks"]
    if ran := [check["check"] for check in checks if check["ran"]]:
        print()
        screened = [("Watchlists", one["detail"]) for one in checks if one["ran"] and one["check"] == "watchlists"]
        print_facts([("Checked", ", ".join(dict.fromkeys(ran))), *screened])
    missed = [{"check": check["check"], "why not": check["detail"]} for check in checks if not check["ran"]]
    _section("Not checked", missed, ["check", "why not"])
    columns = ["id", "timestamp", "sender", "receiver", "amount", "currency", "risk", "reference"]
    _section("Transfers, the riskiest first", found["evidence"], columns)


def _section(title: str, rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """Without the columns that say nothing."""
    import pandas as pd

    if rows:
        print(f"\n{title}")
        filled = [name for name in columns if any(row.get(name) not in (None, "0") for row in rows)]
        print_rows(pd.DataFrame(list(rows))[filled].rename(columns=lambda name: name.replace("_", " ")))
