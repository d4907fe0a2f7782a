"""Registered contracts, their results and their changes, for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from rich.segment import Segment

from airflow_governance.model.quality import Outcome
from airflow_governance.model.registry import ContractChange, ContractResult, RegisteredContract
from airflow_governance.reports.terminal import Report, plain, table


@dataclass(frozen=True)
class Verbatim:
    """A file's text, which may be redirected to a file again."""

    text: str

    def __rich_console__(self, *context: object) -> Iterator[Segment]:
        yield Segment(self.text)


def contracts(registered: Sequence[RegisteredContract]) -> Report:
    rows = [(each.id, each.name, each.version, each.revision, _time(each.at), each.actor) for each in registered]
    yield table(["Id", "Name", "Version", "Revision", "At", "By"], rows) if rows else plain("None is registered.")


def results(found: Sequence[ContractResult]) -> Report:
    rows = []
    for each in found:
        counts = Counter(check["status"] for check in each.outcome["checks"])
        staleness = " ".join(each.stale_because) or "no"
        rows.append((_time(each.at), each.actor, each.status, *(counts[status] for status in Outcome), staleness))
    headers = ["At", "By", "Status", "Passed", "Failed", "Errors", "Stale"]
    yield table(headers, rows, [each.is_stale for each in found]) if rows else plain("There is no result.")


def changes(found: Sequence[ContractChange]) -> Report:
    rows = [("breaking" if each.breaking else "", each.place or "the contract", each.change) for each in found]
    dimmed = [not each.breaking for each in found]
    yield table(["", "Where", "Change"], rows, dimmed) if rows else plain("Nothing has changed.")


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
