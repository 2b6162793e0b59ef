"""The fields that no usual name gives, from what the columns hold and from single words of their names.

A column is taken only where it alone fits. Where several do, the load asks.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import filterfalse, product

from moneytrail.ledger.identifiers import ibans_in
from moneytrail.loaders.errors import Choice, UnclearError, quoted
from moneytrail.loaders.mapping.contents import CLOCK, NUMBER_AS_DATE, Column, are_halves, by_balance, columns_of
from moneytrail.loaders.mapping.glossary import words_of
from moneytrail.loaders.mapping.vocabulary import MONEY_FIELDS, TIME_FIELDS, WORDS, attribute_names
from moneytrail.loaders.mapping.words import directions, is_booked, words_in
from moneytrail.loaders.parsing.currencies import known_currency
from moneytrail.loaders.sources.table import DATE, Table
from moneytrail.runtime.text import name_key

_SIDES = {"sender", "receiver", "counterparty"}
_NO_AMOUNT = {"aside", "balance", "fee"}
_NO_FIGURE = {"date", "time", "type", "status", "reference", "card", "id"}
_NO_PARTY = _NO_AMOUNT | _NO_FIGURE - {"id", "card"} | {"amount", "currency", "direction", "bic", "place"}
_PROSE = r".*(: |[^\W\d]{3} .*\d).*"  # unlike a name, it has labels or figures among its words
_FOREIGN = re.compile("(?i)foreign|orig|fremd|urspr|trang|tranj|\\bfcy")
_NUMBERED, _CODE = r".*\d{3}.*|.+@.+", r"\d{1,5}|."


class Clues:
    """`fields` has each field's place, and is added to. Those that the user has `given` are left alone."""

    def __init__(self, table: Table, fields: dict[str, int], given: Collection[str]) -> None:
        self._table, self._fields, self._given, self._columns = table, fields, given, columns_of(table)
        self.taken: dict[str, int] = {}

    def complete(self, has_owner: bool) -> None:
        """`has_owner` says that the user or the title has named a statement's account."""
        if "date" not in self._given and any("value" in one.words and one.holds(DATE) for one in self._mapped("date")):
            del self._fields["date"]  # a value date serves only where there is no other
        if self._lacks("timestamp", "date") and not any(one.holds(DATE) for one in self._mapped("time")):
            self._find_time()
        if self._lacks(*MONEY_FIELDS):
            self._find_money()
            self._doubt_currency()
        elif {*self._given}.isdisjoint(MONEY_FIELDS) and any(one.is_unsigned for one in self._mapped("amount")):
            self._take_all(way for way in self._ways_of_money() if "debit" in way)  # these say which way it went
        if self._lacks("fee") and self._mapped("balance"):
            self._choose("fee", [one for one in self._free({"aside"}) if "fee" in one.words and one.is_figure][:1])
        for side in ("sender", "receiver", "counterparty"):
            self._find_side(side)
        if self._lacks("receiver", "counterparty") and "sender" not in self._given:
            self._find_from_and_to()
        if self._lacks("sender", "receiver"):
            self._find_both_sides()
        if self._lacks("sender") or self._lacks("receiver"):
            self._find_statements_parties(has_owner)

    def booked_amount(self) -> Column | None:
        """Of a foreign payment's two amounts, a statement's is the one that its balance follows."""
        if {"amount", "currency"} & {*self._given} or not any(len(one.values) > 1 for one in self._mapped("currency")):
            return None
        others = [one for one in self._free() if "amount" in one.words and currency_in(one.name)]
        ways = by_balance([*self._mapped("amount"), *others], self._mapped("balance"))
        return ways[0]["amount"] if len(ways) == 1 and ways[0].get("amount") in others else None

    def settle_foreign_currency(self) -> None:
        """Beside a foreign amount, a column that is simply called "Currency" may be that amount's."""
        foreign = [one for one in self._free() if "amount" in one.words and _FOREIGN.search(one.name) and one.values]
        if "currency" in self._given or sum(one.is_currency for one in self._columns) != 1:
            return
        for currency, one in product(self._mapped("currency"), foreign):
            if not all(one.cells) and list(map(bool, currency.cells)) == list(map(bool, one.cells)):
                self._fields["original_currency"] = self._fields.pop("currency")
                return
            if len(currency.values) > 1:
                self._refuse_currencies([currency])

    def refuse_rows_for_parts(self) -> None:
        """A report may repeat a payment for each invoice that it settles."""
        parts = [one for one in self._free() if "amount" in one.words and one.is_figure]
        own = self._mapped(*_SIDES, "account", *TIME_FIELDS, "amount")
        keys = [one for one in self._columns if one.words & {"reference", "id"} and all(one.cells)]
        for amount, part, key in product(self._mapped("amount") if self._lacks("id") else (), parts, keys):
            rows = defaultdict(list)
            for row, cells in enumerate(zip(*(one.cells for one in (key, *own)), strict=True)):
                rows[cells].append(row)
            repeats = [group for group in rows.values() if len(group) > 1 and amount.numbers[group[0]]]
            gaps = [abs(sum(part.numbers[row] for row in group)) - abs(amount.numbers[group[0]]) for group in repeats]
            if gaps and max(map(abs, gaps)) < 0.005:
                raise UnclearError(
                    f"{self._table.name}: rows repeat a payment, and their {quoted(part.name)} adds up to its amount.",
                    Choice("they are one payment", map=[f"id={key.name}"]),
                    Choice("each is a payment", map=["id="]),
                )

    def find_counterpartys_bank(self) -> None:
        """A column of banks that names no side is the other party's if it tells two of one number apart."""
        banks = [
            one for one in self._free({"own"}) if one.words == {"bank"} or name_key(one.name) in attribute_names("bank")
        ]
        for party, bank in product(self._mapped("counterparty"), banks):
            pairs = {pair for pair in zip(party.cells, bank.cells, strict=True) if pair[0].isdigit() and pair[1]}
            if len(pairs) > len(dict(pairs)) and self._lacks("counterparty_bank"):
                self._take("counterparty_bank", bank)

    def refuse_bookkeepers_signs(self) -> None:
        """In a firm's own books a credit takes money from an account. A signed amount beside it gives that away."""
        if {*MONEY_FIELDS} & {*self._given} or not any(len(one.values) > 1 for one in self._mapped("account")):
            return
        amounts = [one for one in self._free(_NO_AMOUNT) if "amount" in one.words and not one.is_unsigned]
        for debit, credit, one in product(self._mapped("debit"), self._mapped("credit"), amounts):
            if one.numbers == [abs(a) - abs(b) for a, b in zip(debit.numbers, credit.numbers, strict=True)]:
                raise UnclearError(
                    f"{self._table.name}: {quoted(one.name)} is negative for credits, and positive for debits.",
                    Choice("money goes from the credited account to the debited one", map=[f"amount={one.name}"]),
                    Choice("it goes the other way", map=[f"debit={debit.name}", f"credit={credit.name}"]),
                )

    def second_columns(self) -> dict[str, int]:
        """By party, a column that has its account in rows where the first has none, as a number beside an IBAN."""
        found = {}
        for side in sorted(_SIDES):
            for own, one in product(self._mapped(side), self._accounts({"account"})):
                fills = any(cell and not first for first, cell in zip(own.cells, one.cells, strict=True))
                if fills and {side, "account"} == one.words and "account" in own.words:
                    found[side] = one.place
        return found

    def find_currency(self, is_optional: bool) -> None:
        """A column of currencies that goes unnoticed would have dollars added to yen."""
        found = [
            one for one in self._free() if one.is_currency or ("currency" in one.words and one.holds("[A-Z]{3,5}"))
        ]
        named = [one for one in found if "currency" in one.words or re.search("(?i)symbol|ticker|token", one.name)]
        named = [one for one in named if one.words.isdisjoint(_NO_AMOUNT)]
        # "Send currency" goes with "Send amount", and "Local currency" with "Local amount".
        others = [one for one in self._free() if "amount" in one.words]
        named = [one for one in named if _share_a_word(one, self._mapped(*MONEY_FIELDS))] or [
            one for one in named if not _share_a_word(one, others)
        ]
        if named and all(one.cells == named[0].cells for one in named):
            self._take("currency", named[0])
        elif named or (found and not is_optional):
            self._refuse_currencies(named or found)

    def _refuse_currencies(self, columns: Sequence[Column]) -> None:
        raise UnclearError(
            f"{self._table.name}: the column {quoted(columns[0].name)} holds currencies.",
            *(Choice(f"{quoted(one.name)} has the amounts'", map=[f"currency={one.place + 1}"]) for one in columns[:3]),
            Choice("they are not the amounts', and then name theirs with --currency CODE", map=["currency="]),
        )

    def _lacks(self, *names: str) -> bool:
        return not any(name in self._fields or name in self._given for name in names)

    def _mapped(self, *names: str) -> list[Column]:
        return [self._columns[self._fields[name]] for name in names if name in self._fields]

    def _free(self, unless: Iterable[str] = ()) -> list[Column]:
        """The unused columns that have none of these words."""
        used = set(self._fields.values())
        return [one for one in self._columns if one.place not in used and one.words.isdisjoint(unless)]

    def _take(self, name: str, column: Column) -> None:
        self._fields[name] = self.taken[name] = column.place

    def _choose(self, name: str, fitting: Sequence[Column]) -> None:
        if any(one.cells != fitting[0].cells for one in fitting):
            raise which_column(self._table, name, [one.name for one in fitting[:4]])
        for column in fitting[:1]:
            self._take(name, column)

    def _find_time(self) -> None:
        dated = [
            one
            for one in self._free({"aside"})
            if one.holds(DATE) or (one.holds(NUMBER_AS_DATE) and one.words & {"date", "time", "created", "booking"})
        ]
        dated.sort(key=lambda one: ("value" in one.words, one.cells.count(""), _is_constant(one)))
        # A payment's dates lie close together, and the first is when it was made. A date of birth lies far off.
        years = [set(re.findall(r"\b(?:19|20)\d\d\b", " ".join(one.values))) for one in dated]
        are_close = all(not own or not years[0] or own & years[0] for own in years)
        self._choose("date", dated[:1] if are_close else dated)
        if dated and self._lacks("time"):
            self._choose("time", [one for one in self._free({"aside"}) if one.holds(CLOCK)][:1])

    def _figures(self) -> list[Column]:
        """The columns that could hold a payment's amount, blank ones too."""
        free = [one for one in self._free(_NO_AMOUNT) if one.is_figure or not one.values]
        return [
            one
            for one in free
            if "amount" in one.words or (_way_of(one) and one.values) or one.words.isdisjoint(_NO_FIGURE)
        ]

    def _ways_of_money(self) -> list[dict[str, Column]]:
        """A debit and a credit that their names show; or else whatever a running balance bears out."""
        figures = self._figures()
        debits, credits = ([one for one in figures if _way_of(one) == way] for way in (-1, 1))
        if ways := [{"debit": one, "credit": other} for one in debits for other in credits if are_halves(one, other)]:
            return ways
        return by_balance(figures, [one for one in (*self._mapped("balance"), *self._free()) if one.is_figure])

    def _take_all(self, ways: Iterable[dict[str, Column]]) -> bool:
        """If they agree on the money."""
        first, *others = list(ways) or [{}]
        if any(way.get(name) != first.get(name) for way in others for name in MONEY_FIELDS):
            return False
        for name in filter(self._lacks, first):
            self._take(name, first[name])
        return bool(first)

    def _find_money(self) -> None:
        figures = [one for one in self._figures() if any(one.numbers)]
        named = [one for one in figures if one.words & {"amount", "value", "total"}]
        if not self._take_all(self._ways_of_money()):
            if not named and len(figures) == 2 and are_halves(*figures):
                raise UnclearError(
                    f"{self._table.name}: each row has a figure in {' or '.join(quoted(one.name) for one in figures)}.",
                    *(
                        Choice(f"{quoted(out.name)} is money out", map=[f"debit={out.name}", f"credit={other.name}"])
                        for out, other in (figures, figures[::-1])
                    ),
                )
            paid = [one for one in named if one.words & {"sender", "account", "send", "sent", "sell"}]
            is_plain = len(paid) == 1 and all(paid[0].numbers)
            self._choose("amount", paid if is_plain else named or [one for one in figures if one.is_money])

    def _doubt_currency(self) -> None:
        """Beside a second amount, a column that is simply called "Currency" could be either's."""
        for own, currency in product(self._mapped(*self.taken.keys() & MONEY_FIELDS), self._mapped("currency")):
            others = [one for one in self._free({"balance", "fee"}) if "amount" in one.words and any(one.numbers)]
            is_said = "currency" in self._given or "sender" in own.words or currency_in(own.name)
            if others and len(currency.values) > 1 and not is_said:
                self._refuse_currencies([currency])

    def _find_side(self, side: str) -> None:
        if not self._lacks(side):
            return
        words = {side, {"sender": "debit", "receiver": "credit"}.get(side, side)}
        own = [one for one in self._free(_NO_PARTY | _SIDES - {side}) if one.words & words and not one.is_money]
        self._choose(side, [one for one in own if "account" in one.words and "name" not in one.words and one.values])
        if self._lacks(side, f"{side}_name"):
            names = [one for one in own if {side, "name"} <= one.words and "bank" not in one.words and one.values]
            self._choose(f"{side}_name", names)

    def _find_from_and_to(self) -> None:
        """As "Von" and "An", or "Von Konto" and "An Konto". Over dates or amounts, the same words give a range."""
        texts = [one for one in self._columns if not (one.holds(DATE) or one.holds(CLOCK) or one.is_money)]
        by_word = {
            " ".join(word for word in words_in(one.name) if "account" not in words_of(word)): one
            for one in sorted(texts, key=lambda one: "account" in one.words)
        }
        for pair in WORDS["pairs"]["sides"].split():
            sender, receiver = (by_word.get(name_key(word)) for word in pair.split("/"))
            if sender and receiver and self._fields.get("sender", sender.place) == sender.place:
                self._take("sender", sender)
                self._take("receiver", receiver)

    def _find_both_sides(self) -> None:
        """A column such as payer_ref has accounts if some of its payers are payees too."""
        numbered = [one for one in self._free({"bic", "bank"}) if one.holds(_NUMBERED)]
        senders, receivers = ([one for one in numbered if side in one.words] for side in ("sender", "receiver"))
        pairs = [(a, b) for a, b in product(senders, receivers) if a.values & b.values and a.cells != b.cells]
        if len(pairs) == 1:
            self._take("sender", pairs[0][0])
            self._take("receiver", pairs[0][1])

    def _find_statements_parties(self, has_owner: bool) -> None:
        """The account whose statement it is stays the same from row to row, and the other party does not."""
        for label, owner in product(self._mapped("account"), self._mapped("account_owner")):
            if not (self._given or re.search(r"\d", "".join(label.values))):  # "Savings" would join all who have one
                self._take("account", owner)
                self._fields["account_name"] = label.place
                del self._fields["account_owner"]
        if self._lacks("account") and not has_owner:
            sides = {side: one for side in ("sender", "receiver") for one in self._mapped(side)}
            for side in (side for side, one in sides.items() if _is_constant(one) and one.holds(_NUMBERED)):
                self._take("account", self._columns[self._fields.pop(side)])
        for other, own in product(self._mapped("account"), filter(_is_constant, self._accounts({"account"}))):
            is_own = "account" in own.words and own.words.isdisjoint(_SIDES)
            if is_own and len(other.values) > 1 and not (self._given or self._mapped("counterparty")):
                self._take("counterparty", other)
                self._take("account", own)
        if self._lacks("account") and not has_owner:
            numbered = self._accounts({"account", "card"})
            self._choose("account", [one for one in numbered if _is_constant(one) or "own" in one.words])
        if not (self._lacks("counterparty") and (has_owner or any(map(_is_constant, self._mapped("account"))))):
            return
        self._choose("counterparty", [one for one in self._accounts({"account"}) if not _is_constant(one)])
        if self._lacks("counterparty_name", "sender", "receiver", "sender_name", "receiver_name"):
            names = [one for one in self._free(_NO_PARTY | {"account", "bank", "card", "own"}) if one.values]
            names = [one for one in names if one.words & {"name", "merchant"} and not _is_constant(one)]
            self._choose("counterparty_name", sorted(names, key=lambda one: one.cells.count(""))[:1])
        if self._lacks("reference", "counterparty"):  # every statement describes its lines
            texts = [one for one in possible_parties(self._free()) if one.holds(r".*[^\W\d]{3}.*")]
            prose = [one for one in self._free(_NO_PARTY - {"reference"}) if one.holds(_PROSE)]
            self._choose("reference", prose[:1] or texts[: len(texts) == 1])

    def _accounts(self, words: set[str]) -> list[Column]:
        free = [one for one in self._free(_NO_PARTY - {"balance"} | {"name"}) if one.holds(_NUMBERED)]
        free = [one for one in free if not (one.is_money or (one.is_figure and "balance" in one.words))]
        return [
            one for one in free if one.words & words or all(ibans_in(value) and len(value) < 43 for value in one.values)
        ]


def possible_parties(columns: Iterable[Column]) -> list[Column]:
    """Those that neither their name nor their cells rule out as a statement's other party."""

    def is_something_else(column: Column) -> bool:
        if not column.words.isdisjoint(_NO_PARTY | {"bank", "card", "own"}) or _is_constant(column):
            return True
        if column.words <= {"id"} and not column.name.isdigit():  # "Operation", "No."
            return True
        said = {*directions(column.values), *(value for value in column.values if is_booked(value) is not None)}
        is_text = column.words.isdisjoint({*_SIDES, "name", "account"}) and column.holds(_PROSE)
        is_code = 2 * len(said) >= len(column.values) or column.is_currency or column.holds(_CODE)
        return is_text or is_code or column.is_money or column.holds(DATE) or column.holds(CLOCK)

    return list(filterfalse(is_something_else, columns))


def currency_in(name: str) -> str | None:
    """The currency that an amount's column names, as in "Card amount (UAH)"."""
    return next(filter(None, map(known_currency, re.findall(r"\b[A-Z]{3}\b|[€£]", name))), None)


def which_column(table: Table, name: str, columns: Sequence[str]) -> UnclearError:
    return UnclearError(
        f"{table.name}: {' or '.join(map(quoted, columns))} could be the {name}.",
        *(Choice(f"it is {quoted(one)}", map=[f"{name}={one}"]) for one in columns),
    )


def _share_a_word(currency: Column, amounts: Iterable[Column]) -> bool:
    own = {word for word in words_in(currency.name) if "currency" not in words_of(word)}
    return any(own.intersection(words_in(one.name)) for one in amounts)


def _is_constant(column: Column) -> bool:
    return len(column.values) == 1 and len(column.cells) > 1 and all(column.cells)


def _way_of(column: Column) -> int:
    """-1 if its name speaks of money out, or else 1 if of money in."""
    name = re.sub(r"(?i) in (?=\w)", " ", column.name)  # as in "Amount in euros"
    said = [word for word in (*words_of(name), *words_in(name)) if len(word) > 1]
    return min(directions(said).values(), default=0)
