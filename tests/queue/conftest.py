import pytest
from queue_ledgers import accounts, loadable, town

from moneytrail import Workspace
from moneytrail.database import Database

# Bank 7's customers begin to get large, steady payments from many other banks in March.
BANK_SHIFT = [
    (f"P{100 + payer:03}", f"P{55 + 24 * (payer % 7):03}", 61 + payer / 10 + week * 7, 3_000 + payer, "", "")
    for payer in range(20)
    for week in range(4)
]


@pytest.fixture(scope="session")
def ledger():
    return town(more=BANK_SHIFT)


@pytest.fixture(scope="module")
def ran(shared_server, ledger, tmp_path_factory):
    """A workspace that has run the town's ledger. One module's tests share it, and leave it as they found it."""
    uri = shared_server.start().uri
    admin = Database(uri, "neo4j", shared_server.password)
    admin.query("MATCH (n) DETACH DELETE n", write=True)
    admin.close()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_PASSWORD", shared_server.password)
        with Workspace(tmp_path_factory.mktemp("town"), uri=uri) as workspace:
            workspace.run(loadable(ledger), accounts=accounts(ledger), window="month")
            yield workspace
