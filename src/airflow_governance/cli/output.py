"""Tables for people, JSON for programs, and a progress bar on a terminal."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, TYPE_CHECKING, Any

from rich.console import Console

from airflow_governance.reports.terminal import Report, plain

if TYPE_CHECKING:
    import pyarrow as pa

_WIDTH_IN_A_PIPE = 200


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as `head` may stop early. The work goes on, so that the exit status is still true."""
        self.quiet = True


class Output:
    def __init__(self, stream: IO[str], as_json: bool) -> None:
        self._stream, self._as_json = stream, as_json
        self._console = _Console(file=stream, width=None if stream.isatty() else _WIDTH_IN_A_PIPE)
        self._has_answered = False
        self._errors = Console(file=sys.stderr)

    def show(self, report: Report | Iterable[Any]) -> None:
        if not self._as_json:
            for part in report:
                self._console.print(part, soft_wrap=not hasattr(part, "columns"))

    def write(self, text: str) -> None:
        """As it is, for another program."""
        with suppress(BrokenPipeError):
            self._stream.write(text)

    def answer(self, result: object) -> None:
        """Only the first counts, so that an error after it doesn't make the output two documents."""
        if self._as_json and not self._has_answered:
            self._has_answered = True
            with suppress(BrokenPipeError):
                print(json.dumps(result, indent=2), file=self._stream)

    def note(self, message: str, style: str = "") -> None:
        for line in message.split("\n"):
            self._errors.print(plain(line, style), soft_wrap=True)

    def error(self, message: str) -> None:
        self.answer({"error": message})
        self.note(f"error: {message}", "red")

    def progress(self, batches: Iterable[pa.RecordBatch], doing: str, rows: int | None) -> Iterator[pa.RecordBatch]:
        if not self._errors.is_terminal:
            yield from batches
            return
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            "{task.completed:,.0f} rows",
            TimeElapsedColumn(),
        )
        with Progress(*columns, console=self._errors, transient=True) as bar:
            task = bar.add_task(plain(doing).plain, total=rows)
            for batch in batches:
                yield batch
                bar.advance(task, batch.num_rows)
