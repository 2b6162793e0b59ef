"""A workspace's settings, and the commented `moneytrail.toml` that remembers them."""

import re
import tomllib
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, ValidationError, field_validator

from moneytrail.errors import InputError, MoneytrailError
from moneytrail.runtime.files import replacing

FILE_NAME = "moneytrail.toml"
_NAMED_WIDTHS = {"day": "1d", "week": "1w", "month": "1m", "quarter": "3m", "year": "12m"}
_SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")


def parse_width(width: str) -> tuple[int, Literal["D", "M"]]:
    """A window's width as a number of days or of months."""
    name = width.strip().lower()
    match = re.fullmatch(r"([1-9]\d{0,3})([dwm])", _NAMED_WIDTHS.get(name, name))
    if not match:
        raise InputError(
            f"{width!r} is not a length of time. Use day, week, month, quarter or year, "
            "or a number of days, weeks or months, such as 10d, 2w or 6m."
        )
    count, unit = int(match[1]), match[2]
    return (count, "M") if unit == "m" else (count * (7 if unit == "w" else 1), "D")


class Settings(BaseModel):
    """Each field's description is its comment in the file."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    window: str = Field(
        default="week", description="The time that one community graph covers: day, week, month, 10d, ..."
    )
    period: str = Field(
        default="month", description="The time whose rankings are compared with those of the time before."
    )
    timezone: str = Field(default="UTC", description="The zone of times that name none, and of the windows' midnights.")
    base_currency: str | None = Field(
        default=None,
        description="The currency of the analysis. By default the first load's commonest.",
        examples=["EUR"],
    )
    pseudo_accounts: tuple[str, ...] = Field(
        default=(), description="Ids that stand for no one, as CASH does. They never join two accounts."
    )
    our_bank: str | None = Field(default=None, description="Rank only this bank's customers.", examples=["ABCDGB2L"])
    institution: str | None = Field(
        default=None, description="Your institution, as reports and statements name it.", examples=["Example Bank AG"]
    )
    high_risk_countries: tuple[str, ...] = Field(default=(), description="Countries, by name or ISO code.")
    reporting_threshold: PositiveFloat | None = Field(
        default=None,
        description="The amount from which a payment must be reported. By default one that suits the base currency.",
        examples=[10_000],
    )
    reporting_currency: str | None = Field(
        default=None, description="The currency of reporting_threshold. By default the base currency.", examples=["EUR"]
    )
    intermediaries: tuple[str, ...] = Field(
        default=(),
        description="Accounts that hold many people's money: exchanges, payment firms, client accounts. "
        "The busiest are recognised without being named.",
    )
    scenario_months: int = Field(default=36, ge=3, description="How many months back the customer scenarios look.")
    scenarios: dict[str, dict[str, Any]] = Field(
        default={},
        description="By name, the thresholds of a customer scenario, or a scenario of your own.",
    )
    risk_class_property: str = Field(
        default="risk_class", description="The property that holds an account's risk class."
    )
    strength_thresholds: dict[str, NonNegativeFloat] = Field(
        default={},
        description="By risk class, the least money that a node must move in a period to be listed as a shift.",
        examples=[{"high": 1_000, "low": 100_000}],
    )
    goaml: dict[str, Any] = Field(
        default={},
        description="For goAML reports: by the name of an element, its value or your unit's codes.",
        examples=[{"schema": "goaml.xsd", "rentity_id": 123, "report_code": "STR"}],
    )
    longest_search: int = Field(
        default=16_000_000,
        ge=1_000,
        description="The most transfers that flow signals search at once. Where 13 weeks hold more, they look less far "
        "back and ahead.",
    )
    uri: str | None = Field(
        default=None,
        description="Your own Neo4j server. Without it, moneytrail runs one in this folder.",
        examples=["bolt://localhost:7687"],
    )
    memory_gb: float | None = Field(
        default=None,
        ge=1,
        description="Memory for the local server. By default a fifth of the machine's, or more of a small one's.",
        examples=[8],
    )

    @field_validator("window", "period")
    @classmethod
    def _is_width(cls, width: str) -> str:
        parse_width(width)
        return width.strip().lower()

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, zone: str) -> str:
        try:
            ZoneInfo(zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(f"{zone!r} is not a time zone. Use a name such as UTC or Europe/Berlin.") from None
        return zone

    @field_validator("uri")
    @classmethod
    def _is_address(cls, uri: str | None) -> str | None:
        if uri is not None and "@" in uri:
            raise InputError("Leave the user and password out of the uri: set NEO4J_USERNAME and NEO4J_PASSWORD.")
        if uri is not None and (urlsplit(uri).scheme not in _SCHEMES or not urlsplit(uri).hostname):
            raise InputError(f"{uri!r} is not the address of a Neo4j server, such as bolt://localhost:7687.")
        return uri

    def moment(self, given: str | date) -> datetime:
        """A day or a time that a user gave. Without a zone, it is in the workspace's."""
        try:
            found = datetime.fromisoformat(str(given).strip())
        except ValueError:
            raise InputError(f"{given!r} is not a time. Write it as 2024-03-31 or 2024-03-31T14:30.") from None
        return found if found.tzinfo else found.replace(tzinfo=ZoneInfo(self.timezone))

    def changed(self, **changes: Any) -> "Settings":
        """These settings with some replaced, and checked. A change of None leaves its setting as it is."""
        given = {name: value for name, value in changes.items() if value is not None}
        return _checked(self.model_dump(exclude_unset=True) | given)


def read_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    if not path.exists():
        return Settings()
    try:
        return _checked(tomllib.loads(path.read_text("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, MoneytrailError) as error:
        raise InputError(f"{path} cannot be used: {error}") from None


def write_settings(folder: Path, settings: Settings) -> None:
    """Store the settings that were given. The user's comments and layout are kept."""
    import tomlkit

    path = folder / FILE_NAME
    text = path.read_text("utf-8-sig") if path.exists() else _template()
    stored = tomllib.loads(text)
    for name, value in settings.model_dump(mode="json", exclude_unset=True, exclude_none=True).items():
        if name not in stored:  # take the place of its commented-out example
            text = re.sub(rf"(?m)^# ({name} = .*)$", r"\1", text, count=1)
        document = tomlkit.parse(text)
        if document.get(name) != value:
            document[name] = toml_value(value)
        text = document.as_string()
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")


def _checked(values: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = first["loc"][0]
        if first["type"] == "extra_forbidden":
            raise InputError(f"There is no setting {name!r}. Use {', '.join(Settings.model_fields)}.") from None
        raise InputError(f"The setting {name} cannot be {first['input']!r}. {first['msg']}.") from None


def _template() -> str:
    lines = ["# This workspace's settings. To change one, take away its # and edit it."]
    for name, field in Settings.model_fields.items():
        example = field.examples[0] if field.examples else field.default
        lines += ["", f"# {field.description}", f"# {name} = {toml_value(example).as_string()}"]
    return "\n".join(lines) + "\n"


def toml_value(value: Any) -> Any:
    import tomlkit

    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update(value)
    return table
