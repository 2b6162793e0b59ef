"""What a user should know of a search: what it left out, what it assumed, and where it stopped at a bound."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from moneytrail.flows.scope import Scope
from moneytrail.ledger.findings import total_of
from moneytrail.model.thresholds import default_threshold
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.text import counted

_NAMED = 3  # examples in a sentence


class NoteKind(StrEnum):
    STRAY_DATE = "stray date"
    ABSURD_AMOUNT = "absurd amount"
    THRESHOLD = "threshold"
    INTERMEDIARIES = "intermediaries"
    UNKNOWN_INTERMEDIARY = "unknown intermediary"
    CROWDED = "crowded"
    SHORTENED = "shortened"


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    text: str
    rows: tuple[int, ...] = ()  # of the ledger
    accounts: tuple[int, ...] = ()


def notes_on(scope: Scope, dated: range, absurd: Ints, recognised: Ints, crowded: int, shortened: int) -> list[Note]:
    """`recognised` are parties. `crowded` counts receipts, and `shortened` steps."""
    ledger, settings, p, notes = scope.ledger, scope.settings, scope.parameters, []
    strays = [*range(dated.start), *range(dated.stop, len(ledger))]
    for kind, rows, fault, field in (
        (NoteKind.STRAY_DATE, strays, "dated far from all others", "date"),
        (NoteKind.ABSURD_AMOUNT, sorted(absurd.tolist()), "far larger than all others", "amount"),
    ):
        if rows:
            examples = _some([_transfer(scope, row) for row in rows[:_NAMED]], len(rows))
            text = f"Flow signals left out {counted(len(rows), 'transfer')} {fault}: {examples}. Check the {field}."
            notes.append(Note(kind, text, tuple(rows)))
    if len(ledger):
        notes.append(Note(NoteKind.THRESHOLD, _threshold(scope)))
    if accounts := tuple(np.flatnonzero(np.isin(scope.party, recognised) & ~scope.named[scope.party]).tolist()):
        examples = _some([ledger.called(account) for account in accounts[:_NAMED]], len(accounts))
        text = (
            f"Flow signals took {counted(len(accounts), 'account')} for an exchange, a payment firm or a like hub, "
            f"and did not follow money through: {examples}."
        )
        notes.append(Note(NoteKind.INTERMEDIARIES, text, accounts=accounts))
    if unknown := sorted({*settings.intermediaries} - {*ledger.accounts.id[scope.named[scope.party]]}):
        text = f"The setting intermediaries names what is no account here: {_some(unknown[:_NAMED], len(unknown))}."
        notes.append(Note(NoteKind.UNKNOWN_INTERMEDIARY, text))
    if crowded:
        text = (
            f"Chains and cycles: at busy accounts, {counted(crowded, 'receipt')} could be followed only into the next "
            f"{p.onward} payments, not for the full {p.wait} days."
        )
        notes.append(Note(NoteKind.CROWDED, text))
    if shortened:
        text = (
            f"To search at most {settings.longest_search:,} transfers at once (the setting longest_search), flow "
            f"signals looked less far back and ahead in {counted(shortened, 'step')}. Accounts kept their history."
        )
        notes.append(Note(NoteKind.SHORTENED, text))
    return notes


def _threshold(scope: Scope) -> str:
    ledger, threshold = scope.ledger, scope.threshold
    if threshold.given:
        return f"Structuring was sought just under {threshold.stated}."
    count = np.bincount(ledger.currency)
    currencies = [ledger.currencies[code] for code in np.argsort(-count, kind="stable") if count[code]]
    amounts = list(dict.fromkeys(str(threshold.stated_for(currency)) for currency in currencies))
    known = ledger.base_currency and default_threshold(ledger.base_currency)
    return (
        f"Structuring was sought just under {_some(amounts[:_NAMED], len(amounts))}, by default"
        f"{'' if known else ', without knowing what that is worth'}. Set reporting_threshold if your rule differs."
    )


def _transfer(scope: Scope, row: int) -> str:
    ledger = scope.ledger
    sender, receiver = (ledger.called(end[row]) for end in ledger.ends)
    return f"{total_of(ledger, [row])} from {sender} to {receiver} on {ledger.at[row].astype('datetime64[D]')} (UTC)"


def _some(examples: Collection[str], count: int) -> str:
    return "; ".join(examples) + (f"; and {count - len(examples):,} more" if count > len(examples) else "")
