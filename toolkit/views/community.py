"""A community with its members and what they paid each other."""

from dataclasses import dataclass

from moneytrail.alerts.stored import alerts_named, ids_holding
from moneytrail.database import Database
from moneytrail.ledger.transfers import transfers_at
from moneytrail.model.alerts import Alert
from moneytrail.model.transfers import Transfer, in_order
from moneytrail.patterns.listing import members, payments
from moneytrail.patterns.records import Community, Member


@dataclass(frozen=True)
class CommunityView:
    community: Community
    members: list[Member]
    evidence: list[Transfer]
    is_whole: bool  # otherwise these are the most central members and the largest transfers
    alerts: list[Alert]


def community_view(db: Database, community: Community, most: int) -> CommunityView:
    keys = [payment.key for payment in payments(db, community, most + 1)]
    alerts = alerts_named(db, ids_holding(db, communities=[community.id]))
    evidence, is_whole = in_order(transfers_at(db, keys[:most])), max(community.size, len(keys)) <= most
    return CommunityView(community, members(db, community, most), evidence, is_whole, alerts)
