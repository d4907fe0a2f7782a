"""Ciphertexts back to values, wherever they are: as whole values, within text and JSON, and in nested fields."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import partial, reduce

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify.nesting.paths import Path
from airflow_governance.datasets.text import JSON, as_json, json_text, rewrite_where
from airflow_governance.datasets.types import blanks_as_nulls, common_type, convert
from airflow_governance.masks.arrays import change_leaves
from airflow_governance.masks.ciphertext import CIPHERTEXT, LIKE_A_CIPHERTEXT, DoesNotOpenError, Opener
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.plaintext import restored
from airflow_governance.model.errors import UsageError

_WITHIN_JSON = re.compile(rf'(?<!\\)"(?P<whole>{CIPHERTEXT})"|{CIPHERTEXT}')


class Restorer:
    def __init__(self, subkeys: Subkeys, columns: Collection[str], as_text_only: bool) -> None:
        """:param as_text_only: Whether the target has no types, so that each value is written as it was spelt."""
        self._open, self._columns, self._as_text_only = Opener(subkeys), columns, as_text_only
        self.restored: set[str] = set()
        """The columns in which it has met a ciphertext."""

    def __call__(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for place, (name, values) in enumerate(zip(batch.schema.names, batch.columns, strict=True)):
            if name in self._columns:
                batch = batch.set_column(place, name, change_leaves(values, partial(self._field, name)))
        return batch

    def _field(self, column: str, path: Path, values: pa.Array) -> pa.Array:
        if pa.types.is_string(values.type) and values.null_count == len(values):
            # These rows have no say in the type of the others.
            return pa.nulls(len(values))
        try:
            opened = self._opened(values, self._as_text_only and not path)
        except DoesNotOpenError:
            raise UsageError(
                f"A ciphertext in {column!r} does not open. It was made with other keys, or it has been changed."
            ) from None
        if opened is not values:
            self.restored.add(column)
        return opened

    def _opened(self, values: pa.Array, as_text_only: bool) -> pa.Array:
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
        return self._within(texts, suspect).cast(values.type)

    def _by_type(self, ciphertexts: Iterable[str]) -> dict[str, dict[int, bytes]]:
        """The contents, each under its place. Files of different days may have been encrypted from different types."""
        contents: dict[bytes, dict[int, bytes]] = defaultdict(dict)
        for place, plaintext in enumerate(map(self._open, ciphertexts)):
            name, _, content = plaintext.partition(b"|")
            contents[name][place] = content
        return {name.decode(): each for name, each in contents.items()}

    def _whole(self, ciphertexts: list[str], as_text_only: bool) -> pa.Array:
        contents = self._by_type(ciphertexts)
        parts = [restored(name, [*each.values()], as_text_only) for name, each in contents.items()]
        type_ = reduce(common_type, (part.type for part in parts))
        places = np.concatenate([np.fromiter(each, np.int64) for each in contents.values()])
        return pa.concat_arrays([convert(part, type_) for part in parts]).take(np.argsort(places))

    def _within(self, texts: pa.Array, suspect: pa.Array) -> pa.Array:
        found = list({each for text in texts.filter(suspect).to_pylist() for each in re.findall(CIPHERTEXT, text)})
        words: dict[str, str] = {}
        literals: dict[str, str] = {}
        for name, contents in self._by_type(found).items():
            ciphertexts, some = [found[place] for place in contents], [*contents.values()]
            words.update(zip(ciphertexts, restored(name, some, as_text_only=True).to_pylist(), strict=True))
            literals.update(zip(ciphertexts, as_json(restored(name, some)).storage.to_pylist(), strict=True))

        def in_json(match: re.Match[str]) -> str:
            return literals[match["whole"]] if match["whole"] else json_text(words[match[0]])[1:-1]

        def restore(text: str) -> str:
            if _is_json(text):
                return _WITHIN_JSON.sub(in_json, text)
            return re.sub(CIPHERTEXT, lambda match: words[match[0]], text)

        return rewrite_where(texts, suspect, restore)


def _is_json(text: str) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
