"""A file, a folder, a glob or a dated path, as one dataset to read or as the target of a copy."""

import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from airflow_governance.datasets.dataset import Batches, Dataset, gathered, keeping, with_only
from airflow_governance.datasets.files.csv_layout import FirstRowJudge
from airflow_governance.datasets.files.formats import PARQUET, TEXT, WORKBOOK, Format, format_of, split_name
from airflow_governance.datasets.files.jsonl import JsonReader, says_json, write_json_list
from airflow_governance.datasets.files.manifests import published_files
from airflow_governance.datasets.files.notes import Notes
from airflow_governance.datasets.files.parquet import CODECS, read_parquet
from airflow_governance.datasets.files.partitioning import HIVE_NULL
from airflow_governance.datasets.files.storage import FileSystems, Place
from airflow_governance.datasets.files.streams import COMPRESSIONS, Malformed, through_compression
from airflow_governance.datasets.files.text import Encoding, write_text
from airflow_governance.datasets.files.workbook import WorkbookReader, sheets_with_data
from airflow_governance.datasets.types import UNTYPED, common_type
from airflow_governance.model.errors import EmptyError, GovernanceError, MissingError, UsageError
from airflow_governance.model.names import DatasetName, fold
from airflow_governance.model.partitions import as_glob, dataset_path, fixed_part, is_pattern, may_share_files
from airflow_governance.model.schemas import Column, Description, Kind
from airflow_governance.model.sources import File, looks_like_a_table

_KEPT_BYTES = 64 * 2**20


class FileDataset(Dataset):
    def __init__(self, file: File, file_systems: FileSystems, judge: FirstRowJudge) -> None:
        file = _with_sheet_apart(file)
        self.file, self._judge, self._notes = file, judge, Notes()
        # A link keeps its own name, so that a decision about `latest.csv` holds when it is pointed elsewhere.
        given = Place.of(file, file_systems)
        self.place, self.location = given.real, given.name
        self._partitions = given.at(dataset_path(given.path))
        self.name_by_path = self.place.at(dataset_path(self.place.path)).name
        self.name = (
            Place.of(replace(file, path=file.dataset), file_systems) if file.dataset else self._partitions
        ).name
        self.is_whole = self.name == self.location
        folder, last = posixpath.split(self.name.name)
        self.schema = posixpath.basename(folder)
        self.table = as_glob(split_name(last)[0]).replace("*", "").strip("_-.= ") or self.schema
        if file.sheet is not None:
            self._narrow_to(file.sheet)
        self._versions: dict[str, list[Any]] = {}
        self._names: dict[str, list[str]] = {}
        """What the columns of each file are called here."""
        self._columns: dict[str, pa.DataType] | None = None
        self._layouts: tuple[tuple[str, ...], ...] = ()
        self._kept: list[pa.RecordBatch] = []

    def _narrow_to(self, sheet: str) -> None:
        """Each sheet is a dataset of its own."""
        if not isinstance(sheet, str) or not sheet or "/" in sheet:
            raise UsageError("A sheet is given by its name, which is text and has no slash.")
        self.location, self.name_by_path, name = (
            _name_of_sheet(each, sheet) for each in (self.location, self.name_by_path, self.name)
        )
        self.name = self.name if self.file.dataset else name
        self.table = f"{self.table}_{sheet}"

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._notes.sentences())

    @cached_property
    def members(self) -> list[Place]:
        members = published_files(self.place)
        if not members:
            if is_pattern(self.place.path) or self.place.exists():
                raise MissingError(f"No file is in {self.place}.")
            hint = " For a table, write Table(name, conn_id=...)." if looks_like_a_table(self.file.path) else ""
            raise MissingError(f"{self.place} does not exist.{hint}")
        return members

    @cached_property
    def format(self) -> Format:
        formats = {format_of(self.file, member).name: member for member in self.members}
        if len(formats) > 1:
            raise UsageError(f"{self.place} holds {' and '.join(formats)} files. Choose one format with a glob.")
        if self.file.sheet and WORKBOOK.name not in formats:
            raise UsageError(f"{self.place} is not a workbook, so it has no sheets.")
        return format_of(self.file, self.members[0])

    def describe(self) -> Description:
        if self._columns is None:
            deque(self._read(only_names=self.format.declares_columns), maxlen=0)
        columns = tuple(
            Column(name, str(type_) if self.format is PARQUET else "text")
            for name, type_ in (self._columns or {}).items()
        )
        return Description(self.name, Kind.FILE, self.reopening_source, columns, layouts=self._layouts)

    @property
    def reopening_source(self) -> File:
        return replace(self.file, path=self._partitions.uri, compression=None, partition_by=None)

    def member_names(self) -> list[DatasetName]:
        """With their sheets, since a policy can name one that is read without its name or through a folder."""
        names = [member.name for member in self.members]
        if isinstance(reader := self._reader, WorkbookReader):
            names += (_name_of_sheet(each.name, sheet) for each in self.members for sheet in reader.sheets_of(each))
        return names

    def batches(self) -> Batches:
        return self._again() if self._kept else self._read(only_names=False)

    def batches_to_keep(self) -> Batches:
        # A document is searched a batch at a time, and no batch may span two.
        return self.batches() if self.format is TEXT else self._keeping()

    def _keeping(self) -> Batches:
        with closing(self.batches()) as batches:
            yield from keeping(gathered(batches), self._kept, _KEPT_BYTES)

    def _again(self) -> Batches:
        yield from self._kept
        for member in self.members:
            with member.errors("read"):
                self._refuse_change(member, self._versions[member.path])

    def batches_of(self, names: Collection[str]) -> Batches:
        if self.format is not PARQUET or self._kept:
            return super().batches_of(names)
        narrow = copy(self)
        narrow._reader = partial(read_parquet, only=set(map(fold, names)))
        return with_only(names, narrow.batches())

    @cached_property
    def _reader(self) -> Callable[[Place], Batches]:
        return self.format.reader(self.file, self._judge, self._notes)

    def _read(self, only_names: bool) -> Batches:
        columns: dict[str, pa.DataType] = {}
        layouts: dict[str, dict[str, None]] = defaultdict(dict)
        for member in self.members:
            with closing(self._read_member(member, self._reader)) as batches:
                for number, batch in enumerate(islice(batches, 1 if only_names else None)):
                    if self.format.declares_columns and member != self.members[0]:
                        batch = _respelt(batch, columns)
                    if number == 0 and self.format.declares_columns:
                        _refuse_another_table(member, batch.schema.names, columns)
                        self._names[member.path] = batch.schema.names
                    batch = self._with_partition_columns(member, batch)
                    if number == 0 or not self.format.declares_columns:
                        layouts[member.path] |= dict.fromkeys(batch.schema.names)
                        for field in batch.schema:
                            columns[field.name] = common_type(columns.get(field.name, field.type), field.type)
                    yield batch
        if not columns:
            raise EmptyError(f"{self.place} is empty: it has no columns.")
        self._columns, self._layouts = columns, tuple(dict.fromkeys(map(tuple, layouts.values())))

    def _read_member(self, member: Place, read: Callable[[Place], Batches]) -> Batches:
        with member.errors("read"):
            version = self._versions.get(member.path) or self._versions.setdefault(member.path, member.version())
            self._refuse_change(member, version)
            try:
                yield from read(member)
            except Malformed as problem:
                raise problem.located(member, self.file.encoding) from None
            self._refuse_change(member, version)

    @staticmethod
    def _refuse_change(member: Place, version: list[Any]) -> None:
        # What is masked has to be what was classified.
        if member.version() != version:
            raise GovernanceError(f"{member} changed while it was being read. Run again when it is complete.")

    def _with_partition_columns(self, member: Place, batch: pa.RecordBatch) -> pa.RecordBatch:
        """Hive-style folders below the path hold a column that is in none of the files."""
        for folder in member.path.removeprefix(fixed_part(self.place.path)).split("/")[:-1]:
            key, is_partition, value = map(unquote, folder.partition("="))
            if is_partition and key and key not in batch.schema.names:
                constant = pa.scalar(None if value == HIVE_NULL else value, pa.string())
                field = pa.field(key, pa.string(), metadata=UNTYPED)
                batch = batch.append_column(field, pa.repeat(constant, batch.num_rows))
        return batch

    def refuse_as_target_of(self, source: Dataset, is_folder: bool = False) -> None:
        if "*" in self.place.path or (not is_folder and (self.place.is_folder() or self.names_a_folder)):
            raise UsageError(f"The target {self.place} is a folder or a pattern. Name one file, with its extension.")
        if self.file.encoding or self.file.header is False:
            raise UsageError("A target is always written in UTF-8 and with a header. Leave out encoding and header.")
        if unknown := re.search(r"\{\w*\}", self.file.path):
            raise UsageError(f"A target can name {{table}} and {{schema}}, but not {unknown[0]}.")
        format_ = format_of(self.file, self.place)
        # A format that can't be written says so here, before the source is read.
        format_.writer(self.file)
        if format_ is TEXT and (is_folder or not is_document(source)):
            raise UsageError(
                f"The target {self.place} is a text document, and the source is a table. "
                'Name a .csv, .tsv, .jsonl or .parquet file, or keep this name with File(format="csv").'
            )
        choices = CODECS if format_ is PARQUET else tuple(COMPRESSIONS) * is_folder
        if self.file.compression not in (None, *choices):
            hint = f"Choose from {', '.join(choices)}." if choices else "End the file's name in .gz or the like."
            raise UsageError(f"{self.place} can't have the compression {self.file.compression!r}. {hint}")
        if isinstance(source, FileDataset) and source.location.namespace == self.location.namespace:
            is_member = any(f"{member.path}/".startswith(f"{self.place.path}/") for member in source.members)
            if is_member or (source.members != [source.place] and may_share_files(source.place.path, self.place.path)):
                raise UsageError(f"The target {self.place} is the source or lies inside it. Write the copy elsewhere.")

    @property
    def names_a_folder(self) -> bool:
        return self.file.path.endswith("/") or bool(self.file.partition_by)

    def replace_with(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch], source: Dataset | None = None) -> None:
        """Write the file. It appears only when `batches` has ended without an error.

        :param source: What it is a copy of. The copy of one document has that document's encoding, and that of a
            JSON list is a list.
        """
        format_ = format_of(self.file, self.place)
        write = format_.writer(self.file)
        if format_ is TEXT and isinstance(source, FileDataset) and len(source.members) == 1:
            write = partial(write_text, Encoding.of(source.members[0], source.file.encoding))
        reader = source._reader if isinstance(source, FileDataset) else None
        if says_json(self.file, self.place) and isinstance(reader, JsonReader) and reader.has_read_a_list:
            write = write_json_list
        with self.place.publishing() as file, through_compression(file, self.place.path, "wb") as sink:
            write(sink, schema, batches)


def _with_sheet_apart(file: File) -> File:
    """`staff.xlsx/People` is the name of a sheet's dataset, and a dataset's name is a path that reads it."""
    workbook, sheet = posixpath.split(file.path) if isinstance(file.path, str) and not file.sheet else ("", "")
    is_sheet = sheet and split_name(workbook)[1] is WORKBOOK and not split_name(sheet)[1]
    return replace(file, path=workbook, sheet=sheet) if is_sheet else file


def _name_of_sheet(files: DatasetName, sheet: str) -> DatasetName:
    """As if the workbook were a folder. In a folder of workbooks it is a pattern, which has the tags of each."""
    between = "/" if split_name(files.name)[1] is WORKBOOK else "/**/"
    return replace(files, name=files.name + between + sheet)


def is_document(dataset: Dataset) -> bool:
    return isinstance(dataset, FileDataset) and dataset.format is TEXT


def _respelt(batch: pa.RecordBatch, earlier: Collection[str]) -> pa.RecordBatch:
    """A column keeps the spelling that it has in an earlier file."""
    names = batch.schema.names
    unmatched = {fold(name): name for name in set(earlier) - set(names)}
    respelt = [name if name in earlier else unmatched.pop(fold(name), name) for name in names]
    return batch if respelt == names else batch.rename_columns(respelt)


def _refuse_another_table(member: Place, names: list[str], earlier: dict[str, pa.DataType]) -> None:
    if 2 * len(earlier.keys() & names) < min(len(earlier), len(names)):
        raise UsageError(
            f"{member} shares too few columns with the files before it to be part of the same table. "
            "Choose the files of one table with a path or a glob."
        )


def datasets_in(folder: FileDataset) -> tuple[list[File], list[str]]:
    """A source for each dataset in a folder, with its partitions taken together, and the files of unknown format."""
    members = published_files(folder.place)
    if members == [folder.place]:
        return _each_sheet(folder.file, members), []
    if not members and not is_pattern(folder.place.path) and not folder.place.exists():
        raise GovernanceError(f"{folder.place} does not exist.")
    root, paths, unknown = fixed_part(folder.place.path), defaultdict(list), []
    for member in members:
        # Only what varies below the folder is a partition here: the folder may itself be one day's.
        path = root + dataset_path(f"/root{member.path.removeprefix(root)}").removeprefix("/root")
        if folder.file.format or split_name(member.path)[1]:
            paths[folder.place.at(path).uri].append(member)
        else:
            unknown.append(str(member))
    return [
        file for uri, files in paths.items() for file in _each_sheet(replace(folder.file, path=uri), files)
    ], unknown


def _each_sheet(file: File, members: list[Place]) -> list[File]:
    """A source for each sheet, where a workbook has data on several. A damaged one says so when it is read."""
    sheets: list[list[str]] = []
    for member in members if file.sheet is None else ():
        with suppress(GovernanceError):
            sheets += [sheets_with_data(member)] if format_of(file, member) is WORKBOOK else []
    if max(map(len, sheets), default=0) < 2:
        return [file]
    return [replace(file, sheet=sheet) for sheet in dict.fromkeys(chain.from_iterable(sheets))]
