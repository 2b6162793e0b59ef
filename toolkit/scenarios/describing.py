"""A ring of suspects as one finding."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moneytrail.ledger.findings import finding_of, total_of
from moneytrail.model.alerts import VICTIM
from moneytrail.model.findings import Finding
from moneytrail.model.scores import shared_out
from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.text import counted
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.following import OwnMoves, rest_of, without_strays
from moneytrail.scenarios.rings import Ring
from moneytrail.scenarios.story import Story, listed
from moneytrail.scenarios.suspects import MINOR, Suspect

DETECTOR = "scenarios"
SUBJECT = "subject"
TOLD = 2  # members whose reasons are given in full
SHARED_TOLD = 3  # sentences on what members share, and as many on whom they deal with
# What several customers who do the same thing together are called.
_OF_SEVERAL = dict.fromkeys(("money mule", "new account"), "mule network")
_OF_SEVERAL |= dict.fromkeys(("unexplained cash", "funnel account", "structuring"), "smurfing")


class _Sentence(NamedTuple):
    text: str
    observed: str  # without what judges


def _fact(text: str) -> _Sentence:
    return _Sentence(_full_stop(text), _full_stop(text))


def _full_stop(text: str) -> str:
    """One is enough after a name such as "Novak s.r.o."."""
    return re.sub(r"(?<=\w)\.\.(?= |$)", ".", text)


def _judgement(text: str) -> _Sentence:
    return _Sentence(text, "")


class Describer:
    def __init__(self, book: Book) -> None:
        self.book = book

    @cached_property
    def own_moves(self) -> OwnMoves:
        return OwnMoves(self.book)

    def finding(self, ring: Ring) -> Finding:
        book, ledger = self.book, self.book.ledger
        rows, sentences = set[int](), list[_Sentence]()
        whole = [one for one in ring.members if len(self._within(ring, one)) == len(one.places)]
        told = [one for one in ring.members[:TOLD] if one in whole]
        for place, member in enumerate(ring.members):
            held = self._within(ring, member)
            follows = any(one.scenario.follows_money for one in member.reasons) and len(held) == len(member.places)
            rest = rest_of(book, member.customer, held) if follows else held[:0]
            rest = np.intersect1d(rest, without_strays(book, np.union1d(held, rest)))
            lines = book.lines.take(np.union1d(held, rest))
            rows.update(lines.row.tolist(), self.own_moves.funding(member.customer, lines.row[lines.debit]).tolist())
            sentences += self._told(member, rest, in_full=not place) if member in told else []
        sentences += self._others([one for one in ring.members if one not in told])

        sentences = self._introduction(ring, rows) + sentences
        ordered = np.array(sorted(rows))
        touched = np.union1d(ledger.sender[ordered], ledger.receiver[ordered])
        roles = {
            account: VICTIM if member.is_victim else SUBJECT
            for member in ring.members
            for account in touched[book.of_account[touched] == member.customer].tolist()
        }
        breakdown = {name.replace("_", " "): part for name, part in shared_out(ring.score, ring.parts).items()}
        reason, observed = (" ".join(filter(None, texts)) for texts in zip(*sentences, strict=True))
        finding = finding_of(ledger, DETECTOR, _typology(ring), rows, breakdown, reason, roles, roles)
        return replace(
            finding, observed=observed, context=tuple(self._briefly(one) for one in whole if one not in told)
        )

    def _within(self, ring: Ring, member: Suspect) -> Ints:
        """A member's evidence. Of a faintly suspect firm, only its dealings with the ring, if it has any."""
        is_needed = any(one.scenario.is_policy or one.scenario.name == "layering" for one in member.reasons)
        if is_needed or member.score >= MINOR * ring.members[0].score or not self.book.who.firm[member.customer]:
            return member.places
        lines = self.book.lines.take(member.places)
        inside = np.isin(lines.other_customer, [one.customer for one in ring.members]) | np.isin(
            lines.account, ring.shared
        )
        return member.places[inside] if inside.any() else member.places

    def _name(self, member: Suspect) -> str:
        return self.book.name(self.book.who.account[member.customer])

    def _introduced(self, member: Suspect) -> str:
        trade = self.book.who.trade[member.customer]
        return f"{self._name(member)} ({trade})" if trade else self._name(member)

    def _briefly(self, member: Suspect) -> str:
        reason = member.leading
        return _full_stop(f"{self._introduced(member)} {reason.tell(Story(self.book, member.customer, reason.places))}")

    def _others(self, members: list[Suspect]) -> list[_Sentence]:
        """They are named under their main reason. What the bank itself asked for is always told."""
        by_typology, policies = defaultdict[str, list[str]](list), []
        for member in members:
            by_typology[member.leading.scenario.typology].append(self._name(member))
            for reason in (one for one in member.reasons if one.scenario.is_policy):
                policies.append(f"{self._name(member)} {reason.tell(Story(self.book, member.customer, reason.places))}")
        groups = "; ".join(f"{listed(names)} ({typology})" for typology, names in by_typology.items())
        return [_judgement(f"The alert also covers {groups}."), *map(_fact, policies)] if members else []

    def _introduction(self, ring: Ring, rows: set[int]) -> list[_Sentence]:
        """The first sentence must stand alone in a listing."""
        book, count = self.book, len(ring.members)
        if count == 1:
            return []
        who = listed([self._name(one) for one in ring.members], 3)
        moved = f"{counted(len(rows), 'payment')}, in and out, of {total_of(book.ledger, rows)}"
        opening = f"{who} appear to act together in {moved}"
        sentences = [*self._links(ring), *self._common_parties(ring)]
        lines = book.lines.take(np.concatenate([one.places for one in ring.members]))
        is_much = lines.value[lines.deposit].sum() >= 0.1 * lines.value[lines.credit].sum()
        depositors = [one for one in ring.members if one.customer in lines.customer[lines.deposit]]
        if is_much and len(depositors) > 1:
            cash = total_of(book.ledger, lines.row[lines.deposit].tolist())
            sentences.append(f"{self._some(ring, depositors)} paid in cash, {cash} together.")
        return [_Sentence(f"{opening} ({_typology(ring)}).", f"{opening}."), *map(_fact, sentences)]

    def _some(self, ring: Ring, members: Sequence[Suspect]) -> str:
        if len(members) < len(ring.members):
            return listed([self._name(one) for one in members], 3)
        return f"All {len(members)}" if len(members) > 2 else "Both"

    def _links(self, ring: Ring) -> list[str]:
        links, accounts = self.book.links, self.book.who.account
        own = {one: {link.id for link in links.of([accounts[one.customer]])} for one in ring.members}
        shared = links.among(accounts[[one.customer for one in ring.members]].tolist())
        return self._each(ring, "share", [(str(link), [one for one in own if link.id in own[one]]) for link in shared])

    def _common_parties(self, ring: Ring) -> list[str]:
        book, members = self.book, {one.customer for one in ring.members}
        outside = [account for account in ring.shared if book.of_account[account] not in members]
        own = {one: set(book.lines.other[one.places].tolist()) for one in ring.members}
        users = [(book.name(far), [one for one in own if book.links.holder[far] in own[one]]) for far in outside]
        return self._each(ring, "deal with", users)

    def _each(self, ring: Ring, verb: str, things: list[tuple[str, list[Suspect]]]) -> list[str]:
        """Each thing comes with the members who have it in common, and is said only of them."""
        by_members = defaultdict[tuple[Suspect, ...], list[str]](list)
        for thing, members in things:
            by_members[tuple(members)].append(thing)
        largest = sorted((some for some in by_members if len(some) > 1), key=len, reverse=True)[:SHARED_TOLD]
        return [f"{self._some(ring, some)} {verb} {listed(by_members[some], 3)}." for some in largest]

    def _told(self, member: Suspect, rest: Ints, in_full: bool) -> list[_Sentence]:
        """A further reason about payments that are already described is only named."""
        book, name = self.book, self._name(member)
        sentences, named, told = list[_Sentence](), [], rest[:0]
        for reason in sorted(member.reasons, key=lambda one: one is not member.leading):
            story = Story(book, member.customer, reason.places, told)
            adds = in_full and (not story.repeats() or reason.scenario.typology == "turnover above profile")
            if sentences and not (adds and member.rests_on(reason)) and not reason.scenario.is_policy:
                named.append(reason.scenario.typology)
                continue
            subject = f"Also, {name}" if sentences else self._introduced(member)
            sentences.append(_fact(f"{subject} {reason.tell(story)}"))
            told = np.union1d(told, reason.places)
        if named:
            sentences.append(_judgement(f"Further grounds: {', '.join(dict.fromkeys(named))}."))
        if in_full and book.lines.value[rest].sum() >= 0.1 * book.lines.value[member.places].sum():
            sentences.append(_fact(f"Around that time {name} {Story(book, member.customer, rest).dealings()}."))
        lowered = dict.fromkeys(one.lowered.sentence for one in member.reasons if one.lowered)
        return [*sentences, *map(_judgement, lowered)]


def _typology(ring: Ring) -> str:
    """That of most of the ring's score, by each member's leading reason."""
    weights = defaultdict[str, float](float)
    for member in ring.members:
        scenario = member.leading.scenario
        weights[scenario.typology] += member.score / 2 if scenario.is_general else member.score
    typology = max(weights, key=lambda name: weights[name])
    return _OF_SEVERAL.get(typology, typology) if len(ring.members) > 2 else typology
