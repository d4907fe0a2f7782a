"""The Python objects that a cell of a DataFrame can hold."""

import dataclasses
import datetime as dt
import numbers
import uuid
from collections import deque
from collections.abc import Mapping
from types import NoneType

import numpy as np

_SCALARS = (str, bytes, NoneType, numbers.Number, np.bool_, np.datetime64, dt.date, dt.time, dt.timedelta, uuid.UUID)
_SEQUENCES = (list, tuple, set, frozenset, deque)


def plain(value: object) -> object:
    """Records as dictionaries and collections as lists, so that each field is judged by its name and in full."""
    if type(value) in (str, int, float, bool, NoneType):
        return value
    import pandas as pd

    if value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, pd.Timestamp) and not value.nanosecond:
        return value.to_pydatetime()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key if isinstance(key, str) else str(key): plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray) and not value.ndim:
        return plain(value[()])
    return list(map(plain, value)) if isinstance(value, (*_SEQUENCES, np.ndarray, pd.Series)) else value


def is_seen_whole(value: object) -> bool:
    """Whether `plain` shows all that it holds. Any other object is searched only in the text that it prints."""
    if isinstance(value, _SCALARS):
        return True
    import pandas as pd

    if isinstance(value, dict):
        return all(map(is_seen_whole, (*value, *value.values())))
    if isinstance(value, np.ndarray):
        return not value.dtype.hasobject or all(map(is_seen_whole, value.flat))
    if isinstance(value, _SEQUENCES):
        return all(map(is_seen_whole, value))
    return value is pd.NA or isinstance(value, pd.Period | pd.Interval | bytearray)
