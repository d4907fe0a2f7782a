"""PostgreSQL's COPY, in both directions. Arrow reads and writes its CSV, so that few values pass through Python."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from selectors import EVENT_READ, DefaultSelector
from typing import Any

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import sqlalchemy as sa
from psycopg import sql
from psycopg.abc import Loader
from psycopg.adapt import Transformer
from psycopg.pq.abc import PGconn

from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.psycopg_loaders import use_exact_loaders
from airflow_governance.datasets.databases.rows import to_array
from airflow_governance.datasets.dataset import BATCH_BYTES, refuse_long_row
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import JSON, validate_utf8
from airflow_governance.model.errors import quotes_no_data

_ARROW_TYPES = {
    psycopg.postgres.types[name].oid: type_
    for names, type_ in (
        ("text varchar bpchar uuid inet", pa.string()),
        ("json jsonb", JSON),
        ("int2 int4 int8", pa.int64()),
        ("float4 float8", pa.float64()),
        ("bool", pa.bool_()),
        ("date", pa.date32()),
        ("timestamp", pa.timestamp("us")),
        ("timestamptz", pa.timestamp("us", "UTC")),
    )
    for name in names.split()
}
_FIRST_BLOCK_BYTES = 2**16
_SECONDS_BETWEEN_LOOKS = 0.1
"""TLS can hold bytes that the socket no longer shows."""


@contextmanager
def _cursor(connection: sa.Connection) -> Iterator[psycopg.Cursor[Any]]:
    driver: Any = connection.connection.driver_connection
    try:
        with driver.cursor() as cursor:
            yield cursor
    except psycopg.Error as error:
        raise sa.exc.DBAPIError(None, None, error, connection_invalidated=driver.broken) from None


def _names(names: Iterable[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, names))


def copy_in(connection: sa.Connection, place: Place, names: Sequence[str], chunks: Iterable[pa.Buffer]) -> int:
    """Add rows of CSV, and give the server's count of them."""
    statement = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv, ENCODING 'UTF8')")
    # psycopg sends the text of any error to the server, which logs it.
    next_chunk = quotes_no_data(partial(next, iter(chunks), None))
    with _cursor(connection) as cursor:
        with cursor.copy(statement.format(sql.Identifier(*place), _names(names))) as copy:
            while (chunk := next_chunk()) is not None:
                copy.write(memoryview(chunk))
        return cursor.rowcount


def can_copy_out(connection: sa.Connection) -> bool:
    with _cursor(connection) as cursor:
        # Servers that only speak PostgreSQL's protocol, such as Redshift, don't report this setting.
        info = cursor.connection.info
        return info.encoding == "utf-8" and info.parameter_status("in_hot_standby") is not None


def copy_out(connection: sa.Connection, select: str, declared: pa.Schema) -> Generator[list[pa.Array], None, None]:
    """The columns of a query, a block of rows at a time, in the types that a cursor would give."""
    # A reader that stops early cancels the COPY, which would otherwise end the snapshot.
    with connection.begin_nested(), _cursor(connection) as cursor:
        use_exact_loaders(cursor)
        codes = [column.type_code for column in cursor.execute(f"{select} LIMIT 0").description or ()]
        types = [
            type_ if pa.types.is_decimal(type_) else _ARROW_TYPES.get(code)
            for code, type_ in zip(codes, declared.types, strict=True)
        ]
        loaders = [Transformer(cursor).get_loader(code, psycopg.pq.Format.TEXT) for code in codes]
        with cursor.copy(f"COPY ({select}) TO STDOUT (FORMAT csv)"):
            yield from map_in_order(partial(_parse, types, loaders), _blocks(_rows(cursor.connection.pgconn)))


def _rows(link: PGconn) -> Iterator[memoryview]:
    """psycopg's own iterator is slower, since it prepares to wait for each row."""
    take = link.get_copy_data
    with DefaultSelector() as arrivals:
        arrivals.register(link.socket, EVENT_READ)
        while (taken := take(True))[0] >= 0:
            if taken[0]:
                yield taken[1]
            else:
                arrivals.select(_SECONDS_BETWEEN_LOOKS)
                link.consume_input()
    for result in list(iter(link.get_result, None)):
        if result.status != psycopg.pq.ExecStatus.COMMAND_OK:
            raise psycopg.errors.error_from_result(result)


def _blocks(rows: Iterable[Any]) -> Iterator[bytearray]:
    # Each starts with a line to skip, or Arrow would take a byte order mark off its first value.
    block, limit = bytearray(b"-\n"), _FIRST_BLOCK_BYTES
    for row in rows:
        block += row
        if len(block) > limit:
            # Bytes are sent as two digits each. The exact size is checked once they are parsed.
            refuse_long_row(len(row) // 2)
            yield block
            block, limit = bytearray(b"-\n"), BATCH_BYTES
    if len(block) > len(b"-\n"):
        yield block


def _parse(types: Sequence[pa.DataType | None], loaders: Sequence[Loader], block: bytearray) -> list[pa.Array]:
    names = list(map(str, range(len(types))))
    validate_utf8(block)
    table = arrow_csv.read_csv(
        pa.BufferReader(block),
        arrow_csv.ReadOptions(column_names=names, skip_rows=1, use_threads=False, block_size=len(block) + 1),
        arrow_csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return list(map(_typed, (texts.combine_chunks() for texts in table.columns), types, loaders))


def _typed(texts: pa.Array, type_: pa.DataType | None, loader: Loader) -> pa.Array:
    if type_ is not None:
        with suppress(pa.ArrowInvalid):
            return pc.equal(texts, "t") if type_ == pa.bool_() else texts.cast(type_)
    return to_array([None if text is None else loader.load(text) for text in texts.view(pa.binary()).to_pylist()])
