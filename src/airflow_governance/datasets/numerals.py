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
