"""A program that gets a workbook on standard input, and writes one line of JSON and then a sheet as CSV.

calamine holds a sheet as a full grid, which two cells far apart make gigabytes large, and it aborts when memory runs
out. So it runs apart, under a cap. This imports nothing of ours, to start quickly.
"""

import csv
import datetime as dt
import io
import json
import re
import resource
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from string import ascii_uppercase
from typing import Any
from xml.etree import ElementTree

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
)

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""Starts an .xls file, and any newer workbook that has a password."""
_ROWS_THAT_SHOW_FORMATS = 1000
_THOUSANDS = r"[-( ]*(?:#{1,3}|0)(?:[ .][0#]{3})+[ )]*$"
_CODE = re.compile(rf"0[-0]*0|(?!{_THOUSANDS})(?=(?:[^0#]*[0#]){{7}})[-+0#./ ()]+")
_UNQUOTED_POINT = re.compile(r'(?:"[^"]*"|\\.|[^".\\])*+[.]')


def _number(number: float) -> str:
    """A workbook stores whole numbers as floats too. With an exponent, a long account number would pass for none."""
    return f"{Decimal(repr(number)):f}" if 1e16 <= number < 1e24 else repr(number).removesuffix(".0")


def _duration(span: dt.timedelta) -> str:
    minutes, seconds = divmod(abs(span).total_seconds(), 60)
    sign = "-" * (span < dt.timedelta())
    return f"{sign}{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


_TEXT_OF: dict[type, Callable[[Any], str]] = {
    float: _number,
    bool: lambda flag: str(flag).lower(),
    dt.timedelta: _duration,
    CellError: lambda error: error.value,
}


def _stencils(number_format: str) -> list[str]:
    """Its parts that spell a code, such as `00000` or `(###) ###-####`, the shortest first. An amount has none."""
    parts = (part for part in re.sub(r"\[[^\[\]]*\]", "", number_format).split(";") if not _UNQUOTED_POINT.match(part))
    plain = (re.sub(r'["\\]', "", part) for part in parts)
    return sorted(filter(_CODE.fullmatch, plain), key=_places)


def _places(stencil: str) -> int:
    return stencil.count("0") + stencil.count("#")


def _as_shown(digits: str, stencils: list[str]) -> str:
    stencil = next((each for each in stencils if _places(each) >= len(digits)), None)
    if stencil is None or not digits.isdigit():
        return digits
    filling = iter(digits.rjust(_places(stencil), "_"))
    return re.sub("[0#]", lambda place: next(filling).replace("_", place[0].strip("#")), stencil)


def _stencils_by_column(content: io.BytesIO, sheet: str) -> dict[int, list[str]]:
    """Of the columns of an .xlsx sheet whose first numbers are all shown as one code. calamine gives no formats."""
    with suppress(zipfile.BadZipFile, LookupError, ElementTree.ParseError), zipfile.ZipFile(content) as archive:

        def elements(part: str, path: str) -> list[ElementTree.Element]:
            return ElementTree.fromstring(archive.read(f"xl/{part}")).findall(path)

        formats = elements("styles.xml", "{*}numFmts/*")
        by_id = {each.get("numFmtId"): _stencils(each.get("formatCode", "")[:255]) for each in formats}
        if not any(by_id.values()):
            return {}
        by_style = [by_id.get(each.get("numFmtId"), []) for each in elements("styles.xml", "{*}cellXfs/*")]
        entry = {each.get("name"): each for each in elements("workbook.xml", "{*}sheets/*")}[sheet]
        link = {key.rpartition("}")[2]: value for key, value in entry.items()}["id"]
        target = {each.get("Id"): each.get("Target", "") for each in elements("_rels/workbook.xml.rels", "*")}[link]
        found: dict[int, list[str]] = {}
        with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as cells:
            rows = (each for _, each in ElementTree.iterparse(cells) if each.tag.endswith("}row"))
            for row in islice(rows, _ROWS_THAT_SHOW_FORMATS):
                for column, style in _styles_of_numbers(row):
                    found[column] = by_style[style] if found.get(column) in (None, by_style[style]) else []
        return {column: stencils for column, stencils in found.items() if stencils}
    return {}


def _styles_of_numbers(row: ElementTree.Element) -> Iterator[tuple[int, int]]:
    column = 0
    for cell in row:
        letters = cell.get("r", "").rstrip("0123456789")[::-1]
        column = sum((ascii_uppercase.find(each) + 1) * 26**power for power, each in enumerate(letters)) or column + 1
        if cell.get("t", "n") == "n" and cell.findtext("{*}v"):
            yield column - 1, int(cell.get("s", 0))
    row.clear()


def _write(sheet: CalamineSheet, stencils: dict[int, list[str]]) -> None:
    # calamine gives a date for a timestamp at midnight.
    timed = {at for row in sheet.iter_rows() for at, cell in enumerate(row) if type(cell) is dt.datetime}
    first = sheet.start[1] if sheet.start else 0
    coded = [column - first for column in stencils]
    writer = csv.writer(sys.stdout)
    for row in sheet.iter_rows(preserve_errors=True):
        cells = [_TEXT_OF.get(type(cell), str)(cell) for cell in row]
        for at in timed:
            cells[at] += " 00:00:00" * (type(row[at]) is dt.date)
        for at in coded:
            cells[at] = _as_shown(cells[at], stencils[at + first]) if type(row[at]) in (int, float) else cells[at]
        writer.writerow(cells if cells != [""] else ())


def _holds_data(sheet: CalamineSheet) -> bool:
    return bool(sheet.height) and any(cell != "" for row in sheet.iter_rows(preserve_errors=True) for cell in row)


def _unzipped_size(content: io.BytesIO) -> int:
    with suppress(zipfile.BadZipFile):
        return sum(each.file_size for each in zipfile.ZipFile(content).infolist())
    return 0


def _is_encrypted(content: io.BytesIO) -> bool:
    """Of one that calamine can't open. Where it has to find out the format, it doesn't say why."""
    with suppress(zipfile.BadZipFile, KeyError):
        return b"encryption-data" in zipfile.ZipFile(content).read("META-INF/manifest.xml")
    return content.getvalue().startswith(_COMPOUND_FILE)


def _answer(content: io.BytesIO, wanted: str | None, most_bytes: int) -> tuple[dict[str, Any], CalamineSheet | None]:
    """With no sheet named, `sheets` are those that hold data, and the only one of them is read."""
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
        content = io.BytesIO(sys.stdin.buffer.read())
        answer, sheet = _answer(content, wanted, most_bytes)
    except MemoryError:
        answer, sheet = {"problem": "size"}, None
    except CalamineError as error:
        problem = "size" if "limit" in str(error) else "password" if _is_encrypted(content) else "damage"
        answer, sheet = {"problem": problem}, None
    print(json.dumps(answer), flush=True)
    if sheet is not None and sheet.height:
        _write(sheet, _stencils_by_column(content, sheet.name))


if __name__ == "__main__":
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as sys.stdout:
        main(*json.loads(sys.argv[1]))
