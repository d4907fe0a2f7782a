"""What a reader has left out of a file, or has assumed. None of it is done in silence."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum


class Note(Enum):
    TITLES = "Rows above the header that were left out: {:,}."
    UNITS = "Rows of units that were left out: {:,}."
    EMPTY = "Rows of empty cells that were left out: {:,}."
    TOTALS = "Rows of totals that were left out: {:,}."
    ENVELOPE = "Fields beside the list of rows that were left out: {:,}."
    ASSUMED_HEADER = (
        "The first row was taken for the header, though nothing sets it apart. "
        "If it is data, say so with File(header=False) or --no-header."
    )


class Notes(dict[str, Counter[Note]]):
    """By path, so that a file which is read twice counts once."""

    def sentences(self) -> Iterator[str]:
        counts = sum(self.values(), Counter[Note]())
        return (note.value.format(counts[note]) for note in Note if counts[note])
