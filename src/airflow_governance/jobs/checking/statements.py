"""The SQL of a check as results show it."""

import re

from airflow_governance.lineage.sql import without_literals
from airflow_governance.quality.dialects import DUCKDB, SQLITE, Dialect
from airflow_governance.quality.patterns import Unportable
from airflow_governance.quality.sql import Fragment, tree_of

_REPEATS = re.compile(r"(\?|CAST\(\? AS [A-Z ]+\))(?:, \1){3,}")


def shown_sql(select: Fragment, dialect: Dialect) -> str | None:
    """Without its literals, and with a list of any length as its first item."""
    try:
        sql = dialect.render(tree_of(select))
    except Unportable:
        return shown_sql(select, DUCKDB)
    # In SQLite, a name in quotes could be taken for a literal, and ours are not.
    bare = without_literals(sql, "postgres" if dialect is SQLITE else dialect.name)
    return bare and _REPEATS.sub(r"\1, ...", bare)
