"""Whether each row of a query draws on just one row of a table. Names are matched loosely, which errs towards no."""

import re
from collections.abc import Callable, Collection, Iterator

import sqlglot
from sqlglot import exp

from airflow_governance.lineage.sql.text.grammar import Grammar, grammar_of
from airflow_governance.model.names import fold

_MANY = 2
_NAMED_LIKE_AN_AGGREGATE = re.compile(r"agg$|group|^(?:total|std|bit_(?:and|or|xor))$")


def mixes_rows(
    sql: str, dialect: str, tables: Collection[str], alike: Collection[str], views: Callable[[str], list[str]]
) -> bool:
    """Whether a row of the result could hold values from rows of a table that differ in the columns `alike`.

    :param tables: The table's names, and those of its partitions.
    :param views: Gives the SQL of the views of a name.
    """
    wanted, grammar = set(map(fold, tables)), grammar_of(dialect)

    def reads_in_sql(text: str, within: frozenset[str]) -> int:
        tree = grammar.parse(grammar.tokenize(text) or [], text)
        query = tree.expression if isinstance(tree, exp.Create) else tree
        return reads(query, within) if query else _MANY

    def reads(node: exp.Expr, within: frozenset[str]) -> int:
        """How often the table is read. Rows that are put together count as several reads."""
        count = sum(reads(child, within) for child in node.iter_expressions() if not isinstance(child, exp.With))
        if isinstance(node, exp.Table):
            count += reads_by_name(node, within)
        return _MANY * count if _combines_rows(node, alike, grammar) else count

    def reads_by_name(table: exp.Table, within: frozenset[str]) -> int:
        name, inner = fold(table.name), within | {fold(table.name)}
        ctes = [each for each in table.root().find_all(exp.CTE) if fold(each.alias) == name]
        if name in within:
            # A recursive query joins each row to others, but a CTE or a view can also have its table's name.
            is_recursive = any(each.parent and each.parent.args.get("recursive") for each in ctes)
            return _MANY if is_recursive else int(name in wanted)
        beneath = [*(reads(each.this, inner) for each in ctes), *(reads_in_sql(each, inner) for each in views(name))]
        return max([int(name in wanted), *beneath])

    return reads_in_sql(sql, frozenset()) >= _MANY


def _combines_rows(node: exp.Expr, alike: Collection[str], grammar: Grammar) -> bool:
    if not isinstance(node, exp.Select):
        return bool(node.args.get("pivots"))
    parts = [part for each in node.expressions for part in each.walk(prune=lambda it: isinstance(it, exp.Query))]
    if any(isinstance(part, exp.Window) for part in parts):
        return True
    is_grouped = node.args.get("group") or any(_is_aggregate(part, grammar) for part in parts)
    return bool(is_grouped) and not set(map(fold, alike)) <= set(_grouped_by(node))


def _is_aggregate(node: exp.Expr, grammar: Grammar) -> bool:
    """The grammar leaves calls as they are written. A function of the user's own could be one, or read the table."""
    if not isinstance(node, exp.Anonymous):
        return isinstance(node, exp.AggFunc)
    name = node.name.lower()
    if not grammar.is_built_in(name) or _NAMED_LIKE_AN_AGGREGATE.search(name):
        return True
    try:
        call = sqlglot.parse_one(f"{name}({', '.join('a' * len(node.expressions))})", grammar.name)
    except sqlglot.errors.SqlglotError:
        return False
    return isinstance(call, exp.AggFunc)


def _grouped_by(select: exp.Select) -> Iterator[str]:
    group = select.args.get("group")
    for key in group.expressions if group else ():
        is_ordinal = key.is_int and 0 < int(key.name) <= len(select.expressions)
        column = select.expressions[int(key.name) - 1].unalias() if is_ordinal else key
        if isinstance(column, exp.Column):
            yield fold(column.name)
