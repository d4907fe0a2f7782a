"""Contexts to resolve SQL in, and a catalog small enough to trust."""

from pathlib import Path

import yaml

from airflow_governance.model.databases import SqlContext, TableShape
from airflow_governance.model.lineage import WriteMode
from airflow_governance.model.names import ALL_COLUMNS

MARKER = "zqs"


def load(name):
    return yaml.safe_load(Path(__file__).with_name(name).read_text())


def context_of(tables, dialect="postgres", database="db", search_path=("public",)):
    """`tables` maps `table` or `schema.table` to its columns."""
    ignores_case = dialect not in ("postgres", "snowflake")
    fold = str.lower if ignores_case else str
    shapes = {}
    for name, columns in tables.items():
        schema, _, table = name.rpartition(".")
        shape = TableShape(schema or search_path[0], table, tuple(columns))
        shapes[fold(shape.schema), fold(table)] = shape
    return SqlContext("test", dialect, database, search_path, lambda s, t: shapes.get((fold(s), fold(t))))


def postgres_tables(connection):
    rows = connection.execute(
        """select nspname || '.' || relname, array_agg(attname::text order by attnum)
           from pg_attribute join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace
           where attnum > 0 and not attisdropped and relkind in ('r', 'p', 'v', 'm')
             and nspname !~ '^pg_' and nspname <> 'information_schema' group by 1"""
    )
    return dict(rows.fetchall())


def sqlite_tables(connection):
    names = connection.execute("select name from sqlite_master where type in ('table', 'view')").fetchall()
    query = "select name from pragma_table_xinfo(?)"
    return {name: [column for (column,) in connection.execute(query, [name])] for (name,) in names}


def marked_columns(connection, table, columns):
    rows = connection.execute(f"select * from {table}").fetchall()
    return {column for row in rows for column, value in zip(columns, row, strict=True) if MARKER in str(value).lower()}


class Tags:
    """Applies writes one after another. A copy gets the tags that its source has at that moment."""

    def __init__(self, dataset, column):
        self._stored = {dataset: {column}}
        self._views = {}

    def apply(self, writes):
        for write in writes:
            name = write.dataset.name
            arriving = self._through(write.edges, {name})
            if write.mode is not WriteMode.ADD:
                self._stored[name] = set()
                self._views.pop(name, None)
            if write.mode is WriteMode.VIEW:
                self._views[name] = write.edges
            else:
                self._stored.setdefault(name, set()).update(arriving)
        return self

    def among(self, dataset, columns):
        tagged = self._of(dataset, set())
        return {column for column in columns if column in tagged or ALL_COLUMNS in tagged}

    def _of(self, dataset, seen):
        shown = () if dataset in seen else self._views.get(dataset, ())
        return self._stored.get(dataset, set()) | self._through(shown, seen | {dataset})

    def _through(self, edges, seen):
        def is_tagged(source):
            tagged = self._of(source.dataset.name, seen)
            return source.column in tagged or ALL_COLUMNS in tagged or (tagged and source.column == ALL_COLUMNS)

        return {edge.column for edge in edges if is_tagged(edge.source)}
