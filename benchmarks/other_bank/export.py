"""The four files. Ids and row order are set here, after all planting, so that they say nothing of it."""

import csv
from collections.abc import Iterable, Sequence
from datetime import timedelta
from pathlib import Path

from .bank import START, Account, Bank, rounded

TRANSFERS = "transaction_id,timestamp,sender,receiver,amount,currency,sender_name,receiver_name,reference"
CUSTOMERS = (
    "account,customer_id,name,kind,account_type,date_of_birth,address,phone,occupation,opening_date,risk_class,"
    "expected_monthly_turnover,country"
)
RISKY_TRADES = {"car dealer", "import and export", "property", "cafe", "notary", "charity", "construction"}


def timestamp(day: float) -> str:
    # The first 3% of a day's bookings fall in the night, before 08:00.
    share = day % 1
    seconds = int(3600 * (share / 0.03 * 8 if share < 0.03 else 8 + (share - 0.03) / 0.97 * 14))
    return f"{START + timedelta(days=int(day))} {seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def customer_rows(bank: Bank) -> Iterable[Sequence[object]]:
    risks: dict[int, tuple[str, str]] = {}
    accounts: list[Account] = sorted(bank.accounts, key=lambda account: (account.opened, account.iban))
    holders = {account.customer: account for account in reversed(bank.accounts)}
    for account in accounts:
        holder = holders[account.customer]
        if account.customer not in risks:
            weights = [35, 50, 15] if holder.occupation in RISKY_TRADES else [84, 14, 2]
            risks[account.customer] = f"C{len(risks) + 1:05}", bank.choices(["low", "medium", "high"], weights)[0]
        customer_id, risk = risks[account.customer]
        # Turnover was declared at opening, so the older the account, the more it understates.
        declared = rounded(bank.about(account.monthly, 0.4) * 0.97 ** max(0, -account.opened / 365), 100)
        yield (
            account.iban,
            customer_id,
            holder.name,
            holder.kind,
            account.account_type,
            holder.born,
            holder.address,
            holder.phone if bank.random() > 0.05 else "",
            holder.occupation if bank.random() > 0.1 else "",
            START + timedelta(days=account.opened),
            risk,
            declared if bank.random() > 0.3 else "",
            holder.country,
        )


def write_table(path: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header.split(","))
        writer.writerows(rows)


def write(bank: Bank, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    transfers, truth = [], []
    for number, booking in enumerate(sorted(bank.bookings, key=lambda booking: booking.day), 1):
        key, sender, receiver = f"T{number:07}", booking.sender, booking.receiver
        payment = (key, timestamp(booking.day), sender.iban, receiver.iban, f"{booking.amount:.2f}", "EUR")
        transfers.append((*payment, sender.name, receiver.name, booking.reference))
        truth += [(f"S{booking.scheme:02}", booking.typology, account.iban, key) for account in booking.labelled]
    write_table(folder / "transfers.csv", TRANSFERS, transfers)
    write_table(folder / "customers.csv", CUSTOMERS, customer_rows(bank))
    write_table(folder / "watchlist.csv", "name,list", sorted(set(bank.watchlist)))
    write_table(folder / "truth.csv", "scheme,typology,account,transaction_id", sorted(truth))
