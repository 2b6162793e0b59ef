"""ISO 20022 pacs.008, pain.001 and camt.053. Elements are matched by their local names, so any version reads."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from lxml import etree

from moneytrail.loaders.errors import DEEPEST_NESTING, LoadError, NoLedgerError, past_limit
from moneytrail.loaders.formats import messages
from moneytrail.loaders.formats.messages import Found, Party, Payment, payments_table
from moneytrail.loaders.sources.files import File
from moneytrail.loaders.sources.table import Table

_KINDS = {
    "FIToFICstmrCdtTrf": "pacs.008",
    "CstmrCdtTrfInitn": "pain.001",
    "BkToCstmrStmt": "camt.053",
    "PmtRtr": "pacs.004",
    "FIToFIPmtRvsl": "pacs.007",
    # The first versions name their root after themselves.
    "pacs.008.001.01": "pacs.008",
    "pain.001.001.02": "pain.001",
    "BkToCstmrStmtV01": "camt.053",
}
_ROWS = {
    "pacs.008": "CdtTrfTxInf",
    "pain.001": "CdtTrfTxInf",
    "camt.053": "Ntry",
    "pacs.004": "TxInf",
    "pacs.007": "TxInf",
}
_RETURN_CODES = {"RRTN", "ARET", "AREV", "UPDD", "PRDD", "RCDD", "RPCR", "UPCT"}  # bank transaction sub-families
Element = Any


def read(file: File) -> Table:
    kind = next((_KINDS[name] for name, _ in _elements(file, "start") if name in _KINDS), None)
    if kind is None:
        raise NoLedgerError(f"{file.name} is XML or HTML, but not a pacs.008, pain.001 or camt.053 message.")
    return payments_table(file, kind, lambda: _payments(file))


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
                    raise past_limit(file.name, f"its nesting is more than {DEEPEST_NESTING} levels deep")
                if event == wanted:
                    yield element.tag, element
        except etree.XMLSyntaxError as error:
            raise LoadError(f"{file.name} is not well-formed XML: {error.msg}.") from None


def _payments(file: File) -> Iterator[Found]:
    for name, element in _elements(file, "end"):
        if name not in _ROWS.values():
            if name in ("PmtInf", "Stmt", "AppHdr", "Document") and element.getparent() is not None:
                element.getparent().remove(element)
            continue
        parent = element.getparent()
        root = next((above for above in element.iterancestors() if above.tag in _KINDS), None)
        kind = "" if root is None else _KINDS[root.tag]
        if name != _ROWS.get(kind) or kind in ("pacs.004", "pacs.007"):
            problem = messages.REVERSAL if name == _ROWS.get(kind) else messages.NO_PAYMENT
            yield element.sourceline, Party(), Party(), Payment(problem=problem)
        elif kind == "camt.053":
            yield from _entry(element, parent)
        else:
            yield _credit_transfer(element, parent, root, kind)
        parent.remove(element)  # so that memory does not grow with the file


def _credit_transfer(transfer: Element, batch: Element, root: Element, kind: str) -> Found:
    is_order = kind == "pain.001"
    amount = _first(transfer, "IntrBkSttlmAmt", "Amt/InstdAmt", "Amt/EqvtAmt/Amt")
    payment = Payment(
        timestamp=_text(transfer, "IntrBkSttlmDt")
        or _text(batch, "ReqdExctnDt/Dt", "ReqdExctnDt/DtTm", "ReqdExctnDt")
        or _text(root, "GrpHdr/IntrBkSttlmDt", "GrpHdr/CreDtTm"),
        amount=_text(amount, "."),
        currency="" if amount is None else amount.get("Ccy", ""),
        view=messages.ORDER if is_order else messages.WIRE,
        # A UETR stays the same from bank to bank, where the other references change.
        key=_text(transfer, "PmtId/UETR") or " ".join([_text(root, "GrpHdr/MsgId"), *_texts(transfer, "PmtId/*")]),
        type=kind,
        reference=_remittance(transfer),
    )
    debtor = batch if is_order else transfer
    sender, receiver = _party("Dbtr", debtor, debtor), _party("Cdtr", transfer, transfer)
    return transfer.sourceline, sender.or_name(), receiver.or_name(), payment


def _entry(entry: Element, statement: Element) -> Iterator[Found]:
    """An entry's payments: its details where they add up to it, or else the entry as one row."""
    account, amount = statement.find("Acct"), entry.find("Amt")
    own = Party(
        _text(account, "Id/IBAN", "Id/Othr/Id", "Id/BBAN", "Id/PrtryAcct/Id"),
        *_agent(_first(account, "Svcr")),
        _text(account, "Ownr/CtryOfRes", "Ownr/PstlAdr/Ctry"),
        _text(account, "Ownr/Nm"),
    )
    currency = _text(account, "Ccy") if amount is None else amount.get("Ccy", "")
    side = _text(entry, "CdtDbtInd").upper()
    details = entry.findall("NtryDtls/TxDtls") or entry.findall("TxDtls")
    parts = [(detail, _text(_first(detail, "Amt", "AmtDtls/TxAmt/Amt"), ".")) for detail in details]
    count = ""
    if len(parts) < 2 or not _add_up(parts, _text(amount, "."), side):
        count = _text(entry, "NtryDtls/Btch/NbOfTxs") or str(len(details) or "")
        parts = [(details[0] if len(details) == 1 else None, _text(amount, "."))]
    for detail, part in parts:
        codes = {_text(element, "BkTxCd/Domn/Fmly/SubFmlyCd") for element in (entry, detail)}
        problem = "" if side in ("DBIT", "CRDT") else "neither debit nor credit"
        if (
            _text(entry, "RvslInd").lower() in ("true", "1")
            or _first(detail, "RtrInf") is not None
            or codes & _RETURN_CODES
        ):
            problem = messages.REVERSAL
        elif _text(entry, "Sts/Cd", "Sts").upper() in ("PDNG", "INFO", "FUTR"):
            problem = messages.NOT_BOOKED
        payment = Payment(
            timestamp=_text(entry, "BookgDt/DtTm", "BookgDt/Dt", "ValDt/DtTm", "ValDt/Dt"),
            amount=part,
            currency=currency,
            view=messages.DEBIT if side == "DBIT" else messages.CREDIT,
            key=" ".join([*_texts(entry, "AcctSvcrRef"), *_texts(detail, "Refs/*")]),
            type=_text(entry, "BkTxCd/Domn/Fmly/SubFmlyCd", "BkTxCd/Prtry/Cd"),
            reference=_remittance(detail) or _text(entry, "AddtlNtryInf"),
            payments=count,
            problem=problem,
        )
        other = _party("Cdtr" if side == "DBIT" else "Dbtr", _first(detail, "RltdPties"), _first(detail, "RltdAgts"))
        sender, receiver = (own, other) if side == "DBIT" else (other, own)
        yield (detail if len(parts) > 1 else entry).sourceline, sender, receiver, payment


def _add_up(parts: list[tuple[Element, str]], total: str, side: str) -> bool:
    try:
        one_way = all(_text(detail, "CdtDbtInd") in ("", side) for detail, _ in parts)
        return one_way and sum(Decimal(amount) for _, amount in parts) == Decimal(total)
    except InvalidOperation:
        return False


def _party(role: str, parties: Element, agents: Element) -> Party:
    person, account = _first(parties, f"{role}/Pty", role), _first(parties, f"{role}Acct/Id")
    return Party(
        _text(account, "IBAN", "Othr/Id", "BBAN", "PrtryAcct/Id"),
        *_agent(_first(agents, f"{role}Agt")),
        _text(person, "CtryOfRes", "PstlAdr/Ctry"),
        _text(person, "Nm"),
    )


def _agent(agent: Element) -> tuple[str, str]:
    """A bank and, unless its BIC says so, its country."""
    bank = _first(agent, "FinInstnId")
    if bic := _text(bank, "BICFI", "BIC"):
        return bic, ""
    return _text(bank, "ClrSysMmbId/MmbId", "ClrSysMmbId/Id", "Nm"), _text(bank, "PstlAdr/Ctry")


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
