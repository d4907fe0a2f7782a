"""The part that each token could play in a street address, as one letter.

N  a number                       S  a word that follows a street's name    U  a word for an apartment or floor
P  one that may be a postal code  W  the same, if it has other meanings     B  a word for a post office box
Z  a postal code with letters     L  a word that leads a street's name      q  a word that announces an address
Y  the second half of one         A  a word that is either S or L           a  a preposition of place
C  a word of a name               E  a name that ends in `street`           k  `corner`
O  the same, from the dictionary  p  a particle, such as `de la`            #  `No.`
c  an unknown lower-case word     &  `and`                                  x  anything else
"""

import re

from airflow_governance.classify.language import word_lists
from airflow_governance.classify.language.words import Word
from airflow_governance.classify.text.tokens import Tokens

_ROLES = {
    "S": """
        street st road rd lane ln blvd crescent terrace parkway pkwy highway hwy ct cir mews strasse str gasse weg platz
        vej gade vag gata vei veg utca utja ut u krt rkp ter tanav caddesi cad sokak sokagi sk cesta mnt alle katu kuja
        polku tee terrasse marg nagar
    """,
    "A": "allee laan plein avenue ave av boulevard plaza ulica",
    "W": """
        close parade quay wharf esplanade dr pl sq gate rise vale drive way broadway circus chase end ring damm ufer
        plads
    """,
    "L": """
        rue chemin impasse quai cours bd calle avenida avda paseo carrer carrera carretera ctra camino rambla ronda
        travesia viale piazza piazzale piazzetta corso vicolo strada largo rua travessa praca alameda estrada rodovia
        quadra ul aleja plac contrada trg namesti vul lieu-dit jalan jl улица ул οδοσ λεωφοροσ πλατεια
    """,
    "U": """
        apt apartment suite ste flat unit floor fl room building bldg block piso etage appt apto wohnung bus blk ap m
        villa col plot depto edif studio level kv
    """,
    "B": "postfach postbus postbox postboks apartado pob psc uss usns usnv uscgc apo fpo dpo",
    "p": """
        e na de del della dei degli des du la le les las los el da das do dos di van von der den dem am an im sur upon
        d' l'
    """,
    "q": """
        address addresses residence domicilio demeurant addr house home tenancy resident adresse anschrift direccion
        adres indirizzo endereco live lives lived living reside resides located moved moving deliver delivered delivery
        ship shipped send sent mail return meet wohnt wohne habite vive vivo woont woon
    """,
    "k": "corner intersection junction",
    "&": "and",
    "a": "at near outside on to in is of",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_LEADS_IF_MARKED = frozenset({"via", "place", "route", "am", "im", "auf", "zum", "zur", "r", "passage", "cite"})
_LEADS_IF_SHORTENED = frozenset({"al", "pl", "os", "c", "r", "pza", "jr"})
_PLAIN_STREETS = frozenset(
    {"street", "st", "road", "rd", "avenue", "ave", "lane", "blvd", "boulevard", "crescent", "drive"}
)
_LENGTHS = frozenset(
    {"mile", "metre", "meter", "kilometre", "kilometer", "foot", "feet", "minute", "hour", "year", "day"}
)
STREET_ENDING = re.compile(
    r"[\w-]{2,}(?:strasse|str|gasse|weg|platz|allee|damm|ufer|straat|laan|plein|gracht|kade|singel|dreef|steeg|dijk|vej"
    r"|gade|straede|gatan|gata|vagen|grand|veien|vegen|vei|katu|tie|kuja|polku|straeti|vegur|braut)"
)
_LETTERED_CODE = re.compile(r"(?i)[a-z]{1,2}-?\d[a-z\d]{0,4}|\d[a-z]{2}|\d{4}[a-z]{2}|\d[a-z]\d|\d+[ºª°]\w?")
_ABBREVIATED = frozenset("SAWLUB#")

_SECOND_HALF = re.compile(r"\d(?![GT]B|HP)[ABD-HJLNP-UW-Z]{2}|\d[A-Z]\d")
_MARKS = {mark: mark for mark in ",\n#:.()&"} | {"!": ".", "?": ".", "-": ",", "\u2013": ",", "°": "#", "º": "#"}
_NEVER_IN_A_NAME = frozenset(["DT", "PRP", "PRP$", "IN", "MD", "CC", "WP", "WRB", "TO", "UH", "VB", "VBZ", "VBP"])
_STREET_IN_A_VALUE = re.compile(
    r"^[UNPZ#,]++[^.]{1,6}[SAW]|^[NP,]{0,2}[LA][^.]|^[^.]{0,4}(?:E|[COc][SAL],?[^x.]?[NP])|B|U#?[NP]"
)
_MEASURES = frozenset({"%", "am", "pm", "km", "kg", "mg", "ml", "mm", "cm", "gb", "mb", "°"})


def is_street_word(known: Word) -> bool:
    """Whether it could make an address without a number."""
    return _ROLE_OF.get(known.folded, "x") in "SAL" or not (known.tag or STREET_ENDING.fullmatch(known.folded) is None)


def has_street_word(text: str) -> bool:
    """Whether a value has a word for a street, in the place where its language puts it."""
    return _STREET_IN_A_VALUE.search(roles_in(Tokens(text))[1]) is not None


def roles_in(tokens: Tokens) -> tuple[list[int], str]:
    """The places of the tokens that mean something, and the role of each."""
    places: list[int] = []
    roles: list[str] = []
    for place in range(len(tokens)):
        if not _means_nothing(tokens, place, roles[-1] if roles else "\n"):
            places.append(place)
            roles.append(_role(tokens, place))
    return places, "".join(roles)


def _means_nothing(tokens: Tokens, place: int, last_role: str) -> bool:
    token = tokens[place]
    if token.kind is not None:
        is_po = token.key == "o" and last_role == "B"
        return is_po or (token.key in ("bis", "ter") and last_role in "NP")
    if last_role == "\n":
        # The lines of a quoted message begin with marks.
        return token.key not in ("\n", ",", "#") and token.key.isprintable()
    if token.key in (".", "/", ":") and tokens[place - 1].kind:
        return _is_abbreviation(tokens, place - 1, last_role) and (token.key != ":" or last_role == "#")
    return token.key == "'s" and last_role in "CO"


def _is_abbreviation(tokens: Tokens, place: int, role: str) -> bool:
    token, following = tokens[place], tokens[place + 2]
    if token.word is None:
        # Hungarian house numbers end in a full stop.
        return role == "N" and not {"u", "ut", "utca", "utja", "ter"}.isdisjoint(
            (tokens[place - 1].key, tokens[place - 2].key)
        )
    if role in "CO" and len(token.key) <= 4 and following.kind == "number" and tokens[place - 1].key == ",":
        return True
    if role in "cC" and len(token.key) <= 5 and (following.key == "," or (role == "c" and token.text.islower())):
        return True
    is_short = (
        len(token.key) == 1
        or (role in _ABBREVIATED and len(token.key) <= 4 + (role == "U"))
        or token.key.endswith("str")
    )
    # `St.` can end a sentence too.
    starts_a_sentence = role in "SW" and following.word is not None and following.word.naming < 0
    return is_short and (not starts_a_sentence or _ROLE_OF.get(following.key) == "U" or following.key == "and")


def _role(tokens: Tokens, place: int) -> str:
    token = tokens[place]
    if token.word is not None:
        return _role_of_street_word(tokens, place) or _role_in_a_name(tokens, place)
    if token.kind == "number":
        is_measure = tokens[place - 1].key in ("$", "€", "£") or tokens[place + 1].key in _MEASURES
        is_postal = 4 <= len(token.key) <= 9 and "/" not in token.key and token.key[-1].isdigit()
        return "x" if is_measure or len(token.key) > 10 else "P" if is_postal else "N"
    if token.kind == "code":
        written = token.text.upper() if tokens.is_caseless else token.text
        return "Y" if _SECOND_HALF.fullmatch(written) else "Z" if _LETTERED_CODE.fullmatch(token.key) else "x"
    return _MARKS.get(token.key, "x")


def _role_of_street_word(tokens: Tokens, place: int) -> str | None:
    token, before, after = tokens[place], tokens[place - 1], tokens[place + 1]
    key, known = token.key, token.word
    assert known is not None
    is_marked = token.is_capitalised or tokens.is_caseless
    if key == "box" or (key == "p" and tokens[place + 2].key == "o"):
        is_postal = key == "p" or any(
            tokens[place - back].key in ("po", "o", "rr", "unit", "psc", "office") for back in (1, 2, 3)
        )
        return "B" if is_postal else None
    if key in _LEADS_IF_SHORTENED and after.key in (".", "/") and before.key != ".":
        return "L"
    if key == "house" and after.kind == "number" and token.is_capitalised:
        return "U"
    if key in _LEADS_IF_MARKED and (
        (place == 0 and key == "via")
        or before.kind == "number"
        or before.key in ("bis", "ter")
        or (token.is_capitalised and not tokens.is_caseless)
    ):
        is_plain_english = after.word is not None and after.word.naming <= -2 and after.key not in _ROLE_OF
        return None if is_plain_english or after.word is None else "A" if key == "place" else "L"
    if key == "corner" and after.key != "of":
        return "W" if is_marked else None
    if key in ("no", "nr") and (after.kind == "number" or after.key in (".", ":")):
        return "#"
    if (role := _ROLE_OF.get(key)) and before.key not in ("fpo", "apo", "dpo"):
        is_a_name = (
            role in "ap" and token.is_capitalised and not tokens.is_caseless and not tokens.starts_a_sentence(place)
        )
        return "C" if is_a_name else role
    if is_marked and key in word_lists.street_suffixes():
        return "W"
    return "E" if is_marked and STREET_ENDING.fullmatch(key) and not (known.tag or known.is_given_name) else None


def _role_in_a_name(tokens: Tokens, place: int) -> str:
    token = tokens[place]
    known = token.word
    assert known is not None
    if (
        known.is_calendar
        and "number" in (tokens[place - 1].kind, tokens[place + 1].kind)
        and not tokens[place + 1].is_capitalised
    ):
        return "x"
    is_a_name = not known.is_ordinary or known.naming >= 1 or known.is_place
    if token.is_capitalised and not tokens.is_caseless:
        if token.key == "i" or (known.tag in _NEVER_IN_A_NAME and not is_a_name and tokens.starts_a_sentence(place)):
            return "x"
        return "C" if is_a_name or token.text.isupper() or not known.tag else "O"
    if known.naming <= -4 and known.tag != "CD":
        return "x"
    if tokens.is_caseless and (is_a_name or token.key in ("north", "south", "east", "west", "new", "united")):
        return "C" if is_a_name else "O"
    if _is_beside_a_street_word(tokens, place):
        return "O"
    return "x" if known.is_ordinary and (known.tag or tokens.language != "en") else "c"


def _is_beside_a_street_word(tokens: Tokens, place: int) -> bool:
    """As `elm` is in `12 elm street`, and `centre` in `rue du centre`."""
    before = [_ROLE_OF.get(tokens[place - back].key) for back in (1, 2)]
    if tokens.is_caseless and (before[0] == "L" or before == ["p", "L"]):
        return True
    is_numbered = "number" in (tokens[place - 1].kind, tokens[place - 2].kind)
    known = tokens[place].word
    is_a_measure = known is not None and known.folded.removesuffix("s") in _LENGTHS
    return is_numbered and not is_a_measure and any(tokens[place + ahead].key in _PLAIN_STREETS for ahead in (1, 2))
