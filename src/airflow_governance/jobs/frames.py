"""The jobs whose rows come from a pandas DataFrame, or go to one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from airflow_governance.datasets.frame import NAMESPACE, FrameDataset, Origin, as_series
from airflow_governance.jobs.inspecting.examining import examine
from airflow_governance.jobs.inspecting.origins import definitions_of
from airflow_governance.jobs.inspecting.scanning import names_of, parts_of, register
from airflow_governance.jobs.masking.filtered_tables import filters_of
from airflow_governance.jobs.masking.protection import Protection, protect
from airflow_governance.jobs.masking.restoration import plan_restoration
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.profile import profile
from airflow_governance.jobs.recording.events import record_flows
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import Keep
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.results import ProfileResult
from airflow_governance.model.sources import Source
from airflow_governance.policy.policy import PlacedRule

if TYPE_CHECKING:
    from pandas import DataFrame


@quotes_no_data
def profile_frame(
    workspace: Workspace, frame: DataFrame, name: str | None, source: Source | None, sample_size: int | str | None
) -> ProfileResult:
    return profile(workspace, FrameDataset(frame, name, _origin(workspace, source)), sample_size)


@quotes_no_data
def mask_frame(
    workspace: Workspace,
    frame: DataFrame,
    name: str | None,
    source: Source | None,
    audience: str | None,
    fail_on_strays: bool,
) -> DataFrame:
    dataset = FrameDataset(frame, name, _origin(workspace, source))
    filters = _filters_of(workspace, source, audience) if source else ()
    protection = protect(workspace, dataset, audience, fail_on_strays=fail_on_strays, row_filters=filters)
    verdicts: list[pa.Array] = []
    table = pa.Table.from_batches(protection.rows(verdicts), protection.plan.schema)
    positions = np.flatnonzero(pa.chunked_array(verdicts)) if verdicts else np.arange(len(frame))
    strays = protection.masker.counts.strays
    unchanged = {step.column for step in protection.plan.steps if isinstance(step.mask, Keep)} - set(strays)
    return _recorded(dataset.rebuilt(table, positions, unchanged), protection)


@quotes_no_data
def read_frame(workspace: Workspace, source: Source, audience: str | None, limit: int | None) -> DataFrame:
    import pandas as pd

    if limit is not None and not (isinstance(limit, int) and limit >= 0):
        raise UsageError(f"The limit has to be a number of rows, and not {limit!r}.")
    with opened(workspace, source) as dataset:
        protection = protect(workspace, dataset, audience)
        schema = protection.plan.schema
        table = pa.Table.from_batches(protection.rows(), schema) if limit is None else protection.first_rows(limit)
    return _recorded(pd.DataFrame({name: as_series(table[name]) for name in schema.names}), protection)


@quotes_no_data
def decrypt_frame(
    workspace: Workspace,
    frame: DataFrame,
    name: str | None,
    columns: Sequence[str] | None,
    audience: str | None,
    reason: str | None,
) -> DataFrame:
    workspace.policy.audience(audience)
    dataset = FrameDataset(frame, name)
    examined = examine(workspace, dataset)
    restoration = plan_restoration(workspace, dataset, examined, None, columns, audience)
    with workspace.writing() as session:
        restoration.audit(session, examined.scan, NAMESPACE, reason)
    with closing(restoration.rows(workspace, dataset)) as batches:
        table = pa.Table.from_batches(batches, restoration.schema)
    return dataset.rebuilt(table, np.arange(len(frame)), set(table.column_names) - set(restoration.columns))


def _origin(workspace: Workspace, source: Source | None) -> Origin | None:
    """It is put in the catalog, so that it is scanned like anything else upstream."""
    if source is None:
        return None
    with opened(workspace, source) as dataset:
        description, defined = storable(dataset.describe()), definitions_of(dataset)
        with workspace.writing() as session:
            register(workspace, session, dataset, description)
            record_flows(session, defined.flows)
        beneath = (name for flow in defined.flows for name in flow.inputs)
        known_as = (*names_of(dataset), *parts_of(dataset, defined), *beneath)
    return Origin(dataset.name, tuple(column.name for column in description.columns), known_as)


def _filters_of(workspace: Workspace, source: Source, audience: str | None) -> list[PlacedRule]:
    """The frame may have lost the column by which a filter picks its datasets."""
    with opened(workspace, source) as dataset:
        untagged = {column.name: () for column in dataset.describe().columns}
        return filters_of(workspace.policy, audience, dataset, untagged, definitions_of(dataset))


def _recorded(frame: DataFrame, protection: Protection) -> DataFrame:
    plan, counts = protection.plan, protection.masker.counts
    record: dict[str, Any] = {
        "source": str(protection.dataset.name),
        "audience": plan.audience,
        "policy_version": plan.policy_version,
        "key_versions": sorted(protection.key_versions),
        "plan": [vars(each) for each in plan.columns],
        "row_filters": [each.origin for each in plan.row_filters],
        "rows": len(frame),
        "strays": dict(counts.strays),
        "unreadable": dict(counts.unreadable),
        "blind_spots": list(protection.examined.result.blind_spots),
    }
    with protection.workspace.writing() as session:
        session.history.audit("read", protection.examined.scan.dataset_id, **record)
    frame.attrs = {"governance": record}
    return frame
