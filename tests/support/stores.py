"""The same rows in each kind of file and database."""

import csv
import datetime as dt
import json
import sqlite3
from contextlib import closing
from decimal import Decimal

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq

from airflow_governance import Table

STORES = ("csv", "parquet", "jsonl", "sqlite", "postgres", "mariadb")

_SQL_TYPES = {
    int: "bigint",
    float: "double precision",
    Decimal: "decimal(12, 2)",
    dt.date: "date",
    dt.datetime: "timestamp",
}


class Store:
    def __init__(self, kind, site, request):
        self.kind, self.site = kind, site
        if kind == "sqlite":
            self.database = site.sqlite()
        elif kind in ("postgres", "mariadb"):
            self.database = site.connect("db", request.getfixturevalue(kind))

    def put(self, columns, name="things"):
        """Store lists of values by column, and give the source."""
        path, rows = self.site.folder / f"{name}.{self.kind}", list(zip(*columns.values(), strict=True))
        if self.kind == "parquet":
            pq.write_table(pa.table(columns), path, row_group_size=70)
        elif self.kind == "jsonl":
            path.write_text(
                "".join(json.dumps(dict(zip(columns, row, strict=True)), default=str) + "\n" for row in rows)
            )
        elif self.kind == "csv":
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows([columns, *rows])
            return {"path": str(path), "header": True, "encoding": "utf-8", "delimiter": ","}
        else:
            self._create(name, columns, rows)
            return Table(name, "db")
        return path

    def profile(self, columns, name="things", **options):
        """The JSON of each column."""
        self.site.profile(self.put(columns, name), **options)
        return self.site.columns

    def _create(self, name, columns, rows):
        quote, mark = "`" if self.kind == "mariadb" else '"', "?" if self.kind == "sqlite" else "%s"
        definitions = [
            f"{quote}{column.replace(quote, quote * 2)}{quote} {self._type(values)}"
            for column, values in columns.items()
        ]
        self.database.run(f"drop table if exists {name}")
        self.database.run(f"create table {name} ({', '.join(definitions)})")
        if self.kind == "sqlite":
            rows = [[str(each) if isinstance(each, dt.date | Decimal) else each for each in row] for row in rows]
        connect = {
            "sqlite": lambda: sqlite3.connect(self.database.path),
            "postgres": lambda: psycopg.connect(self.database.url),
            "mariadb": lambda: self.database.connect(),
        }
        with closing(connect[self.kind]()) as connection:
            connection.cursor().executemany(f"insert into {name} values ({', '.join([mark] * len(columns))})", rows)
            connection.commit()

    def _type(self, values):
        type_ = _SQL_TYPES.get(next((type(each) for each in values if each is not None), str), "text")
        return "datetime(6)" if (type_, self.kind) == ("timestamp", "mariadb") else type_
