"""A ring of suspects as one finding."""

from collections import defaultdict

import numpy as np

from moneytrail.ledger.findings import finding_of, total_of
from moneytrail.model.findings import Finding
from moneytrail.model.scores import combined, shared_out
from moneytrail.runtime.arrays import Ints
from moneytrail.scenarios.book.book import Book
from moneytrail.scenarios.following import OwnMoves, rest_of
from moneytrail.scenarios.rings import Ring
from moneytrail.scenarios.scenario import FAINT
from moneytrail.scenarios.story import Story, name_of
from moneytrail.scenarios.suspects import Reason, Suspect

DETECTOR = "scenarios"
TOGETHER = "acting together"
FELLOW = 0.4  # the weight of each member but the strongest
A_FEEDER = 12.0  # the score for each member beyond the second who deals with the ring's common party
TOLD = 6  # members whose reasons are given in full
_OF_SEVERAL = {"money mule": "mule network", "new account": "mule network", "unexplained cash": "smurfing"}
_OF_SEVERAL |= {"funnel account": "smurfing", "structuring": "smurfing"}


def weights_of(ring: Ring) -> tuple[float, dict[str, float]]:
    """The ring's score, and how much each scenario has to do with it."""
    members = sorted(ring.members, key=lambda one: -one.score)
    scores = [one.score * (FELLOW if place else 1) for place, one in enumerate(members)]
    weights = defaultdict[str, float](float)
    for member, score in zip(members, scores, strict=True):
        for name, part in shared_out(score, member.parts).items():
            weights[name] += part
    if ring.shared and len(members) > 2:
        scores.append(min(A_FEEDER * (len(members) - 2), 3 * A_FEEDER))
        weights[TOGETHER] = scores[-1]
    return combined(scores), weights


class Describer:
    def __init__(self, book: Book) -> None:
        self.book, self.own_moves = book, OwnMoves(book)

    def finding(self, ring: Ring) -> Finding:
        book, ledger = self.book, self.book.ledger
        members = sorted(ring.members, key=lambda one: -one.score)
        rows, sentences = set[int](), self._introduction(ring, members)
        for place, member in enumerate(members):
            reasons = [one for one in member.reasons if one.score >= FAINT / 2 or one is member.reasons[0]]
            held = np.unique(np.concatenate([one.places for one in reasons]))
            rest = self._rest(member.customer, reasons, held)
            lines = book.lines.take(np.union1d(held, rest))
            rows.update(lines.row.tolist(), self.own_moves.funding(member.customer, lines.row[lines.debit]).tolist())
            if place < TOLD:
                sentences += self._told(member.customer, reasons, held, rest)
        if others := [self._name(one.customer) for one in members[TOLD:]]:
            sentences.append(f"The like was found for {', '.join(others)}.")

        breakdown = shared_out(*weights_of(ring))
        scenarios = {one.scenario.name: one.scenario for member in members for one in member.reasons}
        typology = next(scenarios[name].typology for name in breakdown if name in scenarios)
        typology = _OF_SEVERAL.get(typology, typology) if len(members) > 2 else typology
        ordered = np.array(sorted(rows))
        touched = np.union1d(ledger.sender[ordered], ledger.receiver[ordered])
        roles = {
            account: "victim" if member.reasons[0].scenario.name == "scam_victim" else "subject"
            for member in members
            for account in touched[book.of_account[touched] == member.customer].tolist()
        }
        named = {name.replace("_", " "): part for name, part in breakdown.items()}
        return finding_of(ledger, DETECTOR, typology, rows, named, " ".join(sentences), roles, roles)

    def _name(self, customer: int) -> str:
        return name_of(self.book, self.book.who.account[customer])

    def _rest(self, customer: int, reasons: list[Reason], held: Ints) -> Ints:
        if not any(one.scenario.follows_money for one in reasons):
            return held[:0]
        return rest_of(self.book, customer, held)

    def _introduction(self, ring: Ring, members: list[Suspect]) -> list[str]:
        if len(members) == 1:
            return []
        book = self.book
        accounts = book.who.account[[one.customer for one in members]].tolist()
        sentences = [f"{len(members)} customers appear to act together."]
        if links := book.links.among(accounts):
            sentences.append(f"{'Some' if len(members) > 2 else 'They'} share {' and '.join(map(str, links[:3]))}.")
        if ring.shared:
            names = " and ".join(name_of(book, account) for account in ring.shared[:2])
            sentences.append(f"{'Several' if len(members) > 2 else 'Both'} deal with {names}.")
        lines = book.lines.take(np.concatenate([one.places for one in members]))
        cash = lines.take(lines.cash & lines.credit)
        if len(np.unique(cash.customer)) > 1:
            sentences.append(f"Between them they paid in {total_of(book.ledger, cash.row.tolist())} in cash.")
        return sentences

    def _told(self, customer: int, reasons: list[Reason], held: Ints, rest: Ints) -> list[str]:
        """A further reason about payments that are already described is only named."""
        trade = self.book.who.trade[customer]
        sentences, named, told = [f"{self._name(customer)}{f' ({trade})' if trade else ''}:"], [], held[:0]
        for reason in reasons:
            value = self.book.lines.value[reason.places]
            if value[~np.isin(reason.places, told)].sum() > 0.25 * value.sum() or reason.scenario.always_told:
                sentences.append(reason.tell(Story(self.book, customer, reason.places)))
                told = np.union1d(told, reason.places)
            else:
                named.append(reason.scenario.typology)
        if named:
            sentences.append(f"The same payments also suggest: {', '.join(dict.fromkeys(named))}.")
        story = Story(self.book, customer, rest)
        sides = [f"{story.received()} came in"] if story.lines.credit.any() else []
        sides += [f"{story.sent()} went out"] if story.lines.debit.any() else []
        if sides:
            sentences.append(f"Besides, {', and '.join(sides)}.")
        return sentences + list(dict.fromkeys(one.lowered.sentence for one in reasons if one.lowered))
