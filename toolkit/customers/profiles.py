"""What is known of each account's holder, as typed columns, from whatever the customer files called it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from moneytrail.customers.countries import read_countries
from moneytrail.customers.names import Texts, read_names
from moneytrail.customers.own_bank import our_accounts
from moneytrail.customers.values import read_dates, read_monthly_amounts
from moneytrail.customers.vocabulary import KINDS, RISK_CLASSES, columns_of, word_key
from moneytrail.ledger.arrays import Ledger
from moneytrail.runtime.memo import Memo, text_array
from moneytrail.runtime.notices import SILENT, Notices
from moneytrail.runtime.text import counted

# An account that lacks one of these takes it from another of its customer's.
OF_THE_CUSTOMER = (
    *("name", "kind", "date_of_birth", "address", "phone", "email", "device", "occupation", "risk_class"),
    *("residence", "id_number", "beneficial_owner"),
)
OF_THE_ACCOUNT = ("account_type", "opening_date", "expected_monthly_turnover")
_BLANK = (
    r"(?i)[\s\-?.x_/*]*|#?n/a|n\.a\.?|null|none|(?-i:nan|NaN|NaT)|unknown|not (known|provided|available)|tb[cd]"
    r"|unbekannt|k\.a\.|onbekend|inconnu|desconocido"
)


def profiles(ledger: Ledger, properties: pd.DataFrame | None = None, our_bank: str | None = None) -> pd.DataFrame:
    """`profiles_of` a customer file's columns or raw properties, as `filed_particulars` takes them."""
    return profiles_of(ledger, filed_particulars(properties, ledger.base_currency), our_bank)


def filed_particulars(properties: pd.DataFrame | None, currency: str) -> pd.DataFrame:
    """`id`, `particulars` and `in_file`.

    `properties` has a row for each of any accounts: `id` (or `account`), and raw properties or a customer file's
    columns. Its column `in_file` says which rows a customer file gave. Without that column, all are a file's.
    """
    given = pd.DataFrame({"id": []}) if properties is None else properties
    given = given.set_index(given["id" if "id" in given else "account"].astype("str").rename("id"))
    return particulars(given, currency).assign(in_file=given.get("in_file", True)).reset_index()


def profiles_of(
    ledger: Ledger, filed: pd.DataFrame, our_bank: str | None = None, memo: Memo | None = None
) -> pd.DataFrame:
    """By account number: `particulars`, `in_file`, and `ours`: whether the ledger holds the account's whole history."""
    place = np.asarray(pc.index_in(text_array(ledger.accounts.id), text_array(filed.id)).fill_null(-1))
    known = filed.drop(columns=["id", "in_file"]).reindex(place).reset_index(drop=True)
    known["customer"] = ledger.accounts.owner.mask(ledger.accounts.owner.eq("")).fillna(known.customer)
    is_unnamed = known.name.isna()
    known["name"] = known.name.fillna(ledger.accounts.name)
    _tell_firms(known, read_names(known.name.dropna(), memo).legal_form & is_unnamed[known.name.notna()])
    in_file = np.append(filed.in_file.to_numpy(bool), False)[place]
    return known.assign(in_file=in_file, ours=our_accounts(ledger, in_file, our_bank))


def particulars(properties: pd.DataFrame, currency: str = "", notices: Notices = SILENT) -> pd.DataFrame:
    """`customer`, OF_THE_CUSTOMER and OF_THE_ACCOUNT for each row, whose index is the account's id.

    Dates are datetime64, the turnover is a float in `currency`, and the rest is text. `kind` is person or firm.
    Several phones, e-mail addresses, devices or owners are joined with ";". What cannot be read is missing, and noted.
    """
    file = _File(properties, notices)
    found = {name: file.first(name) for name in ("customer", "account_type", "occupation", "id_number")}
    found |= {name: _joined(file.all(name), "; ") for name in ("phone", "email", "device", "beneficial_owner")}
    found["name"] = _name(file)
    street = _joined([file.first("address"), file.first("house_number")], " ")
    town = _joined([file.first("postcode"), file.first("town")], " ")
    found["address"] = _joined([street, file.first("address_2"), town], ", ")
    found["residence"] = file.read("residence", read_countries).astype("str")
    found["risk_class"] = file.read("risk_class", _risk_classes).astype("str")
    found["kind"] = file.read("kind", _kinds, "Write person or firm.").astype("str")
    table = pd.DataFrame(found)
    for name in ("date_of_birth", "opening_date"):
        table[name] = pd.to_datetime(file.read(name, read_dates, "Write dates as 1980-03-31.")).astype("datetime64[s]")
    advice = f"Write a plain number{f' of {currency}' if currency else ''}, such as 2500."
    monthly = file.read("expected_monthly_turnover", partial(read_monthly_amounts, currency=currency, months=1), advice)
    yearly = file.read("expected_yearly_turnover", partial(read_monthly_amounts, currency=currency, months=12), advice)
    table["expected_monthly_turnover"] = monthly.astype(float).fillna(yearly.astype(float))
    _share_within_customers(table)
    _tell_firms(table, read_names(table.name[table.kind.isna()].dropna()).legal_form)
    table.loc[table.kind.isna() & table.date_of_birth.notna(), "kind"] = "person"
    return table[["customer", *OF_THE_CUSTOMER, *OF_THE_ACCOUNT]]


class _File:
    """Raw properties, found by what they mean."""

    def __init__(self, properties: pd.DataFrame, notices: Notices) -> None:
        self._properties, self._notices = properties, notices

    def all(self, particular: str) -> list[Texts]:
        columns = [self._properties[column] for column in columns_of(particular, self._properties.columns)]
        # NA is an id like any other.
        texts = [_text(column, "" if particular == "customer" else _BLANK) for column in columns]
        return texts or [pd.Series(None, self._properties.index, "str")]

    def first(self, particular: str) -> Texts:
        return reduce(lambda best, other: best.fillna(other), self.all(particular))

    def read(
        self, particular: str, reader: Callable[[Sequence[str]], Mapping[str, Any]], advice: str = ""
    ) -> "pd.Series[Any]":
        texts = self.first(particular)
        meanings = reader(texts.dropna().unique().tolist())
        unread = texts[texts.notna() & ~texts.isin(list(meanings))].sort_index()
        if len(unread):
            self._notices.note(
                f"The {particular.replace('_', ' ')} of {counted(len(unread), 'account')} is unreadable or ambiguous, "
                f"and is not used: {unread.index[0]} has {unread.iloc[0][:60]!r}. {advice}"
            )
        return texts.map(meanings)


def _text(column: "pd.Series[Any]", blank: str) -> Texts:
    texts = column.astype("str").str.strip()
    if column.dtype.kind == "f":
        texts = texts.str.removesuffix(".0")
    return texts.mask(texts.str.fullmatch(blank))


def _joined(parts: Sequence[Texts], between: str) -> Texts:
    return reduce(lambda left, right: (left + between + right).fillna(left).fillna(right), parts)


def _name(file: _File) -> Texts:
    whole, first, last = (file.first(name) for name in ("name", "first_name", "last_name"))
    # Beside Vorname or Prénom, the column Name or Nom holds the surname.
    both = first.notna() & whole.notna() & last.isna()
    lacks_first = [given not in name for given, name in zip(first[both], whole[both], strict=True)]
    whole[both] = whole[both].mask(pd.Series(lacks_first, whole.index[both], bool), first[both] + " " + whole[both])
    return (first + " " + last).fillna(whole).fillna(last).fillna(first)


def _tell_firms(table: pd.DataFrame, has_legal_form: "pd.Series[bool]") -> None:
    table["kind"] = table.kind.mask(table.kind.isna() & has_legal_form.reindex(table.index, fill_value=False), "firm")


def _kinds(texts: Sequence[str]) -> dict[str, str]:
    return {text: KINDS[word_key(text)] for text in texts if word_key(text) in KINDS}


def _risk_classes(texts: Sequence[str]) -> dict[str, str]:
    """A bank's own scale, such as 1 to 5, stays as it is."""
    return {text: RISK_CLASSES.get(word_key(text), text.lower()) for text in texts}


def _share_within_customers(table: pd.DataFrame) -> None:
    several = table[table.customer.notna() & table.customer.duplicated(keep=False)].sort_index()
    gaps = [name for name in OF_THE_CUSTOMER if 0 < several[name].count() < len(several)]
    for name, shared in several.groupby("customer")[gaps].transform("first").items() if gaps else ():
        table[name] = table[str(name)].fillna(shared)
