"""The graph around a dataset."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from airflow_governance.catalog.browsing.hits import ColumnHit, DatasetHit, columns_of, dataset_hits
from airflow_governance.catalog.browsing.surroundings import Passage, Surroundings
from airflow_governance.jobs.browsing.viewer import Viewer, seen_dataset
from airflow_governance.model.errors import quotes_no_data
from airflow_governance.model.names import fold

MOST_DEPTH = 50


@dataclass(frozen=True)
class Graph:
    datasets: list[DatasetHit]
    """The one that was asked for is the first."""
    passages: list[Passage]
    columns: dict[int, list[ColumnHit]]
    """Those of the opened datasets, or those that the column's values go through."""
    is_cut: bool


@quotes_no_data
def graph(
    viewer: Viewer, dataset_id: int, depth: int = MOST_DEPTH, column: str | None = None, opened: Collection[int] = ()
) -> Graph:
    """:param column: Follow only this column's values."""
    with viewer.looking() as sight:
        around = Surroundings(sight, seen_dataset(sight, dataset_id).id, depth, column)
        opened = around.dataset_ids if column is not None else set(opened).intersection(around.dataset_ids)
        passages, columns = around.passages(opened), defaultdict(list)
        followed = {(dataset_id, fold(column or ""))}
        for passage in passages:
            followed.update((passage.source_id, fold(each.source)) for each in passage.strands)
            followed.update((passage.target_id, fold(each.target)) for each in passage.strands)
        for hit in columns_of(sight, opened):
            if column is None or (hit.dataset_id, fold(hit.name)) in followed:
                columns[hit.dataset_id].append(hit)
        datasets = dataset_hits(sight, around.dataset_ids)
    return Graph(datasets, [_as_seen(viewer, each) for each in passages], dict(columns), around.is_cut)


def _as_seen(viewer: Viewer, passage: Passage) -> Passage:
    job, task = viewer.signature(passage.job, passage.task)
    if viewer.is_steward:
        return replace(passage, job=job, task=task)
    # A task that failed has no run here, and its name starts with its DAG's. A doubt can name other tables.
    if not (passage.task or " " in job or viewer.may_read_dag(job.partition(".")[0])):
        job = "a job"
    strands = [replace(each, assumed=each.assumed and "it could not be resolved") for each in passage.strands]
    return replace(passage, job=job, task=task, strands=strands)
