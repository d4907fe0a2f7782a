"""What the tests of schema copies share."""

import re
import sqlite3
import threading
from contextlib import closing, contextmanager

import psycopg

_DEFINITIONS = """
    SELECT format('%%s.%%s %%s %%s %%s %%s %%s', relname, attname, format_type(atttypid, atttypmod), attnotnull,
        attidentity, attgenerated, pg_get_expr(adbin, adrelid))
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE relnamespace = %(schema)s::regnamespace AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = %(schema)s::regnamespace
    UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname::regnamespace = %(schema)s::regnamespace
    UNION ALL SELECT concat_ws(' ', inhrelid::regclass, inhparent::regclass, pg_get_expr(relpartbound, oid))
    FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE relnamespace = %(schema)s::regnamespace
"""


def definitions(postgres, schema="public"):
    """Every column, constraint and index, in PostgreSQL's words and without the schema's name."""
    return {line.replace(f"{schema}.", "") for (line,) in postgres.run(_DEFINITIONS, {"schema": schema})}


def remarks(result, key="not_copied"):
    return {(each["kind"], each["name"]): each["reason"] for each in result[key]}


def masks(result):
    return {table["source"].rpartition(".")[2]: table["masked"] for table in result["tables"]}


def load_chinook(shared, postgres):
    """All of it, with its keys and indexes. Gives the tables' names."""
    path = shared / "data/samples/Chinook.sqlite"
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as source, psycopg.connect(postgres.url) as target:
        tables, links = [], []
        for kind, name, written in source.execute("select type, name, sql from sqlite_master where sql is not null"):
            sql = re.sub(r"[\[\]]", '"', written).replace("NVARCHAR", "varchar").replace("DATETIME", "timestamp")
            links += (f'alter table "{name}" add {each}' for each in re.findall(r"FOREIGN KEY[^,]*ACTION", sql))
            target.execute(re.sub(r",\s*FOREIGN KEY[^,]*ACTION", "", sql))
            tables += [name] * (kind == "table")
        for name in tables:
            with target.cursor().copy(f'copy "{name}" from stdin') as copy:
                for row in source.execute(f"select * from {name}"):
                    copy.write_row(row)
        for link in links:
            target.execute(link)
    return tables


@contextmanager
def selling(postgres):
    """Another connection keeps adding a customer with an invoice and its line, each time in one transaction."""
    stop = threading.Event()

    def sell():
        with psycopg.connect(postgres.url, autocommit=True) as connection:
            while not stop.wait(0.02):
                connection.execute("""
                    insert into "Customer" ("CustomerId", "FirstName", "LastName", "Email")
                    select max("CustomerId") + 1, 'Maria', 'Lopez', 'maria@example.com' from "Customer";
                    insert into "Invoice" ("InvoiceId", "CustomerId", "InvoiceDate", "Total")
                    select max("InvoiceId") + 1, (select max("CustomerId") from "Customer"), now(), 1 from "Invoice";
                    insert into "InvoiceLine"
                    select max("InvoiceLineId") + 1, (select max("InvoiceId") from "Invoice"), 1, 1, 1
                    from "InvoiceLine"
                """)

    thread = threading.Thread(target=sell)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
