"""What the target has beyond the copy: what the source has lost since an earlier one, and what is its own."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from airflow_governance.datasets.databases import internals
from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.schemas.source import SourceSchema
from airflow_governance.model.names import DatasetName, spellings_of
from airflow_governance.model.schema_copies import Remark
from airflow_governance.model.schemas import Kind

CopiedColumns = Callable[[DatasetName, DatasetName], Collection[str]]
"""Of a source and a target: the columns of the last copy to that target, if it was of that source."""


@dataclass(frozen=True)
class Leftovers:
    source: SourceSchema
    target: Reflection
    schema: str
    copied: CopiedColumns

    def tables(self) -> list[Place]:
        kinds = self._kinds
        present = [name for name, kind in self.source.reflection.kinds(self.source.name).items() if kind is Kind.TABLE]
        absent = (name for name, kind in kinds.items() if kind is Kind.TABLE and not spellings_of(name, present))
        return [(self.schema, name) for name in sorted(absent) if self._copied(name, (self.schema, name))]

    def columns(self, table: str, place: Place) -> list[str]:
        return [name for name in self._copied(table, place) if name not in self.source.blueprints[table].types]

    def with_rows_of_their_own(self, written: Collection[Place]) -> Iterator[Remark]:
        """They may hold real rows, as after a restore of the source."""
        parents = internals.parents(self.target.connection)
        for name, kind in sorted(self._kinds.items()):
            lineage = [(self.schema, name)]
            for place in lineage:
                lineage += parents.get(place, ())
            if kind is not Kind.VIEW and {*lineage}.isdisjoint(written):
                yield Remark(str(kind), name, "it is not part of the copy, and keeps the rows that it has")

    @property
    def _kinds(self) -> dict[str, Kind]:
        return self.target.kinds(self.schema) if self.schema in self.target.schemas(None) else {}

    def _copied(self, table: str, place: Place) -> Collection[str]:
        source = self.source.reflection.database.dataset_name(self.source.name, table)
        return self.copied(source, self.target.database.dataset_name(*place))
