"""Published layouts, recognised by their header. Each says what usual names cannot."""

from collections.abc import Collection
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Layout:
    name: str
    marks: str  # the keys of columns that together give it away
    columns: dict[str, str] = field(default_factory=dict)  # field -> key; an empty key leaves the field out
    date_format: str | None = None
    currency: str | None = None


_SEPA = "SEPA and SWIFT transfers (amounts in euros)"
_SEPA_COLUMNS = {"type": "source", "currency": "", "original_currency": "currency"}
# The payer's columns, and then the beneficiary's under the same names.
_SIDE = {"": "iban", "_bank": "bic", "_country": "countrybank", "_residence": "countryresidence"}
_SIDES_TWICE = {side + part: key + n for side, n in (("sender", ""), ("receiver", "1")) for part, key in _SIDE.items()}
_NODE_COLUMNS = {"sender": "sourcenodeid", "receiver": "targetnodeid"}
_STEPS = "step nameorig namedest amount"
_STEP_COLUMNS = {"sender": "nameorig", "receiver": "namedest", "timestamp": "step"}
LAYOUTS = (
    Layout("SAML-D", "senderaccount receiveraccount paymentcurrency senderbanklocation launderingtype"),
    Layout(
        "IBM AMLworld", "frombank account tobank account1 amountpaid", {"sender": "account", "receiver": "account1"}
    ),
    Layout("AMLSim", "sourcenodeid targetnodeid value time", _NODE_COLUMNS, date_format="days"),
    Layout("AMLSim", "origacct beneacct baseamt trantimestamp"),
    Layout("AMLSim", "txid senderaccountid receiveraccountid txamount timestamp", date_format="days"),
    # Three simulators write nearly the same header, and count their steps differently.
    Layout("AMLSim or AMLGentex log", f"{_STEPS} alertid", _STEP_COLUMNS, date_format="days"),
    Layout("AMLSim or AMLGentex log", f"{_STEPS} issar", _STEP_COLUMNS, date_format="days"),
    Layout("PaySim", f"{_STEPS} oldbalanceorg", _STEP_COLUMNS, date_format="hours"),
    Layout("PaySim", f"{_STEPS} isfraud", _STEP_COLUMNS, date_format="hours"),
    Layout("", _STEPS, _STEP_COLUMNS),
    Layout(_SEPA, "dataref iban iban1 amount", _SEPA_COLUMNS | _SIDES_TWICE, currency="EUR"),
    Layout(_SEPA, "dataref amount source", _SEPA_COLUMNS, currency="EUR"),
)


def recognise(keys: Collection[str]) -> Layout | None:
    return next((layout for layout in LAYOUTS if all(mark in keys for mark in layout.marks.split())), None)
