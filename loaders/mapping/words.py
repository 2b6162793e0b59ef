"""What banks write in cells to say debit or credit, booked or not, a scale, or a balance."""

import re
from collections.abc import Collection

from moneytrail.loaders.mapping.vocabulary import WORDS
from moneytrail.runtime.text import name_key


def words_in(text: str) -> list[str]:
    """The keys of the words in "amountInCents" or "Umsatz vorgemerkt"."""
    return [name_key(word) for word in re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))]


def _keys(words: str) -> set[str]:
    return {name_key(word) or word for word in words.split()}


_DEBITS = _keys(WORDS["cells"]["debits"])
_CREDITS = _keys(WORDS["cells"]["credits"])
# A letter means nothing alone: D is a debit beside C, and a deposit beside W. The debit comes first.
_LETTERS = ("dc", "dk", "sh", "dh", "da", "wd", "oi", "tj", "дк", "χπ")
_IN_A_PHRASE = _keys("in out incoming outgoing inbound outbound send sent receive received withdrawal deposit")


def _stems(words: str) -> set[str]:
    """Without the endings of gender and number."""
    return {re.sub(r"(?<=\w{5})([aeo]s|ees?|en|[aeioyаоы])$", "", key) for key in words_in(words)}  # noqa: RUF001


_BOOKED = _stems(WORDS["cells"]["booked"])
_NOT_BOOKED = _stems(WORDS["cells"]["not_booked"])
# Many languages share these roots. Only a participle says that something has happened.
_PARTICIPLE = "(?:ee?s?|ed|[ai][dt][oa]s?|iert|eerd|era[dt]|ere?t)"
_DONE = re.compile(
    "(?:ac+e[pt]?t|aceit|conf[ie]rm|complet|ap+ro[uv]*[vb]|e[xj]e[ck]ut|reali[sz]+|liquid|contabiliz+|ef+e[ct]?tu"
    f"|finali[sz]+){_PARTICIPLE}"
)
_UNDONE = re.compile(
    "(?:auth?ori[sz]+|an+ul+|cancel+|refus|rejei?t|declin|r[ei]serv|blo(?:qu|cc|ck|kk)|program+|planifi?c?i?|expir"
    f"|suspend){_PARTICIPLE}"
)
_FAILURE = re.compile(
    "failed|rejected|declined|denied|refused|cancell?ed|voided|expired|pending|awaiting|blocked|aborted"
)
# These are other things too, unless their column is known to hold statuses.
_UNFINISHED = _stems(WORDS["cells"]["unfinished"])
_AROUND_A_STATUS = _stems(
    "ind card funds outgoing incoming is has on en em in transaction transactions payment transfer"
    " umsatz umsätze flag flg by user bank"
)
_NEGATIONS = _keys("not no non nicht niet")
# A status of something other than the payment.
OTHER_STATUS = re.compile(
    "kyc|aml|alert|case|review|screen|sanction|sar|customer|client|account|marital|employ|reconcil|dispute|risk|fraud"
    "|sender|receiver|payer|payee|address|verif|tax|flagged"
)
# The names of columns that say whether something went wrong.
STATUS = re.compile(
    "status|fail|^err|error|declin|reject|cancel|void|lifecycle|^resp(onse)?code$|^result(code)?$|^outcome$"
)
UNDONE = re.compile(
    "(is)?(reversal|rvsl|storno|del|deleted|duplicate|test|sandbox|simulated)"
    "(flag|flg|ind|indicator|kz|kennzeichen|mode)?"
)
FAILED_IF_FILLED = re.compile(
    "(fail|declin|reject|cancel|void|refus|delet|storn).{0,6}(reason|at|edon|by|date|time)"
    "|(ach)?(return|revers|chargeback).{0,3}(reason|code|at)(code)?|err(or)?(code|message|msg)"
)
TRUTH = dict.fromkeys(_keys("1 true t yes y x ja j"), True) | dict.fromkeys(_keys("0 false f no n nein"), False)

MINOR_UNITS = "minor"  # as many decimals as the currency has
SCALES: dict[str, int | str] = {
    key: int(scale) if scale != MINOR_UNITS else scale for scale, own in WORDS["scales"].items() for key in _keys(own)
}

# What a statement has for no counterparty, besides the fillers of any account.
NO_PARTY = "0[0 ./-]*|/0*|--+|[\u2013\u2014?*]+|(?i:not[ _]?(available|provided)|无|無|なし|없음|нет|brak|yok)"

# Columns that give away the records of a payment API.
API = re.compile("object|livemode|amount(refunded|captured)|links(mandate|creditor)|paymentintent|gatewayresponse")

# These say that a positive amount is money spent, as on a card's statement.
SPENDING = (
    r"(?i)((card|pos|debit|retail)[ _])?purchases?|(atm |cash )?withdrawal|cash advance|achat|compra|einkauf"
    r"|(kort|vare)?(kjøp|köp|køb)|(kortti)?osto|zakup|nákup|acquisto|aankoop|покупка"
)
REPAYMENT = (
    r"(?i)payment.{0,20}thank you|thank you.{0,20}payment|payments? and credits|payment received|autopay payment"
    r"|zahlung.{0,15} erhalten|ihre zahlung.{0,20}dank|pagamento recebido|pago recibido|su pago.{0,20}gracias"
    r"|paiement (reçu|.{0,20}merci)|betaling ontvangen|pagamento ricevuto"
)

PENDING = r"(?i)^\W?((pending|vorgemerkt|declined|failed|reserver[ae]t|preliminär\w*|en attente|pendiente)\b|prel\.)"
SALE = r"(?i)sale|purchase|payment|charge|capture"
REFUND = r"(?i)(partial[ _])?refund|chargeback|(rück)?erstattung|remboursement|reembolso|rimborso|возврат"

_BALANCE = "balance|saldo|s a l d o|solde|kontostand|bestand|atlikums|likutis|остаток|bakiye|zůstatek|egyenleg|залишок"
OPENING = (
    r"(opening|starting|start|beginning|initial|previous|old|anfangs|alter|begin|ingående|ancien|sākuma|alg|pradžios"
    rf"|входящий) ?({_BALANCE})|({_BALANCE}) (b/?f|brought forward|forward|anterior|inicial|initial|iniziale|précédent"
    r"|precedente|początkowe|awal|на начало.*|di apertura)|brought forward|saldovortrag|b/f$|sold ini[tț]ial"
    r"|(počáteční|nyitó|önceki|devreden|inngående|primo|вхідний) ?(zůstatek|egyenleg|bakiye|saldo|залишок)"
    r"|alkusaldo|report à nouveau|前?月?繰越(残高)?|前[月日]残高|期初余额|上期余额|承前|(전월)?이월|ยอดยกมา"
    r"|số dư đầu kỳ|الرصيد الافتتاحي|יתרת פתיחה"
)
CLOSING = (
    r"(closing|ending|end|final|new|schluss|neuer|eind|utgående|nouveau|beigu|lõpp|pabaigos|исходящий)"
    rf" ?({_BALANCE})|({_BALANCE}) (c/?f|carried forward|finale?|atual|końcowe|akhir|на конец.*)|carried forward"
    r"|(konečný|záró|kapan.ş|ultimo|вихідний) ?(zůstatek|egyenleg|bakiye(si)?|saldo|залишок)|sold final"
    r"|期末余额|次月繰越|ยอดยกไป"
)
TOTAL = (
    r"((grand|sub|debit|credit)[ -]?)?(totals?|turnovers?)( (of )?(debits?|credits?|amount|deposits|withdrawals|in|out"
    r"|for (the )?\w+|des? (op[ée]rations|mouvements|movimientos)))?"
    r"|(daily|monthly) total|(sub)?total (jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* 20\d\d"
    r"|合[计計]|小[计計]|합계|소계|toplam|razem|celkem|összesen|yhteensä|totalt"
    r"|sum|summe( soll| haben)?|gesamt|gesamtsumme|totale|totaal|suma|somme"
    r"|apgrozījums|käive|apyvarta|obroty|обороты?|итого"
)
SUMMARY = (
    rf"(?i)({TOTAL}|((daily|available|current|ledger|book|account|end of day|day end) )?({_BALANCE})|[^\s\d]+saldo"
    rf"|(opening|closing) (ledger|available|book)"
    rf"|saldo (do dia|del día|disponib\w+|conta\w+)):?|({OPENING}|{CLOSING})([\s:(].*)?"
    rf"|({_BALANCE}) (as of|at|on|am|per|au|al|em) \d.*"
)


def directions(values: Collection[str], in_phrases: bool = False) -> dict[str, int]:
    """-1 for each of a column's values that means a debit, and 1 for a credit."""
    if {value.removeprefix("+") for value in values} == {"1", "-1"}:
        return {value: int(value) for value in values}
    keys = {value: name_key(value) or value for value in values}
    letters = {key for key in keys.values() if len(key) == 1} - _DEBITS - _CREDITS
    pair = max(_LETTERS, key=lambda pair: len(letters & set(pair)))
    if len(letters & set(pair)) < 2 and not (len(letters) == 1 and letters <= set("dcksh")):
        pair = "\0\0"
    known = dict.fromkeys([*_DEBITS, pair[0]], -1) | dict.fromkeys([*_CREDITS, pair[1]], 1)
    known |= {"payment": -1} if "receipt" in keys.values() else {}  # alone, it could be a card's repayment
    found = {}
    for value, key in keys.items():
        words = {key}
        if in_phrases and key not in known:  # "Direct debit" says which way, and "Debit card" does not
            words = _IN_A_PHRASE.intersection(words_in(value)) | {"debit", "credit"}.intersection(words_in(value)[-1:])
        if len(signs := {known[word] for word in words if word in known}) == 1:
            found[value] = signs.pop()
    return found


def flagged_directions(column: str, values: Collection[str]) -> dict[str, int]:
    """The same, for a column such as is_debit, or for the initials of its name, as C and A in "Cargo/Abono"."""
    initials = {word[0]: way for word, way in directions([one for one in words_in(column) if one]).items()}
    if len(set(initials.values())) == 2 and all(name_key(value) in initials for value in values):
        return {value: initials[name_key(value)] for value in values}
    flag = re.fullmatch("(?:is|(?=.*flag$|in|out))(debit|credit|incoming|outgoing)(?:flag)?", name_key(column))
    if not flag or any(name_key(value) not in TRUTH for value in values):
        return {}
    return {value: 1 if TRUTH[name_key(value)] == (flag[1] in _CREDITS) else -1 for value in values}


def flag_means_booked(column: str) -> bool | None:
    """What "true" says in a column such as isError or success."""
    key = name_key(column)
    is_good = re.fullmatch("(is)?live(mode)?|(tx)?receiptstatus", key)  # the second is Ethereum's
    return False if UNDONE.fullmatch(key) else True if is_good else is_booked(column)


def are_response_codes(column: str, values: Collection[str]) -> bool:
    """Those of ISO 8583: 00 is approved, and the others here are refusals at every card network."""
    is_named = re.fullmatch("(iso|auth)?(resp|response)(code|cd)", name_key(column))
    return (
        bool(is_named)
        and "00" in values
        and all(re.fullmatch("0[0-57]|1[2-5]|4[13]|5[1-9]|6[1-5]|75|9[16]", v) for v in values)
    )


def hints_at_failure(value: str) -> bool:
    """As "COMPLIANCE_REJECTED" does, whatever its column is called."""
    words = words_in(value)
    return 0 < len(words) < 4 and any(_FAILURE.fullmatch(word) for word in (words[0], words[-1]))


def is_booked(value: str, is_status: bool = False) -> bool | None:
    """None if it does not say. In a column that is known to hold statuses, "Failed: no funds" is understood too."""
    value = re.sub(r"(?i)\bpre[-_ ]?auth\w*", "authorization", value)
    plain = ("done" if _DONE.fullmatch(one) else "void" if _UNDONE.fullmatch(one) else one for one in words_in(value))
    words = {word for word in _stems(" ".join(plain)) - _AROUND_A_STATUS if not word.isdigit()}
    if not words or not (is_status or words <= _BOOKED | _NOT_BOOKED | _NEGATIONS):
        return None
    if words & (_NOT_BOOKED | _UNFINISHED):
        return None if words_in(value)[0] in _NEGATIONS else False
    return not words & _NEGATIONS if words & _BOOKED and words <= _BOOKED | _NEGATIONS else None
