"""What a case knows, under the names of goAML's elements. Names that a unit's schema lacks are passed over."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

from moneytrail.cases.holders import Holder, holders_of
from moneytrail.cases.narrative.facts import Facts
from moneytrail.cases.narrative.rows import Row
from moneytrail.customers.vocabulary import columns_of
from moneytrail.filing.filling import Coded, Part
from moneytrail.ledger.identifiers import identify
from moneytrail.model.accounts import Account
from moneytrail.model.money import exactly
from moneytrail.runtime.text import name_key

_BIC = re.compile(r"[A-Z]{6}[A-Z0-9]{2}([A-Z0-9]{3})?")
_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")
_STREET_AND_TOWN = re.compile(r"(?P<street>.+),\s*(?P<postcode>\d[\d -]{2,7}\d)\s+(?P<town>[^\d,]+)")


def report_of(facts: Facts, reason: str, marks: dict[int, list[str]], indicators: Sequence[str]) -> Part:
    """`marks` has, by row, the groups that the narrative cites it in."""
    settings, subjects = facts.settings, {id for subject in facts.subjects for id in subject.accounts}
    local = str(settings.goaml.get("currency_code_local") or facts.base_currency)
    holders = holders_of(facts.case.accounts.values(), facts.base_currency)

    def is_ours(account: Account) -> bool:
        return account.bank == settings.our_bank if account.bank and settings.our_bank else bool(account.owner)

    @cache
    def described(id: str) -> Part:
        account = facts.account(id)
        return _account(facts, account, holders.get(id, Holder()), is_ours(account), id in subjects)

    def side(row: Row, id: str, prefix: str, name: str) -> Part:
        values = {
            "role": Coded("sender" if id == row.sender else "receiver"),
            f"{prefix}funds_code": Coded(row.type, "funds_code"),
            f"{prefix}foreign_currency": _foreign(row) if row.currency != local == facts.base_currency else None,
            f"{prefix}is_suspected": id in subjects or None,
            f"{prefix}{name}": described(id),
            f"{prefix}country": facts.account(id).country
            or Coded(None, "own_country" if is_ours(facts.account(id)) else "other_country"),
        }
        return Part(values, described(id).label)

    def transaction(row: Row) -> Part:
        real = [id for id in dict.fromkeys((row.sender, row.receiver)) if not facts.account(id).pseudo]
        mine = {id: "_my_client" * is_ours(facts.account(id)) for id in real}
        if any(facts.account(id).pseudo for id in (row.sender, row.receiver)):
            # The ledger does not say who stood at the counter, and this form alone need not name both sides.
            parties = {"involved_parties": Part({"party": [side(row, id, "", f"account{mine[id]}") for id in real]})}
        else:
            ends = {"from": row.sender, "to": row.receiver}
            parties = {f"t_{way}{mine[id]}": side(row, id, f"{way}_", "account") for way, id in ends.items()}
        amount = f"{exactly(row.amount):f}" if row.currency in (local, "") else None
        values = {
            "transactionnumber": row.id,
            "internal_ref_number": " ".join([f"row {row.row}", *marks.get(row.row, ())]),
            "transaction_location": Coded(row.type),
            "transaction_description": row.reference or row.type or None,
            "date_transaction": row.timestamp,
            "transmode_code": Coded(row.type),
            "transmode_comment": Coded(row.type),
            "amount_local": amount or (f"{row.value:.2f}" if local == facts.base_currency else None),
            "comments": row.named or None,  # goAML has no party for these: nothing is known of them but a name
        }
        return Part(values | parties, f"row {row.row}")

    now = datetime.now(ZoneInfo(settings.timezone))
    report = {"entity_reference": facts.case.id, "submission_date": now, "report_date": now, "reason": reason}
    return Part(
        report
        | {
            "currency_code_local": local or None,
            "transaction": list(map(transaction, facts.whole.rows)),
            "report_indicators": Part({"indicator": list(indicators) or Coded(None, "indicators")}, "the report"),
        },
        "the report",
    )


def _foreign(row: Row) -> Part | None:
    if not row.currency or not row.amount:
        return None
    amounts = {"foreign_amount": f"{exactly(row.amount):f}", "foreign_exchange_rate": f"{row.value / row.amount:.8f}"}
    return Part({"foreign_currency_code": row.currency} | amounts, is_vital=True)


def _account(facts: Facts, account: Account, holder: Holder, is_ours: bool, is_subject: bool) -> Part:
    columns = {name_key(name): str(value) for name, value in account.details.items() if value not in (None, "")}
    for unmeant in ("comments", "accounttype"):  # the bank's own remarks, and a word that needs the unit's code
        columns.pop(unmeant, None)
    bank = account.bank or (facts.settings.our_bank if is_ours else None)
    label, kind = f"account {account.id}", Coded(holder.account_type, "account_type")
    values: dict[str, object] = {
        "institution_name": (is_ours and facts.settings.institution) or Coded(bank),
        "swift" if bank and _BIC.fullmatch(bank) else "institution_code": bank or Coded(None),
        "institution_country": account.country,
        "account": account.id.removeprefix(f"{bank}/"),
        "iban": account.id if _IBAN.fullmatch(account.id) and identify(account.id).country else None,
        "currency_code": columns.get("currency"),
        "account_name": holder.name or Coded(None),
        "client_number": account.owner if is_ours else None,
        "opened": holder.opening_date,
    } | dict.fromkeys(("personal_account_type", "account_type"), kind)
    held = {"addresses": _addresses(account, holder), "phones": _phones(holder)}
    if holder.kind == "firm":
        firm = {"name": holder.name, "business": holder.occupation, "incorporation_number": holder.id_number}
        values["t_entity"] = Part(firm | held, label, is_vital=is_subject, is_foreign=not is_ours)
    elif holder.kind == "person":
        person = _names(account, holder) | held
        person |= {name: getattr(holder, name) for name in ("id_number", "residence", "occupation")}
        told = Part(person | {"birthdate": holder.date_of_birth}, label, is_foreign=not is_ours)
        values["signatory"] = Part({"t_person": told, "role": Coded(None)}, is_vital=is_subject)
    return Part(values, label, columns, is_foreign=not is_ours)


def _column(account: Account, particular: str) -> str | None:
    return next((str(account.details[name]) for name in columns_of(particular, account.details)), None)


def _names(account: Account, holder: Holder) -> dict[str, object]:
    """As the accounts file parts them; or else the surname is what stands before a comma, or last."""
    last, comma, first = (holder.name or "").partition(",")
    if not comma:
        first, _, last = last.rpartition(" ")
    guessed = {"first_name": first.strip() or None, "last_name": last.strip() or None}
    return {part: _column(account, part) or name for part, name in guessed.items()}


def _addresses(account: Account, holder: Holder) -> Part | None:
    if not holder.address:
        return None
    found = _STREET_AND_TOWN.fullmatch(holder.address)
    parts = found.groupdict() if found else {"street": holder.address}
    town, postcode = (_column(account, name) or parts.get(name) for name in ("town", "postcode"))
    address = {"address_type": Coded(holder.kind), "address": parts["street"], "city": town, "zip": postcode}
    return Part({"address": Part(address | {"country_code": holder.residence}, is_vital=True)})


def _phones(holder: Holder) -> Part | None:
    kinds = {name: Coded(holder.kind, name) for name in ("tph_contact_type", "tph_communication_type")}
    numbers = holder.phone.split("; ") if holder.phone else []
    return Part({"phone": [Part(kinds | {"tph_number": number}) for number in numbers]}) if numbers else None
