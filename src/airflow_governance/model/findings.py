"""What the classifier concludes about a column, and about the first row of a file."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class Finding:
    data_class: str
    classification: str | None
    """Such as PII or Financial. None for a class that only explains a column."""
    confidence: float
    match_rate: float | None
    """The share of the sampled values that look like the class. None where no values were compared."""
    reason: str
    """One short phrase. It never holds a value, or a JSON key, from the data."""
    fields: tuple[str, ...] = ()
    """The paths within a nested column where it was found, such as `contacts[].email`. `*` hides a key that is data."""


class FirstRow(StrEnum):
    NAMES = "names"
    """It has known column words, or words above numbers, dates or patterned values."""
    SENSITIVE_NAMES = "sensitive_names"
    """It is mostly such words, and one names sensitive data. Taken for data, it would leave that column unnamed."""
    PROBABLY_NAMES = "probably_names"
    """There is no evidence either way, and nothing in it could be sensitive."""
    VALUES = "values"
    UNCLEAR = "unclear"
    """The evidence conflicts, or it could be a person's data. Someone has to say."""
