"""Who is a steward, who owns and sees which datasets, and whose audience is which. People go by their login names."""

from collections.abc import Iterable
from functools import reduce

from airflow_governance.model.names import DatasetName
from airflow_governance.policy.document import Document
from airflow_governance.policy.patterns import matches_any
from airflow_governance.policy.yaml_file import YamlFile

EVERYONE = "*"


class Roles:
    def __init__(self, document: Document, file: YamlFile) -> None:
        access, entries = document.access, document.datasets.items()
        self._groups = access.groups
        for name, members in access.groups.items():
            if inner := access.groups.keys() & members:
                raise file.error(("access", "groups", name), f"a group holds people, and {min(inner)!r} is a group.")
        self.stewards = self._people(access.stewards)
        """If there are none, those who may edit Airflow's assets are the stewards."""
        self.producers = self._people(access.producers)
        self._owners = {pattern: self._people(entry.owners) for pattern, entry in entries if entry.owners}
        readers = {pattern: self._people(entry.readers) for pattern, entry in entries if entry.readers}
        self._readers = {pattern: people for pattern, people in readers.items() if EVERYONE not in people}
        trusted = {("access", "stewards"): self.stewards, ("access", "producers"): self.producers}
        for address, people in (*trusted.items(), *((("datasets", k, "owners"), v) for k, v in self._owners.items())):
            if EVERYONE in people:
                raise file.error(address, f"{address[-1]} have to be named, and can't be `*`.")
        self._audiences: dict[str, str] = {}
        for name, audience in document.audiences.items():
            for person in sorted(self._people(audience.members)):
                if (other := self._audiences.setdefault(person, name)) != name:
                    problem = f"{person!r} belongs to the audience {other!r} already, and can have only one."
                    raise file.error(("audiences", name, "members"), problem)

    @property
    def hides_datasets(self) -> bool:
        return bool(self._readers)

    def audience_of(self, person: str) -> str | None:
        return self._audiences.get(person, self._audiences.get(EVERYONE))

    def owners_of(self, name: DatasetName) -> frozenset[str]:
        """What grants something matches exactly, as `keep` does."""
        matching = (people for each, people in self._owners.items() if matches_any([each], [name], exactly=True))
        return frozenset[str]().union(*matching)

    def readers_of(self, name: DatasetName) -> frozenset[str] | None:
        """Its owners, and those who are on every list that matches it. None where there is no such list."""
        lists = [people for pattern, people in self._readers.items() if matches_any([pattern], [name])]
        return reduce(frozenset.intersection, lists) | self.owners_of(name) if lists else None

    def _people(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(person for name in names for person in self._groups.get(name, [name]))
