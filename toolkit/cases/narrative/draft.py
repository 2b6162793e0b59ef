"""The first text of a narrative: who, what, when, where, how and why. It states what was seen, and never intent."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from moneytrail.cases.narrative.facts import Facts, Subject, sentence
from moneytrail.cases.narrative.grounds import grounds
from moneytrail.cases.narrative.rows import Group, Row, listed, quoted, written
from moneytrail.model.accounts import amounts_once
from moneytrail.model.entries import Wording
from moneytrail.model.money import Money
from moneytrail.model.transfers import parties, total
from moneytrail.runtime.text import counted

Key = TypeVar("Key")
MOST_PARTIES = 25  # victims, and others; subjects are all named
MOST_TOLD = 8  # kinds, references or routes in one list
# What a report form asks of a subject.
PARTICULARS = {
    "date_of_birth": "date of birth",
    "address": "address",
    "residence": "country of residence",
    "id_number": "identification number",
    "occupation": "occupation or business",
}


def draft(facts: Facts) -> Wording:
    if not facts.whole:
        return Wording("[MISSING: the transfers to report]")
    sections = {"SUMMARY": _summary, "WHO": _who, "WHAT": _what, "WHEN": _when, "WHERE": _where, "HOW": _how}
    sections["WHY IT IS REPORTED"] = grounds
    text = "\n\n".join(part for title, write in sections.items() for part in (title, *write(facts)))
    return Wording(text, {name: list(rows) for name, rows in facts.whole.table.groups.items()})


def money_once(facts: Facts) -> str:
    """Across currencies it can only be an estimate, in the base currency."""
    rows = facts.whole.rows
    if len(currencies := {row.currency for row in rows}) == 1:
        return quoted(Money.of(amounts_once(rows, facts.case.accounts), currencies.pop()))
    worth = amounts_once((replace(row, amount=row.value) for row in rows), facts.case.accounts)
    return f"money worth about {quoted(Money.of(round(worth), facts.base_currency))}"


def _summary(facts: Facts) -> Iterator[str]:
    whole, once, settings = facts.whole, money_once(facts), facts.settings
    institution = quoted(
        settings.institution or "This institution" + f" ({settings.our_bank})" * bool(settings.our_bank)
    )
    names = [subject.name for subject in facts.subjects]
    about = f" It concerns {listed(names) if len(names) <= 3 else counted(len(names), 'subject')}." if names else ""
    accounts = counted(facts.case.count_accounts(), "account")
    yield f"{institution} reports {once} {whole.cite}, which moved through {accounts} {whole.period}.{about}"
    if once != whole.total:
        converted = ", at the ledger's exchange rates" * (len(total(whole.rows).parts) > 1)
        yield f"That counts the money once, however often it was passed on{converted}. Added up, it makes {whole}."
    if any(event.trace for event in facts.case.events):
        yield (
            "Transfers were chosen by following the money from account to account. Each is stated in full, even "
            "where only part of it was the money followed."
        )
    yield "Row numbers refer to the attached transfers."


def _who(facts: Facts) -> Iterator[str]:
    yield from (_introduction(facts, subject) for subject in facts.subjects)
    if not facts.subjects:
        yield "[MISSING: the subjects of this report]"
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in facts.whole.rows:
        for id in parties([row]):
            rows[id].append(row)
    dealings = {id: Group(facts.whole.table, its) for id, its in rows.items() if not facts.account(id).pseudo}

    def told(id: str) -> str:
        sides = (("sent", dealings[id].out_of({id})), ("received", dealings[id].into({id})))
        done = [f"{verb} {group}" for verb, group in sides if group] or [f"paid itself {dealings[id]}"]
        return f"{facts.called(id)} {listed(done)}"

    def each(ids: Collection[str], heading: str) -> Iterator[str]:
        ordered = sorted(ids, key=lambda id: (-dealings[id].value, id))
        if ordered:
            yield "\n- ".join([heading, *(sentence(told(id)) for id in ordered[:MOST_PARTIES])])
        if rest := set(ordered[MOST_PARTIES:]):
            theirs = facts.whole.where(lambda row: not rest.isdisjoint(parties([row])))
            yield f"The remaining {counted(len(rest), 'account')}, named in the attached rows, took part in {theirs}."

    victims = dealings.keys() & facts.case.victims
    yield from each(victims, f"Reported as possible victims, and not as subjects: {counted(len(victims), 'account')}.")
    others = dealings.keys() - victims - {id for subject in facts.subjects for id in subject.accounts}
    listing = "Being listed says only that they sent or received a reported transfer."
    yield from each(others, f"{counted(len(others), 'other account')} took part. {listing}")


def _introduction(facts: Facts, subject: Subject) -> str:
    asked = {
        key: words for key, words in PARTICULARS.items() if (key, subject.known("kind")) != ("date_of_birth", ["firm"])
    }
    known = {words: " or ".join(map(quoted, subject.known(key))) for key, words in asked.items()}
    lacking = ["name"] * bool(subject.accounts and subject.name.startswith("the holder of"))
    lacking += [words for words, value in known.items() if not value]
    parts = [f"subject: {subject.name}", *(f"{words}: {value}" for words, value in known.items() if value)]
    parts += [f"beneficial owner: {quoted(owner)}" for owner in subject.known("beneficial_owner")]
    for id, holder in zip(subject.accounts, subject.holders, strict=True):
        bank, turnover = facts.account(id).bank, holder.expected_monthly_turnover
        parts.append(
            f"holds account {quoted(id)}"
            + (f" at {quoted(bank)}" if bank else "")
            + (f", opened on {written(holder.opening_date)}" if holder.opening_date else "")
            + (
                f", expected to turn over {quoted(Money.of(round(turnover, 2), facts.base_currency))} a month"
                if turnover
                else ""
            )
        )
    parts += ["no account of theirs is known"] * (not subject.accounts)
    return " ".join(map(sentence, parts + [f"not on file: {', '.join(lacking)}"] * bool(lacking)))


def _what(facts: Facts) -> Iterator[str]:
    whole = facts.whole
    if len(currencies := whole.by(lambda row: row.currency)) > 1:
        yield f"By currency: {'; '.join(str(group) for _, group in currencies)}."
    if any(row.currency == "" for row in whole.rows):
        yield "The ledger names no currency for the amounts that show none."
    if kinds := whole.where(lambda row: row.type).by(lambda row: row.type):
        yield f"By type of payment: {_parts(kinds, quoted, 'other types')}."
    if references := whole.where(lambda row: row.reference).by(lambda row: row.reference):
        yield "The references read: " + _parts(references, lambda text: f'"{quoted(text)}"', "other references") + "."
    largest, smallest = (Group(whole.table, [end(whole.rows, key=lambda row: row.value)]) for end in (max, min))
    if len(whole) == 1:
        yield f"It is one transfer, of {largest.total} {largest.cite}."
    else:
        yield f"The largest was {largest.total} {largest.cite}, and the smallest {smallest.total} {smallest.cite}."
    if batched := whole.where(lambda row: row.payments > 1):
        payments = counted(sum(row.payments for row in batched.rows), "payment")
        yield f"Some rows each sum several payments: {batched}, which stand for {payments}."


def _when(facts: Facts) -> Iterator[str]:
    whole, case, zone = facts.whole, facts.case, facts.settings.timezone
    days = whole.by(lambda row: row.timestamp.date())
    parts = [
        f"the activity took place {whole.period}{f', on {len(days):,} separate days' * (len(days) > 1)} {whole.cite}"
    ]
    if 1 < len(days) < len(whole):
        parts.append(f"the most moved on {written(days[0][0])}: {days[0][1]}")
    noticed = min([case.events[0].at, *(datetime.fromisoformat(one.raised) for one in case.grounds.values())])
    parts += [
        f"it was first noticed on {written(noticed.astimezone(ZoneInfo(zone)))}",
        f"dates and times are in {zone}",
    ]
    yield " ".join(map(sentence, parts))


def _where(facts: Facts) -> Iterator[str]:
    def place(id: str, row: Row) -> str:
        account = facts.account(id)
        if account.pseudo:
            return "cash" if row.is_cash else quoted(id)
        bank = quoted(account.bank) if account.bank else "an unnamed bank"
        return bank + (f" ({quoted(account.country)})" if account.country else "")

    if not any(facts.account(id).bank or facts.account(id).country for id in parties(facts.whole.rows)):
        yield "The ledger names neither the banks nor the countries of these accounts."
        return
    routes = facts.whole.by(lambda row: (place(row.sender, row), place(row.receiver, row)))
    yield sentence(_parts(routes, lambda ends: "from {} to {}".format(*ends), "on other routes"))


def _how(facts: Facts) -> Iterator[str]:
    def moved(verb: str, way: str, of_cash: str, group: Group, end: str) -> Iterator[tuple[int, str]]:
        for is_cash, part in group.by(lambda row: row.is_cash):
            others = dict.fromkeys(getattr(row, end) for row in part.rows)
            done = (
                f"{of_cash} {part.total} in cash" if is_cash else f"{verb} {part.sum} {way} {facts.all_called(others)}"
            )
            yield part.rows[0].row, f"{done} {part.period} {part.cite}"

    for subject in facts.subjects:
        steps = [
            *moved("received", "from", "was credited", subject.received, "sender"),
            *moved("paid", "to", "took out", subject.sent, "receiver"),
        ]
        held = set(subject.accounts)
        if own := Group(facts.whole.table, [row for row in facts.whole.rows if parties([row]) <= held]):
            steps.append((own.rows[0].row, f"moved {own.sum} between their own accounts {own.cite}"))
        done = listed(text for _, text in sorted(steps)) if steps else "is party to none of the reported transfers"
        yield sentence(f"{subject.name} {done}")
    holder = {id: subject.name for subject in facts.subjects for id in subject.accounts}
    if among := facts.whole.where(lambda row: len({holder.get(row.sender), holder.get(row.receiver), None}) == 3):
        yield f"Of these, the subjects paid each other {among}."
    if rest := facts.whole.where(lambda row: holder.keys().isdisjoint(parties([row]))):
        yield f"Among accounts that are no subject's, there moved {rest.sum} {rest.period} {rest.cite}."


def _parts(parts: Sequence[tuple[Key, Group]], name: Callable[[Key], str], others: str) -> str:
    """The largest parts, and the sum of the rest."""
    told = [f"{name(key)}, {group}" for key, group in parts[:MOST_TOLD]]
    if rest := sorted((row for _, group in parts[MOST_TOLD:] for row in group.rows), key=lambda row: row.row):
        told.append(f"{others}, {Group(parts[0][1].table, rest)}")
    return "; ".join(told)
