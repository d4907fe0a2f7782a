"""Arrow arrays from Python values without `pyarrow.array`, whose first call imports pandas."""

from array import array
from collections.abc import Iterable
from itertools import accumulate

import pyarrow as pa


def text_array(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = array("q", accumulate(map(len, encoded), initial=0))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)
