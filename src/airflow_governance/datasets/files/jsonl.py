"""JSON Lines, and JSON lists of objects. A field of strings is text; any other field keeps the JSON that was typed."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any, TypeVar

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.dataset import Batches, distinct_names, refuse_too_many_columns
from airflow_governance.datasets.files.json_arrays import (
    end_of_objects,
    is_one_object,
    item_blocks,
    refuse_other_tables,
    refuse_unclear_envelope,
    start_of_rows,
)
from airflow_governance.datasets.files.notes import Note, Notes
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import Malformed, record_blocks, refuse_invalid_utf8, utf8_chunks
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import JSON, as_json, joined, json_text, utf8_bytes
from airflow_governance.datasets.types import UNTYPED
from airflow_governance.model.sources import File

T = TypeVar("T")

_objects = msgspec.json.Decoder(dict[str, msgspec.Raw])
_strings = msgspec.json.Decoder(list[str | None])
_items = msgspec.json.Decoder(list[dict[str, msgspec.Raw]])
_NULL = msgspec.Raw(b"null")
_MOST_CELLS = 2**22
_UNREADABLE = (msgspec.DecodeError, UnicodeError, pa.ArrowInvalid, RecursionError)
_BAD_STRING, _TOO_DEEP = "a string from here on is not valid JSON.", "the JSON is nested too deeply."
_SPANS_LINES = re.compile(rb"\s*+\{[ \t]*+[\r\n]")
_A_LIST = re.compile(rb"\s*+\[")
# Python writes these, though JSON has no such numbers.
_NOT_FINITE = {b"NaN": b"null", b"Infinity": b'"Infinity"', b"-Infinity": b'"-Infinity"'}
_STRING_OR_NOT_FINITE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|NaN|-?Infinity')


class JsonReader:
    def __init__(self, file: File, notes: Notes) -> None:
        self._file, self._notes = file, notes
        self.has_read_a_list = False

    def __call__(self, place: Place) -> Batches:
        chunks = utf8_chunks(place, self._file.encoding)
        head = next(chunks, b"")
        is_document = says_json(self._file, place) and is_one_object(head)
        opening = _A_LIST.match(head)
        if start := opening.end() if opening else is_document and start_of_rows(head):
            self.has_read_a_list = True
            yield from self._list(place, head[:start], chain([head[start:]], chunks))
            return
        ends = end_of_objects if is_document or _SPANS_LINES.match(head) else lambda text: text.rfind(b"\n") + 1
        for offset, block in record_blocks(chain([head], chunks), ends, "the JSON has no end."):
            if is_document and not offset:
                refuse_other_tables(_loaded(b"", bytes(block), b"", 0))
            try:
                yield from _batches(_decoded(_objects.decode_lines, block))
            except _UNREADABLE:
                raise _diagnose(offset, bytes(block)) from None

    def _list(self, place: Place, before: bytes, chunks: Iterator[bytes]) -> Batches:
        def finish(offset: int, after: bytes) -> None:
            # The list is put back with a mark in it, to find its key by.
            document = _loaded(before + b'"\\u0000"', after, b"", offset)
            if isinstance(document, dict):
                key = next((key for key, value in document.items() if value == ["\0"]), "")
                refuse_unclear_envelope(document, key, len(before))
                self._notes[place.path] = Counter({Note.ENVELOPE: len(document) - 1})

        for number, (offset, block) in enumerate(item_blocks(chunks, len(before), finish)):
            # An empty object stands for the items before the block's first comma.
            opening = b"[{}" if number else b"["
            try:
                yield from _batches(_decoded(_items.decode, opening + block + b"]")[bool(number) :])
            except _UNREADABLE:
                are_objects = all(isinstance(item, dict) for item in _loaded(opening, block, b"]", offset))
                problem = _BAD_STRING if are_objects else "an item of the JSON list from here on is not an object."
                raise Malformed(offset, problem) from None


def says_json(file: File, place: Place) -> bool:
    """Whether the name or the format leaves open that it is one document. That of JSON Lines doesn't."""
    return file.format.lower() == "json" if file.format else "json" in place.path.lower().split(".")[-2:]


def _decoded(decode: Callable[[bytes], T], text: bytes | memoryview) -> T:
    try:
        return decode(text)  # type: ignore[arg-type]
    except msgspec.DecodeError:
        return decode(_STRING_OR_NOT_FINITE.sub(lambda found: _NOT_FINITE.get(found[0], found[0]), bytes(text)))


def _loaded(before: bytes, text: bytes, after: bytes, offset: int) -> Any:
    """The document around the text at this offset. Python's parser is slow, but says what is wrong and where."""
    refuse_invalid_utf8(offset, text)
    document = (before + text + after).decode(errors="replace")
    try:
        return json.loads(document, parse_int=float)
    except json.JSONDecodeError as error:
        where = offset + len(document[: error.pos].encode()) - len(before)
        raise Malformed(max(where, 0), f"this is not valid JSON. {error.msg.removesuffix(' at')}.") from None
    except RecursionError:
        raise Malformed(offset, _TOO_DEEP) from None


def _batches(rows: list[dict[str, msgspec.Raw]]) -> Batches:
    """Short rows that each have other keys make a table that is far larger than their text."""
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
    refuse_too_many_columns(len(keys))
    size = _MOST_CELLS // (len(keys) or 1)
    for start in range(0, len(rows) or 1, size):
        yield _batch(rows[start : start + size], keys)


def _batch(rows: list[dict[str, msgspec.Raw]], keys: list[str]) -> pa.RecordBatch:
    names = distinct_names(keys)
    columns = [_column([row.get(key, _NULL) for row in rows]) for key in keys]
    if not columns:
        return pa.RecordBatch.from_struct_array(pa.array([{}] * len(rows), pa.struct([])))
    fields = [
        pa.field(name, values.type, metadata=UNTYPED if values.type == JSON else None)
        for name, values in zip(names, columns, strict=True)
    ]
    return pa.RecordBatch.from_arrays(columns, schema=pa.schema(fields))


def _column(values: list[msgspec.Raw]) -> pa.Array:
    try:
        texts = pa.array(_strings.decode(b"[" + b",".join(values) + b"]"), pa.string())
    except msgspec.ValidationError:
        texts = pa.array(list(map(bytes, values)), pa.binary()).cast(pa.string())
        return pc.if_else(pc.equal(texts, "null"), None, texts).cast(JSON)
    return pa.nulls(len(texts)) if texts.null_count == len(texts) else texts


def _diagnose(offset: int, block: bytes) -> Malformed:
    refuse_invalid_utf8(offset, block)
    for line in block.splitlines(keepends=True):
        try:
            if line.strip():
                _decoded(_objects.decode, line)
        except msgspec.ValidationError:
            return Malformed(offset, "this is not a JSON object. JSON Lines has one object on each line.")
        except msgspec.DecodeError:
            return Malformed(offset, "this is not valid JSON. JSON Lines has one whole object on each line.")
        except RecursionError:
            return Malformed(offset, _TOO_DEEP)
        offset += len(line)
    return Malformed(offset - len(block), _BAD_STRING)


def write_jsonl(sink: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    for lines in map_in_order(_lines, batches):
        sink.write(lines)


def write_json_list(sink: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    sink.write(b"[")
    filled = (batch for batch in batches if batch.num_rows)
    for number, items in enumerate(map_in_order(partial(_lines, start=",\n{", end="}"), filled)):
        sink.write(items if number else items[1:])
    sink.write(b"\n]\n")


def _lines(batch: pa.RecordBatch, start: str = "{", end: str = "}\n") -> memoryview:
    parts: list[pa.Array | str] = []
    for name, values in zip(batch.schema.names, batch.columns, strict=True):
        texts = as_json(values).storage.fill_null("null")
        if values.type == JSON:
            # A database can hold JSON that is laid out over several lines.
            texts = pc.replace_substring_regex(texts, r"[\r\n]+", " ")
        parts += [("," if parts else start) + json_text(name) + ":", texts]
    return utf8_bytes(joined(*parts, end))
