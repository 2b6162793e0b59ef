"""Names of people and firms, reduced to what stays the same however they are typed."""

import re
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
from anyascii import anyascii

from moneytrail.runtime.arrays import Ints
from moneytrail.runtime.memo import Memo, text_array

Texts: TypeAlias = "pd.Series[str]"

# By family, the spellings of legal forms, as `plain` leaves them. A translation is of the same family.
_FAMILIES = {
    "limited": """ltd limited llc limited_liability_company limited_liability_co pty_ltd pvt_ltd pte_ltd private_limited
        co_ltd company_limited gmbh mbh ggmbh gesellschaft_mbh gesellschaft_mit_beschrankter_haftung ug
        ug_haftungsbeschrankt ug_haftungsbeschraenkt bv bvba besloten_vennootschap sarl societe_a_responsabilite_limitee
        eurl sprl srl srls sl slu sociedad_limitada ltda lda limitada aps oy ou uab sia sp_z_oo sp_zoo spzoo sro
        spol_sro kft doo eood ood ooo tov too osoo ltd_sti limited_sirketi obshchestvo_s_ogranichennoy_otvetstvennostyu
        obshchestvo_s_ogranichennoi_otvetstvennostyu tovaristvo_z_obmezhenoyu_vidpovidalnistyu sdn_bhd wll fze fzc fzco
        fz_llc fzllc dmcc epe societatea_cu_raspundere_limitata societa_a_responsabilita_limitata osauhing osakeyhtio
        sociedad_de_responsabilidad_limitada spolka_z_ograniczona_odpowiedzialnoscia spolecnost_s_rucenim_omezenym
        uzdaroji_akcine_bendrove sabiedriba_ar_ierobezotu_atbildibu korlatolt_felelossegu_tarsasag youxian_gongsi
        you_xian_gong_si free_zone_establishment""",
    "shares": """ag aktiengesellschaft sa sas sasu societe_anonyme sociedad_anonima sa_de_cv spa nv plc
        public_limited_company inc incorporated corp corporation ab as asa oyj se zrt nyrt ad ead ao oao zao pao prat
        jsc ojsc cjsc pjsc joint_stock_company open_joint_stock_company closed_joint_stock_company
        public_joint_stock_company private_joint_stock_company bhd berhad tbk kk anonim_sirketi aktsionernoe_obshchestvo
        otkrytoe_aktsionernoe_obshchestvo zakrytoe_aktsionernoe_obshchestvo publichnoe_aktsionernoe_obshchestvo
        societa_per_azioni sociedade_anonima naamloze_vennootschap spolka_akcyjna aktiebolag aksjeselskap aktieselskab
        joint_stock_co fsue fgup federal_state_unitary_enterprise kabushiki_kaisha societe_par_actions_simplifiee
        aktsionerne_tovaristvo""",
    "partnership": "kg gmbh_co_kg gmbh_und_co_kg ohg gbr llp lp vof cv snc scs hb kb kommanditgesellschaft"
    " limited_partnership limited_liability_partnership",
    "": "ek ev eg co company cie pt",
}
LEGAL_FORMS = {form.replace("_", " "): family for family, forms in _FAMILIES.items() for form in forms.split()}
_FORMS = sorted(LEGAL_FORMS, key=len, reverse=True)
# Short forms are also people's names (Sa, Ou, Asa), so they count only at the end.
_ALSO_NAMES = "asa spa sia too doo cie epe sas ead prat company limited corporation".split()  # noqa: SIM905
_LEADING = "|".join(form for form in _FORMS if form in ("ao", "pt") or (len(form) > 2 and form not in _ALSO_NAMES))
LEGAL_FORM = rf"^(?:{_LEADING}) |(?: (?:{'|'.join(_FORMS)}))+$"
_SPACED = re.compile(r"(?<= )(?:[a-z] )+[a-z]\b|^(?:[a-z] ){2,}[a-z]\b")
_UMLAUT = r"([aou])e"
TITLES = r"^(?:(?:mr|mrs|ms|miss|mx|dr|prof|herr|frau|mme|mlle|dhr|mevr|sra|sig|sir|the) )+"


class _InAscii(dict[int, str]):
    """A table for `str.translate`, which is many times as quick as anyascii's own loop."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, anyascii(chr(code)))


_IN_ASCII = _InAscii()


def plain(texts: Texts) -> Texts:
    """Words in small Latin letters, without accents and punctuation. Missing values become empty."""
    texts = texts.astype("str").fillna("")
    foreign = texts.str.contains(r"[^\x00-\x7f]")
    texts = texts.mask(foreign, texts[foreign].str.translate(_IN_ASCII)).str.lower()
    return (
        texts.str.replace(r"['`]", "", regex=True)
        .str.replace(r" ?[^a-z0-9 ][^a-z0-9]*|  [^a-z0-9]*", " ", regex=True)
        .str.strip()
    )


def plain_names(names: Texts) -> Texts:
    """As `plain`, with S.A.R.L. as one word, and without titles."""
    words = plain(names)
    spaced = words.str.contains(r"\b[a-z] [a-z]\b")
    words = words.mask(spaced, words[spaced].map(joined_form))
    return words.str.replace(TITLES, "", regex=True)


def joined_form(name: str) -> str:
    """A plain name with the letters of s a r l closed up, if they spell a legal form."""
    joined = _SPACED.sub(lambda found: found[0].replace(" ", ""), name)
    return joined if joined != name and _forms_in(joined) > _forms_in(name) else name


def _forms_in(name: str) -> int:
    return sum(map(len, re.findall(LEGAL_FORM, name)))


def without_umlauts(words: Texts) -> Texts:
    """Müller is typed as Muller and as Mueller."""
    return words.str.replace(_UMLAUT, r"\1", regex=True)


def read_names(names: Texts, memo: Memo | None = None) -> pd.DataFrame:
    """For each name: its `key`, as `name_keys` gives it, and whether it has a `legal_form`."""
    texts = text_array(names.fillna(""))

    def compute(places: Ints) -> pa.Table:
        whole = plain_names(texts.take(places).to_pandas())
        words = whole.str.replace(LEGAL_FORM, "", regex=True)
        keys = [" ".join(sorted(name.split())) for name in without_umlauts(words).tolist()]
        return pa.table({"words": text_array(keys), "legal_form": words.ne(whole).to_numpy(bool)})

    found = (memo or Memo()).each("names", texts, compute)
    return pd.DataFrame(found.rename_columns(["key", "legal_form"]).to_pandas()).set_axis(names.index)


def name_keys(names: Texts) -> Texts:
    """Equal for one name in any order of its words, with or without accents, titles and legal form."""
    return read_names(names).key


def surname(name: str) -> str:
    """The word before a comma, or else the last."""
    words = re.findall(r"[a-z0-9]+", re.sub(r"['`]", "", name.partition(",")[0].translate(_IN_ASCII).lower()))
    return re.sub(_UMLAUT, r"\1", words[-1]) if words else ""
