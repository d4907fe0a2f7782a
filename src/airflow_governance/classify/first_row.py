"""Whether the first row of a CSV file holds column names or data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from itertools import pairwise

from airflow_governance.classify import lexicon, patterns
from airflow_governance.classify.classifier import built_in_classifier
from airflow_governance.classify.column import PLACEHOLDER, WRITTEN_KINDS
from airflow_governance.classify.data_class import Kind, Sign
from airflow_governance.classify.naming import Name, Strength, is_numbered
from airflow_governance.classify.text.rewriting import without_strays
from airflow_governance.model.findings import FirstRow

_ROWS_COMPARED = 40
_PATTERNED = re.compile(r"[\d@]")
_DIGEST = re.compile(r"[0-9a-f]{16}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}", re.IGNORECASE)


class _Cell(Enum):
    """What one cell of the first row says."""

    LABEL = auto()
    """A sensitive class's name, or a word above numbers, dates or codes."""
    WORD = auto()
    """A word that columns are often called, and that could also be a value."""
    SILENT = auto()
    STRANGE = auto()
    """An unknown word above others like it. It could be somebody's name."""
    PERSON = auto()
    """A word above people's names that could be one more of them."""
    LISTED = auto()
    """A name, a town or the like from the word lists, above others of its kind."""
    VALUE = auto()
    SENSITIVE = auto()


def judge_first_row(first: Sequence[str], below: Sequence[Sequence[str]]) -> FirstRow:
    """Judge by each cell, and by how it differs from the rows below. A person's data is never taken for names."""
    cells = [cell.strip() for cell in first]
    rows = [row for row in ([cell.strip() for cell in row] for row in below) if row != cells]
    if _is_numbering(cells) or _is_unnamed_by_pandas(cells):
        return FirstRow.NAMES
    series = _series(cells)
    votes = Counter(
        _judge_cell(cell, [row[place] for row in rows if place < len(row)], cell in series)
        for place, cell in enumerate(cells)
    )
    for_names = votes[_Cell.LABEL] + votes[_Cell.WORD]
    # Nearly every word is somebody's surname, so a row with many labels outweighs the word lists.
    sensitive = votes[_Cell.SENSITIVE] + (votes[_Cell.LISTED] if votes[_Cell.LABEL] < 3 else 0)
    for_values = votes[_Cell.VALUE] + sensitive
    doubts = votes[_Cell.STRANGE] + 2 * votes[_Cell.PERSON]
    if for_values and for_values >= 2 * for_names:
        return FirstRow.VALUES
    if sensitive or (for_values and for_names <= for_values + doubts):
        return FirstRow.UNCLEAR
    if not votes[_Cell.LABEL] and votes[_Cell.WORD] < doubts:
        return FirstRow.UNCLEAR
    if 2 * for_names >= len(cells) and _heads_sensitive_data(cells, rows):
        return FirstRow.SENSITIVE_NAMES
    return FirstRow.NAMES if for_names else FirstRow.PROBABLY_NAMES


def _heads_sensitive_data(cells: list[str], rows: list[list[str]]) -> bool:
    """In a list of fields or of ways to get in touch, the rows below name classes too. Data doesn't."""
    read = built_in_classifier().names.read
    places = [place for place, cell in enumerate(cells) if _names_a_class(read(cell))]
    below = [row[place] for place in places for row in rows[:12] if place < len(row)]
    return 4 * sum(_names_a_class(read(value)) for value in below) < len(below)


def _names_a_class(name: Name) -> bool:
    classes = built_in_classifier().classes
    return any(
        strength is not Strength.HINT and classes[suggested].classification
        for suggested, strength in name.suggests.items()
    )


def _is_numbering(cells: list[str]) -> bool:
    """`c1,c2,c3` or `a,b,c`."""
    stem = cells[0].rstrip("01") if cells else ""
    if not stem or not stem[0].isalpha() or not all(map(is_numbered, cells)):
        return False
    counted = ([f"{stem}{number}" for number in range(start, start + len(cells))] for start in (0, 1))
    return cells in counted or (len(cells) > 1 and "".join(cells).lower() in "abcdefghijklmnopqrstuvwxyz")


def _is_unnamed_by_pandas(cells: list[str]) -> bool:
    """`,0,1`: an index with no name, and then the positions of columns that have none."""
    return len(cells) > 1 and cells == ["", *map(str, range(len(cells) - 1))]


def _series(cells: list[str]) -> set[str]:
    """Numbers that head columns: years in a row, or even steps after a word."""
    numerals = [cell for cell in cells if cell.isascii() and cell.isdigit() and len(cell) <= 4]
    numbers = [int(numeral) for numeral in numerals]
    steps = {later - earlier for earlier, later in pairwise(numbers)}
    if not steps or (min(steps) <= 0 <= max(steps)):
        return set()
    are_years = all(1800 <= number <= 2100 for number in numbers)
    are_steps = len(steps) == 1 and 2 < len(numbers) < len(cells)
    return set(numerals) if are_years or are_steps else set()


def _judge_cell(cell: str, column: list[str], in_series: bool) -> _Cell:
    if not cell:
        return _Cell.SILENT
    if patterns.matches(PLACEHOLDER, cell):
        return _Cell.VALUE
    signs = [
        sign
        for data_class, sign in built_in_classifier().signs.worth_trying([cell])
        if data_class.classification and not (sign.near or sign.among_people)
    ]
    if _PATTERNED.search(cell) and (
        without_strays(cell) != cell or any(sign.certain and not sign.when and _shows(sign, cell) for sign in signs)
    ):
        return _Cell.SENSITIVE
    values = [value for value in column[:_ROWS_COMPARED] if not patterns.matches(PLACEHOLDER, value)]
    if (verdict := _compare_forms(cell, values, in_series)) is not None:
        return verdict
    if cell in column and not _names_a_class(built_in_classifier().names.read(cell)):
        return _Cell.VALUE
    return _judge_word(cell, values, signs)


def _judge_word(cell: str, values: list[str], signs: list[Sign]) -> _Cell:
    """The verdict on words above other words, or above nothing."""
    read = built_in_classifier().names.read
    name = read(cell)
    is_class_name = _names_a_class(name)
    is_known = name.known_share > 0.5
    if is_numbered(cell) and cell.isascii():
        return _Cell.SILENT
    if not is_known and cell.islower() and values and not any(map(str.islower, values)):
        return _Cell.SILENT
    if not is_known and any(_shows(sign, cell) and _share(values, partial(_shows, sign)) >= 0.3 for sign in signs):
        return _Cell.LISTED
    could_head_people = is_known and (is_class_name or name.is_about_people or cell.islower())
    if not could_head_people and _are_people(values) and (not is_known or lexicon.could_be_a_name(cell)):
        return _Cell.PERSON
    if not is_known and any(_shows(sign, cell) for sign in signs):
        return _Cell.STRANGE
    if not is_known and name.known_share < 0.5:
        return _Cell.STRANGE if _is_strange(cell, values) else _Cell.SILENT
    # Among job titles or ways to get in touch, a known word is only one more value.
    if _share(values[:12], lambda value: read(value).known_share >= 0.5) > 0.3:
        return _Cell.SILENT
    if is_class_name:
        return _Cell.LABEL
    return _Cell.SILENT if name.is_about_people else _Cell.WORD


def _are_people(values: list[str]) -> bool:
    def is_person(value: str) -> bool:
        is_capitalised = len(value) > 2 and not value.islower() and not _PATTERNED.search(value) and len(value) < 60
        checks = (lexicon.is_full_name, lexicon.is_given_name, lexicon.is_surname)
        return is_capitalised and any(check(value) for check in checks)

    return _share(values, is_person) >= 0.4


def _compare_forms(cell: str, values: list[str], in_series: bool) -> _Cell | None:
    """The verdict where the cell, or what is below it, is a number, a date or a code."""
    kind = _kind(cell)
    kinds = Counter(map(_kind, values))
    if in_series:
        are_years_too = _share(values, lambda value: patterns.matches(r"(?:19|20)\d\d", value)) > 0.5
        return _Cell.VALUE if are_years_too else _Cell.WORD
    if kind is Kind.DATE and kinds[Kind.NUMBER] > len(values) / 2:
        return _Cell.WORD
    if kind is not Kind.TEXT and not cell.isalpha():
        is_year_above_others = patterns.matches(r"(?:19|20)\d\d", cell) and not any(
            v[:2] in ("19", "20") for v in values
        )
        return _Cell.SILENT if is_year_above_others else _Cell.VALUE
    if not values:
        return None
    if _PATTERNED.search(cell) and _form(cell) in map(_form, values):
        return _Cell.VALUE
    # No two have the same form, and their letters can spell a class's name, such as `dea`.
    if _DIGEST.search(cell) and any(map(_DIGEST.search, values)):
        return _Cell.VALUE
    if cell not in values and _share(values, lambda value: bool(_PATTERNED.search(value))) >= 0.9:
        is_plain_below = kinds[Kind.TEXT] <= len(values) / 10
        if is_plain_below or not (_PATTERNED.search(cell) or (" " in cell and all(" " in value for value in values))):
            return _Cell.LABEL
    return None


def _is_strange(cell: str, values: list[str]) -> bool:
    if cell.endswith("?") or "_" in cell:
        return False
    words = lexicon.words_of(cell)
    if all((len(word) < 3 and word.isascii()) or lexicon.is_ordinary_word(word) for word in words):
        return False
    if not values:
        return not cell.islower()
    return _share(values, lambda value: _casing(value) == _casing(cell) and len(value) > 1) >= 0.3


def _shows(sign: Sign, text: str) -> bool:
    return patterns.matches(sign.pattern, text) and (sign.check is None or sign.check(text))


def _share(values: list[str], test: Callable[[str], bool]) -> float:
    return sum(map(test, values)) / len(values) if values else 0.0


def _kind(text: str) -> Kind:
    return next((kind for kind in (Kind.DATE, Kind.NUMBER) if patterns.matches(WRITTEN_KINDS[kind], text)), Kind.TEXT)


def _form(text: str) -> str:
    """`AB-1234` and `C-56` have the same form."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", text))


def _casing(text: str) -> tuple[bool, bool]:
    return text[0].isupper(), text.isupper()
