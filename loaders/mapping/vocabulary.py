"""The fields of a ledger, and the names that columns usually have. Within a field, earlier names are preferred."""

from itertools import product

ATTRIBUTES = ("bank", "country", "residence", "name", "owner")
SIDES = ("sender", "receiver", "account", "counterparty")

_SIDE_WORDS = {
    "sender": "sender from payer originator orig debtor dbtr source src origin ordering remitter sending payor debit"
    " absender auftraggeber",
    "receiver": "receiver to payee beneficiary bene creditor cdtr target dst dest destination recipient receiving"
    " credit benef empfanger",
    "account": "own our my customer client",
    "counterparty": "counterparty counter contra other partner cpty",
}
_NEVER_ALONE = ("debit", "credit", "other", "counter")
_NEVER_A_NAME = ("source", "src", "origin", "target", "dst", "dest", "destination")
_ACCOUNT_WORDS = "accountid accountnumber accountno account acct acctno acctid acc iban id address wallet number konto"
_ATTRIBUTE_WORDS = {
    "bank": "bic bankbic swift bankcode bankid bank bankname institution agent",
    "country": "bankcountry countrybank banklocation country countrycode location",
    "residence": "residence countryresidence countryofresidence residencecountry",
    "name": "name accountname",
    "owner": "owner ownerid customer customerid",
}
_NAMES = {
    "id": "transactionid transferid txid txnid tranid transid trxid paymentid transactionnumber transactionno id uuid",
    "timestamp": "timestamp datetime dateandtime transactiontimestamp transactiondatetime trantimestamp txtimestamp"
    " bookingdatetime executedat bookedat ts at epoch unixtime unixtimestamp when zeitstempel",
    "date": "date transactiondate bookingdate bookdate txdate txndate trandate transdate transferdate paymentdate"
    " postingdate postdate posteddate entrydate executiondate settlementdate dataref buchungstag buchungsdatum datum"
    " fecha dateoperation data valuedate valutadatum wertstellung createdat day",
    "time": "time transactiontime bookingtime txtime txntime timeofday uhrzeit zeit heure hora",
    "amount": "amount transactionamount transferamount paymentamount amountpaid paidamount amountsent txamount"
    " txnamount tranamount signedamount amt txamt baseamt betrag umsatz montant importe importo bedrag belopp"
    " value sum senderamount",
    "currency": "currency currencycode transactioncurrency paymentcurrency sentcurrency ccy curr cur wahrung waehrung"
    " devise moneda divisa munt tokensymbol asset accountcurrency sendercurrency debitcurrency currencyamount",
    "value": "baseamount amountbase basevalue amountinbasecurrency basecurrencyamount",
    "original_currency": "originalcurrency",
    "received_amount": "receivedamount amountreceived receiveramount",
    "received_currency": "receivedcurrency receivingcurrency currencyreceived receivercurrency",
    "type": "type transactiontype paymenttype transfertype txtype txntype trantype paymentformat paymentmethod channel"
    " buchungstext",
    "reference": "reference paymentreference ref remittanceinformation remittanceinfo description narrative memo"
    " details purpose verwendungszweck libelle concepto omschrijving causale message note comment txhash"
    " transactionhash",
    "count": "numbertransactions numberoftransactions transactioncount numtransactions numberofpayments txcount count",
    "label": "label islaundering isfraud issar issuspicious laundering fraud suspicious",
    "typology": "typology launderingtype alerttype",
    "scheme": "alertid schemeid",
    "debit": "debit debitamount debits withdrawal withdrawals paidout moneyout out outflow soll withdrawn debitamt"
    " withdrawalamt withdrawalamount amountout valueout debet debito uscite addebiti cargo belastung ausgang",
    "credit": "credit creditamount credits deposit deposits paidin moneyin in inflow haben creditamt depositamt"
    " depositamount amountin valuein kredit credito entrate accrediti abono gutschrift eingang",
    "direction": "direction debitcredit creditdebit drcr crdr dc cd cdtdbtind creditdebitindicator"
    " debitcreditindicator sollhaben afbij inout",
    "status": "status transactionstatus paymentstatus transferstatus txstatus txnstatus bookingstatus statuscode sts"
    " estado statut stato durum",
    "timezone": "timezone tz utcoffset tzoffset zeitzone fuseauhoraire zonahoraria",
    "decimals": "decimals tokendecimal tokendecimals decimalplaces exponent currencyexponent minorunit minorunits"
    " fractiondigits amountscale scale precision",
    "balance": "balance runningbalance runningbal balanceafter ledgerbalance saldo solde kontostand saldonatrn"
    " saldonachbuchung",
    "fee": "fee fees totalfees charges commission gebuhr frais",
    "uetr": "uetr",
    "account": "auftragskonto accountid accountnumber accountno account acct acctno acctid acc iban konto kontonummer"
    " rekening compte cuenta",
    "counterparty": "gegenkonto tegenrekening kontonummeriban contrepartie",
}


def _joined(sides: str, words: str) -> list[str]:
    return [key for word, side in product(words.split(), sides.split()) for key in (side + word, word + side)]


def _names() -> dict[str, list[str]]:
    names = {field: keys.split() for field, keys in _NAMES.items()}
    for side, words in _SIDE_WORDS.items():
        alone = [] if side == "account" else [word for word in words.split() if word not in _NEVER_ALONE]
        names[side] = names.get(side, []) + _joined(words, _ACCOUNT_WORDS) + alone
        for attribute, attribute_words in _ATTRIBUTE_WORDS.items():
            names[f"{side}_{attribute}"] = _joined(words, attribute_words)
        # Beside "sender_account", a column "sender" holds the name.
        names[f"{side}_name"] += [word for word in alone if word not in _NEVER_A_NAME]
    names["account"] = [key for key in names["account"] if key not in ("customerid", "clientid")]
    names["account_owner"] += ["customerid", "clientid", "owner"]
    names["account_name"] += ["accountname", "accountholder"]
    names["account_bank"] += ["accountbank"]
    names["sender_name"] += ["fromlabel"]
    names["receiver_name"] += ["tolabel"]
    return names


USUAL_NAMES = _names()
FIELDS = tuple(USUAL_NAMES)
# Columns of the small files that go with a ledger: accounts, aliases, rates, truth, labels, verdicts.
_KNOWN = {key for keys in USUAL_NAMES.values() for key in keys} | {
    *(key for words in _ATTRIBUTE_WORDS.values() for key in words.split()),
    *["alias", "rate", "scheme", "anomaly", "verdict", "alert", "riskclass"],
}


def is_known(key: str) -> bool:
    return key in _KNOWN


def attribute_names(attribute: str) -> list[str]:
    return _ATTRIBUTE_WORDS[attribute].split()
