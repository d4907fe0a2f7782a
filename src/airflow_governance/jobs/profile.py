"""Profile a dataset: what it holds, its statistics and its quality."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.survey import SAMPLE_SIZE
from airflow_governance.jobs.inspecting.examining import examine, judge_columns
from airflow_governance.jobs.inspecting.reporting import report_of
from airflow_governance.jobs.inspecting.scanning import names_of
from airflow_governance.jobs.inspecting.withholding import erase_for_policy, guarded_columns
from airflow_governance.jobs.opening import dataset_id_of, opened, refuse_for_spark
from airflow_governance.jobs.tag import decision_reason
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.gates import ColumnState, Drift, Gates
from airflow_governance.model.names import fold
from airflow_governance.model.quality import Flaw, flaws_named
from airflow_governance.model.results import ColumnReport, ProfileResult
from airflow_governance.model.sources import Source
from airflow_governance.model.statistics import ValueType

if TYPE_CHECKING:
    from airflow_governance.quality.workbench import Workbench


_LEAST_SAMPLE = 100
_OF_TAGS = ("data_class", "sensitive", "classifications", "status", "confidence", "reason")
_NO_GATES = Gates()


@quotes_no_data
def profile(
    workspace: Workspace,
    source: Source | Dataset,
    sample_size: int | str | None = None,
    *,
    sample_rows: int | str | None = None,
    ignore: Mapping[str, str | Iterable[str]] | None = None,
    gates: Gates = _NO_GATES,
    workbench: "Workbench | None" = None,
) -> ProfileResult:
    """The profile is stored whether or not it passes the gates, and its `failures` say which it doesn't.

    :param sample_size: How many values of each column are classified, or "all".
    :param sample_rows: How many rows are measured and checked. The default is all.
    :param ignore: By column, the kinds of finding that don't count. `*` stands for all of either.
    :param workbench: Where the rows of files are measured. The default keeps them all in memory.
    """
    # DuckDB takes a while to load, and other jobs have no need of it.
    from airflow_governance.jobs.inspecting.measuring import measure_columns

    size, most_rows = _sample(sample_size) or SAMPLE_SIZE, _sample(sample_rows)
    if not isinstance(ignore, Mapping | None):
        raise UsageError('`ignore` has the kinds of finding by column, as in {"amount": ["outliers"]}.')
    given = [(name, flaws_named([each] if isinstance(each, str) else each)) for name, each in (ignore or {}).items()]
    refuse_for_spark(workspace, source)
    with opened(workspace, source) as dataset:
        examined = examine(workspace, dataset, size, may_retire=True)
        scanned = examined.scan
        sampled = most_rows if most_rows and most_rows < scanned.survey.rows else None
        ignored = _ignoring(workspace, dataset, given)
        measured, rules = measure_columns(workspace, dataset, examined, ignored, sampled, workbench)
        guarded = guarded_columns(workspace, dataset, scanned)
    with workspace.writing() as session:
        # A tag can have arrived while the rows were measured.
        _, judged = judge_columns(session, workspace.policy.vocabulary, scanned)
        columns = []
        for column, (statistics, quality) in zip(judged, measured, strict=True):
            column = replace(column, statistics=statistics, quality=quality)
            labels = [tag.label for tag in (*column.tags, column.explained_as) if tag]
            is_withheld = column.sensitive or column.name in guarded or any(map(workspace.policy.guards, labels))
            columns.append(column.without_values() if is_withheld else column)
        report = replace(examined.result.dataset, columns=tuple(columns), sampled_rows=sampled, rules=rules)
        session.profiles.add(scanned.dataset_id, report, workspace.policy.version)
        declared = {column.name: column.type for column in scanned.description.columns}
        state = {column.name: _state(column, declared[column.name], scanned.survey.rows) for column in columns}
        drift = session.profiles.compare(scanned.dataset_id, state)
    inputs = tuple(report if each is examined.result.dataset else each for each in examined.result.inputs)
    broken = (f"The attached rule {each.name} could not run. {each.problem}" for each in rules if each.problem)
    failures = (*broken, *gates.failures(report.score, drift))
    return replace(examined.result, dataset=report, inputs=inputs, drift=drift, failures=failures)


@quotes_no_data
def latest_profile(workspace: Workspace, source: Source) -> dict[str, Any] | None:
    return stored_profile(workspace, dataset_id_of(workspace, source))


def stored_profile(workspace: Workspace, dataset_id: int) -> dict[str, Any] | None:
    erase_for_policy(workspace)
    with workspace.catalog.reading() as session:
        latest = session.profiles.latest(dataset_id)
        current = {each.name: each for each in report_of(session, workspace.policy.vocabulary, dataset_id).columns}
    # Tags come and go between profiles.
    for column in latest["columns"] if latest else ():
        if (now := current.get(column["name"])) and now.sensitive != column["sensitive"]:
            column.update({key: now.to_json()[key] for key in _OF_TAGS})
    return latest


@quotes_no_data
def accept(workspace: Workspace, source: Source, reason: str | None = None) -> Drift:
    """Make the columns that the latest profile saw the ones that later profiles are compared with."""
    dataset_id = dataset_id_of(workspace, source)
    with workspace.writing() as session:
        drift = session.profiles.accept(dataset_id, decision_reason("accepted", workspace, reason))
        if drift is None:
            raise UsageError(f"{session.datasets.get(dataset_id).name} has no profile to accept. Profile it first.")
    return drift


def _sample(size: int | str | None) -> int | None:
    if size is None or size == "all":
        return None if size is None else sys.maxsize
    if not str(size).isdecimal() or int(size) < _LEAST_SAMPLE:
        raise UsageError(f'A sample has to be "all" or a whole number of at least {_LEAST_SAMPLE}, and not {size!r}.')
    return int(size)


def _ignoring(
    workspace: Workspace, dataset: Dataset, given: Sequence[tuple[str, frozenset[Flaw]]]
) -> Callable[[str], frozenset[Flaw]]:
    entries = [*given, *workspace.policy.ignored_in(names_of(dataset))]
    return lambda column: frozenset(
        flaw for name, flaws in entries if fold(name) in ("*", fold(column)) for flaw in flaws
    )


def _state(column: ColumnReport, declared_type: str, rows: int) -> ColumnState:
    """A text file and a query declare no types, so their values have to tell."""
    inferred = column.statistics.inferred_type if column.statistics else ValueType.EMPTY
    shown = None if inferred is ValueType.EMPTY else inferred.family
    classifications = sorted({tag.label.classification for tag in column.tags}) if column.sensitive else []
    # With no rows, a column is neither full nor empty.
    fullness = 1 - (column.nulls or 0) / rows if rows else 0.5
    return ColumnState(shown if declared_type in ("", "text", "null") else declared_type, classifications, fullness)
