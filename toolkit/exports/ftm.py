"""FollowTheMoney entities, one a line, for Aleph and the `ftm` tools."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from moneytrail.ledger.identifiers import as_iban
from moneytrail.runtime.files import replacing

Entity = dict[str, Any]


def write_ftm(accounts: pd.DataFrame, transfers: Iterable[pd.DataFrame], path: Path) -> Path:
    # A Payment must have a payer and a beneficiary, so every account gets a holder. A shared name joins no two.
    holders = {
        account: _id("owner", owner) if isinstance(owner, str) else _id("holder", account)
        for account, owner in zip(accounts["id"], accounts["owner"], strict=True)
    }
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for entities in (_holders(accounts, holders), _accounts(accounts, holders), _payments(transfers, holders)):
            file.writelines(json.dumps(entity) + "\n" for entity in entities)
    return path


def _holders(accounts: pd.DataFrame, holders: dict[str, str]) -> Iterator[Entity]:
    names: dict[str, dict[str, None]] = {}
    for account, name in zip(
        accounts["id"], accounts["name"].fillna(accounts["owner"]).fillna(accounts["id"]), strict=True
    ):
        names.setdefault(holders[account], {})[name] = None
    for holder, known in names.items():
        yield {"id": holder, "schema": "LegalEntity", "properties": {"name": list(known)}}


def _accounts(accounts: pd.DataFrame, holders: dict[str, str]) -> Iterator[Entity]:
    for account, bank, country in accounts[["id", "bank", "country"]].itertuples(index=False, name=None):
        own = _id("account", account)
        facts = {"accountNumber": account, "iban": as_iban(account), "bankName": bank, "country": country}
        yield _entity(own, "BankAccount", name=account, **facts)
        yield _entity(_id("ownership", account), "Ownership", owner=holders[account], asset=own)


def _payments(transfers: Iterable[pd.DataFrame], holders: dict[str, str]) -> Iterator[Entity]:
    for table in transfers:
        for row in table.to_dict("records"):
            yield _entity(
                _id("transfer", row["id"]),
                "Payment",
                transactionNumber=row["id"],
                date=row["timestamp"].isoformat()[:19],  # in UTC
                amount=format(Decimal(str(row["amount"])), "f"),
                currency=row["currency"],
                purpose=row["reference"],
                summary=row["type"],
                payer=holders[row["sender"]],
                payerAccount=_id("account", row["sender"]),
                beneficiary=holders[row["receiver"]],
                beneficiaryAccount=_id("account", row["receiver"]),
            )


def _entity(id: str, schema: str, **properties: Any) -> Entity:
    known = {name: [value] for name, value in properties.items() if isinstance(value, str)}
    return {"id": id, "schema": schema, "properties": known}


def _id(kind: str, name: str) -> str:
    """The same in every export, so that a second one updates the first. An entity's id allows few characters."""
    return f"{kind}-{hashlib.sha256(name.encode()).hexdigest()[:32]}"
