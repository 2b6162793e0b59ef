from moneytrail.migrations.format_2.customers import migrate
from moneytrail.runtime.notices import SILENT

OWNED = "MATCH (c:Customer)-[:OWNS]->(a) RETURN a.id AS account, c.id AS customer ORDER BY account"
DESCRIBED = """MATCH (a:Account) WHERE a.pseudo IS NULL AND (a.owner IS NOT NULL OR a.imports IS NOT NULL)
    RETURN a.id AS account, coalesce(a.owner, a.id) AS customer ORDER BY account"""


def test_every_described_account_gains_its_customer(upgraded):
    db = upgraded.db
    migrate(db, upgraded.folder, SILENT)  # a second time
    owned = db.query(OWNED)
    assert len(owned)
    assert owned.equals(db.query(DESCRIBED))
    assert db.query("MATCH (change:Change) RETURN change").empty
    assert set(owned.customer) <= set(upgraded.customers().customer)
