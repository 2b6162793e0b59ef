"""`load`, `imports` and `unload`, and the options that `run` shares with `load`."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from moneytrail.cli.options import Format, FormatOption, LimitOption, open_workspace
from moneytrail.cli.output import print_rows
from moneytrail.errors import InputError
from moneytrail.runtime.text import counted, printable

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
_TEXT, _FILE = str | None, Path | None
# The keyword of `Workspace.load`, and its option's type, placeholder and help.
_OPTIONS: dict[str, tuple[Any, str | None, str]] = {
    "map": (
        list[str] | None,
        "FIELD=COLUMN",
        "The column of a field, by name or number; FIELD= leaves it out. Repeat it.",
    ),
    "accounts": (_FILE, "FILE", "A table with a column `account`. Its other columns become properties."),
    "aliases": (_FILE, "FILE", "A table with the columns `alias` and `account`, which joins ids of one account."),
    "rates": (_FILE, "FILE", "A table with `currency`, `rate` (of one unit, in the base currency) and maybe `date`."),
    "timezone": (_TEXT, "ZONE", "The zone of times that name none, such as Europe/Berlin. Remembered."),
    "currency": (_TEXT, "CODE", "The currency of amounts that name none."),
    "base_currency": (
        _TEXT,
        "CODE",
        "The currency of the analysis; by default the first load's commonest. Remembered.",
    ),
    "pseudo_accounts": (
        list[str] | None,
        "ID",
        "An account that stands for no one, as CASH does. Repeat it. Remembered.",
    ),
    "date_format": (
        _TEXT,
        "FORMAT",
        "dmy, mdy or ymd; days, hours, minutes or seconds for step numbers; or as %d%m%Y.",
    ),
    "decimal": (_TEXT, "MARK", "The decimal mark, . or , where the amounts leave it open."),
    "encoding": (_TEXT, "NAME", "The encoding of text files, such as cp1252."),
    "sheet": (_TEXT, "NAME", "Read only this sheet of a workbook."),
    "statement_of": (_TEXT, "ACCOUNT", "Whose statement this is, where no column says so."),
    "negative": (
        _TEXT,
        "RULE",
        "A ledger's negative amounts: reverse the direction (the default for up to 5% of rows), absolute or reject.",
    ),
    "keep_one_sided": (bool, None, "Keep rows that lack a sender or a receiver, as cash, fees or cards."),
    "max_rejected": (float | None, "PERCENT", "The share of a file's rows that may be rejected.  [default: 5]"),
    "dry_run": (bool, None, "Show how the files are understood, and change nothing."),
}


def takes_load_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option of loading, in the place of its parameter `loading`.

    That parameter gets the options that were given, as keywords for `Workspace.load`. Put this below `@app.command()`.
    """

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _OPTIONS}
        command(
            **arguments,
            loading={name: value for name, value in given.items() if value is not None and value is not False},
        )

    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [
        own.replace(kind=keyword) for own in inspect.signature(command).parameters.values() if own.name != "loading"
    ]
    for name, (kind, placeholder, text) in _OPTIONS.items():
        flag = "--pseudo-account" if name == "pseudo_accounts" else f"--{name.replace('_', '-')}"
        annotation = cast(Any, Annotated)[kind, typer.Option(flag, metavar=placeholder, help=text, show_default=False)]
        parameters.append(
            inspect.Parameter(name, keyword, default=False if kind is bool else None, annotation=annotation)
        )
    vars(with_options)["__signature__"] = inspect.Signature(parameters)
    with_options.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_options


@app.command()
@takes_load_options
def load(
    loading: dict[str, Any],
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
    if not files and not loading.keys() & {"accounts", "aliases", "pseudo_accounts"}:
        raise InputError("Name the files to load, as in `moneytrail load ledger.csv`.")
    print_load(open_workspace().load(*files or [], **loading), format)


@app.command()
def imports(format: FormatOption = Format.TABLE, limit: LimitOption = 0) -> None:
    """List what has been loaded, with each file's reconciliation."""
    rows = open_workspace().imports()
    print_rows(
        rows.tail(limit or len(rows)), format, [name for name in rows.columns if name not in ("rates", "sha256")]
    )


@app.command()
def unload(
    which: Annotated[str, typer.Argument(metavar="IMPORT", help="Its id, as `imports` lists it, or its file.")],
    format: FormatOption = Format.TABLE,
) -> None:
    """Take an import back. Transfers that another import also holds stay."""
    print_rows(open_workspace().unload(which), format)


def print_load(outcome: "pd.DataFrame", format: Format = Format.TABLE) -> None:
    """Print what `Workspace.load` returned. A dry run that found a problem then ends with it."""
    import pandas as pd

    from moneytrail.runtime.progress import note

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
        details = [counts, *(f"  {count:,} rejected: {cause}" for cause, count in row["causes"].items())]
        details += [_total(total) for total in row["totals"]] + [f"Rate of {origin}" for origin in row["rates"]]
        paths = (("Rejected rows", row["rejects_file"]), ("Labels, kept apart from detection", row["labels_file"]))
        for line in details + [f"{what}: {path}" for what, path in paths if isinstance(path, str)]:
            print(f"  {printable(line)}", flush=True)
    if format != Format.TABLE:
        print_rows(outcome, format)
    for text in (text for notes in outcome["notes"] for text in notes):
        note(text)
    if "problem" in outcome and len(problems := outcome["problem"].dropna()):
        raise InputError(problems.iloc[0])


def _in_full(cell: Any) -> Any:
    """A table would round an amount, and here each digit is the point."""
    return f"{cell:.15g}" if isinstance(cell, float) else cell


def _total(total: dict[str, Any]) -> str:
    sides = [
        f"{total[f'{side}_total']:,f} in {counted(total[f'{side}_transfers'], 'transfer')}"
        for side in ("file", "database")
        if f"{side}_total" in total
    ]
    return f"{total['currency'] or 'Total'}: file {' = database '.join(sides)}"
