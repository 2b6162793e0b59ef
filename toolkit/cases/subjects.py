"""Whom a case or a statement is about: each under one name, with their accounts."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from moneytrail.cases.stored import find_case
from moneytrail.customers.reading import find_customer
from moneytrail.database import Database
from moneytrail.errors import Advised, InputError
from moneytrail.ledger.accounts import accounts_named
from moneytrail.ledger.search import accounts_of, require_accounts
from moneytrail.model.accounts import Account
from moneytrail.model.customers import Customer
from moneytrail.runtime.text import given_text
from moneytrail.session import Session

Subjects = dict[str, list[str]]  # what each is called, and their accounts


def people_named(db: Database, names: Sequence[str]) -> Subjects:
    """Accounts, owners, people named in full, or the subjects of a case."""
    people: Subjects = {}
    for name in names:
        case = find_case(db, name, bare=False)
        people |= case.named_subjects() if case else require_accounts(db, [name])
    if not any(people.values()):
        raise InputError("Name an account, an owner, a person, or a case whose subjects have accounts.")
    return each_once(db, people)


def subjects_named(session: Session, names: Sequence[str], accounts: Sequence[str] = ()) -> Subjects:
    """Accounts, owners or people, whether the ledger knows them or not. With `accounts`, one name of any kind."""
    if accounts:
        if len(names) != 1:
            raise InputError("--account gives accounts to one subject. Put a name of several words in quotes.")
        held = require_accounts(session.db, accounts).values()
        return {given_text(names[0], "A name").strip(): sorted({account for part in held for account in part})}
    subjects: Subjects = {}
    for who in names:
        if not (person := accounts_of(session.db, who)):
            session.notices.note(
                Advised(f"The ledger knows no {who!r}, so this subject has no accounts.", "--account gives them some.")
            )
        subjects.update([person or (who.strip(), [])])
    return each_once(session.db, subjects)


def suspects_as_subjects(db: Database, suspects: Iterable[Account]) -> Subjects:
    """Each suspect's customer, with all their accounts."""
    subjects: Subjects = {}
    for account in suspects:
        if account.pseudo or any(account.id in held for held in subjects.values()):
            continue
        customer = find_customer(db, account.owner) if account.owner else None
        if not customer or account.id not in customer.accounts:
            customer = Customer(account.id, (account.id,))
        subjects[_called(customer.name or account.name, customer.id)] = sorted(customer.accounts)
    return subjects


def each_once(db: Database, subjects: Subjects) -> Subjects:
    """Joins those who are one holder. Otherwise a report would say that they pay each other and share an address.

    A name that an analyst chose stays apart, since two people can hold one account.
    """
    known = accounts_named(db, {id for held in subjects.values() for id in held})
    names_by_holder = defaultdict(list)
    for name, held in subjects.items():
        names_by_holder[_holder(name, held, known) or name].append(name)
    joined: Subjects = {}
    for names in names_by_holder.values():
        if len(names) == 1:
            joined[names[0]] = subjects[names[0]]
        else:
            held = sorted({id for name in names for id in subjects[name]})
            on_file = next((known[id].name for id in held if known[id].name), None)
            joined[_called(on_file, known[held[0]].owner or held[0])] = held
    return joined


def _holder(name: str, held: Sequence[str], known: Mapping[str, Account]) -> Hashable:
    """Who holds all of these accounts, if `name` is the ledger's for them. Otherwise None."""
    accounts = [known.get(id, Account(id, pseudo=True)) for id in held]  # one that has left the ledger is nobody's
    texts = {text for account in accounts for text in (account.id, account.owner, account.name) if text}
    is_the_ledgers = any(name == text or name.endswith(f" ({text})") for text in texts)
    holders = {account.party for account in accounts}
    return holders.pop() if is_the_ledgers and len(holders) == 1 else None


def _called(name: str | None, id: str) -> str:
    return f"{name} ({id})" if name and name != id else id
