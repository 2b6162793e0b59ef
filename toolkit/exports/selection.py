"""What is exported: the whole workspace, or one alert, case, community, customer or account."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from moneytrail.alerts.listing import as_table, read_alerts
from moneytrail.alerts.stored import evidence_of
from moneytrail.errors import ConflictError, InputError
from moneytrail.ledger.reading import read_ledger
from moneytrail.ledger.transfers import keys_of_accounts, transfer_table, transfers_at, transfers_named
from moneytrail.model.accounts import Account
from moneytrail.model.alerts import Alert
from moneytrail.model.cases import Case
from moneytrail.model.customers import Customer
from moneytrail.model.transfers import NAMED, Transfer, in_order, parties
from moneytrail.patterns.listing import payments
from moneytrail.patterns.records import Community
from moneytrail.runtime.arrays import Ints
from moneytrail.session import Session
from moneytrail.views.lookup import look_up

Target = Alert | Case | Community | Customer | Account
BATCH = 100_000
_ACCOUNT_COLUMNS = ["id", "name", "owner", "bank", "country", "pseudo"]
_TRANSFER_COLUMNS = ["id", "sender", "receiver", "timestamp", "amount", "currency", "type", "reference"]
_TRANSFER_COLUMNS += ["value", "risk", "payments", *NAMED]
_BOOKKEEPING = ["imports", "described_at"]


def target_named(session: Session, id: str) -> Target:
    if isinstance(named := look_up(session.db, str(id)), Transfer):
        raise InputError(f"{named.id} is one transfer. Name an alert, a case, a community, a customer or an account.")
    return named


@dataclass(frozen=True)
class Selection:
    session: Session
    target: Target | None  # None is the whole workspace

    def accounts(self) -> pd.DataFrame:
        """With every property that loading and analysis gave them, and their roles in an alert."""
        ids, _ = self._extent
        parts = [
            pd.DataFrame(self.session.db.read("exports/accounts", ids=ids[start : start + BATCH])[0]["accounts"])
            for start in range(0, len(ids) or 1, BATCH)
        ]
        table = pd.concat(parts, ignore_index=True)
        table = table.reindex(columns=[*_ACCOUNT_COLUMNS, *table.columns.difference(_ACCOUNT_COLUMNS + _BOOKKEEPING)])
        table = table.astype(dict.fromkeys(_ACCOUNT_COLUMNS[:-1], "str")).assign(pseudo=table.pseudo.eq(True))
        if isinstance(self.target, Alert):
            table["alert_role"] = table["id"].map(self.target.role_of)
        return table

    def transfers(self) -> Iterator[pd.DataFrame]:
        _, keys = self._extent
        with self.session.notices.step("Writing the transfers", total=len(keys)) as advance:
            for start in range(0, len(keys) or 1, BATCH):
                table = transfer_table(self.session.db, keys[start : start + BATCH])[_TRANSFER_COLUMNS]
                yield table.assign(currency=table.currency.mask(table.currency == "")).rename(
                    columns={"value": "base_amount"}
                )
                advance(len(table))

    def alerts(self) -> pd.DataFrame:
        """Of every status. For a target: the alert itself, a case's alerts, or those that name the target."""
        alerts = read_alerts(self.session.db)
        if target := self.target:
            ids = set(target.alerts if isinstance(target, Case) else [target.id])
            ids = set(target.accounts) if isinstance(target, Customer) else ids
            alerts = [one for one in alerts if ids.intersection([*one.names, *one.communities, *one.accounts])]
        return as_table(alerts)

    @cached_property
    def _extent(self) -> tuple[list[str], Ints]:
        """The ids of the accounts, and the keys of the transfers in time order."""
        db = self.session.db
        match target := self.target:
            case None:
                ledger = read_ledger(db, self.session.notices)
                return ledger.accounts.id.tolist(), ledger.key
            case Alert():
                [held] = evidence_of(db, [target])
                accounts, transfers = target.accounts, _whole(target, held, len(target.transfers))
            case Case():
                copies = {transfer.id: transfer.digest for transfer in target.selection()}
                held = [transfer for transfer in transfers_named(db, copies) if transfer.digest == copies[transfer.id]]
                accounts, transfers = [], _whole(target, held, len(copies))
            case Community():
                keys = [payment.key for payment in payments(db, target)]
                accounts, transfers = target.accounts, transfers_at(db, keys)
            case Customer():
                accounts, transfers = list(target.accounts), transfers_at(db, keys_of_accounts(db, target.accounts))
            case Account():
                accounts, transfers = [target.id], transfers_at(db, keys_of_accounts(db, [target.id]))
        return sorted(parties(transfers).union(accounts)), np.array([one.key for one in in_order(transfers)], np.int64)


def _whole(target: Target, held: list[Transfer], count: int) -> list[Transfer]:
    if gone := count - len(held):
        raise ConflictError(
            f"{gone:,} of the transfers of {target.id} are no longer in the ledger, so it cannot be exported. "
            f"`moneytrail show {target.id}` has what was recorded."
        )
    return held
