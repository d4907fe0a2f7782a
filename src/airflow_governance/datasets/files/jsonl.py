"""JSON Lines. A field of strings is text; any other field keeps the JSON that was typed."""

from collections.abc import Iterable
from itertools import chain
from typing import IO

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.dataset import Batches, distinct_names
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import Malformed, record_blocks, refuse_invalid_utf8, utf8_chunks
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import JSON, as_json, joined, json_text, utf8_bytes
from airflow_governance.datasets.types import UNTYPED

_objects = msgspec.json.Decoder(dict[str, msgspec.Raw])
_strings = msgspec.json.Decoder(list[str | None])
_NULL = msgspec.Raw(b"null")


def read_jsonl(encoding: str | None, place: Place) -> Batches:
    blocks = record_blocks(utf8_chunks(place, encoding), lambda text: text.rfind(b"\n") + 1, "it has no end.")
    for offset, block in blocks:
        try:
            yield _parse(block)
        except (msgspec.DecodeError, UnicodeError, pa.ArrowInvalid, RecursionError):
            raise _diagnose(offset, bytes(block)) from None


def _parse(block: memoryview | bytes) -> pa.RecordBatch:
    rows = _objects.decode_lines(block)
    keys = list(dict.fromkeys(chain.from_iterable(rows)))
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
                _objects.decode(line)
        except msgspec.ValidationError:
            return Malformed(offset, "this is not a JSON object. JSON Lines has one object on each line.")
        except msgspec.DecodeError:
            return Malformed(offset, "this is not valid JSON. JSON Lines has one whole object on each line.")
        except RecursionError:
            return Malformed(offset, "the JSON is nested too deeply.")
        offset += len(line)
    return Malformed(offset - len(block), "a string from here on is not valid JSON.")


def write_jsonl(sink: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    for lines in map_in_order(_lines, batches):
        sink.write(lines)


def _lines(batch: pa.RecordBatch) -> memoryview:
    parts: list[pa.Array | str] = []
    for name, values in zip(batch.schema.names, batch.columns, strict=True):
        texts = as_json(values).storage.fill_null("null")
        if values.type == JSON:
            # A database can hold JSON that is laid out over several lines.
            texts = pc.replace_substring_regex(texts, r"[\r\n]+", " ")
        parts += [("," if parts else "{") + json_text(name) + ":", texts]
    return utf8_bytes(joined(*parts, "}\n"))
