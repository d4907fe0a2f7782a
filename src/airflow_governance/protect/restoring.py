"""Ciphertexts back to values, wherever they are: as whole values, within text and JSON, and in nested fields."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import reduce

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import JSON, as_json, json_text, rewrite_where
from airflow_governance.datasets.types import blanks_as_nulls, common_type, convert
from airflow_governance.masks.arrays import change_leaves
from airflow_governance.masks.ciphertext import CIPHERTEXT, LIKE_A_CIPHERTEXT, DoesNotOpenError, Opener
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.plaintext import restored
from airflow_governance.model.errors import UsageError

_WITHIN_TEXT = re.compile(f'"({CIPHERTEXT})"|({CIPHERTEXT})')


class Restorer:
    def __init__(self, subkeys: Subkeys, columns: Collection[str], as_text_only: bool) -> None:
        """:param as_text_only: Whether the target has no types, so that each value is written as it was spelt."""
        self._open, self._columns, self._as_text_only = Opener(subkeys), columns, as_text_only
        self.restored: set[str] = set()

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for place, (name, values) in enumerate(zip(batch.schema.names, batch.columns, strict=True)):
            if name not in self._columns:
                continue
            try:
                opened = change_leaves(values, lambda path, leaf: self._leaf(leaf, self._as_text_only and not path))
            except DoesNotOpenError:
                raise UsageError(
                    f"A ciphertext in {name!r} does not open. It was made with other keys, or it has been changed."
                ) from None
            if opened is not values:
                self.restored.add(name)
                batch = batch.set_column(place, name, opened)
            elif pa.types.is_string(values.type) and values.null_count == len(values):
                # These rows have no say in the type of the others.
                batch = batch.set_column(place, name, pa.nulls(len(values)))
        return batch

    def _leaf(self, values: pa.Array, as_text_only: bool) -> pa.Array:
        texts = values.storage if values.type == JSON else values
        if not pa.types.is_string(texts.type):
            return values
        suspect = pc.match_substring_regex(texts, LIKE_A_CIPHERTEXT)
        if not suspect.true_count:
            return values
        filled = blanks_as_nulls(texts)
        if not pc.match_substring_regex(filled, f"^{CIPHERTEXT}$").false_count:
            encoded = filled.dictionary_encode()
            opened = self._whole(encoded.dictionary.to_pylist(), as_text_only).take(encoded.indices)
            return pc.coalesce(opened, texts) if pa.types.is_string(opened.type) else opened
        if pc.match_substring_regex(pc.replace_substring_regex(texts, CIPHERTEXT, " "), LIKE_A_CIPHERTEXT).true_count:
            raise DoesNotOpenError
        return rewrite_where(texts, suspect, self._within).cast(values.type)

    def _whole(self, ciphertexts: list[str], as_text_only: bool) -> pa.Array:
        """Files of different days may have been encrypted from different types."""
        contents: dict[bytes, dict[int, bytes]] = defaultdict(dict)
        for place, plaintext in enumerate(map(self._open, ciphertexts)):
            name, _, content = plaintext.partition(b"|")
            contents[name][place] = content
        parts = [restored(name.decode(), [*each.values()], as_text_only) for name, each in contents.items()]
        type_ = reduce(common_type, (part.type for part in parts))
        places = np.concatenate([np.fromiter(each, np.int64) for each in contents.values()])
        return pa.concat_arrays([convert(part, type_) for part in parts]).take(np.argsort(places))

    def _within(self, text: str) -> str:
        is_json = _is_json(text)

        def restore(found: re.Match[str]) -> str:
            quoted, bare = found.groups()
            if quoted and is_json:
                return str(as_json(self._whole([quoted], as_text_only=False)).storage[0].as_py())
            value = str(self._whole([quoted or bare], as_text_only=True)[0].as_py())
            return f'"{value}"' if quoted else json_text(value)[1:-1] if is_json else value

        return _WITHIN_TEXT.sub(restore, text)


def _is_json(text: str) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
