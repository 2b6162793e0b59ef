"""One account is one node: addresses lose their capitals, fillers are no accounts, and a number finds its bank."""

import re
from dataclasses import replace
from pathlib import Path

from moneytrail.database import Database
from moneytrail.ledger.identifiers import (
    FILLER,
    MAY_BE_IBAN,
    NO_COUNTERPARTY,
    RESPELT_NUMBER,
    as_iban,
    identify,
    is_registered,
    plain_spelling,
)
from moneytrail.ledger.imports import save_import, stored_imports
from moneytrail.ledger.revisions import changing_ledger
from moneytrail.loaders.accounts import aliases
from moneytrail.loaders.accounts.spellings import find_spellings, store_spellings
from moneytrail.loaders.staging.stage import staging
from moneytrail.runtime.notices import Notices
from moneytrail.runtime.text import counted

_FILLER_ID = f"([^/]*/)?(?:{FILLER})"


def migrate(db: Database, folder: Path, notices: Notices) -> None:
    pattern = "|".join(f"(?:{one})" for one in (f"(.*[/:])?({RESPELT_NUMBER})", _FILLER_ID, MAY_BE_IBAN))
    accounts = db.read("migrations/account_spellings", pattern=pattern)[0]["accounts"]
    renamed = {id: new for id, *_ in accounts if (new := _respelt(id)) != id}
    fillers = [
        id for id, *_, is_described in accounts if re.fullmatch(FILLER, id.rpartition("/")[2]) and not is_described
    ]
    banks = [corrected for account in accounts if (corrected := _corrected_bank(*account))]
    for record in stored_imports(db):
        save_import(
            db,
            replace(record, aliases=list(map(_respelt, record.aliases)), accounts=list(map(_respelt, record.accounts))),
        )
    if renamed or fillers or banks:
        with changing_ledger(db):
            pairs = [list(pair) for pair in renamed.items()]
            db.auto("migrations/correct_banks", accounts=banks)
            db.auto("loaders/inherit_properties", pairs=pairs)
            db.auto("loaders/set_former_ids", changes=[[*pair, True] for pair in pairs])
            db.auto("migrations/respell_transfers", renamed=renamed, fillers=fillers, nobody=NO_COUNTERPARTY)
            db.auto("loaders/remove_unused_accounts")
    given = aliases.resolve(stored_imports(db))
    with staging(folder) as stage:
        spellings = find_spellings(
            stage, "SELECT '' AS id, '' AS bank WHERE false", db, aliases.named(stored_imports(db))
        )
    if spellings.now != spellings.before:
        with changing_ledger(db):
            store_spellings(db, given, spellings)
    if count := len(renamed) + len(fillers) + len(spellings.now):
        notices.note(
            f"{counted(count, 'account id')} were other spellings or fillers. `moneytrail run` analyses the joined "
            "ledger."
        )


def _respelt(id: str) -> str:
    return re.sub(f"(?<![^/:])({RESPELT_NUMBER})$", lambda number: plain_spelling(number[0]), id)


def _corrected_bank(id: str, bank: str | None, country: str | None, is_described: bool) -> list[str | None] | None:
    """An IBAN's bank was cut to 8 characters. Its country could come from a bank's name, or be the customer's."""
    if not as_iban(id):
        return None
    own = identify(id)
    new_bank = own.bank if bank and own.bank and own.bank[:8] == bank else bank
    is_from_bic = bank is not None and len(bank) == 8 and bank[4:6] == country
    is_code = bool(country and re.fullmatch("[A-Z]{2}", country))
    if is_code and country != own.country and (not is_registered(str(bank)) if is_from_bic else is_described):
        return [id, new_bank, own.country, None if is_from_bic else country]
    return [id, new_bank, country, None] if new_bank != bank else None
