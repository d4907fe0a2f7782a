"""Reports as OpenLineage datasets, with the standard facets."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from openlineage.client.event_v2 import InputDataset, OutputDataset
from openlineage.client.facet_v2 import (
    column_lineage_dataset,
    data_quality_assertions_dataset,
    data_quality_metrics_input_dataset,
    input_statistics_input_dataset,
    lifecycle_state_change_dataset,
    output_statistics_output_dataset,
    schema_dataset,
    symlinks_dataset,
    tags_dataset,
)

from airflow_governance.lineage.event_datasets import OUR_MASK, OUR_TAGS
from airflow_governance.model.checks import CheckRun
from airflow_governance.model.lineage import Edge
from airflow_governance.model.names import DatasetName, is_wildcard, wildcard_covers
from airflow_governance.model.partitions import without_partition_values
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.model.results import ColumnReport, DatasetReport
from airflow_governance.model.tags import masked_by

_STATUSES = {Outcome.PASSED: "pass", Outcome.FAILED: "fail", Outcome.ERROR: "error"}


def input_dataset(report: DatasetReport, checks: Sequence[CheckResult] = ()) -> InputDataset:
    """:param checks: Those of a contract or of data rules."""
    metrics: dict[str, Any] = {}
    if report.rows is not None:
        metrics["dataQualityMetrics"] = _metrics(report)
        metrics["inputStatistics"] = input_statistics_input_dataset.InputStatisticsInputDatasetFacet(report.rows)
    findings = [check for each in report.columns if each.quality for check in each.quality.checks]
    if assertions := [*map(_of_finding, findings), *map(_of_check, checks)]:
        facet = data_quality_assertions_dataset.DataQualityAssertionsDatasetFacet
        metrics["dataQualityAssertions"] = facet(assertions)
    return InputDataset(*_name(report.location), facets=_facets(report), inputFacets=metrics)


def checked_datasets(run: CheckRun) -> tuple[list[InputDataset], list[OutputDataset]]:
    """What a run of checks read, with their outcomes, and the exceptions that it wrote."""
    reports = {report.location: report for each in run.datasets for report in each.tables}
    checks = defaultdict[DatasetName, list[CheckResult]](list)
    for each in run.datasets:
        if each.report:
            reports[each.report.location] = each.report
            checks[each.report.location] += each.checks
    inputs = [input_dataset(report, checks[location]) for location, report in reports.items()]
    return inputs, [output_dataset(each.exceptions, [*reports.values()]) for each in run.datasets if each.exceptions]


def _metrics(report: DatasetReport) -> Any:
    """Counts only, and only those that are of all rows."""
    quality, columns = data_quality_metrics_input_dataset, {}
    for each in report.columns:
        distinct = each.statistics.distinct if each.statistics and not report.sampled_rows else None
        count = None if report.rows is None or each.nulls is None else report.rows - each.nulls
        columns[each.name] = quality.ColumnMetrics(each.nulls, distinct, count=count, quantiles=None)
    return quality.DataQualityMetricsInputDatasetFacet(columns, rowCount=report.rows)


def _of_check(check: CheckResult) -> Any:
    return data_quality_assertions_dataset.Assertion(
        check.name,
        success=check.status is Outcome.PASSED,
        column=check.column,
        severity="warn" if check.is_mild else "error",
        name=check.name,
        description=check.problem,
        expected=check.description,
        actual=None if check.value is None else str(check.value),
        content=check.sql,
        contentType=check.sql and "sql",
        status=_STATUSES[check.status],
    )


def _of_finding(check: CheckResult) -> Any:
    # No single finding fails a task: the score does.
    return data_quality_assertions_dataset.Assertion(
        str(check.name),
        success=check.status is Outcome.PASSED,
        column=check.column,
        severity="warn",
        description=f"No cell is {check.description}",
        expected="0",
        actual=str(check.value),
        params={"ignored": True} if check.ignored else None,
    )


def output_dataset(report: DatasetReport, inputs: Sequence[DatasetReport]) -> OutputDataset:
    facets = _facets(report)
    facets["columnLineage"] = _column_lineage(report, {each.name: each for each in inputs})
    if report.is_replaced:
        change = lifecycle_state_change_dataset
        facets["lifecycleStateChange"] = change.LifecycleStateChangeDatasetFacet(change.LifecycleStateChange.OVERWRITE)
    metrics: dict[str, Any] = {}
    if report.rows is not None:
        metrics["outputStatistics"] = output_statistics_output_dataset.OutputStatisticsOutputDatasetFacet(report.rows)
    return OutputDataset(*_name(report.location), facets=facets, outputFacets=metrics)


def _name(location: DatasetName) -> tuple[str, str]:
    return location.namespace, without_partition_values(location.name)


def _facets(report: DatasetReport) -> dict[str, Any]:
    fields = [
        schema_dataset.SchemaDatasetFacetFields(each.name, each.type or None, each.comment, position)
        for position, each in enumerate(report.columns, 1)
    ]
    tags = [
        tags_dataset.TagsDatasetFacetFields(key, value, OUR_TAGS, column.name)
        for column in report.columns
        for key, value in _tags(column)
    ]
    facets = {"schema": schema_dataset.SchemaDatasetFacet(fields), "tags": tags_dataset.TagsDatasetFacet(tags)}
    if report.name != report.location:
        whole = symlinks_dataset.Identifier(report.name.namespace, report.name.name, "LOCATION")
        facets["symlinks"] = symlinks_dataset.SymlinksDatasetFacet([whole])
    return facets


def _tags(column: ColumnReport) -> Iterable[tuple[str, str]]:
    pairs = [pair for tag in column.tags for pair in (*vars(tag.label).items(), *tag.attributes.items())]
    return dict.fromkeys((key, value) for key, value in [*pairs, ("masked", masked_by(column.tags) or "")] if value)


def _column_lineage(report: DatasetReport, inputs: Mapping[DatasetName, DatasetReport]) -> Any:
    """An edge that is known only from table to table goes out as edges from and to each column."""
    lineage = column_lineage_dataset
    fields = defaultdict(list)
    for edge in report.edges:
        source = inputs.get(edge.source.dataset)
        name = source.location if source else edge.source.dataset
        for column in _columns(edge.column, report):
            for field in _columns(edge.source.column, source):
                fields[column].append(lineage.InputField(*_name(name), field, [_transformation(edge)]))
    return lineage.ColumnLineageDatasetFacet({column: lineage.Fields(sources) for column, sources in fields.items()})


def _columns(column: str, report: DatasetReport | None) -> list[str]:
    if not is_wildcard(column):
        return [column]
    return [each.name for each in report.columns if wildcard_covers(column, each.name)] if report else []


def _transformation(edge: Edge) -> Any:
    is_identity = not (edge.transformed or edge.mask or edge.unresolved)
    description = (
        (edge.mask and OUR_MASK + edge.mask) or (edge.unresolved and f"assumed because {edge.unresolved}") or None
    )
    subtype = "IDENTITY" if is_identity else "TRANSFORMATION"
    return column_lineage_dataset.Transformation("DIRECT", subtype, description, masking=edge.mask is not None)
