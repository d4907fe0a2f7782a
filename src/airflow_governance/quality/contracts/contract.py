"""A contract as it was written, in YAML or JSON."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import flaw_of
from airflow_governance.policy.yaml_file import Address, MalformedError, YamlFile, read_text
from airflow_governance.quality.contracts.older_versions import upgrade

_FRACTION = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_MERGE = "<<"
_MOST_VIOLATIONS = 1000


@dataclass(frozen=True, order=True)
class Problem:
    line: int
    message: str
    address: Address = field(compare=False)

    @property
    def rule(self) -> Address | None:
        """The address of the quality rule or the pattern that it lies in. It spoils that rule alone."""
        steps = self.address
        ends = (at + 2 for at, step in enumerate(steps[:-1]) if step == "quality" and isinstance(steps[at + 1], int))
        return next((steps[:end] for end in ends), steps if steps[-2:] == ("logicalTypeOptions", "pattern") else None)

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


class _ContractFile(YamlFile):
    def _scalar(self, node: yaml.ScalarNode) -> Any:
        value = super()._scalar(node)
        return Decimal(value) if isinstance(value, str) and not node.style and _FRACTION.fullmatch(value) else value

    def _mapping(self, node: yaml.MappingNode, address: Address) -> dict[str, Any]:
        own = super()._mapping(node, address)
        merged = own.get(_MERGE)
        bases = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(base, dict) for base in bases):
            return own
        del own[_MERGE]
        return {key: value for base in (*reversed(bases), own) for key, value in base.items()}


class Contract:
    """Raises UsageError only for text that is no YAML or JSON mapping. All else that is wrong is in `problems`.

    :param path: What messages call it. The relative paths of its servers start at that file's folder.
    """

    def __init__(self, text: str, path: Path) -> None:
        self.text, self.path = text, path
        # JSON may be indented with tabs, and has none inside its strings.
        is_json = text.lstrip().startswith("{")
        self._file = _ContractFile.parse(text.replace("\t", " ") if is_json else text, path)
        if not isinstance(self._file.content, dict):
            raise self._file.error((), "a contract is a mapping, with keys such as apiVersion, kind and schema.")
        self.content: dict[str, Any] = self._file.content
        """Plain values. A number with a fraction is a Decimal, and a date is text."""
        upgrade(self.content)

    @classmethod
    def read(cls, path: Path) -> "Contract":
        return cls(read_text(path), path)

    @property
    def id(self) -> str:
        return str(self.content.get("id", self.path.name))

    @property
    def version(self) -> str:
        return str(self.content.get("version", ""))

    @property
    def name(self) -> str:
        return str(self.content.get("name") or self.id)

    @property
    def objects(self) -> list[dict[str, Any]]:
        return list(self.content.get("schema") or [])

    @property
    def digest(self) -> str:
        """The same for two texts that differ only in layout and comments."""
        return hashlib.sha256(json.dumps(self.content, sort_keys=True, default=str).encode()).hexdigest()

    def line(self, address: Address) -> int:
        return self._file.line(address)

    @cached_property
    def problems(self) -> list[Problem]:
        """All that the standard forbids, and what we could not run or store, by line."""
        from airflow_governance.quality.contracts.patterns import bad_patterns
        from airflow_governance.quality.contracts.standard import violations

        found = [*islice(violations(self.content), _MOST_VIOLATIONS), *bad_patterns(self.content)]
        found += [(("id",), f"the id {flaw}.")] if (flaw := flaw_of(self.id)) else []
        return sorted({Problem(self.line(at), message, at) for at, message in found})

    def checked(self, *, but_for_rules: bool = False) -> "Contract":
        """Itself, or a UsageError with every problem."""
        problems = [each for each in self.problems if not (but_for_rules and each.rule)]
        if problems:
            raise UsageError("\n".join(f"{self.path}, {each}" for each in problems))
        return self


def problems_in(path: Path, text: str | None = None) -> list[Problem]:
    """Those of a contract's file, or of the text that is given for it, even if it is not YAML or JSON."""
    try:
        return (Contract.read(path) if text is None else Contract(text, path)).problems
    except MalformedError as error:
        return [Problem(error.line, error.problem, ())]
