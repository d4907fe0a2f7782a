"""PostgreSQL values that psycopg would change or refuse are read as text."""

import datetime as dt
from typing import Any

from psycopg.adapt import Buffer, Loader
from psycopg.types.string import TextLoader

JSON_TYPE_CODES = (114, 3802)

# psycopg would round the numbers in JSON, turn an interval's months into days, and respell the others.
_RANGES = [f"{kind}{many}range" for kind in ("int4", "int8", "num", "date", "ts", "tstz") for many in ("", "multi")]
_READ_AS_TEXT = ("json", "jsonb", "interval", "timetz", "record", "inet", "cidr", *_RANGES)


class _DateLoader(Loader):
    """Python has no `infinity`, which often ends a period of validity, and no dates before year 1."""

    parse = staticmethod(dt.date.fromisoformat)

    def load(self, data: Buffer) -> object:
        text = str(data, "utf-8")
        try:
            return self.parse(text)
        except ValueError:
            return text


class _TimestampLoader(_DateLoader):
    parse = staticmethod(dt.datetime.fromisoformat)


class _TimeLoader(_DateLoader):
    """Nor has it 24:00."""

    parse = staticmethod(dt.time.fromisoformat)  # type: ignore[assignment]


def use_exact_loaders(cursor: Any) -> None:
    loaders = {"date": _DateLoader, "time": _TimeLoader, "timestamp": _TimestampLoader, "timestamptz": _TimestampLoader}
    for name, loader in (loaders | dict.fromkeys(_READ_AS_TEXT, TextLoader)).items():
        cursor.adapters.register_loader(name, loader)
