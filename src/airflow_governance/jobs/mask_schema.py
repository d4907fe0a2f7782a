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
from airflow_governance.jobs.discover import Selection
from airflow_governance.jobs.inspecting.examining import examine
from airflow_governance.jobs.masking.copied_definitions import effects_of, outcome_of
from airflow_governance.jobs.masking.delivery import Delivery
from airflow_governance.jobs.masking.protection import protect
from airflow_governance.jobs.masking.targets import refuse_the_source
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.lineage import now
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schema_copies import Remark, Schema, SchemaMaskResult
from airflow_governance.protect.fit import refuse_misfits

_OUTDATED = (
    "The target's tables keep their definitions. Where the source's have changed, change them alike, "
    "or have them made anew with `recreate`.\n"
)


@quotes_no_data
def mask_schema(
    workspace: Workspace,
    source: Schema,
    target: Schema,
    selection: Selection = Selection(),  # noqa: B008
    *,
    audience: str | None = None,
    fail_on_strays: bool = False,
    recreate: bool = False,
    dry_run: bool = False,
    show_plan: Callable[[SchemaMaskResult], None] = lambda planned: None,
) -> SchemaMaskResult:
    workspace.policy.audience(audience)
    with _reflecting(workspace, source) as reflection:
        original, left_out = _open_source(reflection, source, selection)
        copy = _open_copy(workspace, original, target, selection, recreate)
        deliveries = _prepare(workspace, original, copy, audience, fail_on_strays)
        copy.settle({name: outcome_of(each.protection, copy.tables[name]) for name, each in deliveries.items()})
        planned = SchemaMaskResult(
            str(reflection.database.dataset_name(original.name, "")),
            str(copy.database.dataset_name(copy.name, "")),
            tuple(each.planned for each in deliveries.values()),
            tuple(name for name, table in copy.tables.items() if table.is_new),
            tuple(copy.changed),
            (*left_out, *copy.not_copied),
        )
        show_plan(planned)
        _check(deliveries, copy, audience)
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


def _open_copy(
    workspace: Workspace, original: SourceSchema, target: Schema, selection: Selection, recreate: bool
) -> SchemaCopy:
    def copied_columns(source: DatasetName, table: DatasetName) -> list[str]:
        with workspace.catalog.reading() as session:
            table_id = session.datasets.find(table)
            run = session.history.latest("masked", table_id) if table_id else {}
        is_ours = run.get("source") == str(source) and selection.admits(source)
        return [step["column"] for step in run["plan"]] if is_ours else []

    with _reflecting(workspace, target) as reflection:
        is_of_postgres = reflection.database.dialect == original.reflection.database.dialect == "postgres"
        name = target.name or (original.name if is_of_postgres else reflection.default_schema)
        copy = SchemaCopy(original, reflection, name, copied_columns, recreate)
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
            protection = protected(dataset, target=table, examined=examined[name])
            if copy.concede(name, effects_of(protection, table)):
                protection = protected(dataset, target=table, examined=examined[name])
            deliveries[name] = Delivery(protection, table, started_at)
        except UsageError as refusal:
            refusals.append(f"{name}: {refusal}")
    if refusals:
        raise UsageError("\n".join(refusals))
    return deliveries


def _check(deliveries: Mapping[str, Delivery], copy: SchemaCopy, audience: str | None) -> None:
    unfit = {name: delivery.unfit for name, delivery in deliveries.items()}
    try:
        refuse_misfits(list(unfit.values()), audience)
    except UsageError as refusal:
        existing = (each for name, each in unfit.items() if not copy.tables[name].is_new)
        is_outdated = any(not misfit.remedy for each in existing for misfit in each.misfits)
        raise UsageError(_OUTDATED * is_outdated + str(refusal)) from None
    for delivery in deliveries.values():
        delivery.check()
