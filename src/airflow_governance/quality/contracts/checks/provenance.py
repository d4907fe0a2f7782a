"""Which columns' values a query's one result could give away. A count or a yes gives none."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from airflow_governance.model.names import fold

_TELLS_NO_VALUE = (exp.Count, exp.CountIf, exp.Predicate, exp.Not, exp.And, exp.Or)
_UNNAMED_COLUMNS = (exp.Star, exp.Columns, exp.PositionalColumn, exp.Pivot)


def columns_behind(query: exp.Query, columns: Sequence[str]) -> list[str]:
    """All of them where that can't be told."""
    carriers = list(_carriers(query))
    if not carriers:
        return []
    # A value can be renamed on its way through a subquery.
    if len(list(query.find_all(exp.Select))) > 1:
        carriers = [each for select in query.find_all(exp.Select) for each in _carriers(select)]
    by_name = {fold(name): name for name in columns}
    aliases = {fold(each.alias) for each in query.find_all(exp.Alias)}
    tables = list(query.find_all(exp.TableAlias))
    is_renamed = (
        any(each.columns for each in tables)
        or query.find(exp.Pivot, exp.Lateral, exp.Unnest, exp.Values)
        or any(not isinstance(each.this, exp.Identifier) for each in query.find_all(exp.Table))
    )
    # In PostgreSQL and DuckDB, a table's name stands for its whole row.
    aliases -= {fold(each.name) for each in (*tables, *query.find_all(exp.Table))}
    names = {fold(each.name) if isinstance(each, exp.Column) else "*" for each in carriers}
    if is_renamed or names - by_name.keys() - aliases:
        return list(columns)
    names |= {fold(part.name) for each in carriers if isinstance(each, exp.Column) for part in each.parts}
    return [by_name[name] for name in names & by_name.keys()]


def _carriers(node: exp.Expr) -> Iterator[exp.Expr]:
    """The columns whose values reach an expression's result."""
    if isinstance(node, (exp.Column, *_UNNAMED_COLUMNS)):
        yield node
    elif not isinstance(node, _TELLS_NO_VALUE):
        parts = node.expressions if isinstance(node, exp.Select) else node.iter_expressions()
        for part in parts:
            yield from _carriers(part)
