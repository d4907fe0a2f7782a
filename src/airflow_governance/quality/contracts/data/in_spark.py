"""An object whose data is in files that Spark's executors read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import pyarrow as pa
from sqlglot import exp

from airflow_governance.datasets.dataset import Batches, columns_of
from airflow_governance.datasets.files.formats import PARQUET
from airflow_governance.datasets.spark.dataset import SpreadDataset, first_position
from airflow_governance.datasets.text import JSON
from airflow_governance.datasets.types import convert
from airflow_governance.quality.contracts.data.copies import Copy
from airflow_governance.quality.contracts.data.fields import Field, Held
from airflow_governance.quality.contracts.data.in_files import FileSubject
from airflow_governance.quality.contracts.data.loading import POSITION, Loaded, held_as_text, slot
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.storage import MOMENTS, NUMBERS, StorageType, Stored, type_of
from airflow_governance.quality.contracts.data.subjects import Bench, condition_of
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.engine import Rows
from airflow_governance.quality.spark.engine import SparkEngine, in_sparks_type, loaded
from airflow_governance.quality.spark.translation import refuse_converted_text, refuse_unlike, translated


class SparkSubject(FileSubject):
    dataset: SpreadDataset

    @cached_property
    def _copy(self) -> Copy:
        return _SparkCopy(self.element, self.dataset, self.bench)

    def vetted(self, sql: str) -> exp.Query:
        query = super().vetted(sql)
        refuse_unlike(query)
        return query

    def written(self, query: exp.Expr, tables: Mapping[int, str]) -> str:
        types = {table: self.dataset.cluster.types_of(f"SELECT * FROM {sql}") for table, sql in tables.items()}
        refuse_converted_text(query, types)
        return super().written(query, tables)

    def _condition(self, query: exp.Expr, tables: Mapping[int, str]) -> str:
        condition = condition_of(query)
        # Its columns have types only in a query that names their table.
        query.set("from_", exp.From(this=(own := exp.table_(self.element.name, quoted=True))))
        self.written(query, {**tables, id(own): self._copy.table()})
        return self.rendered(condition)

    def rendered(self, tree: exp.Expr) -> str:
        return translated(tree)


class _SparkCopy(Copy):
    def __init__(self, element: Element, dataset: SpreadDataset, bench: Bench) -> None:
        self._cluster = dataset.cluster
        super().__init__(element, _load(dataset, bench), bench)

    def run(self, sql: str) -> Rows:
        return self._cluster.run(sql)

    def _relation_of(self, select: str, fields: Sequence[Field]) -> Relation:
        return Relation(SparkEngine(self._cluster, select, (each.name for each in fields)), fields)


def _load(dataset: SpreadDataset, bench: Bench) -> Loaded:
    types, partitions = dataset.types, dataset.partition_columns
    fields = [_field(name, type_, dataset.format is PARQUET, name in partitions) for name, type_ in types.items()]
    wanted = {f"s{at}": (field, types[field.name]) for at, field in enumerate(fields) if bench.wants(field.name)}

    def converted(start: int, batch: pa.RecordBatch) -> pa.RecordBatch:
        given = columns_of(batch, (field.name for field, _ in wanted.values()))
        columns = {"place": pa.arange(start, start + batch.num_rows)}
        for (name, (field, type_)), read in zip(wanted.items(), given, strict=True):
            values = convert(read, type_)
            columns[name] = in_sparks_type(values) if field.held is Held.NATIVELY else held_as_text(field, values)
        return pa.record_batch(columns)

    def read(task: int, batches: Batches) -> Iterator[pa.RecordBatch]:
        start = first_position(task)
        for batch in (each for each in batches if each.num_rows):
            yield converted(start, batch)
            start += batch.num_rows

    view, _ = loaded(dataset, read, converted(0, pa.record_batch([])).schema)
    values = (
        f"{f's{at}' if f's{at}' in wanted else 'CAST(NULL AS STRING)'} AS {slot(at)}" for at in range(len(fields))
    )
    return Loaded(f"SELECT place AS {POSITION}, {', '.join(values)} FROM {view}", fields, dataset.has_decimal_commas)


def _field(name: str, type_: pa.DataType, is_typed: bool, is_partition: bool) -> Field:
    if is_partition or not is_typed:
        return Field(name, StorageType(), Held.AS_TEXT if is_typed else Held.AS_CELLS)
    storage = type_of(type_)
    is_unlike_sparks = (
        pa.types.is_decimal256(type_) or pa.types.is_float16(type_) or getattr(type_, "unit", None) == "ns"
    )
    if pa.types.is_string(type_) or (storage.stored in (*NUMBERS, *MOMENTS, Stored.FLAG) and not is_unlike_sparks):
        return Field(name, storage, Held.NATIVELY)
    return Field(name, storage, Held.AS_JSON if type_ == JSON else Held.AS_TEXT)
