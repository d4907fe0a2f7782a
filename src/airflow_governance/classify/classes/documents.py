"""Numbers that a state issues."""

from airflow_governance.classify import as_a_whole, patterns
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import (
    DIRECT_IDENTIFIER,
    GOVERNMENT_ID,
    DataClass,
    Kind,
    Nature,
    Sign,
    telltale,
)
from airflow_governance.classify.digits.id_schemes import NATIONAL_SCHEMES, TAX_SCHEMES

_TERMS = (DIRECT_IDENTIFIER, GOVERNMENT_ID)
_DOCUMENT_NUMBER = r"[A-Za-z]{0,6}[ -]?\d[\dA-Za-z ./-]{4,22}"
_ITIN = r"9\d\d{0}(?:5\d|6[0-5]|7\d|8[0-8]|9\d){0}\d{{4}}"
"""Takes the separator. Group 93 is for adopted children."""


def _could_be_issued(ssn: str) -> bool:
    return "000" < ssn[:3] < "900" and ssn[:3] != "666" and ssn[3:5] != "00" and ssn[5:] != "0000"


def _has_a_digit(text: str) -> bool:
    return not text.isalpha()


def _is_issued_at_random(column: Column) -> bool:
    return column.kind is not Kind.DATE and as_a_whole.made_up_by_each(column) and as_a_whole.issued_at_random(column)


ITIN = DataClass(
    "itin",
    "A US individual taxpayer identification number",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="itin individualtaxpayerid individualtaxpayeridentificationnumber",
    hints="atin",
    shape=r"9\d\d[ .-]?\d{2}[ .-]?\d{4}",
    signs=(
        Sign(_ITIN.format("-"), share=1.0, when=as_a_whole.several, certain=True),
        Sign(_ITIN.format(""), share=0.99, when=as_a_whole.scattered),
    ),
    examples=("912-90-3456", "900-70-1234", "987-54-4321"),
    near_misses=("912-12-3456", "312-70-7741", "987-45-4321"),
)

SSN = DataClass(
    "ssn",
    "A US Social Security number",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="ssn socialsecurity socialsecuritynumber socsec ssno ssnum ssnumber",
    hints="social ss",
    shape=r"\d{3}[ .-]?\d{2}[ .-]?\d{4}",
    signs=(
        # Sample and synthetic numbers are never valid, so the punctuation is the evidence.
        telltale(patterns.SSN),
        Sign(r"\d{3} \d{2} \d{4}"),
        Sign(r"\d{9}", _could_be_issued, share=0.99, when=as_a_whole.spans_all_prefixes, among_people=True),
    ),
    examples=("312-58-7741", "999-83-6585", "078 05 1120"),
    near_misses=("990844232", "312-587-741"),
)

TAX_ID = DataClass(
    "tax_id",
    "A person's tax number, from any country",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        taxid taxnumber taxno taxcode taxpayerid taxpayernumber taxidentificationnumber taxfilenumber taxreference
        uniquetaxpayerreference ptin irdnumber pannumber pancard krapin steuerid steuernummer steueridnr
        steueridentifikationsnummer abgabenkontonummer codicefiscale codfiscale codfisc numerofiscal identifiantfiscal
        identificacionfiscal identificaciontributaria nif cpf cuit cuil contribuinte veronumero npwp nuit voen rntrc
        rnokpp davcnastevilka adoazonosito vergino vergikimlikno masothue инн рнокпп іпн унп αφμ
    """,
    hints="tin utr tfn rfc nip cf pan ein idnr ird inn nit ruc rif afm vkn mst unp",
    shape=_DOCUMENT_NUMBER,
    signs=(
        telltale(r"\d{3}\.\d{3}\.\d{3}-\d{2}"),
        # Italy replaces digits with letters where two people would share a code.
        telltale(r"[A-Z]{6}[\dL-V]{2}[A-EHLMPR-T][0-7L-T][\dL-V][A-Z][\dL-V]{2}[\dL-V][A-Z]", _has_a_digit),
        *(scheme.sign for scheme in TAX_SCHEMES),
    ),
    examples=("390.533.447-05", "RSSMRA85T10A562S"),
    near_misses=("390.533.447",),
)

NATIONAL_ID = DataClass(
    "national_id",
    "A national identity or social insurance number, from any country",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        nationalid nationalidentifier nationalidentity nationalnumber nationalinsurance ninumber nino socialinsurance
        governmentid govid citizenid identitycard identitynumber idcard personalnumber personalcode residentid
        residentregistrationnumber ppsn ppsnumber uniquepupilnumber aadhaar aadhar adhar adhaar cnic mykad nric mynumber
        teudatzehut bsn burgerservicenummer sofinummer onderwijsnummer rijksregisternummer registrenational insz niss
        dni cedula curp carnetdeidentidad documentodeidentidad seguridadsocial cartaodecidadao securitesociale
        numerosecu cartedidentite cartadidentita personalausweis ausweisnummer sozialversicherungsnummer svnr svnummer
        vsnr ahv pesel nrdowodu numerdowodu dowodosobisty personnummer fodselsnummer cprnummer cprnr henkilotunnus
        kennitala isikukood asmenskodas personaskods rodnecislo codnumericpersonal emso jmbg amka tckimlik tckn kimlikno
        nomorindukkependudukan егн лнч снилс αμκα 身份证 身份证号 身份证号码
        個人番号 주민등록번호 natid nationalcode identityno citizenno
        personalno docidentidad nsecu numss tcno noktp cmnd cccd
    """,
    hints="""
        identite identidad identidade identita ausweis pieceidentite sin nin nie nir nss rut run cpr cnp hetu oib rg
        documento egn pps nik rrn avs vnr cui ci nid upn epic personalid taj
    """,
    personal="idnumber",
    shape=_DOCUMENT_NUMBER,
    signs=(
        Sign(r"[12] \d\d [01]\d \d[\dAB] \d{3} \d{3}(?: \d\d)?"),
        telltale(r"756\.\d{4}\.\d{4}\.\d\d"),
        telltale(r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
        Sign(r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]", share=0.9),
        *(scheme.sign for scheme in NATIONAL_SCHEMES),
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
        fuhrerschein fuehrerschein fuhrerscheinnummer permisdeconduire permisodeconducir carnetdeconducir
        licenciadeconducir patentediguida cartadeconducao rijbewijs rijbewijsnummer prawojazdy korkort cnh
    """,
    hints="drivers dl dln license licence lic permis patente licencia",
    personal="licensenumber licencenumber licenseno licenceno",
    shape=r"[A-Z]{0,5}[ -]?\d{3}[\dA-Z -]{3,15}",
    signs=(telltale(r"[A-Z][A-Z9]{4}\d[0156]\d[0-3]\d\d[A-Z][A-Z9]\d[A-Z]{2}"),),  # Britain's spells a name and a birth
    examples=("MORGA657054SM9IJ", "S99914532", "D123-4567-8901"),
    near_misses=("Apache-2.0", "MIT"),
)

PASSPORT = DataClass(
    "passport",
    "The number of a passport",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="""
        passport passportid reisepass reisepassnummer passnummer passeport pasaporte passaporto passaporte paspoort
        paspoortnummer identiteitskaartnummer paszport paszportu паспорт
    """,
    shape=_DOCUMENT_NUMBER,
    examples=("X18544570X", "533380006"),
    near_misses=("yes", "no"),
)

IDENTITY_DOCUMENT = DataClass(
    "identity_document",
    "The number of some other document that identifies a person",
    "PII",
    _TERMS,
    Nature.IDENTIFIER,
    names="traveldoc traveldocument visanumber residencepermit voterid alienregistration",
    shape=_DOCUMENT_NUMBER,
    signs=(
        Sign(r"[A-Z]{1,2}\d{7,9}[A-Z]?", when=as_a_whole.mostly_unique, near=GOVERNMENT_ID),
        Sign(
            r"[A-Z]{0,5}-?\d{4}[\d-]{0,9}[A-Z]{0,2}\d{0,2}",
            lambda text: len(text) >= 7,
            share=0.9,
            when=_is_issued_at_random,
            near=DIRECT_IDENTIFIER,
            unnamed=True,
        ),
    ),
    examples=("A12345678",),
    near_misses=("yes", "no"),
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
