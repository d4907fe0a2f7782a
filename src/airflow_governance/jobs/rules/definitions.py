"""The definitions of rules: those that are built in, and those that are published in the catalog."""

import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from airflow_governance.catalog import Session
from airflow_governance.classify import scrub_strays
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, did_you_mean, quotes_no_data
from airflow_governance.model.errors import listed as in_words
from airflow_governance.model.names import fold
from airflow_governance.model.registry import PublishedRule
from airflow_governance.quality.rules.form import read_rule
from airflow_governance.quality.rules.library import LIBRARY
from airflow_governance.quality.rules.syntax import name_of, parse

_NAME = re.compile(r"[^\W\d][\w-]{0,199}")


def is_name(text: object) -> bool:
    """One word is never a rule."""
    return isinstance(text, str) and bool(_NAME.fullmatch(text))


@quotes_no_data
def find(workspace: Workspace, name: str) -> PublishedRule:
    if built_in := LIBRARY.get(fold(checked_name(name))):
        return built_in
    with workspace.catalog.reading() as session:
        return _published(session, name)


@quotes_no_data
def publish(workspace: Workspace, name: str, rule: str, description: str = "") -> None:
    """It replaces a definition of the same name, also where that is attached."""
    if fold(checked_name(name)) in LIBRARY:
        raise UsageError(f"{name!r} is a built-in rule. Choose another name.")
    parsed = read_rule(rule)
    # A text in double quotes is a name.
    refuse_identifiers([name, description, *parsed.literals, *map(name_of, parsed.variables.values())])
    with workspace.writing() as session:
        session.rules.publish(PublishedRule(name, rule, description))


@quotes_no_data
def listed(workspace: Workspace) -> list[dict[str, Any]]:
    """A published rule is given without its literals."""
    with workspace.catalog.reading() as session:
        published = session.rules.all()
    return [described(each) for each in (*published, *LIBRARY.values())]


def described(definition: PublishedRule, with_literals: bool = False) -> dict[str, Any]:
    rule, is_built_in = parse(definition.expression), fold(definition.name) in LIBRARY
    return {
        "name": definition.name,
        "rule": rule.text if is_built_in or with_literals else rule.outline,
        "variables": [*map(name_of, rule.variables.values())],
        "description": definition.description,
        "built_in": is_built_in,
    }


@quotes_no_data
def delete(workspace: Workspace, name: str) -> None:
    if fold(checked_name(name)) in LIBRARY:
        raise UsageError(f"{name!r} is built in, and can't be deleted.")
    with workspace.writing() as session:
        _published(session, name)
        if users := tuple(str(session.datasets.get(each).name) for each in session.rules.datasets_using(name)):
            raise UsageError(f"{name!r} is attached to {in_words(users)}. Detach it first.")
        session.rules.delete(name)


def checked_name(name: str) -> str:
    if not is_name(name):
        raise UsageError("The name of a rule is one word of letters, digits, _ and -, and starts with a letter.")
    return name


def refuse_identifiers(texts: Iterable[str]) -> None:
    if scrub_strays(pa.array(texts, pa.string()))[1]:
        raise UsageError(
            "The rule holds a personal identifier or a secret, which the catalog must not keep. "
            "Put such values in a table or a file, and use in_reference_column."
        )


def _published(session: Session, name: str) -> PublishedRule:
    if (found := session.rules.find(name)) is None:
        names = [*LIBRARY, *(each.name for each in session.rules.all())]
        raise UsageError(f"There is no rule {name!r}.{did_you_mean(name, names)}")
    return found
