"""Any number of tables, written in one transaction."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial

import pyarrow as pa
import sqlalchemy as sa

from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.databases.hazards import hazards
from airflow_governance.datasets.databases.internals import DRAFT_PREFIX, LEDGER, Place
from airflow_governance.datasets.databases.ledger import Ledger
from airflow_governance.datasets.databases.loading import load
from airflow_governance.datasets.databases.names import exact_name
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.target import Tally
from airflow_governance.model.errors import GovernanceError, UsageError

_WAIT_SECONDS = 24 * 3600
_WITH_TRANSACTIONAL_DDL = {"postgres", "sqlite", "tsql", "redshift", "duckdb", "cockroachdb", "ibm_db_sa"}
_WITH_TRANSACTIONS = _WITH_TRANSACTIONAL_DDL | {"mysql", "oracle", "snowflake", "hana", "vertica"}


@dataclass(frozen=True)
class Load:
    place: Place
    slots: Sequence[Slot]
    """One for each column of the batches. A table that isn't there yet is made of them."""
    batches: Iterable[pa.RecordBatch]
    batch: str | None = None
    """Names the rows of an append. With None, they replace the table's rows."""


def refuse_without_transactions(database: Database) -> None:
    if database.dialect not in _WITH_TRANSACTIONS:
        raise UsageError(
            f"{database.conn_id!r} leads to {database.engine.name}, which is not known to undo a failed write. "
            "Write files, and load them from there."
        )


def refuse_hazards(connection: sa.Connection, place: Place, emptied: Sequence[Place]) -> None:
    if found := list(hazards(connection, place, emptied)):
        raise UsageError(f"The table {'.'.join(place)} can't be the target: {'; '.join(found)}.")


def publish(database: Database, loads: Sequence[Load], reader: sa.Connection | None = None) -> list[bool]:
    """Write all of the tables or none. Gives False for each append whose batch was there already.

    :param loads: With each table after those that it refers to.
    :param reader: The connection that the rows come from, if that is to the same database.
    """
    refuse_without_transactions(database)
    names = ", ".join(".".join(each.place) for each in loads)
    with database.errors(f"write {names}"), database.transaction(reader) as connection:
        # Two runs would each delete only the rows that they see, and both add their own.
        for place in sorted(each.place for each in loads):
            take_turn(connection, database, place)
        inspector = sa.inspect(connection)
        existing = [each for each in loads if inspector.has_table(each.place[1], each.place[0] or None)]
        emptied = [each.place for each in existing if each.batch is None]
        for each in existing:
            refuse_hazards(connection, each.place, emptied)
        for each in loads:
            if each.batch and not (ledger := Ledger(connection, each.place)).exists():
                take_turn(connection, database, (each.place[0], LEDGER))
                ledger.table.create(connection, checkfirst=True)
        new = [each for each in loads if not any(each is other for other in existing)]
        with _created(connection, database, new) as drafts:
            for place in reversed(emptied):
                connection.execute(_table(connection, place).delete())
            written = [fill(connection, each, drafts.get(each.place, each.place)) for each in loads]
            connection.commit()
        return written


def _table(connection: sa.Connection, place: Place, slots: Iterable[Slot] = (), is_typed: bool = False) -> sa.Table:
    """:param is_typed: For creating it. Values are bound as they are, or SQLAlchemy would encode JSON twice."""
    quoted = partial(exact_name, connection)
    columns = (
        sa.Column(quoted(slot.name), slot.type if is_typed else sa.types.NULLTYPE, key=f"c{number}")
        for number, slot in enumerate(slots)
        if not slot.is_generated
    )
    metadata = sa.MetaData(schema=quoted(place[0]) or None)
    return sa.Table(quoted(place[1]), metadata, *columns, mysql_engine="InnoDB", mysql_charset="utf8mb4")


def has_rows(connection: sa.Connection, place: Place) -> bool:
    return (
        connection.execute(sa.select(sa.literal(1)).select_from(_table(connection, place)).limit(1)).first() is not None
    )


def _digest(place: Place) -> bytes:
    return hashlib.sha256(repr(("governance", place)).encode()).digest()


def take_turn(connection: sa.Connection, database: Database, place: Place) -> None:
    digest = _digest(place)
    if database.dialect == "postgres":
        number = sa.literal(int.from_bytes(digest[:8], signed=True), sa.BigInteger)
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(number)))
    elif database.dialect == "mysql" and not connection.scalar(
        sa.select(sa.func.get_lock(digest.hex(), _WAIT_SECONDS))
    ):
        raise GovernanceError(f"Another run is still writing {'.'.join(place)}.")


@contextmanager
def _created(connection: sa.Connection, database: Database, loads: Sequence[Load]) -> Iterator[dict[Place, Place]]:
    """Create the tables. Where that can't be undone, each has another name until it is full."""
    hidden = () if database.dialect in _WITH_TRANSACTIONAL_DDL else loads
    drafts = {each.place: (each.place[0], DRAFT_PREFIX + _draft_mark(database, each.place)) for each in hidden}

    def drop_drafts() -> None:
        for place in drafts.values():
            _table(connection, place).drop(connection, checkfirst=True)

    try:
        drop_drafts()
        for each in loads:
            table = _table(connection, drafts.get(each.place, each.place), each.slots, is_typed=True)
            table.create(connection, checkfirst=True)
        yield drafts
        for (schema, name), (_, draft) in drafts.items():
            from alembic.migration import MigrationContext
            from alembic.operations import Operations

            operations = Operations(MigrationContext.configure(connection))
            operations.rename_table(draft, exact_name(connection, name), schema=schema or None)
    except BaseException:
        # With its connection this run has lost its turn, and the name may be the next one's by now.
        if not connection.invalidated:
            with suppress(sa.exc.SQLAlchemyError):
                connection.rollback()
                drop_drafts()
        raise


def _draft_mark(database: Database, place: Place) -> str:
    """Where runs take turns, each has the name of the one before, and so drops what that left if it was killed."""
    return (_digest(place) if database.dialect == "mysql" else secrets.token_bytes())[:6].hex()


def fill(connection: sa.Connection, rows: Load, place: Place) -> bool:
    ledger = Ledger(connection, rows.place)
    if not has_rows(connection, place):
        ledger.clear()
    if rows.batch and not ledger.enter(rows.batch):
        return False
    sent = Tally(rows.batches)
    stored = load(connection, _table(connection, place, rows.slots), rows.slots, sent)
    if stored != sent.rows:
        raise GovernanceError(f"{'.'.join(rows.place)} kept {stored:,} of {sent.rows:,} rows, so none was published.")
    return True
