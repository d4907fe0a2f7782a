"""What an earlier copy put into the target, and the source has lost since."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.schemas.source import SourceSchema
from airflow_governance.model.names import DatasetName, spellings_of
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
        kinds = self.target.kinds(self.schema) if self.schema in self.target.schemas(None) else {}
        present = [name for name, kind in self.source.reflection.kinds(self.source.name).items() if kind is Kind.TABLE]
        absent = (name for name, kind in kinds.items() if kind is Kind.TABLE and not spellings_of(name, present))
        return [(self.schema, name) for name in sorted(absent) if self._copied(name, (self.schema, name))]

    def columns(self, table: str, place: Place) -> list[str]:
        return [name for name in self._copied(table, place) if name not in self.source.blueprints[table].types]

    def _copied(self, table: str, place: Place) -> Collection[str]:
        source = self.source.reflection.database.dataset_name(self.source.name, table)
        return self.copied(source, self.target.database.dataset_name(*place))
