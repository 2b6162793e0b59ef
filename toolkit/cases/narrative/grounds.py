"""Why a case is reported: what its rows show, held against what is known of the subjects. Never what anyone meant."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from moneytrail.cases.narrative.facts import Facts, Subject, sentence
from moneytrail.cases.narrative.rows import Group, Row, listed, quoted, written
from moneytrail.model.alerts import SUSPICIOUS
from moneytrail.model.money import Money
from moneytrail.model.thresholds import reporting_threshold
from moneytrail.runtime.text import counted, few, printable

QUICK_DAYS = (1, 3, 7, 14)  # within which money counts as passed on
MOSTLY = 0.8
YOUNG_ACCOUNT = timedelta(days=180)
_BRANCH = re.compile(r"(?i)\b(?:branch|filiale|filiaal|agence|sucursal|kantoor)\W+(\w.*)")


def grounds(facts: Facts) -> Iterator[str]:
    """Paragraphs."""
    for subject in facts.subjects:
        observers = (_against_profile, _young_accounts, _cash, _just_under, _passed_on, _abroad)
        if seen := [sentence(text) for observe in observers for text in observe(facts, subject)]:
            yield f"Of {subject.name}: {' '.join(seen)}"
    yield from _in_common(facts)
    yield from _alerts(facts)
    decision = facts.case.decision
    if decision and decision.verdict == SUSPICIOUS:
        yield f"The analyst's assessment: {printable(decision.note.strip(), keep_lines=True)}"
    else:
        yield "[MISSING: the analyst's reason for suspicion]"
    yield from _earlier_reports(facts)


def _against_profile(facts: Facts, subject: Subject) -> Iterator[str]:
    # A customer file repeats the figure on each account. The highest counts, as in the alerts that a report quotes.
    on_file = subject.known("expected_monthly_turnover")
    declared = max(on_file, default=0)
    months = subject.received.by(lambda row: f"{row.timestamp:%B %Y}")
    if not declared or not months or months[0][1].value <= declared:
        return
    (month, most), above = months[0], {name for name, group in months if group.value > declared}
    highest = ", the highest for any of their accounts" * (len(on_file) > 1)
    yield (
        f"in {month} they received {most}, which is {most.value / declared:,.1f} times the monthly turnover of "
        f"{quoted(Money.of(round(declared, 2), facts.base_currency))} that is on file{highest}"
    )
    if len(above) > 1:
        during = subject.received.where(lambda row: f"{row.timestamp:%B %Y}" in above)
        yield f"what they received exceeded that turnover in each of {len(above)} months {during.cite}"


def _young_accounts(facts: Facts, subject: Subject) -> Iterator[str]:
    for id, holder in zip(subject.accounts, subject.holders, strict=True):
        if holder.opening_date and (credits := subject.received.into({id})):
            age, first = credits.rows[0].timestamp.date() - holder.opening_date, Group(credits.table, credits.rows[:1])
            if timedelta(0) <= age <= YOUNG_ACCOUNT:
                days = counted(age.days, "day")
                yield f"account {quoted(id)} was {days} old at its first reported credit {first.cite}"


def _cash(facts: Facts, subject: Subject) -> Iterator[str]:
    for verb, noun, side in (("paid in", "deposit", subject.received), ("taken out", "withdrawal", subject.sent)):
        if cash := side.where(lambda row: row.is_cash):
            branches = sorted({quoted(found[1]) for row in cash.rows if (found := _BRANCH.search(row.reference or ""))})
            where = f", at {len(branches)} branches ({few(branches, 8)})" if len(branches) > 1 else ""
            days = counted(len({row.timestamp.date() for row in cash.rows}), "day")
            yield f"{cash.total} was {verb} as cash, in {counted(len(cash), noun)} on {days}{where} {cash.cite}"


def _just_under(facts: Facts, subject: Subject) -> Iterator[str]:
    threshold = reporting_threshold(facts.settings, facts.base_currency)
    for noun, of_cash, side in (("credit", "cash deposit", subject.received), ("payment", "withdrawal", subject.sent)):
        near = side.where(
            lambda row: row.payments == 1 and threshold.is_just_under(row.value, row.amount, row.currency)
        )
        for (is_cash, currency), group in near.by(lambda row: (row.is_cash, row.currency)):
            if len(group) > 1:
                yield (
                    f"{counted(len(group), of_cash if is_cash else noun)}, together {group.total} {group.cite}, each "
                    f"lay just under the reporting threshold of {quoted(threshold.stated_for(currency))}"
                )


def _passed_on(facts: Facts, subject: Subject) -> Iterator[str]:
    """The shortest time that accounts for most of what was passed on at all."""
    within = {days: _paid_from_fresh_money(subject, timedelta(days)) for days in QUICK_DAYS}
    most = within[QUICK_DAYS[-1]].value
    if most and 2 * most >= subject.received.value:
        days = next(days for days, group in within.items() if group.value >= MOSTLY * most)
        yield f"they paid out {within[days].sum} within {counted(days, 'day')} of receiving as much {within[days].cite}"


def _paid_from_fresh_money(subject: Subject, lately: timedelta) -> Group:
    """The payments that recent credits cover, first in, first out. No credit covers two."""
    coming, paid = deque(subject.received.rows), []
    fresh: deque[tuple[Row, float]] = deque()
    held = 0.0
    for payment in subject.sent.rows:
        while coming and coming[0].timestamp <= payment.timestamp:
            fresh.append((credit := coming.popleft(), abs(credit.value)))
            held += abs(credit.value)
        while fresh and payment.timestamp - fresh[0][0].timestamp > lately:
            held -= fresh.popleft()[1]
        if (owed := abs(payment.value)) <= held + 0.005:
            paid.append(payment)
            held -= owed
            while fresh and owed >= fresh[0][1]:
                owed -= fresh.popleft()[1]
            if fresh:
                fresh[0] = fresh[0][0], fresh[0][1] - owed
    return Group(subject.sent.table, paid)


def _abroad(facts: Facts, subject: Subject) -> Iterator[str]:
    def crosses(row: Row) -> bool:
        return len({facts.account(id).country for id in (row.sender, row.receiver)} - {None}) == 2

    for verb, way, side, end in (
        ("received", "from", subject.received, "sender"),
        ("sent", "to", subject.sent, "receiver"),
    ):
        if abroad := side.where(crosses):
            countries = sorted({quoted(facts.account(getattr(row, end)).country) for row in abroad.rows})
            yield f"they {verb} {abroad.sum} {way} banks abroad ({few(countries, 8)}) {abroad.cite}"


def _in_common(facts: Facts) -> Iterator[str]:
    for particular, words in (("address", "address"), ("phone", "phone number"), ("beneficial_owner", "owner")):
        sharing = defaultdict(list)
        for subject in facts.subjects:
            for value in subject.known(particular):
                sharing[value].append(subject.name)
        for value, names in sharing.items():
            if len(names) > 1:
                yield sentence(f"the same {words} is on file for {listed(names)}: {quoted(value)}")


def _alerts(facts: Facts) -> Iterator[str]:
    for ground in facts.case.grounds.values():
        ids = set(ground.transfers)
        held = Group(facts.whole.table, [row for row in facts.whole.rows if row.id in ids])
        day = written(datetime.fromisoformat(ground.raised).astimezone(ZoneInfo(facts.settings.timezone)))
        raised = f"The institution's monitoring raised alert {ground.alert} on {day}"
        if len(held) == len(ids) and ground.observed:
            yield f"{raised}{f' {held.cite}' if held else ''}: {quoted(ground.observed)}"
        elif held:  # its words would give the names and sums that were excluded
            yield f"{raised}. Of its transfers, this report holds {held}."


def _earlier_reports(facts: Facts) -> Iterator[str]:
    own = {id for subject in facts.subjects for id in subject.accounts}
    reports = [(one.on, one.reference) for one in facts.case.filings]
    reports += [(one.filed_on, one.filing_reference) for one in facts.filed if own.intersection(one.accounts)]
    if reports:
        named = (f"{quoted(reference)} (filed on {on})" for on, reference in sorted(reports))
        yield f"Earlier reports on these accounts: {listed(named)}."
