"""What a job hands over once a dataset's checks have run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.inspecting.examining import Examination
from airflow_governance.model.quality import CheckResult
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.failed_rows import Failing


@dataclass(frozen=True)
class Tested:
    """A dataset that is still open, with what ran its checks."""

    dataset: Dataset
    examined: Examination | None
    """None if it was not classified. Then it is only if its rows are to be shown."""
    engine: Engine
    fallback: Callable[[], Engine]


class Judged(NamedTuple):
    result: CheckResult
    failing: Failing | None = None
    """What picks its failed rows, if it is about rows."""
