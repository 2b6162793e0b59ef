"""Whether a run fits the machine. The figures are measured, and rounded up."""

from math import floor

from moneytrail.errors import LimitError
from moneytrail.runtime.memory import machine_memory_gb
from moneytrail.settings import Settings

LIBRARIES = 2**30  # bytes, as are the next three
A_TRANSFER, AN_ACCOUNT, A_SEARCHED_TRANSFER = 60, 250, 300
A_MODELLED_TRANSFER = 450  # fitting a model reads the features of the whole ledger at once
A_CUSTOMERS_TRANSFER = 200  # the scenarios read all of `scenario_months` at once
SHORTEST_SEARCH = 1_000_000


def check_fits(
    transfers: int, accounts: int, settings: Settings, server_gb: float, to_learn: bool = False, of_customers: int = 0
) -> None:
    """Refuse a ledger that the command could not hold beside the local server, before the system ends one of them.

    `of_customers` is the number of transfers that the scenarios read.
    """
    machine = machine_memory_gb()
    held = LIBRARIES + transfers * A_TRANSFER + accounts * AN_ACCOUNT
    search = min(transfers, settings.longest_search) * A_SEARCHED_TRANSFER
    room = (machine - server_gb) * 2**30 - held
    needed = max(search, to_learn * transfers * A_MODELLED_TRANSFER, of_customers * A_CUSTOMERS_TRANSFER)
    if needed <= room or transfers < SHORTEST_SEARCH:
        return
    if to_learn:
        mend = "Learning needs the most. Learn in a workspace with fewer months, and copy its models/learnt.json."
    elif of_customers * A_CUSTOMERS_TRANSFER > room:
        mend = (
            "The customer scenarios need the most. Lower scenario_months in moneytrail.toml, or use a larger machine."
        )
    elif millions := max(floor(room / A_SEARCHED_TRANSFER / SHORTEST_SEARCH), 0):
        mend = f"Set longest_search = {millions * SHORTEST_SEARCH} in moneytrail.toml."
    else:
        mend = "Lower memory_gb and longest_search in moneytrail.toml, unload some months, or use a larger machine."
    raise LimitError(
        f"Analysing {transfers:,} transfers needs about {(held + needed) / 2**30:.1f} GB beside the server's "
        f"{server_gb:.1f} GB, and this machine has {machine:.1f} GB. What is loaded stays. {mend}"
    )
