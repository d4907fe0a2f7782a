"""Ways to reach a person, and the accounts and devices that stand for one."""

import re

from airflow_governance.classify import as_a_whole, lexicon, patterns
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import (
    CONTACT,
    DIRECT_IDENTIFIER,
    LOCATION,
    NAME,
    ONLINE_IDENTIFIER,
    DataClass,
    Kind,
    Nature,
    Sign,
    telltale,
)
from airflow_governance.classify.digits import checksums
from airflow_governance.classify.patterns import EXTENSION

_ANY_PHONE = rf"[+(]{{0,2}}\d(?:[ .()/-]{{0,3}}\d){{6,16}}{EXTENSION}"
_NORTH_AMERICAN = rf"(?:(?:\+?1|001)[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{{3}}[ .-]\d{{4}}{EXTENSION}"
_WITH_TRUNK_PREFIX = r"\(?0\d{1,4}(?:\) ?|[ ./-] ?)\d(?:[ .-]?\d){5,8}"
_JOINED_WORDS = r"[a-z]{3,}[._\d][a-z._\d]*|[A-Z]{3,}[._\d][A-Z._\d]*"
_HANDLE = r"@?[A-Za-z][A-Za-z._-]{2}[\w.-]{0,27}"


def _has_phone_length(text: str) -> bool:
    return len(checksums.digits_of(text)) >= 9 and not patterns.matches(patterns.SSN, text)


def _is_grouped_like_a_phone(text: str) -> bool:
    others = (
        f"(?:{patterns.PLAIN_DATE}).*|{patterns.DATE}|{patterns.IPV4}|"
        + r"\d+[.,]\d+|\d{5}-\d{3,4}|\d{4}-\d{3,4}|97[89]-.{11,}|(?:19|20)\d\d-\d+|\d+\.\d\..*|\d{4}\.\d\d\.\d\d"
    )
    return (
        not text.isdigit()
        and len(checksums.digits_of(text)) <= (16 if text[0] in "0+(" else 14)
        and not patterns.matches(others, text)
    )


def _are_many_at_random(column: Column) -> bool:
    return as_a_whole.many(column) and as_a_whole.issued_at_random(column)


def _is_made_up_word(text: str) -> bool:
    return not lexicon.is_ordinary_word(text.lower().split(".")[0].split("_")[0].rstrip("0123456789"))


def _is_made_of_a_name(text: str) -> bool:
    first, *others = re.findall(r"[^\W\d_]+", text)
    return lexicon.is_given_name(first) and not text.isalpha() and all(map(lexicon.is_like_a_name, others[:1]))


def _begin_differently(column: Column) -> bool:
    return len({text[:3] for text in column.probe}) >= min(6, len(column))


def _is_sometimes_numbered(column: Column) -> bool:
    return as_a_whole.made_up_by_each(column) and column.share(r".*\d") > 0.1


EMAIL = DataClass(
    "email",
    "An email address",
    "PII",
    (DIRECT_IDENTIFIER, CONTACT),
    Nature.IDENTIFIER,
    names="""
        email emailaddress emailaddr emailadresse adresseemail adressemail mailadresse emailadres courriel correo
        correoelectronico postaelettronica epost sahkoposti emailid mailid eposta
    """,
    hints="mail eml mailaddress mel почта",
    personal="mail",
    shape=r"\S+@\S+",
    signs=(telltale(patterns.EMAIL, checksums.is_not_file_name),),
    examples=("kim@example.org", "o'brien+news@mail.example.co.uk", "josé@correo.example"),
    near_misses=("logo@2x.png", "react@18.2.0", "@kim"),
)

PHONE = DataClass(
    "phone",
    "A telephone or fax number, of any country",
    "PII",
    (DIRECT_IDENTIFIER, CONTACT),
    Nature.IDENTIFIER,
    names="""
        phone telephone cellphone mobilephone mobilenumber mobileno cellnumber contactnumber contactno telno fax telefax
        msisdn whatsapp telefon telefono telefone telefoon telefonnummer rufnummer handynummer mobilnummer celular
        cellulare telemovel puhelin telefonu telnr telnum telnumber phonenum mobno mobnum contactnum telefonnr
        telefoonnummer festnetz mobiltelefon telefonszam komorka numtel телефон 电话 phno nohp notelp
        sodienthoai τηλέφωνο
    """,
    hints="""
        mobile cell tel ph phn mob handy mobil mobiel movil portable gsm tlf landline telef telf tfno tlfn tlfno cel
        celu caller callee contact pager sdt pnumber
    """,
    personal="mobile cell tel handy mobil mobiel movil portable",
    shape=_ANY_PHONE,
    signs=(
        telltale(patterns.INTERNATIONAL_PHONE + EXTENSION, checksums.is_international_phone),
        telltale(rf"(?:1[ -]?)?{patterns.BRACKETED_PHONE}{EXTENSION}"),
        Sign(r"[2-9]\d\d-[2-9]\d\d-\d{4}", share=0.95, when=as_a_whole.scattered, certain=True),
        Sign(_NORTH_AMERICAN, share=0.3),
        Sign(_WITH_TRUNK_PREFIX, _has_phone_length, share=0.5),
        Sign(r"1?[2-9]\d\d[2-9]\d{6}", share=0.97, when=as_a_whole.scattered),
        Sign(r"0[1-9]\d{8,9}|[2-9]\d\d[2-9]\d{6}", share=0.95, when=as_a_whole.mostly_unique, near=CONTACT),
        Sign(r"[6-9]\d{9}", share=0.98, when=as_a_whole.scattered, near=DIRECT_IDENTIFIER),
        Sign(r"[2-9]\d{10,12}", checksums.is_phone_without_its_plus, share=0.9, when=_are_many_at_random, unnamed=True),
        Sign(_ANY_PHONE, _is_grouped_like_a_phone, share=0.6, among_people=True),
        Sign(r"\+?\d{9,13}", share=0.9, when=as_a_whole.issued_at_random, near=CONTACT, within=3, unnamed=True),
        Sign(r"\+?\d{9,13}", share=0.9, when=as_a_whole.issued_at_random, near=NAME, unnamed=True),
        Sign(r"\+?\d{10,13}", share=0.9, when=as_a_whole.issued_at_random, near=LOCATION, within=1, unnamed=True),
    ),
    examples=("(212) 555-1234", "+44 20 7946 0958", "030 12345678", "415.555.0199", "06 12 34 56 78"),
    near_misses=("2021-09-16", "+40.712776", "1760000000", "01.02.2021"),
)

USERNAME = DataClass(
    "username",
    "The name of a person's account",
    "PII",
    (DIRECT_IDENTIFIER, ONLINE_IDENTIFIER),
    Nature.IDENTIFIER,
    names="""
        username uname loginname screenname samaccountname gamertag benutzername nombreusuario nombredeusuario
        nomutilisateur nomdutilisateur nomeutente gebruikersnaam nazwauzytkownika anvandarnamn brugernavn kayttajatunnus
        felhasznalonev логин
    """,
    hints="""
        user usr login loginid logon handle nick usuario utilisateur utente benutzer twitter instagram skype github uid
        userid nickname alias pseudo benutzerkennung createdby updatedby modifiedby assignee identifiant uzivatel
        accountname
    """,
    personal="login uid",
    shape=_HANDLE,
    signs=(
        Sign(_JOINED_WORDS, _is_made_of_a_name, share=0.5, when=_begin_differently, certain=True),
        Sign(_JOINED_WORDS, _is_made_of_a_name, share=0.25, when=_begin_differently),
        Sign(
            r"[a-z][a-z._]{2,}\d{0,4}",
            _is_made_up_word,
            share=0.8,
            when=as_a_whole.mostly_unique,
            near=DIRECT_IDENTIFIER,
        ),
        Sign(
            r"[A-Za-z]{3}[A-Za-z._]*\d{0,4}",
            _is_made_up_word,
            when=_is_sometimes_numbered,
            near=CONTACT,
            within=1,
            unnamed=True,
        ),
    ),
    kinds=Kind.TEXT | Kind.BINARY,
    examples=("kim.lee", "jsmith42"),
)

IP_ADDRESS = DataClass(
    "ip_address",
    "An IPv4 or IPv6 address",
    "PII",
    (ONLINE_IDENTIFIER,),
    Nature.IDENTIFIER,
    names="ipaddress ipaddr ipadresse adresseip direccionip ipv4 ipv6 ipv4address ipv6address remoteaddr clientip",
    hints="ip",
    personal="ip",
    unless="version ver release build firmware",
    shape=rf"{patterns.IPV4}(?:[/:]\d+)?|[\da-fA-F]*:[\da-fA-F:.]+",
    signs=(
        Sign(rf"{patterns.IPV4}(?:[/:]\d+)?", share=0.15, when=as_a_whole.unlike_versions, certain=True),
        telltale(r"[\da-fA-F]{0,4}(?::[\da-fA-F.]*){2,7}(?:/\d+)?", checksums.is_ipv6),
    ),
    examples=("203.0.113.47", "10.0.0.1", "2001:db8::7a:91c3"),
    near_misses=("1.2.3.4", "12:22:38", "300.1.1.1"),
)

MAC_ADDRESS = DataClass(
    "mac_address",
    "The hardware address of a device",
    "PII",
    (ONLINE_IDENTIFIER,),
    Nature.IDENTIFIER,
    names="macaddress macaddr hwaddr bssid",
    hints="mac",
    shape=r"[\da-fA-F:.-]{12,17}",
    signs=(telltale(r"[\da-fA-F]{2}(?::[\da-fA-F]{2}){5}|[\dA-F]{2}(?:-[\dA-F]{2}){4}-(?:[A-F][\dA-F]|\d[A-F])"),),
    examples=("00:1a:2b:3c:4d:5e", "00-1A-2B-3C-4D-5E"),
    near_misses=("21-09-16-12-22-38",),
)

DEVICE_ID = DataClass(
    "device_id",
    "The serial number of a phone or SIM, or its advertising id",
    "PII",
    (ONLINE_IDENTIFIER,),
    Nature.IDENTIFIER,
    names="imei imsi iccid idfa gaid advertisingid",
    shape=r"[\da-fA-F -]{14,36}",
    signs=(Sign(r"(?:35|86|01)\d{13}", checksums.passes_luhn, share=0.9, when=as_a_whole.several),),
    examples=("356938035643809", "352099001761481", "358240051111110"),
    near_misses=("356938035643808",),
)
