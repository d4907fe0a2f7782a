"""Masks the fields of structs, lists and JSON in place. A field that the plan doesn't know never goes out."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

import msgspec
import pyarrow as pa

from airflow_governance.classify.nesting.paths import ITEMS, Path
from airflow_governance.datasets.text import JSON, json_text
from airflow_governance.masks import Encrypt, EncryptDeterministic, Keep, Mask, Nullify
from airflow_governance.masks.arrays import change_leaves
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Transform
from airflow_governance.protect.strays import without_strays
from airflow_governance.protect.verify import applied

Place = tuple[Any, str | int]
"""A JSON object or array, and a key or an index in it."""

_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?")


def _not_json(constant: str) -> NoReturn:
    raise ValueError


_decode = json.JSONDecoder(parse_int=msgspec.Raw, parse_float=msgspec.Raw, parse_constant=_not_json).decode


class InPlace(Mask):
    """Gives each field of a nested column a mask of its own. The plan makes it, and no policy names it."""

    name = "in_place"

    by_path: tuple[tuple[Path, Mask], ...]
    members: frozenset[Path] = frozenset()
    """In JSON, the keys that may stay. Any other could itself be data."""
    spared: frozenset[str] = frozenset()
    """Data classes that a rule keeps, whose values are therefore no strays."""

    def bind(self, subkeys: Subkeys) -> "FieldMasker":
        return FieldMasker(self, subkeys)

    def output_type(self, type_: pa.DataType) -> pa.DataType:
        def of_leaf(path: Path, leaf: pa.Array) -> pa.Array:
            return pa.nulls(0, dict(self.by_path).get(path, Keep()).output_type(leaf.type))

        return change_leaves(pa.nulls(0, type_), of_leaf).type if pa.types.is_nested(type_) else type_

    def __str__(self) -> str:
        masked = (f"{spelt(path)}: {mask}" for path, mask in self.by_path if not isinstance(mask, Keep))
        return f"{self.name}({', '.join(masked)})"


def spelt(path: Path) -> str:
    return "".join(step if step == ITEMS else f".{step}" for step in path).removeprefix(".")


@dataclass
class Documents:
    """Parsed JSON, with numbers as they were typed. A text that is no object or array is None."""

    roots: list[Any]
    leaves: dict[Path, list[Place]] = field(default_factory=lambda: defaultdict(list))
    members: Counter[Path] = field(default_factory=Counter)
    left_out: int = 0

    @classmethod
    def read(cls, texts: pa.Array, known: frozenset[Path] | None = None) -> "Documents":
        """:param known: If given, all other members are left out."""
        documents = cls([])
        for text in texts.cast(pa.string()).to_pylist():
            documents.roots.append(root := _parsed(text))
            documents.left_out += bool(text) and root is None
            pending: list[tuple[Path, Any]] = [] if root is None else [((), root)]
            while pending:
                pending += documents._note(*pending.pop(), known)
        return documents

    def _note(self, outer: Path, container: Any, known: frozenset[Path] | None) -> Iterator[tuple[Path, Any]]:
        is_object = isinstance(container, dict)
        for key, value in list(container.items() if is_object else enumerate(container)):
            path = (*outer, str(key) if is_object else ITEMS)
            if is_object and known is None:
                self.members[path] += 1
            elif is_object and known is not None and path not in known:
                del container[key]
                self.left_out += 1
                continue
            if isinstance(value, dict | list):
                yield path, value
            elif value is not None:
                self.leaves[path].append((container, key))

    def written(self, type_: pa.DataType) -> pa.Array:
        return pa.array((None if root is None else json_text(root) for root in self.roots), pa.string()).cast(type_)


def _parsed(text: str | None) -> Any:
    try:
        root = _decode(text or "")
        # What can't be written again, such as half of a surrogate pair, is no use either.
        return root if isinstance(root, dict | list) and ("\\u" not in (text or "") or json_text(root)) else None
    except (ValueError, RecursionError):
        return None


def _verified(mask: Mask, subkeys: Subkeys) -> Transform:
    return partial(applied, mask, mask.bind(subkeys), subkeys)


class FieldMasker:
    def __init__(self, mask: InPlace, subkeys: Subkeys) -> None:
        self._mask, self._masks = mask, dict(mask.by_path)
        self._transforms = {path: _verified(each, subkeys) for path, each in mask.by_path}
        # A JSON number has to come back from its ciphertext as a number.
        self._for_literals = {
            path: _verified(each.fitted(JSON), subkeys)
            for path, each in mask.by_path
            if isinstance(each, Encrypt | EncryptDeterministic)
        }

    def __call__(self, values: pa.Array, counts: Counter[str] | None = None) -> pa.Array:
        """:param counts: Gains how many fields were `unreadable`, and how many held `strays`."""
        counts = Counter() if counts is None else counts
        if pa.types.is_nested(values.type):
            masked = change_leaves(values, lambda path, leaf: self._leaf(path, leaf, counts))
            return masked.cast(self._mask.output_type(values.type))
        documents = Documents.read(values, self._mask.members)
        counts["unreadable"] += documents.left_out
        for path, places in documents.leaves.items():
            by_kind: dict[bool, list[Place]] = defaultdict(list)
            for container, key in places:
                by_kind[isinstance(container[key], str)].append((container, key))
            for is_text, some in by_kind.items():
                old = [container[key] for container, key in some]
                new = self._texts(path, old, counts) if is_text else self._literals(path, old, counts)
                for (container, key), value in zip(some, new, strict=True):
                    container[key] = value
        return documents.written(values.type)

    def _leaf(self, path: Path, values: pa.Array, counts: Counter[str]) -> pa.Array:
        mask = self._masks.get(path)
        if isinstance(mask, Keep):
            masked, strays = without_strays(values, self._mask.spared)
            counts["strays"] += strays
            return masked
        masked = self._transforms[path](values) if mask else pa.nulls(len(values), values.type)
        if not isinstance(mask, Nullify):
            counts["unreadable"] += masked.null_count - values.null_count
        return masked

    def _texts(self, path: Path, texts: Iterable[str], counts: Counter[str]) -> Iterable[Any]:
        return list(self._leaf(path, pa.array(texts, pa.string()), counts).to_pylist())

    def _literals(self, path: Path, literals: list[Any], counts: Counter[str]) -> Iterable[Any]:
        """Numbers and booleans. They stay numbers where their mask keeps a column's type."""
        mask, texts = self._masks.get(path), list(map(json_text, literals))
        if isinstance(mask, Keep):
            return literals
        if path in self._for_literals:
            return list(self._for_literals[path](pa.array(texts).cast(JSON)).to_pylist())
        stays = mask is not None and ("type" in mask.keeps or not mask.gives_text)
        results = self._texts(path, texts, counts)
        return (msgspec.Raw(each) if stays and each and _NUMBER.fullmatch(each) else each for each in results)
