"""Rows sorted into Hive's `key=value` folders, in pieces that are each worth a file."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from airflow_governance.datasets.text import as_text
from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_PARTITIONS

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_HELD_BYTES = 128 * 2**20


def pieces(batches: Iterable[pa.RecordBatch], keys: Sequence[str]) -> Iterator[tuple[str, list[pa.RecordBatch]]]:
    """Folders with rows for them, without the key columns. A folder comes again where its rows would fill memory."""
    held, sizes, seen = defaultdict(list), Counter[str](), set()
    for batch in batches:
        for folder, rows in _split(batch, keys):
            held[folder].append(rows)
            sizes[folder] += rows.nbytes
            seen.add(folder)
            refuse_too_many(seen, keys)
        while sizes.total() > _HELD_BYTES:
            largest = sizes.most_common(1)[0][0]
            del sizes[largest]
            yield largest, held.pop(largest)
    yield from held.items()


def refuse_too_many(folders: Collection[str], keys: Sequence[str]) -> None:
    if len(folders) > MAX_PARTITIONS:
        raise UsageError(f"{', '.join(keys)} would make more than {MAX_PARTITIONS:,} partitions, the limit.")


def _split(batch: pa.RecordBatch, keys: Sequence[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
    names = [str(number) for number in range(len(keys))]
    numbered = pa.table([*(as_text(batch[key]) for key in keys), np.arange(batch.num_rows)], names=[*names, "row"])
    groups = numbered.group_by(names, use_threads=False).aggregate([("row", "list")])
    rest = batch.drop_columns(list(keys))
    for *values, rows in zip(*(groups[name].to_pylist() for name in names), groups["row_list"], strict=True):
        parts = (
            f"{quote(key, safe='')}={HIVE_NULL if value is None else quote(value, safe='')}"
            for key, value in zip(keys, values, strict=True)
        )
        yield "/".join(parts), rest.take(rows.values)
