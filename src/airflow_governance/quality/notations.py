"""Ways in which text stands for numbers, dates and flags. Each says how it is rewritten as the plain one."""

from dataclasses import dataclass
from enum import Enum, auto

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.quality.sql import Fragment, Sql


class Family(Enum):
    TEXT = auto()
    NUMBER = auto()
    MOMENT = auto()
    FLAG = auto()
    OPAQUE = auto()
    """Bytes, documents and times of day, which are only counted."""


_DAY = (
    r"(?:[1-9]\d{3}|0\d\d[1-9])-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)"
    r"|(?:0[13578]|1[02])-31)|(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[2468][048]|[13579][26])00)-02-29"
)
# Every database can convert whatever matches these.
_PLAIN = {
    Family.NUMBER: r"[-+]?(?:\d{1,20}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?0?[0-6]?\d)?",
    Family.MOMENT: rf"(?:{_DAY})(?:[ T](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?(?:Z| UTC|[-+][\d:]{{2,5}})?)?)?",
    Family.FLAG: "true|false|True|False|TRUE|FALSE",
}
_PARSED = {
    Family.NUMBER: "CAST(:x AS DOUBLE)",
    Family.MOMENT: "parse_seconds(SUBSTRING(:x, 1, 19))",
    Family.FLAG: "1",
}
_COULD_BE_ANY = r"[-+.\d][-+.,/:\d eETZUC]*|(?i:true|false)"
_ENOUGH, _NEARLY_ALL = 0.5, 0.95


@dataclass(frozen=True)
class Notation:
    family: Family
    rewrites: tuple[tuple[str, str], ...] = ()
    """Patterns that start at the start of the text, and their replacements."""

    def number(self, text: Fragment) -> Sql:
        """Null where the text is not written in this way."""
        plain = Sql("without_spaces(:x)", x=text)
        for pattern, replacement in self.rewrites:
            plain = Sql("rewritten(:x, :y, :z)", x=plain, y=pattern, z=replacement)
        parsed = Sql(_PARSED[self.family], x=plain)
        return Sql("CASE WHEN matches(:x, :form) THEN :y END", x=plain, form=_PLAIN[self.family], y=parsed)

    def fit(self, texts: pa.Array) -> float:
        for pattern, replacement in self.rewrites:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return share(texts, _PLAIN[self.family])


def _date(pattern: str, order: str) -> Notation:
    padding = ((r"^([0-9]{4})-([0-9]-)", r"\1-0\2"), (r"^([-0-9]{7})-([0-9]( |$))", r"\1-0\2"))
    return Notation(Family.MOMENT, ((pattern, order), *padding, (r"^([-0-9]{10}) ([0-9]:)", r"\1 0\2")))


_YEAR_LAST = r"^([0-9][0-9]?)[-./]([0-9][0-9]?)[-./]([0-9]{4})"
_PLAIN_NOTATIONS = tuple(map(Notation, _PLAIN))
_OTHER_NOTATIONS = (
    Notation(Family.NUMBER, ((r"^(-?[0-9]+),([0-9]+)$", r"\1.\2"),)),
    Notation(Family.NUMBER, ((r"^(-?[0-9]{1,3}),([0-9]{3}),?([0-9]{3}|),?([0-9]{3}|)([.][0-9]+|)$", r"\1\2\3\4\5"),)),
    _date(_YEAR_LAST, r"\3-\2-\1"),
    _date(_YEAR_LAST, r"\3-\1-\2"),
    _date(r"^([0-9]{4})[-./]([0-9][0-9]?)[-./]", r"\1-\2-"),
)


def notation_of(texts: pa.Array) -> Notation | None:
    """The one that fits a sample best. None if two fit as well, as they do for 01/02/2024 and 1,234."""
    texts = pc.utf8_trim(texts, " ")
    if share(texts, _COULD_BE_ANY) < _ENOUGH:
        return None
    fits = {each: each.fit(texts) for each in _PLAIN_NOTATIONS}
    # A few values in another notation are faults, and no reason to read the column in that one.
    if max(fits.values()) < _NEARLY_ALL:
        fits |= {each: each.fit(texts) for each in _OTHER_NOTATIONS}
    best, *rivals = (each for each, fit in fits.items() if fit == max(fits.values()))
    if best.rewrites and rivals:
        return None
    return best if fits[best] >= _ENOUGH else None


def share(texts: pa.Array, pattern: str) -> float:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").true_count / len(texts) if len(texts) else 0
