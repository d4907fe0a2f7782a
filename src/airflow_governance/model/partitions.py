"""Paths that differ only in a date, a run id or a `key=value` part are partitions of one dataset."""

import re
from fnmatch import fnmatchcase
from itertools import chain

from airflow_governance.model.extensions import EXTENSIONS, OTHER_DATA_EXTENSIONS
from airflow_governance.model.schemes import FILE_SCHEMES

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])"
_MONTH_NAME = (
    r"(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)"
)
_TIME = r"(?:[T_ -]?\d\d(?:[:_.-]?\d\d){0,2}(?:\.?\d{3,6})?(?:Z|[+-]\d\d:?\d\d)?)?"
_DAYS = (
    rf"{_YEAR}[-_./]?{_MONTH}[-_./]?{_DAY}",
    rf"{_YEAR}[-_./]\d\d?[-_./]\d\d?",
    rf"\d\d?[-_.]\d\d?[-_.]{_YEAR}",
    rf"(?:{_DAY}{_MONTH}|{_MONTH}{_DAY}){_YEAR}",
    rf"(?:\d\d?[-_ ]?|(?<![A-Za-z])){_MONTH_NAME}[-_ ]?(?:\d\d?[-_ ])?{_YEAR}",
)
_UNIX_TIME = r"(?:1[4-9]|2[0-4])\d{8}(?:\d{3})?"
_DATE = rf"(?:(?:{'|'.join(_DAYS)}){_TIME}|{_UNIX_TIME}|{_YEAR}[-_/]?{_MONTH}|{_YEAR}[-_]?(?:[Ww]\d\d|[Qq][1-4]))"
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![0-9a-z])[0-9a-f]{32}(?![0-9a-z])"
_RUN_ID = rf"(?:manual|scheduled|backfill|asset_triggered)__{_DATE}(?:_[A-Za-z0-9]{{8}}(?![A-Za-z0-9]))?"
_EXTENSIONS = r"(?:\.[A-Za-z]\w*)*"
_COMPRESSION = r"\.(?:gz|bz2|xz|zst)"
_KNOWN_EXTENSION = rf"\.(?i:{'|'.join(chain(*EXTENSIONS.values(), OTHER_DATA_EXTENSIONS))})"

_VARYING_PARTS = (
    (re.compile(r"(?<![^/])([^/=]+=)[^/]*(?=/)"), r"\1{value}"),
    # A value can have dots of its own, as `john.doe` has, so only a known extension is kept.
    (re.compile(rf"(?<![^/])([^/=]+=)[^/]*?((?:{_KNOWN_EXTENSION})?(?i:{_COMPRESSION})?)$"), r"\1{value}\2"),
    (re.compile(rf"{_RUN_ID}|{_UUID}"), "{run}"),
    (re.compile(rf"(?<!\d){_DATE}(?!\d)"), "{date}"),
)
_VALUE_OF_THE_DATA = re.compile(r"(?<![^/])(?!(?:dt|ds|date|year|month|day|hour)=)([^/=]+=)(?!\{value\}|\*)[^/]*")
_PLACEHOLDER = re.compile(r"\{(?:value|run|date)\}")
# The numbered files that Spark, Hive, Redshift and Arrow write into a dataset's folder.
_PART_FILE = re.compile(
    r"part-(?:[mr]-)?\d{5}(?:[-.].*)?|part[-_.]\d+\.(?:\w+\.)?parquet|\{run\}-\d+\..*|(?:0\d{5}_|\d{4}_part_)\d+(?:\..*)?"
)
# People also give such names to unrelated files, so they count only inside a partition.
_NUMBERED_FILE = re.compile(r"part[-_.]\d.*|data_\d+\..*")
_PARTITION = re.compile(rf"(?:[^=]+=)?{_PLACEHOLDER.pattern}{_EXTENSIONS}")
_WILDCARD = re.compile(r"[*?]|\[[^/\]]{1,255}+\]")


def is_file_namespace(namespace: str) -> bool:
    return namespace.partition("://")[0] in FILE_SCHEMES


def dataset_path(path: str) -> str:
    """The path that all partitions share: `/in/a_2027-01-02.csv` is `/in/a_{date}.csv`, and `/t/dt=1/` is `/t`."""
    for pattern, placeholder in _VARYING_PARTS:
        path = pattern.sub(placeholder, path)
    if _PLACEHOLDER.search(path):
        # Older partitions are often compressed.
        path = re.sub(rf"{_COMPRESSION}$", "", path)
    folder, _, last = path.rpartition("/")
    shortest = path
    if _NUMBERED_FILE.fullmatch(last) and folder.endswith("={value}"):
        folder, _, last = folder.rpartition("/")
    while folder and (_PART_FILE.fullmatch(last) or _PARTITION.fullmatch(last)):
        shortest = folder
        folder, _, last = folder.rpartition("/")
    # A folder of dated files can hold other datasets too, so those keep a name of their own.
    is_dated_file = _PARTITION.fullmatch(path.rpartition("/")[2]) and "." in path.rpartition("/")[2]
    return path if is_dated_file else shortest


def without_partition_values(path: str) -> str:
    """The path for a message or an event. A `key=value` part is named after data, which could be sensitive."""
    return _VALUE_OF_THE_DATA.sub(r"\1...", path)


def as_any_partition(path: str) -> str:
    """The path with `_` for the value of each `key=value`. It is still that of a partition of the same dataset."""
    for pattern, placeholder in _VARYING_PARTS[:2] if "{value}" not in path else ():
        path = pattern.sub(placeholder.replace("{value}", "_"), path)
    return path


def as_glob(path: str) -> str:
    return _PLACEHOLDER.sub("*", path)


def is_pattern(path: str) -> bool:
    return bool(_WILDCARD.search(as_glob(path)))


def fixed_part(path: str) -> str:
    """The path itself, or for a pattern the folder above its first wildcard."""
    wildcard = _WILDCARD.search(as_glob(path))
    return path[: wildcard.start()].rpartition("/")[0] if wildcard else path


def may_share_files(one: str, other: str) -> bool:
    """Whether a file could belong to both: one is a folder above the other, or a pattern that reaches it."""
    for mine, theirs in zip(as_glob(one).split("/"), as_glob(other).split("/"), strict=False):
        if "**" in (mine, theirs):
            return True
        if not _segments_overlap(mine, theirs):
            return False
    return True


def _segments_overlap(one: str, other: str) -> bool:
    mine, theirs = _WILDCARD.split(one), _WILDCARD.split(other)
    if len(mine) == 1 or len(theirs) == 1:
        return one == other or fnmatchcase(one, other) or fnmatchcase(other, one)
    starts_alike = mine[0].startswith(theirs[0]) or theirs[0].startswith(mine[0])
    return starts_alike and (mine[-1].endswith(theirs[-1]) or theirs[-1].endswith(mine[-1]))
