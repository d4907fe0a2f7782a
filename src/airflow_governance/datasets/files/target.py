"""One file as the target of a copy."""

import pyarrow as pa

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.files.formats import Format, format_of
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.target import Rows, Target
from airflow_governance.model.schemas import Column, Description, Kind


class FileTarget(Target):
    def __init__(self, copy: FileDataset, source: Dataset) -> None:
        self.copy, self._source = copy, source
        self.name, self.location, self.uri = copy.name, copy.location, copy.place.uri
        self.replaces_all, self.aliases = copy.is_whole, ((copy.name, copy.name_by_path),)
        self.folder = copy.place.parent
        self.partition_by: tuple[str, ...] = ()

    @property
    def format(self) -> Format:
        return format_of(self.copy.file, self.copy.place)

    def types_text(self, column: SurveyedColumn) -> bool:
        return self.format.types_text(column)

    def publish(self, rows: Rows) -> bool:
        self.copy.place.delete_dead_drafts()
        self.copy.replace_with(rows.schema, rows.batches, self._source)
        return True

    def describe(self, schema: pa.Schema) -> Description:
        columns = tuple(Column(field.name, str(field.type)) for field in schema)
        return Description(self.name, Kind.FILE, self.copy.reopening_source, columns)
