"""A JSON document whose rows are the objects of one list. The list is read in pieces, so it can be of any length."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from airflow_governance.datasets.files.streams import Malformed
from airflow_governance.model.limits import MAX_ROW_BYTES

_AS_ONE_ROW = 'To read all of it as one row, pass File(format="jsonl") or --format jsonl.'
_NEXT_DOCUMENT = re.compile(rb"\}[ \t]*+[\r\n]\s*+\{")
_AN_OBJECT = re.compile(rb"\s*+\{")
_EMPTY_ROWS = re.compile(rb'"(?:data|results?|items|records|rows|values?)"\s*+:\s*+\[(?=\s*+\])')
_ROWS = re.compile(r"(?i)(?:results?|items|records|rows)$")
_ABOUT_A_LIST = re.compile(
    r"(?i)[_@$]*(?:odata\.)?(?:[-_ ]?(?:total|count|size|length|num|pages?|paging|pagination|per|offset|limit|start|"
    r"next|prev|previous|cursor|token|has|more|links?|url|meta|metadata|info|status|success|ok|done|code|message|errors?|"
    r"api|version|schema|context|kind|type|object|generated|exported|at|results?|records|rows|items))+"
)
_STEPS = np.zeros(256, np.int8)
_STEPS[list(b"[{")], _STEPS[list(b"]}")] = 1, -1
_IS_MARK = _STEPS.astype(bool)
_IS_MARK[ord('"')] = True


def is_one_object(head: bytes) -> bool:
    """Whether a file that starts so is a single object, and not one on each line."""
    return bool(_AN_OBJECT.match(head)) and not _NEXT_DOCUMENT.search(head)


def end_of_objects(text: bytes) -> int:
    """Where the last whole one ends, with the white space after it."""
    places, depths = _brackets(text)
    end = int(places[depths == 0].max(initial=-1)) + 1
    return end and len(text) - len(text[end:].lstrip())


def start_of_rows(head: bytes) -> int | None:
    """In an object: where the first of its fields that is a list of objects has its first item."""
    places, depths = _brackets(head)
    starts = {place + 1 for place in places[depths == 2].tolist() if head[place] == ord("[")}
    filled = (start for start in sorted(starts) if _AN_OBJECT.match(head, start))
    empty = (found.end() for found in _EMPTY_ROWS.finditer(head) if found.end() in starts)
    return next(chain(filled, empty), None)


def item_blocks(
    chunks: Iterator[bytes], offset: int, finish: Callable[[int, bytes], None]
) -> Iterator[tuple[int, bytes]]:
    """Runs of whole items with their offsets. Each but the first starts with the comma before it.

    :param chunks: From just inside the list, which is at the `offset`.
    :param finish: Gets the offset and the text of what follows the list.
    """
    text = b""
    for chunk in chunks:
        text += chunk
        places, depths = _brackets(text)
        if len(closings := places[depths < 0]):
            end = int(closings[0])
            yield offset, text[:end]
            after = text[end:]
            while len(after) <= MAX_ROW_BYTES and (more := next(chunks, None)) is not None:
                after += more
            finish(offset + end, after)
            return
        if end := int(places[depths == 0].max(initial=-1)) + 1:
            yield offset, text[:end]
        offset, text = offset + end, text[end:]
        if len(text) > MAX_ROW_BYTES:
            raise Malformed(offset, f"the item is longer than the limit of {MAX_ROW_BYTES >> 20} MiB, or has no end.")
    raise Malformed(
        offset, "the JSON list is not closed. The file may be cut short, or a quote or a bracket is missing."
    )


def refuse_unclear_envelope(fields: dict[str, Any], key: str, offset: int) -> None:
    """An order with its items is one row, and a page of results is many. Only what is beside the list tells which."""
    others = {name: value for name, value in fields.items() if name != key}
    if any(map(_is_list_of_objects, others.values())):
        raise Malformed(offset, f"the JSON object has several lists of objects. Save each as a file. {_AS_ONE_ROW}")
    # Beside a list of links or errors, `results` can be empty, or hold the rows in another form.
    has_rival = any(_ROWS.search(name) and isinstance(value, list | dict) for name, value in others.items())
    if has_rival or not all(len(name) < 40 and _ABOUT_A_LIST.fullmatch(name) for name in others):
        raise Malformed(
            offset,
            "the JSON object has a list of objects beside other fields, so it can't be told what a row is. "
            f"Save the list alone. {_AS_ONE_ROW}",
        )


def refuse_other_tables(fields: dict[str, Any]) -> None:
    """A table that is saved by columns, by keys or as lists of cells would be taken for one row."""
    values = list(fields.values())
    if any(isinstance(each, dict) and any(map(_is_list_of_objects, each.values())) for each in values):
        raise Malformed(
            0, f"the JSON object has a list of objects inside another object. Save the list alone. {_AS_ONE_ROW}"
        )
    is_keyed = all(isinstance(each, dict) and each and each.keys() == values[0].keys() for each in values)
    is_columns = all(isinstance(each, list) and len(each) == len(values[0]) > 1 for each in values)
    has_cells = any(isinstance(each, list) and each and isinstance(each[0], list) for each in values)
    if len(values) > 1 and (is_keyed or is_columns or has_cells):
        raise Malformed(
            0,
            "the JSON object holds a table, but not as a list of objects. "
            f'Save it as one, which in pandas is orient="records". {_AS_ONE_ROW}',
        )


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _brackets(text: bytes) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The places of the brackets that are in no string, and the depth after each."""
    codes = np.frombuffer(text.replace(b"\\\\", b"__").replace(b'\\"', b"__"), np.uint8)
    places = np.flatnonzero(_IS_MARK[codes])
    is_quote = codes[places] == ord('"')
    places = places[~(is_quote | np.logical_xor.accumulate(is_quote))]
    return places, np.cumsum(_STEPS[codes[places]], dtype=np.int64)
