"""An accounts file: any columns become properties of accounts, and never change an id."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger.identifiers import OBVIOUS_PSEUDO, identify, names_bics
from moneytrail.ledger.imports import Import
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.mapping.vocabulary import ATTRIBUTES, USUAL_NAMES, WORDS, attribute_names
from moneytrail.loaders.options import Input
from moneytrail.loaders.sources.small_tables import find_column, read_small_table
from moneytrail.loaders.writing.writer import BATCH
from moneytrail.runtime.text import name_key
from moneytrail.runtime.threads import side_by_side

_ID_NAMES = ("account", *USUAL_NAMES["account"], "id", "nodeid", "node", "address", "number")
_LABELS = {*USUAL_NAMES["label"], *USUAL_NAMES["typology"], *USUAL_NAMES["scheme"], "fraudstep", "priorsarcount"}
# What loading and analysis write. A column of such a name gets "account_" before it.
_RESERVED = {"id", "pseudo", "imports", "described_at", "community", "pattern", "gae_pattern", "gae_error", "pagerank"}
_RESERVED |= {"hub", "authority", "reason", "rank", "window", "former_ids", "risk_signal"}
_PARTICULARS = ("kind", "date_of_birth", "dob", "birth_date", "address", "phone", "occupation", "nationality")


@dataclass
class AccountsFile:
    name: str
    sha256: str
    numbers: pd.Series  # by line
    facts: pd.DataFrame  # by line, a column for each property; "" where the file says nothing
    notes: list[str]
    bank_is_bic: bool


@dataclass
class Changes:
    """What an accounts file changes in the database."""

    facts: dict[str, dict[str, str]]  # by account id: all that the file says
    changed: list[str]  # the accounts that do not yet say the same
    before: dict[str, dict[str, Any]]  # by account id: the values that those properties have now
    in_ledger: int


def read_accounts(source: Input, encoding: str | None) -> AccountsFile:
    table = read_small_table(source, ["account"], encoding=encoding)
    name, frame, key = table.name, table.rows, find_column(table.rows, _ID_NAMES)
    if key is None:
        raise LoadError(
            f"{name} needs a column named account. Its columns are {', '.join(map(repr, frame.columns[:40]))}."
        )
    frame = frame[~frame[key].str.fullmatch(r"(?i)(grand )?totals?:?")]
    if len(blank := frame.index[frame[key] == ""]):
        raise LoadError(f"{name}, line {blank[0]}: the account is missing.")
    labels = [column for column in frame.columns if name_key(column) in _LABELS]
    columns: dict[str, str] = {}
    for column in frame.columns.difference([key, *labels], sort=False):
        if (frame[column] != "").any() and columns.setdefault(_property(column), column) != column:
            raise LoadError(
                f"{name}: the columns {columns[_property(column)]!r} and {column!r} have one name. Rename one."
            )
    others = frame.drop(columns=key)
    for attribute in ATTRIBUTES:
        usual = find_column(others, WORDS["accounts"].get(attribute, "").split() or attribute_names(attribute))
        if attribute not in columns and usual:
            columns[attribute] = usual
    if "bank" not in name_key(columns.get("country", "bank")):
        # Beside a customer's particulars, a country is theirs too.
        if "residence" not in columns and (columns.keys() & {"owner", "name"} or find_column(others, _PARTICULARS)):
            columns["residence"] = columns.pop("country")
        if of_bank := find_column(others, attribute_names("country")[:3]):
            columns["country"] = of_bank
    notes = [f"Left out, so that detection cannot read labels: {', '.join(labels)}."] if labels else []
    notes.append(f"Properties: {', '.join(columns) or 'none'}.")
    is_bic = names_bics(columns.get("bank", ""))
    facts = pd.DataFrame({own: frame[column] for own, column in columns.items()}, index=frame.index)
    if "country" in facts and "residence" not in facts:
        facts["residence"] = ""  # see `_keep_banks_country`
    accounts = AccountsFile(name, table.sha256, frame[key], facts, notes, is_bic)
    _check_repeats(accounts)
    return accounts


def find_changes(db: Database, accounts: AccountsFile, aliases: dict[str, str]) -> Changes:
    """Match the file with the ledger, whose ids may be plain numbers or numbers joined with their banks."""
    names = list(accounts.facts.columns)
    fetched = [*names, "bank"] if "country" in names and "bank" not in names else names
    rows = [
        {name: value for name, value in zip(names, row, strict=True) if value}
        for row in accounts.facts.to_numpy().tolist()
    ]
    candidates = []
    for number, row in zip(accounts.numbers.tolist(), rows, strict=True):
        plain, joined = identify(number), identify(number, row.get("bank"), accounts.bank_is_bic)
        row |= {"bank": joined.bank} if "bank" in row and joined.bank else {}
        candidates.append([aliases.get(account.id, account.id) for account in (joined, plain)])
    stored = dict(_stored(db, sorted({candidate for pair in candidates for candidate in pair}), fetched))
    by_number: dict[str, list[str]] = {}
    if any(not stored.keys() & pair for pair in candidates):
        for joined_id in db.read("loaders/accounts_with_banks")[0]["ids"]:
            by_number.setdefault(joined_id.partition("/")[2], []).append(joined_id)
    facts: dict[str, dict[str, str]] = {}
    for (joined_id, plain_id), row in zip(candidates, rows, strict=True):
        # A number that the ledger has at one bank only needs no bank in the file.
        sole = by_number.get(plain_id, []) if joined_id == plain_id else []
        unknown = sole[0] if len(sole) == 1 else joined_id if by_number else plain_id
        account = next((candidate for candidate in (joined_id, plain_id) if candidate in stored), unknown)
        facts[account] = _merged(facts.get(account, {}), row)
    stored |= _stored(db, [account for account in facts if account not in stored], fetched)
    for account, row in facts.items():
        _keep_banks_country(account, row, stored.get(account, {}), accounts.bank_is_bic)
    known = {account: stored[account] for account in facts if account in stored}
    changed = [
        account for account, row in facts.items() if account not in known or not row.items() <= known[account].items()
    ]
    return Changes(facts, changed, {account: values for account, values in known.items() if values}, len(known))


def _keep_banks_country(account: str, row: dict[str, str], stored: dict[str, Any], is_bic: bool) -> None:
    """Another country than the one that an IBAN or a BIC gives can only be the holder's."""
    if given := row.get("country"):
        from_bic = stored.get("country") if str(stored.get("bank"))[4:6] == stored.get("country") else None
        known = identify(account, row.get("bank"), is_bic).country or from_bic
        if known and known != given:
            row["country"] = known
            row.setdefault("residence", given)


def undo_record(changes: Changes, earlier: Import | None) -> str:
    """What `take_back` needs: the values from before the file was first loaded."""
    return earlier.before if earlier else json.dumps(changes.before, ensure_ascii=False)


def write_accounts(db: Database, number: int, changes: Changes, everything: bool) -> None:
    ids = list(changes.facts) if everything else changes.changed

    def write(part: list[str]) -> None:
        facts = [changes.facts[account] for account in part]
        db.write("loaders/set_account_properties", ids=part, facts=facts, number=number, pseudo=OBVIOUS_PSEUDO)

    list(side_by_side(write, (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))))


def take_back(db: Database, record: Import) -> None:
    before = json.loads(record.before)
    ids = db.read("loaders/accounts_of_import", number=record.id)[0]["ids"]
    for start in range(0, len(ids), BATCH):
        part = ids[start : start + BATCH]
        facts = [dict.fromkeys(record.properties) | before.get(account, {}) for account in part]
        db.write("loaders/restore_account_properties", ids=part, facts=facts, number=record.id)


def _stored(db: Database, ids: Sequence[str], names: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for start in range(0, len(ids), BATCH):
        [found] = db.read("loaders/account_properties", ids=ids[start : start + BATCH], names=names)
        for account, *values in found["accounts"]:
            yield account, {name: value for name, value in zip(names, values, strict=True) if value is not None}


def _merged(earlier: dict[str, str], row: dict[str, str]) -> dict[str, str]:
    """Two rows reach one account through its aliases, or its banks. Their order must not matter."""
    return earlier | {name: min(value, earlier.get(name, value)) for name, value in row.items()}


def _check_repeats(accounts: AccountsFile) -> None:
    rows = accounts.facts.assign(id=accounts.numbers).drop_duplicates()
    repeats = rows[rows.duplicated([name for name in ("id", "bank") if name in rows], keep=False)]
    if len(repeats):
        first = repeats[repeats["id"] == repeats["id"].iloc[0]]
        raise LoadError(
            f"{accounts.name}, lines {first.index[0]} and {first.index[1]}: "
            f"the account {first['id'].iloc[0]!r} is described twice, differently. Keep one."
        )


def _property(column: str) -> str:
    name = re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column)).strip("_").lower() or "column"
    return "risk_class" if name == "risk" else f"account_{name}" if name in _RESERVED else name
