"""The lineage that a dataset has from its own SQL, its database or the source of its frame."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from airflow_governance.datasets.databases.dataset import DatabaseDataset, QueryDataset
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.frame import FrameDataset, Origin
from airflow_governance.jobs.recording.definitions import Definitions
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, assumed_edges, now
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName, spellings_of


@dataclass(frozen=True)
class Defined:
    """What a dataset's own SQL and its database say of where its values come from."""

    flows: Sequence[Flow] = ()
    edges: tuple[Edge, ...] = ()
    """Those into a query or a view."""
    blind_spots: tuple[str, ...] = ()

    @property
    def relatives(self) -> list[DatasetName]:
        """The partitions and parents of the tables."""
        return [other for flow in self.flows for _, other in flow.aliases]

    def origins(self, columns: Iterable[ColumnRef], unchanged: bool = False) -> dict[str, list[ColumnRef]]:
        """For each column, those that it is made from, through any number of views.

        :param unchanged: Gives only those whose values it is known to have as they are.
        """
        sources = defaultdict(list)
        for write in (write for flow in self.flows for write in flow.writes):
            for edge in (each for each in write.edges if not (unchanged and (each.transformed or each.unresolved))):
                sources[ColumnRef(write.dataset, edge.column)].append(edge.source)
        shapes = {name: shape for flow in self.flows for name, shape in flow.shapes.items()}
        origins = {}
        for column in columns:
            reached = [column]
            for each in reached:
                further = [*sources.get(each, ()), *sources.get(ColumnRef(each.dataset, ALL_COLUMNS), ())]
                if each.column == ALL_COLUMNS:
                    further += (ColumnRef(each.dataset, name) for name in shapes.get(each.dataset, ()))
                reached += set(further) - set(reached)
            origins[column.column] = reached[1:]
        return origins


def definitions_of(dataset: Dataset) -> Defined:
    if isinstance(dataset, FrameDataset) and dataset.origin:
        return _from_origin(dataset, dataset.origin)
    if not isinstance(dataset, DatabaseDataset):
        return Defined()
    definitions = Definitions(dataset.reflection)
    if isinstance(dataset, QueryDataset):
        columns = tuple(column.name for column in dataset.describe().columns)
        write = Write(dataset.name, WriteMode.VIEW, definitions.query_edges(dataset.query.sql, columns), columns)
        own = definitions.located(Flow("the query's SQL", "definition", now(), (write,), is_definition=True))
        flows = [*definitions.flows_into(own.inputs), own]
    else:
        dataset.reflection.sql_context.find_table(dataset.schema, dataset.table)
        flows = definitions.flows_into([dataset.name])
    views = (write for flow in flows for write in flow.writes if write.mode is WriteMode.VIEW)
    edges = next((view.edges for view in views if view.dataset == dataset.name), ())
    triggers = (f"trigger {each.name} on {'.'.join(each.table)}" for each in definitions.triggers)
    return Defined(flows, edges, tuple(dict.fromkeys(triggers)))


def _from_origin(frame: FrameDataset, origin: Origin) -> Defined:
    """What pandas did can't be seen, so a column with a new name may be made from any."""
    columns, edges = tuple(column.name for column in frame.describe().columns), list[Edge]()
    for column in columns:
        namesakes = [Edge(ColumnRef(origin.name, name), column) for name in spellings_of(column, origin.columns)]
        sources = (ColumnRef(origin.name, name) for name in origin.columns)
        edges += namesakes or assumed_edges(sources, [column], "the frame's source has no column of this name")
    write = Write(frame.name, WriteMode.VIEW, tuple(edges), columns)
    return Defined([Flow("pandas", "definition", now(), (write,), is_definition=True)], write.edges)
