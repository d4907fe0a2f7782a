"""The copy of a schema, for a terminal and for a task's log."""

from collections.abc import Sequence

from rich.text import Text

from airflow_governance.model.schema_copies import Remark, SchemaMaskResult
from airflow_governance.reports import terminal
from airflow_governance.reports.terminal import Report, counted, plain


def schema_plan(result: SchemaMaskResult) -> Report:
    for table in result.tables:
        yield from terminal.plan(table)
        yield Text()
    if result.created:
        yield plain(f"New in the target: {', '.join(result.created)}")
    yield from _remarks("Unlike the source", result.changed)
    yield from _remarks("Not copied", result.not_copied)


def schema_outcome(result: SchemaMaskResult) -> Report:
    for table in result.tables:
        if result.is_written:
            yield from terminal.outcome(table)
        elif table.preview:
            yield plain(table.target_uri, "bold")
            # Its last line says that this was a dry run, which is said once for all.
            yield from list(terminal.outcome(table))[:-1]
    published = f"Published {counted(len(result.tables), 'table')} in {result.target}."
    yield plain(published if result.is_written else "This was a dry run. Nothing was written.", "bold")


def _remarks(heading: str, remarks: Sequence[Remark]) -> Report:
    if remarks:
        yield terminal.table([heading, "Name", "Why"], [(each.kind, each.name, each.reason) for each in remarks])
        yield Text()
