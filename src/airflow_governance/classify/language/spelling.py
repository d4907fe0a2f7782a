"""Whether a word that no list has is spelt like a name, judged by the runs of letters in the lists."""

from collections.abc import Iterable
from functools import cache
from itertools import filterfalse

import numpy as np
from numpy.typing import NDArray

from airflow_governance.classify.language import word_lists

_BITS = 18
_SPREAD = np.uint32(2654435761)
"""Knuth's multiplier, which spreads four bytes evenly over the table."""


def like_a_name(folded: str) -> float:
    """From -1 for a word that is spelt like those of the dictionary, to 1 for one that is spelt like a name."""
    return max(-1.0, min(1.0, 1.5 * float(_log_odds()[_runs([folded])].mean())))


@cache
def _log_odds() -> NDArray[np.float64]:
    names = word_lists.given_names() | word_lists.surnames()
    words = filterfalse(names.__contains__, word_lists.frequencies("en"))
    of_names, of_words = (np.bincount(_runs(each), minlength=1 << _BITS) + 1.0 for each in (names, words))
    return np.asarray(np.log(of_names / of_names.sum()) - np.log(of_words / of_words.sum()))


def _runs(words: Iterable[str]) -> NDArray[np.uint32]:
    """A number for every four bytes in a row, with spaces around each word."""
    spelt = f"  {'  '.join(words)} ".encode(errors="replace")
    fours = np.ndarray((len(spelt) - 3,), "<u4", spelt, strides=(1,))
    return np.asarray((fours * _SPREAD) >> np.uint32(32 - _BITS))
