"""Each account's copy of the results of its latest window, for Browser and for users' own queries."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from moneytrail.database.connection import Runner
from moneytrail.runtime.arrays import Floats, Ints

ACCOUNTS_A_WRITE = 1_500  # a small transaction stays in the processor's cache


@dataclass(frozen=True)
class Copies:
    """For some accounts that have the same latest window."""

    window: str
    fingerprint: str
    community_ids: list[str]
    keys: Ints  # the accounts' stored nodes, those of one community together
    community: Ints  # by account: its place in `community_ids`, or -1
    centralities: Floats  # three rows: PageRank, hub and authority

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, chosen: Ints | slice) -> Self:
        return replace(
            self, keys=self.keys[chosen], community=self.community[chosen], centralities=self.centralities[:, chosen]
        )

    def batches(self) -> Iterator[Self]:
        return (self.take(slice(first, first + ACCOUNTS_A_WRITE)) for first in range(0, len(self), ACCOUNTS_A_WRITE))

    def write(self, run: Runner) -> int:
        """In one query. Gives the number of accounts."""
        starts = np.flatnonzero(np.diff(self.community, prepend=-2))
        pagerank, hub, authority = self.centralities.tolist()
        run(
            "patterns/describe_accounts",
            window=self.window,
            fingerprint=self.fingerprint,
            communities=[self.community_ids[place] if place >= 0 else None for place in self.community[starts]],
            starts=[*starts.tolist(), len(self)],
            accounts=self.keys.tolist(),
            pagerank=pagerank,
            hub=hub,
            authority=authority,
        )
        return len(self)
