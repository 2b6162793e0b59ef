"""Several ids of one account. A transfer remembers the id that its file gave, so a join can be taken back."""

from collections.abc import Iterable
from dataclasses import dataclass

from moneytrail.database import Database
from moneytrail.ledger.identifiers import OBVIOUS_PSEUDO, identify
from moneytrail.ledger.imports import Import
from moneytrail.loaders.errors import LoadError
from moneytrail.loaders.mapping.vocabulary import USUAL_NAMES
from moneytrail.loaders.options import Input
from moneytrail.loaders.sources.small_tables import find_column, read_small_table
from moneytrail.loaders.staging.lines import Lines
from moneytrail.loaders.staging.stage import Stage


@dataclass(frozen=True)
class AliasFile:
    name: str
    sha256: str
    aliases: list[str]
    accounts: list[str]  # the id to keep for each alias


def read_aliases(source: Input, encoding: str | None) -> AliasFile:
    table = read_small_table(source, ["alias", "account"], encoding=encoding)
    frame = table.rows
    alias = find_column(frame, ["alias", "aliasid", "old", "oldid", "oldaccount", "otherid"])
    account = find_column(
        frame, [*USUAL_NAMES["account"], "canonical", "canonicalid", "new", "newid", "newaccount", "id"]
    )
    if not (alias and account):
        raise LoadError(f"{table.name} needs the columns alias and account: another id, and the id to keep.")
    if len(blank := frame.index[(frame[alias] == "") | (frame[account] == "")]):
        raise LoadError(f"{table.name}, line {blank[0]}: both the alias and the account are needed.")
    return AliasFile(table.name, table.sha256, list(map(_id, frame[alias])), list(map(_id, frame[account])))


def resolve(records: Iterable[Import], more: AliasFile | None = None) -> dict[str, str]:
    """The account of each alias in these imports and in `more`, with chains followed to their end."""
    files: list[Import | AliasFile] = [*records, *([more] if more else [])]
    direct: dict[str, str] = {}
    for alias, account in (pair for file in files for pair in zip(file.aliases, file.accounts, strict=True)):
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


def named(records: Iterable[Import], more: AliasFile | None = None) -> set[str]:
    """The ids that are given as aliases, also of themselves."""
    return {alias for record in records for alias in record.aliases}.union(more.aliases if more else ())


def apply_to_lines(lines: Lines, aliases: dict[str, str]) -> None:
    lines.stage.create("aliases")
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
    # Seeking an id that is absent locks it, and the query's own batches would wait for ever to create it.
    [found] = db.read("loaders/account_properties", ids=sorted(set(touched)), names=[])
    db.auto(
        "loaders/move_transfers", accounts=[id for [id] in found["accounts"]], aliases=aliases, pseudo=OBVIOUS_PSEUDO
    )
    db.auto("loaders/remove_unused_accounts")


def _id(text: str) -> str:
    return identify(text).id
