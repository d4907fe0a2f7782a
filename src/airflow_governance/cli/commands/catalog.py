"""The commands for finding and publishing datasets, and for retention."""

from argparse import Namespace
from dataclasses import asdict

from airflow_governance.catalog.browsing.search import Search
from airflow_governance.cli.commands.inputs import source_of, workspace_of
from airflow_governance.cli.output import Output
from airflow_governance.jobs.browsing import search as searching
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_EXPORTED_ROWS
from airflow_governance.model.paging import Window
from airflow_governance.model.sources import parse_source
from airflow_governance.reports.terminal import counted, plain, table

_SHOWN = 100


def search(arguments: Namespace, output: Output) -> None:
    viewer, wanted = Viewer.unrestricted(workspace_of(arguments, output)), Search(" ".join(arguments.query))
    if arguments.limit is not None and not 1 <= arguments.limit <= MAX_EXPORTED_ROWS:
        raise UsageError(f"The limit has to be from 1 to {MAX_EXPORTED_ROWS:,}.")
    limit = arguments.limit or (None if arguments.csv or arguments.json else _SHOWN)
    found = searching.search(viewer, wanted, Window(limit)) if limit else searching.search_all(viewer, wanted)
    page = found.page
    if arguments.json:
        output.answer([asdict(hit) for hit in page.items])
    elif arguments.csv:
        output.write(searching.as_csv(found))
    else:
        headers, rows = searching.as_table(found)
        more = f" These are the first {len(page.items):,}." * (page.next_offset is not None)
        total = f"Found {'' if page.total_is_exact else 'over '}{counted(page.total, found.kind)}.{more}"
        output.show([*([table([*map(str.capitalize, headers)], rows)] if page.items else ()), plain(total, "bold")])


def publish(arguments: Namespace, output: Output) -> None:
    from airflow_governance.jobs.review import publish_sources

    sources = [source_of(each, arguments) for each in arguments.source]
    changed = len(publish_sources(workspace_of(arguments, output), sources, arguments.reason, undo=arguments.undo))
    output.show([plain(f"{'Staged' if arguments.undo else 'Published'} {counted(changed, 'dataset')}.")])
    output.answer({"unpublished" if arguments.undo else "published": changed})


def retention(arguments: Namespace, output: Output) -> None:
    from airflow_governance.jobs.retention.enforcing import enforce
    from airflow_governance.reports.retention_text import retention_table

    result = enforce(workspace_of(arguments, output), [*map(parse_source, arguments.delete)], arguments.history_days)
    output.show(retention_table(result.datasets, result.pruned))
    output.answer(result.to_json())
