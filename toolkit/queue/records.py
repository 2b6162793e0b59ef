"""A finding as it is stored: with the ids of its accounts and transfers in place of their numbers."""

from collections.abc import Sequence

from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.model.findings import Finding
from moneytrail.queue.merging import totals
from moneytrail.queue.register import Record


def records(db: Database, ledger: Ledger, findings: Sequence[Finding]) -> list[Record]:
    [stored] = db.read("alerts/transfer_ids", keys=ledger.key[[row for one in findings for row in one.rows]].tolist())
    names, summed = dict(zip(stored["keys"], stored["ids"], strict=True)), dict(stored["summed"])
    return [_record(ledger, finding, names, summed) for finding in findings]


def _record(ledger: Ledger, finding: Finding, names: dict[int, str], summed: dict[int, int]) -> Record:
    # Transfers that are alike in all but their ids have no order of their own in the ledger.
    keys = ledger.key[list(finding.rows)].tolist()
    evidence = sorted(zip(ledger.at[list(finding.rows)].tolist(), map(names.__getitem__, keys), keys, strict=True))
    return {
        "typology": finding.typology,
        "reason": finding.reason + _of_summed_rows([summed[key] for key in keys if key in summed]),
        "start": finding.start,
        "end": finding.end,
        "score": round(finding.score, 3),
        "signals": list(finding.breakdown),
        "parts": [round(part, 3) for part in finding.breakdown.values()],
        "amount": _tidy(finding.amount),
        "turnover": _tidy(finding.turnover),
        "currency": ledger.base_currency,
        "totals": totals(ledger, finding.rows),
        "accounts": ledger.accounts.id.array.take(list(finding.accounts)).tolist(),
        "roles": list(finding.accounts.values()),
        "transfers": [name for _, name, _ in evidence],
        "keys": [key for *_, key in evidence],
        "detected": True,
    }


def _of_summed_rows(payments: list[int]) -> str:
    if not payments:
        return ""
    rows = "One transfer sums" if len(payments) == 1 else f"{len(payments):,} of the transfers together sum"
    return f" {rows} {sum(payments):,} payments."


def _tidy(amount: float) -> float:
    """Without the noise of adding binary fractions."""
    return float(f"{amount:.14g}")
