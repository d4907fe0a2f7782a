"""Data classes that users declare in the policy file."""

from collections.abc import Sequence

import re2

from airflow_governance.classify.data_class import DataClass, Kind, Sign
from airflow_governance.classify.naming import split_words
from airflow_governance.classify.patterns import compiled

_ENOUGH = 0.5


def custom_class(
    name: str,
    *,
    classification: str | None = None,
    terms: Sequence[str] = (),
    description: str = "",
    pattern: str | None = None,
    names: Sequence[str] = (),
    values: Sequence[str] = (),
) -> DataClass:
    """A column has the class when it goes by one of `names`, or half its values match `pattern` or are in `values`."""
    signs = []
    if pattern is not None:
        _refuse_unless_re2(name, pattern)
        signs.append(Sign(pattern, share=_ENOUGH, certain=True))
    if values:
        signs.append(Sign("(?s:.+)", _Listed(map(_fold, values)).holds, share=_ENOUGH, certain=True))
    return DataClass(
        name,
        description,
        classification,
        tuple(terms),
        names=" ".join("".join(split_words(each)) for each in names),
        shape=pattern,
        signs=tuple(signs),
        kinds=~Kind(0),
        is_custom=True,
    )


class _Listed(frozenset[str]):
    def holds(self, text: str) -> bool:
        return _fold(text) in self

    def __repr__(self) -> str:
        return f"<{len(self)} values>"


def _fold(text: str) -> str:
    return text.strip().casefold()


def _refuse_unless_re2(name: str, pattern: str) -> None:
    try:
        compiled(pattern)
        compiled(f"^(?:{pattern})$")
    except re2.error as error:
        problem = error.args[0].decode(errors="replace")
        raise ValueError(f"The pattern of data class {name!r} is not valid RE2: {problem}") from None
