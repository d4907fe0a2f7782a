"""Excel and OpenDocument workbooks. A sheet is read as the CSV file that holds the same cells."""

import json
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from airflow_governance.datasets.dataset import BATCH_BYTES, Batches
from airflow_governance.datasets.files.csv import DelimitedReader
from airflow_governance.datasets.files.csv_layout import FirstRowJudge, Layout, find_layout
from airflow_governance.datasets.files.notes import Notes
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import Malformed
from airflow_governance.model.errors import GovernanceError, UsageError, did_you_mean, listed
from airflow_governance.model.findings import FirstRow
from airflow_governance.model.limits import MAX_WORKBOOK_BYTES
from airflow_governance.model.sources import File

_PROGRAM = Path(__file__).with_name("workbook_process.py")
_PROBLEMS = {
    "size": f"it takes more than the limit of {MAX_WORKBOOK_BYTES >> 30} GiB, unzipped or in memory. A sheet counts as "
    "far as its last cell, so delete any stray ones, or save it as CSV.",
    "password": "it is protected by a password, or else is damaged. Save a copy without one.",
    "damage": "it is not a workbook, or is damaged or cut short. If it is a web page, save it as a workbook. If it is "
    "delimited text under a workbook's name, "
    'pass File(format="csv") or --format csv.',
}


def sheets_with_data(place: Place) -> list[str]:
    with place.errors("read"), _converting(place, None) as (sheets, _):
        return sheets


class WorkbookReader(DelimitedReader):
    def __init__(self, file: File, judge: FirstRowJudge, notes: Notes) -> None:
        super().__init__(file, judge, notes)
        self._filled: dict[str, list[str]] = {}

    def sheets_of(self, place: Place) -> list[str]:
        """The one that is named, or else those with data."""
        if self._file.sheet:
            return [self._file.sheet]
        if place.path not in self._filled:
            self._filled[place.path] = sheets_with_data(place)
        return self._filled[place.path]

    def __call__(self, place: Place) -> Batches:
        try:
            yield from super().__call__(place)
        except Malformed as error:
            raise GovernanceError(f"{place}, row {self._row_at(place, error.offset)}: {error.problem}") from None

    def _find_layout(self, head: bytes) -> Layout | None:
        return find_layout(head, ",", replace(self._file, delimiter=","), self._judge)

    def _chunks(self, place: Place) -> Iterator[bytes]:
        wanted = self._file.sheet
        with _converting(place, wanted) as (sheets, text):
            if wanted is None:
                self._filled[place.path] = sheets
            if wanted is None and len(sheets) > 1:
                raise UsageError(
                    f"{place} has data on the sheets {self._listed(sheets)}. "
                    "Name one with File(sheet=...) or --sheet, or after a / at the end of the path."
                )
            if wanted is not None and wanted not in sheets:
                hint = did_you_mean(wanted, filter(self._is_harmless, sheets)) or f" It has {self._listed(sheets)}."
                raise UsageError(f"{place} has no sheet {wanted!r}.{hint}")
            yield text.read(BATCH_BYTES)
            while chunk := text.read(BATCH_BYTES // 8):
                yield chunk
            # A process that is stopped halfway leaves text that ends as if the sheet did.
            text.close()

    def _listed(self, sheets: list[str]) -> str:
        return listed(tuple(repr(each) if self._is_harmless(each) else "(name withheld)" for each in sheets))

    def _is_harmless(self, sheet: str) -> bool:
        """A workbook can have a sheet for each person."""
        verdict, is_a_word = self._judge([sheet], []), sheet.isalpha() and sheet.istitle()
        return verdict is FirstRow.NAMES or (verdict is FirstRow.PROBABLY_NAMES and is_a_word)

    def _row_at(self, place: Place, offset: int) -> int:
        before = bytearray()
        with closing(self._chunks(place)) as chunks:  # type: ignore[type-var]
            while len(before) < offset:
                before += next(chunks)
        return 1 + sum(unquoted.count(b"\n") for unquoted in before[:offset].split(b'"')[::2])


@contextmanager
def _converting(place: Place, sheet: str | None) -> Iterator[tuple[list[str], IO[bytes]]]:
    """The names of sheets, and the text of one. Whoever has read all of the text closes it, to have it vouched for."""
    command = [sys.executable, "-P", str(_PROGRAM), json.dumps([sheet, MAX_WORKBOOK_BYTES])]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        assert process.stdin
        assert process.stdout
        try:
            with suppress(BrokenPipeError), process.stdin, place.open() as file:
                shutil.copyfileobj(file, process.stdin)
            answer = json.loads(process.stdout.readline() or "{}")
            if "sheets" in answer:
                yield answer["sheets"], process.stdout
                if not process.stdout.closed or process.wait() == 0:
                    return
            is_out_of_memory = process.wait() in (-signal.SIGABRT, -signal.SIGKILL)
            problem = answer.get("problem", "size" if is_out_of_memory else "damage")
            raise GovernanceError(f"Cannot read {place}: {_PROBLEMS[problem]}")
        finally:
            process.kill()
