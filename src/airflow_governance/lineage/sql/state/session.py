"""The state of one connection while a script is followed, and the reads and writes that change it."""

from collections.abc import Iterator
from contextlib import contextmanager

from airflow_governance.lineage.sql.flows import NOTHING, THROUGH_VIEW, Flow, assumed, edges_of
from airflow_governance.lineage.sql.relations import Relation, run_of
from airflow_governance.lineage.sql.resolution import Upload
from airflow_governance.lineage.sql.state.history import Change, History
from airflow_governance.lineage.sql.state.journal import Journal
from airflow_governance.lineage.sql.state.tables import Table, Tables
from airflow_governance.lineage.sql.text.grammar import grammar_of
from airflow_governance.lineage.sql.text.statements import Statement
from airflow_governance.model.databases import SqlContext
from airflow_governance.model.lineage import Write, WriteMode
from airflow_governance.model.names import ALL_COLUMNS, DatasetName


class Session:
    def __init__(self, context: SqlContext, history: History, *, certain: bool) -> None:
        self.context = context
        self.grammar = grammar_of(context.dialect)
        self.history = history
        self.certain = certain
        """Whether every statement is known to have taken effect. If not, writes only add."""
        self.tables = Tables(context, self.grammar, history)
        self.journal = Journal()
        self.routines: dict[str, str] = {}
        """The definitions of the functions and procedures that the script made, by lower-case name."""
        self.prepared: dict[str, Statement] = {}
        self.path_after_commit = self.path_after_rollback = context.search_path
        self._stashed: dict[str, Flow] = {}
        self._held: set[DatasetName] = set()
        self._watchers: list[list[Table]] = []
        self._busy: set[Table] = set()
        self._shown: dict[Table, Relation] = {}

    def stash(self, name: str, flow: Flow) -> None:
        """Remembers values that are kept outside any table that is followed: in a variable, or by unparsed SQL."""
        self._stashed[name.lower()] = self.stashed(name) | flow
        self.hold(flow)

    def hold(self, flow: Flow) -> None:
        """Its sources keep their tags for the rest of the script, because later edges may start from them."""
        self._held.update(origin.source.dataset for origin in flow if origin.source)

    def stashed(self, name: str) -> Flow:
        return self._stashed.get(name.lower(), NOTHING)

    @contextmanager
    def watching(self) -> Iterator[list[Table]]:
        """Lists the tables that are read meanwhile."""
        self._watchers.append([])
        try:
            yield self._watchers[-1]
        finally:
            self._watchers.pop()

    def read(self, table: Table) -> Relation:
        for watcher in self._watchers:
            watcher.append(table)
        if table.dataset:
            self.journal.read(table.dataset)
        relation = table.relation
        if table.definition:
            if table not in self._shown:
                # Set first, so that a view that names itself ends.
                self._shown[table] = relation
                self._shown[table] = relation.stacked_on(table.definition())
            relation = self._shown[table]
        if relation.is_open and (stashed := self.stashed(table.place.name.lstrip("#"))):
            relation = relation.stacked_on(Relation((run_of(stashed),)))
        return relation.or_else(self.read(table.shadowed)) if table.shadowed else relation

    def write(self, table: Table, values: Relation, mode: WriteMode = WriteMode.ADD, *, in_order: bool = False) -> None:
        """Stores values by their names. Those that have none may be in any column."""
        self._shown.clear()
        if table.dataset:
            self._record(table, table.dataset, values, mode, in_order)
        else:
            kept = table.relation if mode is WriteMode.ADD or not self.certain else table.relation.emptied()
            table.relation = kept.receiving(values, self.grammar.exact)
        if table not in self._busy:
            self._busy.add(table)
            try:
                self._pass_on(table, values)
            finally:
                self._busy.remove(table)

    def write_anywhere(self, table: Table, flow: Flow) -> None:
        self.write(table, Relation((run_of(flow),)))

    def drop(self, table: Table) -> None:
        if table.dataset and self._may_clear(table.dataset):
            self.journal.write(Write(table.dataset, WriteMode.DROP))
        if self.certain:
            self.tables.forget(table)

    def note(self, table: Table, change: Change) -> None:
        if table.dataset:
            self.history.record(table.place, change)
            self.journal.reshape(table.dataset)

    def _pass_on(self, table: Table, values: Relation) -> None:
        for keep_up in table.upkeep:
            keep_up()
        if table.shadowed:
            self.write(table.shadowed, values)
        for base in table.bases if values.whole else ():
            self.write_anywhere(base, assumed(values.whole, THROUGH_VIEW))

    def _record(self, table: Table, dataset: DatasetName, values: Relation, mode: WriteMode, in_order: bool) -> None:
        shape = table.relation
        flows = [
            (column.name or ALL_COLUMNS, value.flow)
            for value in values.fields
            for column in (value.name and shape.named(value.name, self.grammar.exact)) or [value]
        ]
        columns = () if None in shape.names else tuple(filter(None, shape.names))
        allowed = mode if mode is WriteMode.ADD or self._may_clear(dataset) else WriteMode.ADD
        self.journal.write(Write(dataset, allowed, edges_of(flows), columns), is_view=mode is WriteMode.VIEW)
        if sent := [name for name, flow in flows if any(origin.source is None for origin in flow)]:
            self.journal.upload(Upload(dataset, tuple(dict.fromkeys(sent)), in_order))

    def _may_clear(self, dataset: DatasetName) -> bool:
        """Edges skip temporary tables, so a table must keep its tags while one of those holds its values."""
        copies = (table.relation.whole for table in self.tables.temporary.values())
        held = any(origin.source and origin.source.dataset == dataset for flow in copies for origin in flow)
        return self.certain and not held and dataset not in self._held
