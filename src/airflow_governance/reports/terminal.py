"""Tables for a terminal and for a task's log."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from airflow_governance.model.names import is_wildcard
from airflow_governance.model.results import (
    DatasetReport,
    DiscoverResult,
    Explanation,
    LineageResult,
    Link,
    MaskResult,
    ProfileResult,
)
from airflow_governance.model.tags import Hop, Tag, masked_by

Report = Iterator[RenderableType]

_LOG_WIDTH = 200
_MOST_COLUMNS_OF_A_LINK = 12
_MOST_ROWS_OF_DISCOVERY = 200


def plain(text: object, style: str = "") -> Text:
    """Users' text stays text: it is not read as markup, and can't send control codes to a terminal."""
    return Text(re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text)), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], dimmed: Sequence[bool] = ()) -> Table:
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        result.add_column(plain(header), overflow="fold")
    for number, row in enumerate(rows):
        cells = (plain("" if cell is None else cell) for cell in row)
        result.add_row(*cells, style="dim" if dimmed and dimmed[number] else None)
    return result


def as_log_text(report: Report) -> str:
    console = Console(file=(text := io.StringIO()), width=_LOG_WIDTH, color_system=None, force_terminal=False)
    for part in report:
        console.print(part)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def counted(number: int | None, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def discovery(result: DiscoverResult) -> Report:
    yield plain(
        f"Found {counted(len(result.inputs), 'dataset')}, with {counted(len(result.changes), 'change')}.", "bold"
    )
    shown = _MOST_ROWS_OF_DISCOVERY
    if result.inputs:
        yield table(["Dataset", "Columns"], [(each.name.name, len(each.columns)) for each in result.inputs[:shown]])
    if result.changes:
        rows = [(each.change, each.dataset.name, each.column, each.detail) for each in result.changes[:shown]]
        yield Text()
        yield table(["Change", "Dataset", "Column", "Detail"], rows)
    for problem in result.problems[:shown]:
        yield plain(problem, "yellow")
    if max(len(result.inputs), len(result.changes), len(result.problems)) > shown:
        yield plain(f"Only the first {shown} are listed.")


def plan(result: MaskResult) -> Report:
    audience = f" for {result.audience}" if result.audience else ""
    yield plain(f"Plan{audience}: {result.source.dataset.name} -> {result.target_uri}", "bold")
    rows = [(each.column, each.mask, each.reason) for each in result.plan]
    yield table(["Column", "Mask", "Why"], rows, [each.mask == "keep" for each in result.plan])
    for origin in result.row_filters:
        yield plain(f"Rows are filtered by {origin}.")
    if result.absent_columns:
        yield plain(f"The policy names columns that are not here: {', '.join(result.absent_columns)}", "yellow")
    yield from notes_on(result.source.dataset)
    yield from blind_spots(result.source)


def outcome(result: MaskResult) -> Report:
    if result.output is None:
        if result.preview:
            columns = [(name, *(row[name] for row in result.preview)) for name in result.preview[0]]
            yield table(["Column", *(f"Row {number}" for number in range(1, len(result.preview) + 1))], columns)
        yield plain("This was a dry run. Nothing was written.", "bold")
        return
    for column, count in result.strays.items():
        yield plain(f"{column}: replaced a stray identifier in {counted(count, 'value')}.", "yellow")
    for column, count in result.unreadable.items():
        yield plain(f"{column}: withheld {counted(count, 'value')} that could not be masked.", "yellow")
    if any(each.column in result.unreadable and each.mask.startswith("generalize(to=") for each in result.plan):
        yield plain("A year of two digits has no century, and a spreadsheet's serial number is not read as a date.")
    if result.filtered:
        yield plain(f"Row filters kept back {counted(result.filtered, 'row')}.")
    masked = sum(each.mask != "keep" for each in result.plan)
    done = f"Wrote {counted(result.output.rows, 'row')} to {result.target_uri}"
    yield plain(f"{done}, with {masked} of {counted(len(result.plan), 'column')} protected.", "bold")


def column_tags(column: str, tags: Sequence[Tag]) -> Report:
    yield plain(f"Tags of {column}", "bold")
    rows = dict.fromkeys((each.label, each.status, each.why) for each in tags)
    yield table(["Tag", "Status", "Why"], rows, [not status.protects for _, status, _ in rows])


def explanation(result: Explanation) -> Report:
    mask = masked_by(result.tags)
    yield plain(
        f"{result.column}" + (f", masked by {mask}" if mask else "") + ("" if result.tags else " has no tags."), "bold"
    )
    for tag in result.tags:
        attributes = "".join(f", {key}={value}" for key, value in tag.attributes.items())
        yield Text()
        yield plain(f"{tag.label}, {tag.status}{attributes}: {tag.reason}", "" if tag.status.protects else "dim")
        ends = [*(hop.source for hop in tag.path[1:]), result.column]
        if tag.path:
            steps = [(hop.source, hop.job, end, _how(hop)) for hop, end in zip(tag.path, ends, strict=True)]
            yield table(["From", "By", "To", "How"], steps)
    yield from blind_spots(result)


def _how(hop: Hop) -> str:
    notes = (
        hop.mask and f"masked by {hop.mask}",
        hop.unresolved and f"assumed because {hop.unresolved}",
        hop.via and f"through {hop.via}",
    )
    return "; ".join(filter(None, notes))


def lineage(result: LineageResult) -> Report:
    yield plain(result.dataset, "bold")
    for side, links in (("Upstream", result.upstream), ("Downstream", result.downstream)):
        yield Text()
        if links:
            rows = [(link.distance, link.source.name, link.job, link.target.name, _carried(link)) for link in links]
            yield table([side, "From", "By", "To", "Columns"], rows, [link.is_indirect for link in links])
        else:
            yield plain(f"Nothing is known {side.lower()}.")


def _carried(link: Link) -> str:
    columns = [
        *dict.fromkeys(
            f"{'*' if is_wildcard(edge.column) else edge.column}{'?' if edge.unresolved else ''}" for edge in link.edges
        )
    ]
    more = len(columns) - _MOST_COLUMNS_OF_A_LINK
    return ", ".join(columns[:_MOST_COLUMNS_OF_A_LINK]) + (f" and {more} more" if more > 0 else "")


def labels(tags: Sequence[Tag | None]) -> str:
    present = [tag for tag in tags if tag]
    mask = masked_by(present)
    return ", ".join(dict.fromkeys(str(tag.label) for tag in present)) + (f", masked by {mask}" if mask else "")


def notes_on(dataset: DatasetReport | None) -> Report:
    for note in dataset.notes if dataset else ():
        yield plain(note, "yellow")


def blind_spots(result: ProfileResult | Explanation) -> Report:
    for blind_spot in result.blind_spots:
        yield plain(f"Blind spot: {blind_spot}", "yellow")
