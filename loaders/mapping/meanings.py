"""Columns that could change what a row means: a direction, status, zone, scale or second amount.

Each is found by its name or by its values, over the whole of `raw`. It is then understood, or it stops the load.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from moneytrail.loaders.errors import Choice, LoadError, UnclearError, quoted
from moneytrail.loaders.mapping import words
from moneytrail.loaders.mapping.columns import Reading
from moneytrail.loaders.mapping.contents import columns_of, ways_by_balance
from moneytrail.loaders.mapping.glossary import usual_key, words_of
from moneytrail.loaders.mapping.vocabulary import MONEY_FIELDS, TIME_FIELDS, USUAL_NAMES
from moneytrail.loaders.parsing.currencies import MINOR_DIGITS, known_currency
from moneytrail.loaders.parsing.zones import Zone, read_zones, to_utc
from moneytrail.loaders.sources.table import DATE, Table
from moneytrail.loaders.staging.stage import Stage
from moneytrail.runtime.text import few, name_key

_FEW = 30  # different values; a column with more in its first rows is no code
_MOST = 600  # as many as there are zones
_MOST_STATUSES = 10**7  # each may have its reason in it
_IN_UNIT = re.compile(r"(?i)\(in ([^\W\d]+)\)")
_FREE_TEXT = {"reference", "name", "merchant", "type", "sender", "receiver", "counterparty"}
_DESCRIPTIONS = ("reference", "counterparty", "counterparty_name")
_NOTHING = r"(?i)|[-0 .:]+|none|null|n/?a|no|false|ok"
_FIGURE = r"\D{0,5}\d[\d\s.,\x27eE+-]*\D{0,5}|-"


def spare_columns(table: Table, reading: Reading) -> list[int]:
    """The unused columns to look at. Of a long ledger, only those that its first rows show could matter."""
    unused = [place for place in range(len(table.columns)) if place not in reading.columns.values()]
    amounts = [table.sample(reading.columns[name]) for name in MONEY_FIELDS if name in reading.columns]
    if reading.is_statement or (unused and not all(re.search("[1-9]", cell) for cell in amounts[0])):
        return unused
    is_telling = [words.STATUS.search(name_key(name)) or _is_booking_day(name) for name in table.columns]
    return [place for place in unused if is_telling[place] or len(set(table.sample(place))) <= _FEW]


def _scale_question(evidence: str) -> UnclearError:
    return UnclearError(evidence, Choice("they are whole units", scale=0), Choice("they are hundredths", scale=2))


def _is_booking_day(name: str) -> bool:
    return "booking" in words_of(name) and words_of(name) <= {"booking", "date", "time", "utc"}


def _by_zone(stage: Stage, column: str, zones: dict[str, Zone], usual: Zone, local: str) -> str:
    cases = " ".join(f"WHEN {stage.bind(text)} THEN {to_utc(stage, local, zone)}" for text, zone in zones.items())
    return f"CASE {column} {cases} ELSE {to_utc(stage, local, usual)} END"


@dataclass
class Meanings:
    """Each method gives SQL over `raw`, and records in the reading what it has found."""

    stage: Stage
    table: Table
    reading: Reading
    spare: list[int]
    _values: dict[tuple[int, int], list[str]] = field(default_factory=dict)

    def column(self, name: str) -> str | None:
        return f"raw.c{self.reading.columns[name]}" if name in self.reading.columns else None

    @property
    def is_dated(self) -> str:
        """Repeated headers and footers must not pass for values."""
        return f"regexp_matches({next(filter(None, map(self.column, TIME_FIELDS)))}, '[0-9]')"

    def values(self, place: int, most: int = _MOST) -> list[str]:
        """A column's values, commonest first; none if it has too many to be a code."""
        if (place, most) not in self._values:
            found = self.stage.values(f"""SELECT c{place} FROM raw WHERE c{place} NOT NULL AND {self.is_dated}
                GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT {most + 1}""")
            self._values[place, most] = found if len(found) <= most else []
        return self._values[place, most]

    def evidence(self, place: int, values: Iterable[str]) -> str:
        shown = ", ".join(map(quoted, list(values)[:6]))
        return f"{self.table.name}: the column {quoted(self.table.columns[place])} holds {shown}"

    def _candidates(self, name: str, *also: str) -> list[int]:
        """The field's own column, and unless the user has spoken, any that might be it."""
        columns = self.reading.columns
        own = [columns[name]] if name in columns else []
        if name in self.reading.options.columns or self.table.own_fields:
            return own
        columns.pop(name, None)  # until its values bear its name out
        return [*own, *(columns[other] for other in also if other in columns), *self.spare]

    def is_named(self, name: str, place: int | None = None) -> bool:
        """Whether the user or the header says that a column, by default the field's own, is that field."""
        if (place := self.reading.columns.get(name) if place is None else place) is None:
            return False
        return name in self.reading.options.columns or usual_key(self.table.columns[place]) in USUAL_NAMES[name]

    def _take(self, name: str, place: int, how: str) -> None:
        self.reading.columns.setdefault(name, place)
        self.reading.how[place] = how

    def zone(self, default: str) -> Callable[[str], str]:
        """What wraps the SQL of a local time to give its instant."""
        header, stage = self.reading.zone, self.stage
        usual = read_zones([header], default).get(header) if header else default
        if usual is None and default == "UTC" and "timezone" not in self.reading.options.columns:
            raise LoadError(
                f"{self.table.name} gives its times in {quoted(str(header))}, which is not one certain time zone.",
                "Give --timezone ZONE, such as Asia/Kolkata, or --map timezone= if they are in UTC.",
            )
        usual = default if usual is None else usual
        for place in self._candidates("timezone"):
            values = self.values(place)
            zones = read_zones(values, default)
            unknown, is_named = [value for value in values if value not in zones], self.is_named("timezone", place)
            is_named |= bool(re.search("timezone|(utc|gmt|tz|time)offset", name_key(self.table.columns[place])))
            if unknown and is_named:
                raise UnclearError(
                    f"{self.evidence(place, unknown)}, which is not one certain time zone.",
                    Choice("the times are in the zone that --timezone names", map=["timezone="]),
                )
            # By its values alone, "+1", "Z" or "West" could be anything.
            is_plain = all(re.search(r"(?i)[/:t]|^.[01]\d[03]0$", value) and value != "West" for value in values)
            if zones and not unknown and (is_named or is_plain):
                self._take("timezone", place, "each row's time zone")
                return partial(_by_zone, stage, f"raw.c{place}", zones, usual)
        return lambda local: to_utc(stage, local, usual)

    def not_booked(self) -> str | None:
        """Whether a row is failed, cancelled or pending."""
        conditions, doubts, is_given = [], [], "status" in self.reading.options.columns
        booked = set(map(name_key, self.reading.options.booked_words))
        for place in self._candidates("status", "type", "balance"):
            name, is_named = self.table.columns[place], self.is_named("status", place)
            values = self.values(place, _MOST_STATUSES if is_named else _MOST)
            if not values or (words.OTHER_STATUS.search(name_key(name)) and not is_given):
                continue
            is_status = is_named or bool(words.STATUS.search(name_key(name)))
            is_code = place in self.spare and len(values) <= _FEW and words_of(name).isdisjoint(_FREE_TEXT)
            is_status |= is_code and any(map(words.hints_at_failure, values))
            flags = [words.TRUTH.get(name_key(value)) for value in values]
            means = words.flag_means_booked(name)
            if None not in flags and means is not None:  # as in isError or success
                states = {value: flag == means for value, flag in zip(values, flags, strict=True)}
            elif not booked and words.are_response_codes(name, values):
                states = {value: value == "00" for value in values}
            else:
                said = {value: name_key(value) in booked or words.is_booked(value, is_status) for value in values}
                is_complete = booked and (is_status or any(name_key(value) in booked for value in values))
                states = {value: bool(state) for value, state in said.items() if state is not None or is_complete}
            unbooked = [value for value, state in states.items() if not state]
            known = {*states, *(words.directions(values) if unbooked else ())}  # as in Debit, Credit and Memo
            unknown = [value for value in values if value not in known]
            is_half_known = len(states) >= len(unknown)
            is_mapped = place in self.reading.columns.values() and not is_given
            varies = is_status and unknown and (len(values) > 1 or self._has_blanks(place))
            if unknown and not is_mapped and (unbooked or is_half_known or varies):
                doubts.append((place, unknown, bool(states)))
            elif unbooked or (states and not unknown and not is_mapped):
                conditions.append(f"raw.c{place} IN {self.stage.bind(unbooked)}" if unbooked else "false")
                if not is_mapped:
                    self._take("status", place, f"not booked: {few(unbooked, 10)}" if unbooked else "all booked")
        if not (conditions or is_given):
            for place in self.spare:
                if words.FAILED_IF_FILLED.fullmatch(name_key(self.table.columns[place])) and self._has_blanks(place):
                    conditions.append(f"NOT regexp_full_match(coalesce(raw.c{place}, ''), '{_NOTHING}')")
                    self.reading.how[place] = "not booked: where it is filled"
        if not (conditions or is_given or self.reading.options.skip):
            self._refuse_signs_of_pending()
        for place, unknown, is_partly_known in doubts:
            matters = f"""SELECT 1 FROM raw WHERE c{place} IN {self.stage.bind(unknown)}
                AND NOT coalesce({" OR ".join(conditions) or "false"}, false) LIMIT 1"""
            # A code beside a status in words adds nothing, nor does a word in rows that are left out anyway.
            if (is_partly_known or not conditions) and self.stage.value(matters):
                own = f"status={self.table.columns[place]}"
                sure = [*(value for value in self.values(place) if words.is_booked(value, True)), ""]
                raise UnclearError(
                    f"{self.evidence(place, unknown)}, and it is not clear whether money moved in those rows. "
                    "Once some words are named as booked, every other unknown status is left out.",
                    *(Choice(f"{quoted(word)} is booked", map=[own], booked_words=[word]) for word in unknown[:3]),
                    *(Choice("none of these is", map=[own], booked_words=[word]) for word in sure[:1]),
                    Choice("that column does not matter", map=["status="]),
                )
        return " OR ".join(conditions) or None

    def _refuse_signs_of_pending(self) -> None:
        """A row without its day of booking, or with a status in its description, where payers can write too."""
        for place in self.spare:
            name = self.table.columns[place]
            if _is_booking_day(name) and any(map(DATE.fullmatch, self.table.sample(place))) and self._has_blanks(place):
                raise UnclearError(
                    f"{self.table.name}: the column {quoted(name)} is blank in some rows.",
                    Choice("those rows are not booked", skip=[f"{name}="]),
                    Choice("they are", map=["status="]),
                )
        texts = [place for name, place in self.reading.columns.items() if name in _DESCRIPTIONS]
        for place in texts if self.reading.is_statement else ():
            marked = f"SELECT DISTINCT c{place} FROM raw WHERE regexp_matches(c{place}, $p) AND {self.is_dated}"
            if found := sorted(self.stage.values(marked, p=words.PENDING)):
                raise UnclearError(
                    f"{self.evidence(place, found)}.",
                    Choice("those rows are not booked", skip=[f"{self.table.columns[place]}={one}" for one in found]),
                    Choice("they are", map=["status="]),
                )

    def _has_blanks(self, place: int) -> bool:
        """In rows with money. A footer may have digits where the dates stand."""
        money = f"coalesce({', '.join(filter(None, map(self.column, MONEY_FIELDS)))})"
        blank = f"SELECT 1 FROM raw WHERE c{place} IS NULL AND {self.is_dated} AND {money} NOT NULL LIMIT 1"
        return bool(self.stage.value(blank))

    def direction(self, number: str) -> str | None:
        """-1 for a row that a column calls a debit, and 1 for a credit. `number` is the row's amount."""
        options, stage = self.reading.options, self.stage
        given = {word.casefold(): -1 for word in options.debit_words} | {w.casefold(): 1 for w in options.credit_words}
        is_signed = None
        for place in self._candidates("direction", "type"):
            values, is_named = self.values(place), self.is_named("direction", place)
            if (len(values) > _FEW and not is_named) or place == self.side_of_balance():
                continue
            said = {value: given[value.casefold()] for value in values if value.casefold() in given}
            said = said or words.flagged_directions(self.table.columns[place], values) or self._by_balance(place)
            if not (is_named or said or words.directions(values, in_phrases=True)):
                continue
            if is_signed is None:
                is_signed = bool(stage.value(f"SELECT 1 FROM raw WHERE {number} < 0 AND {self.is_dated} LIMIT 1"))
            signs = words.directions(values, in_phrases=self.reading.is_statement and not is_signed) | said
            if len(values) == 2 and not signs and is_named and not self.reading.is_statement:
                signs = {values[0]: -1}  # between a sender and a receiver, the words only tell two legs apart
            if len(values) == 2 and len(signs) == 1 and (is_named or said):
                signs = dict.fromkeys(values, -sum(signs.values())) | signs
            sign = stage.lookup(f"raw.c{place}", signs)
            share = stage.value(
                f"SELECT avg(({sign} NOT NULL)::INT) FROM raw WHERE c{place} NOT NULL AND {self.is_dated}"
            )
            # Any column may say "C" throughout, or "IN" for India.
            is_telling = len(set(signs.values())) == 2 or (not is_signed and all(len(key) > 3 for key in signs))
            is_enough = (share or 0) > 0.9 or (is_named and not self.reading.is_statement)  # see legs.py
            if signs and is_enough and (is_named or said or is_telling):
                debits = [value for value in signs if signs[value] < 0]
                self._take("direction", place, f"debit: {', '.join(debits) or 'none'}")
                return sign
            is_needed = "direction" in options.columns or (is_named and not is_signed)
            if values and self.reading.is_statement and is_needed:
                unknown = [value for value in values if value not in signs]
                raise UnclearError(
                    f"{self.evidence(place, unknown)}, which is neither clearly debit nor credit.",
                    *(Choice(f"{quoted(word)} is money out", debit_words=[word]) for word in unknown[:2]),
                    Choice(f"{quoted(unknown[0])} is money in", credit_words=unknown[:1]),
                    Choice("that column does not matter", map=["direction="]),
                )
        return None

    def side_of_balance(self) -> int | None:
        """The column after the balance, if it says Dr or Cr of that and not of the amount."""
        if (place := self.reading.columns.get("balance", -2) + 1) not in self.spare:
            return None
        name, values = self.table.columns[place], self.values(place)
        is_its_own = "balance" in words_of(name) or name.endswith(".1")
        return place if is_its_own and values and len(words.directions(values)) == len(values) else None

    def _by_balance(self, place: int) -> dict[str, int]:
        """What a running balance shows of two words that we do not know. A card's may be what is owed."""
        fields, values = self.reading.columns, self.values(place)
        if len(values) != 2 or "balance" not in fields or len(words.directions(values, in_phrases=True)) == 2:
            return {}
        columns = columns_of(self.table)
        if any("card" in one.words for one in columns):
            return {}
        return ways_by_balance(columns[fields["amount"]], columns[fields["balance"]], columns[place])

    def likely_directions(self, among: str | None = None) -> list[Choice]:
        """For a statement whose amounts have one sign: each column with two values `among` its rows could say more."""
        taken = {place for name, place in self.reading.columns.items() if name != "type"}
        pairs = []
        for place in sorted({*self.spare, *self.reading.columns.values()} - taken):
            has_both = f"SELECT count(DISTINCT c{place}) = 2 FROM raw WHERE {among or self.is_dated}"
            if len(self.values(place)) == 2 and self.stage.value(has_both):
                pairs.append((self.table.columns[place], self.values(place)))
        return [
            Choice(f"{quoted(word)} in {quoted(name)} is money out", map=[f"direction={name}"], debit_words=[word])
            for name, values in sorted(pairs, key=lambda pair: len("".join(pair[1])))[:2]
            for word in values
        ]

    def digits(self, scale: int | str, currency: str) -> str:
        """The number of decimals that a scale means in a currency."""
        is_minor = scale == words.MINOR_UNITS
        return f"coalesce({self.stage.lookup(currency, MINOR_DIGITS)}, 2)" if is_minor else self.stage.bind(scale)

    def decimals(self, amount: str, currency: str) -> str | None:
        """How many of an amount's last digits are decimals."""
        stage, options, digits = self.stage, self.reading.options, partial(self.digits, currency=currency)
        if options.scale is not None:
            return digits(options.scale) if options.scale else None
        for place in self._candidates("decimals"):
            values, is_named = self.values(place), self.is_named("decimals", place)
            scales = {v: words.SCALES[key] for v in values for key in words.words_in(v)[:1] if key in words.SCALES}
            name = name_key(self.table.columns[place])
            is_unit = bool(scales and re.search("unit|denom|scale", name)) and "miles" not in map(name_key, values)
            if re.search("divisor|multiplier|factor", name) and all(re.fullmatch("10*|0.0*1", v) for v in values):
                is_unit = values != ["1"]  # which way it scales is open, unless it says
                scales = {v: len(v) - 1 for v in values if "divisor" in name and v[0] == "1"}
            is_unit |= name.endswith("nanos") and "amount" in name and values != ["0"]
            if is_named:
                scales |= {v: abs(int(v)) for v in values if re.fullmatch(r"-?[012]?\d", v)}
            if not values or not (is_named or is_unit):
                continue
            if unknown := [value for value in values if value not in scales]:
                raise _scale_question(f"{self.evidence(place, unknown)}, which may be the scale of the amounts.")
            has_fractions = f"SELECT 1 FROM raw WHERE regexp_matches({amount}, '[.,]\\d\\d?$|\\.\\d{{4,}}$') LIMIT 1"
            if not is_unit and "decimals" not in options.columns and stage.value(has_fractions):
                continue  # the export has applied them already
            self._take("decimals", place, "the scale of the amounts")
            cases = " ".join(f"WHEN {stage.bind(text)} THEN {digits(scale)}" for text, scale in scales.items())
            return f"CASE raw.c{place} {cases} ELSE 0 END"
        if scale := self.reading.scales.get("amount"):
            return digits(scale)
        self._refuse_unknown_scale()
        return None

    def _refuse_unknown_scale(self) -> None:
        for place in (self.reading.columns[name] for name in MONEY_FIELDS if name in self.reading.columns):
            cells, unit = list(filter(None, self.table.sample(place)))[:20], _IN_UNIT.search(self.table.columns[place])
            if unit and not known_currency(unit[1]) and words_of(unit[1]).isdisjoint({"currency", "amount"}):
                raise _scale_question(f"{self.table.name}: the amounts are in {quoted(unit[1])}.")
            if cells and all(re.fullmatch(r"[-+]?00\d{6,}[-+]?", cell) for cell in cells):
                raise _scale_question(f"{self.evidence(place, cells[:2])}, with a fixed width and no decimal mark.")
            if (sign := self._sign_of_an_api()) and not self.stage.value(
                f"SELECT 1 FROM raw WHERE NOT regexp_full_match(c{place}, '-?[0-9]{{2,}}|0') LIMIT 1"
            ):
                raise _scale_question(
                    f"{self.evidence(place, cells[:2])}, and no amount has decimals. With {sign}, it looks like the "
                    "output of a payment API, and those count in cents."
                )

    def _sign_of_an_api(self) -> str | None:
        """Where every currency has cents."""
        columns, sample = self.reading.columns, self.table.sample
        codes = set(sample(columns["currency"])) - {""} if "currency" in columns else {self.reading.currency or ""}
        if not all(known_currency(code) and code.upper() not in MINOR_DIGITS for code in codes):
            return None
        times = [cell for name in TIME_FIELDS if name in columns for cell in sample(columns[name])]
        signs = {f"the column {quoted(name)}": words.API.fullmatch(name_key(name)) for name in self.table.columns}
        is_epoch = all(re.fullmatch(r"1\d{9}(\d{3})?", cell) for cell in times)
        plain = {"its epoch times": is_epoch, "its currencies in lower case": "".join(codes).islower()}
        return next((sign for sign, holds in (*signs.items(), *plain.items()) if holds and codes and times), None)

    def find_second_amount(self) -> None:
        """A column that has figures only where the amount has none is the other half of the money."""
        columns, names = self.reading.columns, self.table.columns
        [own, *more] = [name for name in MONEY_FIELDS if name in columns]
        other = "credit" if own == "debit" else "debit"
        places = [*self.spare, *(columns[name] for name in ("received_amount", "value") if name in columns)]
        if more or not places or other in self.reading.options.columns:
            return
        has_amount = f"coalesce(regexp_matches(c{columns[own]}, '[1-9]'), false)"
        if not self.stage.value(f"SELECT 1 FROM raw WHERE NOT {has_amount} AND {self.is_dated} LIMIT 1"):
            return
        filled = {
            place: self.stage.value(f"""SELECT count(*) FROM raw WHERE regexp_matches(c{place}, '[1-9]')
                AND {self.is_dated}
                HAVING bool_and(NOT {has_amount} AND regexp_full_match(c{place}, '{_FIGURE}'))""")
            for place in places
            if words.is_booked(names[place]) is None
        }
        found = [place for place, rows in filled.items() if rows and rows == max(filter(None, filled.values()))]
        if not found:
            return
        if len(found) == 1 and own != "amount":
            self.reading.columns[other] = found[0]
            self.table.notes.append(
                f"Took the column {quoted(names[found[0]])} for {other}s: it has the other amounts."
            )
            return
        mine = f"{'credit' if own == 'amount' else own}={names[columns[own]]}"
        raise UnclearError(
            f"{self.evidence(found[0], self.values(found[0]))}, in rows where {quoted(names[columns[own]])} has "
            "nothing.",
            *(
                Choice(f"{quoted(names[place])} has the {other}s", map=[mine, f"{other}={names[place]}"])
                for place in found
            ),
            Choice("those are no payments' amounts", map=[f"{other}="]),
        )
