"""The refresh in PostgreSQL. Foreign keys stay in place, so that readers see the earlier rows until the end."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.internals import DRAFT_PREFIX, Place
from airflow_governance.datasets.databases.publication import Load, fill, has_rows
from airflow_governance.datasets.databases.schemas.blueprint import Need
from airflow_governance.datasets.databases.schemas.postgres_needs import put_first
from airflow_governance.datasets.databases.schemas.postgres_sequences import Sequences
from airflow_governance.datasets.databases.schemas.refresh import Refresh

_COPIED = """
    WITH copied AS (
        SELECT coalesce(relid, root) AS oid, nspname AS schema, relname AS name
        FROM unnest(CAST(:tables AS regclass[])) root LEFT JOIN pg_partition_tree(root) ON true
        JOIN pg_class c ON c.oid = root JOIN pg_namespace n ON n.oid = relnamespace
    )
"""
_TRIGGERS = f"""{_COPIED}
    SELECT tgrelid::regclass::text, quote_ident(tgname), CASE tgenabled WHEN 'A' THEN 'ALWAYS' ELSE '' END
    FROM pg_trigger JOIN copied ON copied.oid = tgrelid JOIN pg_class c ON c.oid = tgrelid
    WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
"""
_FOREIGN_KEYS = f"""{_COPIED}
    SELECT child.schema, child.name, parent.schema AS parent_schema, parent.name AS parent_name, condeferrable,
        format('%s.%I', connamespace::regnamespace, conname) AS constraint, conrelid::regclass::text AS table,
        (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
            WHERE attrelid = conrelid AND attnum = ANY(conkey)) AS columns,
        pg_relation_size(conrelid) > 100000 AND pg_has_role(relowner, 'USAGE') AND NOT EXISTS (
            SELECT FROM pg_index WHERE indrelid = conrelid AND indkey[0] = ANY(conkey) AND indpred IS NULL
        ) AS wants_index
    FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
    JOIN copied parent ON parent.oid = confrelid LEFT JOIN copied child ON child.oid = conrelid
    WHERE contype = 'f'
"""
_FROM_OUTSIDE = f"""{_COPIED}
    SELECT nspname AS schema, relname AS name, conrelid::regclass::text AS table, quote_ident(conname) AS constraint,
        pg_get_constraintdef(k.oid) AS definition, NOT condeferrable OR confdeltype = 'r' AS is_immediate
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE contype = 'f' AND conparentid = 0
        AND confrelid IN (SELECT oid FROM copied) AND conrelid NOT IN (SELECT oid FROM copied)
"""


@dataclass
class PostgresRefresh(Refresh):
    needs: Sequence[Need]
    """Those that the target lacks."""
    outdated: Sequence[Need]
    """Those of them that it lacks once they are dropped, each before those that it needs."""
    sequences: Sequences

    @contextmanager
    def prepared(self) -> Iterator[None]:
        # IF NOT EXISTS would still ask for the right to create one.
        if self.schema not in sa.inspect(self.connection).get_schema_names():
            self.execute([f"CREATE SCHEMA {self.quote(self.schema)}"], f"create the schema {self.schema}")
        put_first(self.connection, self.schema)
        self.execute((f"LOCK {self.quote(*place)} IN EXCLUSIVE MODE" for place in self.emptied), "lock the tables")
        lifted = self._in_the_way()
        dropping = (f"ALTER TABLE {key.table} DROP CONSTRAINT {key.constraint}" for key in lifted)
        self.execute(dropping, "lift the foreign keys of other tables, which only their owner can")
        self._drop()
        for need in self.needs:
            self.execute([need.sql or ""], f"create the {need.kind} {need.name}")
        triggers, self._foreign_keys = self._ask(_TRIGGERS, self.emptied), self._ask(_FOREIGN_KEYS, self.emptied)
        disabling = (f"ALTER TABLE ONLY {table} DISABLE TRIGGER {name}" for table, name, _ in triggers)
        self.execute(disabling, "suspend the triggers, which only a table's owner can")
        yield
        enabling = (f"ALTER TABLE ONLY {table} ENABLE {when} TRIGGER {name}" for table, name, when in triggers)
        self.execute(enabling, "restore the triggers")
        adding = (f"ALTER TABLE {key.table} ADD CONSTRAINT {key.constraint} {key.definition}" for key in lifted)
        self.execute(adding, "keep the foreign keys of other tables")

    def empty(self) -> None:
        """In one statement, since foreign keys are checked at its end."""
        # A table with checks still to come can't be altered. Those from tables that keep their rows have to wait.
        waiting = {key.constraint for key in self._foreign_keys if key.condeferrable and not key.name}
        timing = ["SET CONSTRAINTS ALL IMMEDIATE", *(f"SET CONSTRAINTS {name} DEFERRED" for name in waiting)]
        # Without an index, the whole table would be searched for each deleted row that it could refer to.
        unindexed = {(key.table, key.columns) for key in self._foreign_keys if key.name and key.wants_index}
        indexes = {DRAFT_PREFIX + secrets.token_hex(6): each for each in unindexed}
        self._scaffolding = [f"DROP INDEX {name}" for name in indexes]
        indexing = [f"CREATE INDEX {name} ON {table} ({columns})" for name, (table, columns) in indexes.items()]
        deleting = _at_once([f"DELETE FROM {self.quote(*place)}" for place in self.emptied])
        self.execute([*timing, *indexing, *deleting], "delete the earlier rows")

    def fill(self, loads: Sequence[Load]) -> None:
        """Each table after those that it refers to. Those that refer to each other get their rows in one statement."""
        by_place = {load.place: load for load in loads}
        references = {((key.schema, key.name), (key.parent_schema, key.parent_name)) for key in self._foreign_keys}
        first = _in_order(by_place, references)
        last = _in_order(by_place.keys() - {*first}, {(parent, child) for child, parent in references})[::-1]
        super().fill([by_place[place] for place in first])
        self._fill_together([load for load in loads if load.place not in {*first, *last}])
        super().fill([by_place[place] for place in last])

    def finish(self) -> None:
        self.execute(["SET CONSTRAINTS ALL IMMEDIATE"], "keep the foreign keys of other tables")
        super().finish()
        self.sequences.advance(self.connection, self.schema, [table.place for table in self.tables])
        self.execute((f"ANALYZE {self.quote(*table.place)}" for table in self.tables), "analyze the tables")
        self.execute(self._scaffolding, "drop the temporary indexes")

    def _in_the_way(self) -> list[Any]:
        """Foreign keys of other tables that would stop the run, though the rows that they refer to come back."""
        immediate = (key for key in self._ask(_FROM_OUTSIDE, self.emptied) if key.is_immediate)
        in_use = (key for key in immediate if has_rows(self.connection, (key.schema, key.name)))
        return [*in_use, *self._ask(_FROM_OUTSIDE, self.dropped)]

    def _drop(self) -> None:
        """Without CASCADE, so that nothing goes that isn't made again."""
        tables = ", ".join(self.quote(*place) for place in self.dropped)
        self.execute([f"DROP TABLE {tables}"] * bool(tables), "drop the earlier tables, on which no view may depend,")
        for need in self.outdated:
            # A sequence may have gone with its table. Its bare name would then mean one in another schema.
            name = f"{self.quote(self.schema)}.{need.name}"
            self.execute([f"DROP {need.kind} IF EXISTS {name}"], f"drop the {need.kind} {need.name}")

    def _fill_together(self, loads: Sequence[Load]) -> None:
        inserts = []
        for number, load in enumerate(loads):
            draft, table = ("pg_temp", f"{DRAFT_PREFIX}{number}"), self.quote(*load.place)
            columns = ", ".join(self.quote(slot.name) for slot in load.slots if not slot.is_generated)
            with self.database.errors(f"write {'.'.join(load.place)}"):
                like = f"SELECT {columns} FROM {table} WITH NO DATA"
                ddl.run(self.connection, f"CREATE TEMPORARY TABLE {draft[1]} ON COMMIT DROP AS {like}")
                fill(self.connection, load, draft)
            inserts.append(f"INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE TABLE {self.quote(*draft)}")
        self.execute(_at_once(inserts), f"write {', '.join(load.place[1] for load in loads)}")

    def _ask(self, query: str, places: Sequence[Place]) -> Sequence[Any]:
        return self.connection.execute(sa.text(query), {"tables": [self.quote(*each) for each in places]}).all()


def _at_once(statements: Sequence[str]) -> list[str]:
    steps = ", ".join(f"step{number} AS ({statement})" for number, statement in enumerate(statements))
    return [f"WITH {steps} SELECT"] if steps else []


def _in_order(places: Collection[Place], references: Collection[tuple[Place, Place]]) -> list[Place]:
    """Each after those that it refers to, as far as that can be done."""
    ordered: list[Place] = []
    while True:
        left = {*places} - {*ordered}
        ready = left - {child for child, parent in references if parent in left and parent != child}
        if not ready:
            return ordered
        ordered += sorted(ready)
