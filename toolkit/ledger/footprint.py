"""Whether a run fits the machine. The figures are measured, and rounded up."""

from dataclasses import dataclass
from math import floor

from moneytrail.errors import LimitError
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.imports import ACCOUNTS, stored_imports
from moneytrail.runtime.memory import machine_memory_gb
from moneytrail.session import Session

LIBRARIES = 2**30  # bytes, as are the next three
A_TRANSFER, AN_ACCOUNT, A_SEARCHED_TRANSFER = 60, 250, 300
A_MODELLED_TRANSFER = 450  # fitting a model reads the features of the whole ledger at once
A_CUSTOMERS_TRANSFER = 200  # the scenarios read all of `scenario_months` at once
SHORTEST_SEARCH = 1_000_000


@dataclass(frozen=True)
class Footprint:
    transfers: int
    accounts: int
    longest_search: int
    of_customers: int = 0  # the transfers that the scenarios read

    def check(self, server_gb: float, where: str = "this machine", to_learn: bool = False) -> None:
        """Refuse a ledger that Python could not hold beside the local server, before the system ends one of them."""
        machine = machine_memory_gb()
        held = LIBRARIES + self.transfers * A_TRANSFER + self.accounts * AN_ACCOUNT
        search = min(self.transfers, self.longest_search) * A_SEARCHED_TRANSFER
        room, scenarios = (machine - server_gb) * 2**30 - held, self.of_customers * A_CUSTOMERS_TRANSFER
        needed = max(search, to_learn * self.transfers * A_MODELLED_TRANSFER, scenarios)
        if needed <= room or self.transfers < SHORTEST_SEARCH:
            return
        if to_learn:
            mend = "Learning needs the most. Learn in a workspace with fewer months, and copy its models/learnt.json."
        elif scenarios > room:
            mend = "The scenarios need the most. Lower scenario_months in moneytrail.toml, or use a larger machine."
        elif millions := max(floor(room / A_SEARCHED_TRANSFER / SHORTEST_SEARCH), 0):
            mend = f"Set longest_search = {millions * SHORTEST_SEARCH} in moneytrail.toml."
        else:
            mend = "Lower memory_gb and longest_search in moneytrail.toml, unload some months, or use a larger machine."
        raise LimitError(
            f"Analysing {self.transfers:,} transfers needs about {(held + needed) / 2**30:.1f} GB beside the server's "
            f"{server_gb:.1f} GB, and {where} has {machine:.1f} GB. What is loaded stays. {mend}"
        )


def read_footprint(session: Session) -> Footprint:
    extent, settings, of_customers = read_extent(session.db), session.settings, 0
    has_customers = settings.our_bank or any(record.kind == ACCOUNTS for record in stored_imports(session.db))
    if has_customers and extent.first and extent.last:
        months = (extent.last - extent.first).days / 30
        of_customers = round(extent.transfers * settings.scenario_months / max(months, settings.scenario_months))
    return Footprint(extent.transfers, extent.accounts, settings.longest_search, of_customers)


def require_memory(session: Session, to_learn: bool = False) -> None:
    read_footprint(session).check(session.server.memory_gb if session.server else 0, to_learn=to_learn)
