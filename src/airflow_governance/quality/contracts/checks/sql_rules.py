"""Quality rules of the type `sql`."""

import math
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from sqlglot import exp

from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.names import fold
from airflow_governance.quality.contracts.checks.comparisons import Comparison
from airflow_governance.quality.contracts.checks.metrics import PERCENT
from airflow_governance.quality.contracts.checks.provenance import columns_behind
from airflow_governance.quality.contracts.checks.rules import Plan, Verdict
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.data.fields import Unmet
from airflow_governance.quality.contracts.data.subjects import Subject, tables_in
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.engine import Rows
from airflow_governance.quality.failed_rows import Failing
from airflow_governance.quality.sql import column

_PLACEHOLDER = re.compile(r"""(?:\$?\{schema\}\.)?(["`']?)\$?\{(?:(object|table|model)|property|column|field)\}\1""")


def sql_rule(element: Element, rule: Mapping[str, Any]) -> tuple[str, Plan]:
    """What is expected, and the plan."""
    comparison, is_percent = Comparison(rule), str(rule.get("unit")).lower() in PERCENT

    def plan(scope: Scope) -> Verdict:
        subject = scope.subject
        sql = _PLACEHOLDER.sub(lambda found: _name(found, scope, element), rule["query"])
        query = subject.vetted(sql)
        if is_percent and any(isinstance(each.unalias(), exp.Count) for each in query.selects):
            raise UsageError("The unit is percent, and the query gives a count. Divide it by the number of rows.")
        tables = tables_in(query)
        subjects = {id(each): _subject_of(each, scope) for each in tables}
        is_own = all(each is subject for each in subjects.values())
        columns = columns_behind(query, list(subject.relation.fields))
        named = {fold(each.name) for each in query.find_all(exp.Column)}
        for read in dict.fromkeys(filter(None, subjects.values())):
            if unread := ", ".join(map(repr, read.with_unreadable_values(named))):
                raise Unmet(f"The query would miss the values of {unread} that are not of the declared type.")
        # Where too few rows are counted, those that are counted are not at fault.
        is_of_rows = _counts_rows(query) and subjects.get(id(query.args["from_"].this)) is subject and comparison(0)
        if isinstance(query, exp.Select) and not query.args.get("limit"):
            query.limit(2, copy=False)
        replacements = {table: each.table(subject.home) for table, each in subjects.items() if each}
        try:
            found = _one_value(subject.run(subject.written(query, replacements)))
        except GovernanceError:
            # A column that the contract promises and the data lacks is the data's fault.
            for promised in (each for each in subject.element.properties if named & {*map(fold, each.names)}):
                subject.relation.field(*promised.names)
            raise
        reveals = () if isinstance(found, bool) or not columns else columns if is_own else None
        value = float(found) if isinstance(found, float) or found != int(found) else int(found)
        failing = _counted_rows(query, subject) if is_of_rows else None
        return Verdict(comparison(value), value, reveals=reveals, sql=sql, failing=failing)

    return f"the query's value is {comparison}", plan


def _counts_rows(query: exp.Query) -> bool:
    """Whether it is `SELECT COUNT(*) FROM one_table WHERE ...`, and no more."""
    if {key for key, part in query.args.items() if part} != {"expressions", "from_", "where"}:
        return False
    result, table = query.selects[0].unalias(), query.args["from_"].this
    is_plain = {key for key, part in table.args.items() if part} <= {"this", "db", "catalog", "alias"}
    is_count = isinstance(result, exp.Count) and isinstance(result.this, exp.Star | exp.Literal)
    return is_count and is_plain and not table.alias_column_names


def _counted_rows(query: exp.Query, subject: Subject) -> Failing:
    """:param query: With the subject's rows in place of its tables."""
    condition, alias = query.args["where"].this, query.args["from_"].this.args["alias"]
    return subject.rows_meeting(subject.rendered(condition), subject.rendered(alias))


def _name(found: re.Match[str], scope: Scope, element: Element) -> str:
    subject = scope.subject
    if found[2]:
        name = subject.element.names[0].rpartition(".")[2]
    elif element.parent is None:
        raise UsageError("The query has a placeholder for a property, and the rule belongs to an object.")
    else:
        name = subject.relation.field(*element.column.names).name
        name = name if subject.home else name.strip()
    if found[1] == "'":
        return exp.Literal.string(name).sql(subject.dialect)
    if not (found[2] or element.is_column):
        raise UsageError("A nested property has no placeholder. Write its path in the query.")
    # A result hides SQLite's double quotes, since they may hold a literal.
    return column(name).sql("mysql" if subject.dialect == "sqlite" else subject.dialect)


def _subject_of(table: exp.Table, scope: Scope) -> Subject | None:
    """The data of the contract's object that a table stands for. None for another table of the database."""
    if scope.subject.is_meant_by(table):
        return scope.subject
    named = (each for each in scope.objects if each is not scope.subject.element and each.is_called(table.name))
    found = next((subject for subject in map(scope.whole, named) if subject.is_meant_by(table)), None)
    if found is None and scope.subject.home is None:
        raise UsageError(f"The SQL can read only the contract's objects: {', '.join(o.name for o in scope.objects)}.")
    return found


def _one_value(rows: Rows) -> float | Decimal:
    if len(rows) != 1 or len(rows[0]) != 1:
        got = "no row" if not rows else "several rows" if len(rows) > 1 else "several columns"
        raise GovernanceError(f"The query gave {got}. It has to give one number or boolean.")
    ((value,),) = rows
    if not isinstance(value, int | float | Decimal) or not math.isfinite(value):
        got = "NULL" if value is None else "something else"
        raise GovernanceError(f"The query gave {got}. It has to give one number or boolean.")
    return value
