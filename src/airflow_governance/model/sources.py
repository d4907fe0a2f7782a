"""What a DAG author names: a File, a Table or a Query. They are inert, and fit in XCom as plain JSON."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, cast

from airflow_governance.model.errors import UsageError


def is_path_object(value: object) -> bool:
    """A pathlib path, or Airflow's ObjectStoragePath."""
    return isinstance(value, os.PathLike) or (hasattr(type(value), "protocol") and hasattr(type(value), "conn_id"))


class _Source:
    template_fields: ClassVar[tuple[str, ...]]

    def to_json(self) -> dict[str, Any]:
        """The form for XCom, which every operator accepts in place of the object."""
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class File(_Source):
    """A CSV, TSV, JSON, Excel, Parquet or text file, or a folder or glob of them, on disk or in object storage.

    :param path: A path or URI.
    :param conn_id: The connection for object storage.
    :param dataset: The path that the catalog knows it by, where this file is one partition of a dataset.
    :param format: `csv`, `tsv`, `json`, `jsonl`, `xlsx`, `parquet` or `text`, where the extension doesn't say.
    :param header: Whether the first row of a CSV file or a sheet holds the column names, where that can't be told.
    :param delimiter: What separates the fields of a CSV file, where that can't be told.
    :param encoding: The encoding of a text file, where that can't be told.
    :param compression: For a target: Parquet's codec, or for a folder of text files `gz`, `bz2`, `xz` or `zst`.
    :param partition_by: For a target: the columns whose values become `key=value` folders.
    :param sheet: Which sheet of a workbook to read, where several hold data.
    :param all_rows: Reads a row of units below the header, or of totals at the end, as data.
    """

    template_fields = ("path", "conn_id", "dataset", "sheet")

    path: str
    conn_id: str | None = None
    dataset: str | None = None
    format: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    encoding: str | None = None
    compression: str | None = None
    partition_by: Sequence[str] | None = None
    sheet: str | None = None
    all_rows: bool | None = None

    def __post_init__(self) -> None:
        if isinstance(self.partition_by, str):
            object.__setattr__(self, "partition_by", [self.partition_by])
        if is_path_object(self.path):
            object.__setattr__(self, "conn_id", self.conn_id or getattr(self.path, "conn_id", None))
            object.__setattr__(self, "path", str(self.path))


@dataclass(frozen=True)
class Table(_Source):
    """A table or view behind a common-sql connection.

    :param name: `table` or `schema.table`. Put a part that holds a dot in double quotes.
    :param where: A SQL condition that selects the rows to read.
    """

    template_fields = ("name", "conn_id", "where")

    name: str
    conn_id: str
    # SQL can hold sensitive literals, and Airflow logs and stores the repr of a template field.
    where: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Query(_Source):
    """The rows of one SELECT. Its columns inherit the tags of the columns that they are made from.

    :param sql: The statement. An operator also takes the path of a `.sql` file.
    :param parameters: Values for the driver's placeholders in `sql`.
    """

    template_fields = ("sql", "conn_id", "parameters")

    sql: str = field(repr=False)
    conn_id: str
    parameters: Sequence[Any] | Mapping[str, Any] | None = field(default=None, repr=False)


Source = File | Table | Query
SourceLike = Source | str | os.PathLike[str] | Mapping[str, Any]

_KIND_BY_KEY: dict[str, type[Source]] = {"path": File, "name": Table, "sql": Query}
_CONN_ID_AND_TABLE = re.compile(r"[\w.-]+:[^/].*", re.DOTALL)


def as_source(value: SourceLike) -> Source:
    """The source that an operator's argument stands for. A plain string is a File."""
    if isinstance(value, Source):
        return value
    if isinstance(value, str) or is_path_object(value):
        return File(cast("str", value))
    if isinstance(value, Mapping):
        for key, kind in _KIND_BY_KEY.items():
            known = {each.name for each in fields(kind)}
            if key in value and value.keys() <= known and (kind is File or "conn_id" in value):
                return kind(**value)
    hint = " To work on each item of a list, use .partial(...).expand(source=...)." if isinstance(value, list) else ""
    raise UsageError(f"Expected a File, Table, Query, path or their JSON form, not this {type(value).__name__}.{hint}")


def as_sources(value: SourceLike | Sequence[SourceLike]) -> list[Source]:
    """One source, or a list of them."""
    is_list = isinstance(value, Sequence) and not isinstance(value, str)
    return [as_source(each) for each in cast("Sequence[SourceLike]", value if is_list else [value])]


def looks_like_a_table(text: str) -> bool:
    return bool(_CONN_ID_AND_TABLE.fullmatch(text)) and not os.path.exists(text)


def parse_source(text: str) -> Source:
    """The source that a command-line argument stands for: a path, a URI or `CONN_ID:schema.table`."""
    conn_id, _, name = text.partition(":")
    return Table(name, conn_id) if looks_like_a_table(text) else File(text)
