"""The fields of a ledger, and the names that columns usually have. Within a field, earlier names are preferred."""

import tomllib
from importlib.resources import files
from itertools import product

WORDS: dict[str, dict[str, str]] = tomllib.loads((files(__package__) / "words.toml").read_text("utf-8"))
ATTRIBUTES = ("bank", "country", "residence", "name", "owner")
PARTS = ("", *(f"_{attribute}" for attribute in ATTRIBUTES))  # the endings of a party's fields
SIDES = ("sender", "receiver", "account", "counterparty")
TIME_FIELDS = ("timestamp", "date", "time")
MONEY_FIELDS = ("amount", "debit", "credit")

_SIDE_WORDS = {
    "sender": "sender from payer originator orig debtor dbtr source src origin ordering remitter sending payor debit"
    " absender auftraggeber",
    "receiver": "receiver to payee beneficiary bene creditor cdtr target dst dest destination recipient receiving"
    " credit benef empfanger",
    "account": "own our my customer client",
    "counterparty": "counterparty counter contra other partner cpty",
}
_NEVER_ALONE = ("debit", "credit", "other", "counter")
NEVER_A_NAME = ("source", "src", "origin", "target", "dst", "dest", "destination")
_ACCOUNT_WORDS = "accountid accountnumber accountno account acct acctno acctid acc iban id address wallet number konto"
_ATTRIBUTE_WORDS = {
    "bank": "bic bankbic swift bankcode bankid bank bankname institution agent sortcode routingnumber bsb ifsc blz",
    "country": "bankcountry countrybank banklocation country countrycode location",
    "residence": "residence countryresidence countryofresidence residencecountry",
    "name": "name accountname",
    "owner": "owner ownerid customer customerid",
}


def _joined(sides: str, words: str) -> list[str]:
    return [key for word, side in product(words.split(), sides.split()) for key in (side + word, word + side)]


def _names() -> dict[str, list[str]]:
    names = {field: keys.split() for field, keys in WORDS["names"].items()}
    for side, words in _SIDE_WORDS.items():
        alone = [] if side == "account" else [word for word in words.split() if word not in _NEVER_ALONE]
        names[side] = names.get(side, []) + _joined(words, _ACCOUNT_WORDS) + alone
        for attribute, attribute_words in _ATTRIBUTE_WORDS.items():
            names[f"{side}_{attribute}"] = _joined(words, attribute_words)
        # Beside "sender_account", a column "sender" holds the name.
        names[f"{side}_name"] += [word for word in alone if word not in NEVER_A_NAME]
    names["account"] = [key for key in names["account"] if key not in ("customerid", "clientid")]
    names["account_owner"] += ["customerid", "clientid", "owner", "userid"]
    names["account_name"] += ["accountname", "accountholder"]
    names["account_bank"] += ["accountbank"]
    names["sender_name"] += ["fromlabel"]
    names["receiver_name"] += ["tolabel"]
    return names


USUAL_NAMES = _names()
FIELDS = tuple(USUAL_NAMES)
# Columns of the small files that go with a ledger: accounts, aliases, rates, truth, labels, verdicts.
_KNOWN = {key for keys in USUAL_NAMES.values() for key in keys} | {
    *(key for words in _ATTRIBUTE_WORDS.values() for key in words.split()),
    *["alias", "rate", "scheme", "anomaly", "verdict", "alert", "riskclass"],
}


def is_known(key: str) -> bool:
    return key in _KNOWN


def attribute_names(attribute: str) -> list[str]:
    return _ATTRIBUTE_WORDS[attribute].split()
