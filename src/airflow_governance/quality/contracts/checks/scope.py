"""What a rule can reach while it is planned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from airflow_governance.quality.contracts.data.fields import Field, read_as_declared
from airflow_governance.quality.contracts.data.nesting import items_of, keys_of, properties_of
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.storage import Stored
from airflow_governance.quality.contracts.data.subjects import Subject
from airflow_governance.quality.contracts.elements import Element


@dataclass(frozen=True)
class Scope:
    """
    :param whole: Opens any of the contract's objects, with all of its rows.
    :param sensitivity: Why a property's data is sensitive, if it is. The first call classifies the dataset.
    """

    subject: Subject
    objects: Sequence[Element]
    whole: Callable[[Element], Subject]
    sensitivity: Callable[[Element, Relation, Field], str | None]
    _nested: dict[tuple[Element, str], Relation] = field(default_factory=dict)

    def locate(self, element: Element, in_duckdb: bool = False) -> tuple[Relation, Field]:
        """The rows that hold a property's values, and the column that they are in."""
        assert element.parent
        relation = self.inside(element.parent, element.role)
        relation = relation.in_duckdb() if in_duckdb else relation
        return relation, read_as_declared(relation.field(*element.names), element)

    def inside(self, holder: Element, role: str = "properties") -> Relation:
        if holder.parent is None:
            return self.subject.relation
        if (holder, role) not in self._nested:
            self._nested[holder, role] = self._unnest(holder, role)
        return self._nested[holder, role]

    def _unnest(self, holder: Element, role: str) -> Relation:
        relation, column = self.locate(holder, in_duckdb=True)
        column.expect(Stored.LIST if role == "items" else Stored.STRUCT)
        if role == "properties":
            return properties_of(relation, column, [each.names[0] for each in holder.properties])
        if role == "key":
            return keys_of(relation, column)
        return items_of(relation, column, "ARRAY" if role == "items" else "OBJECT")
