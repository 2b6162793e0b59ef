"""Which column of a table is which field: from --map, then a known layout, then usual names."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice

from moneytrail.ledger.identifiers import as_iban
from moneytrail.loaders.errors import LoadError, NoLedgerError, quoted
from moneytrail.loaders.mapping.headerless import likely_columns
from moneytrail.loaders.mapping.layouts import Layout, recognise
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES, FIELDS, USUAL_NAMES, attribute_names
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.parsing.currencies import given_currency, known_currency
from moneytrail.loaders.sources.table import HEAD_ROWS, Table
from moneytrail.runtime.text import name_key

TIME_FIELDS = ("timestamp", "date", "time")
MONEY_FIELDS = ("amount", "debit", "credit")
_PARTS = ("", *(f"_{attribute}" for attribute in ATTRIBUTES))
_STATEMENT_FIELDS = {
    "debit",
    "credit",
    "direction",
    *(side + part for side in ("account", "counterparty") for part in _PARTS),
}
_UNIT = re.compile(r"(.+?)(?:[\W_]+in)?(?:[\W_]+|(?<=[a-z])(?=[A-Z]))([A-Za-z]{3}|[€$£])\W*", re.S)


@dataclass
class Reading:
    """How a table is understood."""

    columns: dict[str, int]  # field -> the column's place
    layout: str | None = None
    date_format: str | None = None
    currency: str | None = None  # of rows that name none
    value_currency: str | None = None
    in_utc: bool = False  # the header says so
    is_statement: bool = False
    account: str | None = None  # of a statement without a column for it
    how: dict[str, str] = field(default_factory=dict)  # field -> how its values were read, in words


def understand(table: Table, options: LoadOptions) -> Reading:
    currency = given_currency(options.currency, "--currency")
    if table.own_fields:
        return Reading({name: place for place, name in enumerate(table.columns)}, currency=currency)
    units = [_unit(column) for column in table.columns]
    layout = recognise({name_key(column) for column in table.columns}) or Layout("", "")
    given = {name: _given_column(table, name, column) for name, column in options.columns.items()}
    columns = _match(table, given, layout, units)
    reading = Reading(columns, layout.name or None, options.date_format or layout.date_format)
    _settle_kind(table, reading, given, options.statement_of)
    columns = reading.columns
    if "sender" in columns and columns["sender"] == columns.get("receiver"):
        raise LoadError(f"{table.name}: --map gives the same column for the sender and the receiver.")
    named = {name: units[place][1] for name, place in columns.items()}
    own_currency = next((named[name] for name in MONEY_FIELDS if named.get(name)), None)
    if own_currency and "currency" in columns and "currency" not in given:  # amount_eur beside the original currency
        columns["original_currency"] = columns.pop("currency")
    reading.currency = own_currency or currency or layout.currency
    reading.value_currency = named.get("value")
    reading.in_utc = any(named.get(name) == "UTC" for name in TIME_FIELDS)
    if not (reading.currency or "currency" in {*columns, *given}):
        _refuse_unnamed_currencies(table, reading)
    return reading


def _refuse_unnamed_currencies(table: Table, reading: Reading) -> None:
    """A column of currencies that goes unnoticed would have dollars added to yen."""
    head = [cells for _, cells in islice(table.records(), HEAD_ROWS)]
    for place in sorted(set(range(len(table.columns))) - set(reading.columns.values())):
        values = [cells[place].strip() for cells in head if place < len(cells) and cells[place].strip()]
        if values and sum(bool(known_currency(value[:40])) for value in values) > 0.9 * len(values):
            raise LoadError(
                f"{table.name}: the column {quoted(table.columns[place])} holds currencies. If they are the amounts', "
                f"give --map currency={place + 1}. If not, give --currency CODE."
            )


def _unit(column: str) -> tuple[str, str | None]:
    """The key of a name such as "Amount (EUR)" or "time_utc" without its unit, and the unit."""
    if parts := _UNIT.fullmatch(column[:200]):
        key, unit = name_key(parts[1]), parts[2].upper()
        if unit == "UTC":
            return key, unit
        is_money = any(key in USUAL_NAMES[name] for name in (*MONEY_FIELDS, "value"))
        if is_money and unit not in ("ALL", "TOP") and (code := known_currency(unit)):
            return key, code
    return name_key(column), None


def _given_column(table: Table, name: str, column: str) -> int | None:
    if name not in FIELDS:
        close = get_close_matches(name, FIELDS, 1)
        advice = (
            f"Did you mean {close[0]}?" if close else "It takes FIELD=COLUMN, with a field such as sender or amount."
        )
        raise LoadError(f"--map: there is no field {name!r}. {advice}")
    if not column:
        return None
    if column in table.columns:
        return table.columns.index(column)
    if len(alike := [place for place, own in enumerate(table.columns) if name_key(own) == name_key(column)]) == 1:
        return alike[0]
    if column.isdecimal() and 1 <= int(column) <= len(table.columns):
        return int(column) - 1
    error = LoadError if _may_be_ledger(table) else NoLedgerError
    raise error(f"{table.name} has no column {column!r} (--map {name}=).", _its_columns(table))


def _match(
    table: Table, given: dict[str, int | None], layout: Layout, units: list[tuple[str, str | None]]
) -> dict[str, int]:
    keys = [name_key(column) for column in table.columns]
    chosen = {name: keys.index(key) if key in keys else None for name, key in layout.columns.items()}
    chosen = {name: place for name, place in chosen.items() if place is None or place not in given.values()} | given
    for side in ("sender", "receiver"):
        # Where banks are themselves the accounts, their ids are not joined with a bank again.
        if (place := chosen.get(side)) is not None and keys[place] in USUAL_NAMES[f"{side}_bank"]:
            chosen.setdefault(f"{side}_bank", None)
    if "timestamp" in given:
        # A date column that is given as the timestamp still takes its time of day from a column for that.
        is_date = (place := given["timestamp"]) is not None and keys[place] in USUAL_NAMES["date"]
        chosen = dict.fromkeys(["date"] if is_date else ["date", "time"]) | chosen
    elif "date" in given:
        chosen.setdefault("timestamp", None)
    for name in FIELDS:
        if name in chosen:
            continue
        usual = USUAL_NAMES[name]
        free = [(usual.index(key), bool(unit), place) for place, (key, unit) in enumerate(units) if key in usual]
        free = sorted(entry for entry in free if entry[2] not in chosen.values())
        if free:
            chosen[name] = place = free[0][2]
            twin = f"{table.columns[place]}.1"
            rival = next((table.columns[other[2]] for other in free[1:2] if other[:2] == free[0][:2]), twin)
            if rival in table.columns and name in ("sender", "receiver", "account", "amount", *TIME_FIELDS):
                raise LoadError(
                    f"{table.name}: both {table.columns[place]!r} and {rival!r} could be the {name}. "
                    f"Choose with --map {name}=COLUMN."
                )
    columns = {name: place for name, place in chosen.items() if place is not None}
    if "counterparty_bank" in columns and "account_bank" not in chosen:
        plain = [place for place, key in enumerate(keys) if key in attribute_names("bank")]
        if plain and plain[0] not in columns.values():
            columns["account_bank"] = plain[0]
    converted = [place for place, (key, unit) in enumerate(units) if unit and key in USUAL_NAMES["amount"]]
    if "value" not in chosen and len(others := set(converted) - set(columns.values())) == 1:
        columns["value"] = others.pop()
    if "timestamp" in columns and "timestamp" not in given:
        columns = {name: place for name, place in columns.items() if name not in ("date", "time") or name in given}
    return columns


def _settle_kind(table: Table, reading: Reading, given: dict[str, int | None], account: str | None) -> None:
    """Decide between a ledger and a statement, and check that what it needs is there."""
    columns = reading.columns
    for side in ("sender", "receiver", "counterparty"):
        if side not in columns and side not in given and f"{side}_name" in columns:
            columns[side] = columns.pop(f"{side}_name")
    sides = [side for side in ("sender", "receiver") if side in columns]
    hinted = account or {"debit", "credit", "counterparty"} & {*columns, *given} or (sides and "account" in columns)
    reading.is_statement = bool(hinted) and (len(sides) < 2 or bool({"account", "counterparty"} & given.keys()))
    if reading.is_statement:
        for name in [name for name in columns if name.startswith(("sender", "receiver"))]:
            place, part = columns.pop(name), name.removeprefix("sender").removeprefix("receiver")
            columns.setdefault(
                "counterparty_name" if not part and "counterparty" in columns else f"counterparty{part}", place
            )
        if {"debit", "credit"} <= columns.keys() and "amount" not in given:
            columns.pop("amount", None)
        elif "amount" in columns:
            reading.columns = columns = {
                name: place for name, place in columns.items() if name not in ("debit", "credit")
            }
    else:
        reading.columns = columns = {name: place for name, place in columns.items() if name not in _STATEMENT_FIELDS}
    missing = [] if reading.is_statement else [side for side in ("sender", "receiver") if side not in columns]
    missing += [] if columns.keys() & TIME_FIELDS else ["timestamp"]
    missing += [] if columns.keys() & MONEY_FIELDS else ["amount"]
    if reading.is_statement and "counterparty" not in {*columns, *given}:
        missing.append("counterparty")
    if missing:
        raise _missing(table, missing)
    if reading.is_statement and "account" not in columns:
        reading.account = account or _account_in_title(table)


def _account_in_title(table: Table) -> str:
    found = re.findall(r"\b[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]{4}){2,7}(?: ?[A-Za-z0-9]{1,3})?\b", table.title)
    # The pattern may run on into the next word.
    ibans = {
        next(filter(None, (as_iban(text[:end], strict=True) for end in range(len(text), 14, -1))), None)
        for text in found
    }
    if len(ibans := ibans - {None}) != 1:
        raise LoadError(
            f"{table.name} looks like one account's statement, but does not say whose. "
            "Give --statement-of ACCOUNT, or --map account=COLUMN."
        )
    return str(ibans.pop())


def _missing(table: Table, missing: list[str]) -> LoadError:
    error = LoadError if _may_be_ledger(table) else NoLedgerError
    wanted = " ".join(f"--map {name}=COLUMN" for name in missing)
    if not table.has_header:
        likely = likely_columns([cells for _, cells in islice(table.records(), HEAD_ROWS) if any(cells)])
        options = " ".join(f"--map {name}={place + 1}" for name, place in likely.items())
        hint = f" If the payer comes first, that is probably: {options}" if likely else ""
        return error(
            f"{table.name} has no header to say who paid whom.",
            f"Give its columns by number: {wanted}. {_its_columns(table)}{hint}",
        )
    statement = " For a statement, map account and counterparty." if {"sender", "receiver"} <= set(missing) else ""
    none = " If it has none, give --map counterparty=" if "counterparty" in missing else ""
    return error(
        f"{table.name} has no column for {', '.join(missing)}.",
        f"Give {wanted}.{statement} {_its_columns(table)}{none}",
    )


def _may_be_ledger(table: Table) -> bool:
    """Whether a table has dates or amounts in it, so that it must never be passed over."""
    known = {key for name in (*TIME_FIELDS, *MONEY_FIELDS) for key in USUAL_NAMES[name]}
    if len(table.columns) < 4:
        return len(table.columns) == 3 and sum(_unit(column)[0] in known for column in table.columns) > 1
    cells = [cell for _, row in islice(table.records(), HEAD_ROWS) for cell in row]
    dated = any(re.match(r"\d+[-/.]\w+[-/.]\d+|\d{10}", cell) for cell in cells)
    return dated or not table.has_header or any(_unit(column)[0] in known for column in table.columns)


def _its_columns(table: Table) -> str:
    if table.has_header:
        return f"Its columns are {', '.join(map(quoted, table.columns[:40]))}."
    first = next((cells for _, cells in table.records()), [])
    return f"Its first row has {', '.join(f'{number}: {quoted(cell)}' for number, cell in enumerate(first[:40], 1))}."
