"""goAML reports. GOAML_SCHEMAS names a folder with units' own schemas, which the project may not pass on."""

import os
from dataclasses import replace
from pathlib import Path

import pytest
from casework_fixtures import HOSTILE, RING
from lxml import etree
from records import transfer, writer

from moneytrail.audit.log import as_json
from moneytrail.cases.narrative.draft import draft
from moneytrail.cases.narrative.facts import Facts
from moneytrail.errors import InputError
from moneytrail.filing.goaml import CONTINUED, goaml_report
from moneytrail.filing.schema import Schema
from moneytrail.model.accounts import Account
from moneytrail.model.cases import add_up
from moneytrail.model.entries import CaseEvent, Snapshot
from moneytrail.settings import Settings

OWN = Path(__file__).with_name("goaml.xsd")
UNITS = Path(os.environ.get("GOAML_SCHEMAS") or Path(__file__).parents[3] / "shared/data/goaml")
CODES = {"rentity_id": 7, "report_code": "STR", "transmode_code": {"Cash deposit": "DESK", "default": "WIRE"}}
CODES |= {"party_role": {"receiver": "IN"}, "institution_name": {"FARBCY2N": "Far Bank"}}
PERSON = {"date_of_birth": "1980-03-31", "address": "Hafengasse 7, 09902 Elbtal", "occupation": "driver"}
PERSON |= {"opening_date": "2020-01-01", "account_type": "current", "id_number": "L01X00T47", "nationality1": "PL"}
ROWS = [
    replace(transfer("t1", "CASH", "1001", 9_500.10), type="cash deposit"),
    replace(
        transfer("t2", "1001", "2002", 10_000, 1, "USD"), value=9_200, type="transfer", reference=f"{HOSTILE}\x00\uffff"
    ),
    replace(transfer("t3", "2002", "1001", 25, 2), type="transfer", reference="Refund", ultimate_sender="Eve Ash"),
]


def report(schema, codes, details=PERSON, bank="NORDDEFF"):
    accounts = {
        "CASH": Account("CASH", pseudo=True),
        "1001": Account("1001", "Jürgen Müller", "K1", bank, "DE", "DE", details=details),
        "2002": Account("2002", "Far Ltd", bank="FARBCY2N", country="CY"),
    }
    opened = CaseEvent(
        about="CASE-1", action="open", evidence=as_json(Snapshot(ROWS, accounts, {"J": ["1001"]}).recorded())
    )
    settings = Settings(institution="North Bank", our_bank=bank, timezone="Europe/Berlin", goaml=codes)
    facts = Facts(add_up([writer().append(opened)])[0], settings, "EUR")
    return goaml_report(facts, draft(facts), Schema(schema))


def test_a_report_has_every_row_with_its_amounts_its_parties_and_the_units_codes():
    made = report(OWN, CODES | {"reporting_person": {"first_name": "Ann", "last_name": "Lee"}})
    values = etree.fromstring(made.xml).xpath
    assert values("//amount_local/text()") == ["9500.1", "9200.00", "25"]
    assert values("//from_foreign_currency/*/text()") == ["USD", "10000"]
    assert values("//internal_ref_number/text()") == ["row 1", "row 2", "row 3"]
    assert values("//transmode_code/text()") == ["DESK", "WIRE", "WIRE"]
    assert values("//date_transaction/text()")[0] == "2024-05-01T02:00:00"
    assert values("//party//t_person/*/text()") == ["Jurgen", "Muller", "1980-03-31T00:00:00", "PL"]
    assert values("//t_to/to_account/*/text()") == values("//t_from/from_account/*/text()") == ["Far Bank", "2002"]
    assert values("//reporting_person/last_name/text()") == ["Lee"]
    assert values("//transaction/comments/text()") == ["On behalf of: Eve Ash"]
    assert "<script>" in values("//transaction_description/text()")[1]
    assert values("string(reason)").endswith(CONTINUED)
    assert not made.is_whole
    assert "Jürgen, Müller" in made.notes[0]
    assert "1 rule" in made.notes[1]


def test_what_is_missing_is_listed_and_never_made_up():
    with pytest.raises(InputError) as refusal:
        report(
            OWN,
            {"report_code": "STR", "transmode_code": {"transfer": "WIRE"}, "institution_name": "Ours"},
            {"kind": "person"},
        )
    assert sorted(line for line in str(refusal.value).splitlines() if line.startswith("-")) == [
        "- birthdate, for account 1001",
        '- institution_name, for "FARBCY2N"',
        "- nationality1, for account 1001",
        '- party_role, for "receiver"',
        "- rentity_id, for the report",
        '- transmode_code, for "cash deposit"',
    ]
    with pytest.raises(InputError, match=r"report_code of the report: The value 'SAR' is not .*'STR'"):
        report(OWN, CODES | {"report_code": "SAR"})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rentity_id,7", "not an XML schema"),
        ("<report/>", "not an XML schema"),
        ('<schema xmlns="http://www.w3.org/2001/XMLSchema"/>', "no element `report`"),
        (
            '<schema xmlns="http://www.w3.org/2001/XMLSchema"><include schemaLocation="more.xsd"/></schema>',
            "other files",
        ),
    ],
)
def test_another_file_is_refused_as_a_schema(tmp_path, text, cause):
    (path := tmp_path / "unit.xsd").write_text(text)
    with pytest.raises(InputError, match=cause):
        Schema(path)


UNIT_CODES = {
    "goaml-5.0.2.xsd": {
        "transmode_code": "ATM",
        "funds_code": "CASH",
        "party_role": "BNFCR",
        "signatory_role": "PAH",
        "status_code": "A",
        "account_type": "A",
        "address_type": "PRIVT",
        "indicators": ["ACTRC"],
        "transaction_location": "Elbtal",
        "non_bank_institution": False,
        "beneficiary": "The holder",
        "transmode_comment": "-",
        "gender": {"Male": "M"},
    },
    "goaml-national-older.xsd": {
        "transmode_code": "BRCH",
        "funds_code": "CASH",
        "party_role": "BENF",
        "signatory_role": "ACHLD",
        "status_code": "ACTV",
        "account_type": {"current": "CRNT"},
        "gender": {"male": "M"},
        "address_type": "PRVT",
        "indicators": ["A1"],
    },
}


@pytest.mark.parametrize("name", UNIT_CODES)
def test_a_units_own_schema_accepts_the_report(name):
    if not (UNITS / name).exists():
        pytest.skip(f"The units' schemas have no licence to be passed on, and {name} is not in {UNITS}.")
    codes = CODES | {"submission_code": "E", "branch": "Elbtal", "currency_code": "EUR"} | UNIT_CODES[name]
    papers = {
        "type": "DRIVL",
        "number": "B07",
        "issue_date": "31.01.2020",
        "expiry_date": "2035-01-31",
        "issue_country": "DE",
    }
    details = PERSON | {"gender": "male", "tax_reg_number": "Y", "address_state": "Saxony"}
    details |= {f"identification_{fact}": value for fact, value in papers.items()}
    made = etree.fromstring(report(UNITS / name, codes, details, bank="NORDLKLX").xml)
    assert made.xpath("//transaction/amount_local/text()") == ["9500.1", "9200.00", "25"]
    assert set(made.xpath("//t_person//city/text()")) == {"Elbtal"}
    # Checked apart from our own reading of the schema, whose patterns lose only their anchors.
    source = (UNITS / name).read_bytes().replace(b'value="^', b'value="').replace(b'$"', b'"')
    etree.XMLSchema(etree.fromstring(source)).assertValid(made)


def test_the_command_writes_a_complete_case_once_and_logs_it(desk, cli, tmp_path):
    desk.remember(our_bank="North", goaml=CODES | {"institution_name": {"default": "A bank"}, "schema": str(OWN)})
    desk.open_case(RING, subjects="a")
    command = ["case", "goaml", 1, "--output", tmp_path / "report.xml", "--set", "nationality1=DE"]
    assert "not been judged" in cli(desk, *command).err
    desk.decide("CASE-1", "suspicious", "Passed straight on")
    assert "nationality1, for account a" in cli(desk, *command[:-2]).err
    assert not list(tmp_path.glob("report*"))
    assert cli(desk, *command).code == 0
    assert (tmp_path / "report.narrative.txt").read_text() == desk.narrative(1).text + "\n"
    assert desk.audit().what.iloc[-1].startswith("goAML report written")
    assert "never overwrites" in cli(desk, *command).err
