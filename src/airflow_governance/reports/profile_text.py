"""A profile for a terminal and for a task's log. It shows counts, and no statistics of values."""

from rich.text import Text

from airflow_governance.model.errors import listed
from airflow_governance.model.gates import Drift
from airflow_governance.model.quality import as_percent
from airflow_governance.model.results import ColumnReport, ProfileResult
from airflow_governance.reports.terminal import Report, blind_spots, counted, labels, notes_on, plain, table


def profile_tables(result: ProfileResult) -> Report:
    dataset = result.dataset
    sensitive = sum(column.sensitive for column in dataset.columns)
    size = f"{counted(dataset.rows, 'row')}, {counted(len(dataset.columns), 'column')}, {sensitive} sensitive"
    score = "" if dataset.score is None else f", quality {as_percent(dataset.score)}"
    sample = f" in a sample of {counted(dataset.sampled_rows, 'row')}" if dataset.sampled_rows else ""
    yield plain(f"{dataset.name}: {size}{score}{sample}", "bold")
    headers = ["Column", "Type", "Empty", "Distinct", "Quality", "Holds", "Why"]
    yield table(headers, map(_row, dataset.columns), [not each.sensitive for each in dataset.columns])
    if findings := dataset.findings:
        rows = [
            (each.column, each.name, f"{each.value:,}", each.description + (" (ignored)" if each.ignored else ""))
            for each in findings
        ]
        yield Text()
        yield table(["Column", "Finding", "Cells", "What"], rows, [each.ignored for each in findings])
    if dataset.rules:
        yield Text()
        yield table(["Rule", "Says", "Outcome"], [(each.name, each.outline, each.summary) for each in dataset.rules])
    yield from drift_lines(result.drift)
    yield from notes_on(dataset)
    yield from blind_spots(result)


def drift_lines(drift: Drift) -> Report:
    if drift.is_first:
        yield plain("This is its first profile. Later ones are compared with it.", "dim")
    if drift.schema_changes:
        yield plain(f"Schema changes: {listed(drift.schema_changes)}", "yellow")
    if drift.newly_sensitive:
        yield plain(f"Newly sensitive: {listed(drift.newly_sensitive)}", "yellow")


def _row(column: ColumnReport) -> tuple[object, ...]:
    statistics, score = column.statistics, column.quality.score if column.quality else None
    return (
        column.name,
        statistics.inferred_type if statistics else column.type,
        f"{column.nulls:,}",
        statistics and f"{statistics.distinct:,}",
        None if score is None else as_percent(score),
        labels(column.tags or [column.explained_as]),
        column.main_tag and column.main_tag.why,
    )
