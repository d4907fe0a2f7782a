"""Lineage from SQL, with what the database adds to it: views, generated columns, partitions, routines and triggers."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from airflow_governance.datasets.databases import internals
from airflow_governance.datasets.databases.reflection import LookedUp, Reflection
from airflow_governance.jobs.recording.triggers import trigger_writes
from airflow_governance.lineage.sql import Resolution, resolve_query, resolve_script
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now
from airflow_governance.model.names import ColumnRef, DatasetName
from airflow_governance.model.schemas import Kind

_ROUTINE = re.compile(r"(?:function|procedure) (?:.*\.)?(.+)", re.DOTALL)
_DEEPEST_CALLS = 5
_RENAMED_SCHEMA = re.compile(r"schema (.+) renamed to (.+)")
_SET_ROLE = re.compile(
    r"""(?:^|(?<=;))\s*set\s+(?:session\s+|local\s+)?role\s+("[^"]+"|\w+)\s*(?=;|$)""", re.IGNORECASE
)


class Definitions:
    def __init__(self, reflection: Reflection) -> None:
        self.reflection, self.database = reflection, reflection.database
        self._routines: dict[str, str] = {}
        self._defined: set[DatasetName] = set()

    def resolve(self, statements: Sequence[str], committed: bool) -> Resolution:
        """What the statements did, with each table that a routine of theirs names taken as read and written."""
        statements = [_SET_ROLE.sub(self._with_search_path, statement) for statement in statements]
        statements = self.reflection.plainly_quoted(*statements)
        resolution = self._reading_routines(
            lambda routines: resolve_script([*routines, *statements], self.reflection.sql_context, committed=committed)
        )
        spots = tuple(spot for spot in resolution.blind_spots if self._routines.get(_routine_in(spot) or "") != "")
        views = {write.dataset for write in resolution.writes if write.mode is WriteMode.VIEW}
        writes = tuple(
            each
            for write in resolution.writes
            for each in ([write] if write.dataset in views else self._with_consequences(write))
        )
        moved = self._moved_with_schemas(spots)
        if moved:
            # The order in which the tables moved is not known, so nothing is cleared.
            writes = (*(replace(write, mode=WriteMode.ADD) for write in writes), *moved)
        return replace(
            resolution, writes=writes, blind_spots=tuple(spot for spot in spots if not _RENAMED_SCHEMA.fullmatch(spot))
        )

    @property
    def routines(self) -> list[str]:
        return [*filter(None, self._routines.values())]

    def partitions_as_copies(self) -> list[Flow]:
        """A partition that is detached keeps the rows, and so the tags, that it had through its parent."""
        writes = tuple(
            _same_columns(self.database.dataset_name(*parent), name, table.shape.columns)
            for name, table in self.reflection.looked_up.items()
            for parent in self._ancestors((table.shape.schema, table.shape.name))
        )
        return [Flow("a partition's parent", "definition", now(), writes, is_definition=True)]

    def _with_search_path(self, set_role: re.Match[str]) -> str:
        path = self.reflection.search_path_as(set_role[1].strip('"') if set_role[1][0] == '"' else set_role[1].lower())
        is_unchanged = path == self.reflection.search_path
        return set_role[0] if is_unchanged else f"SET search_path TO {', '.join(map(self.reflection.quoted, path))}"

    def _moved_with_schemas(self, blind_spots: Sequence[str]) -> list[Write]:
        renames = [found.groups() for spot in blind_spots if (found := _RENAMED_SCHEMA.fullmatch(spot))]
        existing = {schema for pair in renames for schema in pair} & {*self.reflection.schemas(None)} if renames else ()
        shapes = [
            self.reflection.sql_context.find_table(schema, table)
            for schema in sorted(existing)
            for table in self.reflection.kinds(schema)
        ]
        name = self.database.dataset_name
        return [
            _same_columns(name(old, each.name), name(new, each.name), each.columns)
            for old, new in renames
            for each in shapes
            if each
        ]

    def query_edges(self, sql: str, columns: Sequence[str]) -> tuple[Edge, ...]:
        context, (sql,) = self.reflection.sql_context, self.reflection.plainly_quoted(sql)
        self._reading_routines(lambda routines: resolve_script([*routines, sql], context, committed=False))
        return resolve_query("".join(self._routines.values()) + sql, context, columns)

    def flows_into(self, names: Iterable[DatasetName]) -> list[Flow]:
        """What the definitions of these tables and views say, with those of the views beneath them first."""
        flows = []
        for name in names:
            table = self.reflection.looked_up.get(name)
            if table and name not in self._defined:
                self._defined.add(name)
                flow = self._flow_into(name, table)
                flows += [*self.flows_into(flow.datasets), flow]
        return flows

    def located(self, flow: Flow) -> Flow:
        """The flow with the sources and the columns of its tables."""
        found = {name: self.reflection.looked_up[name] for name in flow.datasets if name in self.reflection.looked_up}
        sources = {name: table.source for name, table in found.items()}
        shapes = {name: table.shape.columns for name, table in found.items()}
        return replace(flow, sources={**flow.sources, **sources}, shapes={**flow.shapes, **shapes})

    def _reading_routines(self, resolve: Callable[[Sequence[str]], Resolution]) -> Resolution:
        resolution = resolve(self.routines)
        for _ in range(_DEEPEST_CALLS):
            called = {name for name in map(_routine_in, resolution.blind_spots) if name} - self._routines.keys()
            found = internals.routine_definitions(self.reflection.connection, called)
            self._routines |= found
            if not any(found.values()):
                break
            resolution = resolve(self.routines)
        return resolution

    def _flow_into(self, name: DatasetName, table: LookedUp) -> Flow:
        flow = Flow(f"the {table.kind}'s definition", "definition", now(), reads=(name,))
        if table.kind is Kind.TABLE:
            writes = (*self._generated(name, table), *self._fired_into(name))
            return self.located(replace(flow, writes=writes, aliases=self._relatives(name, table), is_definition=True))
        edges = self.query_edges(self.reflection.view_definition(table.shape), table.shape.columns)
        # A materialized view holds the rows of its last refresh, whatever its sources hold now.
        write = Write(name, WriteMode.VIEW, edges, table.shape.columns)
        return self.located(replace(flow, writes=(write,), succeeded=table.kind is Kind.VIEW, is_definition=True))

    def _with_consequences(self, write: Write) -> Iterator[Write]:
        *_, schema, name = ["", *write.dataset.name.split(".")]
        self.reflection.sql_context.find_table(schema, name)
        table = self.reflection.looked_up.get(write.dataset)
        if table is None or write.mode in (WriteMode.DROP, WriteMode.VIEW):
            yield write
        elif table.kind is Kind.TABLE:
            yield write
            yield from self._generated(write.dataset, table)
            yield from self._fired_by(write.dataset)
        else:
            # The rows of a view are those of its tables.
            yield replace(write, mode=WriteMode.ADD)
            for edge in (
                self.query_edges(self.reflection.view_definition(table.shape), table.shape.columns)
                if table.kind is Kind.VIEW
                else ()
            ):
                if not edge.transformed or edge.unresolved:
                    back = replace(edge, source=ColumnRef(write.dataset, edge.column), column=edge.source.column)
                    yield from self._with_consequences(Write(edge.source.dataset, WriteMode.ADD, (back,)))

    def _generated(self, name: DatasetName, table: LookedUp) -> list[Write]:
        if not table.generated:
            return []
        place = self.reflection.quoted(table.shape.schema, table.shape.name)
        sql = f"SELECT {', '.join(table.generated.values())} FROM {place}"
        return [Write(name, WriteMode.ADD, self.query_edges(sql, list(table.generated)))]

    def _fired_by(self, name: DatasetName) -> list[Write]:
        reached = [name]
        for table in reached:
            reached += dict.fromkeys(
                write.dataset for write in self._trigger_writes.get(table, ()) if write.dataset not in reached
            )
        return [write for table in reached for write in self._trigger_writes.get(table, ())]

    def _fired_into(self, name: DatasetName) -> list[Write]:
        return [write for writes in self._trigger_writes.values() for write in writes if write.dataset == name]

    @cached_property
    def triggers(self) -> list[internals.Trigger]:
        return internals.triggers(self.reflection.connection)

    @cached_property
    def _trigger_writes(self) -> dict[DatasetName, list[Write]]:
        writes: dict[DatasetName, list[Write]] = {}
        for trigger in self.triggers:
            writes.setdefault(self.database.dataset_name(*trigger.table), []).extend(
                trigger_writes(trigger, self.reflection)
            )
        return writes

    def _relatives(self, name: DatasetName, table: LookedUp) -> tuple[tuple[DatasetName, DatasetName], ...]:
        place = (table.shape.schema, table.shape.name)
        below = [child for child in self._parents if place in self._ancestors(child)]
        return tuple((name, self.database.dataset_name(*other)) for other in (*self._ancestors(place), *below))

    def _ancestors(self, place: internals.Place) -> list[internals.Place]:
        return [above for parent in self._parents.get(place, ()) for above in (parent, *self._ancestors(parent))]

    @cached_property
    def _parents(self) -> dict[internals.Place, list[internals.Place]]:
        return internals.parents(self.reflection.connection)


def _same_columns(source: DatasetName, target: DatasetName, columns: Sequence[str]) -> Write:
    return Write(target, WriteMode.ADD, tuple(Edge(ColumnRef(source, column), column) for column in columns))


def _routine_in(blind_spot: str) -> str | None:
    found = _ROUTINE.fullmatch(blind_spot)
    return found[1].lower() if found else None
