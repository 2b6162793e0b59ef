"""A name as written, turned into the words that are compared."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from anyascii import anyascii
from babel import Locale
from rapidfuzz import fuzz, process

from moneytrail.customers.names import LEGAL_FORM, LEGAL_FORMS, joined_form
from moneytrail.screening.words import LOOSE, is_abbreviation

MOST_WORDS = 24  # the rest of a longer text is no name


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that one writer puts in and another leaves out.
PARTICLES = _set(
    """al el ul ad ar as ash at az bin ben ibn bint binti ould de del della di da das do dos du la le les van von
    der den ter zu the of and und et y for in fur des jr sr junior senior ogly oglu kyzy"""
)
TITLES = _set(
    """his her excellency highness majesty king queen prince princess emir chancellor premier prime governor ambassador
    mr mrs ms miss mx dr prof professor doctor herr frau mme mlle monsieur madame senor senora sir dame lord lady
    president prasident presidente minister senator general gen colonel col major maj captain capt lt lieutenant admiral
    sheikh shaikh shaykh sheik haji hajji mullah maulana mawlawi imam ayatollah rev hon ing dipl phd esq"""
)
# Words of firms' names that tell little about which firm it is.
GENERIC = _set(
    """group holding holdings international global trading trade general company corporation enterprise enterprises
    industries industry industrial services service systems solutions technologies technology investment investments
    capital finance financial bank management consulting partners associates shipping logistics transport energy
    development construction engineering import export commercial foundation fund trust association organization
    organisation limited europe asia africa america overseas worldwide handel gruppe groupe grupo gruppa kompaniya
    oil gas petroleum mining steel motors airlines airways air lines insurance properties media telecom electronics
    chemical chemicals pharma products manufacturing factory plant works concern agency brothers sons"""
)
GENERIC |= {name.lower() for name in Locale("en").territories.values() if name.isalpha()} - _set("jordan georgia chad")
_SPELT_OUT = {"intl": "international", "int": "international", "natl": "national", "grp": "group", "bros": "brothers"}
_SPELT_OUT |= {"mfg": "manufacturing", "svcs": "services", "hldgs": "holdings", "trdg": "trading", "bk": "bank"}
_SPELT_OUT |= {"ctr": "center", "centre": "center", "dept": "department", "assn": "association", "st": "saint"}
for _series in (
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
):
    _SPELT_OUT |= {word: str(number) for number, word in enumerate(_series.split(), 1)}
_SPELT_OUT |= dict.fromkeys(("banco", "banque", "banca", "banka"), "bank")
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT_OUT |= {word: f"{number}0" for number, word in enumerate(_TENS.split(), 2)}
_SPELT_OUT |= {"nat": "national", "dev": "development", "ind": "industries", "inv": "investment", "org": "organization"}
_SPELT_OUT |= {"trade": "trading", "industry": "industries", "industrial": "industries", "tech": "technologies"}
_SPELT_OUT |= {"ii": "2", "iii": "3", "iv": "4", "vii": "7", "viii": "8", "ix": "9"}

_LOOKALIKES = str.maketrans("АВЕКМНОРСТХУІаеорсухіјѕΑΒΕΖΗΙΚΜΝΟΡΤΥΧο", "ABEKMHOPCTXYIaeopcyxijsABEZHIKMNOPTYXo")  # noqa: RUF001
_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_DISGUISED = re.compile(r"(?<=[a-z])[013457@$]{1,2}(?=[a-z])|\b[013$](?=[a-z]{3})|(?<=[a-z]{3})[03]\b")
_TENS_AND_UNITS = re.compile(r"\b([2-9])0 ([1-9])\b")
_SERVANT = re.compile(r"\babd(?:[aeiou]+[lrsnz]| [aeu][lrsnz]) (?=[a-z]{3})")  # Abd al-Rahman is one given name
_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})")  # as in SmithJohn
_SYLLABLE = re.compile("[\u3400-\u9fff\uac00-\ud7a3]")  # Chinese and Korean are written without spaces
_LOOSE_SCRIPT = re.compile("[\u0590-\u0eff\u1000-\u109f\u1200-\u139f\u1780-\u17ff\u3040-\u30ff\uac00-\ud7a3]")
_FORM = re.compile(LEGAL_FORM)
_FORM_WITHIN = re.compile(r" (?:ltd|limited|llc|gmbh|inc|plc|sarl|fze|jsc|ooo|bv|ag)(?= )")
_ONE_FORM = re.compile(rf"\b(?:{'|'.join(sorted(LEGAL_FORMS, key=len, reverse=True))})\b")
_LONG_FORMS = [form for form in LEGAL_FORMS if len(form) > 14]
_LONG_FORM_BEGINS = re.compile(rf"\b(?:{'|'.join({form[:5] for form in _LONG_FORMS})})")
_OTHER_NAME = re.compile(r"(?i) (?:a\.?k\.?a\.?|[dfa]/[bk]/a|dba|t/a|c/o|trading as) ")


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]  # a surname that stood before a comma comes last
    legal_forms: tuple[str, ...]

    @property
    def forms(self) -> set[str]:
        """The families of its legal forms."""
        return {LEGAL_FORMS[form] for form in self.legal_forms}

    @property
    def has_initials(self) -> bool:
        return any(len(word) == 1 or is_abbreviation(word) for word in self.words)

    @cached_property
    def telling(self) -> list[str]:
        """The words by which it is looked up."""
        whole = [word for word in self.words if len(word) > 1 and word not in PARTICLES and word not in TITLES]
        rare = [word for word in whole if word not in GENERIC]
        spelt_out = [word for word in rare if not is_abbreviation(word)]
        return list(dict.fromkeys(spelt_out or rare or whole or self.words))


def readings(written: str) -> list[Name]:
    """The name whole, and without what may not be its own: brackets, another name, text after the legal form."""
    texts = [written]
    if "(" in written:
        texts.append(re.sub(r"\(.*?\)", " ", written))
    texts += _OTHER_NAME.split(written)
    plain = [_plain(text) for text in dict.fromkeys(texts)]
    plain += [text[: found.end()] for text in plain if (found := _FORM_WITHIN.search(text))]
    return [name for name in dict.fromkeys(map(_name, plain)) if name.words]


def _name(text: str) -> Name:
    text = _with_mended_form(joined_form(text))
    forms = tuple(form for found in _FORM.findall(text) for form in _ONE_FORM.findall(found))
    words = (_FORM.sub("", text) if forms else text).split()[:MOST_WORDS]
    spelt_out = _SERVANT.sub("abdul", " ".join(_SPELT_OUT.get(word, word) for word in words))
    return Name(tuple(_TENS_AND_UNITS.sub(r"\1\2", spelt_out).split()), forms)


def _with_mended_form(text: str) -> str:
    """A long legal form is often misspelt, or cut off where the field ends."""
    if not _LONG_FORM_BEGINS.search(text):
        return text
    words = text.split()
    ends = [("", " ".join(words[:at]), " " + " ".join(words[at:])) for at in range(1, len(words))]
    ends += [(" ".join(words[:at]) + " ", " ".join(words[at:]), "") for at in range(1, len(words))]
    found = [
        (best[1], len(best[0]), before + best[0] + after)
        for before, end, after in ends
        if (best := process.extractOne(end, _LONG_FORMS, scorer=fuzz.ratio, score_cutoff=90))
    ]
    return max(found)[2] if found else text


def _plain(text: str) -> str:
    if text.count(",") == 1:
        surname, _, given = text.partition(",")
        if not _FORM.search(joined_form("x " + _plain(given))) and not _FORM.search(_plain(surname)):
            text = f"{given} {surname}"
    text = _HUMP.sub(" ", text)
    if text.isascii():
        return _latin(text)
    text = unicodedata.normalize("NFKC", text)
    # A foreign name in Chinese or Korean has its words parted, and their sounds only roughly.
    is_foreign = bool(
        _SYLLABLE.search(text) and re.search("[\u00b7\u30fb]|[\uac00-\ud7a3]{2} [\uac00-\ud7a3]{2}", text)
    )
    words = re.split("[\\s\u00b7\u30fb]+", text if is_foreign else _SYLLABLE.sub(r" \g<0> ", text))
    return " ".join(filter(None, (_transliterated(word, is_foreign) for word in words)))


def _transliterated(word: str, is_loose: bool) -> str:
    if re.search("[A-Za-z]", word):  # in a Latin word, a Cyrillic letter is a disguise
        word = word.translate(_LOOKALIKES)
    latin = _latin(anyascii(word))
    return " ".join(LOOSE + part for part in latin.split()) if is_loose or _LOOSE_SCRIPT.search(word) else latin


def _latin(text: str) -> str:
    text = text.lower().replace("'", "").replace("`", "")
    if not text.replace(" ", "").isalpha():
        text = re.sub(r"(?<=[a-z])[*?!#](?=[a-z])", "", text)  # a letter that was lost or hidden
        text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
        text = _DISGUISED.sub(lambda found: found[0].translate(_DIGITS_AS_LETTERS), text)
    return " ".join(re.findall(r"[a-z]+|\d+", text))
