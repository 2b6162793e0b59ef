"""The ids of accounts and transfers."""

import re
from functools import lru_cache
from typing import NamedTuple

NO_COUNTERPARTY = "(none):"  # with an account's id after it: that account's own stand-in for cash, fees and cards
OBVIOUS_PSEUDO = (
    r"(?i)\(none\):.*|([^/]*/)?((cash|atm|pos|card)([ _-]?(in|out|deposit|withdrawal|desk|payment|purchase)s?)?|cards"
    r"|((bank|account|monthly|service)[ _-])?(fee|charge)s?|interest"
    r"|external|unknown|not[ _]?(provided|available)|#?n/a|none|null|nan|[-?]+|0x0{40})"
)
MAY_BE_IBAN = r"(?i)(iban:? ?)?[a-z]{2} ?\d\d[a-z0-9 -]{11,44}"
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
    bank, country = _bank(bank, bank_is_bic) if bank else (None, None)
    if iban := as_iban(number):
        return Account(iban, bank or _bank_of_iban(iban[:2], iban[4:16], len(iban)), country or iban[:2])
    if not bank or bank == number:
        return Account(number, bank, country)
    return Account(f"{bank.replace('%', '%25').replace('/', '%2F')}/{number}", bank, country)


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
    return str(bic)[:8] if (bic := iban.bic) else f"{country}-{iban.bank_code}" if iban.bank_code else None


@lru_cache(maxsize=2**16)
def _bank(text: str, is_bic: bool) -> tuple[str, str | None]:
    """A BIC without its branch, and its country. A name such as BARCLAYS has a BIC's shape, and must stay a name."""
    bic = text.upper().replace(" ", "") if is_bic else text
    if re.fullmatch(r"[A-Z0-9]{4}[A-Z]{2}[A-Z0-9]{2}([A-Z0-9]{3})?", bic):
        from schwifty import BIC

        if (
            is_bic
            or bic.endswith("XXX")
            or any(BIC(code, allow_invalid=True).exists for code in (bic[:8], bic[:8] + "XXX"))
        ):
            return bic[:8], bic[4:6]
    return text, None
