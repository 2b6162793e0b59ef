"""A finding as an alert: with the ids of its accounts and transfers in place of their numbers."""

from collections.abc import Mapping, Sequence

from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.ledger.transfers import transfers_at
from moneytrail.model.alerts import Alert
from moneytrail.model.findings import Finding
from moneytrail.model.transfers import Transfer, in_order, total
from moneytrail.runtime.text import few


def alerts_of(db: Database, ledger: Ledger, findings: Sequence[Finding]) -> list[Alert]:
    rows = sorted({row for finding in findings for row in finding.rows})
    stored = dict(zip(rows, transfers_at(db, ledger.key[rows]), strict=True))
    return [_alert(ledger, finding, stored) for finding in findings]


def _alert(ledger: Ledger, finding: Finding, stored: Mapping[int, Transfer]) -> Alert:
    # Transfers that are alike in all but their ids have no order of their own in the ledger.
    evidence = in_order(stored[row] for row in finding.rows)
    accounts, suspects = (ledger.accounts.id.iloc[list(part)].tolist() for part in (finding.accounts, finding.suspects))
    return Alert(
        detector=finding.detector,
        typology=finding.typology,
        reason=finding.reason + _of_summed_rows([one.payments for one in evidence if one.payments > 1]),
        subject=finding.subject,
        who=_who(ledger, finding),
        start=finding.start,
        end=finding.end,
        score=round(finding.score, 3),
        signals=list(finding.breakdown),
        parts=[round(float(part), 3) for part in finding.breakdown.values()],
        amount=_tidy(finding.amount),
        turnover=_tidy(finding.turnover),
        currency=ledger.base_currency,
        totals=str(total(evidence)),
        accounts=accounts,
        roles=list(finding.accounts.values()),
        suspects=suspects,
        transfers=[transfer.id for transfer in evidence],
        digests=[transfer.digest for transfer in evidence],
        keys=[transfer.key for transfer in evidence],
        context=list(finding.context),
    )


def _who(ledger: Ledger, finding: Finding) -> str:
    if finding.subject and not finding.suspects:
        return finding.subject
    table = ledger.accounts.iloc[list(finding.suspects or finding.accounts)[: len(finding.suspects) or 1]]
    return few(list(dict.fromkeys(table["name"].mask(table["name"].eq("")).fillna(table.id))), 2)


def _of_summed_rows(payments: list[int]) -> str:
    if not payments:
        return ""
    rows = "One transfer sums" if len(payments) == 1 else f"{len(payments):,} of the transfers together sum"
    return f" {rows} {sum(payments):,} payments."


def _tidy(amount: float) -> float:
    """Without the noise of adding binary fractions."""
    return float(f"{amount:.14g}")
