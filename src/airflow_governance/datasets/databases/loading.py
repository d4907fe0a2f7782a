"""Arrow batches into a table: by COPY in PostgreSQL, and by INSERT elsewhere."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import as_json, as_text, is_binary, is_number
from airflow_governance.model.errors import GovernanceError, UsageError

_INSERTED_AT_ONCE = 5_000
_exact_json = msgspec.json.Decoder(float_hook=str).decode


def load(connection: sa.Connection, table: sa.Table, slots: Sequence[Slot], batches: Iterable[pa.RecordBatch]) -> int:
    """Add the rows, and give the number by which the database says that the table grew.

    :param slots: One for each column of the batches. The table has those that the database doesn't compute.
    """
    if connection.dialect.driver == "psycopg":
        from airflow_governance.datasets.databases.psycopg_copy import copy_in

        names, chunks = [column.name for column in table.columns], map_in_order(partial(_as_csv, slots), batches)
        return copy_in(connection, (str(table.schema), table.name), names, chunks)
    # A driver's own count includes rows that a conflict clause dropped or replaced.
    before, keys = _count_rows(connection, table), table.columns.keys()
    packet = connection.exec_driver_sql("SELECT @@max_allowed_packet").scalar() if slots[0].dialect == "mysql" else None
    for batch in batches:
        for start in range(0, batch.num_rows, _INSERTED_AT_ONCE):
            columns = [_for_driver(*each) for each in _written(slots, batch[start : start + _INSERTED_AT_ONCE])]
            rows = [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
            try:
                connection.execute(table.insert(), rows)
            except sa.exc.DBAPIError as error:
                # The server hangs up before it has read such a row, and so its own message is lost.
                if packet and error.connection_invalidated and max(map(_most_bytes, rows)) > packet:
                    raise GovernanceError(
                        f"The server hung up, and a row may be larger than its max_allowed_packet of {packet:,} bytes."
                    ) from None
                raise
    return _count_rows(connection, table) - before


def _most_bytes(row: dict[str, Any]) -> int:
    """Escaping can double a value."""
    return 2 * sum(len(each if isinstance(each, bytes) else str(each).encode()) for each in row.values())


def _count_rows(connection: sa.Connection, table: sa.Table) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()


def _written(slots: Sequence[Slot], batch: pa.RecordBatch) -> list[tuple[Slot, pa.Array]]:
    pairs = zip(slots, batch.columns, strict=True)
    columns = [(slot, slot.without_zero_dates(values)) for slot, values in pairs if not slot.is_generated]
    if rounded := [repr(slot.name) for slot, values in columns if slot.would_round(values)]:
        raise UsageError(f"The target would round values of {', '.join(rounded)}. Give it a type that holds them.")
    return columns


def _as_csv(slots: Sequence[Slot], batch: pa.RecordBatch) -> pa.Buffer:
    columns = [_for_copy(*each) for each in _written(slots, batch)]
    sink, numbered = pa.BufferOutputStream(), pa.record_batch(columns, names=list(map(str, range(len(columns)))))
    arrow_csv.write_csv(numbered, sink, arrow_csv.WriteOptions(include_header=False))
    return sink.getvalue()


def _for_copy(slot: Slot, values: pa.Array) -> pa.Array:
    type_ = values.type
    if isinstance(slot.type, sa.LargeBinary) and pa.types.is_string(type_):
        return as_text(values.cast(pa.binary()))
    if isinstance(slot.type, sa.Integer) and pa.types.is_boolean(type_):
        return values.cast(pa.int8())
    if isinstance(slot.type, sa.Integer) and not pa.types.is_integer(type_):
        return pc.replace_substring_regex(as_text(values), r"\.0*$", "")
    if pa.types.is_timestamp(type_) and not isinstance(slot.type, sa.String | sa.JSON):
        # A column without a zone ignores the offset.
        return values.cast(pa.timestamp(type_.unit, "UTC")) if type_.tz else values
    return _as_text(slot, values)


def _for_driver(slot: Slot, values: pa.Array) -> list[Any]:
    type_, types = values.type, pa.types
    is_native = types.is_boolean(type_) or is_binary(type_) or is_number(type_) or types.is_temporal(type_)
    if types.is_timestamp(type_) and type_.tz and not (slot.is_text or getattr(slot.type, "timezone", False)):
        # A column without a zone gets the time in UTC.
        values = values.cast(pa.timestamp(type_.unit))
    if slot.dialect == "sqlite":
        is_native &= not (types.is_temporal(type_) or types.is_decimal(type_) or types.is_uint64(type_))
    if not is_native or isinstance(slot.type, sa.String | sa.JSON):
        return list(_as_text(slot, values).to_pylist())
    if types.is_timestamp(type_):
        # Python has no nanoseconds.
        values = values.cast(pa.timestamp("us", values.type.tz))
    if types.is_duration(type_) and slot.dialect == "mysql":
        return [None if each is None else _time_literal(each) for each in values.to_pylist()]
    return list(values.to_pylist())


def _time_literal(span: timedelta) -> str:
    """Before 2.3, mysqlclient drops its fraction, and writes another time for a negative one."""
    hours, rest = divmod(abs(span), timedelta(hours=1))
    return f"{'-' * (span.days < 0)}{hours}{str(rest)[1:]}"


def _as_text(slot: Slot, values: pa.Array) -> pa.Array:
    if isinstance(slot.type, sa.JSON) and not pa.types.is_string(values.type):
        return as_json(values).storage
    if isinstance(slot.type, postgresql.HSTORE):
        return pa.array([each and _hstore_literal(each) for each in as_text(values).to_pylist()], pa.string())
    if isinstance(slot.type, sa.ARRAY):
        items = (values if pa.types.is_list(values.type) else as_text(values)).to_pylist()
        return pa.array([None if each is None else _array_literal(each) for each in items], pa.string())
    return as_text(values)


def _hstore_literal(text: str) -> str:
    """An hstore is read as JSON, so that its fields can be masked in place."""
    if not text.startswith("{"):
        return text
    return ",".join(f"{_array_item(key)}=>{_array_item(value)}" for key, value in _exact_json(text).items())


def _array_literal(items: list[Any] | str) -> str:
    if isinstance(items, str):
        return _array_literal(_exact_json(items)) if items.startswith("[") else items
    return "{" + ",".join(map(_array_item, items)) + "}"


def _array_item(item: Any) -> str:
    if item is None:
        return "NULL"
    if isinstance(item, list):
        return _array_literal(item)
    text = "\\x" + item.hex() if isinstance(item, bytes) else str(item)
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
