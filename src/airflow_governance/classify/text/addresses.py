"""Street addresses in prose, as patterns of the letters that `address_roles` gives to tokens."""

import re

from airflow_governance.classify.text.address_roles import roles_in
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.text.tokens import Tokens

_N = "[NP]"
_NAME = "[COWEp]"
_ANCHORS = re.compile(
    "|".join(
        [
            rf"{_N},?[COWEpNPLA]{{0,3}}[COWENPc][SA]",  # 12 Baker Street
            rf"N,?(?:{_NAME}{{0,2}}C{_NAME}?|OO?)W|P{_NAME}?C{_NAME}?W(?![CO])",  # 12 Acacia Gardens
            rf"{_N},?[LA][COWEpc]{{0,4}}[COWEc]",  # 12 rue de la Paix
            rf"[LA](?:[COWEpNc&]{{0,5}}[COWEc],?#?|N#){_N}",  # Calle Mayor 5
            rf"[CO]{{0,2}}E,?#?{_N}|{_NAME}{{0,2}}[COW]c?[SA],?#?N|{_N}E",  # Hauptstraße 34
            rf"B[CO]{{0,2}}[,\n]?[B#]?[CO]?{_N}|U{_N}B{_N}",  # Postfach 12, FPO AE 09012
            rf"(?:{_N}[COWEpcLS]{{1,5}}{_N}?|{_NAME}{{0,3}}Cc?{_N})[,\n]{{0,2}}U#?{_N}",  # 12 Broadway, Apt. 3
            rf"U#?{_N}[,\n](?:[COWU]{{1,3}},)?(?:[COWNp]{{1,3}}[SAE]|[COW]?CW)",  # Flat 3, Rose House, Mill Road
            r"[COp]{0,2}C[COp]{0,2},?N[,\n](?:P|NN),?[CZ]",  # Tylova 285, 60200 Brno
            r"[COp]{0,2}C[COp]{0,2}[NP][,\n](?:U[NP],)?(?:[CO]{1,3}[,\n]?){1,2}P(?![xO])",  # Huallaga 460, Lima 15001
            r"[NP],?[COWNp]{1,5}P?[,\n]{1,2}(?:[COW]{1,3}[,\n]{0,3}){1,3}P(?![xO])",  # 27 Long Acre, Salem, OR 97301
            r"[COp]{0,2}C[COp]{0,2}[NP],U[NP]|[NPZ]O?[SA]N",  # Los Leones 1435, depto. 802, and 12 State Highway 22
            r"[COW]{1,3}[SAE][,\n][CO]{1,3},?[CO]?P",  # Mill Road, Pune 411001
            r"(?:N[COWpx]{1,3}[,\n]|(?:[COWESAp]{1,4},){0,4})(?:[COW]{1,3}\n?)?ZY",  # The Old Forge, Thaxted CM6 2QY
            r"UN,[SA]#?N",  # Plot 18, Road No. 3
            r"ka[NPCOWEpcLASB]{1,6}&[NPCOWEpcLASB]{0,5}[NPCOWESA]",  # the corner of Fifth and Main
        ]
    )
)
_CERTAIN = re.compile(rf"{_N}[COW]{{1,3}}[SA]|{_N},?Lp{{0,2}}C|Lp{{0,2}}C{{1,2}},?N|EN")
"""What is an address even in a column that nobody asked to scrub."""
_ANNOUNCED = re.compile(
    rf"q[^.]{{0,8}}?(?P<address>{_N}{_NAME}{{0,2}}[CW]|(?<=a)NOO?(?!x)|[COp]{{0,2}}C[COp]{{0,2}}N|(?<=a)C{{2,3}}P"
    rf"|[COW]{{1,3}}[SAE]|E|[LA]{_NAME}{{1,4}})"
)
"""A weaker form soon after a word such as `lives`."""
_NUMBERED_TWICE = re.compile(rf"(?:^|[aq\n:])(?P<address>{_N}p{{0,2}}C[COWpc]{{0,3}}{_N}|{_N}{_N}p{{0,2}}C)")
_NAMED_STREET = re.compile(r"a(?P<address>[COW]{1,3}[SA]|E)(?![CO])")
_NAME_AND_NUMBER = re.compile(r"a(C[Cp]{0,2}N|CP|NC[CO]?|CW)(?![CONP])")
_LEAD_IN = re.compile(r"(?:[CO]?U{1,2}[NPC]?,(?:[CO]{1,3}N?,)?|U#?)?(?:#?[NP][,\n]?){0,2}\Z")
_START_OF_NAME = re.compile(r"(?:(?<=[aq,\n:x])|^)[COLpc]{1,2}\Z")
_REST = re.compile(
    r"(?:[,\n]{0,3}(?:U#?[NPZC]|#[NP]|[NP]U|[pc]{0,2}[COWESAL]|(?:c[,\n]?)?[NPZYB]"
    r"|c[,\n]C|(?<=C)c(?![xcaq&])|\([COc]\))(?:(?<=[NP])|(?![xq]?:))){0,16}"
)
"""The apartment, town, postal code and country, up to an ordinary word or the label of the next field."""
_LATER_TOWN = re.compile(r"[^:aq&\n]{1,6}[,\n]P[CO]")
"""A postal code and a town, after something that wasn't understood."""
_SPEAKERS = frozenset({"i", "he", "she", "we", "me", "my", "his", "her", "you"})


def addresses_in(tokens: Tokens, only_certain: bool = False) -> list[Span]:
    places, roles = roles_in(tokens)
    found = [match.span() for match in (_CERTAIN if only_certain else _ANCHORS).finditer(roles)]
    if not only_certain:
        doubtful = [_ANNOUNCED, _NUMBERED_TWICE] + [_NAMED_STREET] * any(each.key in _SPEAKERS for each in tokens.all)
        found += (match.span("address") for pattern in doubtful for match in pattern.finditer(roles))
        spots = _NAME_AND_NUMBER.finditer(roles)
        found += (match.span(1) for match in spots if _is_a_spot(tokens, places[match.start()]))
    spans = []
    for start, end in found:
        if roles[start] in "COWEp":
            start -= _length(_START_OF_NAME.search(roles, max(start - 2, 0), start))
        start -= _length(_LEAD_IN.search(roles, max(start - 14, 0), start))
        start -= roles[start] == "k" and tokens[places[start] - 1].key == "the"
        end += _length(_REST.match(roles, end))
        if town := _LATER_TOWN.match(roles, end):
            end = town.end() + _length(_REST.match(roles, town.end()))
        spans.append(Span(tokens[places[start]].start, tokens[places[end - 1]].end, "street_address"))
    return spans


def _is_a_spot(tokens: Tokens, preposition: int) -> bool:
    """`at Zuiderdiep 18` is, and `on Ubuntu 24` and `at 30 Hz` are not."""
    names = [token.word for token in tokens.all[preposition + 1 : preposition + 3] if token.word]
    is_unknown = all(len(each.folded) > 3 and each.naming >= 1.5 for each in names[:1])
    return tokens[preposition].key in ("at", "near", "outside") and is_unknown


def _length(match: re.Match[str] | None) -> int:
    return len(match[0]) if match else 0
