"""Copy a schema from one snapshot, masked, and publish all of its tables together."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.schemas.copy import SchemaCopy, refuse_other_kinds
from airflow_governance.datasets.databases.schemas.members import Members
from airflow_governance.datasets.databases.schemas.source import SourceSchema
from airflow_governance.jobs.delivery import Delivery
from airflow_governance.jobs.discover import Selection
from airflow_governance.jobs.examining import examine
from airflow_governance.jobs.opening import without_identifiers
from airflow_governance.jobs.outcomes import outcome_of
from airflow_governance.jobs.protection import protect
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.targets import refuse_the_source
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.lineage import now
from airflow_governance.model.schema_copies import Remark, Schema, SchemaMaskResult


@quotes_no_data
def mask_schema(
    workspace: Workspace,
    source: Schema,
    target: Schema,
    selection: Selection = Selection(),  # noqa: B008
    *,
    audience: str | None = None,
    fail_on_strays: bool = False,
    dry_run: bool = False,
    show_plan: Callable[[SchemaMaskResult], None] = lambda planned: None,
) -> SchemaMaskResult:
    workspace.policy.audience(audience)
    with _reflecting(workspace, source) as reflection:
        original, left_out = _open_source(reflection, source, selection)
        copy = _open_copy(workspace, original, target)
        deliveries = _prepare(workspace, original, copy, audience, fail_on_strays)
        copy.settle({name: outcome_of(each, copy.tables[name]) for name, each in deliveries.items()}, _is_identifier)
        planned = SchemaMaskResult(
            str(reflection.database.dataset_name(original.name, "")),
            str(copy.database.dataset_name(copy.name, "")),
            tuple(each.planned for each in deliveries.values()),
            tuple(name for name, table in copy.tables.items() if table.is_new),
            tuple(copy.changed),
            (*left_out, *copy.not_copied),
        )
        show_plan(planned)
        _check(deliveries)
        if dry_run:
            return replace(planned, tables=tuple(each.preview() for each in deliveries.values()))
        with ExitStack() as stack:
            for delivery in deliveries.values():
                delivery.announce()
            copy.publish({name: stack.enter_context(each.rows()) for name, each in deliveries.items()})
    return replace(planned, tables=tuple(each.record() for each in deliveries.values()))


@contextmanager
def _reflecting(workspace: Workspace, schema: Schema) -> Iterator[Reflection]:
    refuse_other_kinds(database := workspace.databases(schema.conn_id))
    with reflecting(workspace, database) as reflection:
        yield reflection


def _open_source(reflection: Reflection, source: Schema, selection: Selection) -> tuple[SourceSchema, list[Remark]]:
    database, name = reflection.database, reflection.schemas([source.name or reflection.default_schema])[0]
    everything = [database.dataset_name(name, table) for table in reflection.kinds(name)]
    # A misspelt pattern would leave a table stale.
    if unmatched := selection.unmatched(everything):
        raise UsageError(" ".join(unmatched))

    def admits(place: Place) -> bool:
        return selection.admits(database.dataset_name(*place))

    def excludes(place: Place) -> bool:
        return not Selection(exclude=selection.exclude).admits(database.dataset_name(*place))

    members = Members(reflection, name, admits, excludes)
    if not members.chosen:
        raise UsageError(f"There is no table to copy in {name!r} of {source.conn_id!r}.")
    members.hold_still()
    return SourceSchema(reflection, name, members.chosen), [*members.left_out()]


def _open_copy(workspace: Workspace, original: SourceSchema, target: Schema) -> SchemaCopy:
    with _reflecting(workspace, target) as reflection:
        is_of_postgres = reflection.database.dialect == original.reflection.database.dialect == "postgres"
        name = target.name or (original.name if is_of_postgres else reflection.default_schema)
        copy = SchemaCopy(original, reflection, name)
    for table, dataset in original.datasets.items():
        refuse_the_source(workspace, copy.tables[table], dataset)
    if copy.hazards:
        raise UsageError("\n".join(copy.hazards))
    return copy


def _prepare(
    workspace: Workspace, original: SourceSchema, copy: SchemaCopy, audience: str | None, fail_on_strays: bool
) -> dict[str, Delivery]:
    started_at, deliveries, refusals = now(), {}, []
    # What is found in one table bears on the keys that another shares with it.
    examined = {name: examine(workspace, dataset) for name, dataset in original.datasets.items()}
    protected = partial(protect, workspace, audience=audience, fail_on_strays=fail_on_strays)
    for name, dataset in original.datasets.items():
        table = copy.tables[name]
        try:
            deliveries[name] = Delivery(protected(dataset, target=table, examined=examined[name]), table, started_at)
        except UsageError as refusal:
            refusals.append(f"{name}: {refusal}")
    if refusals:
        raise UsageError("\n".join(refusals))
    return deliveries


def _check(deliveries: Mapping[str, Delivery]) -> None:
    refusals = []
    for delivery in deliveries.values():
        try:
            delivery.check()
        except UsageError as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise UsageError("\n".join(refusals))


def _is_identifier(text: str) -> bool:
    return without_identifiers(text) != text
