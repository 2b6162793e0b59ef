"""One account that files spell in several ways: without its bank, with less of its bank's code, or in another case.

Such an id is an alias that the ledger implies. It holds while only one bank has the number, so it is worked out anew
from all ids at each load, and the order of loading does not matter.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from moneytrail.database import Database
from moneytrail.errors import Advised
from moneytrail.ledger.identifiers import NO_COUNTERPARTY, OBVIOUS_PSEUDO, current_ids
from moneytrail.loaders.accounts import aliases
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.text import counted


@dataclass(frozen=True)
class Spellings:
    """By the id that a file gave, the account."""

    now: dict[str, str] = field(default_factory=dict)
    before: dict[str, str] = field(default_factory=dict)  # as stored

    @property
    def notes(self) -> list[str]:
        joined, parted = sorted(self.now.items() - self.before.items()), sorted(self.before.keys() - self.now.keys())
        notes: list[str] = []
        if joined:
            took = f"Took {counted(len(joined), 'id')} for an account that only one bank has"
            advice = "To keep one apart, give it as its own alias with --aliases."
            notes.append(Advised(f"{took}, such as {joined[0][0]} for {joined[0][1]}.", advice))
        if parted:
            warning = f"Warning: {counted(len(parted), 'id')} without a bank, such as {parted[0]}, can no longer be"
            notes.append(Advised(f"{warning} placed at one bank, and stand apart.", "Join them with --aliases."))
        return notes


def implied_aliases(banks: Collection[str], number: str) -> dict[str, str]:
    """Among the ids of one number, each that can mean only one other. The empty bank is the number alone."""

    def is_within(vague: str, exact: str) -> bool:
        is_branch = len(vague) == 8 and len(exact) == 11 and exact.startswith(vague)
        return vague in ("", exact) or is_branch or exact.partition("-")[2] == vague  # or lacks its clearing system

    spelling = {bank.upper(): bank for bank in sorted(banks, reverse=True)}
    exact = [bank for bank in spelling if not any(is_within(bank, other) for other in spelling if other != bank)]
    found = {}
    for bank in banks:
        if len(meant := [spelling[one] for one in exact if is_within(bank.upper(), one)]) == 1 and meant != [bank]:
            found[f"{bank}/{number}" if bank else number] = f"{meant[0]}/{number}"
    return found


def find_spellings(stage: Stage, mentioned: str, db: Database | None, settled: Collection[str]) -> Spellings:
    """`mentioned` is SQL for a load's `id`s and their `bank`s. The ids in `settled` have an alias of the user's."""
    stage.run(f"""CREATE OR REPLACE TABLE spellings AS
        SELECT DISTINCT id, bank NOT NULL AND contains(id, '/') AS has_bank FROM ({mentioned})""")
    before, number = stored_spellings(db) if db else {}, "if(has_bank, id[instr(id, '/') + 1:], id)"
    if db:
        former = [id != account.partition("/")[2] for id, account in before.items()]
        stage.insert("spellings", {"id": list(before), "has_bank": former})
        numbers = f"SELECT DISTINCT {number} FROM spellings"
        [stored] = db.read("loaders/accounts_sharing_numbers", numbers=stage.values(numbers))
        [plain] = db.read("loaders/account_properties", ids=stage.values(f"{numbers} WHERE has_bank"), names=[])
        for ids, has_bank in (stored["banked"], True), ([*stored["bare"], *(id for [id] in plain["accounts"])], False):
            stage.insert("spellings", {"id": ids, "has_bank": [has_bank] * len(ids)})
    shared = stage.rows(
        f"""SELECT list(DISTINCT if(has_bank, split_part(id, '/', 1), '')) AS banks, {number} AS number
        FROM spellings WHERE id NOT IN (SELECT unnest($settled::VARCHAR[])) GROUP BY number HAVING len(banks) > 1""",
        settled=list(settled),
    )
    # Names and stand-ins are no numbers: two banks' SMITH are two people.
    numbered = (one for one in shared if re.search(r"\d", one[1]) and not re.fullmatch(OBVIOUS_PSEUDO, one[1]))
    return Spellings({id: account for one in numbered for id, account in implied_aliases(*one).items()}, before)


def stored_spellings(db: Database) -> dict[str, str]:
    """Other former ids are left from upgrades, and no file gives them any more."""
    pairs = current_ids(db).items()
    return {id: account for id, account in pairs if account.partition("/")[2] in (id, id.partition("/")[2] or None)}


def with_spellings(given: dict[str, str], spellings: dict[str, str]) -> dict[str, str]:
    """The user's aliases and the implied ones together. An account's stand-in for cash and fees follows it."""
    stand_ins = {NO_COUNTERPARTY + id: NO_COUNTERPARTY + account for id, account in spellings.items()}
    return spellings | stand_ins | {alias: spellings.get(account, account) for alias, account in given.items()}


def store_spellings(db: Database, given: dict[str, str], spellings: Spellings) -> None:
    """Move the stored transfers to where their ids now lead. It can be repeated after a kill."""
    changed = {id for id, _ in spellings.now.items() ^ spellings.before.items()}
    if not changed:
        return
    joined = [[id, spellings.now[id]] for id in changed if id in spellings.now]
    parted = [[id, spellings.before[id]] for id in changed if id in spellings.before]
    db.auto("loaders/inherit_properties", pairs=joined)
    touched: Iterable[str] = {*changed, *(account for _, account in parted)}
    aliases.move_transfers(
        db, with_spellings(given, spellings.now), [*touched, *(NO_COUNTERPARTY + id for id in touched)]
    )
    db.auto(
        "loaders/set_former_ids", changes=[*([*pair, False] for pair in parted), *([*pair, True] for pair in joined)]
    )
