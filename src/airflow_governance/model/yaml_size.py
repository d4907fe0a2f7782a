"""Measures YAML while it is parsed. A few aliases can stand for gigabytes.

It is down here so that reading a contract's schedules, which each parse of a DAG file does, loads no engine.
"""

import yaml

from airflow_governance.model.limits import MAX_YAML_CHARACTERS, MAX_YAML_DEPTH, MAX_YAML_NODES


class TooLargeError(Exception):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"the limits are {MAX_YAML_DEPTH} levels, and {MAX_YAML_NODES:,} keys and values of "
            f"{MAX_YAML_CHARACTERS:,} characters in all, with aliases expanded."
        )
        self.line = line


class YamlSize:
    def __init__(self) -> None:
        self._nodes = self._characters = 0
        self._open: list[tuple[str | None, int, int]] = []
        """Each unfinished node's anchor, with the counts before it."""
        self._anchored: dict[str | None, tuple[int, int]] = {}

    def add(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.AliasEvent):
            # An alias within its own anchor has no end. An unknown one is the loader's to explain.
            is_endless = any(anchor == event.anchor for anchor, _, _ in self._open)
            self._count(*(MAX_YAML_NODES, 0) if is_endless else self._anchored.get(event.anchor, (0, 0)))
        elif isinstance(event, yaml.NodeEvent):
            self._open.append((event.anchor, self._nodes, self._characters))
            self._count(1, len(event.value) if isinstance(event, yaml.ScalarEvent) else 0)
        if isinstance(event, yaml.ScalarEvent | yaml.CollectionEndEvent):
            anchor, nodes, characters = self._open.pop()
            self._anchored[anchor] = (self._nodes - nodes, self._characters - characters)
        if len(self._open) > MAX_YAML_DEPTH or self._nodes > MAX_YAML_NODES or self._characters > MAX_YAML_CHARACTERS:
            raise TooLargeError(event.start_mark.line + 1 if event.start_mark else 1)

    def _count(self, nodes: int, characters: int) -> None:
        self._nodes += nodes
        self._characters += characters
