import pytest
from casework_fixtures import fill


@pytest.fixture
def desk(workspace, monkeypatch):
    """A workspace with the small ledger and its queue, at which Ann works."""
    monkeypatch.setenv("MONEYTRAIL_ANALYST", "ann")
    workspace.session.actor = "ann"
    return fill(workspace)
