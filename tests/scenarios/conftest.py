import pytest

from moneytrail import scenarios
from moneytrail.settings import Settings
from moneytrail.simulation import simulate
from moneytrail.simulation.scoring import Export


@pytest.fixture(scope="session")
def bank():
    return simulate(77, "SE", customers=750, months=8, schemes=24)


@pytest.fixture(scope="session")
def export(bank):
    return Export.of(bank.transfers, bank.customers)


@pytest.fixture(scope="session")
def result(export):
    return scenarios.detect(export.ledger, Settings(), export.profiles, export.links, export.texts)
