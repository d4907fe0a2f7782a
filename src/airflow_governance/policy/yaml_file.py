"""The one YAML loader: it refuses repeated keys, takes only true and false as booleans, and remembers lines."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml

from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_POLICY_BYTES, MAX_YAML_DEPTH
from airflow_governance.model.yaml_size import TooLargeError, measured_events
from airflow_governance.policy.pasted import is_in_curly_quotes, with_plain_spaces

Address = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")


class MalformedError(UsageError):
    def __init__(self, path: Path, line: int, problem: str) -> None:
        super().__init__(path, line, problem)
        self.path, self.line, self.problem = path, line, problem

    def __str__(self) -> str:
        return f"{self.path}, line {self.line}: {self.problem}"


def _composed(text: str) -> yaml.Node | None:
    for event in measured_events(text):
        if isinstance(event, yaml.ScalarEvent) and "\0" in event.value:
            problem = "found an escaped null character (NUL)"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]
    root: yaml.Node | None = yaml.compose(text, yaml.CSafeLoader)
    return root


def _with_pairs_joined(text: str) -> str:
    """JSON escapes an emoji as two halves, which libyaml refuses."""
    return _ESCAPED_PAIR.sub(lambda found: json.loads(f'"{found[0]}"'), text)


@dataclass
class YamlFile:
    path: Path
    content: Any = None
    _lines: dict[Address, int] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.parse(read_text(path), path)

    @classmethod
    def parse(cls, text: str, path: Path) -> Self:
        """:param path: What messages call the text."""
        file, text = cls(path), _with_pairs_joined(with_plain_spaces(text))
        try:
            root = _composed(text)
        except yaml.MarkedYAMLError as error:
            line, place = (error.problem_mark.line + 1, error.problem_mark.index) if error.problem_mark else (1, 0)
            # libyaml looks ahead, and has a limit of its own.
            if "nesting depth" in str(error.problem):
                raise MalformedError(path, line, str(TooLargeError(line))) from None
            is_tab = text[place : place + 1] == "\t"
            problem = "it has a tab where it needs spaces" if is_tab else error.problem
            raise MalformedError(path, line, f"this is not valid YAML: {problem}.") from None
        except (yaml.YAMLError, UnicodeError):
            raise UsageError(f"{path} is not a text file.") from None
        except TooLargeError as error:
            raise MalformedError(path, error.line, str(error)) from None
        file.content = root and file._value(root, ())
        return file

    def error(self, address: Sequence[str | int], problem: str) -> UsageError:
        return MalformedError(self.path, self.line(address), problem)

    def line(self, address: Sequence[str | int]) -> int:
        """The line of the value at this address, or of the nearest one that holds it."""
        holders = (tuple(address[:length]) for length in range(len(address), 0, -1))
        return next((self._lines[holder] for holder in holders if holder in self._lines), 1)

    def _value(self, node: yaml.Node, address: Address) -> Any:
        self._lines.setdefault(address, node.start_mark.line + 1)
        # Aliases can nest a value deeper than it is written.
        if len(address) > MAX_YAML_DEPTH:
            raise self.error(address, str(TooLargeError(self.line(address))))
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*address, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, address)
        assert isinstance(node, yaml.ScalarNode)
        if not node.style and is_in_curly_quotes(node.value) and "description" not in address:
            raise self.error(address, "the value is in curly quotes, which YAML takes for letters. Use straight ones.")
        return self._scalar(node)

    def _scalar(self, node: yaml.ScalarNode) -> Any:
        if not node.style and node.value.lower() in _WORDS:
            return _WORDS[node.value.lower()]
        return int(node.value) if not node.style and _INTEGER.fullmatch(node.value) else node.value

    def _mapping(self, node: yaml.MappingNode, address: Address) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            here = (*address, str(key.value) if isinstance(key, yaml.ScalarNode) else "")
            self._lines[here] = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(here, "a key must be plain text.")
            if key.value in mapping:
                raise self.error(here, f"the key {key.value!r} is repeated.")
            mapping[key.value] = self._value(value, here)
        return mapping


def read_text(path: Path) -> str:
    """The text of a file in whichever encoding it was saved."""
    try:
        with path.open("rb") as stream:
            raw = stream.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    return decoded(raw, path)


def decoded(raw: bytes, path: Path | str) -> str:
    """:param path: What messages call it."""
    if len(raw) > MAX_POLICY_BYTES:
        raise UsageError(f"{path} is larger than the limit of {MAX_POLICY_BYTES >> 20} MiB.")
    if b"\0" not in raw:
        with suppress(UnicodeError):
            return raw.decode("utf-8-sig")
    import chardet

    try:
        return raw.decode(chardet.detect(raw, max_bytes=MAX_POLICY_BYTES)["encoding"] or "utf-8")
    except UnicodeError:
        raise UsageError(f"{path} is not a text file.") from None
