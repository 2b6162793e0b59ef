"""An invented bank's export: half a year of a small town's payments, with laundering and honest oddities in it."""

from pathlib import Path

FOLDER = "demo"
TRANSFERS, ACCOUNTS, TRUTH = "demo-transfers.csv", "demo-accounts.csv", "demo-truth.csv"
WATCHLIST = "demo-watchlist.csv"
CUSTOMERS, MONTHS = 520, 6
TYPOLOGIES = (
    *("mule network", "shell company", "money mule", "smurfing", "scam victim", "cash-intensive front"),
    *("loan-back", "dormant account", "unlicensed remitting", "structuring", "ghost payroll", "layering"),
)


def write(folder: Path, seed: int = 1) -> tuple[Path, Path]:
    """Write the transfers, the customer file, a watchlist and the truth, and give the paths of the first two."""
    from moneytrail.simulation import simulate

    bank = simulate(seed, customers=CUSTOMERS, months=MONTHS, schemes=TYPOLOGIES, rings=True)
    truth = bank.truth[["transaction_id", "scheme", "typology"]].drop_duplicates()
    folder.mkdir(exist_ok=True)
    tables = {TRANSFERS: bank.transfers, ACCOUNTS: bank.customers, WATCHLIST: bank.watchlist, TRUTH: truth}
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)
    return folder / TRANSFERS, folder / ACCOUNTS
