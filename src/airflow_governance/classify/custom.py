"""Data classes that users declare in the policy file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import entry_points

import re2

from airflow_governance.classify.data_class import DataClass, Kind, Sign
from airflow_governance.classify.naming import split_words
from airflow_governance.classify.patterns import compiled
from airflow_governance.model.errors import GovernanceError, did_you_mean
from airflow_governance.model.names import fold

FUNCTION_GROUP = "airflow_governance.data_classes"
"""The entry point group of functions that take a value as text, and say whether it is of a class."""
_ENOUGH = 0.5
_ANYTHING = "(?s:.+)"


def custom_class(
    name: str,
    *,
    classification: str | None = None,
    terms: Sequence[str] = (),
    description: str = "",
    pattern: str | None = None,
    names: Sequence[str] = (),
    values: Sequence[str] = (),
    function: Callable[[str], bool] | None = None,
) -> DataClass:
    """A column has the class when it goes by one of `names`, or half its values match or are in `values`.

    A value matches if it has the `pattern` and passes the `function`, as far as those are given.
    """
    if pattern is not None:
        _refuse_unless_re2(name, pattern)
    declared = DataClass(
        name,
        description,
        classification,
        tuple(terms),
        names=" ".join("".join(split_words(each)) for each in names),
        shape=pattern,
        signs=(Sign(pattern or _ANYTHING, function, share=_ENOUGH, certain=True),) if pattern or function else (),
        kinds=~Kind(0),
        is_custom=True,
    )
    return with_values(declared, values) if values else declared


def with_values(data_class: DataClass, values: Iterable[str]) -> DataClass:
    listed = Sign(_ANYTHING, _Listed(map(fold, values)).holds, share=_ENOUGH, certain=True)
    return replace(data_class, signs=(*data_class.signs, listed))


def installed_function(name: str) -> Callable[[str], bool]:
    """The function that a package offers under this name. Raises ValueError if there is not exactly one."""
    offered = entry_points(group=FUNCTION_GROUP)
    found = {each.value: each for each in offered.select(name=name)}
    if not found:
        hint = did_you_mean(name, offered.names)
        raise ValueError(f"no installed package has {name!r} in the entry point group {FUNCTION_GROUP}.{hint}")
    if len(found) > 1:
        raise ValueError(f"several packages offer a function {name!r}: {', '.join(sorted(found))}.")
    ((place, entry),) = found.items()
    try:
        function = entry.load()
    except Exception as error:
        raise ValueError(f"the function {name!r} can't be loaded from {place} ({type(error).__name__}).") from None
    if not callable(function):
        raise ValueError(f"{place}, which is offered as {name!r}, is not a function.")
    return _Guarded(name, function)


@dataclass(frozen=True)
class _Guarded:
    name: str
    function: Callable[[str], object]

    def __call__(self, text: str) -> bool:
        try:
            return bool(self.function(text))
        except (Exception, SystemExit) as error:
            failure = type(error).__name__
        # Raised out here, so that the error which may quote the value is not chained to it.
        raise GovernanceError(
            f"The data class function {self.name!r} raised {failure}. "
            "Its message is withheld because it could quote data."
        )


class _Listed(frozenset[str]):
    def holds(self, text: str) -> bool:
        return fold(text) in self

    def __repr__(self) -> str:
        return f"<{len(self)} values>"


def _refuse_unless_re2(name: str, pattern: str) -> None:
    try:
        compiled(pattern)
        compiled(f"^(?:{pattern})$")
    except re2.error as error:
        problem = error.args[0].decode(errors="replace")
        raise ValueError(f"The pattern of data class {name!r} is not valid RE2: {problem}") from None
