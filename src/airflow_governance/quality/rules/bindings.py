"""What the variables of a definition stand for when it is applied to a dataset."""

import datetime as dt
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from airflow_governance.classify import tells_of_someone
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import fold, spellings_of
from airflow_governance.model.sources import Source, as_source
from airflow_governance.quality.rules.syntax import Mistake, Node, Rule, name_of
from airflow_governance.quality.rules.terms import Term, flag_literal, number_literal, text_literal


class ReferenceColumn(NamedTuple):
    source: Source
    column: str


@dataclass(frozen=True)
class Bindings:
    """All by the variable's folded name. One that is in none stands for the column of its own name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    references: Mapping[str, ReferenceColumn] = field(default_factory=dict)

    @classmethod
    def of(cls, bind: Any = None, values: Any = None, references: Any = None) -> "Bindings":
        """
        :param bind: The name of a column for each variable.
        :param values: A text, a number, a date, a boolean or a list of those for each.
        :param references: A source and the name of its column for each.
        """
        given = [_pairs(each) for each in (bind, values, references)]
        names = [name for pairs in given for name, _ in pairs]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UsageError(f"The variable {twice!r} is bound twice.")
        return cls(
            {name: str(column) for name, column in given[0]},
            {name: _as_json(value) for name, value in given[1]},
            {name: _reference(pair) for name, pair in given[2]},
        )

    def to_json(self) -> dict[str, Any]:
        """The arguments of `of`."""
        references = {name: [each.source.to_json(), each.column] for name, each in self.references.items()}
        return {"bind": dict(self.columns), "values": dict(self.values), "references": references}

    def columns_for(self, rule: Rule, available: Sequence[str]) -> dict[str, str]:
        """The dataset's column for each variable that stands for one."""
        variables = rule.variables
        for name in (*self.columns, *self.values, *self.references):
            if name not in variables:
                raise UsageError(f"The rule has no variable {name!r}.{did_you_mean(name, variables)}")
        columns = {
            name: column_named(self.columns[name], available)
            if name in self.columns
            else _shared_namesake(rule, name, available)
            for name in variables
            if name not in self.values and name not in self.references
        }
        if not columns.keys() & rule.operands:
            raise UsageError("The rule names no column of the dataset.")
        return columns

    def constants_for(self, rule: Rule) -> dict[str, Term | list[Term]]:
        constants: dict[str, Term | list[Term]] = {}
        for name, value in self.values.items():
            with rule.at(rule.variables[name]):
                constants[name] = [*map(_term, value)] if isinstance(value, list) else _term(value)
        return constants


def column_named(name: str, available: Sequence[str]) -> str:
    if (found := _only(name, available)) is None:
        raise UsageError(f"There is no column {name!r}.{did_you_mean(name, available)}")
    return found


def _shared_namesake(rule: Rule, variable: str, available: Sequence[str]) -> str:
    first, *others = rule.spellings(variable)
    column = _namesake(rule, first, available)
    for node in others:
        if name_of(node) != name_of(first) and _namesake(rule, node, available) != column:
            raise rule.error(node, "names ignore case, so these two columns need variables that are bound to them")
    return column


def _namesake(rule: Rule, node: Node, available: Sequence[str]) -> str:
    name = name_of(node)
    if (found := _only(name, available)) is not None:
        return found
    advice = did_you_mean(name, available)
    if rule.could_be_text(node) or tells_of_someone(name):
        raise rule.error(node, f"no column has this name.{advice or ' Bind it, or put a text in single quotes'}")
    raise rule.error(node, f"there is no column {name!r}.{advice or ' Bind the variable to one'}")


def _only(name: str, available: Sequence[str]) -> str | None:
    found = spellings_of(name, available) or [each for each in available if _letters(each) == _letters(name)]
    if len(found) > 1:
        raise UsageError(f"The name fits the columns {' and '.join(map(repr, found))}. Spell it as one of them.")
    return next(iter(found), None)


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", fold(name)) or name


def _pairs(given: Any) -> list[tuple[str, Any]]:
    if not isinstance(given, Mapping | None):
        raise UsageError('Bindings are by the name of a variable, as in bind={"value": "SALARY"}.')
    return [(fold(str(name)), value) for name, value in (given or {}).items()]


def _reference(value: Any) -> ReferenceColumn:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise UsageError('A reference is a source and a column, as in (Table("dept", conn_id="hr"), "deptno").')
    return ReferenceColumn(as_source(value[0]), str(value[1]))


def _as_json(value: Any, is_item: bool = False) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    if isinstance(value, dt.date):
        return value.isoformat()
    is_list = isinstance(value, Iterable) and not isinstance(value, Mapping | bytes) and not is_item
    if is_list and (items := [_as_json(each, is_item=True) for each in value]):
        return items
    raise UsageError("A value is a text, a number, a date, a boolean, or a list of those that is not empty.")


def _term(value: str | float | None) -> Term:
    if isinstance(value, bool):
        return flag_literal(value)
    if isinstance(value, str) and "\0" in value:
        raise Mistake("its value holds a null character")
    return number_literal(repr(value)) if isinstance(value, int | float) else text_literal(value or "")
