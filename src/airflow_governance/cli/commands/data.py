"""The commands that work on data."""

import os
from argparse import Namespace
from dataclasses import replace
from itertools import chain

from airflow_governance.cli.commands.inputs import source_of, with_file_options, workspace_of
from airflow_governance.cli.output import Output
from airflow_governance.hooks.settings import scratch_folder
from airflow_governance.hooks.spark import on_spark
from airflow_governance.jobs import decrypt as decrypting
from airflow_governance.jobs import discover as discovering
from airflow_governance.jobs import lineage as tracing
from airflow_governance.jobs import mask as masking
from airflow_governance.jobs import profile as profiling
from airflow_governance.jobs import tag as tagging
from airflow_governance.jobs.recording.events import ingest
from airflow_governance.jobs.report_files import ReportFile
from airflow_governance.lineage.event_files import read_json_items
from airflow_governance.model.errors import FailedCheckError, UsageError
from airflow_governance.model.gates import Drift, Gates
from airflow_governance.model.sources import File, Source, parse_source
from airflow_governance.model.tags import Tag
from airflow_governance.reports import terminal
from airflow_governance.reports.profile_text import drift_lines, profile_tables


def discover(arguments: Namespace, output: Output) -> None:
    workspace, text = workspace_of(arguments, output), arguments.source
    selection = discovering.Selection(arguments.include, arguments.exclude)
    if "/" in text or "*" in text or os.path.exists(text):
        if arguments.schema:
            raise UsageError("A folder has no schemas. Use --include to choose among its files.")
        result = discovering.discover_folder(workspace, with_file_options(File(text), arguments), selection)
    else:
        conn_id, _, schema = text.partition(":")
        schemas = [name for name in (schema, *arguments.schema) if name]
        result = discovering.discover_database(workspace, conn_id, schemas or None, selection)
    output.show(terminal.discovery(result))
    output.answer(result.to_json())


def profile(arguments: Namespace, output: Output) -> None:
    from airflow_governance.quality.workbench import Workbench

    workspace, sources = workspace_of(arguments, output), [source_of(text, arguments) for text in arguments.source]
    report = arguments.report and ReportFile(workspace, File(arguments.report), sources)
    gates = Gates(arguments.min_score, arguments.fail_on_schema_drift, arguments.fail_on_new_sensitive)
    ignore: dict[str, list[str]] = {}
    for column, _, kind in (each.rpartition(":") for each in arguments.ignore):
        ignore.setdefault(column or "*", []).append(kind)
    options = {"sample_rows": arguments.sample_rows, "ignore": ignore, "gates": gates}
    results = []
    with Workbench(scratch_folder()) as workbench, on_spark(workspace, arguments.spark) as workspace:
        for source in sources:
            results.append(profiling.profile(workspace, source, arguments.sample_size, workbench=workbench, **options))
            output.show(chain([""] if len(results) > 1 else [], profile_tables(results[-1])))
    if report:
        output.show([terminal.plain(f"The report is in {report.write(results)}.")])
    output.answer([result.to_json() for result in results])
    failures = [f"{result.dataset.name}: {failure}" for result in results for failure in result.failures]
    if failures:
        raise FailedCheckError(" ".join(failures))


def accept(arguments: Namespace, output: Output) -> None:
    drift = profiling.accept(workspace_of(arguments, output), source_of(arguments.source, arguments), arguments.reason)
    output.show([*drift_lines(drift), terminal.plain("Accepted." if drift != Drift() else "Nothing has changed.")])
    output.answer(drift.to_json())


def tag(arguments: Namespace, output: Output) -> None:
    if not all("=" in pair for pair in arguments.attribute):
        raise UsageError("Write an attribute as KEY=VALUE.")
    tags = tagging.tag(
        workspace_of(arguments, output),
        source_of(arguments.source, arguments),
        arguments.column,
        arguments.classification,
        reason=arguments.reason,
        attributes=dict(pair.split("=", 1) for pair in arguments.attribute),
        propagate=not arguments.no_propagate,
    )
    _show_tags(arguments.column, tags, output)


def untag(arguments: Namespace, output: Output) -> None:
    workspace, source = workspace_of(arguments, output), source_of(arguments.source, arguments)
    tags = tagging.untag(workspace, source, arguments.column, arguments.classification, reason=arguments.reason)
    _show_tags(arguments.column, tags, output)


def mask(arguments: Namespace, output: Output) -> None:
    with on_spark(workspace_of(arguments, output), arguments.spark) as workspace:
        result = masking.mask(
            workspace,
            source_of(arguments.source, arguments),
            _target(arguments),
            audience=arguments.audience,
            append=arguments.append,
            fail_on_strays=arguments.fail_on_strays,
            dry_run=arguments.dry_run,
            show_plan=lambda planned: output.show([*terminal.plan(planned), ""]),
        )
    is_repeat = result.was_appended_before
    output.show([terminal.plain("These rows were appended before.", "bold")] if is_repeat else terminal.outcome(result))
    output.answer(result.to_json())


def decrypt(arguments: Namespace, output: Output) -> None:
    ends = source_of(arguments.source, arguments), parse_source(arguments.target)
    options = {"columns": arguments.column, "audience": arguments.audience, "reason": arguments.reason}
    result = decrypting.decrypt(workspace_of(arguments, output), *ends, **options)
    output.show([terminal.plain(result, "bold")])
    output.answer(result.to_json())


def explain(arguments: Namespace, output: Output) -> None:
    result = tracing.explain(workspace_of(arguments, output), source_of(arguments.source, arguments), arguments.column)
    output.show(terminal.explanation(result))
    output.answer(result.to_json())


def lineage(arguments: Namespace, output: Output) -> None:
    workspace = workspace_of(arguments, output)
    if (arguments.source == "ingest") != bool(arguments.file):
        raise UsageError("Write `governance lineage SOURCE` or `governance lineage ingest FILE...`.")
    if arguments.file:
        ingested = ingest(
            workspace, (item for path in arguments.file for item in read_json_items(path)), arguments.conn_id
        )
        events, datasets = (
            terminal.counted(ingested.events, "event"),
            terminal.counted(len(ingested.datasets), "dataset"),
        )
        output.show(
            [terminal.plain(f"Read {events}, {ingested.repeated} of them known already, with writes to {datasets}.")]
        )
        output.answer(ingested.to_json())
        return
    result = tracing.lineage(workspace, source_of(arguments.source, arguments))
    output.show(terminal.lineage(result))
    output.answer(result.to_json())


def block(arguments: Namespace, output: Output) -> None:
    labels = tracing.block(
        workspace_of(arguments, output), *_edge(arguments), arguments.classification, arguments.reason
    )
    names = [str(label) or "all tags" for label in labels]
    output.show([terminal.plain(f"Blocked from {arguments.column} to {arguments.target_column}: {', '.join(names)}.")])
    output.answer({"blocked": names})


def unblock(arguments: Namespace, output: Output) -> None:
    tracing.unblock(workspace_of(arguments, output), *_edge(arguments), arguments.reason)
    output.show([terminal.plain(f"Tags pass from {arguments.column} to {arguments.target_column} again.")])
    output.answer({"blocked": []})


def _target(arguments: Namespace) -> Source:
    target = parse_source(arguments.target)
    if isinstance(target, File):
        return replace(target, compression=arguments.compression, partition_by=arguments.partition_by)
    if arguments.compression or arguments.partition_by:
        raise UsageError("--compression and --partition-by are for files, and the target is a table.")
    return target


def _edge(arguments: Namespace) -> tuple[tuple[Source, str], tuple[Source, str]]:
    return (source_of(arguments.source, arguments), arguments.column), (
        parse_source(arguments.target),
        arguments.target_column,
    )


def _show_tags(column: str, tags: list[Tag], output: Output) -> None:
    output.show(terminal.column_tags(column, tags))
    output.answer({"column": column, "tags": [each.to_json() for each in tags]})
