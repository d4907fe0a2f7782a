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
_AT_A_GLANCE = 25


@dataclass(frozen=True)
class Graph:
    datasets: list[DatasetHit]
    """The one that was asked for is the first."""
    passages: list[Passage]
    columns: dict[int, list[ColumnHit]]
    """Those of the opened datasets, or those that the column's values go through."""
    more_upstream: dict[int, int]
    more_downstream: dict[int, int]
    """By dataset, how many of its neighbours are left out."""
    depth: int
    total: int
    """How many datasets there are within the depth that was asked for, up to the limit."""

    @property
    def is_cut(self) -> bool:
        return bool(self.more_upstream or self.more_downstream)


@quotes_no_data
def graph(
    viewer: Viewer,
    dataset_id: int,
    depth: int | None = MOST_DEPTH,
    column: str | None = None,
    opened: Collection[int] = (),
) -> Graph:
    """
    :param depth: How many steps to go each way. With None, as many as can be taken in at a glance.
    :param column: Follow only this column's values.
    """
    with viewer.looking() as sight:
        around = Surroundings(sight, seen_dataset(sight, dataset_id).id, depth or MOST_DEPTH, column)
        distances = sorted(around.distances.values())
        if depth is None and len(distances) > _AT_A_GLANCE:
            depth = max(distances[_AT_A_GLANCE] - 1, 1)
            around = Surroundings(sight, dataset_id, depth, column)
        opened = around.distances if column is not None else set(opened).intersection(around.distances)
        passages, columns = around.passages(opened), defaultdict(list)
        followed = {(dataset_id, fold(column or ""))}
        for passage in passages:
            followed.update((passage.source_id, fold(each.source)) for each in passage.strands)
            followed.update((passage.target_id, fold(each.target)) for each in passage.strands)
        for hit in columns_of(sight, opened):
            if column is None or (hit.dataset_id, fold(hit.name)) in followed:
                columns[hit.dataset_id].append(hit)
        datasets = dataset_hits(sight, list(around.distances))
    up, down = ({near: len(far) for (near, at), far in around.unshown.items() if at == side} for side in (False, True))
    seen = [_as_seen(viewer, each) for each in passages]
    return Graph(datasets, seen, dict(columns), up, down, depth or MOST_DEPTH, len(distances))


def _as_seen(viewer: Viewer, passage: Passage) -> Passage:
    job, task = viewer.signature(passage.job, passage.task)
    if viewer.is_steward:
        return replace(passage, job=job, task=task)
    # A task that failed has no run here, and its name starts with its DAG's. A doubt can name other tables.
    if not (passage.task or " " in job or viewer.may_read_dag(job.partition(".")[0])):
        job = "a job"
    strands = [replace(each, assumed=each.assumed and "it could not be resolved") for each in passage.strands]
    return replace(passage, job=job, task=task, strands=strands)
