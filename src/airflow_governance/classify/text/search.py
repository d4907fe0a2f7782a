"""Searches every value of an array. Arrow picks the few that are worth reading in Python."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify.arrays import bytes_array, is_binary, text_array
from airflow_governance.classify.text.fields import may_have_sensitive_members
from airflow_governance.classify.text.own_patterns import within_text
from airflow_governance.classify.text.prose import MAY_BE_A_CODE, MAY_BE_DRESSED, Sought, spans_in, what_could_be_in
from airflow_governance.classify.text.rewriting import Rewriter
from airflow_governance.classify.text.spans import label
from airflow_governance.classify.text.strays import CANDIDATE, strays_in

_ALL = Sought()
_ANY_MEMBER = r'"\s*:'
_PRINTABLE_RUN = re.compile(rb"[\t\n\r -~]{11,}")
_UNLIKE_NOISE = re.compile(rb"[a-z\d@._ ()+-]{11}|.{24}")
"""A few megabytes of compressed data hold something like `x@Y.zQ` by chance."""


def scrub_strays(values: pa.Array, spared: Collection[str] = ()) -> tuple[pa.Array, int]:
    """The strings or bytes with each self-evident identifier replaced by its class, and how many of them changed.

    The same array comes back when none did.

    :param spared: Data classes whose values are left alone.
    """
    is_searchable = values.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    texts = values if is_searchable else values.cast(pa.large_binary() if is_binary(values.type) else pa.large_string())
    width = values.type.byte_width if pa.types.is_fixed_size_binary(values.type) else None
    rewrite = Rewriter(strays_in, spared)
    scrubbed, changed = _rewritten(
        texts, _may_have_strays(texts, spared), lambda value: _rewrite_bytes(rewrite, value).ljust(width or 0)[:width]
    )
    return (scrubbed.cast(values.type) if changed else values), changed


def scrub_prose(
    texts: pa.Array,
    sought: Sought = _ALL,
    mask: Callable[[pa.Array], pa.Array] | None = None,
    unmasked: Collection[str] = (),
) -> pa.Array:
    """The strings with every identifier, name and address replaced by its class, or else by what `mask` makes of it.

    :param unmasked: Data classes that are replaced by their name even so.
    """
    rewrite = Rewriter(sought.spans_in, sought.spared)
    suspect = _may_have_spans(texts, *map(within_text, (*sought.patterns.values(), *sought.shapes.values())))
    if mask:
        rewrite = replace(rewrite, find=cache(rewrite.find))
        suspects = set(texts.filter(suspect).cast(pa.large_binary()).to_pylist())
        found = list({text for value in suspects for text in _found(rewrite, value)})
        masked = dict(zip(found, mask(text_array(found).cast(pa.string())).to_pylist(), strict=True))
        rewrite = replace(rewrite, replace=lambda kind, text: label(kind) if kind in unmasked else masked[text] or "")
    return _rewritten(texts, suspect, partial(_rewrite_bytes, rewrite))[0]


def kinds_in_text(texts: pa.Array) -> Counter[str]:
    """By data class, how many of the strings have a span of it."""
    suspects = texts.filter(_may_have_spans(texts)).cast(pa.large_binary()).to_pylist()
    return Counter(kind for value in suspects for kind in set(_found(Rewriter(spans_in), value).values()))


def tells_of_someone(text: str) -> bool:
    """Whether a scrub would replace more of it than a lone word, which may well be a category."""
    return any(
        " " in found or kind != "person_name" for found, kind in _found(Rewriter(spans_in), text.encode()).items()
    )


def _found(rewrite: Rewriter, value: bytes) -> dict[str, str]:
    """The texts that would be replaced, with the class of each."""
    found: dict[str, str] = {}
    _rewrite_bytes(replace(rewrite, replace=lambda data_class, text: found.setdefault(text, data_class)), value)
    return found


def _may_have_strays(texts: pa.Array, spared: Collection[str]) -> pa.Array:
    """The pattern of all sensitive keys is slow to compile, so it waits until some value has a key."""
    suspect = pc.match_substring_regex(texts, f"{CANDIDATE}|{_ANY_MEMBER}")
    if suspect.true_count and pc.match_substring_regex(texts.filter(suspect), _ANY_MEMBER).true_count:
        return pc.or_(pc.match_substring_regex(texts, CANDIDATE), may_have_sensitive_members(texts, spared))
    return suspect


def _may_have_spans(texts: pa.Array, *own_patterns: str) -> pa.Array:
    """Each different word is judged once."""
    coded = pc.match_substring_regex(
        texts, "|".join(f"(?:{each})" for each in (MAY_BE_A_CODE, MAY_BE_DRESSED, _ANY_MEMBER, *own_patterns))
    )
    chunks = pc.ascii_split_whitespace(pc.if_else(coded, pa.nulls(len(texts), texts.type), texts))
    encoded = chunks.flatten().dictionary_encode()
    different = (chunk.decode(errors="replace") for chunk in encoded.dictionary.cast(pa.large_binary()).to_pylist())
    remarkable = np.fromiter(map(what_could_be_in, different), bool, len(encoded.dictionary))
    rows = np.zeros(len(texts), bool)
    row_of, entry_of = (
        np.asarray(np.from_dlpack(each), np.intp) for each in (pc.list_parent_indices(chunks), encoded.indices)
    )
    rows[row_of[remarkable[entry_of]]] = True
    flags = pa.Array.from_buffers(pa.bool_(), len(texts), [None, pa.py_buffer(np.packbits(rows, bitorder="little"))])
    return pc.or_(coded, flags)


def _rewritten(texts: pa.Array, suspect: pa.Array, rewrite: Callable[[bytes], bytes]) -> tuple[pa.Array, int]:
    if not suspect.true_count:
        return texts, 0
    before = texts.filter(suspect).cast(pa.large_binary()).to_pylist()
    rewritten = {value: rewrite(value) for value in set(before)}
    changed = sum(rewritten[value] != value for value in before)
    if not changed:
        return texts, 0
    after = bytes_array((rewritten[value] for value in before), pa.large_binary())
    return pc.replace_with_mask(texts, suspect, after.cast(texts.type, safe=False)), changed


def _rewrite_bytes(rewrite: Rewriter, value: bytes) -> bytes:
    def rewrite_run(run: re.Match[bytes]) -> bytes:
        return _rewrite_bytes(rewrite, run[0]) if _UNLIKE_NOISE.search(run[0]) else run[0]

    try:
        text = value.decode()
    except UnicodeDecodeError:
        return _PRINTABLE_RUN.sub(rewrite_run, value)
    return rewrite(text).encode(errors="replace")
