"""One declaration for each file format."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import IO, NoReturn

import pyarrow as pa

from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.files.csv import CsvReader, write_csv
from airflow_governance.datasets.files.csv_layout import FirstRowJudge
from airflow_governance.datasets.files.jsonl import JsonReader, write_jsonl
from airflow_governance.datasets.files.notes import Notes
from airflow_governance.datasets.files.parquet import read_parquet, write_parquet
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import COMPRESSIONS
from airflow_governance.datasets.files.text import Encoding, read_text, write_text
from airflow_governance.datasets.files.workbook import WorkbookReader
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.text import JSON
from airflow_governance.model.errors import UsageError
from airflow_governance.model.extensions import EXTENSIONS
from airflow_governance.model.sources import File


@dataclass(frozen=True)
class Format:
    name: str
    reader: Callable[[File, FirstRowJudge, Notes], Callable[[Place], Batches]]
    writer: Callable[[File], Callable[[IO[bytes], pa.Schema, Iterable[pa.RecordBatch]], None]]
    types_text: Callable[[SurveyedColumn], bool]
    """Whether a column that was read as untyped text is written in its best type, rather than as it was typed."""
    declares_columns: bool = True
    """Whether the reader's first batch names all of a file's columns."""


def _delimited(name: str, delimiter: str) -> Format:
    return Format(
        name,
        reader=partial(CsvReader, delimiter),
        writer=lambda file: partial(write_csv, file.delimiter or delimiter),
        types_text=lambda column: False,
    )


def _refuse_workbook(file: File) -> NoReturn:
    raise UsageError(
        "A workbook can be read, but not written. Name a .csv file, which a spreadsheet opens, or .parquet."
    )


WORKBOOK = Format("xlsx", WorkbookReader, _refuse_workbook, types_text=lambda column: False)
PARQUET = Format(
    "parquet",
    reader=lambda file, judge, notes: partial(read_parquet, batch_rows={}),
    writer=lambda file: partial(write_parquet, file.compression or "snappy"),
    types_text=lambda column: True,
)
TEXT = Format(
    "text",
    reader=lambda file, judge, notes: partial(read_text, file, judge),
    writer=lambda file: partial(write_text, Encoding()),
    types_text=lambda column: False,
)
FORMATS = (
    _delimited("csv", ","),
    _delimited("tsv", "\t"),
    Format(
        "jsonl",
        reader=lambda file, judge, notes: JsonReader(file, notes),
        writer=lambda file: write_jsonl,
        types_text=lambda column: column.read_type != JSON and not pa.types.is_temporal(column.type),
        declares_columns=False,
    ),
    WORKBOOK,
    PARQUET,
    TEXT,
)
_BY_EXTENSION = {extension: each for each in FORMATS for extension in EXTENSIONS[each.name]}
_BY_NAME = _BY_EXTENSION | {"excel": WORKBOOK}


def split_name(path: str) -> tuple[str, Format | None]:
    """A file's name without its extensions, and the format that they name."""
    name = posixpath.basename(path)
    stem, _, extension = name.rpartition(".")
    is_compressed = extension.lower() in COMPRESSIONS
    if is_compressed:
        stem, _, extension = stem.rpartition(".")
    found = _BY_EXTENSION.get(extension.lower())
    return (stem, found) if found and not (is_compressed and found in (PARQUET, WORKBOOK)) else (name, None)


def format_of(file: File, place: Place) -> Format:
    found = _BY_NAME.get(file.format.lower()) if file.format else split_name(place.path)[1]
    if found is None:
        raise UsageError(
            f"The format of {place} is not known. The formats are {', '.join(each.name for each in FORMATS)}, "
            f"and text may be compressed as {', '.join(COMPRESSIONS)}. "
            "Use such an extension, or File(format=...). For a source on the command line, there is --format."
        )
    return found
