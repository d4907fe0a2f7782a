"""Which of a schema's tables are copied, so that no row is read twice, and what else the schema has."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl, internals
from airflow_governance.datasets.databases.hazards import without_transactions
from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.rewrites import refuse_rewritten
from airflow_governance.model.errors import UsageError
from airflow_governance.model.schema_copies import Remark
from airflow_governance.model.schemas import Kind

_OTHER_OBJECTS = {
    "postgres": """
        WITH objects (kind, name, namespace, catalog, oid) AS (
            SELECT 'function', proname, pronamespace, tableoid, oid FROM pg_proc WHERE prolang > 13
            UNION ALL SELECT 'foreign table', relname, relnamespace, tableoid, oid FROM pg_class
                WHERE relkind = 'f' AND NOT relispartition
            UNION ALL SELECT 'row security policy', polname, relnamespace, p.tableoid, p.oid
                FROM pg_policy p JOIN pg_class c ON c.oid = polrelid
        )
        SELECT DISTINCT kind, name FROM objects JOIN pg_namespace n ON n.oid = namespace WHERE nspname = :schema
            AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (catalog, objects.oid, 'e'))
        UNION ALL SELECT 'table of an extension', relname
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_depend ON objid = c.oid
        WHERE nspname = :schema AND relkind = 'r' AND classid = c.tableoid AND deptype = 'e'
    """,
    "mysql": """
        SELECT lower(routine_type), routine_name FROM information_schema.routines WHERE routine_schema = :schema
        UNION ALL SELECT 'sequence', table_name FROM information_schema.tables
        WHERE table_schema = :schema AND table_type = 'SEQUENCE'
    """,
    # The tables beneath a full-text index hold the words of the source, packed where no search finds them.
    "sqlite": """
        SELECT type || ' table', name FROM pragma_table_list WHERE schema = :schema AND type IN ('virtual', 'shadow')
    """,
}
_PARTITIONS = """
    SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relispartition AND relkind IN ('r', 'p', 'f')
"""
_SECURED = """
    SELECT CAST(present AS text) FROM unnest(CAST(:tables AS regclass[])) present JOIN pg_class c ON c.oid = present
    WHERE row_security_active(present) AND NOT relispartition
"""
_NOT_A_TABLE = "only ordinary tables are copied"


@dataclass(frozen=True)
class Member:
    place: Place
    partitions: Mapping[Place, Place] = field(default_factory=dict)
    """Each partition that is read through it, with its parent, which comes before it."""
    inherits: tuple[Place, ...] = ()
    condition: str | None = None
    """Leaves out the rows of the tables beneath it that are copied by themselves, or not at all."""


class Members:
    """:param admits: Whether a table of this name is wanted.
    :param excludes: Whether it is named as not wanted. Only that parts a partition from its table.
    """

    def __init__(
        self, reflection: Reflection, schema: str, admits: Callable[[Place], bool], excludes: Callable[[Place], bool]
    ) -> None:
        self._reflection, self._schema, self._excludes = reflection, schema, excludes
        connection, dialect = reflection.connection, reflection.database.dialect
        self._parents = internals.parents(connection)
        self._partitions = {tuple(row) for row in ddl.run(connection, _PARTITIONS)} if self._parents else set()
        self._others = sorted(map(tuple, connection.execute(sa.text(_OTHER_OBJECTS[dialect]), {"schema": schema})))
        special = {name for kind, name in self._others if "table" in kind}
        kinds = reflection.kinds(schema).items()
        self._tables = sorted((schema, name) for name, kind in kinds if kind is Kind.TABLE and name not in special)
        admitted = {place for place in self._tables if admits(place)}
        self.chosen = [self._member(place) for place in sorted(admitted) if admitted.isdisjoint(self._wholes(place))]
        self.chosen = [each for each in self.chosen if not any(map(excludes, self._wholes(each.place)))]

    def hold_still(self) -> None:
        """A snapshot doesn't cover a table that is truncated or rewritten, nor one that has no transactions."""
        connection, places = self._reflection.connection, [member.place for member in self.chosen]
        if self._reflection.database.dialect == "postgres":
            names = ", ".join(ddl.quoted(connection, *place) for place in places)
            ddl.run(connection, f"LOCK TABLE {names} IN ACCESS SHARE MODE")
            refuse_rewritten(connection)
            self._refuse_row_security()
        elif loose := [f"{each[1]} is {kind}" for each in places for kind in without_transactions(connection, each)]:
            raise UsageError(f"Not all tables can be read in one snapshot: {'; '.join(loose)}. Exclude these.")

    def _refuse_row_security(self) -> None:
        connection = self._reflection.connection
        places = (place for member in self.chosen for place in (member.place, *member.partitions))
        names = [ddl.quoted(connection, *each) for each in places]
        if secured := connection.scalars(sa.text(_SECURED), {"tables": names}).all():
            raise UsageError(
                f"Row security can hide rows of {', '.join(secured)} from the source's role, and the copy would lack "
                "them. Read as a role with BYPASSRLS, or exclude these tables."
            )

    def left_out(self) -> Iterator[Remark]:
        copied = {place for member in self.chosen for place in (member.place, *member.partitions)}
        yield from (Remark("table", place[1], "it is not selected") for place in self._tables if place not in copied)
        kinds = sorted(self._reflection.kinds(self._schema).items())
        yield from (Remark(str(kind), name, _NOT_A_TABLE) for name, kind in kinds if kind is not Kind.TABLE)
        yield from (Remark(kind, name, _NOT_A_TABLE) for kind, name in self._others)
        tables = {member.place for member in self.chosen}
        triggers = (each for each in internals.triggers(self._reflection.connection) if each.table in tables)
        yield from (Remark("trigger", f"{each.table[1]}.{each.name}", _NOT_A_TABLE) for each in triggers)

    def _wholes(self, place: Place) -> list[Place]:
        """The tables that it is a partition of."""
        above = self._parents[place] if place in self._partitions else []
        return [*above, *(whole for parent in above for whole in self._wholes(parent))]

    def _member(self, place: Place) -> Member:
        partitions, apart, reached = {}, set[Place](), [place]
        for parent in reached:
            for child in sorted(child for child, parents in self._parents.items() if parent in parents):
                reached.append(child)
                if child in self._partitions and parent not in apart and not self._excludes(child):
                    partitions[child] = parent
                else:
                    apart.add(child)
        names = (ddl.literal(ddl.quoted(self._reflection.connection, *each)) for each in sorted(apart))
        condition = " AND ".join(f"tableoid <> {name}::regclass" for name in names)
        inherits = () if place in self._partitions else self._parents.get(place, ())
        return Member(place, partitions, tuple(each for each in inherits if each[0] == self._schema), condition or None)
