"""Street addresses in prose. Each token becomes one letter for its role, and an address is a pattern of those letters.

N  a number                       S  a word that follows a street's name    U  a word for an apartment or floor
P  one that may be a postal code  W  the same, if it has other meanings     B  a word for a post office box
Z  a postal code with letters     L  a word that leads a street's name      q  a word that announces an address
C  a word of a name               A  a word that is either S or L           a  a preposition of place
O  the same, from the dictionary  E  a name that ends in `street`           k  `corner`
c  an unknown lower-case word     p  a particle, such as `de la`            x  anything else
"""

import re

from airflow_governance.classify import word_lists
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.text.tokens import Tokens

_ROLES = {
    "S": """
        street st road rd lane ln blvd crescent terrace parkway pkwy highway hwy ct cir mews strasse str gasse weg platz
        allee vej gade vag gata vei veg utca utja ut u krt rkp ter tanav caddesi cad sokak sokagi sk cesta tee terrasse marg nagar
    """,
    "A": "avenue ave av boulevard plaza ulica",
    "W": "close parade quay wharf esplanade dr pl sq gate rise vale broadway circus chase end ring damm ufer plads alle",
    "L": """
        rue chemin impasse quai cours bd calle avenida avda paseo carrer carretera ctra camino rambla ronda travesia
        viale piazza piazzale corso vicolo strada largo rua travessa praca alameda estrada rodovia quadra ul aleja trg
        namesti jalan jl улица ул οδοσ λεωφοροσ
    """,
    "U": "apt apartment suite ste flat unit floor fl room building bldg block piso etage appt apto wohnung stock bus",
    "B": "postfach postbus postbox postboks apartado bp pob psc uss usns usnv uscgc apo fpo dpo",
    "p": "de del della dei degli des du la le les las los el da das do dos di van von der den am an im sur upon d' l'",
    "q": """
        address addresses adresse anschrift direccion adres indirizzo endereco live lives lived living reside resides
        located moved moving deliver delivered delivery ship shipped send sent mail return meet wohnt wohne
        habite vive vivo woont woon
    """,
    "k": "corner intersection junction",
    "a": "at on to in is of",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_LEADS_IF_CAPITALISED = frozenset({"via", "place", "route", "al", "pl", "c", "r", "allee", "placa", "am", "an"})
STREET_ENDING = re.compile(
    r"\w{2,}-?(?:strasse|str|gasse|weg|platz|allee|damm|ufer|straat|laan|plein|gracht|kade|singel|dreef|steeg|dijk|vej"
    r"|gade|straede|gatan|gata|vagen|grand|veien|vegen|vei|katu|tie|kuja|polku|straeti|vegur|braut)"
)
_LETTERED_CODE = re.compile(r"(?i)[a-z]{1,2}-?\d[a-z\d]{0,4}|\d[a-z]{2}|\d{4}[a-z]{2}|\d[a-z]\d|\d+[ºª°]\w?")
_ABBREVIATED = frozenset("SAWLUB")

_N = "[NP]"
_NAME = "[COWEp]"
_ANCHORS = re.compile(
    "|".join(
        [
            rf"{_N},?[COWEpNPLA]{{0,3}}[COWENPc][SA]",  # 12 Baker Street
            rf"N(?:{_NAME}{{0,2}}C{_NAME}?|OO?)W|P{_NAME}?C{_NAME}?W(?![CO])",  # 12 Acacia Gardens
            rf"{_N},?[LA][COWEpc]{{0,4}}[COWEc]",  # 12 rue de la Paix
            rf"[LA][COWEpNc]{{0,5}}[COWEc],?#?{_N}",  # Calle Mayor 5
            rf"[CO]{{0,2}}E,?{_N}|{_NAME}{{0,2}}[COW][SA],?N|{_N}E",  # Hauptstraße 34
            rf"B[CO]{{0,2}}[,\n]?[B#]?[CO]?{_N}|U{_N}B{_N}",  # Postfach 12, FPO AE 09012
            rf"(?:{_N}[COWEpcLS]{{1,5}}{_N}?|{_NAME}{{0,3}}Cc?{_N})[,\n]{{0,2}}U#?{_N}",  # 12 Broadway, Apt. 3
            r"[CO]?C[COp]{0,2}N[,\n]PC",  # Tylova 285, 60200 Brno
            r"ka[NPCOWEpcLASB]{1,6}&[NPCOWEpcLASB]{0,5}[NPCOWESA]",  # the corner of Fifth and Main
        ]
    )
)
_ANNOUNCED = re.compile(
    rf"q[^.]{{0,8}}?(?P<address>{_N}{_NAME}{{0,2}}[CW]|[COp]{{0,2}}C[COp]{{0,2}}N|[COW]{{1,3}}[SAE]|E|[LA]{_NAME}{{1,4}})"
)
_NUMBERED_TWICE = re.compile(rf"(?:^|[aq\n:])(?P<address>{_N}p{{0,2}}C[COWpc]{{0,3}}{_N}|{_N}{_N}p{{0,2}}C)")
_NAMED_STREET = re.compile(r"a(?P<address>[COW]{1,3}[SA]|E)(?![CO])")
_LEAD_IN = re.compile(r"(?:U#?[NP][,\n]?)?(?:[NP]{1,2}[,\n]?)?\Z")
_REST = re.compile(
    r"(?:[,\n]{0,3}(?:U#?[NPZC]|#[NP]|[NP]U|[pc]{0,2}[COWESAL]|(?:c[,\n]?)?[NPZB]|\([COc]\))(?!:)){0,16}"
)
_SPEAKERS = frozenset({"i", "he", "she", "we", "me", "my", "his", "her", "you"})


def addresses_in(tokens: Tokens) -> list[Span]:
    places, roles = _roles(tokens)
    found = [match.span() for match in _ANCHORS.finditer(roles)]
    doubtful = [_ANNOUNCED, _NUMBERED_TWICE]
    if any(token.key in _SPEAKERS for token in tokens.all):
        doubtful.append(_NAMED_STREET)
    found += (match.span("address") for pattern in doubtful for match in pattern.finditer(roles))
    spans = []
    for start, end in found:
        start -= _length(_LEAD_IN.search(roles[max(start - 8, 0) : start]))
        start -= roles[start] == "k" and tokens[places[start] - 1].key == "the"
        end += _length(_REST.match(roles, end))
        spans.append(Span(tokens[places[start]].start, tokens[places[end - 1]].end, "street_address"))
    return spans


def is_street_word(folded: str) -> bool:
    return _ROLE_OF.get(folded, "x") in "SALB"


def _length(match: re.Match[str] | None) -> int:
    return len(match[0]) if match else 0


def _roles(tokens: Tokens) -> tuple[list[int], str]:
    """The role of each token, and its place. Marks that mean nothing are left out."""
    places: list[int] = []
    roles: list[str] = []
    for place, token in enumerate(tokens.all):
        if token.key in (".", "/") and roles and _is_abbreviation(tokens, place - 1, roles[-1]):
            continue
        # The lines of a quoted message begin with marks.
        if (
            token.kind is None
            and roles[-1:] == ["\n"]
            and token.key not in ("\n", ",", "#")
            and token.key.isprintable()
        ):
            continue
        places.append(place)
        roles.append(_role(tokens, place))
    return places, "".join(roles)


def _is_abbreviation(tokens: Tokens, place: int, role: str) -> bool:
    token, following = tokens[place], tokens[place + 2]
    if token.kind == "number":
        # Hungarian house numbers end in a full stop.
        return tokens[place - 1].key in (".", "ut", "utca", "utja", "ter") and tokens[place + 2].start > token.end + 1
    if token.word is None:
        return False
    is_short = (
        len(token.key) == 1
        or (role in _ABBREVIATED and len(token.key) <= 4)
        or token.key.endswith("str")
        or token.key == "avda"
    )
    # `St.` can end a sentence too.
    starts_a_sentence = role in "SW" and following.word is not None and following.word.naming < 0
    return is_short and (not starts_a_sentence or _ROLE_OF.get(following.key) == "U")


def _role(tokens: Tokens, place: int) -> str:
    token = tokens[place]
    key, known = token.key, token.word
    if known is None:
        if token.kind == "number":
            return "x" if _is_a_measure(tokens, place) else "P" if 4 <= len(key) <= 6 else "N"
        if token.kind == "code":
            return "Z" if _LETTERED_CODE.fullmatch(key) else "x"
        return key if key in (",", "\n", "#", ":", ".", "(", ")", "&") else "." if key in "!?" else "x"
    is_marked = token.is_capitalised and not tokens.is_caseless
    before, after = tokens[place - 1], tokens[place + 1]
    if key == "box" and (before.key in ("po", ".", "o") or _follows_a_unit(tokens, place)):
        return "B"
    if key in _LEADS_IF_CAPITALISED and (is_marked or tokens.is_caseless or before.kind == "number"):
        is_short = len(key) <= 2
        if (after.key in (".", "/") or key in ("am", "r")) if is_short else key == "via" or before.word is None:
            return "L" if after.word is None or after.word.naming > -4 or after.key in _ROLE_OF else "x"
    if (role := _ROLE_OF.get(key)) and not (role in "ap" and token.text.isupper() and is_marked and len(key) == 2):
        return role
    if key in word_lists.street_suffixes() and (is_marked or tokens.is_caseless):
        return "W"
    if STREET_ENDING.fullmatch(key) and not known.tag and not known.is_given_name and (is_marked or tokens.is_caseless):
        return "E"
    if key == "and":
        return "&"
    if tokens.is_caseless:
        is_a_name = not known.is_ordinary or known.naming >= 1 or known.is_place
        return "C" if is_a_name else "O" if _is_before_a_street_word(tokens, place) and known.naming > -4 else "x"
    if not is_marked:
        return "x" if known.is_ordinary and (known.tag or tokens.language != "en") else "c"
    if key == "i" or (known.naming <= -4 and len(key) > 2 and known.tag != "CD"):
        return "x"
    return "O" if known.is_ordinary and known.naming < 1 else "C"


def _follows_a_unit(tokens: Tokens, place: int) -> bool:
    return any(tokens[place - back].key in ("unit", "psc", "office") for back in (1, 2, 3))


def _is_before_a_street_word(tokens: Tokens, place: int) -> bool:
    return any(_ROLE_OF.get(tokens[place + ahead].key) in ("S", "A") for ahead in (1, 2))


def _is_a_measure(tokens: Tokens, place: int) -> bool:
    before, after = tokens[place - 1], tokens[place + 1]
    return len(tokens[place].text) > 10 or before.key in "$€£" or after.key in ("%", "am", "pm", "km", "kg", "mg", "ml")
