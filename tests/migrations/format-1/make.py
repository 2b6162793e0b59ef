"""Makes workspace.dump and recorded.json. Run it with moneytrail as it was at b7d5f1e, the release of format 1.

The ledger is the demo's in small, with invented names and IBANs.
"""

import json
import tempfile
from pathlib import Path

import pandas as pd
from schwifty import IBAN

from moneytrail import Workspace, demo
from moneytrail.values import plain

HERE = Path(__file__).parent
FIRST = ["Anna", "Jürgen", "Elif", "Marek", "Sophie", "Tomás", "Mai", "Ingrid", "Luca", "Fatma", "Piet", "Noor"]
LAST = ["Müller", "Y\u0131lmaz", "Nowak", "Dubois", "de Vries", "Rossi", "Nguyen", "Berg", "Costa", "Haddad", "Klein"]
# Spellings that format 1 took for different accounts.
ODD_IDS = pd.DataFrame(
    [
        ("X1", "1001", "ALFADEFF", "1002", "ALFADEFF", "2026-02-03 10:00", 4995),
        ("X2", "1002", None, "1003", "alfadeff", "2026-02-05 10:00", 4990),
        ("X3", "1003", "ALFADEFF", "0x52908400098527886E0F7030069857D2E4169EE7", None, "2026-02-06 10:00", 120),
        ("X4", "0x52908400098527886e0f7030069857d2e4169ee7", None, "1001", "ALFADEFF", "2026-02-09 10:00", 80),
    ],
    columns=["transaction_id", "sender", "sender_bank", "receiver", "receiver_bank", "timestamp", "amount"],
).assign(currency="EUR")


def write_files(folder):
    demo.TOWNS = 3
    transfers, accounts = (pd.read_csv(file) for file in demo.write(folder))
    iban = {old: str(IBAN.generate("DE", "37040044", old[2:])) for old in accounts.account}
    names = [f"{FIRST[n % len(FIRST)]} {LAST[n // len(FIRST) % len(LAST)]}" for n in accounts.index]
    accounts = accounts.assign(account=accounts.account.map(iban), name=names, owner=[f"K{n}" for n in accounts.index])
    accounts.drop(columns="bank").to_csv(folder / "customers.csv", index=False)
    transfers = transfers.assign(sender=transfers.sender.map(iban), receiver=transfers.receiver.map(iban))
    transfers["reference"] = "Invoice " + transfers.index.astype(str)
    early = transfers.timestamp < "2026-05"
    transfers[early].to_csv(folder / "early.csv", index=False)
    transfers[~early].to_csv(folder / "late.csv", index=False)
    ODD_IDS.to_csv(folder / "odd.csv", index=False)
    # The signals alone find every planted scheme. These further labels leave a model something to add.
    lone = ~transfers.duplicated(["sender", "receiver"], keep=False) & (transfers.amount > 300)
    bad = {*pd.read_csv(folder / demo.TRUTH).transaction_id, *transfers.transaction_id[lone]}
    pd.DataFrame({"transaction_id": sorted(bad)}).to_csv(folder / "labels.csv", index=False)


def work(workspace, files):
    workspace.run(files / "early.csv", files / "odd.csv", accounts=files / "customers.csv", timezone="Europe/Berlin")
    first = workspace.alerts()
    workspace.decide(first.id[0], "suspicious", "Passes on all that it receives", by="ann")
    workspace.decide(first.id[1], "dismissed", "A club's fees", by="ben")
    workspace.decide(first.id[2], "inconclusive", "Asked the branch", by="ann")
    workspace.suppress(first.id[3], "Known payroll", "2099-12-31", by="ann")
    workspace.suppress(first.accounts[4][0], "A notary", "2099-12-31", by="ben")

    filed = workspace.open_case(first.id[0], subjects=first.accounts[0][0], due="2099-01-31", by="ann").id[0]
    workspace.exclude_from_case(filed, transfers=first.transfers[0][-1], reason="A refund", by="ann")
    workspace.decide(filed, "suspicious", "No business reason", by="ann")
    workspace.approve_case(filed, by="ben")
    workspace.dossier(filed, by="ann")
    workspace.file_case(filed, reference="FIU-0042", on="2026-07-01", by="ann")
    traced = workspace.open_case(trace=workspace.trace("ALFADEFF/1001"), subjects="ALFADEFF/1002", by="ben").id[0]
    workspace.note_case(traced, "Waiting for the branch", by="ben")

    workspace.run(files / "late.csv")
    workspace.correct(workspace.communities().id[0], "sink", note="A payroll", by="ann")
    assert workspace.learn(files / "labels.csv").adopted[0]


def record(workspace):
    tables = {
        "alerts": workspace.alerts(status="all"),
        "accounts": workspace.accounts(limit=30),
        "transfers": workspace.transfers(flagged=True),
        "communities": workspace.communities(),
        "shifts": workspace.shifts(limit=20),
        "cases": workspace.cases(status="all"),
        "suppressions": workspace.suppressions(),
        "corrections": workspace.corrections(),
        "audit": workspace.audit()[["number", "kind", "about", "by", "note", "hash"]],
        "totals": pd.DataFrame(workspace.status().totals[0]),
    }
    return {name: plain(table.to_dict("records")) for name, table in tables.items()}


with tempfile.TemporaryDirectory() as scratch, Workspace(Path(scratch, "workspace")) as workspace:
    try:
        write_files(Path(scratch))
        work(workspace, Path(scratch))
        (HERE / "recorded.json").write_text(json.dumps(record(workspace), ensure_ascii=False) + "\n", "utf-8")
        (workspace.folder / "report.html").unlink()
        workspace.dump(HERE / "workspace.dump")
    finally:
        workspace.stop()
