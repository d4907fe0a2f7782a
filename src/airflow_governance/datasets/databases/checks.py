"""The CHECK constraints that are about one column."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import sqlalchemy as sa
import sqlglot
from sqlglot import exp

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.databases.domains import Declaration
from airflow_governance.datasets.databases.reflection import ReflectedTable, Reflection
from airflow_governance.model.names import spellings_of

_VALUES = {
    "postgres": "(SELECT CAST(value AS {type}) AS {column} FROM json_array_elements_text(CAST(%s AS json)))",
    "mysql": "JSON_TABLE(%s, '$[*]' COLUMNS ({column} LONGTEXT PATH '$'))",
    "sqlite": "(SELECT CAST(value AS {type}) AS {column} FROM json_each(?))",
}


@dataclass(frozen=True)
class Checks:
    """Only the database knows what its operators and functions mean, so it is asked."""

    database: Database
    column: str
    type_name: str
    conditions: tuple[str, ...]
    choices: tuple[str, ...]

    def accept(self, texts: Collection[str]) -> bool:
        dialect = self.database.dialect
        with self.database.snapshot() as connection:
            parts = (ddl.quoted(connection, self.column), self.type_name, " AND ".join(self.conditions) or "true")
            column, type_, condition = (each if dialect == "sqlite" else each.replace("%", "%%") for each in parts)
            values = _VALUES[dialect].format(column=column, type=type_)
            # Counting the values makes PostgreSQL cast each, which runs the checks of a domain.
            query = f"SELECT count(CASE WHEN NOT ({condition}) THEN 1 END), count({column}) FROM {values} t"
            try:
                return not connection.exec_driver_sql(query, (json.dumps(list(texts), ensure_ascii=False),)).scalar()
            except sa.exc.DBAPIError as error:
                return not isinstance(error, sa.exc.DataError | sa.exc.IntegrityError)


def checks_of(
    reflection: Reflection, table: ReflectedTable, declarations: Mapping[str, Declaration]
) -> dict[str, Checks]:
    """By column. A constraint on several columns is left for the database to judge when it gets the rows."""
    database, conditions, parsed = reflection.database, defaultdict(list), defaultdict(list)
    for condition in _conditions(reflection, table):
        tree = _parsed(condition, database.dialect)
        names = {name for each in tree.find_all(exp.Column) for name in spellings_of(each.name, list(table.types))}
        if len(names) == 1:
            conditions[min(names)].append(f"({condition})")
            parsed[min(names)].append(tree)
    types = {name: "NUMERIC" if _is_number(type_) else "TEXT" for name, type_ in table.types.items()}
    for name, declared in declarations.items():
        types[name] = declared.type
        if declared.domain_checks:
            parsed[name] += (_parsed(each, database.dialect) for each in declared.domain_checks)
    return {
        name: Checks(database, name, types[name], tuple(conditions[name]), _choices_of_all(trees))
        for name, trees in parsed.items()
        if not isinstance(table.types[name], sa.ARRAY | sa.LargeBinary)
    }


def _is_number(type_: object) -> bool:
    return isinstance(type_, sa.Integer | sa.Numeric | sa.Float | sa.Boolean)


def _conditions(reflection: Reflection, table: ReflectedTable) -> Iterator[str]:
    dialect = reflection.database.dialect
    if dialect == "postgres":
        yield from (each["sqltext"] for each in reflection.inspector.get_check_constraints(table.name, table.schema))
    elif dialect in _VALUES:
        # SQLAlchemy misses those that are written beside a column.
        statement = reflection.create_statement(table.schema, table.name)
        body = next(filter(ddl.is_bracket, ddl.words(statement, dialect)), "()")
        for item in ddl.items(body, dialect) if re.search("(?i)check", body) else ():
            if ddl.is_enforced(item):
                yield from (following for word, following in pairwise(item) if ddl.keyword(word) == "CHECK")


def _parsed(condition: str, dialect: str) -> exp.Expr:
    try:
        return sqlglot.condition(condition, dialect)
    except sqlglot.errors.SqlglotError:
        return exp.true()


def _choices_of_all(conditions: list[exp.Expr]) -> tuple[str, ...]:
    lists = [found for found in map(_choices, conditions) if found]
    return tuple(dict.fromkeys(text for text in lists[0] if all(text in each for each in lists))) if lists else ()


def _choices(condition: exp.Expr) -> list[str] | None:
    """The texts of `c IN (...)`, however the database has respelt it. None where others pass too."""
    condition = _bare(condition)
    if isinstance(condition, exp.And):
        return list(_choices_of_all([condition.left, condition.right])) or None
    if isinstance(condition, exp.Or):
        left, right = _choices(condition.left), _choices(condition.right)
        return None if left is None or right is None else left + right
    if isinstance(condition, exp.Is) and isinstance(condition.expression, exp.Null):
        return None if condition.args.get("negate") else []
    if not isinstance(condition, exp.In | exp.EQ) or not isinstance(_bare(condition.this), exp.Column):
        return None
    listed = condition.expressions or [condition.expression]
    if isinstance(listed[0], exp.Any):
        listed = _bare(listed[0].this).expressions
    values = [_bare(each) for each in listed if each]
    return [each.name for each in values] if values and all(isinstance(each, exp.Literal) for each in values) else None


def _bare(node: exp.Expr) -> exp.Expr:
    if isinstance(node, exp.Introducer):
        return _bare(node.expression)
    return _bare(node.this) if isinstance(node, exp.Paren | exp.Cast) else node
