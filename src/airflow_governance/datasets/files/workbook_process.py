"""A program that gets a workbook on standard input, and writes one line of JSON and then a sheet as CSV.

calamine holds a sheet as a full grid, which two cells far apart make gigabytes large, and it aborts when memory runs
out. So it runs apart, under a cap. This imports nothing of ours, to start quickly.
"""

import csv
import datetime as dt
import io
import json
import resource
import sys
import zipfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
)


def _duration(span: dt.timedelta) -> str:
    minutes, seconds = divmod(abs(span).total_seconds(), 60)
    sign = "-" * (span < dt.timedelta())
    return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


_TEXT_OF: dict[type, Callable[[Any], str]] = {
    # A workbook stores whole numbers as floats too.
    float: lambda number: repr(number).removesuffix(".0"),
    bool: lambda flag: str(flag).lower(),
    dt.timedelta: _duration,
    CellError: lambda error: error.value,
}


def _write(sheet: CalamineSheet) -> None:
    # calamine gives a date for a timestamp at midnight.
    timed = {at for row in sheet.iter_rows() for at, cell in enumerate(row) if type(cell) is dt.datetime}
    writer = csv.writer(sys.stdout)
    for row in sheet.iter_rows(preserve_errors=True):
        cells = [_TEXT_OF.get(type(cell), str)(cell) for cell in row]
        for at in timed:
            cells[at] += " 00:00:00" * (type(row[at]) is dt.date)
        writer.writerow(cells if cells != [""] else ())


def _holds_data(sheet: CalamineSheet) -> bool:
    return bool(sheet.height) and any(cell != "" for row in sheet.iter_rows(preserve_errors=True) for cell in row)


def _unzipped_size(content: io.BytesIO) -> int:
    with suppress(zipfile.BadZipFile):
        return sum(each.file_size for each in zipfile.ZipFile(content).infolist())
    return 0


def _answer(wanted: str | None, most_bytes: int) -> tuple[dict[str, Any], CalamineSheet | None]:
    """With no sheet named, `sheets` are those that hold data, and the only one of them is read."""
    content = io.BytesIO(sys.stdin.buffer.read())
    if _unzipped_size(content) > most_bytes:
        return {"problem": "size"}, None
    content.seek(0)
    workbook = CalamineWorkbook.from_filelike(content)
    names = [each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if wanted is not None:
        found = workbook.get_sheet_by_name(wanted, load_merged_cells=False) if wanted in names else None
        return {"sheets": names}, found
    filled, only = [], None
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if _holds_data(sheet):
            filled.append(name)
            only = sheet if len(filled) == 1 else None
        del sheet
    return {"sheets": filled}, only


def main(wanted: str | None, most_bytes: int) -> None:
    # A core dump would be a copy of the data.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A lower cap that is there already stays.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
    try:
        answer, sheet = _answer(wanted, most_bytes)
    except PasswordError:
        answer, sheet = {"problem": "password"}, None
    except MemoryError:
        answer, sheet = {"problem": "size"}, None
    except CalamineError as error:
        answer, sheet = {"problem": "size" if "limit" in str(error) else "damage"}, None
    print(json.dumps(answer), flush=True)
    if sheet is not None and sheet.height:
        _write(sheet)


if __name__ == "__main__":
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as sys.stdout:
        main(*json.loads(sys.argv[1]))
