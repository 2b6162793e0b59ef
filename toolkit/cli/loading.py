"""`load`, `imports` and `unload`, and the options that `run` shares with `load`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from moneytrail.cli.options import Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import print_rows, tell
from moneytrail.errors import InputError
from moneytrail.runtime.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd

    from moneytrail.loaders.errors import Choice, UnclearError

app = typer.Typer()
Text = str | None
Texts = list[str] | None
File = Path | None


def _keep(context: typer.Context, parameter: typer.CallbackParam, value: Any) -> None:
    if value is not None and value is not False and value not in ([], ()):
        context.meta.setdefault("loading", {})[parameter.name] = value


def _option(flag: str, placeholder: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=placeholder, help=help, show_default=False, callback=_keep, expose_value=False)


def _loading_options(
    map: Annotated[
        Texts, _option("--map", "FIELD=COLUMN", "A field's column, by name or number; FIELD= leaves it out. Repeat it.")
    ] = None,
    accounts: Annotated[
        File, _option("--accounts", "FILE", "A table with a column `account`. Its other columns become properties.")
    ] = None,
    watchlist: Annotated[
        list[Path] | None,
        _option("--watchlist", "FILE", "Names to screen: a table, or an OpenSanctions file. Repeat it."),
    ] = None,
    aliases: Annotated[
        File, _option("--aliases", "FILE", "A table with `alias` and `account`, which joins ids of one account.")
    ] = None,
    rates: Annotated[
        File, _option("--rates", "FILE", "A table with `currency`, `rate` (in the base currency) and maybe `date`.")
    ] = None,
    timezone: Annotated[
        Text, _option("--timezone", "ZONE", "The zone of times that name none, such as Europe/Berlin. Remembered.")
    ] = None,
    currency: Annotated[Text, _option("--currency", "CODE", "The currency of amounts that name none.")] = None,
    base_currency: Annotated[
        Text,
        _option("--base-currency", "CODE", "The analysis's currency; else the first load's commonest. Remembered."),
    ] = None,
    pseudo_accounts: Annotated[
        Texts, _option("--pseudo-account", "ID", "An account that stands for no one, as CASH does. Remembered.")
    ] = None,
    date_format: Annotated[
        Text, _option("--date-format", "FORMAT", "dmy, mdy or ymd; days, hours, minutes or seconds; or as %d%m%Y.")
    ] = None,
    decimal: Annotated[Text, _option("--decimal", "MARK", "The decimal mark, . or , where that is open.")] = None,
    encoding: Annotated[Text, _option("--encoding", "NAME", "The encoding of text files, such as cp1252.")] = None,
    sheet: Annotated[Text, _option("--sheet", "NAME", "Read only this sheet of a workbook.")] = None,
    statement_of: Annotated[
        Text, _option("--statement-of", "ACCOUNT", "Whose statement this is, where no column says so.")
    ] = None,
    negative: Annotated[
        Text, _option("--negative", "RULE", "A ledger's negative amounts: reverse the direction, absolute or reject.")
    ] = None,
    positive: Annotated[
        Text, _option("--positive", "WAY", "Whether a statement's positive amounts are money in or out.")
    ] = None,
    debit_words: Annotated[
        Texts, _option("--debit-word", "WORD", "A direction that means money out. Repeat it.")
    ] = None,
    credit_words: Annotated[
        Texts, _option("--credit-word", "WORD", "A direction that means money in. Repeat it.")
    ] = None,
    booked_words: Annotated[
        Texts, _option("--booked-word", "WORD", "A status that means that money moved. Repeat it.")
    ] = None,
    scale: Annotated[
        int | None, _option("--scale", "N", "How many of an amount's digits are decimals: 2 for cents.")
    ] = None,
    skip: Annotated[Texts, _option("--skip", "COLUMN=VALUE", "Leave out the rows with this value. Repeat it.")] = None,
    quotes: Annotated[
        Text, _option("--quotes", "RULE", "Whether quotation marks enclose cells (csv) or are text.")
    ] = None,
    overlap: Annotated[
        Text, _option("--overlap", "RULE", "Whether rows like another file's are the same payments or separate.")
    ] = None,
    accept: Annotated[
        Texts, _option("--accept", "CHECK", "Load although the balances or the rates do not fit.")
    ] = None,
    layout: Annotated[File, _option("--layout", "FILE", "Read tables with this saved layout.")] = None,
    save_layout: Annotated[
        Text, _option("--save-layout", "NAME", "Keep this reading for every table with the same header.")
    ] = None,
    keep_one_sided: Annotated[
        bool, _option("--keep-one-sided", None, "Keep rows that lack a sender or a receiver, as cash, fees or cards.")
    ] = False,
    max_rejected: Annotated[
        float | None, _option("--max-rejected", "PERCENT", "The share of a file that may be rejected.  [default: 5]")
    ] = None,
    dry_run: Annotated[
        bool, _option("--dry-run", None, "Show how the files are understood, and change nothing.")
    ] = False,
) -> None:
    """Each parameter is a keyword of `Workspace.load`."""


class LoadingCommand(TyperCommand):
    """A command that also takes every option of loading. `loading_keywords` gives those that were used."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        holder = typer.Typer(add_completion=False)
        holder.command()(_loading_options)
        self.params.extend(typer.main.get_command(holder).params)


def loading_keywords(context: typer.Context) -> dict[str, Any]:
    """At a terminal they include `ask`, so that what is unclear is a question and not the end of the load."""
    keywords = dict(context.meta.get("loading", {}))
    return keywords | {"ask": _ask} if sys.stdin.isatty() and sys.stderr.isatty() else keywords


def _ask(question: "UnclearError") -> "Choice | None":
    tell(question.cause)
    choices = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    for number, choice in choices.items():
        tell(f"  {number}  {choice.meaning[0].upper()}{choice.meaning[1:]}  ({choice.flags})")
    while answer := typer.prompt("Type a number, or just Enter to stop", "", show_default=False, err=True).strip():
        if answer in choices:
            return choices[answer]
    return None


@app.command(cls=LoadingCommand)
def load(
    context: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Files or folders of transfers.")
    ] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Load transfers, and reconcile the files with the database.

    \b
    moneytrail load ledger.csv --dry-run
    moneytrail load ledger.xlsx --map sender=Payer --map receiver=Payee --accounts customers.csv
    moneytrail load statements/ --timezone Europe/Berlin
    """
    loading = loading_keywords(context)
    if not files and not loading.keys() & {"accounts", "aliases", "watchlist", "pseudo_accounts"}:
        raise InputError("Name the files to load, as in `moneytrail load ledger.csv`.")
    print_load(open_workspace(context).load(*files or [], **loading), format)


@app.command()
def imports(context: typer.Context, format: FormatOption = Format.TABLE, limit: LimitOption = 0) -> None:
    """List what has been loaded, with each file's reconciliation."""
    rows = open_workspace(context).imports()
    print_rows(
        rows.tail(limit or len(rows)), format, [name for name in rows.columns if name not in ("rates", "sha256")]
    )


@app.command()
def unload(
    context: typer.Context,
    which: Annotated[str, typer.Argument(metavar="IMPORT", help="Its id, as `imports` lists it, or its file.")],
    format: FormatOption = Format.TABLE,
) -> None:
    """Take an import back. Transfers that another import also holds stay."""
    print_rows(open_workspace(context).unload(which), format)


def print_load(outcome: "pd.DataFrame", format: Format = Format.TABLE) -> None:
    """Print what `Workspace.load` returned. A dry run that found a problem then ends with it."""
    import pandas as pd

    for row in outcome.to_dict("records") if format == Format.TABLE else ():
        is_dry = "sample" in row
        kind = row["format"] if isinstance(row["format"], str) else row["kind"]
        print(printable(f"{row['file']} ({kind})" + ("" if is_dry else f", import {row['id']}")))
        for part in filter(None, (row.get("columns"), row.get("sample"))):
            print()
            print_rows(pd.DataFrame(part).map(_in_full, na_action="ignore"))
            print()
        counts = counted(row["rows"], "row")
        if not pd.isna(row["written"]):
            counts += f" = {row['written']:,.0f} {'to write' if is_dry else 'written'}"
            counts += f" + {row['already_there']:,.0f} already there + {row['rejected']:,.0f} rejected"
        details = [counts, *map(_rejected, row["rejected_totals"])]
        details += [_total(total) for total in row["totals"]] + [f"Rate of {origin}" for origin in row["rates"]]
        paths = (("Rejected rows", row["rejects_file"]), ("Labels, kept apart from detection", row["labels_file"]))
        for line in details + [f"{what}: {path}" for what, path in paths if isinstance(path, str)]:
            print(f"  {printable(line)}", flush=True)
    if format != Format.TABLE:
        print_rows(outcome, format)
    for text in (text for notes in outcome["notes"] for text in notes):
        tell(text)
    if "problem" in outcome and len(problems := outcome["problem"].dropna()):
        raise InputError(problems.iloc[0])


def _in_full(cell: Any) -> Any:
    """A table would round an amount, and here each digit is the point."""
    return f"{cell:.15g}" if isinstance(cell, float) else cell


def _rejected(part: dict[str, Any]) -> str:
    money = "" if part["total"] is None else f", {part['total']:,f} {part['currency'] or ''}".rstrip()
    return f"  {part['rows']:,} rejected{money}: {part['reason']}"


def _total(total: dict[str, Any]) -> str:
    sides = [
        f"{total[f'{side}_total']:,f} in {counted(total[f'{side}_transfers'], 'transfer')}"
        for side in ("file", "database")
        if total[f"{side}_total"] is not None
    ]
    return f"{total['currency'] or 'Total'}: file {' = database '.join(sides)}"
