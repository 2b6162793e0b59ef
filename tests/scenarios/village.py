"""A bank written by hand: forty clerks with a wage, rent and shopping, and whatever a test adds."""

import pandas as pd

from moneytrail import scenarios
from moneytrail.settings import Settings
from moneytrail.simulation.scoring import Export

START, MONTHS = pd.Timestamp("2025-01-01"), 8


def abroad(country, number=0):
    return f"{country}00{number:016}"


class Village:
    def __init__(self):
        self.rows, self.customers, self.names = [], {}, {}
        for number in range(40):
            self.resident(f"clerk{number}")

    def customer(self, name, kind="person", **file):
        usual = {"occupation": "clerk", "opening_date": "2015-01-01", "expected_monthly_turnover": 2500}
        self.customers[name] = {"customer_id": name, "kind": kind, "address": f"1 {name} Road"} | usual | file
        return name

    def resident(self, name, **file):
        for month in range(MONTHS):
            self.pay(30.5 * month + 1, "Works Ltd", name, 2400)
            self.pay(30.5 * month + 2, name, "Homes Ltd", 800)
            self.pay(30.5 * month + 12, name, "Shop Ltd", 300 + 11 * month)
        return self.customer(name, **file)

    def pay(self, day, sender, receiver, amount, reference=""):
        self.rows.append((START + pd.Timedelta(days=day), sender, receiver, float(amount), reference))

    def export(self):
        table = pd.DataFrame(self.rows, columns=["timestamp", "sender", "receiver", "amount", "reference"])
        at_home = [name for name in dict.fromkeys([*table.sender, *table.receiver]) if name[2:4] != "00"]
        ids = {name: abroad("IE", number) for number, name in enumerate(at_home)} | {"CASH": "CASH"}
        for end in ("sender", "receiver"):
            table[f"{end}_name"] = table[end].replace(self.names)
            table[end] = table[end].replace(ids)
        file = pd.DataFrame([{"account": ids[name], "name": name} | row for name, row in self.customers.items()])
        return Export.of(table.assign(currency="EUR"), file)

    def detect(self, **settings):
        export = self.export()
        return scenarios.detect(export.ledger, Settings(**settings), export.profiles, export.links, export.texts)

    def only(self, **settings):
        [finding] = self.detect(**settings).findings
        return finding
