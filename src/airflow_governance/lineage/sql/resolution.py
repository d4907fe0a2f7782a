"""What a script did."""

from collections.abc import Sequence
from dataclasses import dataclass

from airflow_governance.lineage.sql.flows import edges_of
from airflow_governance.lineage.sql.relations import Relation, blurred
from airflow_governance.model.lineage import Edge, Write
from airflow_governance.model.names import ALL_COLUMNS, DatasetName


@dataclass(frozen=True)
class Selection:
    """Rows that went to the client."""

    relation: Relation

    @property
    def columns(self) -> tuple[str | None, ...] | None:
        """Their names, with None for one that the database makes up. None if even their number is not known."""
        return None if self.relation.is_open else self.relation.names

    def edges_into(self, columns: Sequence[str]) -> tuple[Edge, ...]:
        """The edges of storing the rows by position. If the numbers differ, any value may be in any column."""
        return edges_of(zip(columns, self.relation.spread(len(columns)), strict=True))


@dataclass(frozen=True)
class Upload:
    """Values that the client sent, as parameters or by COPY, were stored in these columns."""

    dataset: DatasetName
    columns: tuple[str, ...]
    """Holds ALL_COLUMNS where it is not known which."""
    in_order: bool
    """Whether the client's first value went to the first column, and so on."""

    def edges_from(self, selection: Selection) -> tuple[Edge, ...]:
        """The edges of this upload if the client sent the rows that it had selected."""
        if self.in_order and ALL_COLUMNS not in self.columns:
            return selection.edges_into(self.columns)
        flow = blurred(selection.relation.fields)
        return edges_of((column, flow) for column in self.columns)


@dataclass(frozen=True)
class Resolution:
    writes: tuple[Write, ...] = ()
    """In the order in which they apply."""
    reads: tuple[DatasetName, ...] = ()
    selected: tuple[Selection, ...] = ()
    uploads: tuple[Upload, ...] = ()
    blind_spots: tuple[str, ...] = ()
    """What ran that can't be seen into, such as `procedure refresh_mart`. They hold no literals."""
    reshaped: tuple[DatasetName, ...] = ()
    """The tables whose columns it may have changed."""
