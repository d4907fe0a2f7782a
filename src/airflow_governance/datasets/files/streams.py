"""Text files as blocks of whole UTF-8 records, whatever their compression and encoding."""

import bz2
import codecs
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import chardet
import pyarrow as pa

from airflow_governance.datasets.dataset import BATCH_BYTES
from airflow_governance.datasets.files.storage import Place
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.limits import MAX_ROW_BYTES


class _LeftOpen:
    """Arrow's compressor closes the file beneath it, which has yet to be published."""

    closed = False

    def __init__(self, sink: IO[bytes]) -> None:
        self.write, self.flush, self.close = sink.write, sink.flush, sink.flush


def _zstd(file: IO[bytes], mode: str) -> Any:
    if mode == "rb":
        return pa.CompressedInputStream(file, "zstd")
    return pa.CompressedOutputStream(pa.PythonFile(_LeftOpen(file), "w"), "zstd")


COMPRESSIONS: dict[str, Callable[[IO[bytes], str], Any]] = {
    "gz": lambda file, mode: gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0),
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": _zstd,
}
# A file that starts as ASCII and goes on as UTF-8 is common. Readers check the UTF-8 as they parse.
_READ_AS_UTF8 = ("ascii", "utf-8", "utf-8-sig")
NOT_TEXT_HINT = "If it is compressed or a workbook, its name must end in .gz, .xlsx or the like."
ENCODING_HINT = "Save it as UTF-8, or name its encoding with File(encoding=...) or --encoding."


@contextmanager
def through_compression(file: IO[bytes], path: str, mode: str) -> Iterator[IO[bytes]]:
    compression = COMPRESSIONS.get(path.rpartition(".")[2].lower())
    if compression is None:
        yield file
        return
    with compression(file, mode) as stream:
        yield stream


def utf8_chunks(place: Place, encoding: str | None, pieces: int = 1) -> Iterator[bytes]:
    """:param pieces: How many chunks make a batch. The first chunk is a whole one."""
    try:
        with place.open() as file, through_compression(file, place.path, "rb") as stream:
            chunk = stream.read(BATCH_BYTES)
            encoding = _codec(place, encoding, chunk)
            decoder = None if encoding in _READ_AS_UTF8 else codecs.getincrementaldecoder(encoding)()
            byte_order_mark = codecs.BOM_UTF8
            while chunk:
                yield (decoder.decode(chunk).encode() if decoder else chunk).removeprefix(byte_order_mark)
                chunk, byte_order_mark = stream.read(max(BATCH_BYTES // pieces, 1)), b""
            if decoder:
                decoder.decode(b"", final=True)
    except UnicodeError:
        raise GovernanceError(f"{place} is not valid {encoding} text. {ENCODING_HINT}") from None
    except (EOFError, lzma.LZMAError, gzip.zlib.error):  # type: ignore[attr-defined]
        raise GovernanceError(f"Cannot decompress {place}: it is damaged or cut short.") from None


def is_plain_utf8(place: Place, encoding: str | None) -> bool:
    """Whether its bytes are those of `utf8_chunks`, but for a byte order mark."""
    with place.open() as file, through_compression(file, place.path, "rb") as stream:
        return stream is file and _codec(place, encoding, file.read(BATCH_BYTES)) in _READ_AS_UTF8


def _codec(place: Place, encoding: str | None, head: bytes) -> str:
    encoding = encoding or chardet.detect(head, compat_names=False)["encoding"]
    if encoding is None:
        raise GovernanceError(f"{place} is not a text file, or holds control characters. {NOT_TEXT_HINT}")
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        raise UsageError(f"There is no encoding named {encoding!r}.") from None


class Malformed(Exception):  # noqa: N818
    """A problem at a byte offset of the file's UTF-8 text. Lines are counted only when there is one to report."""

    def __init__(self, offset: int, problem: str) -> None:
        self.offset, self.problem = offset, problem

    def located(self, place: Place, encoding: str | None) -> GovernanceError:
        line, remaining = 1, self.offset
        for chunk in utf8_chunks(place, encoding):
            line += chunk.count(b"\n" if b"\n" in chunk else b"\r", 0, remaining)
            remaining -= len(chunk)
            if remaining <= 0:
                break
        return GovernanceError(f"{place}, line {line}: {self.problem}")


def record_blocks(
    chunks: Iterator[bytes], end_of_records: Callable[[bytes], int], unfinished: str, offset: int = 0
) -> Iterator[tuple[int, memoryview]]:
    """Recut the chunks so that each holds whole records, and give each with its offset."""
    rest = b""
    for chunk in chunks:
        text = rest + chunk
        end = end_of_records(text)
        if end:
            yield offset, memoryview(text)[:end]
        offset, rest = offset + end, text[end:]
        if len(rest) > MAX_ROW_BYTES:
            raise Malformed(offset, f"the row is longer than the limit of {MAX_ROW_BYTES >> 20} MiB, or {unfinished}")
    if rest:
        if end_of_records(rest + b"\n") <= len(rest):
            raise Malformed(offset, unfinished)
        yield offset, memoryview(rest + b"\n")


def refuse_invalid_utf8(offset: int, block: bytes) -> None:
    try:
        block.decode()
    except UnicodeDecodeError as error:
        raise Malformed(offset + error.start, f"the text is not valid UTF-8. {ENCODING_HINT}") from None
