"""A person who looks at the catalog, and what they may see and do."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from airflow_governance.catalog import Session
from airflow_governance.catalog.browsing.sight import Sight
from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import ForbiddenError, UnknownDatasetError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.tasks import TaskRun
from airflow_governance.policy.roles import Roles

_A_TASK = "a task"


@dataclass(frozen=True)
class Viewer:
    """The workspace's actor is their name. The two functions say what Airflow lets them do."""

    workspace: Workspace
    is_steward: bool
    may_read_dag: Callable[[str], bool]
    may_use_connection: Callable[[str], bool]

    @classmethod
    def unrestricted(cls, workspace: Workspace) -> "Viewer":
        """A task or a shell holds the catalog's own credentials."""
        return cls(workspace, True, lambda dag_id: True, lambda conn_id: True)

    @property
    def name(self) -> str:
        return self.workspace.actor

    @property
    def audience(self) -> str | None:
        return self.workspace.policy.roles.audience_of(self.name)

    def owns(self, dataset: DatasetName) -> bool:
        return self.name in self.workspace.policy.roles.owners_of(dataset)

    def may_read(self, dataset: DatasetName) -> bool:
        """Whether it is published is another matter."""
        readers = self.workspace.policy.roles.readers_of(dataset)
        return self.is_steward or readers is None or self.name in readers

    def may_read_all(self, names: Iterable[DatasetName]) -> bool:
        return all(map(self.may_read, names))

    def require_steward(self, doing: str) -> None:
        if not self.is_steward:
            raise ForbiddenError(f"Only a steward may {doing}.")

    def signature(self, actor: str, task: TaskRun | None) -> tuple[str, TaskRun | None]:
        """Who did something, as far as this person may know."""
        return (actor, task) if task is None or self.may_read_dag(task.dag_id) else (_A_TASK, None)

    @contextmanager
    def looking(self) -> Iterator[Sight]:
        policy = self.workspace.policy
        with self.workspace.catalog.reading() as session:
            hidden: Collection[int] = ()
            if policy.roles.hides_datasets and not self.is_steward:
                hidden = _circles.setdefault(policy.roles, _Circles()).hidden_from(self.name, policy.roles, session)
            yield Sight(session, policy.vocabulary, self.is_steward, hidden)

    def dataset(self, dataset_id: int) -> StoredDataset:
        with self.looking() as sight:
            return seen_dataset(sight, dataset_id)


def seen_dataset(sight: Sight, dataset_id: int) -> StoredDataset:
    """One that is hidden gives the same error as one that isn't there."""
    if not sight.seen_among([dataset_id]):
        raise UnknownDatasetError(f"There is no dataset {dataset_id}.")
    return sight.session.datasets.get(dataset_id)


class _Circles:
    """The datasets that have readers, by who those are. Matching every name for every request would be slow."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_readers: dict[frozenset[str], set[int]] = defaultdict(set)
        self._last: list[tuple[int, DatasetName]] = []
        self._spellings: object = None

    def hidden_from(self, person: str, roles: Roles, session: Session) -> set[int]:
        with self._lock:
            # Datasets are only ever added, and get another name only when two servers turn out to be one.
            named = session.datasets.names_from(self._last[0][0] if self._last else 0)
            if named[: len(self._last)] != self._last or self._spellings != session.servers.spellings():
                self._by_readers.clear()
                named, self._spellings = session.datasets.names_from(0), session.servers.spellings()
            for dataset_id, name in named:
                if (readers := roles.readers_of(name)) is not None:
                    self._by_readers[readers].add(dataset_id)
            self._last = named[-1:]
            return set[int]().union(*(ids for readers, ids in self._by_readers.items() if person not in readers))


_circles: WeakKeyDictionary[Roles, _Circles] = WeakKeyDictionary()
