"""SWIFT payments and statements, alone or many to a file, with or without their envelopes."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, pairwise
from typing import Any, NamedTuple

import mt940

from moneytrail.ledger.identifiers import as_iban, ibans_in
from moneytrail.loaders.errors import LoadError, NoLedgerError, quoted
from moneytrail.loaders.formats import messages
from moneytrail.loaders.formats.messages import Found, Misfits, Party, Payment, marks, miscounted, number
from moneytrail.loaders.sources.files import File, lines_of
from moneytrail.loaders.sources.table import Table

logging.getLogger("mt940").addHandler(logging.NullHandler())  # it logs what it then raises

_TAG = re.compile(r":(\d\d[A-Z]?|NS):")
# In an input message the first block names the sending bank, and in an output message the second does.
_ENVELOPE = re.compile(r"\{1:F01(\w{8})[^{}]*\}\s*\{2:(?:I(\d{3})(\w{8})|O(\d{3})\d{10}(\w{8}))")
_BIC = re.compile(r"[A-Z]{6}[A-Z0-9]{2}([A-Z0-9]{3})?")
_IBAN = r"[A-Z]{2}\d\d[A-Z0-9]{11,30}"
_EXPECTED = re.compile(r"^(\d{6,10})E(?=[CD])")  # a :61: line's mark EC or ED, which the library does not take
_RETURNED = re.compile(r"/(RETN|REJT|RTRN)/")
_RETURN_CODES = {"108", "109", "110", "111", "159", "160", "181", "183", "184"}  # German business transaction codes
_RETURN_WORDS = re.compile(r"STORNO|RETOURE|RUECK(LASTSCHRIFT|UEBERWEISUNG|BUCHUNG)")
_STATEMENTS = ("940", "942", "950")
_ORDERS, _COLLECTIONS = ("101", "104"), ("104", "107")
_MULTIPLE = ("101", "102", *_COLLECTIONS)
# The clearing systems of a party identifier, by their ISO 20022 codes.
_SYSTEMS = {"AT": "ATBLZ", "AU": "AUBSB", "BL": "DEBLZ", "CC": "CACPA", "CN": "CNAPS", "CP": "USPID", "ES": "ESNCC"}
_SYSTEMS |= {"FW": "USABA", "HK": "HKNCC", "IE": "IENCC", "IN": "INFSC", "IT": "ITNCC", "NZ": "NZNCC", "PL": "PLKNR"}
_SYSTEMS |= {"PT": "PTNCC", "RU": "RUCBC", "SC": "GBDSC", "SW": "CHBCC", "ZA": "ZANCC"}
Texts = dict[str, list[str]]  # by tag, a field's lines


class Field(NamedTuple):
    line: int
    tag: str
    lines: list[str]


@dataclass
class Message:
    envelope: str  # the text before its fields
    fields: list[Field] = field(default_factory=list)
    trailer: str = ""

    @property
    def route(self) -> tuple[str, str, str]:
        """Its type, and the banks that send and receive it, as far as the envelope says."""
        ours, kind_in, to, kind_out, origin = (_ENVELOPE.findall(self.envelope) or [("",) * 5])[-1]
        return (kind_in, ours, to) if kind_in else (kind_out, origin, ours)

    @property
    def kind(self) -> str:
        """Without an envelope, the fields show the type."""
        tags = {one.tag for one in self.fields}
        signs = (
            ("n92", {"11S", "11R"}),
            ("940", {"60F", "60M"}),
            ("942", {"34F", "90C", "90D"}),
            ("940", {"61"}),
            ("101", {"28D"}),
            ("104" if "30" in tags else "102", {"32B"}),
            ("202 or a confirmation", set() if "23B" in tags else {"21", "25", "58A", "58D"}),
        )
        return self.route[0] or next((kind for kind, own in signs if own & tags), "103")


def read(file: File) -> Table:
    kinds = (message.kind for message in _messages(file))
    if (first := next(kinds, None)) is None:
        raise NoLedgerError(f"{file.name} holds no SWIFT message.")
    kind = next((kind for kind in chain([first], kinds) if kind in ("103", *_MULTIPLE, *_STATEMENTS)), first)
    return messages.payments_table(file, f"MT{kind}", _payments)


def _payments(file: File, misfits: Misfits) -> Iterator[Found]:
    sent = set()
    for message in _messages(file):
        kind, identity = message.kind, hash((message.route, *(tuple(one.lines) for one in message.fields)))
        is_refused = re.search(r"\{451:1\}[^$]*$", message.envelope)
        if is_refused or (identity in sent and re.search(r"\{PD[EM]:", message.trailer)):
            yield message.fields[0].line, Party(), Party(), Payment(problem=messages.NOT_SENT)
        elif kind in _STATEMENTS:
            yield from _statement(file, message, misfits)
        elif kind == "103":
            yield _credit_transfer(message, message.fields[0].line, _texts(message.fields))
        elif kind in _MULTIPLE:
            yield from _transactions(message, misfits)
        else:
            yield message.fields[0].line, Party(), Party(), Payment(problem=messages.NO_PAYMENT)
        sent |= set() if is_refused else {identity}


def _messages(file: File) -> Iterator[Message]:
    message, between, inside = Message(""), "", False
    for place, whole in enumerate(lines_of(file), 1):
        before, brace, line = whole.rstrip("\r\n").strip("\x01\x03").rpartition("{4:")
        if brace or line.startswith(("-}", "{", "$")) or line.strip() in ("-", "-XXX"):
            between, inside = between + before, False
        last = message.fields[-1] if inside else Field(0, "", [""])
        if last.tag == "86" and re.search(r"\d\d$", last.lines[-1]) and re.match(r":[0-5]\d:[0-5]\d\b", line):
            last.lines[-1] += line  # a time of day, wrapped where it looks like a tag
        elif tag := _TAG.match(line):
            # A cancellation or a query may copy the original's fields.
            if tag[1] == "20" and not (inside and any(one.tag in ("11S", "11R") for one in message.fields)):
                if message.fields:
                    message.trailer = between.partition("{1:")[0]
                    yield message
                message, between = Message(between), ""
            if inside := tag[1] == "20" or bool(message.fields):
                message.fields.append(Field(place, tag[1], [line[tag.end() :]]))
        elif inside:
            last.lines.append(line)
        else:
            between = (between + line)[-4096:]
    if message.fields:
        message.trailer = between
        yield message


def _texts(fields: list[Field]) -> Texts:
    return {tag: [line.strip() for line in lines if line.strip()] for _, tag, lines in fields}


def _transactions(message: Message, misfits: Misfits) -> Iterator[Found]:
    """Each payment begins with field 21. What they share stands before the first, and their total after the last."""
    fields = message.fields
    starts = [place for place, one in enumerate(fields) if one.tag == "21"] or [0]
    amounts = [place for place in range(starts[-1], len(fields)) if fields[place].tag in ("32A", "32B")]
    end = amounts[1] if len(amounts) > 1 else len(fields)
    shared, settlement = _texts(fields[: starts[0]]), _texts(fields[end:])
    day = "".join(settlement.get("32A") or shared.get("30") or [])[:6]
    paid = []
    for start, stop in pairwise([*starts, end]):
        own = _texts(fields[start:stop])
        texts = {tag: lines for tag, lines in shared.items() if tag[:2] not in {name[:2] for name in own}} | own
        texts |= {"32A": [day, *own.get("32B", [])], "20": [*shared.get("20", []), *own.get("21", [])]}
        yield (found := _credit_transfer(message, fields[start].line, texts))
        paid.append(number(found[3].amount))
    stated = "".join(settlement.get("19") or settlement.get("32A") or settlement.get("32B") or [])
    if misfit := miscounted("", re.sub(r"^\d*[A-Z]{3}", "", stated), paid):
        misfits[fields[0].line] = misfit


def _credit_transfer(message: Message, line: int, text: Texts) -> Found:
    kind, (_, sending, receiving) = message.kind, message.route
    settled = re.fullmatch(r"(\d\d)(\d\d)(\d\d)([A-Za-z]{3})(.*)", "".join(text.get("32A", [])))
    problem = "" if settled else "no date, currency and amount in field 32A"
    if _RETURNED.match("".join(text.get("72", []))):
        problem = messages.REVERSAL
    year, month, day, currency, amount = settled.groups() if settled else ("",) * 5
    uetr = "".join(re.findall(r"\{121:([^{}]+)\}", message.envelope)[-1:]) if kind == "103" else ""
    own = " ".join(text["20"])
    payment = Payment(
        timestamp=f"{'20' if year < '80' else '19'}{year}-{month}-{day}" if settled else "",
        amount=amount.replace(",", ".").removesuffix("."),
        currency=currency,
        view=messages.ORDER if kind in _ORDERS else messages.WIRE,
        key=uetr or own,
        type=f"MT{kind}",
        reference=" ".join(text.get("70", [])),
        marks=marks(
            (messages.UETR, uetr),
            (messages.REFERENCE, own),
            (messages.BATCH, text["20"][0] if kind in _MULTIPLE else ""),
        ),
        problem=problem,
    )
    ordering = _customer(text, "50", "52", receiving if kind in _ORDERS else sending)
    other = _customer(text, "59", "57", receiving)
    return (line, other, ordering, payment) if kind in _COLLECTIONS else (line, ordering, other, payment)


def _customer(text: Texts, tag: str, bank_tag: str, default_bank: str) -> Party:
    """A customer and their bank. The bank's field is left out where it is the one that sends or gets the message."""
    # Options C and L name who gives the order for the customer.
    options = (
        (name[2:], list(lines)) for name, lines in text.items() if name[:2] == tag and name[2:] not in ("C", "L")
    )
    option, lines = next(options, ("", []))
    account = lines.pop(0).lstrip("/") if lines and lines[0].startswith("/") else ""
    name, residence, identifier = lines[0] if lines else "", "", ""
    if option == "F":  # a passport's or other number, and numbered lines: 1 is the name, and 3 the country and town
        identifier = name if re.match("[A-Z]{4}/", name) else ""
        name = " ".join(line[2:] for line in lines if line.startswith("1/"))
        residence = next((line[2:4] for line in lines if line.startswith("3/")), "")
    return Party(account, *_bank(text, bank_tag, default_bank), residence, name).or_name(identifier)


def _bank(text: Texts, tag: str, default: str) -> tuple[str, str, str]:
    """A BIC, or else a bank and its country. Option A has a BIC, D a name, and B only a branch's town."""
    option, lines = next(((name[2:], lines) for name, lines in text.items() if name[:2] == tag), ("", []))
    named = next((line for line in lines if not line.startswith("/")), "")
    if option == "A" and named:
        return named, "", ""
    if code := re.fullmatch(r"//([A-Z]{2}) ?(\w+)", "".join(lines[:1])):
        return "", *messages.clearing_bank(_SYSTEMS.get(code[1], ""), code[2])
    return ("", named or lines[0].lstrip("/"), "") if lines and option != "B" else (default, "", "")


def _statement(file: File, message: Message, misfits: Misfits) -> Iterator[Found]:
    fields, start = message.fields, message.fields[0].line
    # The library would merge a remark on the whole statement into its last line.
    end = next((place for place, one in enumerate(fields) if one.tag[:2] in ("62", "90")), None)
    if end is None and message.kind != "942":
        raise LoadError(f"{file.name}, line {start}: this statement has no closing balance. It may be cut short.")
    fields = fields[: None if end is None else end + 1]
    entries = [one for one in fields if one.tag == "61"]
    expected = {entry.line for entry in entries if _EXPECTED.match(entry.lines[0])}
    for entry in entries:
        entry.lines[0] = _EXPECTED.sub(r"\1", entry.lines[0])
        if len(entry.lines) > 1:  # the library takes references of any length only on a line that stands alone
            entry.lines[0] = re.sub(
                r"(,\d*[A-Z][A-Z0-9 ]{3}(?:(?!//).){0,16})(?:(?!//).)*(//.{0,23})?.*", r"\1\2", entry.lines[0], count=1
            )
            entry.lines[1:] = [" ".join(entry.lines[1:])]
        if not mt940.tags.Statement().re.match("\n".join(entry.lines).strip()):
            raise LoadError(f"{file.name}, line {entry.line}: this :61: line cannot be read: {quoted(entry.lines[0])}.")
    statement = mt940.models.Transactions(options=mt940.Options.all())
    try:
        statement.parse("\n".join(f":{tag}:" + "\n".join(lines) for _, tag, lines in fields))
    except (RuntimeError, ValueError, ArithmeticError, AssertionError, KeyError):
        raise LoadError(
            f"{file.name}, line {start}: a date, amount or balance of this statement is not valid."
        ) from None
    if len(entries) != len(statement):
        raise LoadError(f"{file.name}, line {start}: not every :61: line of this statement can be read.")
    _check_statement(message, [transaction.data for transaction in statement], misfits)
    bank, _, account = (statement.data.get("account_identification") or "").strip().rpartition("/")
    if re.fullmatch("[A-Z]{3}", account):  # its currency
        bank, _, account = bank.rpartition("/")
    currency = statement.currency or "".join(_texts(fields).get("34F", []))[:3]
    own = Party(account.removesuffix(currency).strip(), bank)
    for entry, transaction in zip(entries, statement, strict=True):
        yield _statement_line(entry.line, own, transaction.data, currency, entry.line in expected)


def _check_statement(message: Message, lines: list[dict[str, Any]], misfits: Misfits) -> None:
    """Hold its lines against its balances, or against the sums of debits and credits in fields 90D and 90C."""
    sides: dict[str, list[Decimal]] = {"D": [], "C": []}
    for data in lines:
        sides["D" if data["status"].upper() in ("D", "RC") else "C"].append(abs(data["amount"].amount))
    moved, balances = sum(sides["C"], Decimal()) - sum(sides["D"]), []
    for line, tag, (text, *_) in message.fields:
        if tag[:2] in ("60", "62") and (parts := re.match(r"([CD])\d{6}[A-Z]{3}([\d,]+)", text)):
            balances.append(number(parts[2]) * (-1 if parts[1] == "D" else 1))
        parts = re.match(r"(\d+)[A-Z]{3}([\d,]+)", text) if tag in ("90D", "90C") else None
        if parts and (misfit := miscounted(parts[1], parts[2], sides[tag[2]])):
            misfits[line] = misfit
    if len(balances) == 2 and (misfit := messages.unbalanced(balances[0], moved, balances[1])):
        misfits[message.fields[0].line] = misfit


def _statement_line(line: int, own: Party, data: dict[str, Any], currency: str, is_expected: bool) -> Found:
    mark, details = data["status"].upper(), (data.get("transaction_details") or "")
    returned = (
        mark.startswith("R")
        or data.get("id") == "NRTI"
        or data.get("transaction_code") in _RETURN_CODES
        or _RETURN_WORDS.search((data.get("posting_text") or "").upper())
        or _RETURNED.search(details)
    )
    payment = Payment(
        timestamp=re.sub("^20(?=[89])", "19", (data.get("entry_date") or data["date"]).isoformat()),
        amount=f"{abs(data['amount'].amount):f}",
        currency=data.get("currency") or currency,
        view=messages.DEBIT if mark.endswith("D") else messages.CREDIT,
        key=" ".join(filter(None, map(data.get, ("customer_reference", "bank_reference", "end_to_end_reference")))),
        type=data.get("posting_text") or data.get("id") or "",
        reference=data.get("purpose") or details.replace("\n", " "),
        marks=marks(
            *((messages.REFERENCE, data.get(name) or "") for name in ("bank_reference", "end_to_end_reference"))
        ),
        problem=messages.REVERSAL if returned else messages.NOT_BOOKED if is_expected else "",
    )
    other = _counterparty(data, details.replace("\n", ""), own.account)
    return (line, own, other, payment) if mark.endswith("D") else (line, other, own, payment)


def _counterparty(data: dict[str, Any], details: str, own: str) -> Party:
    """The standard has no place for the other party. These are the ones that banks use."""
    if "posting_text" in data:
        account = data.get("applicant_iban") or data.get("gvc_applicant_iban") or ""
        return Party(account, data.get("applicant_bin") or "", name=data.get("applicant_name") or "")
    if found := re.search(r"/CNTP/([^/]*)/([^/]*)/([^/]*)/", details):
        return Party(found[1], found[2], name=found[3])
    extra = (data.get("extra_details") or "").strip()
    labelled = re.search(rf"(?:/IBAN/|IBAN: ?)({_IBAN})", details) or re.match(rf"\s*({_IBAN})\s", f"{details} ")
    # Dutch statements begin with the account's number. Beside an IBAN, ten digits are as likely an invoice's.
    digits = re.match(r"\s*(?:(\d\d?\.\d\d\.\d\d\.\d{3})|GIRO +(\d{1,7})|(P?\d{9,10}))\s", f"{details} ")
    elsewhere = ibans_in(f"{details} {extra}", checked=True) - {own}
    if labelled:
        account = min(ibans_in(labelled[1]), default=labelled[1])  # the next line's first word may have been joined on
    elif re.fullmatch(rf"{_IBAN}|P?\d{{7,10}}", extra):
        account = extra
    elif digits and not (digits[3] and as_iban(own)):
        account = "".join(digits.groups("")).replace(".", "")
    else:
        account = elsewhere.pop() if len(elsewhere) == 1 else ""
    bic, name = re.search(rf"(?:/BIC/|BIC: ?)({_BIC.pattern})", details), re.search(r"/NAME/([^/]*)", details)
    return Party(account, bic[1] if bic else "", name=name[1] if name else "")
