"""Records made by hand, for the rules that need no database."""

from datetime import UTC, datetime, timedelta

from moneytrail.audit.log import Writer
from moneytrail.model.alerts import Alert
from moneytrail.model.entries import Actor
from moneytrail.model.transfers import Transfer, parties, total

NOW = datetime(2024, 5, 1, tzinfo=UTC)
DAY = timedelta(days=1)


def transfer(id, sender="a", receiver="b", amount=100, day=0, currency="EUR"):
    return Transfer(id, NOW + day * DAY, sender, receiver, amount, currency, amount)


def alert_of(transfers, **facts):
    accounts, times, turnover = (
        sorted(parties(transfers)),
        [one.timestamp for one in transfers],
        sum(one.value for one in transfers),
    )
    content = {"typology": "fan-out", "reason": "Odd.", "start": min(times), "end": max(times), "currency": "EUR"}
    content |= {"amount": turnover, "turnover": turnover, "totals": str(total(transfers))}
    content |= {"accounts": accounts, "roles": ["source"] * len(accounts)}
    content |= {"transfers": [one.id for one in transfers], "digests": [one.digest for one in transfers]}
    return Alert(**content | facts)


def writer(run=lambda *_, **__: []):
    return Writer(run, Actor("ann", "neo4j"), NOW, 0, "")
