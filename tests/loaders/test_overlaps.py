"""Files that are loaded one after the other give the ledger that they give together."""

from itertools import permutations

import pytest
from load_helpers import CASES, accounts, counts, stored

from moneytrail.ledger.accounts import find_account
from moneytrail.ledger.imports import ledger_totals
from moneytrail.loaders import UnclearError

OWN, NL, FR = "DE44500105170000001111", "NL18ABNA0000002222", "FR7630006000010000000333333"
MESSAGES, STEPS, TABLES = (CASES / name for name in ("messages", "steps", "tables"))


def clear(workspace):
    for number in workspace.imports()["id"][::-1]:
        workspace.unload(number)


def test_a_batch_replaces_its_stored_total(workspace):
    statement, order = (MESSAGES / "batch-booking" / name for name in ("statement.xml", "order.xml"))
    workspace.load(statement)
    workspace.load(order)
    assert counts(workspace.load(statement)) == [(0, 0, 1)]
    assert stored(workspace) == [(OWN, FR, 2000), (OWN, NL, 1000)]
    assert ledger_totals(workspace.db)["total"].tolist() == [3000]


def test_a_uetr_and_a_banks_reference_reach_stored_transfers(workspace, write):
    bare = (TABLES / "reworded-overlap-a-1.sta").read_text().replace("?31", "?21")
    files = [*sorted((MESSAGES / "uetr-fee").iterdir()), write(bare), TABLES / "reworded-overlap-a-2.xml"]
    assert [counts(workspace.load(file))[0][:2] for file in files] == [(1, 0), (0, 1), (2, 0), (0, 2)]
    assert counts(workspace.load(files)) == [(0, 1, 0), (0, 1, 0), (0, 2, 0), (0, 2, 0)]
    assert not [id for id in accounts(workspace) if id.startswith("(none)")]  # the second export named the parties


def test_pages_are_asked_about_and_reworded_or_renumbered_exports_are_not_doubled(workspace):
    workspace.load(STEPS / "page1.csv")
    with pytest.raises(UnclearError, match="3 identical rows"):
        workspace.load(STEPS / "page2.csv")
    assert counts(workspace.load(STEPS / "page2.csv", overlap="separate")) == [(4, 0, 0)]
    assert counts(workspace.load(STEPS / "page2.csv")) == [(0, 4, 0)]
    exports = [STEPS / f"reexport_{name}.csv" for name in ("first", "with_id", "with_reference")]
    assert [counts(workspace.load(file))[0][:2] for file in exports] == [(2, 0), (0, 2), (0, 2)]


def test_a_reused_id_is_another_payment_and_stays_recognised(workspace, write):
    first, second = (TABLES / f"reused-id-a-{number}.csv" for number in (1, 2))
    assert [counts(workspace.load(file))[0][0] for file in (first, second)] == [2, 2]
    workspace.unload(1)
    assert counts(workspace.load(write(second.read_text() + "\n"))) == [(0, 2, 0)]


def test_a_number_finds_its_only_bank_in_any_order_and_leaves_it_when_there_are_two(workspace, write):
    results = []
    for files in permutations([STEPS / "bank_jan.csv", STEPS / "bank_feb.csv"]):
        clear(workspace)
        for file in files:
            workspace.load(file)
        results.append((stored(workspace), accounts(workspace)))
    assert results[0] == results[1]
    assert set(results[0][1]) == {"ALFADEFF/1001", "ALFADEFF/1002", "1003"}
    assert find_account(workspace.db, "1002").id == "ALFADEFF/1002"
    other = write("date,sender,sender_bank,receiver,amount,currency\n2024-03-01,1002,BETADEFF,9,1,EUR")
    assert "can no longer be placed" in workspace.load(other)["notes"][0][0]
    assert ("1002", "1003", 4990) in stored(workspace)


def test_a_customers_country_is_their_residence_and_their_number_the_owner(workspace, write):
    workspace.load(write(f"from,to,date,amount\n{OWN},{NL},2024-01-01,1"))
    workspace.load(accounts=write(f"IBAN,Kundennummer,country\n{OWN},K1,PL", "customers.csv"))
    workspace.load(accounts=write(f"account,country\n{NL},BE", "countries.csv"))
    found = accounts(workspace)
    assert [found[OWN][name] for name in ("owner", "country", "residence")] == ["K1", "DE", "PL"]
    assert [found[NL][name] for name in ("country", "residence")] == ["NL", "BE"]
