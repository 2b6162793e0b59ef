"""Which column of a table is which field: from --map, then a known layout, then usual names."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import NamedTuple

from moneytrail.errors import Advised
from moneytrail.ledger.identifiers import ibans_in, identify
from moneytrail.loaders.errors import Choice, LoadError, NoLedgerError, UnclearError, quoted
from moneytrail.loaders.mapping.clues import Clues, currency_in, possible_parties, which_column
from moneytrail.loaders.mapping.contents import columns_of, likely_columns
from moneytrail.loaders.mapping.glossary import usual_key, words_of
from moneytrail.loaders.mapping.layouts import Layout, recognise
from moneytrail.loaders.mapping.vocabulary import (
    FIELDS,
    MONEY_FIELDS,
    NEVER_A_NAME,
    PARTS,
    TIME_FIELDS,
    USUAL_NAMES,
    attribute_names,
)
from moneytrail.loaders.mapping.words import SCALES, words_in
from moneytrail.loaders.options import LoadOptions
from moneytrail.loaders.parsing.currencies import given_currency, known_currency
from moneytrail.loaders.parsing.zones import ZONES
from moneytrail.loaders.sources.table import Table
from moneytrail.runtime.text import name_key

_STATEMENT_FIELDS = {"balance", "fee", *(side + part for side in ("account", "counterparty") for part in PARTS)}
_CURRENCY = r"([A-Za-z]{3}|(?i:euro)|[A-Z]{0,2}[€$£])(?i:(?<=euro)[sa])?"
_UNIT = re.compile(rf"(.+?)(?:[\W_]+in(?=[ _]))?(?:[\W_]+|(?<=[a-z])(?=[A-Z])){_CURRENCY}\W*", re.S)
_SCALE_IN_TITLE = re.compile(
    r"(?i)(?:(?:amounts|figures|values|beträge|angaben|montants|importes|cifras|importi|valores|bedragen|суммы)"
    r"(?: \w+){0,2} (?:in|en|em|\u0432) |\((?:in|en|em|\u0432) |\bunits?: |denomination:? |(?:[単单單]位|단위)\W*)"
    r"(?:(?-i:[A-Z]{3}) )?'?(\w+)"
)
_AREA = r"(?:Africa|America|Asia|Australia|Europe|Pacific)/\w+"
_ZONE = re.compile(
    rf"(?i)(.+?)(?:[\W_]+in)?(?:[\W_]+|(?-i:(?<=[a-z])(?=[A-Z])))((?:UTC|GMT)[ +\d:-]*|{_AREA}|{'|'.join(ZONES)})\W*"
)


class Unit(NamedTuple):
    """A column's name, such as "Amount (EUR)", "time_utc" or "amountInCents", taken apart."""

    key: str
    currency: str | None = None
    zone: str | None = None
    scale: int | str | None = None
    is_translated: bool = False


@dataclass
class Reading:
    """How a table is understood."""

    columns: dict[str, int]  # field -> the column's place
    options: LoadOptions  # for this table, with what its content has settled
    layout: str | None = None
    currency: str | None = None  # of rows that name none
    value_currency: str | None = None
    zone: str | None = None  # that the header names
    scales: dict[str, int | str] = field(default_factory=dict)  # by field: what its header, or the title, names
    is_statement: bool = False
    account: str | None = None  # of a statement without a column for it
    second: dict[str, int] = field(default_factory=dict)  # party -> the place that serves where its own is blank
    how: dict[int, str] = field(default_factory=dict)  # place -> how its values were read, in words


def understand(table: Table, options: LoadOptions) -> Reading:
    currency = given_currency(options.currency, "--currency")
    if table.own_fields:
        return Reading({name: place for place, name in enumerate(table.columns)}, options, currency=currency)
    layout = recognise({name_key(column) for column in table.columns}) or Layout("", "")
    given = {name: _given_column(table, name, column) for name, column in options.columns.items()}
    options = replace(options, date_format=options.date_format or layout.date_format)
    owner, notes = options.statement_of or _account_in_title(table), len(table.notes)
    inferred: set[int] = set()
    # Usual names alone are tried first: a further reference would give a stored file's rows other ids.
    for by_clues in (False, True):
        del table.notes[notes:]
        units = [_unit(column, usual_key if by_clues else name_key) for column in table.columns]
        reading = Reading(_match(table, given, layout, units), options, layout.name or None)
        if by_clues and table.has_header:
            (clues := Clues(table, reading.columns, given)).complete(bool(owner))
            inferred = set(clues.taken.values())
        missing = _settle_kind(table, reading, given)
        lacks_account = reading.is_statement and "account" not in reading.columns
        if not (missing or lacks_counterparty(reading) or (lacks_account and not owner)):
            break
    if missing:
        raise missing_columns(table, missing)
    reading.account = owner if lacks_account else None
    if lacks_account and not owner:
        raise LoadError(
            f"{table.name} looks like one account's statement, but does not say whose.",
            "Give --statement-of ACCOUNT, or --map account=COLUMN.",
        )
    columns = reading.columns
    if "sender" in columns and columns["sender"] == columns.get("receiver"):
        raise LoadError(f"{table.name}: the same column is given for the sender and the receiver.", "See --map.")
    taken = {name: table.columns[place] for name, place in columns.items() if place in inferred}
    if told := ", ".join(f"{quoted(column)} for {name}" for name, column in taken.items()):
        table.notes.append(Advised(f"Going by what they hold, took {told}.", "--map says otherwise."))
    reading.zone = _zone_named(table, [columns[name] for name in TIME_FIELDS if name in columns])
    reading.scales = _scales_named(table, {name: units[place] for name, place in columns.items()})
    reading.value_currency = units[columns["value"]].currency if "value" in columns else None
    money = [columns[name] for name in MONEY_FIELDS if name in columns]
    in_name = currency_in(" ".join(table.columns[place] for place in money)) if by_clues else None
    own_currency = next((units[place].currency for place in money if units[place].currency), in_name)
    if own_currency and "currency" in columns and "currency" not in given:  # amount_eur beside the original currency
        columns["original_currency"] = columns.pop("currency")
    reading.currency = own_currency or currency or layout.currency
    clues = Clues(table, columns, given)
    clues.find_counterpartys_bank()
    clues.refuse_rows_for_parts()
    clues.refuse_bookkeepers_signs()
    reading.second = clues.second_columns()
    if not (own_currency or "currency" in {*columns, *given}) and (by_clues or not reading.currency):
        clues.find_currency(is_optional=bool(reading.currency))
    clues.settle_foreign_currency()
    if booked := clues.booked_amount():
        columns |= {"amount": booked.place, "original_currency": columns.pop("currency")}
        reading.currency = currency_in(booked.name)
        table.notes.append(f"Took {quoted(booked.name)} for the amount, since the balance follows it.")
    if "currency" not in {*columns, *given}:
        reading.currency = reading.currency or _currency_in_title(table)
    return reading


def _currency_in_title(table: Table) -> str | None:
    """After a label such as "Account currency:", or on the line under it."""
    labelled = re.findall(r"(?m)^(?=([^\d:\n]{2,30}?)[ :\n]+([A-Z]{3}|(?!all)[a-z]{3}$)\b[^\d\n]*$)", table.title)
    codes = {known_currency(code) for label, code in labelled if words_of(label) - {"account"} == {"currency"}}
    return codes.pop() if len(codes) == 1 else None


def _scales_named(table: Table, units: dict[str, Unit]) -> dict[str, int | str]:
    said = _SCALE_IN_TITLE.search(table.title)
    in_title = SCALES.get(name_key(said[1])) if said else None
    money: dict[str, Unit] = {name: units[name] for name in ("value", "received_amount") if name in units}
    money["amount"] = next(units[name] for name in MONEY_FIELDS if name in units)
    return {name: scale for name, unit in money.items() if (scale := unit.scale or in_title)}


def _zone_named(table: Table, places: list[int]) -> str | None:
    """In the names of the columns of times, or else in the title."""
    names = [table.columns[place] for place in places]
    said = (
        re.search(r"(?i)(?:time ?zone|times(?: \w+){0,2} in)\W+(\w+ (?:standard )?time\b|[\w/+:-]+)", table.title)
        or re.search(f"({_AREA})", table.title)
        or re.search(r"\(([A-Z]{1,3}T|(?:Eastern|Central|Mountain|Pacific) Time)\)", " ".join(names))
    )
    return next(filter(None, (_unit(name).zone for name in names)), said[1] if said else None)


def _unit(column: str, key_of: Callable[[str], str] = usual_key) -> Unit:
    column = column[:200]
    if zoned := _ZONE.fullmatch(column):
        return Unit(key_of(zoned[1]), zone=zoned[2].strip())
    words = words_in(re.sub("(?i)(base|smallest|sub).?units?", " minor ", column))
    scale = next((SCALES[word] for word in words if word in SCALES), None)
    if scale is not None:
        column = " ".join(word for word in words if word not in (*SCALES, "in", "unit", "units"))
    if (parts := _UNIT.fullmatch(column)) and parts[2].upper() not in ("ALL", "TOP"):
        key = key_of(parts[1])
        is_money = any(key in USUAL_NAMES[name] for name in (*MONEY_FIELDS, "value", "balance", "fee"))
        if is_money and (code := known_currency(parts[2])):
            return Unit(key, code, scale=scale)
    return Unit(key_of(column), scale=scale, is_translated=key_of(column) != name_key(column))


def _given_column(table: Table, name: str, column: str) -> int | None:
    if name not in FIELDS:
        close = get_close_matches(name, FIELDS, 1)
        usage = "It takes FIELD=COLUMN, with a field such as sender or amount."
        advice = f"Did you mean {close[0]}?" if close else usage
        raise LoadError(f"--map: there is no field {name!r}. {advice}")
    return column_place(table, column, f"--map {name}=") if column else None


def column_place(table: Table, column: str, option: str) -> int:
    """The column with this name or number."""
    if column in table.columns:
        return table.columns.index(column)
    if len(alike := [place for place, own in enumerate(table.columns) if name_key(own) == name_key(column)]) == 1:
        return alike[0]
    if column.isdecimal() and 1 <= int(column) <= len(table.columns):
        return int(column) - 1
    error = LoadError if _may_be_ledger(table) else NoLedgerError
    raise error(f"{table.name} has no column {column!r}. {_its_columns(table)}", f"See {option}.")


def _match(table: Table, given: dict[str, int | None], layout: Layout, units: list[Unit]) -> dict[str, int]:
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
        free = [place for place, unit in enumerate(units) if unit.key in usual and place not in chosen.values()]
        if name in ("timestamp", "date") and table.head:
            free = [place for place in free if any(table.sample(place))]
        if name == "currency" and free and all(units[place].is_translated for place in free):
            continue  # "Local currency" may be another amount's: see `Clues.find_currency`
        if name == "currency":  # "Valuta" is one in some languages, and a date in others
            free = [place for place in free if not re.search(r"\d[-./]\d", " ".join(table.sample(place)[:5]))]
        ranks = {at: (usual.index(units[at].key), any(units[at][1:]), not any(table.sample(at))) for at in free}
        if name == "account":  # of two, a statement's own is the one that stays the same
            ranks = {at: (*rank[:2], len(set(table.sample(at)) - {""}) != 1) for at, rank in ranks.items()}
        if free:
            chosen[name] = place = min(free, key=ranks.__getitem__)
            rivals = [at for at in free if ranks[at] == ranks[place] and table.sample(at) != table.sample(place)]
            rivals += [at for at, column in enumerate(table.columns) if column == f"{table.columns[place]}.1"]
            # Of two dates in other words, the first is when the payment was made.
            vital = ("sender", "receiver", "account", "amount", *(() if units[place].is_translated else TIME_FIELDS))
            if rivals and name in vital:
                raise which_column(table, name, [table.columns[at] for at in (place, *rivals)])
    columns = {name: place for name, place in chosen.items() if place is not None}
    if "counterparty_bank" in columns and "account_bank" not in chosen:
        plain = [place for place, key in enumerate(keys) if key in attribute_names("bank")]
        if plain and plain[0] not in columns.values():
            columns["account_bank"] = plain[0]
    converted = [place for place, unit in enumerate(units) if unit.currency and unit.key in USUAL_NAMES["amount"]]
    if "value" not in chosen and len(others := set(converted) - set(columns.values())) == 1:
        columns["value"] = others.pop()
    if "timestamp" in columns and "timestamp" not in given:
        columns = {name: place for name, place in columns.items() if name not in ("date", "time") or name in given}
    return columns


def _settle_kind(table: Table, reading: Reading, given: dict[str, int | None]) -> list[str]:
    """Decide between a ledger and a statement, and give the fields that it lacks. A journal needs no counterparty."""
    columns = reading.columns
    # Against --statement-of, only the user's word makes a column of names the counterparty.
    has_numbers = "counterparty" in (given if reading.options.statement_of else columns)
    is_one_sided = ("sender" in columns) != ("receiver" in columns)
    for side in {"sender", "receiver"} & columns.keys() - given.keys() if is_one_sided else ():
        # Alone, a column "Source" more often says where a line came from: "Bank feed", "Manual".
        column = table.columns[columns[side]]
        is_vague = not {*words_in(column)}.isdisjoint(NEVER_A_NAME) and "account" not in words_of(column)
        if is_vague and not _has_numbers(table, columns[side]):
            del columns[side]
    for side in ("sender", "receiver") if is_one_sided else ("sender", "receiver", "counterparty"):
        if side not in columns and side not in given and f"{side}_name" in columns:
            columns[side] = columns.pop(f"{side}_name")
    if "account" in columns and "account" not in given:
        _settle_account_column(table, reading, has_numbers)
    sides = [side for side in ("sender", "receiver") if side in columns]
    signs = {"debit", "credit", "counterparty", "counterparty_name", "account", "balance"}
    hinted = reading.options.statement_of or _account_in_title(table) or signs & {*columns, *given}
    reading.is_statement = bool(hinted) and (len(sides) < 2 or bool({"account", "counterparty"} & given.keys()))
    if reading.is_statement:
        for name in [name for name in columns if name.startswith(("sender", "receiver"))]:
            place, part = columns.pop(name), name.removeprefix("sender").removeprefix("receiver")
            columns.setdefault(
                "counterparty_name" if not part and "counterparty" in columns else f"counterparty{part}", place
            )
        if given.get("counterparty", 0) is None and "counterparty" in columns:
            columns["counterparty_name"] = columns.pop("counterparty")
    two = {"debit", "credit"} & columns.keys()
    prefers_two = "amount" not in given and (two & given.keys() or (len(two) == 2 and reading.is_statement))
    unused = {"amount"} if prefers_two else two if "amount" in columns else set()
    unused |= set() if reading.is_statement else _STATEMENT_FIELDS
    reading.columns = columns = {name: place for name, place in columns.items() if name not in unused}
    missing = [] if reading.is_statement else [side for side in ("sender", "receiver") if side not in columns]
    missing += [] if columns.keys() & TIME_FIELDS else ["timestamp"]
    missing += [] if columns.keys() & MONEY_FIELDS else ["amount"]
    return missing


def refuse_unused_parties(table: Table, reading: Reading) -> None:
    """A statement whose other party went unnoticed would link no one."""
    if found := possible_parties(one for one in columns_of(table) if one.place not in reading.columns.values()):
        raise UnclearError(
            f"{table.name} has no column that is known to be the counterparty, but {quoted(found[0].name)}, with "
            f"{quoted(min(found[0].values))}, could be.",
            *(Choice(f"it is {quoted(one.name)}", map=[f"counterparty={one.name}"]) for one in found[:4]),
            Choice("it has none", map=["counterparty="]),
        )


def _has_numbers(table: Table, place: int) -> bool:
    return any(re.search(r"\d{4}", cell) for cell in table.sample(place))


def lacks_counterparty(reading: Reading) -> bool:
    return reading.is_statement and "counterparty" not in {*reading.columns, *reading.options.columns}


def _settle_account_column(table: Table, reading: Reading, has_counterparty: bool) -> None:
    """A column called "Account" or "IBAN" is the statement's own at some banks, and the other party's at others."""
    columns, named = reading.columns, reading.options.statement_of
    place, owner = columns["account"], named or _account_in_title(table)
    days = table.sample(next((columns[name] for name in TIME_FIELDS if name in columns), place))
    rows = [row for row, day in enumerate(days) if re.search(r"\d", day)]
    cells = table.sample(place)
    accounts = {cells[row] and identify(cells[row]).id for row in rows}
    if owner and rows and not any(accounts):
        del columns["account"]
    if not any(accounts) or (owner and identify(owner).id in accounts):
        return
    if named and len(accounts) == 1 and not re.search(r"\d", cells[rows[0]]):  # such as "Current account"
        del columns["account"]
        return
    parties = [columns[name] for name in ("counterparty", "sender", "receiver") if name in columns]
    names = [tuple(table.sample(party)[row] for party in parties) for row in rows] if len(accounts) > 1 else []
    is_numbered = any(_has_numbers(table, party) for party in parties)
    column, has_other = table.columns[place], is_numbered or (has_counterparty and "counterparty" in columns)
    if owner and len(accounts) > 1 and not has_other:
        for name in ("counterparty", "sender", "receiver"):
            if (party := columns.pop(name, None)) is not None and len(parties) == 1:
                columns["counterparty_name"] = party
        columns["counterparty"] = columns.pop("account")
        table.notes.append(
            f"Took the column {quoted(column)} for the other party's account, since it is never {owner}."
        )
        return
    follows_names = len({(cells[row], name) for row, name in zip(rows, names, strict=False)}) == len(set(names)) > 1
    if named and (len(parties) < 2 or not is_numbered):
        evidence = f"is never {named}, which --statement-of names"
    elif len(parties) == 1 and follows_names and len(accounts) > len(set(names)) / 2 and not has_other:
        evidence = "changes with the other party's name"
    else:
        return
    raise UnclearError(
        f"{table.name}: the column {quoted(column)}, with {quoted(max(accounts))}, {evidence}.",
        Choice("it says whose line each is", map=[f"account={column}"]),
        Choice("it is the other party's account", map=[f"counterparty={column}"]),
        Choice("it is neither", map=["account="]),
    )


def accounts_in(title: str) -> set[str]:
    """Its IBANs, or else what follows a label such as "Account number:"."""
    labelled = re.findall(r"(?m)^([^\d:\n]{2,30}?)[ :#]+([\w-]*\d[\w-]*)$", title)
    return ibans_in(title) or {number for label, number in labelled if usual_key(label) in USUAL_NAMES["account"]}


def _account_in_title(table: Table) -> str | None:
    found = accounts_in(table.title)
    return found.pop() if len(found) == 1 else None


def missing_columns(table: Table, missing: list[str]) -> LoadError:
    error = LoadError if _may_be_ledger(table) else NoLedgerError
    wanted = " ".join(f"--map {name}=COLUMN" for name in missing)
    if not table.has_header:
        likely = likely_columns(table)
        options = " ".join(f"--map {name}={place + 1}" for name, place in likely.items())
        hint = f" If the payer comes first, that is probably: {options}" if likely else ""
        return error(
            f"{table.name} has no header to say who paid whom. {_its_columns(table)}",
            f"Give its columns by number: {wanted}.{hint}",
        )
    advice = f"Give {wanted}."
    if {"sender", "receiver"} <= set(missing):
        advice += " For one account's statement, give --statement-of ACCOUNT instead."
    if "counterparty" in missing:
        advice += " If it has none, give --map counterparty="
    return error(f"{table.name} has no column for {', '.join(missing)}. {_its_columns(table)}", advice)


def _may_be_ledger(table: Table) -> bool:
    """Whether a table has dates or amounts in it, so that it must never be passed over."""
    known = {key for name in (*TIME_FIELDS, *MONEY_FIELDS) for key in USUAL_NAMES[name]}
    if len(table.columns) < 4:
        return len(table.columns) == 3 and sum(_unit(column).key in known for column in table.columns) > 1
    cells = [cell for row in table.head for cell in row]
    dated = any(re.match(r"\d+[-/.]\w+[-/.]\d+|\d{10}", cell) for cell in cells)
    return dated or not table.has_header or any(_unit(column).key in known for column in table.columns)


def _its_columns(table: Table) -> str:
    if table.has_header:
        return f"Its columns are {', '.join(map(quoted, table.columns[:40]))}."
    first = next((cells for _, cells in table.records()), [])
    return f"Its first row has {', '.join(f'{number}: {quoted(cell)}' for number, cell in enumerate(first[:40], 1))}."
