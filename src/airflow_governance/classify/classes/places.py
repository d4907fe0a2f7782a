"""Where a person lives, was born or has been."""

from airflow_governance.classify import as_a_whole, lexicon
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import CONTACT, DEMOGRAPHICS, LOCATION, DataClass, Kind, Nature, Sign
from airflow_governance.classify.patterns import CAPITALS, LETTERS
from airflow_governance.classify.text.address_roles import has_street_word

_WORDS = Kind.TEXT | Kind.BINARY
_WORDS_AND_A_NUMBER = rf"(?s:\d[^ ]* .*[{LETTERS}]{{2}}.*|[{LETTERS}]\D+[ ,]\d.*)"
_PLACE_WORD = rf"[{LETTERS}'.()/-]+"
_PLACE_NAME = rf"[{CAPITALS}](?:[{LETTERS}'.-]{{2}}|[{LETTERS}.]{{0,2}} ){_PLACE_WORD}(?: {_PLACE_WORD}){{0,3}}"
_LETTERED_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_WITH_ITS_COUNTRY = r"(?:[ABDFILS]|CH|DK|FI|L[TV]|SE)-\d{4,5}"
_POSTCODE = rf"\d{{4,6}}|\d{{2,5}}[ -]\d{{2,4}}|\d{{4}} ?[A-Z]{{2}}|{_WITH_ITS_COUNTRY}|{_LETTERED_POSTCODE}"
_LATITUDES = "latitude latitud latitudine breitengrad"
_LONGITUDES = "longitude longitud longitudine laengengrad langengrad lng"
_DEGREE_PAIR = r"[(\[]?-?\d{1,3}\.\d{3,} ?[,; ] ?-?\d{1,3}\.\d{3,}[)\]]?"


def _is_short_street(text: str) -> bool:
    return len(text) < 160 and any(map(str.isdigit, text[:45])) and has_street_word(text)


def _is_a_street_name(text: str) -> bool:
    return len(text) < 60 and has_street_word(f"{text} 1")


def _starts_with_no_year(text: str) -> bool:
    """As `1995 Ford Fiesta` does."""
    return not (text[:4].isdigit() and "1950" <= text[:4] <= "2049")


def _is_no_list_of_towns(column: Column) -> bool:
    return as_a_whole.not_constant(column) and not (len(column) > 50 and column.distinct > 0.95 * len(column))


STREET_ADDRESS = DataClass(
    "street_address",
    "A street address, or a line of one",
    "PII",
    (CONTACT, LOCATION),
    names="""
        address addr street streetaddress streetname addressline adresse anschrift strasse direccion domicilio calle
        indirizzo endereco wohnsitz adresa lakcim alamat morada logradouro rua adres straat ulica adress osoite
        адрес 地址
        住所 adressepostale straatnaam gatuadress katuosoite ulice utca diachi οδός διεύθυνση улица адреса stras
    """,
    hints="rue via line1 add1 shipto billto residence location",
    unless="web url memory wallet contract server host network bus register",
    personal="rue via voie strada residenza gata gade vej cim sokak add1 add2 line1 line2",
    shape=_WORDS_AND_A_NUMBER,
    doubt=lambda column: bool(column) and column.share(_WORDS_AND_A_NUMBER, _is_short_street) < 0.2,
    signs=(
        Sign(_WORDS_AND_A_NUMBER, _is_short_street, share=0.7, when=as_a_whole.varied, certain=True),
        Sign(_WORDS_AND_A_NUMBER, _is_short_street, share=0.45),
        Sign(r".+[市区町村県省县].*\d(?:丁目|番|号).*", share=0.5),
        Sign(_WORDS_AND_A_NUMBER, _is_short_street, share=0.2, among_people=True),
        Sign(rf"[{LETTERS}.'/ -]+", _is_a_street_name, share=0.5, when=as_a_whole.varied, among_people=True),
        Sign(rf"[{LETTERS}.'/ -]+", _is_a_street_name, share=0.5, when=as_a_whole.varied, near=LOCATION),
        Sign(
            rf"\d{{1,5}},? [{CAPITALS}][{LETTERS}]{{2}}.*",
            _starts_with_no_year,
            when=as_a_whole.mostly_unique,
            among_people=True,
            unnamed=True,
        ),
        Sign(rf"[{LETTERS}. -]{{5,}} \d{{1,4}}[a-z/\d]*", when=as_a_whole.mostly_unique, near=LOCATION),
    ),
    kinds=_WORDS,
    examples=("8465 Schroeder Skyway", "12 rue de la Paix", "Hauptstraße 34", "Calle Mayor 5", "P.O. Box 255"),
    near_misses=("12 Angry Men", "Windows 11", "500 ml bottle"),
)

HOUSE_NUMBER = DataClass(
    "house_number",
    "The number of a house or an apartment",
    "PII",
    (LOCATION,),
    names="housenumber houseno housenr streetnumber streetno buildingnumber hausnummer hausnr huisnummer huisnr civico",
    personal="apartment apt",
    shape=r"\d+ ?\w?",
    examples=("12", "34b"),
)

BIRTHPLACE = DataClass(
    "birthplace",
    "Where a person was born",
    "PII",
    (LOCATION, DEMOGRAPHICS),
    names="""
        birthplace placeofbirth birthcity cityofbirth birthcountry countryofbirth geburtsort lieudenaissance
        lieunaissance lugardenacimiento lugarnacimiento luogodinascita luogonascita naturalidade geboorteplaats
    """,
    shape=r"\D+",
    kinds=_WORDS,
    examples=("Lyon",),
)

CITY = DataClass(
    "city",
    "A city, town or village",
    "PII",
    (LOCATION,),
    names="""
        city town hometown suburb village municipality locality stadt wohnort ville ciudad localidad municipio citta
        cidade woonplaats localita localidade localite gemeente gemeinde mesto varos oras sehir miasto miejscowosc
        kaupunki город 城市 postort poststed postitoimipaikka localitate telepules thanhpho πόλη місто
    """,
    personal="""
        ort plaats poblacion comune commune bairro barrio neighborhood neighbourhood stad obec grad mjesto kota ilce
    """,
    hints="ort plaats stad commune comune poblacion",
    shape=_PLACE_NAME,
    signs=(
        Sign(_PLACE_NAME, lexicon.is_city, share=0.6, when=_is_no_list_of_towns),
        Sign(_PLACE_NAME, lexicon.is_city, share=0.25, when=as_a_whole.could_be_towns, among_people=True),
        Sign(r"[a-z][a-z .'-]{2,30}", lexicon.is_city, share=0.2, when=as_a_whole.several, near=LOCATION),
        Sign(_PLACE_NAME, when=as_a_whole.could_be_towns, near=LOCATION, unnamed=True),
    ),
    kinds=_WORDS,
    examples=("Chicago", "Stuttgart", "Lisbon"),
    near_misses=("Germany", "Texas"),
)

POSTAL_CODE = DataClass(
    "postal_code",
    "A postal code, of any country",
    "PII",
    (LOCATION,),
    Nature.POSTAL_CODE,
    names="""
        zip zipcode zipcd postcode postalcode postalcd postleitzahl plz codepostal codigopostal codpostal codicepostale
        kodpocztowy postnummer postnr postinumero eircode pstlz codpos iranyitoszam irsz postakodu postanskibroj kodepos
    """,
    hints="postal cap cep cp psc pincode npa pcode индекс",
    unless="income population",
    shape=rf"{_POSTCODE}|\d{{7,9}}",
    signs=(
        Sign(_LETTERED_POSTCODE, share=0.6),
        Sign(r"\d{5}-\d{4}"),
        Sign(_POSTCODE, share=0.75, when=as_a_whole.unlike_a_counter, near=LOCATION, within=3),
        Sign(r"\d{8}", share=0.95, when=as_a_whole.issued_at_random, near=LOCATION, unnamed=True),
        Sign(r"\d{4} ?[A-Z]{2}|\d{5}-\d{3}|\d{4}-\d{3}", when=as_a_whole.varied, among_people=True),
    ),
    examples=("SW1A 1AA", "T5K 2N1"),
    near_misses=("52826",),
)

LATITUDE = DataClass(
    "latitude",
    "A latitude in decimal degrees",
    "PII",
    (LOCATION,),
    Nature.COORDINATE,
    names=f"{_LATITUDES} lat",
    shape=r"[-+]?(?:[0-8]?\d|90)(?:\.\d+)?(?:[eE]-\d+)?",
    signs=(
        Sign(as_a_whole.PRECISE_DEGREES, when=as_a_whole.is_latitude),
        Sign(as_a_whole.ROUGH_DEGREES, when=as_a_whole.is_rough_latitude, near=LOCATION),
    ),
    strict=True,
    examples=("42.493846", "-33.8688"),
    near_misses=("424938460", "42°29'N"),
)

LONGITUDE = DataClass(
    "longitude",
    "A longitude in decimal degrees",
    "PII",
    (LOCATION,),
    Nature.COORDINATE,
    names=f"{_LONGITUDES} lon",
    hints="long",
    shape=r"[-+]?(?:[0-2]?\d?\d|3[0-5]\d)(?:\.\d+)?(?:[eE]-\d+)?",
    signs=(
        Sign(as_a_whole.PRECISE_DEGREES, when=as_a_whole.is_longitude),
        Sign(as_a_whole.ROUGH_DEGREES, when=as_a_whole.is_rough_longitude, near=LOCATION),
    ),
    strict=True,
    examples=("-70.928584", "151.2093"),
    near_misses=("-709285840",),
)

GEO_POSITION = DataClass(
    "geo_position",
    "A position in any other form than one number of degrees",
    "PII",
    (LOCATION,),
    names=f"{_LATITUDES} {_LONGITUDES} lat lon latlon latlng latlong geolocation geopoint geohash coordinates coords",
    personal="gps geo geom",
    signs=(Sign(_DEGREE_PAIR, share=0.5), Sign(r"(?:SRID=\d+;)?POINT ?\(.*\)", share=0.15, certain=True)),
    examples=("42.4938, -70.9285", "POINT(-70.92 42.49)"),
    near_misses=("1.5, 2.5",),
)
