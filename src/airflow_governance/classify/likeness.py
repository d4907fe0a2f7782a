"""Whether two columns are alike: by the words of their names, and by the form of their values."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from statistics import median_low

from airflow_governance.classify.column import Column, ColumnSample
from airflow_governance.classify.data_class import Kind
from airflow_governance.classify.naming import is_numbered, split_words
from airflow_governance.classify.vocabulary import PEOPLE, QUALIFIERS

Words = tuple[str, ...]

_SYNONYMS = {"no": "number", "nr": "number", "nbr": "number", "num": "number", "id": "identifier"}
_SAY_NOTHING = """
    col column field var unnamed attr attribute value val data text string result output input item entry misc extra
    other info detail content body payload description desc identifier key name code number type status date amount
    flag label wert valor valeur
"""
_MEANINGLESS = frozenset(_SAY_NOTHING.split())
_PUNCTUATED_NUMBER = r"[-+(]?\d[\d ().,/-]*"
_MOST = 0.6


@lru_cache(maxsize=2**14)
def words_of(name: str) -> Words:
    """The words of a name in the singular, without the numbers that tell `phone_1` from `phone_2`."""
    words = [word for word in split_words(name) if not word.isdigit() and word != "the"]
    if "of" in words:
        # A `date_of_hire` is a `hire_date`.
        words = words[words.index("of") + 1 :] + words[: words.index("of")]
    return tuple(_SYNONYMS.get(word) or re.sub(r"(?<=\w\w[^su])s$", "", word) for word in words)


def is_meaningful(name: str) -> bool:
    """A column that is called `c1`, `value` or `id` has nothing in common with its namesakes."""
    return not is_numbered(name) and any(len(word) > 1 and word not in _MEANINGLESS for word in words_of(name))


def are_like_names(one: str, other: str) -> bool:
    return _are_the_same(words_of(one), words_of(other))


def goes_by(name: str, phrase: str) -> bool:
    """Whether a column's name is the phrase, apart from words that only say whose or which, as in `net_margin_usd`."""
    words, wanted = words_of(name), words_of(phrase)
    telling = [place for place, word in enumerate(words) if word not in QUALIFIERS and word not in PEOPLE]
    starts = range((telling[0] if telling else len(words)) + 1)
    ends = range(telling[-1] + 1 if telling else 0, len(words) + 1)
    return any(_are_the_same(words[start:end], wanted) for start in starts for end in ends)


def _are_the_same(one: Words, other: Words) -> bool:
    if not one or not other or one[0][0] != other[0][0]:
        return False
    if "".join(one) == "".join(other):
        return True
    if len(one) == len(other):
        return all(a == b or _abbreviates(a, b) or _abbreviates(b, a) for a, b in zip(one, other, strict=True))
    short, long = sorted((one, other), key=len)
    if len(short) > 1:
        return False
    # Initials, or words with nothing between them, each of which may be cut short.
    glued = "".join(word[:3] + "".join(f"{letter}?" for letter in word[3:]) for word in long)
    is_initials = len(long) > 2 and short[0] == "".join(word[0] for word in long)
    return is_initials or (len(glued) < 120 and re.fullmatch(glued, short[0]) is not None)


def _abbreviates(short: str, word: str) -> bool:
    """`cust` is the start of `customer`, and `amt` has the consonants of `amount`."""
    if len(short) < 2 or short[0] != word[0] or len(short) > len(word) - 2:
        return False
    if word.startswith(short):
        return len(short) > 2
    letters = iter(word)
    return all(letter in letters for letter in short) and re.search("[aeiou]", short[2:]) is None


@dataclass(frozen=True)
class Form:
    """What a column's values look like, too coarsely to tell any of them."""

    kind: str
    """`flag`, `date`, `binary`, `number`, `code` or `words`."""
    length: int = 0
    """For numbers and codes, how many letters and digits there usually are."""
    outline: str = ""
    """For codes that agree in it, the order of letters and digits, such as `A9`."""

    def suits(self, other: "Form") -> bool:
        shorter, longer = sorted((self.length, other.length))
        outlines = {self.outline, other.outline} - {""}
        return self.kind == other.kind and longer <= 2 * shorter and len(outlines) < 2


def form_of(sample: ColumnSample) -> Form | None:
    """None for a column with no values."""
    column = Column(sample)
    if not column:
        return None
    if column.kind in (Kind.FLAG, Kind.DATE, Kind.BINARY):
        return Form(str(column.kind.name).lower())
    if column.kind is Kind.NUMBER or column.share(_PUNCTUATED_NUMBER) >= _MOST:
        return Form("number", _usual_length([re.sub(r"[.,]\d\d?$|^(\d+)\.\d+$", r"\1", text) for text in column.probe]))
    if column.share(r"(?:\S+ )?\S*[\d@]\S*(?: \S+)?") < _MOST:
        return Form("words")
    ((outline, count),) = Counter(map(_outline, column.probe)).most_common(1)
    return Form("code", _usual_length(column.probe), outline if count >= _MOST * len(column.probe) else "")


def _usual_length(texts: list[str]) -> int:
    return median_low(sum(map(str.isalnum, text)) for text in texts)


def _outline(text: str) -> str:
    return "".join("9" if run.isdigit() else "A" for run in re.findall(r"\d+|\D+", re.sub(r"[\W_]", "", text)))
