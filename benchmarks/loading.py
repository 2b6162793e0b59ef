"""How fast loading is. Each part prints its own yardstick, measured in the same run.

usage: loading.py first ISLANDS.csv     a first load, against Neo4j's bare importer on prepared files
       loading.py append ISLANDS.csv    the fourth week added to three, against the usual MERGE recipe
       loading.py formats [ROWS]        reading and checking each format, at 100, a tenth of ROWS and ROWS rows
       loading.py data FOLDER           every public ledger in FOLDER, against sums made without the loader

ISLANDS.csv is a large ledger in SAML-D's layout.
"""

import csv
import gzip
import re
import resource
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from time import perf_counter

import duckdb
import numpy as np
import pandas as pd

from moneytrail import Workspace
from moneytrail.database.server.local import LocalServer
from moneytrail.ledger.imports import ledger_totals
from moneytrail.runtime.terminal import Terminal

MERGE_RECIPE = """
UNWIND $rows AS row
MERGE (sender:Account {id: row.sender})
MERGE (receiver:Account {id: row.receiver})
MERGE (t:Transaction {id: row.id})
SET t.at = datetime(row.at), t.amount = row.amount, t.currency = row.currency, t.type = row.type
MERGE (sender)-[:PERFORMS]->(t)
MERGE (t)-[:BENEFITS_TO]->(receiver)
"""
PREPARED = """SELECT Sender_account::VARCHAR AS sender, Receiver_account::VARCHAR AS receiver,
    (row_number() OVER ())::VARCHAR AS id, "Date" || 'T' || "Time" || 'Z' AS "at", Amount AS amount, 'GBP' AS currency,
    Payment_type AS type FROM read_csv($ledger)"""


def timed(action: Callable[[], object]) -> float:
    began = perf_counter()
    action()
    return perf_counter() - began


@contextmanager
def local_workspace(folder: Path) -> Iterator[Workspace]:
    with Workspace(folder, notices=Terminal()) as workspace:
        try:
            yield workspace
        finally:
            workspace.stop()


def first(folder: Path, ledger: str) -> None:
    with local_workspace(folder / "workspace") as workspace:
        ours = timed(lambda: workspace.load(ledger))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    bare = bare_import(folder, ledger)
    print(f"first load {ours:.1f} s, bare importer {bare:.1f} s: {ours / bare:.2f} times; peak {peak:.1f} GB")


def bare_import(folder: Path, ledger: str) -> float:
    """The seconds that Neo4j's importer takes, on files that are ready for it."""
    nodes, relationships = folder / "accounts.csv", folder / "transfers.csv"
    with duckdb.connect() as prepare:
        prepare.execute(f"CREATE TABLE rows AS {PREPARED}", {"ledger": ledger})
        prepare.execute(f"""COPY (SELECT sender AS "id:ID" FROM rows UNION SELECT receiver FROM rows) TO '{nodes}'""")
        prepare.execute(f"""COPY (SELECT sender AS ":START_ID", receiver AS ":END_ID", id, "at" AS "at:datetime",
            amount AS "amount:double", currency, type FROM rows) TO '{relationships}'""")
    arguments = [f"--nodes=Account={nodes}", f"--relationships=TRANSFER={relationships}"]
    return timed(lambda: LocalServer(folder / "bare").bulk_import(arguments))


def append(folder: Path, ledger: str) -> None:
    rows = pd.read_csv(ledger, dtype=str, nrows=900_000)
    days = pd.to_datetime(rows["Date"])
    weeks = [folder / f"week-{week}.csv" for week in range(4)]
    for week, path in enumerate(weeks):
        rows[(days - days.min()).dt.days // 7 == week].to_csv(path, index=False)

    def merge(workspace: Workspace, path: Path, most: int | None = None) -> None:
        records = duckdb.execute(PREPARED, {"ledger": str(path)}).df().iloc[:most]
        records = records.assign(id=path.stem + records["id"]).to_dict("records")
        for start in range(0, len(records), 10_000):
            workspace.db.query(MERGE_RECIPE, {"rows": records[start : start + 10_000]}, write=True)

    seconds = {}
    for way in ("moneytrail", "MERGE"):
        with local_workspace(folder / way) as workspace:
            workspace.load(weeks[:2])
            # The third week warms the server up, for either way.
            if way == "MERGE":
                workspace.db.query("CREATE CONSTRAINT FOR (t:Transaction) REQUIRE t.id IS UNIQUE", write=True)
                merge(workspace, weeks[2])
                seconds[way] = timed(lambda: merge(workspace, weeks[3]))
            else:
                workspace.load(weeks[2])
                seconds[way] = timed(lambda: workspace.load(weeks[3]))
    ours, usual = seconds.values()
    print(f"append {ours:.1f} s, MERGE recipe {usual:.1f} s: {usual / ours:.1f} times as fast")


def sample(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    sender, receiver = (pd.Series(random.integers(10**9, 10**9 + rows // 5, rows)).astype(str) for _ in range(2))
    at = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(random.integers(0, 10**7, rows)), "s")
    amount = random.lognormal(6, 1, rows).round(2)
    return pd.DataFrame({"sender": sender, "receiver": receiver, "timestamp": at, "amount": amount, "currency": "EUR"})


def message_writer(start: str, row: str, end: str) -> Callable[[pd.DataFrame, Path], object]:
    def write(frame: pd.DataFrame, path: Path) -> None:
        rows = (row.format(r=r, comma=f"{r.amount:.2f}".replace(".", ",")) for r in frame.itertuples())
        path.write_text(start + "".join(rows) + end)

    return write


def account(role: str, field: str) -> str:
    return f"<{role}Acct><Id><Othr><Id>{{r.{field}}}</Id></Othr></Id></{role}Acct>"


AMOUNT, DAY = 'Ccy="EUR">{r.amount}', "{r.timestamp:%Y-%m-%d}"
PAYER, PAYEE = account("Dbtr", "sender"), account("Cdtr", "receiver")
WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "CSV": lambda frame, path: frame.to_csv(path, index=False),
    "CSV, gzip": lambda frame, path: path.write_bytes(gzip.compress(frame.to_csv(index=False).encode(), 1)),
    "CSV, German": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M"
    ),
    "Parquet": lambda frame, path: frame.to_parquet(path),
    "JSON Lines": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
    "Excel": lambda frame, path: frame.to_excel(path, index=False, engine="openpyxl"),
    "pacs.008": message_writer(
        "<Document><FIToFICstmrCdtTrf>",
        f"<CdtTrfTxInf><IntrBkSttlmAmt {AMOUNT}</IntrBkSttlmAmt><IntrBkSttlmDt>{DAY}</IntrBkSttlmDt>"
        f"{PAYER}{PAYEE}</CdtTrfTxInf>\n",
        "</FIToFICstmrCdtTrf></Document>",
    ),
    "pain.001": message_writer(
        "<Document><CstmrCdtTrfInitn>",
        f"<PmtInf><ReqdExctnDt>{DAY}</ReqdExctnDt>{PAYER}"
        f"<CdtTrfTxInf><Amt><InstdAmt {AMOUNT}</InstdAmt></Amt>{PAYEE}</CdtTrfTxInf></PmtInf>\n",
        "</CstmrCdtTrfInitn></Document>",
    ),
    "camt.053": message_writer(
        "<Document><BkToCstmrStmt><Stmt><Acct><Id><Othr><Id>1</Id></Othr></Id></Acct>",
        f"<Ntry><Amt {AMOUNT}</Amt><CdtDbtInd>DBIT</CdtDbtInd><BookgDt><Dt>{DAY}</Dt></BookgDt>"
        f"<NtryDtls><TxDtls><RltdPties>{PAYEE}</RltdPties></TxDtls></NtryDtls></Ntry>\n",
        "</Stmt></BkToCstmrStmt></Document>",
    ),
    "MT103": message_writer(
        "", ":20:{r.Index}\n:32A:{r.timestamp:%y%m%d}EUR{comma}\n:50K:/{r.sender}\n:59:/{r.receiver}\n-\n", ""
    ),
    "MT940": message_writer(
        ":20:1\n:25:1\n:28C:1\n:60F:C240101EUR0,\n",
        ":61:{r.timestamp:%y%m%d}D{comma}NTRFNONREF\n:86:/CNTP/{r.receiver}////\n",
        ":62F:C241231EUR0,\n",
    ),
}


def formats(folder: Path, most: str = "100000") -> None:
    sizes, workspace = (100, int(most) // 10, int(most)), Workspace(folder / "unused")
    workspace.load(sample(100), dry_run=True)  # imports the libraries
    print(f"{'seconds for rows':18}" + "".join(f"{rows:>10,}" for rows in sizes))
    for name, write in WRITERS.items():
        print(f"{name:18}", end="")
        for rows in sizes:
            write(sample(rows), path := folder / "sample")
            began = perf_counter()
            assert workspace.load(path, dry_run=True)["written"][0] == rows
            print(f"{perf_counter() - began:10.2f}", end="", flush=True)
        print()


Amounts = list[tuple[str, str]]  # currency and amount, as written


def in_table(amount: str, currency: str = "", needs: str = "") -> Callable[[Path], Amounts]:
    def read(path: Path) -> Amounts:
        is_parquet = path.suffix == ".parquet"
        rows = pd.read_parquet(path).to_dict("records") if is_parquet else csv.DictReader(path.read_text().splitlines())
        return [(row.get(currency, ""), str(row[amount])) for row in rows if row.get(needs, True)]

    return read


def in_text(pattern: str) -> Callable[[Path], Amounts]:
    def read(path: Path) -> Amounts:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        text = re.sub(r"(?s)<!--.*?-->", "", content.decode(errors="replace"))
        return [(m.groupdict().get("code", ""), m["sum"].replace(",", ".")) for m in re.finditer(pattern, text)]

    return read


FINCEN = ["sender=originator_bank", "receiver=beneficiary_bank", "timestamp=begin_date", "amount=amount_transactions"]
RATINGS = {"map": ["sender=1", "receiver=2", "amount=3", "timestamp=4"], "negative": "absolute"}
# Rates only give values, and no total depends on them. These serve the currencies that the ECB does not quote.
RATES = {
    "rates": pd.DataFrame({"currency": ["AED", "ALL", "MAD", "NGN", "PKR", "BTC", "RUB", "SAR"], "rate": 0.5}),
    "accept": "rates",
}
XML_AMOUNT = r"""\s+Ccy=["'](?P<code>\w+)["']>(?P<sum>[\d.]+)"""
LEDGERS: dict[str, tuple[Callable[[Path], Amounts], dict[str, object]]] = {
    "fincen/*.csv": (in_table("amount_transactions", needs="begin_date"), {"map": FINCEN}),
    "laundernet/*/flow_records.csv": (in_table("Value_in_USD"), {}),
    "weirdnodes/*/transfers.csv": (in_text(r"(?m),-?(?P<sum>[\d.]+)\r?$"), {}),
    "paysim/*.csv": (in_table("amount"), {}),
    "saml-d/SAML*.csv": (in_table("Amount", "Payment_currency"), RATES),
    "amlworld/*head.csv": (in_table("Amount Paid", "Payment Currency"), RATES),
    "amlworld/*subgraph.csv": (in_table("Amount Paid", "Payment Currency"), {}),
    "amlworld/*Patterns.txt": (in_text(r"(?m),(?P<sum>[\d.]+),(?P<code>[\w ]+),[\w ]+,1\r?$"), RATES),
    "amlsim/bank*.csv": (in_table("base_amt"), {}),
    "amlsim/*/transactions.csv": (in_table("value"), {}),
    "bitcoin-otc/*.gz": (in_text(r"(?m)^\d+,\d+,-?(?P<sum>\d+),"), RATINGS),
    "bank-messages/pacs008/*": (in_text("<IntrBkSttlmAmt" + XML_AMOUNT), {}),
    "bank-messages/pain001/*": (in_text(r"<(InstdAmt|EqvtAmt>\s*<Amt)" + XML_AMOUNT), {}),
    "bank-messages/camt053/*": (in_text(r"<Ntry>\s*<Amt" + XML_AMOUNT), {}),
    "bank-messages/mt103/*": (in_text(r":32A:\d{6}(?P<code>[A-Z]{3})(?P<sum>[\d,]+)"), {}),
    "bank-messages/mt940/*": (in_text(r":61:\d+[CD]R?(?P<sum>[\d,]+)N(?![^:]*:86:159)"), {}),
    "tide/*.parquet": (in_table("amount"), {}),
    "amlgentex/*.parquet": (in_table("amount"), {}),
}


def data(folder: Path, root: str) -> None:
    def check(workspace: Workspace, path: Path, pattern: str) -> None:
        read, options = LEDGERS[pattern]
        expected: dict[str, Decimal] = defaultdict(Decimal)
        for currency, amount in read(path):
            expected[currency] += Decimal(amount)
        outcome = workspace.load(path, **options).iloc[0]
        same = sorted(ledger_totals(workspace.db)["total"]) == sorted(expected.values())
        counts = f"{outcome['written']:>9,} written {outcome['rejected']:>3} rejected"
        print(f"{'same totals' if same else 'DIFFERENT'} {counts}  {path.relative_to(root)}", flush=True)

    files = [(path, pattern) for pattern in LEDGERS for path in sorted(Path(root).glob(pattern))]
    with local_workspace(folder / "small") as workspace:
        for path, pattern in files[:-2]:
            check(workspace, path, pattern)
            workspace.unload(1)
    for path, pattern in files[-2:]:
        with local_workspace(folder / path.parent.name) as workspace:
            check(workspace, path, pattern)


if __name__ == "__main__":
    parts: dict[str, Callable[..., None]] = {"first": first, "append": append, "formats": formats, "data": data}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](Path(scratch), *sys.argv[2:])
