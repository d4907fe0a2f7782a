"""What people write around a number, and how it is taken off. Arrow and every database read these patterns alike."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

Rewrite = tuple[str, str]
"""A pattern that starts at the start of the text, and its replacement."""

CURRENCY_SIGNS = "$€£¥₹"
SPACE = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
MINUS = "\N{MINUS SIGN}"
NEGATIVES: tuple[Rewrite, ...] = (
    (r"^[(]([0-9][^()]*)[)]$", r"-\1"),
    (r"^([0-9][^-]*)-$", r"-\1"),
    (rf"^{MINUS}([0-9])", r"-\1"),
)
"""In brackets, with the sign last, and with the printer's sign."""
SURELY_DECIMAL_COMMA = rf"-?\d+,(?:\d\d?|\d{{4,}})|-?0,\d+|.*\d(?:\.|{SPACE})\d{{3}},\d+"
SURELY_DECIMAL_POINT = r"[^.]*\.(?:\d\d?|\d{4,})|-?0\.\d+|.*,\d{3}\.\d+"
DECIMAL_COMMAS = {b"decimal commas": b"true"}
"""The metadata of a schema whose file may have points between thousands."""
_WHOLE_OR_GROUPED = r"-?\d{1,3}|-?[1-9]\d{0,2}\.\d{3}"


def without_currency(signs: str) -> tuple[Rewrite, ...]:
    return (rf"^([-({MINUS}]?)[{signs}]{SPACE}?", r"\1"), (rf"^(.*[-0-9)]){SPACE}?[{signs}]([-)]?)$", r"\1\2")


def rewritten(texts: pa.Array, rewrites: Iterable[Rewrite]) -> pa.Array:
    for pattern, replacement in rewrites:
        texts = pc.replace_substring_regex(texts, pattern, replacement, max_replacements=1)
    return texts


def bare_amounts(texts: pa.Array) -> pa.Array:
    """Without any currency sign, and with a plain minus. The marks between the digits stay."""
    texts = pc.utf8_trim_whitespace(texts)
    is_dressed = pc.any(pc.match_substring_regex(texts, f"[{CURRENCY_SIGNS}({MINUS}]|-$")).as_py()
    return rewritten(texts, (*without_currency(CURRENCY_SIGNS), *NEGATIVES)) if is_dressed else texts


def suggests_decimal_commas(cells: pa.Array, delimiter: str) -> bool:
    """Spreadsheets separate by semicolons where the comma is the decimal mark."""
    cells = bare_amounts(cells)
    amounts = cells.filter(pc.match_substring_regex(cells, rf"^-?\d(?:[\d.,]|{SPACE})*$"))
    return bool(share(amounts, SURELY_DECIMAL_COMMA)) or (delimiter == ";" and not share(amounts, SURELY_DECIMAL_POINT))


def could_have_thousands(sample: pa.Array) -> bool:
    """Whether it is only numbers such as 15 and 1.234."""
    return share(sample, _WHOLE_OR_GROUPED) == 1 and bool(pc.match_substring(sample, ".").true_count)


def share(texts: pa.Array, pattern: str) -> float:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").true_count / len(texts) if len(texts) else 0
