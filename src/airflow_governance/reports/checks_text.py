"""A run of checks, for a terminal and for a task's log."""

import textwrap
from collections import defaultdict

from rich.text import Text

from airflow_governance.model.checks import CheckedDataset, CheckRun
from airflow_governance.model.errors import listed
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.reports.terminal import Report, counted, notes_on, plain, table

_MOST_COLUMNS_ACROSS = 8
_LONGEST_SQL = 400


def check_tables(run: CheckRun) -> Report:
    for dataset in run.datasets:
        report = dataset.report
        yield plain(dataset.name + (f": {counted(report.rows, 'row')} of {report.name}" if report else ""), "bold")
        rows = [(status(each), each.name, each.column, each.description, measured(each)) for each in dataset.checks]
        passed = [each.status is Outcome.PASSED for each in dataset.checks]
        yield table(["Status", "Check", "Column", "Expected", "Measured"], rows, passed)
        yield from notes_on(report)
        yield from _details(dataset)
        yield Text()
    if run.listed:
        yield table(["Not checked", "Dataset", "Column", "Why"], [list(vars(each).values()) for each in run.listed])
        yield Text()
    yield plain(run.verdict, "bold")


def status(check: CheckResult) -> str:
    return f"failed ({check.severity})" if check.status is Outcome.FAILED and check.is_mild else check.status


def measured(check: CheckResult) -> str:
    value = check.value
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:,.12g}"


def failed_rows(dataset: CheckedDataset, position: int) -> Report:
    if rows := dataset.samples.get(position):
        columns = list(rows[0])
        if len(columns) <= _MOST_COLUMNS_ACROSS:
            yield table(columns, [list(row.values()) for row in rows])
        else:
            headers = ["Column", *(f"Row {number}" for number in range(1, len(rows) + 1))]
            yield table(headers, [(name, *(row[name] for row in rows)) for name in columns])


def _details(dataset: CheckedDataset) -> Report:
    # A source that can't be read is the problem of every check.
    by_problem = defaultdict[str | None, list[str]](list)
    for check in (each for each in dataset.checks if each.status is Outcome.ERROR):
        by_problem[check.problem].append(check.name)
    for problem, names in by_problem.items():
        yield Text()
        yield plain(f"{listed(tuple(names))}: {problem}", "red")
    for position, check in enumerate(dataset.checks):
        if check.status is Outcome.FAILED and (check.problem or check.sql or position in dataset.samples):
            yield Text()
            yield plain(f"{check.name}: {check.problem or status(check)}", "yellow" if check.is_mild else "red")
            if check.sql:
                yield plain(textwrap.shorten(check.sql, _LONGEST_SQL, placeholder=" ..."), "dim")
            yield from failed_rows(dataset, position)
    if dataset.withheld:
        yield plain(f"Failed rows are withheld. {dataset.withheld}", "yellow")
    if dataset.exceptions:
        yield plain(f"Wrote {counted(dataset.exceptions.rows, 'exception')} to {dataset.exceptions.name}.")
