"""A column's name, word by word: "Cuenta origen", "TRN_DT" and "对方账号" are usual names in other words."""

# ruff: noqa: RUF001
import re
from functools import cache, lru_cache
from itertools import permutations

from moneytrail.loaders.mapping.vocabulary import is_known
from moneytrail.runtime.text import name_key

# By the word that usual names have, those that mean the same. The first group adds nothing to a name.
_GLOSSARY = {
    "": "transaction trans tran trn txn tx trx transfer payment entry part number num no nr nummer numero numer číslo"
    " номер code kod codice flag flg indicator ind kennzeichen kennz kz of the de del do da di du la al on at s n"
    " operation operación operazione operação operacji операции transactie transaktion transakcji transacción"
    " transação movimiento movimento mutatie lançamento işlem beleg platby pago pagamento płatności платежа instructed"
    " local 交易 取引 标志 거래",
    "date": "date dt datum dato dag tag day fecha data päivä dátum tarih tarihi kuupäev datums tanggal дата 日期 日付"
    " 取引日 일자",
    "time": "time zeit uhrzeit tijd tid heure hora ora godzina čas saat время 时间 時刻 時間",
    "booking": "booking book posting post posted processing process completion completed finished settled buchung boek"
    " boeking bokföring bokføring bogføring comptable comptabilisation contable contabile księgowania zaúčtování"
    " kirjaus könyvelés проводки 记账",
    "created": "created creation updated started",
    "value": "value valeur valor wert arvo rente",
    "amount": "amount amt gross betrag umsatz bedrag belopp beløb beløp montant importe monto importo montante kwota"
    " částka objem suma summa määrä összeg tutar tutarı iznos jumlah сумма сума 金额 金額 发生额 금액",
    "currency": "currency ccy crncy curr cur währung waehrung wkz valuta valuutta devise moneda moeda divisa munt"
    " waluta měna pénznem deviza parabirimi döviz валюта 币种 通貨",
    "balance": "balance bal saldo solde kontostand zůstatek egyenleg bakiye atlikums likutis остаток 余额 残高 잔액",
    "after": "after nach na po après",
    "account": "account acct acc ac iban bban konto kontonr rekening compte cuenta conta conto rachunek rachunku účet"
    " účtu tili számla számlaszám hesap sąskaita konts email address wallet vpa msisdn счет счёт рахунок 账号 账户"
    " 口座",
    "sender": "sender from payer debtor source originator remitter ordering auftraggeber zahlungspflichtiger absender"
    " avsändare afsender avsender émetteur donneurdordre origen origem ordenante remitente pagador ordinante mittente"
    " nadawca nadawcy plátce maksaja maksajan gönderen плательщик плательщика отправитель отправителя 付款 付款方"
    " 付款人",
    "receiver": "receiver to payee creditor target destination beneficiary recipient empfänger zahlungsempfänger"
    " begünstigter beguenstigter begunstigde mottagare modtager mottaker bénéficiaire destinataire destino"
    " beneficiario destinatario favorecido odbiorca odbiorcy příjemce saaja saajan alıcı kedvezményezett получатель"
    " получателя 收款 收款方 收款人",
    "counterparty": "counterparty counter contra offset otherparty partner gegen tegen tegenpartij mot contrepartie"
    " contraparte contrapartida controparte kontrahent kontrahenta proti ellen karşı контрагент контрагента 对方",
    "name": "name naam namn navn nom nombre nome nazwa název nimi név neve adı наименование 户名 名称",
    "bank": "bank banque banco banca banky pankin банк банка",
    "bic": "bic swift",
    "debit": "debit dr debet débito soll af dare debe cargo addebiti uscite belastung obciążenia uttag borç withdrawal"
    " дебет расход 借 支出 出金 お支払 お引出し 출금",
    "credit": "credit cr kredit crédito haben bij avere haber abono accrediti entrate gutschrift uznania insättning"
    " alacak deposit кредит приход 贷 收入 入金 お預り お預入れ 입금",
    "direction": "direction sign segno signo sens richtung",
    "status": "status transactionstate paymentstate estado situação stato statut état stav állapot státusz durum tila"
    " stare trạngthái κατάσταση статус состояние 状态 状態",
    "reference": "reference ref description desc narration particular remarks descripción descrição descrizione"
    " histórico libellé omschrijving tytuł opis popis viesti tekst text rubrik közlemény açıklama назначение описание"
    " 摘要",
    "type": "type typ tipo art laji тип",
    "fee": "fee gebühr comisión commissione prowizja комиссия 手续费",
}


@lru_cache(maxsize=4096)
def usual_key(column: str) -> str:
    """The usual name that a column's words amount to, or else its own key. A remark in brackets does not count."""
    if is_known(key := name_key(column)):
        return key
    words = set(_translated(name_key(re.sub(r"(?<=\w) *\(.*\)", "", column))))
    if {"sender", "receiver"} <= words:  # as in "Payer/Payee"
        words = words - {"sender", "receiver"} | {"counterparty", "account" if "account" in words else "name"}
    if "created" in words:
        words = words - {"date"} | {"at"}
    joined = map("".join, permutations(sorted(words))) if len(words) <= 3 else ()
    return next(filter(is_known, joined), key)


def _translated(key: str) -> tuple[str, ...]:
    """The fewest words that spell the whole key, since many languages write them as one. None if there are none."""
    glossary = _glossary()
    found: dict[int, tuple[str, ...]] = {0: ()}  # by the length that they spell
    for end in range(1, min(len(key), 60) + 1):
        ways = [(*words, glossary[key[start:end]]) for start, words in found.items() if key[start:end] in glossary]
        found |= {end: min(ways, key=len)} if ways else {}
    return tuple(filter(None, found.get(len(key), ())))


@cache
def _glossary() -> dict[str, str]:
    return {name_key(word): usual for usual, words in _GLOSSARY.items() for word in words.split()}
