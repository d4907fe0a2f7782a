"""Formats such as `999-AA`, and RE2 patterns in a spelling that other databases read the same way."""

import re
import string

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import utf8_bytes

LONGEST_FORMATTED = 40
"""A longer text has no format."""

_SYMBOLS = {string.ascii_lowercase: "a", string.ascii_uppercase: "A", string.digits: "9"}
_FORMAT_OF_BYTE = bytes(
    ord(next((symbol for group, symbol in _SYMBOLS.items() if each in group), each if " " <= each <= "~" else "x"))
    for each in map(chr, range(256))
)
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))

_SETS = {"d": "0-9", "w": "0-9A-Za-z_", "s": r"\t\n\f\r "}
_ESCAPE = r"\\x\{[0-9A-Fa-f]+\}|\\."
_TOKEN = re.compile(rf"\[\^?\]?(?:{_ESCAPE}|[^\]\\])*+\]?|{_ESCAPE}|\(\?:?|\{{\d+(?:,\d*)?\}}|.", re.DOTALL)
_MOST_REPEATS = 255


class Unportable(Exception):  # noqa: N818
    """Only DuckDB is sure to run the SQL as it is meant: it has a pattern that takes RE2, or is nested too deep."""


def format_of(text: str) -> str:
    """`A` for a capital, `a` for a small letter, `9` for a digit, `x` for all but printable ASCII."""
    return text.encode().translate(_FORMAT_OF_BYTE, _CONTINUATION_BYTES).decode()


def formats_of(texts: pa.Array) -> pa.Array:
    """`format_of` for each. Translating the array's bytes at once is twenty times as fast as SQL's TRANSLATE."""
    raw = bytes(utf8_bytes(texts))
    if not raw.isascii() or texts.offset:
        texts = pc.replace_substring_regex(texts, "[^ -~]", "\x01")
        raw = bytes(utf8_bytes(texts))
    validity, offsets, _ = texts.buffers()
    formats = pa.py_buffer(raw.translate(_FORMAT_OF_BYTE))
    return pa.Array.from_buffers(pa.string(), len(texts), [validity, offsets, formats])


def portable(pattern: str) -> str:
    r"""The pattern in what RE2, PCRE and PostgreSQL have in common. To them `\d` and `.` are not the same."""
    return "".join(map(_respelt, _TOKEN.findall(pattern)))


def _respelt(token: str) -> str:
    is_long_repeat = token[0] == "{" and max(map(int, re.findall(r"\d+", token)), default=0) > _MOST_REPEATS
    if token in ("(?", "{") or is_long_repeat or (token[0] == "[" and re.search(r"\[[:.=]", token[1:])):
        raise Unportable
    if token[0] == "[":
        return re.sub(_ESCAPE, lambda escape: _SETS.get(escape[0][1]) or _character(escape[0]), token)
    if token[0] == "\\":
        members = _SETS.get(token[1].lower())
        return f"[{'^' * token[1].isupper()}{members}]" if members else _character(token)
    return r"[^\n]" if token == "." else token


def _character(escape: str) -> str:
    if escape.startswith(r"\x{") and (code := int(escape[3:-1], 16)) > 0x7F:
        return chr(code)
    if escape[1] in string.punctuation + " tnfr":
        return escape
    raise Unportable
