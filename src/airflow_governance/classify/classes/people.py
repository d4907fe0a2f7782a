"""What a person is called, when they lived, and what they look like."""

from airflow_governance.classify import as_a_whole, dates, lexicon, patterns
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import (
    DEMOGRAPHICS,
    DIRECT_IDENTIFIER,
    LOCATION,
    NAME,
    DataClass,
    Kind,
    Nature,
    Sign,
)
from airflow_governance.classify.naming import split_words
from airflow_governance.classify.patterns import CAPITALS, LETTERS
from airflow_governance.classify.vocabulary import PEOPLE

# Generated test data often numbers its names, as in `Guillermo498`.
_PART = rf"[{LETTERS}][{LETTERS}'\x{{2019}}.-]*(?:[a-z]\d+)?"
_ONE_NAME = rf"[{LETTERS}]'?{_PART}(?: {_PART}){{0,2}}"
_CAPITALISED = rf"[{CAPITALS}]'?{_PART}(?: {_PART}){{0,2}}"
_SEVERAL_NAMES = rf"{_PART}(?:,? {_PART}){{1,5}}|[\x{{3040}}-\x{{D7FF}}]{{2,5}}"
_CALLED_AFTER_PEOPLE = """
    brand make model product item school station stop ship vessel storm hurricane pet dog cat animal horse airport film
    movie book song font collection series variety
"""
_WORDS = Kind.TEXT | Kind.BINARY
_SPREADSHEET_SERIAL = r"[1-4]\d{4}(?:\.0)?"
_DAY = rf"{patterns.DATE}|(?:19|20)\d\d[01]\d[0-3]\d|{_SPREADSHEET_SERIAL}"
_ANY_DATE = Kind.DATE | Kind.TEXT | Kind.NUMBER | Kind.BINARY


def _counts_events(column: Column) -> bool:
    """A day's births are about as many as the serial number of a date."""
    return not {"births", "deaths"}.isdisjoint(split_words(column.sample.name)) and column.kind is Kind.NUMBER


FIRST_NAME = DataClass(
    "first_name",
    "A person's given or middle name",
    "PII",
    (DIRECT_IDENTIFIER, NAME),
    names="""
        firstname fname firstnm firstnme frstname givenname forename christianname middlename mname midname middlenm
        namefirst namemiddle namegiven nickname knownas preferredname vorname rufname prenom primernombre segundonombre
        nombredepila primeironome voornaam voornamen roepnaam imie fornamn fornavn etunimi jmeno имя patronymic отчество
        imiona drugieimie primonome nomedibattesimo keresztnev prenume krestnijmeno onoma 名字 namadepan
    """,
    unless=_CALLED_AFTER_PEOPLE,
    personal="""
        first given middle forenames fn vname nombres ime ad adi middleinitial midinit initials voorletters meno όνομα
        tussenvoegsel
    """,
    shape=_ONE_NAME,
    signs=(
        Sign(_CAPITALISED, lexicon.is_given_name, share=0.75, when=as_a_whole.many, certain=True),
        Sign(_ONE_NAME, lexicon.is_given_name, share=0.55, when=as_a_whole.varied),
        Sign(_CAPITALISED, lexicon.is_given_name, share=0.25, when=as_a_whole.beside_surnames),
        Sign(_CAPITALISED, lexicon.is_given_name, share=0.85, when=as_a_whole.several, among_people=True),
        Sign(_CAPITALISED, lexicon.is_given_name, share=0.4, when=as_a_whole.varied, near=LOCATION, within=3),
        Sign(_CAPITALISED, lexicon.is_given_name, share=0.4, when=as_a_whole.varied, among_people=True),
    ),
    kinds=_WORDS,
    examples=("Maria", "James", "Giuseppe", "Priya"),
    near_misses=("April", "Georgia", "Basic"),
)

LAST_NAME = DataClass(
    "last_name",
    "A person's family name, now or at birth",
    "PII",
    (DIRECT_IDENTIFIER, NAME),
    names="""
        lastname lname lastnm lastnme surname familyname namelast namefamily maidenname maiden birthname secondname
        nachname familienname geburtsname zuname nomdefamille nomfamille nomdenaissance apellido apelido sobrenome
        cognome achternaam nazwisko efternamn etternavn efternavn sukunimi prijmeni soyad soyadi фамилия vezeteknev
        prezime priezvisko nomdusage nomdejeunefille nompatronymique nachn familienaam επώνυμο прізвище nomusage
    """,
    personal="last family ln sn nname paterno materno ape",
    shape=_ONE_NAME,
    signs=(
        Sign(_ONE_NAME, lexicon.is_surname, share=0.5, when=as_a_whole.unlike_firms),
        Sign(_CAPITALISED, lexicon.is_surname, share=0.35, when=as_a_whole.unlike_firms, among_people=True),
        Sign(_ONE_NAME, lexicon.is_like_a_name, share=0.6, when=as_a_whole.varied, near=NAME, within=1),
    ),
    kinds=_WORDS,
    examples=("Johnson", "Rodriguez", "Schneider", "Nguyen"),
    near_misses=("White", "Green", "Pending"),
)

PERSON_NAME = DataClass(
    "person_name",
    "A person's whole name",
    "PII",
    (DIRECT_IDENTIFIER, NAME),
    names="""
        fullname personname legalname realname nameoncard cardholder accountholder nextofkin emergencycontact
        nombrecompleto nomecompleto nomcomplet nominativo kundenname ansprechpartner 姓名 氏名 фио namalengkap hoten
        contactperson
    """,
    hints=" ".join(sorted(PEOPLE)) + " assignedto attn",
    personal="""
        name cn displayname alias nombre nom nome naam namn navn nimi nume nev isim adsoyad nama ename sname cname pname
        shiptoname billtoname
    """,
    doubt=as_a_whole.unlike_people,
    unless=_CALLED_AFTER_PEOPLE,
    shape=rf"[{CAPITALS}][{LETTERS}'.-]*(?:,? {_PART}){{1,4}}",
    signs=(
        Sign(_SEVERAL_NAMES, lexicon.is_full_name, share=0.45),
        Sign(_SEVERAL_NAMES, lexicon.is_full_name, share=0.25, when=as_a_whole.varied, among_people=True),
        Sign(_SEVERAL_NAMES, lexicon.is_like_a_full_name, share=0.65, when=as_a_whole.mostly_unique, unnamed=True),
        Sign(_SEVERAL_NAMES, lexicon.is_full_name, when=as_a_whole.varied, certain=True),
    ),
    kinds=_WORDS,
    examples=("Maria Rodriguez", "Schneider, Thomas", "Dr. Amara Okafor", "J. Johnson"),
    near_misses=("Johnson and Sons", "Garden Chair", "North Carolina", "Thomas Group"),
)

BIRTH_DATE = DataClass(
    "birth_date",
    "The day that a person was born",
    "PII",
    (DEMOGRAPHICS,),
    Nature.DATE,
    names="""
        birthdate dateofbirth datebirth dob birthday bday bdate birthdt brthdt geburtsdatum geburtstag gebdatum gebdat
        naissance datenaiss ddn nacimiento fechanac fecnac nascita nascimento datanasc geboortedatum urodzenia
        fodelsedatum fodselsdato syntymaaika dtnaiss dtnasc dtnac fnac fnacimiento gebdt gebtag narozeni szuletesi
        dogumtarihi datanasterii tanggallahir birthdatetime датарождения 生年月日 出生日期 datenais gbdat
        dataur narodenia
        szuldatum rodjenja γέννησης народження tgllahir ngaysinh cumpleanos compleanno
    """,
    hints="birth born geboren geb nacido nato fodd fodt nee naiss nasc nac urodz bd aniversario nele",
    doubt=_counts_events,
    unless="place city country lieu ville pays lugar ciudad pais luogo comune local miejsce ano annee anno",
    shape=_DAY,
    signs=(
        Sign(patterns.DATE, when=dates.like_births, among_people=True),
        Sign(patterns.DATE, when=dates.like_births_of_the_young, near=DEMOGRAPHICS, within=1, unnamed=True),
        Sign(patterns.DATE, when=dates.like_births_of_the_young, near=NAME, within=1, unnamed=True),
        Sign(patterns.DATE, when=dates.like_births_alone),
        Sign(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d", share=0.95, when=dates.like_births, among_people=True),
    ),
    kinds=_ANY_DATE,
    examples=("1971-07-20", "1993-08-31", "3/29/1982", "02.11.1950"),
    near_misses=("2024-05-01", "1975-01-01 12:22:38"),
)

BIRTH_DATE_PART = DataClass(
    "birth_date_part",
    "The day or month of a birth, which with its year gives the date back",
    "PII",
    (DEMOGRAPHICS,),
    names="birthmonth monthofbirth dobmonth dobday dayofbirth",
    hints="birthday",
    shape=r"[0-3]?\d",
    examples=("7", "12", "28"),
)

DEATH_DATE = DataClass(
    "death_date",
    "The day that a person died",
    "PII",
    (DEMOGRAPHICS,),
    Nature.DATE,
    names="deathdate dateofdeath deathdt sterbedatum todestag datedeces datededeces defuncion overlijdensdatum",
    hints="death died dod deceased",
    doubt=_counts_events,
    shape=_DAY,
    kinds=_ANY_DATE,
    examples=("2009-10-17",),
)

LIKENESS = DataClass(
    "likeness",
    "A photograph, signature or biometric record",
    "PII",
    (DIRECT_IDENTIFIER,),
    names="""
        photo photograph foto picture pic portrait avatar headshot selfie face signature unterschrift fingerprint
        biometric iris voiceprint
    """,
    personal="image img scan",
    kinds=Kind.BINARY,
)
