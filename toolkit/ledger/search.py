"""Finding people, accounts and payments by text, whatever its case, accents and order of words."""

import re
from collections.abc import Callable, Sequence

import pandas as pd

from moneytrail.database import Database
from moneytrail.database.connection import EVERY_ROW
from moneytrail.errors import Advised, InputError, LimitError, NotFoundError
from moneytrail.ledger.accounts import accounts_named, find_account
from moneytrail.ledger.extent import read_extent
from moneytrail.ledger.identifiers import candidate_ids
from moneytrail.ledger.imports import stored_imports
from moneytrail.ledger.spelling import is_spelling, spellings, spellings_in_parts, words
from moneytrail.ledger.transfers import transfers_at, transfers_named
from moneytrail.model.accounts import Account
from moneytrail.model.time_range import TimeRange
from moneytrail.model.transfers import Transfer, in_order
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import given_text
from moneytrail.session import Session

Finder = Callable[[Database, str, int], list[tuple[Account, str]]]
COLUMNS = ["kind", "id", "matched", "name", "owner", "bank", "country", "transfers", "alerts", "cases"]
COLUMNS += ["timestamp", "sender", "receiver", "amount", "currency", "reference"]
LONGEST_QUERY = 200
MOST_MATCHES = 2_000
QUICK_TO_READ = 250_000  # transfers whose references take about a second to read
_NAME_INDEX = "account_text"
_EDGE = "[^0-9A-Za-z]"  # between words. Other alphabets' letters pass too, which only adds candidates


def find(
    session: Session, text: str, during: TimeRange, references: bool, limit: int, by_particulars: Finder
) -> pd.DataFrame:
    """Accounts by id, name or owner, the closest first, and `by_particulars`; then transfers by id or reference."""
    text = given_text(text, "Something to look for").strip()
    if len(text) > LONGEST_QUERY:
        raise LimitError(f"A search can have {LONGEST_QUERY} characters at most, not {len(text):,}.")
    db, notices = session.db, session.notices
    index_names(db, notices=notices)
    accounts = find_accounts(db, text)
    named = {account.id for account, _ in accounts}
    accounts += [pair for pair in by_particulars(db, text, MOST_MATCHES) if pair[0].id not in named]
    shown = accounts[: limit or None]
    activity = {row["id"]: row for row in db.read("ledger/activity", ids=[account.id for account, _ in shown])}
    rows = [one.recorded() | activity.get(one.id, {}) | {"kind": "account", "matched": field} for one, field in shown]
    own = transfers_named(db, [text])
    rows += [transfer.recorded() | {"kind": "transfer", "matched": "id"} for transfer in own]
    if _has(db, "reference"):
        if references or during.is_bounded or not rows or read_extent(db).transfers <= QUICK_TO_READ:
            with notices.step("Reading payment references"):
                found = [transfer for transfer in _by_reference(db, text, during) if transfer not in own]
            rows += [transfer.recorded() | {"kind": "transfer", "matched": "reference"} for transfer in found]
        else:
            notices.note(
                Advised(
                    "Payment references were not searched: in so large a ledger that takes a while.",
                    "Add --references.",
                )
            )
    if (count := len(rows) + len(accounts) - len(shown)) >= MOST_MATCHES:
        notices.note(f"The search stopped at {MOST_MATCHES:,} matches. Give more of the text.")
    elif limit and count > limit:
        notices.note(Advised(f"{limit:,} of {count:,} matches are shown.", "--limit 0 shows all."))
    return pd.DataFrame(rows[: limit or None], columns=COLUMNS).astype({"transfers": "Int64"})


def find_accounts(db: Database, text: str) -> list[tuple[Account, str]]:
    """Each with the field that matched, the closest first."""
    spelt = set(candidate_ids(text))
    # Part of an IBAN, as it is printed, has spaces that its id lacks.
    in_groups = re.fullmatch(r"(?=.*\d)(\w{1,4} )+\w{1,4}", text)
    ids = [*spelt]
    for part in [text, text.replace(" ", "")] if in_groups else [text]:
        ids += db.read("ledger/ids_like", part=part.lower(), most=MOST_MATCHES)[0]["ids"]
    ids += _by_name(db, text, whole_words=True)
    if len(ids) < MOST_MATCHES:
        ids += _by_name(db, text, whole_words=False)
    ranked = sorted(
        (_closeness(account, text, spelt), name, account) for name, account in accounts_named(db, ids).items()
    )
    return [(account, field) for (_, _, field), _, account in ranked]


def accounts_of(db: Database, who: str) -> tuple[str, list[str]] | None:
    """What to call an account, an owner or a person named in full, and their accounts. A doubtful name is refused."""
    text = given_text(who, "An account, owner or name").strip()
    if own := find_account(db, who):
        return (f"{own.name} ({own.id})" if own.name else own.id), [own.id]
    near = list(accounts_named(db, _by_name(db, text, whole_words=True, most=EVERY_ROW)).values())
    named = [account for account in near if account.owner == text] or [
        account for account in near if any(is_spelling(text, getattr(account, field)) for field in ("name", "owner"))
    ]
    people = {("owner", one.owner) if one.owner else ("account", one.id): one for one in named}
    if len(people) > 1:
        listed = "; ".join(_told_apart(*key, people[key]) for key in sorted(people)[:10])
        raise InputError(
            f"{text!r} may be {len(people):,} different people ({listed}). Name the owners or accounts that you mean.",
            "`moneytrail find` shows them.",
        )
    for (kind, name), account in people.items():
        if kind == "account":
            return str(account.name or name), [name]
        held = accounts_named(db, _by_name(db, str(name), whole_words=True, most=EVERY_ROW)).values()
        ids = {one.id for one in [*named, *held] if one.owner == name}
        called = account.name if len({one.name for one in named}) == 1 else None
        return (f"{called} ({name})" if called and called != name else str(name)), sorted(ids)
    return None


def _told_apart(kind: str, id: str, account: Account) -> str:
    known = [str(value) for name, value in account.details.items() if re.search("birth|dob|address", name.lower())]
    return ", ".join([f"{kind} {id}", *known])


def require_accounts(db: Database, people: Sequence[str]) -> dict[str, list[str]]:
    found = {}
    for who in people:
        if not (person := accounts_of(db, who)):
            raise NotFoundError(f"No account, owner or full name is {who!r}.", "Look for it with `moneytrail find`.")
        found[person[0]] = person[1]
    return found


def index_names(db: Database, wait: bool = True, notices: Notices = SILENT) -> bool:
    """Have the index on names built, if the ledger has any. Unless `wait` is set, that happens in the background."""
    if not _has(db, "name", "owner"):
        return False
    if db.read("ledger/index_state", name=_NAME_INDEX) != [{"state": "ONLINE"}]:
        db.auto("ledger/create_name_index")
        if wait:
            with notices.step("Indexing names, once"):
                db.read("ledger/await_index", name=_NAME_INDEX)
    return True


def _by_name(db: Database, text: str, whole_words: bool, most: int = MOST_MATCHES) -> list[str]:
    if not (wanted := words(text)) or not index_names(db):
        return []
    before, after = (f"(.*{_EDGE})?", f"({_EDGE}.*)?") if whole_words else (".*", ".*")
    terms = [
        f"/{'.*' if place else before}{part}{'.*' if place < len(parts) - 1 else after}/"
        for parts in map(spellings_in_parts, wanted)
        for place, part in enumerate(parts)
    ]
    query = " AND ".join(dict.fromkeys(terms))
    return list(db.read("ledger/names_like", query=query, most=most)[0]["ids"])


def _by_reference(db: Database, text: str, during: TimeRange) -> list[Transfer]:
    pattern = "(?s)" + "".join(f"(?=.*{spellings(word)})" for word in words(text)) + ".*" if words(text) else None
    edges = {"start": during.start, "end": during.end}
    [found] = db.read("ledger/references_like", text=text, pattern=pattern, **edges, most=MOST_MATCHES)
    transfers = in_order(transfers_at(db, found["keys"]))
    return sorted(transfers, key=lambda transfer: text.casefold() not in (transfer.reference or "").casefold())


def _has(db: Database, *fields: str) -> bool:
    """Whether any import may have brought such text. Asking the imports spares a pass over the ledger."""
    for record in stored_imports(db):
        columns = record.columns
        given = [*record.properties, *(column.partition("=")[0] for column in columns)]
        if any(name.endswith(fields) for name in given) or any("=" not in column for column in columns):
            return True  # a format with fields of its own lists no columns
    return False


def _closeness(account: Account, text: str, spelt: set[str]) -> tuple[int, int, str]:
    wanted, ranks = words(text), []
    for field in ("id", "name", "owner"):
        value = str(getattr(account, field) or "")
        found = words(value)
        tests = (
            value in spelt,
            is_spelling(text, value),
            set(wanted) <= set(found),
            all(word in "".join(found) for word in wanted),
            field != "id" and any(re.search(spellings(word), value) for word in wanted),
            True,
        )
        ranks.append((tests.index(True), len(value), field))
    return min(ranks)
