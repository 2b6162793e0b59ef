"""Ids that format 1 took for different accounts."""

from moneytrail.ledger.accounts import accounts_named, find_account
from moneytrail.migrations.format_2.accounts import _respelt

ADDRESS = "0x52908400098527886E0F7030069857D2E4169EE7"
FILE = f"""transaction_id,sender,sender_bank,receiver,receiver_bank,timestamp,amount,currency
X1,1001,ALFADEFF,1002,ALFADEFF,2026-02-03 10:00,4995,EUR
X2,1002,,1003,alfadeff,2026-02-05 10:00,4990,EUR
X3,1003,ALFADEFF,{ADDRESS},,2026-02-06 10:00,120,EUR
X4,{ADDRESS.lower()},,1001,ALFADEFF,2026-02-09 10:00,80,EUR
"""
ODD = "MATCH (a)-[t:TRANSFER]->(b) WHERE t.id STARTS WITH 'X' RETURN t.id, a.id, b.id ORDER BY t.id"


def test_the_spellings_of_an_account_become_one_node_and_still_lead_to_it(upgraded):
    assert upgraded.db.query(ODD).to_numpy().tolist() == [
        ["X1", "ALFADEFF/1001", "ALFADEFF/1002"],
        ["X2", "ALFADEFF/1002", "ALFADEFF/1003"],
        ["X3", "ALFADEFF/1003", ADDRESS.lower()],
        ["X4", ADDRESS.lower(), "ALFADEFF/1001"],
    ]
    old = {"1002": "ALFADEFF/1002", "alfadeff/1003": "ALFADEFF/1003", ADDRESS: ADDRESS.lower()}
    assert {id: account.id for id, account in accounts_named(upgraded.db, old).items()} == old
    assert {id: find_account(upgraded.db, id).id for id in old} == old


def test_the_file_with_those_spellings_adds_nothing_after_the_upgrade(upgraded, tmp_path):
    (path := tmp_path / "odd.csv").write_bytes(FILE.encode())
    [outcome] = upgraded.load(path, dry_run=True).itertuples()
    assert outcome.sha256 in upgraded.imports()["sha256"].tolist()
    assert (outcome.written, outcome.already_there, outcome.problem) == (0, 4, None)


def test_a_stored_number_loses_a_spreadsheets_formatting():
    ids = {"1001.0": "1001", "ALFADEFF/'007": "ALFADEFF/007", "(none):1,001": "(none):1001", "10.01": "10.01"}
    ids |= {"100.200": "100200", "ALFADEFF/\uff11\uff12": "ALFADEFF/12"}
    assert {id: _respelt(id) for id in ids} == ids
