"""SWIFT MT103 payments and MT940 statements, alone or many to a file, with or without their envelopes."""

import logging
import re
from collections.abc import Iterator
from typing import Any

import mt940

from moneytrail.loaders.errors import LoadError, NoLedgerError
from moneytrail.loaders.formats import messages
from moneytrail.loaders.formats.messages import Found, Party, Payment, payments_table
from moneytrail.loaders.formats.text import lines_of
from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.table import Table

logging.getLogger("mt940").addHandler(logging.NullHandler())  # it logs what it then raises

_TAG = re.compile(r":(\d\d[A-Z]?|NS):")
# In an input message the first block names the sending bank, and in an output message the second does.
_ENVELOPE = re.compile(r"\{1:F01(\w{8})[^{}]*\}\s*\{2:(?:I(\d{3})(\w{8})|O(\d{3})\d{10}(\w{8}))")
_BIC = re.compile(r"[A-Z]{6}[A-Z0-9]{2}([A-Z0-9]{3})?")
_IBAN = r"[A-Z]{2}\d\d[A-Z0-9]{11,30}"
_RETURNED = re.compile(r"/(RETN|REJT|RTRN)/")
_RETURN_CODES = {"108", "109", "159", "181", "184"}  # German business transaction codes
_RETURN_WORDS = re.compile(r"STORNO|RETOURE|RUECK(LASTSCHRIFT|UEBERWEISUNG|BUCHUNG)")
Field = tuple[int, str, list[str]]  # line, tag, the lines of its text


def read(file: File) -> Table:
    first = next(_messages(file), None)
    if first is None:
        raise NoLedgerError(f"{file.name} holds no MT103 or MT940 message.")
    return payments_table(file, "MT940" if _is_statement(first[1]) else "MT103", lambda: _payments(file))


def _payments(file: File) -> Iterator[Found]:
    for envelope, fields in _messages(file):
        yield from _statement(file, fields) if _is_statement(fields) else [_credit_transfer(envelope, fields)]


def _messages(file: File) -> Iterator[tuple[str, list[Field]]]:
    """Each message's fields, and the text that stood between it and the one before."""
    envelope, between, inside = "", "", False
    fields: list[Field] = []
    for number, whole in enumerate(lines_of(file), 1):
        before, brace, line = whole.rstrip("\r\n").strip("\x01\x03").rpartition("{4:")
        if brace or line.startswith(("-}", "{", "$")) or line.strip() in ("-", "-XXX"):
            between, inside = between + before, False
        if tag := _TAG.match(line):
            if tag[1] == "20":
                if fields:
                    yield envelope, fields
                envelope, between, fields = between, "", []
            if inside := tag[1] == "20" or bool(fields):
                fields.append((number, tag[1], [line[tag.end() :]]))
        elif inside:
            fields[-1][2].append(line)
        else:
            between = (between + line)[-4096:]
    if fields:
        yield envelope, fields


def _is_statement(fields: list[Field]) -> bool:
    return any(tag in ("25", "25P", "60F", "60M", "61") for _, tag, _ in fields)


def _credit_transfer(envelope: str, fields: list[Field]) -> Found:
    text = {tag: [line.strip() for line in lines if line.strip()] for _, tag, lines in fields}
    ours, kind_in, to, kind_out, origin = (_ENVELOPE.findall(envelope) or [("",) * 5])[-1]
    sending, receiving = (ours, to) if kind_in else (origin, ours)
    settled = re.fullmatch(r"(\d\d)(\d\d)(\d\d)([A-Za-z]{3})(.*)", "".join(text.get("32A", [])))
    problem = "" if settled else "no date, currency and amount in field 32A"
    if (kind_in or kind_out or "103") != "103":
        problem = messages.NO_PAYMENT
    elif _RETURNED.match("".join(text.get("72", []))):
        problem = messages.REVERSAL
    year, month, day, currency, amount = settled.groups() if settled else ("",) * 5
    uetr = re.findall(r"\{121:([^{}]+)\}", envelope)
    payment = Payment(
        timestamp=f"{'20' if year < '80' else '19'}{year}-{month}-{day}" if settled else "",
        amount=amount.replace(",", ".").removesuffix("."),
        currency=currency,
        view=messages.WIRE,
        key=uetr[-1] if uetr else " ".join(text["20"]),
        type="MT103",
        reference=" ".join(text.get("70", [])),
        problem=problem,
    )
    return fields[0][0], _customer(text, "50", "52", sending), _customer(text, "59", "57", receiving), payment


def _customer(text: dict[str, list[str]], tag: str, bank_tag: str, default_bank: str) -> Party:
    """A customer and their bank. The bank's field is left out where it is the one that sends or gets the message."""
    option, lines = next(((name[2:], list(lines)) for name, lines in text.items() if name[:2] == tag), ("", []))
    account = lines.pop(0).lstrip("/") if lines and lines[0].startswith("/") else ""
    name, residence = lines[0] if lines else "", ""
    if option == "F":  # numbered lines: 1 is the name, and 3 the country and town
        name = " ".join(line[2:] for line in lines if line.startswith("1/"))
        residence = next((line[2:4] for line in lines if line.startswith("3/")), "")
    bank = next((lines for name, lines in text.items() if name[:2] == bank_tag), [])
    bank_name = next((line for line in bank if not line.startswith("/")), bank[0].lstrip("/") if bank else default_bank)
    return Party(account, bank_name, "", residence, name).or_name()


def _statement(file: File, fields: list[Field]) -> Iterator[Found]:
    statement = mt940.models.Transactions(options=mt940.Options.all())
    # The library would merge a remark on the whole statement into its last line.
    closing = next((place for place, (_, tag, _) in enumerate(fields) if tag.startswith("62")), None)
    if closing is None:
        raise LoadError(
            f"{file.name}, line {fields[0][0]}: this statement has no closing balance. It may be cut short."
        )
    try:
        statement.parse("\n".join(f":{tag}:" + "\n".join(lines) for _, tag, lines in fields[: closing + 1]))
    except (RuntimeError, ValueError, ArithmeticError, AssertionError, KeyError) as error:
        raise LoadError(
            f"{file.name}, line {fields[0][0]}: this statement is not valid MT940: {str(error)[:200]}"
        ) from None
    lines = [line for line, tag, _ in fields if tag == "61"]
    if len(lines) != len(statement):
        raise LoadError(f"{file.name}, line {fields[0][0]}: not every :61: line of this statement can be read.")
    bank, _, number = (statement.data.get("account_identification") or "").strip().rpartition("/")
    if re.fullmatch("[A-Z]{3}", number):  # the account's currency
        bank, _, number = bank.rpartition("/")
    own = Party(number.removesuffix(statement.currency or "").strip(), bank)
    for line, transaction in zip(lines, statement, strict=True):
        yield _statement_line(line, own, transaction.data)


def _statement_line(line: int, own: Party, data: dict[str, Any]) -> Found:
    mark, details = data["status"].upper(), (data.get("transaction_details") or "")
    returned = (
        mark.startswith("R")
        or data.get("id") == "NRTI"
        or data.get("transaction_code") in _RETURN_CODES
        or _RETURN_WORDS.search((data.get("posting_text") or "").upper())
        or _RETURNED.search(details)
    )
    payment = Payment(
        timestamp=(data.get("entry_date") or data["date"]).isoformat(),
        amount=f"{abs(data['amount'].amount):f}",
        currency=data.get("currency") or "",
        view=messages.DEBIT if mark.endswith("D") else messages.CREDIT,
        key=" ".join(filter(None, map(data.get, ("customer_reference", "bank_reference", "end_to_end_reference")))),
        type=data.get("posting_text") or data.get("id") or "",
        reference=data.get("purpose") or details.replace("\n", " "),
        problem=messages.REVERSAL if returned else "",
    )
    other = _counterparty(data, details.replace("\n", ""))
    return (line, own, other, payment) if mark.endswith("D") else (line, other, own, payment)


def _counterparty(data: dict[str, Any], details: str) -> Party:
    """The standard has no place for the other party. These are the ones that German and Dutch banks use."""
    if "posting_text" in data:
        account = data.get("applicant_iban") or data.get("gvc_applicant_iban") or ""
        return Party(account, data.get("applicant_bin") or "", name=data.get("applicant_name") or "")
    if found := re.search(r"/CNTP/([^/]*)/([^/]*)/([^/]*)/", details):
        return Party(found[1], found[2], name=found[3])
    account = (
        re.search(rf"(?:/IBAN/|IBAN: ?)({_IBAN})", details)
        or re.fullmatch(rf"({_IBAN}|P?\d{{7,10}})\s*", data.get("extra_details") or "")
        or re.match(rf"({_IBAN}|\d{{9,10}})\s", details)
    )
    bic, name = re.search(rf"(?:/BIC/|BIC: ?)({_BIC.pattern})", details), re.search(r"/NAME/([^/]*)", details)
    return Party(account[1] if account else "", bic[1] if bic else "", name=name[1] if name else "")
