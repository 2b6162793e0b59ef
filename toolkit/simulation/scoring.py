"""An exported bank as the detectors see it, without a database, and how well a queue finds its schemes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from moneytrail.customers.links import Links, find_links
from moneytrail.customers.profiles import profiles
from moneytrail.ledger.arrays import Ledger
from moneytrail.model.findings import Finding


@dataclass(frozen=True)
class Export:
    transfers: pd.DataFrame
    ledger: Ledger
    profiles: pd.DataFrame
    links: Links

    @classmethod
    def of(cls, transfers: pd.DataFrame, customers: pd.DataFrame | None) -> "Export":
        """The tables have the columns of a simulated `Bank`'s."""
        sides = [transfers[[end, f"{end}_name"]].set_axis(["id", "name"], axis=1) for end in ("sender", "receiver")]
        accounts = pd.concat(sides).drop_duplicates("id")
        accounts["country"] = accounts.id.str.extract(r"^([A-Z]{2})\d\d\w{11,}$", expand=False)
        accounts["pseudo"] = accounts.id.eq("CASH")
        if customers is not None:
            accounts["owner"] = accounts.id.map(customers.set_index("account").customer_id)
        ledger = Ledger.from_frame(transfers, accounts)
        known = profiles(ledger, customers)
        return cls(transfers, ledger, known, find_links(ledger, known))

    def texts(self, rows: Sequence[int]) -> pd.DataFrame:
        return self.transfers.iloc[self.ledger.key[list(rows)]]

    def transaction_ids(self, finding: Finding) -> list[str]:
        return list(self.texts(finding.rows).transaction_id)


def judge(
    queue: Sequence[Collection[str]], transfers: pd.DataFrame, truth: pd.DataFrame
) -> tuple[pd.DataFrame, list[bool]]:
    """`queue` has each alert's transaction ids, best first. Gives a row a scheme, and whether each alert is true.

    An alert finds a scheme if it holds a fifth of the scheme's money, or if half of its own money is the scheme's.
    A scheme's `rank` is that of the first alert to find it, and `covered` the share of its money in all that do.
    """
    amount = transfers.set_index("transaction_id").amount.astype(float)
    planted = truth.drop_duplicates("transaction_id").drop(columns="account")
    planted = planted.assign(amount=planted.transaction_id.map(amount))
    schemes = planted.groupby("scheme").agg({name: "first" for name in ("typology", "careful") if name in planted})
    total = planted.groupby("scheme").amount.sum()
    ids = pd.Series(list(map(list, queue)), range(1, len(queue) + 1), object).explode().rename("transaction_id")
    held = ids.rename_axis("rank").reset_index()
    own = held.transaction_id.map(amount).groupby(held["rank"]).sum()
    hits = held.merge(planted, on="transaction_id")
    money = hits.groupby(["rank", "scheme"]).amount.transform("sum")
    hits = hits[(money >= 0.2 * hits.scheme.map(total)) | (money >= 0.5 * hits["rank"].map(own))]
    schemes["rank"] = hits.groupby("scheme")["rank"].min()
    schemes["covered"] = hits.drop_duplicates("transaction_id").groupby("scheme").amount.sum() / total
    true = set(hits["rank"])
    return schemes, [rank in true for rank in range(1, len(queue) + 1)]
