import pytest

from moneytrail.patterns.communities import is_finished
from moneytrail.patterns.indicators import stored_community_query
from moneytrail.patterns.shapes import PATTERNS


def test_the_indicator_queries_give_what_the_release_stored(upgraded):
    listed = upgraded.communities()
    assert is_finished(upgraded.db)
    for pattern in PATTERNS:
        for community in listed.nlargest(2, pattern).to_dict("records"):
            rows = upgraded.query(stored_community_query(pattern), {"community": community["id"]})
            assert rows.value.sum() == pytest.approx(community[pattern])
    assert listed.collector.max() > 0
