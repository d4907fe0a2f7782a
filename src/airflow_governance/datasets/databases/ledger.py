"""Which batches a table has been given. The record lies beside the table, so that it commits with the rows."""

import hashlib

import sqlalchemy as sa

from airflow_governance.datasets.databases.internals import LEDGER, Place


class Ledger:
    def __init__(self, connection: sa.Connection, place: Place) -> None:
        schema, table = place
        self._connection, self._target = connection, hashlib.sha256(table.encode()).hexdigest()
        self.table = sa.Table(
            LEDGER,
            sa.MetaData(schema=schema or None),
            sa.Column("target", sa.String(64), primary_key=True),
            sa.Column("batch", sa.String(64), primary_key=True),
            mysql_engine="InnoDB",
        )

    def exists(self) -> bool:
        return sa.inspect(self._connection).has_table(LEDGER, self.table.schema)

    def enter(self, batch: str) -> bool:
        """Note the batch, and say whether it is new."""
        entry = {"target": self._target, "batch": batch}
        if self._connection.execute(self.table.select().filter_by(**entry)).first():
            return False
        self._connection.execute(self.table.insert(), entry)
        return True

    def clear(self) -> None:
        """Row by row, or InnoDB would also lock the gaps, and hold up appends to other tables."""
        entries = self.table.select().filter_by(target=self._target)
        if self.exists() and (found := self._connection.execute(entries).all()):
            deletion = self.table.delete().filter_by(target=self._target, batch=sa.bindparam("name"))
            self._connection.execute(deletion, [{"name": entry.batch} for entry in found])
