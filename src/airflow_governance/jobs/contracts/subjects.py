"""Opening the data of a contract's objects: each once, and all tables of a connection in one snapshot."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

from airflow_governance.classify import judge_first_row
from airflow_governance.datasets.databases.dataset import DatabaseDataset, TableDataset
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.jobs.contracts.servers import Locator
from airflow_governance.jobs.opening import file_to_read, opened, refuse_for_spark
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.findings import FirstRow
from airflow_governance.model.names import DatasetName, fold
from airflow_governance.model.sources import File, Table
from airflow_governance.quality.contracts.data.in_files import FileSubject
from airflow_governance.quality.contracts.data.in_tables import TableSubject
from airflow_governance.quality.contracts.data.loading import paths_read_in_place
from airflow_governance.quality.contracts.data.subjects import Bench, Subject
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.workbench import Workbench

_MEGABYTES = 1_500
_PROPERTY = re.compile(r"\{(property|column|field)\}")


class Subjects(ExitStack):
    def __init__(
        self,
        workspace: Workspace,
        objects: Sequence[Element],
        locator: Locator,
        mentions: "Mentions",
        scratch: Path | None,
    ) -> None:
        super().__init__()
        self._workspace, self._objects, self._locator, self._scratch = workspace, objects, locator, scratch
        self._bench = Bench(cache(self._duckdb), self._batches_of, mentions.could_read, mentions.is_named_in_sql)
        self._dataset, self._reflection = cache(self._open), cache(self._connect)
        self.whole = cache(self._subject)
        self.opened: list[DatasetName] = []

    def _subject(self, element: Element) -> Subject:
        dataset = self._dataset(element)
        self.opened.append(dataset.name)
        if isinstance(dataset, SpreadDataset):
            from airflow_governance.quality.contracts.data.in_spark import SparkSubject

            return SparkSubject(element, dataset, self._bench)
        if isinstance(dataset, FileDataset):
            return FileSubject(element, dataset, self._bench)
        assert isinstance(dataset, DatabaseDataset)
        return TableSubject(element, dataset, self._bench, self._locator.schemas)

    def _open(self, element: Element) -> Dataset:
        source = self._locator.source_of(element)
        refuse_for_spark(self._workspace, source)
        if isinstance(source, Table):
            reflection = self._reflection(source.conn_id)
            with reflection.database.errors("read the schema"):
                return TableDataset(source, reflection)
        if not isinstance(source, File):
            return self.enter_context(opened(self._workspace, source))
        declared = {fold(name) for each in element.properties for name in each.names}

        def judge(first: Sequence[str], below: Sequence[Sequence[str]]) -> FirstRow:
            is_header = 2 * len(declared & {*map(fold, first)}) > len(first)
            return FirstRow.NAMES if is_header else judge_first_row(first, below)

        return file_to_read(self._workspace, source, judge)

    def _connect(self, conn_id: str) -> Reflection:
        return self.enter_context(reflecting(self._workspace, self._workspace.databases(conn_id)))

    def _batches_of(self, dataset: Dataset, names: Collection[str] | None) -> Batches:
        with closing(dataset.batches() if names is None else dataset.batches_of(names)) as batches:
            yield from self._workspace.progress(batches, f"Reading {dataset.table}", None)

    def _duckdb(self) -> duckdb.DuckDBPyConnection:
        readable: list[str] = []
        for element in self._objects:
            # An object that can't be opened says so when it is needed.
            with suppress(GovernanceError):
                if isinstance(self._locator.source_of(element), File):
                    dataset = self._dataset(element)
                    assert isinstance(dataset, FileDataset)
                    readable += paths_read_in_place(dataset)
        workbench = self.enter_context(Workbench(self._scratch, readable))
        return self.enter_context(workbench.session(megabytes=_MEGABYTES))


class Mentions:
    """Which columns a test could read, told from the contract's words before the data's names are known."""

    def __init__(self, content: dict[str, Any], where: str | None) -> None:
        pairs = list(_texts(content, ""))
        self._all = fold("\n".join(text for _, text in pairs))
        self._sql = fold("\n".join([*(text for key, text in pairs if key == "query"), where or ""]))

    def could_read(self, name: str) -> bool:
        # SQL can read a column without naming it.
        return bool(self._sql) or fold(name) in self._all

    def is_named_in_sql(self, name: str) -> bool:
        return fold(name) in self._sql or (bool(_PROPERTY.search(self._sql)) and fold(name) in self._all)


def _texts(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        yield from (pair for name, each in value.items() for pair in _texts(each, name))
    elif isinstance(value, list):
        yield from (pair for each in value for pair in _texts(each, key))
    else:
        yield key, str(value)
