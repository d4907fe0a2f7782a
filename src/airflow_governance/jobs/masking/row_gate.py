"""All of a plan's row filters together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.policy.policy import PlacedRule


@dataclass(frozen=True)
class RowGate:
    filters: Sequence[PlacedRule]
    columns: Sequence[SurveyedColumn]

    def permitted(self, batches: Iterable[pa.RecordBatch], verdicts: list[pa.Array] | None = None) -> Batches:
        """Of unmasked rows, those that the policy's row filters let out."""
        if not self.filters:
            yield from batches
            return
        with self.judging() as meets:
            for batch in batches:
                verdict = meets(batch)
                if verdicts is not None:
                    verdicts.append(verdict)
                yield batch.filter(verdict)

    @contextmanager
    def judging(self) -> Iterator[Callable[[pa.RecordBatch], pa.Array]]:
        """A function that says of each unmasked row whether it may go out. Raises if a filter can't be judged."""
        if not self.filters:
            yield lambda batch: pa.repeat(True, batch.num_rows)
            return
        # DuckDB takes a while to load.
        from airflow_governance.protect.row_filter import RowFilter
        from airflow_governance.quality.workbench import Workbench

        with Workbench() as workbench, workbench.session() as connection:
            filters = [RowFilter(each, self.columns, connection) for each in self.filters]
            yield lambda batch: reduce(pc.and_, (each.meets(batch) for each in filters))
