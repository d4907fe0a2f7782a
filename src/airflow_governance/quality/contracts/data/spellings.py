"""How text spells numbers and moments: as a contract's `format` says, or as a spreadsheet saved the whole column."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.numerals import (
    CURRENCY_SIGNS,
    SURELY_DECIMAL_COMMA,
    SURELY_DECIMAL_POINT,
    bare_amounts,
    share,
)
from airflow_governance.model.errors import UsageError
from airflow_governance.quality.notations import (
    HOURS_OF_24,
    MONTHS,
    MONTHS_AS_NUMBERS,
    PADDING,
    Family,
    Notation,
    notation_of,
    ungrouping,
)
from airflow_governance.quality.sql import Fragment, Sql

_NEARLY_ALL = 0.9
FLAG = " *(?:[Tt]rue|TRUE|[Ff]alse|FALSE|0|1) *"
ZONE = r":\d\d(?:\.\d+)?(?:Z| UTC|[-+][\d:]{2,5}) *$"
_OFFSET = r"^.*:[0-9.]+([-+])([0-9][0-9]):?([0-9][0-9]|) *$"
_FRACTION = r"^.*:[0-9][0-9](\.[0-9]+)(?:[^0-9].*|)$"
_SECONDS = """(:clock + CASE WHEN has_match(:x, :has_fraction) THEN
        CAST(rewritten(:x, :fraction_form, :fraction) AS DOUBLE) ELSE 0 END
    - CASE WHEN matches(:x, :offset_form) THEN
        CAST(rewritten(:full, :offset_form, :hours) AS DOUBLE) * 3600
        + CAST(rewritten(:full, :offset_form, :minutes) AS DOUBLE) * 60
    WHEN has_match(:x, :zone) THEN 0 ELSE :usual END)"""


@dataclass(frozen=True)
class Spelling:
    """:param form: A pattern that every value has to match."""

    notation: Notation
    form: str | None = None

    def number(self, text: Fragment) -> Sql:
        """Null for text that is spelt in another way. A moment is the seconds that its clock shows."""
        number = self.notation.number(text)
        return Sql("CASE WHEN matches(:x, :y) THEN :z END", x=text, y=self.form, z=number) if self.form else number

    def seconds(self, text: Fragment, usual_offset: int) -> Sql:
        offsets = {"offset_form": _OFFSET, "hours": r"\1\2", "minutes": r"\1\3.0", "usual": usual_offset}
        # A sign alone is no number, so hours without minutes get them first.
        full = Sql("rewritten(:x, :y, :z)", x=text, y=r"^(.*:[0-9.]+[-+][0-9][0-9]) *$", z=r"\1:00")
        fractions = {"has_fraction": r":[0-9][0-9]\.[0-9]", "fraction_form": _FRACTION, "fraction": r"0\1"}
        return Sql(_SECONDS, x=text, full=full, clock=self.number(text), zone=ZONE, **offsets, **fractions)


PLAIN_NUMBER, ISO_MOMENT = Spelling(Notation(Family.NUMBER)), Spelling(Notation(Family.MOMENT))


def usual_spelling(sample: pa.Array, plain: Spelling) -> Spelling:
    """Another spelling is taken only where no value has the plain one. Beside that, it is a fault."""
    sample = pc.utf8_trim(sample, " ")
    if plain is PLAIN_NUMBER:
        has_some_currency = 0 < share(sample, f".*[{CURRENCY_SIGNS}].*") < _NEARLY_ALL
        sample = sample.filter(pc.invert(pc.match_substring_regex(sample, r"^\d+$")))
        has_both_marks = share(sample, SURELY_DECIMAL_POINT) and share(sample, ".*,.*")
        is_mixed = has_some_currency or (has_both_marks and not share(sample, r".*,.*\..*"))
    else:
        is_mixed = bool(share(sample, r"\d{4}-\d\d-\d\d(?:.*[^Mm])?"))
    found = None if is_mixed else notation_of(sample)
    return Spelling(found) if found and found.rewrites and found.family is plain.notation.family else plain


def could_be_grouped(sample: pa.Array) -> bool:
    """Whether it is numbers such as 15 and 1,200 or 1.200, which don't show what their mark is."""
    return share(sample, r"-?\d{1,3}") < share(sample, r"-?\d{1,3}|-?[1-9]\d{0,2}[.,]\d{3}") == 1


def spelling_beside(fractions: Iterable[pa.Array]) -> Spelling:
    """Of whole numbers, from the samples of other columns. The mark that those don't use is for thousands."""
    forms = {",": SURELY_DECIMAL_POINT, "[.]": SURELY_DECIMAL_COMMA}
    marks = {mark for sample in fractions for mark, form in forms.items() if share(bare_amounts(sample), form)}
    return Spelling(Notation(Family.NUMBER, (ungrouping(marks.pop(), ".,"),))) if len(marks) == 1 else PLAIN_NUMBER


_TWO, _ONE_OR_TWO = "[0-9][0-9]", "[0-9][0-9]?"
_LETTERS = {
    **dict.fromkeys(("yyyy", "YYYY", "uuuu", "%Y"), ("year", "[0-9]{4}")),
    **dict.fromkeys(("yy", "YY", "uu", "%y"), ("year", _TWO)),
    **dict.fromkeys(("MMM", "%b"), ("month", "|".join(each[:3].title() for each in MONTHS))),
    **dict.fromkeys(("MMMM", "%B"), ("month", "|".join(map(str.title, MONTHS)))),
    **dict.fromkeys(("MM", "%m"), ("month", _TWO)),
    **dict.fromkeys(("dd", "DD", "%d"), ("day", _TWO)),
    **dict.fromkeys(("HH", "%H", "hh", "%I"), ("hour", _TWO)),
    **dict.fromkeys(("mm", "%M"), ("minute", _TWO)),
    **dict.fromkeys(("ss", "%S"), ("second", _TWO)),
    **dict.fromkeys(("Z", "X", "XX", "XXX", "x", "xx", "xxx", "%z"), ("zone", "Z|[-+][0-9:]{2,5}")),
    **{"S" * digits: ("fraction", f"[0-9]{{{digits}}}") for digits in range(1, 10)},
    "%f": ("fraction", "[0-9]{1,6}"),
    "M": ("month", _ONE_OR_TWO),
    "d": ("day", _ONE_OR_TWO),
    **dict.fromkeys(("H", "h"), ("hour", _ONE_OR_TWO)),
    **dict.fromkeys(("a", "%p"), ("half", "[AaPp][Mm]")),
}
_TOKEN = re.compile(r"'[^']*'|%.|([A-Za-z])\1*|.", re.DOTALL)
_UNSTATED = {"year": "1970", "month": "01", "day": "01", "hour": "00", "minute": "00", "second": "00", "zone": ""}
_CENTURIES = {
    **dict.fromkeys(("yy", "YY", "uu"), ((r"^([0-9]{2}-)", r"20\1"),)),
    "%y": ((r"^((?:69|[7-9][0-9])-)", r"19\1"), (r"^([0-9]{2}-)", r"20\1")),
}
"""As Java and POSIX each define them."""


def spelling_of(date_format: str) -> Spelling:
    """From a pattern of Java's DateTimeFormatter, as the standard has it, or of strftime."""
    form, groups, tokens = "", dict[str, str](), [found[0] for found in _TOKEN.finditer(date_format)]
    for token in tokens:
        if token in _LETTERS and _LETTERS[token][0] not in groups:
            part, pattern = _LETTERS[token]
            groups[part] = f"\\{len(groups) + 1}"
            form += f"({pattern})"
        elif token != "T" and (token[0].isalpha() or token[0] == "%"):
            raise UsageError(f"{token!r} in a date's format is not supported.")
        else:
            form += re.escape(token.strip("'"))
    if ("half" in groups) == {"h", "hh", "%I"}.isdisjoint(tokens) or {"half", "zone"} <= groups.keys():
        raise UsageError("A date's format has hours from 1 to 12 (h) together with AM or PM (a), and then no zone.")
    iso = "{year}-{month}-{day} {hour}:{minute}:{second}{zone}".format_map(_UNSTATED | groups) + groups.get("half", "")
    century = next((_CENTURIES[token] for token in tokens if token in _CENTURIES), ())
    months, hours = MONTHS_AS_NUMBERS if "(Jan" in form else (), HOURS_OF_24 if "half" in groups else ()
    return Spelling(Notation(Family.MOMENT, ((f"^{form}$", iso), *century, *months, *PADDING, *hours)), form)
