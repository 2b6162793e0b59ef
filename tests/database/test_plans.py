"""A plan that was made for an empty database is still in use while the first load fills it."""

from importlib.resources import files

import pytest

from moneytrail.database.queries import query_text
from moneytrail.ledger.by_id import ensure_id_index

# The areas whose queries look up each item of a long list.
QUERIES = sorted(
    f"{area}/{file.name.removesuffix('.cypher')}"
    for area in ("loaders", "patterns", "alerts", "queue", "ledger")
    for file in (files("moneytrail.cypher") / area).iterdir()
    if file.is_file() and "UNWIND" in (text := file.read_text("utf-8")) and "// include" not in text
)
SCANS = ("AllNodesScan", "NodeByLabelScan", "RelationshipTypeScan", "AllRelationshipsScan", "IndexScan")
FEW = (":Window", ":TransferRanking")


def scans_for_each_item(plan, repeated=False):
    operator, children = plan["operatorType"].split("@")[0], plan.get("children", [])
    if repeated and operator.endswith(SCANS) and not plan["args"]["Details"].endswith(FEW):
        yield plan["args"]["Details"]
    is_loop = operator.endswith(("Apply", "CartesianProduct", "Foreach")) and "Unwind" in str(children)
    for place, child in enumerate(children):
        yield from scans_for_each_item(child, repeated or (is_loop and "Unwind" in str(children[1 - place])))


@pytest.mark.parametrize("query", QUERIES)
def test_no_query_scans_the_store_once_for_each_item(db, query):
    ensure_id_index(db)
    db.read("database/await_indexes")
    with db._session(write=True) as session:
        plan = session.run(f"CYPHER replan=force EXPLAIN {query_text(query)}").consume().plan
    assert list(scans_for_each_item(plan)) == []
