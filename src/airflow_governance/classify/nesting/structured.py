"""Reads the fields of text that has a structure: JSON, literals in brackets, XML, `key=value` pairs, URLs and lists.

The readers forgive what a parser would refuse, such as a document that was cut short, and take linear time.
"""

import html
import json
import re
from typing import Any
from urllib.parse import parse_qsl

import pyarrow as pa
import pyarrow.compute as pc

_MAY_BE_STRUCTURED = r"""^[\w.]*[(\[{<"]|[=;|,&\n]|: | and """

_QUOTED = r""""(?:[^"\\]|\\.|"")*+"|'(?:[^'\\]|\\.)*+'"""
_KEY = r"[^\W\d][\w.-]{0,40}+(?: [^\W\d]\w{0,20}+){0,2}+"
_ITEM = re.compile(
    rf"""[\s,;&|]*+(?:(?P<close>[)\]}}])|(?:(?P<key>"[^"]{{0,80}}+"|'[^']{{0,80}}+'|:?{_KEY}) ?(?:=>|=|:(?!//))\s*+)?
    (?:(?P<open>[\w.]{{0,40}}+(?!\(\d{{3}}\)[ \d])[(\[{{])|[bu]?(?P<quoted>{_QUOTED})
    |(?P<bare>(?:\(\d{{3}}\)|(?![ ][\w.]{{1,40}}+=)[^,;&|\n)\]}}])*+)))""".replace("\n    ", ""),
    re.DOTALL,
)
_RECORD = re.compile(rf"""(?:[\w.]{{0,40}}+[(\[{{]\s*+){{1,4}}(?:["'][^"']{{1,80}}+["'] ?(?::|=>)|:?{_KEY} ?[:=])""")
_BRACKETED = re.compile(r"[(\[{].*[)\]}]", re.DOTALL)
_PAIRS = re.compile(rf""""?{_KEY}"? ?=|{_KEY}: [^,;|\n]{{1,80}}+[,;|\n]\s*+{_KEY}: """)
_URL = re.compile(r"[^\s?#=]*+[?#](?=[^\s=]++=)|(?=[\w.\[\]-]++=[^\s;,]*+$)")
_TAG = re.compile(r"<(?P<end>/?)(?:[\w.-]++:)?(?P<name>[\w.-]++)(?P<attributes>[^<>]*+)>(?P<text>[^<]*+)")
_ATTRIBUTE = re.compile(r"""\s(?:[\w.-]++:)?([\w.-]++)=("[^"]*+"|'[^']*+')""")
_CDATA_MARK = re.compile(r"<!\[CDATA\[|\]\]>")
_HTML = re.compile(
    r"(?i)[abipqsu]|h[1-6r]|[uod]l|t[dhr]|d[dt]|li|br|em|div|span|strong|small|su[bp]|font|img|table|t(?:head|body)"
    r"|html|head|body|title|meta|link|style|script|section|article|center|pre|blockquote|cite|figure|figcaption|iframe"
)
_LIST_SEPARATOR = re.compile(r"[;|\n]")
_NAME_SEPARATOR = re.compile(r",(?: and | & )?| and | & ")
_LONGEST_ITEM = 5
"""In words. Longer ones are clauses."""


class Row(list[Any]):
    """Values whose place tells what they are, unlike the items of a list."""


def maybe_structured(texts: pa.Array) -> pa.Array:
    """Those of the texts that are worth reading."""
    return texts.filter(pc.match_substring_regex(texts, _MAY_BE_STRUCTURED))


def read_document(text: str) -> Any:
    """The content of JSON or of a record in brackets, such as a Python dict, or else the text itself."""
    if text.startswith(("{", "[", '"')):
        try:
            return json.loads(text, parse_int=str, parse_float=str)
        except (ValueError, RecursionError):
            pass
    return _read_items(text) if _RECORD.match(text) else text


def read_loosely(text: str) -> Any:
    """The content of the forms that ordinary text can resemble, or else the text itself."""
    if text.startswith("<"):
        return _read_xml(text) or text
    if _BRACKETED.fullmatch(text):
        return _read_items(text)
    if url := _URL.match(text):
        return parse_qsl(text[url.end() :].replace("#", "&")) or text
    if _PAIRS.match(text):
        return _read_items(text)
    return _read_list(text) or text


def _read_items(text: str) -> list[Any]:
    """Values and pairs, with a list for each pair of brackets."""
    outermost: list[Any] = []
    open_lists = [outermost]
    for item in _ITEM.finditer(text):
        if item["close"]:
            open_lists[max(len(open_lists) - 1, 1) :] = []
        elif item[0].strip():
            value: Any = item["quoted"][1:-1] if item["quoted"] else (item["bare"] or "").strip()
            if item["open"]:
                value = Row() if item["open"] == "(" else []
            open_lists[-1].append((item["key"].strip("\"':"), value) if item["key"] else value)
            if item["open"]:
                open_lists.append(value)
    return outermost


def _read_xml(text: str) -> list[Any]:
    """The text and the attributes of each element. HTML's own elements hold prose, not fields."""
    fields: list[Any] = []
    for tag in _TAG.finditer(_CDATA_MARK.sub("", text)):
        if tag["end"] or _HTML.fullmatch(tag["name"]):
            continue
        attributes = {key: html.unescape(value[1:-1]) for key, value in _ATTRIBUTE.findall(tag["attributes"])}
        if content := html.unescape(tag["text"]).strip():
            fields.append((tag["name"], content))
        if attributes:
            # In `<field name="dob">`, an attribute names the text.
            fields.append((tag["name"], {"value": content} | attributes if content else attributes))
    return fields


def _read_list(text: str) -> list[str]:
    """Commas also stand within one name, place or firm, so they only part items of several words."""
    if text.endswith((".", "!", "?")):
        return []
    for separator, fewest_words in ((_LIST_SEPARATOR, 1), (_NAME_SEPARATOR, 2)):
        items = [item for part in separator.split(text) if (item := part.strip())]
        if len(items) > 1 and all(fewest_words <= len(item.split()) <= _LONGEST_ITEM for item in items):
            return items
    return []
