"""Errors whose messages are safe to show: each names a cause and quotes no data."""

import difflib
import logging
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")
_MOST_LISTED = 10
_is_ours = ContextVar("is_ours", default=False)
logging.getLogger("sqlglot").addFilter(lambda record: not _is_ours.get())


class GovernanceError(Exception):
    """The work could not be done. A retry may succeed: a file can arrive, a server can come back."""


class OutageError(GovernanceError):
    """A server is out of reach. What it would have said is unknown, so the work must not go on without it."""


class MissingError(GovernanceError):
    """The file or the table is not there."""


class EmptyError(GovernanceError):
    """The file holds nothing, not even a header."""


class UsageError(GovernanceError):
    """The arguments, the policy or the set-up are wrong, or forbid the work. A retry would end the same way."""


class ForbiddenError(UsageError):
    """This person may not do it."""


class NotFoundError(UsageError):
    """The catalog has no such thing, or none that this person may see."""


class UnknownDatasetError(NotFoundError):
    """The catalog has no such dataset."""


class NotSetUpError(UsageError):
    """There is no catalog yet."""


class FailedCheckError(GovernanceError):
    """The work was done, and the data did not pass. A retry would end the same way."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the closest choice, if one is close."""
    spellings = {choice.casefold(): choice for choice in choices}
    closest = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return f" Did you mean {spellings[closest[0]]!r}?" if closest else ""


def listed(items: tuple[str, ...]) -> str:
    """For a message: the first few, and how many more there are."""
    more = len(items) - _MOST_LISTED
    return ", ".join(items[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


@contextmanager
def sql_unlogged() -> Iterator[None]:
    """sqlglot's log records quote the statement. Those of its other users are left alone."""
    before = _is_ours.set(True)
    try:
        yield
    finally:
        _is_ours.reset(before)


def quotes_no_data(function: Callable[P, R]) -> Callable[P, R]:
    """Let only a GovernanceError out of the function, with no other exception chained to it.

    Drivers and parsers quote the value that they stumbled on, and Airflow logs the whole chain of causes.
    """

    @wraps(function)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            with sql_unlogged():
                return function(*args, **kwargs)
        except GovernanceError as error:
            safe = type(error)(*error.args)
        except Exception as error:
            safe = GovernanceError(describe_unexpected(error))
        raise safe

    return guarded


def describe_unexpected(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    places = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
    return f"Unexpected {type(error).__name__} at {places}. Its message is withheld because it could quote data."
