"""A finding as an alert: with the ids of its accounts and transfers in place of their numbers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from moneytrail.database import Database
from moneytrail.ledger import Ledger
from moneytrail.ledger.transfers import transfers_at
from moneytrail.model.alerts import Alert
from moneytrail.model.findings import Finding
from moneytrail.model.transfers import Transfer, in_order, total
from moneytrail.runtime.text import few


class _Evidence(NamedTuple):
    """What an alert says of its transfers that the ledger's arrays do not hold."""

    transfers: list[str]
    digests: list[int]
    keys: list[int]
    totals: str
    summed: list[int]

    @classmethod
    def of(cls, transfers: Iterable[Transfer]) -> Self:
        # Transfers that are alike in all but their ids have no order of their own in the ledger.
        held = in_order(transfers)
        lists = [one.id for one in held], [one.digest for one in held], [one.key for one in held]
        return cls(*lists, str(total(held)), [one.payments for one in held if one.payments > 1])


def alerts_of(db: Database, ledger: Ledger, findings: Sequence[Finding], earlier: Iterable[Alert] = ()) -> list[Alert]:
    """Evidence that one of the `earlier` alerts has, under keys that still hold, is not read again."""
    known = {
        frozenset(one.keys): _Evidence(one.transfers, one.digests, one.keys, one.totals, one.summed)
        for one in earlier
        if one.detected and one.summed is not None
    }
    wanted = [frozenset(ledger.key[list(finding.rows)].tolist()) for finding in findings]
    missing = [keys for keys in wanted if keys not in known]
    stored = {one.key: one for one in transfers_at(db, sorted(frozenset[int]().union(*missing)))}
    known |= {keys: _Evidence.of(stored[key] for key in keys) for keys in missing}

    table = ledger.accounts.take(
        sorted({one for finding in findings for one in (*finding.accounts, *finding.suspects)})
    )
    ids, names = table.id.to_dict(), table["name"].mask(table["name"].eq("")).fillna(table.id).to_dict()
    return [_alert(ledger, one, known[keys], ids, names) for one, keys in zip(findings, wanted, strict=True)]


def _alert(
    ledger: Ledger, finding: Finding, evidence: _Evidence, ids: Mapping[Any, str], names: Mapping[Any, str]
) -> Alert:
    summed, screened = _of_summed_rows(evidence.summed), set(ledger.key[list(finding.screened)].tolist())
    return Alert(
        **evidence._asdict(),
        detector=finding.detector,
        typology=finding.typology,
        reason=finding.reason + summed,
        observed=finding.facts + summed,
        subject=finding.subject,
        listings=list(finding.listings),
        screened=[id for id, key in zip(evidence.transfers, evidence.keys, strict=True) if key in screened],
        who=_who(finding, names),
        start=finding.start,
        end=finding.end,
        score=round(finding.score, 3),
        signals=list(finding.breakdown),
        parts=[round(float(part), 3) for part in finding.breakdown.values()],
        amount=_tidy(finding.amount),
        turnover=_tidy(finding.turnover),
        currency=ledger.base_currency,
        accounts=[ids[account] for account in finding.accounts],
        roles=list(finding.accounts.values()),
        suspects=[ids[account] for account in finding.suspects],
        context=list(finding.context),
    )


def _who(finding: Finding, names: Mapping[Any, str]) -> str:
    if finding.subject and not finding.suspects:
        return finding.subject
    return few(list(dict.fromkeys(names[one] for one in finding.suspects or [*finding.accounts][:1])), 2)


def _of_summed_rows(payments: list[int]) -> str:
    if not payments:
        return ""
    rows = "One transfer sums" if len(payments) == 1 else f"{len(payments):,} of the transfers together sum"
    return f" {rows} {sum(payments):,} payments."


def _tidy(amount: float) -> float:
    """Without the noise of adding binary fractions."""
    return float(f"{amount:.14g}")
