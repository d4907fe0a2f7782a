"""Text and Markdown files, as one column of paragraphs that is written back as it was read."""

import codecs
import lzma
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

import chardet
import pyarrow as pa

from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.files.csv_layout import FirstRowJudge, rows_of
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import (
    NOT_TEXT_HINT,
    Malformed,
    refuse_invalid_utf8,
    through_compression,
    utf8_chunks,
)
from airflow_governance.datasets.files.text_paragraphs import paragraphs
from airflow_governance.model.errors import UsageError
from airflow_governance.model.findings import FirstRow
from airflow_governance.model.limits import MAX_ROW_BYTES
from airflow_governance.model.sources import File

TEXT_COLUMN = "text"
_SCHEMA = pa.schema([(TEXT_COLUMN, pa.string())])
_HEAD_BYTES, _HEAD_ROWS = 2**18, 100
_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
"""The longer byte order marks first, since they begin as shorter ones do."""
_BYTE_ORDER_MARK = "\ufeff"


def read_text(file: File, judge: FirstRowJudge, place: Place) -> Batches:
    chunks = utf8_chunks(place, Encoding.of(place, file.encoding).name)
    head = next(chunks, b"")
    if b"\0" in head:
        raise Malformed(head.index(b"\0"), f"this is not text. {NOT_TEXT_HINT}")
    if not file.format:
        _refuse_a_table(place, head[:_HEAD_BYTES], judge)
    yield _batch([])
    pieces, offset = list[str](), 0
    for text in filter(None, _decoded(chain([head], chunks))):
        # Where the last two end depends on what follows them.
        if done := pieces[:-2]:
            yield _batch(done)
            offset += len("".join(done).encode())
        pieces = paragraphs("".join(pieces[-2:]) + text)
        if len(pieces[-1]) > MAX_ROW_BYTES:
            raise Malformed(offset, f"more than the limit of {MAX_ROW_BYTES >> 20} MiB follows with no white space.")
    yield _batch(pieces)


def _batch(pieces: list[str]) -> pa.RecordBatch:
    return pa.record_batch([pieces], _SCHEMA)


def _decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    decoder, offset = codecs.getincrementaldecoder("utf-8")(), 0
    for chunk in chain(chunks, [None]):
        unfinished = decoder.getstate()[0]
        try:
            yield decoder.decode(chunk or b"", final=chunk is None)
        except UnicodeDecodeError:
            refuse_invalid_utf8(offset - len(unfinished), unfinished + (chunk or b""))
        offset += len(chunk or b"")


def _refuse_a_table(place: Place, head: bytes, judge: FirstRowJudge) -> None:
    """As a table its columns get their own masks and tags, which is what its owner will want."""
    is_log = "log" in place.path.lower().split(".")[-2:]
    for delimiter in "\t|;,":
        rows = [row.cells for row in islice(rows_of(head, delimiter), _HEAD_ROWS)]
        if len(rows) < 2:
            continue
        ((width, count),) = Counter(map(len, rows)).most_common(1)
        first, *below = ([cell[:200] for cell in cells] for cells in rows if len(cells) == width)
        # Sentences have a space after each comma, and tables in Markdown around each bar.
        is_tight = not any(cell.startswith(" ") for cell in first) and bool(first[0].strip())
        if (
            width < 2
            or count < 0.9 * len(rows)
            or not is_tight
            or first[0].startswith("{")
            or rows[1][0].lstrip(":").startswith("--")
        ):
            continue
        if (width > 2 and not is_log) or judge(first, below) in (FirstRow.NAMES, FirstRow.SENSITIVE_NAMES):
            raise UsageError(
                f"{place} looks like a table with fields separated by {delimiter!r}. To read it as one, pass "
                'File(format="csv") or --format csv. If it is a document, pass File(format="text") or --format text.'
            )


@dataclass(frozen=True)
class Encoding:
    name: str = "utf-8"
    has_byte_order_mark: bool = False

    @classmethod
    def of(cls, place: Place, given: str | None) -> "Encoding":
        head = b""
        # Reading the rows reports a damaged file.
        with (
            place.errors("read"),
            suppress(EOFError, lzma.LZMAError, zlib.error),
            place.open() as file,
            through_compression(file, place.path, "rb") as stream,
        ):
            head = stream.read(_HEAD_BYTES)
        if marked := next((name for name in _MARKED if head.startswith(_BYTE_ORDER_MARK.encode(name))), None):
            return cls(marked, has_byte_order_mark=True)
        # chardet takes a log with colour codes for binary data.
        name = given or chardet.detect(head, compat_names=False)["encoding"] or "utf-8"
        return cls() if name.lower() in ("ascii", "utf-8-sig") else cls(name)


def write_text(encoding: Encoding, sink: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    encoder = codecs.getincrementalencoder(encoding.name)("replace")
    sink.write(encoder.encode(_BYTE_ORDER_MARK * encoding.has_byte_order_mark))
    gap = ""
    for batch in batches:
        parts = []
        for piece in filter(None, batch[TEXT_COLUMN].to_pylist()):
            parts += [gap, piece]
            # The end of one file of several, or what a mask such as `hash` leaves, must not run into the next piece.
            gap = "" if piece[-1].isspace() else "\n"
        sink.write(encoder.encode("".join(parts)))
    sink.write(encoder.encode("", final=True))
