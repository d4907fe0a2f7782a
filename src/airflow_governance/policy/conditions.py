"""The SQL condition of a row filter. It can hold sensitive literals, so no message quotes it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from airflow_governance.model.databases import parse_budget

if TYPE_CHECKING:
    from sqlglot import exp


def parse_condition(text: str) -> exp.Expr:
    import sqlglot
    from sqlglot import exp

    try:
        (tree,) = sqlglot.parse(f"SELECT 1 WHERE {text}", "duckdb", max_nodes=parse_budget(len(text)))
    except (sqlglot.errors.SqlglotError, ValueError, RecursionError):
        raise ValueError("`rows` is not one SQL condition, such as \"country = 'DE'\"") from None
    if not isinstance(tree, exp.Select) or {key for key, part in tree.args.items() if part} != {"expressions", "where"}:
        raise ValueError("`rows` is more than a condition")
    condition: exp.Expr = tree.args["where"].this
    if condition.find(exp.Query, exp.Window, exp.AggFunc, exp.Star, exp.Placeholder):
        raise ValueError("`rows` judges each row alone: it takes no subquery, window, aggregate or parameter")
    if not condition.find(exp.Column):
        raise ValueError("`rows` names no column. A column's name goes in double quotes or none")
    return condition


def columns_in(text: str) -> list[str]:
    from sqlglot import exp

    return [column.parts[0].name for column in parse_condition(text).find_all(exp.Column)]


def checked_condition(text: str) -> str:
    parse_condition(text)
    return text
