"""All that a draft is made from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from moneytrail.cases.holders import Holder, holders_of
from moneytrail.cases.narrative.rows import Group, listed, quoted, table_of
from moneytrail.model.accounts import Account
from moneytrail.model.cases import Case, CaseSummary
from moneytrail.runtime.text import counted
from moneytrail.settings import Settings


@dataclass(frozen=True)
class Subject:
    name: str
    accounts: list[str]
    holders: list[Holder]  # by account
    received: Group  # from others
    sent: Group

    def known(self, particular: str) -> list[Any]:
        """The different values that their accounts give."""
        return list(dict.fromkeys(value for one in self.holders if (value := getattr(one, particular))))


@dataclass(frozen=True)
class Facts:
    case: Case
    settings: Settings
    base_currency: str
    filed: Sequence[CaseSummary] = ()  # other cases

    @cached_property
    def whole(self) -> Group:
        table = table_of(self.case, self.settings.timezone)
        return Group(table, table.rows)

    @cached_property
    def subjects(self) -> list[Subject]:
        named = self.case.named_subjects()
        holders = holders_of((self.account(id) for held in named.values() for id in held), self.base_currency)
        return [
            Subject(
                f"the holder of account {quoted(name)}" if held == [name] else quoted(name),
                held,
                [holders[id] for id in held],
                self.whole.into(set(held)),
                self.whole.out_of(set(held)),
            )
            for name, held in named.items()
        ]

    def account(self, id: str) -> Account:
        return self.case.accounts.get(id) or Account(id)

    def called(self, id: str) -> str:
        account = self.account(id)
        if account.pseudo:
            return f"{quoted(id)} (not one person's account)"
        return f"account {quoted(id)}" + (f' ("{quoted(account.name)}")' if account.name else "")

    def all_called(self, ids: Collection[str]) -> str:
        """One or two are named, and more are counted."""
        return listed(map(self.called, ids)) if len(ids) <= 2 else counted(len(ids), "account")


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
