"""What customer files call their columns and their values. Within a particular, earlier names are preferred."""

from collections.abc import Iterable

from anyascii import anyascii

from moneytrail.loaders.mapping.vocabulary import WORDS
from moneytrail.runtime.text import name_key

_COLUMNS = {
    "customer": WORDS["accounts"]["owner"],
    "name": "customername clientname fullname legalname companyname businessname accountholder holdername holder"
    " kundenname kontoinhaber firmenname klantnaam raisonsociale titulaire nombrecompleto razonsocial titular"
    " ragionesociale nominativo intestatario name naam nom nombre nome namn navn nazwa",
    "first_name": "firstname firstnames givenname givennames forename forenames vorname voornaam prenom fornamn fornavn"
    " imie",
    "last_name": "lastname surname familyname nachname familienname achternaam nomdefamille apellido apellidos cognome"
    " apelido sobrenome efternamn efternavn etternavn nazwisko",
    "kind": "kind customerkind customertype clienttype partytype entitytype holdertype persontype legaltype kundentyp"
    " kundenart klanttype typeclient typedeclient tipocliente tipodecliente kundtyp typklienta",
    "account_type": "accounttype accttype product producttype productname kontoart kontotyp rekeningtype"
    " rekeningsoort typecompte typedecompte tipocuenta tipodecuenta tipoconto tipodeconta typkonta",
    "date_of_birth": "dateofbirth dob birthdate birthday datebirth born geburtsdatum geburtstag geboortedatum"
    " datedenaissance datenaissance fechadenacimiento fechanacimiento datadinascita datanascita datadenascimento"
    " fodelsedatum fodselsdato dataurodzenia",
    "address": "address fulladdress homeaddress residentialaddress registeredaddress postaladdress streetaddress"
    " customeraddress addressline1 address1 addr anschrift adresse adres adress direccion domicilio indirizzo"
    " morada endereco street streetaddr streetname strasse straat rue calle via rua gata ulica",
    "house_number": "housenumber houseno streetnumber hausnummer hausnr huisnummer civico",
    "address_2": "addressline2 address2 flat apartment adresszusatz",
    "postcode": "postcode postalcode zip zipcode plz postleitzahl codepostal codigopostal cap postnummer kodpocztowy",
    "town": "city town ort wohnort stadt plaats woonplaats ville ciudad localidad poblacion citta comune cidade"
    " postort miasto",
    "phone": "phone phonenumber phoneno telephone telephonenumber tel mobile mobilenumber mobileno mobilephone cell"
    " cellphone homephone contactnumber msisdn phone1 phone2 telefon telefonnummer handy mobil mobilnummer telefoon"
    " telefoonnummer mobiel portable telefono movil cellulare telefone telemovel",
    "email": "email emailaddress mail emailadresse emailadres courriel correo correoelectronico epost",
    "device": "device deviceid devices deviceids devicefingerprint fingerprint imei gerat gerateid geraeteid apparaat"
    " appareil dispositivo",
    "occupation": "occupation profession job jobtitle trade industry sector businesstype businessactivity"
    " natureofbusiness activity employment beruf tatigkeit branche beroep metier activite secteur ocupacion profesion"
    " actividad professione attivita settore profissao yrke bransch erhverv zawod branza",
    "opening_date": "openingdate opendate opendt dateopened opened openedon openedat accountopened accountopendate"
    " accountopeningdate eroffnungsdatum eroeffnungsdatum kontoeroffnung openingsdatum datedouverture dateouverture"
    " fechadeapertura fechaapertura dataapertura datadiapertura datadeabertura oppningsdatum dataotwarcia"
    " customersince clientsince onboardingdate kundeseit",
    "risk_class": "riskclass riskrating risklevel riskcategory customerrisk kycrisk amlrisk risk risikoklasse risiko"
    " risicoklasse risico classederisque niveauderisque risque nivelderiesgo riesgo classedirischio rischio risco"
    " riskklass ryzyko",
    "expected_monthly_turnover": "expectedmonthlyturnover declaredmonthlyturnover monthlyturnover expectedturnover"
    " declaredturnover expectedmonthlyvolume expectedmonthlycredits expectedmonthlyinflow expectedvolume"
    " erwartetermonatsumsatz monatsumsatz erwarteterumsatz verwachtemaandomzet maandomzet chiffredaffairesmensuel"
    " fluxmensuel fluxmensuelattendu volumenmensual volumenmensualesperado facturacionmensual fatturatomensile"
    " volumemensal manadsomsattning expectedmonthlyincome declaredmonthlyincome monthlyincome monatseinkommen"
    " maandinkomen revenumensuel ingresosmensuales redditomensile",
    "expected_yearly_turnover": "expectedannualturnover expectedyearlyturnover declaredannualturnover annualturnover"
    " yearlyturnover annualrevenue erwarteterjahresumsatz jahresumsatz jaaromzet chiffredaffairesannuel"
    " facturacionanual fatturatoannuo annualincome yearlyincome jahreseinkommen jaarinkomen revenuannuel"
    " ingresosanuales redditoannuo",
    "residence": "residence countryofresidence residencecountry countryresidence customercountry domicile wohnsitzland"
    " wohnsitz woonland paysderesidence paisderesidencia land pays pais paese kraj country",
    "id_number": "idnumber nationalid nationalidnumber identitynumber passport passportnumber passportno taxid"
    " taxnumber tin ssn registrationnumber companynumber ausweisnummer steuerid bsn kvknummer siren siret nif dni"
    " codicefiscale cpf personnummer pesel",
    "beneficial_owner": "beneficialowner beneficialowners beneficialownerid ubo uboid uboname ultimatebeneficialowner"
    " controllingperson director directors wirtschaftlichberechtigter geschaftsfuhrer uiteindelijkbelanghebbende"
    " beneficiaireeffectif titularreal titolareeffettivo verklighuvudman",
}
COLUMNS = {particular: names.split() for particular, names in _COLUMNS.items()}
_CURRENCY_AFTER = 3  # letters, as in "Expected monthly turnover (EUR)"


def _meanings(words: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, text in words.items() for word in text.split()}


KINDS = _meanings(
    {
        "person": "person individual natural naturalperson private privateperson privateindividual personal retail"
        " consumer p i privat privatperson privatkunde naturlicheperson natuerlicheperson particulier"
        " natuurlijkpersoon personnephysique particular personafisica persona privato pessoasingular pessoafisica"
        " osobafizyczna",
        "firm": "firm company business corporate corporation legal legalentity legalperson entity organisation"
        " organization sme commercial soletrader partnership charity trust association f b firma firmenkunde"
        " geschaftskunde unternehmen juristischeperson verein bedrijf zakelijk rechtspersoon entreprise societe"
        " personnemorale professionnel empresa sociedad personajuridica azienda impresa societa personagiuridica"
        " pessoacoletiva pessoajuridica foretag virksomhed osobaprawna",
    }
)
RISK_CLASSES = _meanings(
    {
        "low": "low lowrisk l niedrig gering laag faible bas bajo basso baixo lag lav niskie",
        "medium": "medium mediumrisk med m moderate mittel midden gemiddeld moyen medio medel middel srednie",
        "high": "high highrisk h hoch erhoht hoog eleve haut alto hog hoj wysokie",
    }
)


def word_key(text: str) -> str:
    return name_key(anyascii(text))


def columns_of(particular: str, columns: Iterable[str]) -> list[str]:
    """Those of the columns that hold this particular, the best first."""
    keys = {column: word_key(column) for column in columns}
    if particular.endswith("turnover"):
        keys = {column: key if key in COLUMNS[particular] else key[:-_CURRENCY_AFTER] for column, key in keys.items()}
    return [column for name in COLUMNS[particular] for column, key in keys.items() if key == name]
