"""The ids of accounts and transfers."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from statistics import mode
from typing import NamedTuple

from moneytrail.database import Database

NO_COUNTERPARTY = "(none):"  # with an account's id after it: that account's own stand-in for cash, fees and cards
OBVIOUS_PSEUDO = (
    r"(?i)\(none\):.*|([^/]*/)?((cash|atm|pos|card)([ _-]?(in|out|deposit|withdrawal|desk|payment|purchase)s?)?|cards"
    r"|((bank|account|monthly|service)[ _-])?(fee|charge)s?|interest"
    r"|kasse|bargeld|geldautomaa?t|kas|contant|caisse|esp[eè]ces|efectivo|cajero|cassa|contanti"
    r"|ban[ck]omat|kontant(er)?"
    r"|external|unknown|not[ _]?(provided|available)|#?n/a|none|null|nan|[-?]+|0x0{40})"
)
# What an export writes where it has no account or bank.
FILLER = (
    r"(?i:([a-z]{2})?(0[ .-]?){6,}|9{7,}|[x*]{3,}|\.+|non?ref|notavail|n\.a\.?|n\.?v\.?t\.?|k\. ?a\.?|unbekannt"
    r"|onbekend|inconnu|desconocido|not applicable|keine angabe|sans objet|non renseigné|sin datos|sconosciuto)"
)
# Ids whose capitals mean nothing: hexadecimal and Bech32 addresses, and e-mail addresses.
CASELESS = r"(?i:0x[0-9a-f]{40,64}|(bc|ltc)1[0-9a-z]{25,87}|[\w.+-]+@[\w-]+(\.[\w-]+)+)"
# An account number as a spreadsheet or pandas writes it: marked as text, or formatted as a figure.
AS_FIGURE = r"'\d+|[1-9]\d*\.0|[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|( \d{3})+|(['’]\d{3})+)"  # noqa: RUF001
# One with the digits that East Asian keyboards type.
FULL_WIDTH = "[ -~\uff01-\uff5e]*[\uff10-\uff19][ -~\uff01-\uff5e]*"
RESPELT_NUMBER = f"{CASELESS}|{AS_FIGURE}|{FULL_WIDTH}"  # what `plain_spelling` may change
MAY_BE_IBAN = r"(?i)(iban:? ?)?[a-z]{2} ?\d\d[a-z0-9 -]{11,44}"
RESPELT = f"(?:{MAY_BE_IBAN})|{RESPELT_NUMBER}|=.*"  # the numbers that may not be their own ids
GENERATED_SHAPE = r"t([0-9a-f]{5,8})-[0-9a-f]{15}(-\d+)?"
# The transfer's second, so that the index on time finds it; 15 digits of a hash, since with 16 an id would take a
# third more room in Neo4j; and its number among identical ones. Python and DuckDB format this alike.
_GENERATED_LAYOUT = "t{:x}-{:015x}{}"
GENERATED_ID = f"""format('{_GENERATED_LAYOUT}', epoch_us("at") // 1000000, (digest >> 4) | (1::UBIGINT << 59),
    if(occurrence > 1, (-occurrence)::VARCHAR, ''))"""  # SQL for the id of a staged line


class Account(NamedTuple):
    id: str
    bank: str | None
    country: str | None


def generated_id(second: int, digest: int, occurrence: int = 1) -> str:
    return _GENERATED_LAYOUT.format(second, digest, -occurrence if occurrence > 1 else "")


def second_of(transfer_id: str) -> int | None:
    """The epoch second in which a transfer with a generated id was made."""
    return int(parts[1], 16) if (parts := re.fullmatch(GENERATED_SHAPE, transfer_id)) else None


def identify(number: str, bank: str | None = None, bank_is_bic: bool = False) -> Account:
    """An account's id, and what its BIC and IBAN say of it.

    An IBAN stands alone, in capitals and without spaces. Any other number is joined with its bank, if it has one.
    """
    number = number[2:-1] if number.startswith('="') and number.endswith('"') else number
    number = plain_spelling(number)
    bank, country = _bank(_narrow(bank), bank_is_bic) if bank else (None, None)
    if iban := as_iban(number):
        return Account(iban, bank or _bank_of_iban(iban[:2], iban[4:16], len(iban)), country or iban[:2])
    if not bank or bank == number:
        return Account(number, bank, country)
    return Account(f"{bank.replace('%', '%25').replace('/', '%2F')}/{number}", bank, country)


def plain_spelling(number: str) -> str:
    number = _narrow(number)
    if re.fullmatch(AS_FIGURE, number):
        return re.sub(r"\D", "", number.removesuffix(".0"))
    return number.lower() if re.fullmatch(CASELESS, number) else number


def _narrow(text: str) -> str:
    return unicodedata.normalize("NFKC", text) if not text.isascii() and re.fullmatch(FULL_WIDTH, text) else text


def candidate_ids(text: str) -> list[str]:
    """The ids that a typed text may stand for, likeliest first. If none is an account's, ask `current_ids`."""
    typed, text = text, text.strip()
    bank, _, number = text.partition("/")
    joined = [identify(number, bank, is_bic).id for is_bic in (False, True)] if bank and number else []
    return list(
        dict.fromkeys([typed, text, identify(text).id, *joined, text.lower() if text[:2].lower() == "0x" else text])
    )


def current_ids(db: Database, ids: Iterable[str] | None = None) -> dict[str, str]:
    """The account that has each of these among its `former_ids`; by default all. It reads every account."""
    rows = db.read("ledger/former_ids", ids=None if ids is None else list(ids))
    return dict(rows[0]["pairs"])


def names_bics(column: str) -> bool:
    """Whether a column's name says that its banks are BICs."""
    return bool(re.search("bic|swift", column.lower()))


def as_iban(text: str, strict: bool = False) -> str | None:
    """The IBAN that `text` spells. Its check digits may be wrong, as they are in anonymised data."""
    if not re.fullmatch(MAY_BE_IBAN, text):
        return None
    iban = re.sub(r"^IBAN:?|[ -]", "", text.upper())
    shape = _national_shape(iban[:2])
    in_fours = not strict and re.fullmatch(r"(\w{4} ){3,}\w{1,4}", text)
    return iban if shape and (shape.fullmatch(iban[4:]) or in_fours) else None


def ibans_in(text: str, checked: bool = False) -> set[str]:
    """The IBANs in running text, each cut at its country's length. With `checked`, their check digits hold."""
    found = re.findall(r"(?=((?<![A-Za-z])[A-Za-z]{2}\d\d(?: ?[A-Za-z0-9]){11,30}))", text)
    cut = (
        next(filter(None, (as_iban(one[:end], strict=True) for end in range(15, len(one) + 1))), None) for one in found
    )
    return {iban for iban in cut if iban and (not checked or _checksum(iban) == 1)}


def _checksum(iban: str) -> int:
    """ISO 7064, MOD 97-10."""
    return int("".join(str(int(character, 36)) for character in iban[4:] + iban[:4])) % 97


@lru_cache(maxsize=1024)
def _national_shape(country: str) -> re.Pattern[str] | None:
    from schwifty import exceptions, registry

    try:
        return registry.get_iban_spec(country).regex
    except exceptions.InvalidCountryCode:
        return None


@lru_cache(maxsize=2**16)
def _bank_of_iban(country: str, start: str, length: int) -> str | None:
    """The bank's BIC where the national register has it, or else its national code."""
    from schwifty import IBAN

    iban = IBAN(f"{country}00{start}".ljust(length, "0"), allow_invalid=True)
    return _institution(str(bic)) if (bic := iban.bic) else f"{country}-{iban.bank_code}" if iban.bank_code else None


@lru_cache(maxsize=2**16)
def _bank(text: str, is_bic: bool) -> tuple[str | None, str | None]:
    """A bank's BIC and country. A name such as BARCLAYS has a BIC's shape, and must stay a name."""
    bic = text.upper().replace(" ", "") if is_bic else text
    if re.fullmatch(f"{FILLER}|(?i:notprovided)", text):
        return None, None
    if re.fullmatch(r"[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}([A-Z0-9]{3})?", bic):
        from schwifty import BIC

        if is_bic or bic.endswith("XXX") or is_registered(bic) or BIC(bic, allow_invalid=True).exists:
            return _institution(bic), bic[4:6]
    return text, None


def is_registered(bic: str) -> bool:
    from schwifty import BIC

    return any(BIC(code, allow_invalid=True).exists for code in (bic[:8], bic[:8] + "XXX"))


def _institution(bic: str) -> str:
    """A BIC without its branch, unless that is what tells its bank from others, as among Germany's savings banks."""
    return bic if bic[8:] not in ("", "XXX") and bic[:8] in _shared_bics() else bic[:8]


@cache
def _shared_bics() -> set[str]:
    """The BICs of 8 characters under which the national registers have many names, and no brand for half of them."""
    from schwifty import registry

    names = defaultdict(list)
    for bic, name in {bank.bic: bank.name for bank in registry.get_all_banks() if bank.bic}.items():
        names[bic[:8]].append(" ".join(name.casefold().split()[:2]))

    def has_brand(own: list[str]) -> bool:
        return any(
            2 * sum(name.startswith(brand) for name in own) >= len(own) for brand in (mode(own), min(own, key=len))
        )

    return {bic for bic, own in names.items() if len(set(own)) > 4 and not has_brand(own)}
