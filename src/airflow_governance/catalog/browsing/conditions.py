"""What the fields and conditions of a search mean, in SQL."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from lark import Token

from airflow_governance.catalog import tables
from airflow_governance.catalog.browsing.query import Node, mistake, value_of
from airflow_governance.catalog.browsing.sight import Condition, Sight
from airflow_governance.catalog.markings import Marking
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import fold
from airflow_governance.model.tags import Label

_listings, _entries = tables.listings, tables.entries
COLUMN, DATASET = "column", "dataset"

VALUES: Mapping[str, sa.ColumnElement[Any]] = {
    "column.name": _entries.c.key,
    "column.type": sa.func.lower(_entries.c.type),
    "column.comment": sa.func.lower(sa.func.coalesce(_entries.c.comment, "")),
    "dataset.name": _listings.c.title,
    "dataset.path": _listings.c.key,
    "dataset.kind": sa.func.coalesce(_listings.c.kind, ""),
    **{f"dataset.{name}": _listings.c[name] for name in ("rows", "columns", "score")},
}
_DATASET_FLAGS: Mapping[str, Condition] = {
    "dataset.published": _listings.c.is_published,
    "dataset.staged": ~_listings.c.is_published,
    "dataset.removed": _listings.c.is_removed,
    "dataset.waiting": _listings.c.waiting > 0,
}
_MARKING_FLAGS: Mapping[str, Callable[[Sight, Marking], bool]] = {
    "tagged": lambda sight, marking: bool(marking),
    "sensitive": lambda sight, marking: bool(sight.sensitive_in(marking)),
    "masked": Sight.is_masked,
    "inherited": lambda sight, marking: any(mark.is_inherited for mark in marking),
    "waiting": lambda sight, marking: any(mark.is_waiting for mark in marking),
}
_OF_TAGS = ("tag", "classification", "term", "data_class", "mask")
FLAGS = {*_DATASET_FLAGS, *(f"{scope}.{name}" for scope in (COLUMN, DATASET) for name in _MARKING_FLAGS)}
_COMPARABLE = {*VALUES, *(f"{scope}.{name}" for scope in (COLUMN, DATASET) for name in _OF_TAGS)}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


@dataclass(frozen=True)
class Conditions:
    sight: Sight
    scope: str
    """What is listed: COLUMN or DATASET."""

    def of(self, node: Node) -> Condition:
        parts: list[Any] = node.children
        match node.data, parts:
            case "either" | "both", _:
                return (sa.or_ if node.data == "either" else sa.and_)(*map(self.of, parts))
            case "negation", [inner]:
                return ~self.of(inner)
            case "isa", [subject, name]:
                return self.isa(self._label(name), self._subject(subject))
            case "has", [_, name]:
                return self._in_any_column(_like(_entries.c.key, value_of(name)))
            case "comparison", [field, negated, sign, value]:
                is_unequal = sign in ("!=", "<>")
                condition = self._compared(field, "=" if is_unequal else sign.lower(), value)
                return ~condition if is_unequal != bool(negated) else condition
            case "membership", [field, negated, *values]:
                condition = sa.or_(*(self._compared(field, "=", value) for value in values))
                return ~condition if negated else condition
        return self.flag(self.field(parts[0], FLAGS))

    def field(self, token: Token, known: set[str]) -> str:
        """A name without `column.` or `dataset.` is of what is listed, or else of the other."""
        name = token.lower().replace("table.", "dataset.")
        for candidate in (name, f"{self.scope}.{name}", f"{DATASET}.{name}", f"{COLUMN}.{name}"):
            if candidate in known:
                return candidate
        names = sorted({each.partition(".")[2] for each in known})
        hint = did_you_mean(name.rpartition(".")[2], names) or f" It can be {', '.join(names)}."
        raise mistake(token.start_pos, f"{str(token)!r} is not known here.{hint}")

    def flag(self, field: str) -> Condition:
        if field in _DATASET_FLAGS:
            return _DATASET_FLAGS[field]
        scope, _, name = field.partition(".")
        sight = self.sight
        condition = self._marked(lambda marking: _MARKING_FLAGS[name](sight, marking), scope)
        if field == "dataset.masked":
            return condition & ~self._marked(lambda m: bool(sight.sensitive_in(m)) and not sight.is_masked(m), scope)
        return condition

    def isa(self, label: Label, scope: str | None = None) -> Condition:
        covers = self.sight.covers
        return self._marked(lambda marking: any(covers(label, mark.label) for mark in marking), scope or self.scope)

    def mentions(self, word: str) -> Condition:
        """Free text: the word is in a name or a comment, or is the name of a tag."""
        found = _containing(_listings.c.words, word)
        if self.scope == COLUMN:
            found &= _containing(_entries.c.words, word) | _containing(_listings.c.key, word)
        return found | self.isa(label) if (label := self.label_called(word)) else found

    def named_like(self, word: str) -> Condition:
        return _containing(_entries.c.words if self.scope == COLUMN else _listings.c.title, word)

    def label_called(self, name: str) -> Label | None:
        try:
            return self.sight.vocabulary.label(name)
        except UsageError:
            # The catalog can hold tags that only another policy file declares.
            held = {mark.label for marking in self.sight.markings.values() for mark in marking}
            parts = ({part: getattr(each, part)} for each in sorted(held) for part in vars(each))
            return next((Label(**part) for part in parts if name and fold(*part.values()) == fold(name)), None)

    def _label(self, token: Token) -> Label:
        try:
            return self.label_called(value_of(token)) or self.sight.vocabulary.label(value_of(token))
        except UsageError as error:
            raise mistake(token.start_pos, str(error)) from None

    def _subject(self, token: Token | None) -> str:
        return self.scope if token is None else self.field(token, {COLUMN, DATASET})

    def _marked(self, is_meant: Callable[[Marking], bool], scope: str) -> Condition:
        in_column = self.sight.marked(_entries.c.marking_id, is_meant)
        if scope == self.scope == COLUMN:
            return in_column
        return self._in_any_column(in_column) | self.sight.marked(_listings.c.marking_id, is_meant)

    def _in_any_column(self, condition: Condition) -> Condition:
        return _listings.c.dataset_id.in_(sa.select(_entries.c.dataset_id).where(condition).correlate(None))

    def _compared(self, token: Token, sign: str, value: Token) -> Condition:
        field, text = self.field(token, _COMPARABLE), value_of(value)
        scope, _, name = field.partition(".")
        if name in _OF_TAGS:
            if sign != "=":
                raise mistake(token.start_pos, f"{name} takes only =, != and in.")
            if name != "mask":
                return self.isa(self._label(value), scope)
            return self._marked(lambda m: any(fold(text) in (each.masked_by or "").split(", ") for each in m), scope)
        column = VALUES[field]
        if isinstance(column.type, sa.Integer | sa.Double):
            if value.type != "NUMBER" or sign not in _ORDERINGS:
                raise mistake(value.start_pos, f"{name} is a number, and is compared with one.")
            # SQL's null would be true neither with `not` nor without.
            condition = column.is_not(None) & _ORDERINGS[sign](column, sa.literal(float(text)))
        else:
            condition = _on_text(column, sign, text)
        if field == "dataset.name" and re.search("[./]", text) and sign in ("=", "like"):
            ends = (_like(_listings.c.key, text, start, sign == "like") for start in ("", "%.", "%/"))
            condition = sa.or_(condition, *ends)
        return self._in_any_column(condition) if (scope, self.scope) == (COLUMN, DATASET) else condition


def _on_text(column: sa.ColumnElement[Any], sign: str, text: str) -> Condition:
    if sign in _ORDERINGS:
        return _ORDERINGS[sign](column, fold(text))  # type: ignore[no-any-return]
    return _like(column, text) if sign == "like" else _containing(column, text)


def _containing(column: sa.ColumnElement[Any], text: str) -> Condition:
    return column.contains(fold(text), autoescape=True)


def _like(column: sa.ColumnElement[Any], pattern: str, start: str = "", has_wildcards: bool = True) -> Condition:
    """`*` and `%` stand for any text, and `?` for one character. An underscore is part of too many names."""
    escaped = re.sub(r"[_!]" if has_wildcards else r"[_!%]", r"!\g<0>", fold(pattern))
    return column.like(start + (escaped.translate(str.maketrans("*?", "%_")) if has_wildcards else escaped), escape="!")
