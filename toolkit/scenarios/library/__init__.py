"""The scenarios that moneytrail brings, and the settings that change them or add to them."""

from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from moneytrail.errors import InputError
from moneytrail.scenarios.library import abroad, cash, conduits, mules, payroll, profile, round_trips, victims
from moneytrail.scenarios.library.own import Rule, own_scenario
from moneytrail.scenarios.scenario import Limits, Scenario
from moneytrail.settings import Settings

_MODULES = cash, mules, conduits, round_trips, abroad, victims, payroll, profile
BUILT_IN = {one.name: one for module in _MODULES for one in vars(module).values() if isinstance(one, Scenario)}


def configured(settings: Settings) -> list[tuple[Scenario, Limits]]:
    """Every scenario with its thresholds, also those that are switched off."""
    given = settings.scenarios
    found = [(one, _checked(name, one.limits, given.get(name, {}))) for name, one in BUILT_IN.items()]
    for name in sorted(given.keys() - BUILT_IN.keys()):
        rule = _checked(name, Rule, given[name])
        assert isinstance(rule, Rule)
        found.append((own_scenario(name, rule), rule))
    return found


def _checked(name: str, limits: type[Limits], values: dict[str, Any]) -> Limits:
    try:
        return limits.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
    key = first["loc"][0] if first["loc"] else None
    if first["type"] == "extra_forbidden":
        problem = f"there is no setting {key!r}. Use {', '.join(limits.model_fields)}"
    elif key:
        problem = f"{key} cannot be {first['input']!r}. {first['msg']}"
    else:
        problem = first["msg"].removeprefix("Value error, ")
    similar = get_close_matches(name, BUILT_IN, 1) if limits is Rule else []
    hint = f" If you meant the built-in scenario, its name is {similar[0]}." if similar else ""
    raise InputError(f"In the setting scenarios.{name}, {problem}.{hint}")
