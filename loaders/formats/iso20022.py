"""ISO 20022 payments and statements. Elements are matched by their local names, so any version reads."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from lxml import etree

from moneytrail.loaders.errors import DEEPEST_NESTING, LoadError, NoLedgerError, past_limit, too_deep
from moneytrail.loaders.formats import messages
from moneytrail.loaders.formats.messages import Found, Misfits, Party, Payment, marks, miscounted, number
from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.table import Table

_KINDS = {
    "FIToFICstmrCdtTrf": "pacs.008",
    "FIToFICstmrDrctDbt": "pacs.003",
    "CstmrCdtTrfInitn": "pain.001",
    "CstmrDrctDbtInitn": "pain.008",
    "BkToCstmrAcctRpt": "camt.052",
    "BkToCstmrStmt": "camt.053",
    "BkToCstmrDbtCdtNtfctn": "camt.054",
    "PmtRtr": "pacs.004",
    "FIToFIPmtRvsl": "pacs.007",
    "FICdtTrf": "pacs.009",
    "FinInstnCdtTrf": "pacs.009",
    # The first versions name their root after themselves.
    "pacs.008.001.01": "pacs.008",
    "pain.001.001.02": "pain.001",
    "pain.008.001.01": "pain.008",
    "BkToCstmrAcctRptV01": "camt.052",
    "BkToCstmrStmtV01": "camt.053",
    "BkToCstmrDbtCdtNtfctnV01": "camt.054",
}
_PAYMENTS = dict.fromkeys(("pacs.008", "pain.001"), "CdtTrfTxInf")
_PAYMENTS |= dict.fromkeys(("pacs.003", "pain.008"), "DrctDbtTxInf")
_ROWS = {*_PAYMENTS.values(), "Ntry", "TxInf"}
_STATEMENTS = ("Stmt", "Rpt", "Ntfctn")
# Bank transaction sub-families.
_RETURN_CODES = {"RRTN", "XRTN", "ARET", "AREV", "UPDD", "PRDD", "RCDD", "RPCR", "UPCT", "UPCQ", "CQRV"}
_AT_ONCE = "1999-01-01"  # as an order's date, at German banks
_DETAIL_AMOUNTS = ("Amt", "AmtDtls/TxAmt/Amt", "AmtDtls/CntrValAmt/Amt", "AmtDtls/InstdAmt/Amt", "AmtDtls/PrtryAmt/Amt")
Element = Any
Part = tuple[Element, Decimal]  # a detail, or None for the rest of an entry; and its amount, negative for a debit


def read(file: File) -> Table:
    kind = next((_KINDS[name] for name, _ in _elements(file, "start") if name in _KINDS), None)
    if kind is None:
        named = re.search(rb"xsd:([a-z]{4}\.\d{3})", file.head())
        what = f"a {named[1].decode()} message" if named else "XML or HTML"
        raise NoLedgerError(
            f"{file.name} is {what}, and not a pacs.008, pain.001, camt.053 or like message with payments."
        )
    return messages.payments_table(file, kind, _payments)


def _elements(file: File, wanted: str) -> Iterator[tuple[str, Element]]:
    """Each element at its start or end, with its namespace taken off."""
    depth = 0
    with file.path.open("rb") as stream:
        stream.seek(len(re.match(rb"\s*", file.head(1024))[0]))  # type: ignore[index]
        events = etree.iterparse(
            stream, ("start", "end"), resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            for event, element in events:
                if event == "start":
                    element.tag = element.tag.rpartition("}")[2].rpartition(":")[2]
                    if depth == 0 and element.getroottree().docinfo.doctype and element.tag.lower() != "html":
                        raise LoadError(
                            f"{file.name} has a DOCTYPE, which can declare entities. They are never expanded, "
                            "and no bank message has one. Remove it."
                        )
                depth += 1 if event == "start" else -1
                if depth > DEEPEST_NESTING:
                    raise too_deep(file.name)
                if event == wanted:
                    yield element.tag, element
        except etree.XMLSyntaxError as error:
            if error.code == etree.ErrorTypes.ERR_RESOURCE_LIMIT:
                raise past_limit(file.name, "a text is too long, or its nesting too deep") from None
            raise LoadError(f"{file.name} is not well-formed XML: {error.msg}.") from None


def _payments(file: File, misfits: Misfits) -> Iterator[Found]:
    amounts: list[Decimal] = []  # of the message's payments, or of the statement's entries
    moved, batch, is_empty = Decimal(), 0, True  # `batch` is where in `amounts` the current one begins
    for name, element in _elements(file, "end"):
        parent, misfit = element.getparent(), None
        if name in _ROWS:
            root = next((above for above in element.iterancestors() if above.tag in _KINDS), None)
            kind, is_empty = "" if root is None else _KINDS[root.tag], False
            if name == "Ntry" and kind.startswith("camt"):
                yield from _entry(element, parent, misfits)
                amounts.append(number(_text(element, "Amt")))
                moved += _signed(element, "Amt") if _is_booked(element) else 0
            elif name == _PAYMENTS.get(kind):
                yield (found := _payment(element, parent, root, kind))
                amounts.append(number(found[3].amount))
            else:
                problem = messages.REVERSAL if kind in ("pacs.004", "pacs.007") else messages.NO_PAYMENT
                yield element.sourceline, Party(), Party(), Payment(problem=problem)
        elif name in _STATEMENTS:
            misfit = _misfit_of_statement(element, moved, amounts)
        elif name == "PmtInf":
            misfit = miscounted(_text(element, "NbOfTxs"), _text(element, "CtrlSum"), amounts[batch:])
            batch = len(amounts)
        elif _KINDS.get(name) in _PAYMENTS:
            total = _text(element, "GrpHdr/TtlIntrBkSttlmAmt", "GrpHdr/CtrlSum")
            misfit = miscounted(_text(element, "GrpHdr/NbOfTxs"), total, amounts)
        elif name == "Document":
            if is_empty and not any(child.tag in _KINDS for child in element):
                yield element.sourceline, Party(), Party(), Payment(problem=messages.NO_PAYMENT)
            is_empty = True
        if misfit:
            misfits[element.sourceline] = misfit
        if name in _STATEMENTS or name in _KINDS:
            amounts, moved, batch = [], Decimal(), 0
        if parent is not None and name in (*_ROWS, *_STATEMENTS, "PmtInf", "AppHdr", "Document"):
            parent.remove(element)  # so that memory does not grow with the file


def _misfit_of_statement(statement: Element, moved: Decimal, amounts: list[Decimal]) -> str | None:
    """Its balances prove more than its summary, which some banks make of the booked entries alone."""
    balances = {_text(one, "Tp/CdOrPrtry/Cd", "Tp/Cd"): _signed(one, "Amt") for one in statement.iterfind("Bal")}
    opening, closing = balances.get("OPBD", balances.get("PRCD")), balances.get("CLBD")
    if opening is None or closing is None:
        summary = statement.find("TxsSummry/TtlNtries")
        return miscounted(_text(summary, "NbOfNtries"), _text(summary, "Sum"), amounts)
    return messages.unbalanced(opening, moved, closing)


def _payment(transfer: Element, batch: Element, root: Element, kind: str) -> Found:
    """A credit transfer or a direct debit. An order names the party that gives it once for the batch."""
    is_order, message = kind.startswith("pain"), _text(root, "GrpHdr/MsgId")
    amount = _first(transfer, "IntrBkSttlmAmt", "Amt/InstdAmt", "Amt/EqvtAmt/Amt", "InstdAmt")
    asked = _text(batch, "ReqdExctnDt/Dt", "ReqdExctnDt/DtTm", "ReqdExctnDt", "ReqdColltnDt").replace(_AT_ONCE, "")
    uetr, batch_id = _text(transfer, "PmtId/UETR"), _text(batch, "PmtInfId") if is_order else ""
    own = _text(transfer, "PmtId/EndToEndId") if is_order else _text(transfer, "PmtId/InstrId", "PmtId/TxId")
    debtor, creditor = batch if kind == "pain.001" else transfer, batch if kind == "pain.008" else transfer
    payment = Payment(
        timestamp=_day(
            _text(transfer, "IntrBkSttlmDt")
            or (asked if asked[:1].isdigit() else "")
            or _text(root, "GrpHdr/IntrBkSttlmDt", "GrpHdr/CreDtTm")
        ),
        amount=_text(amount, "."),
        currency="" if amount is None else amount.get("Ccy", ""),
        view=messages.ORDER if is_order else messages.WIRE,
        key=uetr or " ".join([message, *_texts(transfer, "PmtId/*")]),
        type=kind,
        reference=_remittance(transfer),
        marks=marks(
            (messages.UETR, uetr),
            (messages.REFERENCE, own),
            (messages.REFERENCE, message + batch_id + own),
            (messages.BATCH, batch_id),
        ),
        ultimate_sender=_ultimate("Dbtr", transfer) or _ultimate("Dbtr", debtor),
        ultimate_receiver=_ultimate("Cdtr", transfer) or _ultimate("Cdtr", creditor),
    )
    sender, receiver = (
        _party(role, holder, holder).or_name(_text(holder, f"{role}/Id/PrvtId/Othr/Id"))
        for role, holder in (("Dbtr", debtor), ("Cdtr", creditor))
    )
    return transfer.sourceline, sender, receiver, payment


def _entry(entry: Element, statement: Element, misfits: Misfits) -> Iterator[Found]:
    """An entry's payments: each of its details, and what they leave of it."""
    account, amount = statement.find("Acct"), entry.find("Amt")
    own = Party(
        _text(account, "Id/IBAN", "Id/Othr/Id", "Id/BBAN", "Id/PrtryAcct/Id"),
        *_agent(_first(account, "Svcr")),
        _text(account, "Ownr/CtryOfRes", "Ownr/PstlAdr/Ctry"),
        _text(account, "Ownr/Nm"),
    )
    currency = _text(account, "Ccy") if amount is None else amount.get("Ccy", "")
    side, servicer = _text(entry, "CdtDbtInd").upper(), _text(entry, "AcctSvcrRef")
    details = entry.findall("NtryDtls/TxDtls") or entry.findall("TxDtls")
    count = max(sum(int(number(text)) for text in _texts(entry, "NtryDtls/Btch/NbOfTxs")), len(details))
    parts = _itemise(entry, details, count, currency) if count > 1 and details else []
    if count > 1 and details and not parts:
        misfits[entry.sourceline] = "this batch's details do not add up to it, so it cannot be split by party."
    day = _day(_text(entry, "BookgDt/DtTm", "BookgDt/Dt", "ValDt/DtTm", "ValDt/Dt"))
    batches = [*_texts(entry, "NtryDtls/Btch/PmtInfId"), servicer]
    whole: list[tuple[Element, Decimal | None]] = [(details[0] if count == 1 and details else None, None)]
    for detail, part in parts or whole:
        is_debit = part < 0 if part else side == "DBIT"
        codes = {_text(element, "BkTxCd/Domn/Fmly/SubFmlyCd") for element in (entry, detail)}
        problem = "" if side in ("DBIT", "CRDT") else "neither debit nor credit"
        is_reversal = _text(entry, "RvslInd").lower() in ("true", "1")
        if is_reversal or _first(detail, "RtrInf") is not None or codes & _RETURN_CODES:
            problem = messages.REVERSAL
        elif not _is_booked(entry):
            problem = messages.NOT_BOOKED
        parties = _first(detail, "RltdPties")
        other = _party("Cdtr" if is_debit else "Dbtr", parties, _first(detail, "RltdAgts"))
        in_batch = [*batches, f"{day}{_text(amount, '.')}"] if parts else _texts(detail, "Refs/PmtInfId")
        references = [servicer, *_texts(detail, "Refs/AcctSvcrRef"), *_texts(detail, "Refs/EndToEndId")]
        payment = Payment(
            timestamp=day,
            amount=_text(amount, ".") if part is None else f"{abs(part):f}",
            currency=currency,
            view=messages.DEBIT if is_debit else messages.CREDIT,
            key=" ".join([*_texts(entry, "AcctSvcrRef"), *_texts(detail, "Refs/*")]),
            type=_text(entry, "BkTxCd/Domn/Fmly/SubFmlyCd", "BkTxCd/Prtry/Cd"),
            reference=_remittance(detail) or _text(entry, "AddtlNtryInf"),
            payments=str(count - len(parts) + 1 if parts else count) if detail is None else "",
            marks=marks(
                (messages.UETR, _text(detail, "Refs/UETR")),
                *((messages.REFERENCE, text) for text in references),
                (messages.ENTRY, _text(entry, "NtryRef")),
                *((messages.BATCH, text) for text in in_batch),
                *((messages.LUMP, text) for text in batches if not (parts or other.account)),
            ),
            ultimate_sender=_ultimate("Dbtr", parties),
            ultimate_receiver=_ultimate("Cdtr", parties),
            problem=problem,
        )
        sender, receiver = (own, other) if is_debit else (other, own)
        yield (detail if parts and detail is not None else entry).sourceline, sender, receiver, payment


def _itemise(entry: Element, details: list[Element], count: int, currency: str) -> list[Part]:
    """Parts that add up to the entry exactly; none if the details contradict it."""
    total, side = _signed(entry, "Amt"), _text(entry, "CdtDbtInd")
    charges = sum(map(_charges, details), Decimal()) or _charges(entry)

    def amounts(is_wanted: Callable[[str], bool]) -> list[Part]:
        found = []
        for detail in details:
            stated = (one for path in _DETAIL_AMOUNTS for one in detail.iterfind(path))
            if (one := next((one for one in stated if is_wanted(one.get("Ccy", currency))), None)) is not None:
                found.append((detail, number(one.text) * (-1 if (_text(detail, "CdtDbtInd") or side) == "DBIT" else 1)))
        return found

    parts = amounts(lambda code: code == currency)
    foreign = {one.get("Ccy") for path in _DETAIL_AMOUNTS for detail in details for one in detail.iterfind(path)}
    if not parts and len(foreign) == 1:
        # One exchange for the whole batch: each payment has its share of what was booked.
        shares = amounts(foreign.__contains__)
        if len(shares) == count and (whole := sum(part for _, part in shares)):
            parts = [(detail, ((total + charges) * part / whole).quantize(Decimal("0.01"))) for detail, part in shares]
            parts[-1] = parts[-1][0], total + charges - sum(part for _, part in parts[:-1])
    rest = total - sum(part for _, part in parts)
    is_explained = rest * total >= 0 or rest in (-charges, -_charges(entry))
    return [*parts, *([(None, rest)] if rest else [])] if parts and is_explained else []


def _charges(element: Element) -> Decimal:
    found = (_texts(element, f"Chrgs/{path}") for path in ("TtlChrgsAndTaxAmt", "Rcrd/Amt", "Amt"))
    return sum(map(number, next(filter(None, found), [])), Decimal())


def _is_booked(entry: Element) -> bool:
    return _text(entry, "Sts/Cd", "Sts").upper() not in ("PDNG", "INFO", "FUTR")


def _signed(element: Element, path: str) -> Decimal:
    return number(_text(element, path)) * (-1 if _text(element, "CdtDbtInd").upper() == "DBIT" else 1)


def _day(text: str) -> str:
    """An ISO date may carry a zone, which does not change the day."""
    return re.sub(r"^(\d{4}-\d\d-\d\d)(Z|[+-]\d\d:\d\d)$", r"\1", text)


def _party(role: str, parties: Element, agents: Element) -> Party:
    person, account = _first(parties, f"{role}/Pty", role), _first(parties, f"{role}Acct/Id")
    return Party(
        _text(account, "IBAN", "Othr/Id", "BBAN", "PrtryAcct/Id"),
        *_agent(_first(agents, f"{role}Agt")),
        _text(person, "CtryOfRes", "PstlAdr/Ctry"),
        _text(person, "Nm"),
    )


def _ultimate(role: str, parties: Element) -> str:
    return _text(_first(parties, f"Ultmt{role}"), "Nm", "Pty/Nm")


def _agent(agent: Element) -> tuple[str, str, str]:
    """A BIC, or else a bank and its country."""
    bank = _first(agent, "FinInstnId")
    if bic := _text(bank, "BICFI", "BIC"):
        return bic, "", ""
    member, country = _text(bank, "ClrSysMmbId/MmbId", "ClrSysMmbId/Id"), _text(bank, "PstlAdr/Ctry")
    name, home = messages.clearing_bank(_text(bank, "ClrSysMmbId/ClrSysId/Cd"), member) if member else ("", "")
    return "", name or _text(bank, "Nm"), country or home


def _remittance(element: Element) -> str:
    return " ".join(_texts(element, "RmtInf/Ustrd")) or _text(
        element, "RmtInf/Strd/CdtrRefInf/Ref", "RmtInf/Strd/RfrdDocInf/Nb", "AddtlTxInf"
    )


def _first(element: Element, *paths: str) -> Element:
    found = () if element is None else (element.find(path) for path in paths)
    return next((inner for inner in found if inner is not None), None)


def _texts(element: Element, path: str) -> list[str]:
    found = () if element is None else element.iterfind(path)
    return [text for inner in found if (text := (inner.text or "").strip())]


def _text(element: Element, *paths: str) -> str:
    return next((text for path in paths for text in _texts(element, path)), "")
