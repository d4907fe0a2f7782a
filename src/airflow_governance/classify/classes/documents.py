"""Numbers that a state issues."""

from airflow_governance.classify import patterns, profiles
from airflow_governance.classify.checksums import valid_as
from airflow_governance.classify.data_class import DIRECT_IDENTIFIER, GOVERNMENT_ID, DataClass, Nature, Sign, telltale

_TERMS = (DIRECT_IDENTIFIER, GOVERNMENT_ID)
_DOCUMENT_NUMBER = r"[A-Za-z]{0,6}[ -]?\d[\dA-Za-z ./-]{4,22}"
_ITIN = r"9\d\d-(?:7\d|8[0-8]|9[0-24-9])-\d{4}"


def _could_be_issued(ssn: str) -> bool:
    return "000" < ssn[:3] < "900" and ssn[:3] != "666" and ssn[3:5] != "00" and ssn[5:] != "0000"


def _checked(pattern: str, *modules: str) -> Sign:
    """Plain digits pass a checksum by chance, so nearly all of a column must."""
    return Sign(pattern, valid_as(*modules), share=0.9, when=profiles.several)


SSN = DataClass(
    "ssn",
    "A US Social Security number",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="ssn socialsecurity socialsecuritynumber socsec ssno ssnum",
    hints="social ss",
    shape=r"\d{3}[ .-]?\d{2}[ .-]?\d{4}",
    signs=(
        # Sample and synthetic numbers are never valid, so the punctuation is the evidence.
        telltale(patterns.SSN),
        Sign(r"\d{3} \d{2} \d{4}"),
        Sign(r"\d{9}", _could_be_issued, share=0.99, when=profiles.spans_all_prefixes, among_people=True),
    ),
    examples=("312-58-7741", "999-83-6585", "078 05 1120"),
    near_misses=("990844232", "312-587-741"),
)

TAX_ID = DataClass(
    "tax_id",
    "A taxpayer's number, such as a US ITIN",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        taxid taxnumber taxno taxcode taxpayerid taxpayernumber taxidentificationnumber itin steuerid steuernummer
        steueridentifikationsnummer codicefiscale numerofiscal nif cpf
    """,
    hints="tin utr tfn rfc nip cf pan ein",
    shape=_DOCUMENT_NUMBER,
    signs=(
        Sign(_ITIN, share=1.0, when=profiles.several, certain=True),
        telltale(r"\d{3}\.\d{3}\.\d{3}-\d{2}"),
        telltale(r"[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]"),
        _checked(r"\d{11}", "br.cpf", "de.idnr"),
        _checked(r"[A-Z]{5}\d{4}[A-Z]", "in_.pan"),
    ),
    examples=("390.533.447-05", "RSSMRA85T10A562S"),
    near_misses=("390.533.447",),
)

NATIONAL_ID = DataClass(
    "national_id",
    "A national identity or social insurance number",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        nationalid nationalidentifier nationalidentity nationalnumber nationalinsurance ninumber nino socialinsurance
        governmentid govid citizenid identitycard identitynumber idcard personalnumber personalcode aadhaar aadhar bsn
        burgerservicenummer dni cedula curp pesel personnummer fodselsnummer henkilotunnus rodnecislo nric
        personalausweis ausweisnummer sozialversicherungsnummer svnr ahv securitesociale seguridadsocial
        rijksregisternummer
    """,
    hints="sin nin nie nir nss rut cpr cnp hetu oib rg documento",
    personal="idnumber",
    shape=_DOCUMENT_NUMBER,
    signs=(
        telltale(r"[XYZ\d]\d{7}-?[A-Z]", valid_as("es.dni", "es.nie")),
        telltale(r"\d\d?\.\d{3}\.\d{3}-[\dkK]", valid_as("cl.rut")),
        telltale(r"756\.\d{4}\.\d{4}\.\d\d"),
        telltale(r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
        Sign(r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", share=0.9),
        _checked(r"\d{6}(?:\d\d)?[-+A]\d{3}[\dA-Y]", "se.personnummer", "fi.hetu"),
        _checked(r"\d{3}[ -]\d{3}[ -]\d{3}", "ca.sin"),
        _checked(r"\d{9}", "nl.bsn"),
        _checked(r"\d{11}", "pl.pesel", "no.fodselsnummer", "be.nn", "tr.tckimlik"),
        _checked(r"[2-9]\d{3} ?\d{4} ?\d{4}", "in_.aadhaar"),
        _checked(r"\d{13}", "ro.cnp", "za.idnr"),
        _checked(r"[12](?: ?[\dAB]){14}", "fr.nir"),
        _checked(r"\d{17}[\dX]", "cn.ric"),
    ),
    examples=("12345678Z", "756.9217.0769.85", "AB 12 34 56 C"),
    near_misses=("12345678A",),
)

DRIVERS_LICENSE = DataClass(
    "drivers_license",
    "The number of a driving licence",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        driverslicense driverslicence driverlicense driverlicence drivinglicense drivinglicence driverslic dlnumber dlno
        fuhrerschein fuehrerschein permisdeconduire rijbewijs cnh
    """,
    hints="drivers dl dln license licence lic permis patente",
    personal="licensenumber licencenumber licenseno licenceno",
    shape=r"[A-Z]{0,5}[ -]?\d{3}[\dA-Z -]{3,15}",
    examples=("S99914532", "D123-4567-8901"),
    near_misses=("Apache-2.0", "MIT"),
)

PASSPORT = DataClass(
    "passport",
    "The number of a passport",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="passport passportid reisepass passnummer passeport pasaporte passaporto passaporte paspoort paszport",
    shape=_DOCUMENT_NUMBER,
    examples=("X18544570X", "533380006"),
)

IDENTITY_DOCUMENT = DataClass(
    "identity_document",
    "The number of some other document that identifies a person",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="traveldoc traveldocument visanumber residencepermit voterid alienregistration",
    shape=_DOCUMENT_NUMBER,
    signs=(Sign(r"[A-Z]{1,2}\d{7,9}[A-Z]?", when=profiles.mostly_unique, near=GOVERNMENT_ID),),
    examples=("A12345678",),
)

VEHICLE_ID = DataClass(
    "vehicle_id",
    "A vehicle's VIN or licence plate",
    "PII",
    (GOVERNMENT_ID,),
    Nature.IDENTIFIER,
    names="""
        vehicleidentificationnumber licenseplate licenceplate numberplate platenumber plateno vehicleregistration
        kfzkennzeichen immatriculation kenteken
    """,
    hints="vin plate kennzeichen targa placa",
    shape=r"[A-Z\d][A-Z\d -]{4,16}",
    signs=(Sign(r"[A-HJ-NPR-Z\d]{3}[A-HJ-NPR-Z\d]{10}\d{4}", lambda vin: sum(map(str.isalpha, vin)) > 3, share=0.9),),
    examples=("1HGCM82633A004352", "WVWZZZ1JZXW000001"),
    near_misses=("12345678901234567",),
)
