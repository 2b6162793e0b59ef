"""Several ids of one account. A transfer remembers the id that its file gave, so a join can be taken back."""

from collections.abc import Iterable

import pandas as pd

from moneytrail.database import Database
from moneytrail.ledger.identifiers import OBVIOUS_PSEUDO, identify
from moneytrail.ledger.imports import Import
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.mapping.vocabulary import USUAL_NAMES
from moneytrail.loaders.options import Input
from moneytrail.loaders.sources.small_tables import find_column, read_table
from moneytrail.loaders.staging.lines import Lines
from moneytrail.loaders.staging.stage import Stage


def read_aliases(source: Input, encoding: str | None) -> pd.DataFrame:
    """The columns `alias` and `account` of a file, as ids."""
    frame = read_table(source, ["alias", "account"], encoding=encoding)
    alias = find_column(frame, ["alias", "aliasid", "old", "oldid", "oldaccount", "otherid"])
    account = find_column(
        frame, [*USUAL_NAMES["account"], "canonical", "canonicalid", "new", "newid", "newaccount", "id"]
    )
    if not (alias and account):
        raise LoadError(f"{frame.attrs['name']} needs the columns alias and account: another id, and the id to keep.")
    if len(blank := frame.index[(frame[alias] == "") | (frame[account] == "")]):
        raise LoadError(f"{frame.attrs['name']}, line {blank[0]}: both the alias and the account are needed.")
    return frame.assign(alias=frame[alias].map(_id), account=frame[account].map(_id))[["alias", "account"]]


def resolve(records: Iterable[Import], more: pd.DataFrame | None = None) -> dict[str, str]:
    """The account of each alias in these imports and in `more`, with chains followed to their end."""
    pairs = [
        pair for record in records for pair in zip(record.get("aliases", []), record.get("accounts", []), strict=True)
    ]
    direct: dict[str, str] = {}
    for alias, account in [*pairs, *([] if more is None else more.itertuples(index=False))]:
        if alias != account and direct.setdefault(alias, account) != account:
            raise LoadError(
                f"The alias {alias!r} is given to two accounts, {direct[alias]!r} and {account!r}. Keep one."
            )
    resolved: dict[str, str] = {}
    for alias in direct:
        account = alias
        chain: dict[str, None] = {}
        while account in direct and account not in resolved:
            if account in chain:
                raise LoadError(f"The aliases of {account!r} go round in a circle. One id must be the account itself.")
            chain[account], account = None, direct[account]
        resolved |= dict.fromkeys(chain, resolved.get(account, account))
    return resolved


def apply_to_lines(lines: Lines, aliases: dict[str, str]) -> None:
    lines.stage.create("aliases", "alias VARCHAR, account VARCHAR")
    if aliases:
        lines.stage.insert("aliases", {"alias": list(aliases), "account": list(aliases.values())})
        lines.add(["sender_as", "receiver_as"])
        for side in ("sender", "receiver"):
            lines.stage.run(f"UPDATE lines SET {side}_as = alias, {side} = account FROM aliases WHERE {side} = alias")


def rename_accounts(stage: Stage, table: str) -> None:
    """Let transfers that were read from the database follow the aliases of this load, which are not stored yet."""
    for side in ("sender", "receiver"):
        stage.run(f"UPDATE {table} SET {side} = account FROM aliases WHERE {side} = alias")


def move_transfers(db: Database, aliases: dict[str, str], touched: Iterable[str]) -> None:
    """Put the stored transfers of the `touched` accounts on the accounts that `aliases` now gives them."""
    db.auto("loaders/move_transfers", accounts=sorted(set(touched)), aliases=aliases, pseudo=OBVIOUS_PSEUDO)
    db.auto("loaders/remove_unused_accounts")


def _id(text: str) -> str:
    return identify(text).id
