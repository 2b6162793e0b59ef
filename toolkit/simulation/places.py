"""A simulated bank's country: its money, its language and its names."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from random import Random

from moneytrail.errors import InputError

_DATA = tomllib.loads(files("moneytrail.simulation").joinpath("places.toml").read_text("utf-8"))
COUNTRIES, LANGUAGES = tuple(_DATA["places"]), tuple(_DATA["names"])
NEAR = ("DE", "NL", "FR", "IT", "PT", "RO")  # where many customers have suppliers and relatives
FAR = ("CY", "AE", "TR", "MT", "LT", "CH", "GE", "LV")  # where few have


@dataclass(frozen=True)
class Place:
    country: str
    currency: str
    language: str
    wage: float  # a typical net income a month
    threshold: float  # from which cash must be reported
    note: float  # the smallest banknote in common use
    dial: str

    @classmethod
    def of(cls, country: str, language: str | None = None) -> "Place":
        if country not in COUNTRIES:
            raise InputError(f"No bank can be simulated in {country!r}. Use {', '.join(COUNTRIES)}.")
        if language not in (None, *LANGUAGES):
            raise InputError(f"The simulator does not speak {language!r}. Use {', '.join(LANGUAGES)}.")
        return cls(country, **_DATA["places"][country] | ({"language": language} if language else {}))

    def say(self, english: str) -> str:
        return str([english, *_DATA["words"][english]][LANGUAGES.index(self.language)]) if english else ""

    def surname(self, dice: Random) -> str:
        return self._word(dice, "stems") + self._word(dice, "endings")

    def person_name(self, dice: Random, surname: str | None = None) -> str:
        return f"{self._word(dice, 'given')} {surname or self.surname(dice)}"

    def firm_name(self, dice: Random, trade: str = "") -> str:
        return f"{self.surname(dice)} {self.say(trade).title() or self.surname(dice)} {self._word(dice, 'forms')}"

    def address(self, dice: Random) -> str:
        return f"{dice.randint(1, 180)} {self.surname(dice)} {self._word(dice, 'streets')}, {self.surname(dice)}"

    def phone(self, dice: Random) -> str:
        return f"{self.dial} {dice.randrange(10**6):06}"

    def _word(self, dice: Random, kind: str) -> str:
        return str(dice.choice(_DATA["names"][self.language][kind].split()))
