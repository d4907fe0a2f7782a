"""The patterns that name datasets."""

import fnmatch
import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from airflow_governance.model.extensions import WORKBOOK_EXTENSIONS
from airflow_governance.model.names import DatasetName, fold
from airflow_governance.model.partitions import dataset_path, is_file_namespace

_SHEET = re.compile(rf"(.+)\.(?i:{'|'.join(WORKBOOK_EXTENSIONS)})/([^/]+)")


def matches_any(patterns: Iterable[str], names: Sequence[DatasetName], exactly: bool = False) -> bool:
    """A pattern matches a whole name or its last parts, in any case: `staff` and `*.staff` match `hr.public.staff`.

    Unless it has to match `exactly`, it also matches a file without its extensions or its date, and any folder above.
    """
    spellings = {spelling for name in names for spelling in ([fold(str(name))] if exactly else _spellings(name))}
    return any(any(map(_compiled(pattern, exactly).match, spellings)) for pattern in patterns)


@lru_cache(10_000)
def _compiled(pattern: str, exactly: bool) -> re.Pattern[str]:
    tidied = pattern if "://" in pattern else posixpath.normpath(pattern)
    wanted = {fold(each).rstrip("/") for each in ([tidied] if exactly else [tidied, dataset_path(tidied)])}
    ends = ("", "/*") if "/" in pattern else ("",)
    forms = (f"{start}{each}{end}" for each in wanted for start in ("", "*[./]") for end in ends)
    return re.compile("|".join(map(fnmatch.translate, forms)))


@lru_cache(1_000)
def _spellings(name: DatasetName) -> frozenset[str]:
    if not is_file_namespace(name.namespace):
        return frozenset([fold(str(name))])
    paths = {str(name), dataset_path(str(name))}
    paths |= {re.sub(r"[-_. ]?\{(?:date|run)\}", "", path) for path in paths}
    # A sheet is named as if its workbook were a folder, which can go without its extension too.
    sheets = [found.groups() for path in paths if (found := _SHEET.fullmatch(path))]
    paths |= {each for book, sheet in sheets for each in (book, f"{book}/{sheet}", f"{book}_{sheet}")}
    stems = {re.sub(r"(?:\.[A-Za-z]\w*){1,2}$", "", path) for path in paths} | {
        posixpath.splitext(path)[0] for path in paths
    }
    return frozenset(map(fold, paths | stems | {str(folder) for folder in PurePosixPath(name.name).parents}))
