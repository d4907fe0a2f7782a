"""Measures YAML while it is parsed. A few aliases can stand for gigabytes.

It is down here so that reading a contract's schedules, which each parse of a DAG file does, loads no engine.
"""

from collections.abc import Iterator

import yaml

from airflow_governance.model.limits import MAX_YAML_CHARACTERS, MAX_YAML_DEPTH, MAX_YAML_NODES


class TooLargeError(Exception):
    def __init__(self, line: int) -> None:
        super().__init__(
            f"the limits are {MAX_YAML_DEPTH} levels, and {MAX_YAML_NODES:,} keys and values of "
            f"{MAX_YAML_CHARACTERS:,} characters in all, with aliases expanded."
        )
        self.line = line


def measured_events(text: str) -> Iterator[yaml.Event]:
    """Go through these before the text is loaded. libyaml is quick, but its loader would overflow the stack."""
    nodes = characters = 0
    unfinished: list[tuple[str | None, int, int]] = []  # Anchors, with the counts before them.
    anchored: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            size = anchored[event.anchor] = (1, len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            # An alias within its own anchor has no end. An unknown one is the loader's to explain.
            is_endless = any(anchor == event.anchor for anchor, _, _ in unfinished)
            size = (MAX_YAML_NODES, 0) if is_endless else anchored.get(event.anchor, (1, 0))
        elif isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event.anchor, nodes, characters))
            size = (1, 0)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, nodes_before, characters_before = unfinished.pop()
            anchored[anchor] = (nodes - nodes_before, characters - characters_before)
            continue
        else:
            continue
        nodes, characters = nodes + size[0], characters + size[1]
        if len(unfinished) > MAX_YAML_DEPTH or nodes > MAX_YAML_NODES or characters > MAX_YAML_CHARACTERS:
            raise TooLargeError(event.start_mark.line + 1 if event.start_mark else 1)
        yield event
