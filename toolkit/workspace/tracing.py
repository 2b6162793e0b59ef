"""Following the money."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd

from moneytrail.cases.evidence import account_named
from moneytrail.errors import InputError
from moneytrail.loaders import require_whole
from moneytrail.runtime.progress import step
from moneytrail.tracing.request import Request
from moneytrail.tracing.result import Trace
from moneytrail.tracing.rules import Rule, exact
from moneytrail.workspace.base import Base


class TraceVerbs(Base):
    def trace(
        self,
        *accounts: str | Sequence[str],
        transfer: str | Sequence[str] = (),
        backward: bool = False,
        rule: str = Rule.PRO_RATA,
        since: str | date | None = None,
        until: str | date | None = None,
        max_hops: int | None = None,
        min_amount: float | None = None,
        zero_opening: bool = False,
        by_transfer: bool = False,
        report: str | os.PathLike[str] | None = None,
    ) -> pd.DataFrame:
        """Follow what the accounts paid out (or, backward, were paid), or one or more transfers.

        A row is an account: `held` sums to the amount traced, and `transfers` has the ids of those that brought it
        traced money. With `by_transfer`, a row is such a transfer. The table's `attrs` have `traced` (a Decimal),
        `currency`, `rule`, and `notes`: where the money is, and what was assumed. `report` is a page to draw it on.
        """
        db = self.db
        first, last = (self.settings.moment(edge) if edge else None for edge in (since, until))
        request = Request(
            _ids([(account_named(db, typed) or {"id": typed})["id"] for typed in _ids(*accounts)]),
            _ids(transfer),
            backward,
            Rule.named(rule),
            first,
            last,
            max_hops,
            min_amount,
            zero_opening,
        )
        if report and (Path(report).is_dir() or not Path(report).parent.is_dir()):
            raise InputError(f"The drawing cannot be written to {report}. Name a file in a folder that exists.")
        require_whole(db)
        with step("Following the money"):
            trace = Trace.of(db, request, self.settings.our_bank)
            table = trace.transfers(db) if by_transfer else trace.accounts()
        if report:
            from moneytrail.reports.trace import write_trace

            write_trace(db, trace, Path(report))
        notes = [trace.headline(), *trace.whereabouts(), *trace.assumptions()]
        table.attrs = {
            "traced": exact(trace.traced),
            "currency": trace.currency,
            "rule": request.rule.value,
            "notes": notes,
        }
        return table


def _ids(*given: str | Sequence[str]) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(str(one) for part in given for one in (part if pd.api.types.is_list_like(part) else [part]))
    )
