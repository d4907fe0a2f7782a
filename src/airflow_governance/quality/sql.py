"""SQL that belongs to no database. `dialects` says what its few functions are in each one."""

from collections.abc import Mapping, Sequence
from functools import cache, reduce
from typing import Any

import sqlglot
from sqlglot import exp


class Sql:
    """A template with `:name` for each part. It becomes a tree only if it is run.

    A part is another Sql, a sqlglot tree, a list of those, or a value, which becomes a literal. The rows are in the
    table `source`. A template leaves its own names unquoted, since a quoted name is a column of the dataset.
    """

    def __init__(self, template: str, **parts: Any) -> None:
        self._template, self._parts = template, parts

    def tree(self) -> exp.Expr:
        return filled(parsed(self._template), self._parts)


class Constant(Sql):
    """SQL that names no column of the dataset, and so is rendered only once."""


Fragment = Sql | exp.Expr


def column(name: str) -> exp.Column:
    return exp.Column(this=exp.Identifier(this=name, quoted=True))


def call(function: str, *arguments: Any) -> exp.Anonymous:
    """A call that sqlglot leaves as it is."""
    return exp.Anonymous(this=function, expressions=[tree_of(each) for each in arguments])


def verbatim(sql: str) -> exp.Var:
    """SQL that is already rendered."""
    return exp.Var(this=sql)


def all_of(conditions: Sequence[Fragment]) -> exp.Expr:
    return exp.and_(*map(tree_of, conditions), copy=False)


def any_of(conditions: Sequence[Fragment]) -> Sql:
    first, *others = [Sql("(:one)", one=each) for each in conditions] or [Sql("1 = 0")]
    return reduce(lambda either, one: Sql(":either OR :one", either=either, one=one), others, first)


def union_all(selects: list[Sql]) -> exp.Expr:
    whole, *others = map(tree_of, selects)
    for select in others:
        whole = exp.Union(this=whole, expression=select, distinct=False)
    return whole


def lift_windows(tree: exp.Expr, columns: list[exp.Expr]) -> None:
    """Each becomes one more of the columns, for `source_with`. A window can't stand in an aggregate or a WHERE."""
    for window in [each for each in tree.find_all(exp.Window) if not each.parent_select]:
        window.replace(exp.column(name := f"w{len(columns)}"))
        columns.append(exp.alias_(window, name, copy=False))


def source_with(columns: list[exp.Expr]) -> str:
    """For the FROM of a template that has the part `columns`."""
    return "(SELECT source.*, :columns FROM source) AS source" if columns else "source"


def tree_of(part: Any) -> exp.Expr:
    """A tree of its own, which the caller may change."""
    return part.tree() if isinstance(part, Sql) else exp.convert(part, copy=True)


@cache
def parsed(template: str, dialect: str | None = None) -> exp.Expr:
    return sqlglot.parse_one(template, dialect=dialect)


def filled(template: exp.Expr, parts: Mapping[str, Any]) -> exp.Expr:
    if isinstance(template, exp.Placeholder):
        return tree_of(parts[template.name])
    tree = template.copy()
    for placeholder in list(tree.find_all(exp.Placeholder)):
        part = parts[placeholder.name]
        placeholder.replace([*map(tree_of, part)] if isinstance(part, list) else tree_of(part))
    return tree
