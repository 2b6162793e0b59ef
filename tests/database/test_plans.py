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
        is_inner = place == 1 or operator == "CartesianProduct"
        yield from scans_for_each_item(
            child, repeated or (is_loop and is_inner and "Unwind" in str(children[1 - place]))
        )


def plan_of(db, text):
    with db._session(write=True) as session:
        return session.run(f"CYPHER replan=force EXPLAIN {text}").consume().plan


def test_such_a_scan_is_noticed(db):
    assert list(
        scans_for_each_item(plan_of(db, "UNWIND $items AS item MATCH (n:Alert WHERE n.reason CONTAINS item) RETURN n"))
    )


@pytest.mark.parametrize("query", QUERIES)
def test_no_query_scans_the_store_once_for_each_item(db, query):
    ensure_id_index(db)
    db.read("database/await_indexes")
    assert list(scans_for_each_item(plan_of(db, query_text(query)))) == []
