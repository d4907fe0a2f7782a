"""A schema as the source of a copy: its tables as datasets, and their blueprints."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.reflection import Reflection, qualified_name
from airflow_governance.datasets.databases.schemas.blueprint import Blueprint, Link, Part, Role
from airflow_governance.datasets.databases.schemas.members import Member
from airflow_governance.datasets.databases.schemas.postgres_blueprints import PostgresBlueprints
from airflow_governance.datasets.databases.schemas.postgres_needs import seen_from
from airflow_governance.datasets.databases.schemas.postgres_sequences import Sequences
from airflow_governance.datasets.databases.schemas.written_blueprints import written_blueprint
from airflow_governance.model.names import spellings_of
from airflow_governance.model.sources import Table


class SourceSchema:
    def __init__(self, reflection: Reflection, name: str, members: Sequence[Member]) -> None:
        self.reflection, self.name, self.sequences = reflection, name, Sequences({})
        database, connection = reflection.database, reflection.connection
        self.datasets = {
            each.place[1]: TableDataset(
                Table(qualified_name(*each.place), database.conn_id, each.condition), reflection
            )
            for each in members
        }
        if database.dialect == "postgres":
            with seen_from(connection, name):
                catalog = PostgresBlueprints(connection)
                self.blueprints = {each.place[1]: catalog.of(each) for each in members}
                self.sequences = Sequences.of(connection, name, catalog.needs)
        else:
            self.blueprints = {each.place[1]: written_blueprint(reflection, *each.place) for each in members}
        if database.dialect == "sqlite":
            self.blueprints = {
                table: replace(each, parts=[_with_exact_link(part, self.blueprints) for part in each.parts])
                for table, each in self.blueprints.items()
            }


def _with_exact_link(part: Part, blueprints: Mapping[str, Blueprint]) -> Part:
    """In SQLite, a foreign key can spell its names in any case, and leave its columns out."""
    if not part.link or not (names := spellings_of(part.link.table[0], blueprints)):
        return part
    parent = blueprints[names[0]]
    primary_key = next((each.key for each in parent.parts if each.role is Role.PRIMARY_KEY), ())
    columns = tuple(name for each in part.link.columns for name in spellings_of(each, parent.types))
    return replace(part, link=Link((parent.name,), columns or primary_key))
