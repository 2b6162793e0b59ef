"""What is known to be bad, from a user's file: transfers, perhaps with schemes and typologies, or accounts."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from moneytrail.database import Database
from moneytrail.errors import InputError
from moneytrail.ledger import Ledger
from moneytrail.ledger.transfers import ids_at, keys_of_ids
from moneytrail.loaders.sources.small_tables import SmallTable, find_column, read_small_table
from moneytrail.loaders.sources.truth import is_pattern_table, read_pattern_truth
from moneytrail.runtime.arrays import Ints, Mask
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.text import counted
from moneytrail.session import Session
from moneytrail.shifts.evaluation import VERDICTS, read_verdicts

Source = str | os.PathLike[str] | pd.DataFrame
TRANSFER_NAMES = ("transaction_id", "transfer_id", "tx_id", "txn_id", "payment_id", "transaction", "transfer")
ACCOUNT_NAMES = ("account", "account_id", "account_number", "iban")
GROUPS = {"scheme": ("scheme", "scheme_id", "alert_id", "case"), "typology": ("typology", "laundering_type")}


@dataclass(frozen=True)
class Truth:
    transfers: pd.DataFrame | None  # row (in the ledger, ascending), scheme and typology; None if it names accounts
    accounts: Mask  # those named, or those at either end of the transfers named

    @classmethod
    def of_transfers(cls, ledger: Ledger, transfers: pd.DataFrame) -> "Truth":
        transfers = transfers.drop_duplicates("row").sort_values("row", ignore_index=True)
        return cls(transfers, accounts_of(ledger, transfers.row.to_numpy(int)))


def accounts_of(ledger: Ledger, rows: Ints) -> Mask:
    touched = np.zeros(len(ledger.accounts), bool)
    touched[ledger.sender[rows]] = touched[ledger.receiver[rows]] = True
    return np.asarray(touched & ~ledger.accounts.pseudo.to_numpy(bool))


def read_source(source: Source) -> SmallTable:
    """A table, a file, or a folder of like files such as the workspace's `labels`."""
    if isinstance(source, pd.DataFrame):
        return SmallTable("a table", "", True, source.astype("str").fillna("").rename(columns=str))
    expected = (*TRANSFER_NAMES, *ACCOUNT_NAMES, "id", "node", *VERDICTS)
    if not Path(source).is_dir():
        return read_small_table(Path(source), expected)
    if not (parts := [read_small_table(file, expected).rows for file in sorted(Path(source).glob("*.csv"))]):
        raise InputError(f"{source} holds no CSV file of labels.")
    return SmallTable(str(source), "", True, pd.concat(parts, ignore_index=True).fillna(""))


def is_about_shifts(source: Source) -> bool:
    """Whether it holds verdicts on the list of shifts, and not the truth for the queue."""
    table = read_source(source).rows
    return bool(find_column(table, ["node", "period", "verdict"]) and not find_column(table, TRANSFER_NAMES))


def name_of(source: Source | None, otherwise: str = "") -> str:
    if source is None:
        return otherwise
    return "a table" if isinstance(source, pd.DataFrame) else str(source)


def read_truth(session: Session, ledger: Ledger, source: Source) -> Truth:
    db, settings, notices = session.db, session.settings, session.notices
    given = read_source(source)
    table = given.rows
    if is_pattern_table(table) and not isinstance(source, pd.DataFrame):
        table = read_pattern_truth(db, Path(source), settings.timezone).astype("str").fillna("")
    if len(table.columns) == 1 and given.has_header and _is_id(db, ledger, first := table.columns[0]):
        table = pd.DataFrame({"id": [first, *table[first]]})  # a bare list, whose first line looked like a heading
    column, of_transfers = _id_column(db, ledger, table, given.has_header)
    groups = {name: find_column(table, names) for name, names in GROUPS.items()}
    if len(table):  # a column of verdicts, if there is one, says which rows are bad
        judged = table.drop(columns=[name for name in (*groups.values(), find_column(table, ["period"])) if name])
        verdicts = read_verdicts(judged, column, settings, given.has_header)
        for note in verdicts.notes:
            notices.note(note)
        table = table[table[column].isin({name for (name, _), bad in verdicts.relevant.items() if bad})]
    names = table[column].unique().tolist()
    if not of_transfers:
        named = ledger.accounts.id.isin(names).to_numpy(bool)
        _tell_unknown(notices, names, set(ledger.accounts.id[named]), "account", ledger.accounts.id.head(1).tolist())
        return Truth(None, named & ~ledger.accounts.pseudo.to_numpy(bool))
    keys = keys_of_ids(db, names)
    _tell_unknown(notices, names, set(keys), "transfer", list(ids_at(db, ledger.key[:1])))
    table = table[table[column].isin(keys)]
    found = pd.DataFrame({name: table[own] if own else "" for name, own in groups.items()}, table.index)
    return Truth.of_transfers(ledger, found.assign(row=ledger.rows_of([keys[name] for name in table[column]])))


def _is_id(db: Database, ledger: Ledger, name: str) -> bool:
    return bool(ledger.accounts.id.eq(name).any() or keys_of_ids(db, [name]))


def _id_column(db: Database, ledger: Ledger, table: pd.DataFrame, has_header: bool) -> tuple[str, bool]:
    """The column of ids, and whether they are transfers'."""
    for names in (TRANSFER_NAMES, ACCOUNT_NAMES):
        if column := find_column(table, names):
            return column, names is TRANSFER_NAMES
    bare = len(table.columns) == 1 or not has_header
    if not (column := find_column(table, ["id"]) or (table.columns[0] if bare else None)):
        found = ", ".join(table.columns)
        raise InputError(f"The labels need a column named transaction_id or account. They have: {found}.")
    accounts = ledger.accounts.id.isin(table[column]).any()
    if accounts and keys_of_ids(db, table[column].tolist()):
        raise InputError("These ids fit both transfers and accounts. Head their column transaction_id or account.")
    return column, not accounts


def _tell_unknown(notices: Notices, names: list[str], found: set[str], noun: str, example: list[str]) -> None:
    unknown = [name for name in names if name not in found]
    if unknown and not found:
        raise InputError(
            f"The ledger holds no {noun} that the labels name. They have ids such as {unknown[0]!r}, "
            f"and the ledger such as {''.join(example)!r}."
        )
    if unknown:
        notices.note(
            f"Left out, as the ledger lacks them: {counted(len(unknown), f'labelled {noun}')}, such as {unknown[0]!r}."
        )
