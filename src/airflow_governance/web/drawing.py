"""Where each part of a lineage graph goes. Data flows from left to right, and a task stands before what it writes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from fast_sugiyama import from_edges

from airflow_governance.catalog.browsing.hits import ColumnHit, DatasetHit
from airflow_governance.catalog.browsing.surroundings import Passage, Strand
from airflow_governance.jobs.browsing.lineage import Graph
from airflow_governance.model.names import fold
from airflow_governance.model.tags import SAME_ROWS

CARD_WIDTH, HEAD_HEIGHT, ROW_HEIGHT, TASK_WIDTH, TASK_HEIGHT = 216, 50, 22, 112, 22
_TASK_GAP, _LAYER_GAP, _GAP, _MARGIN, _LANE = 14, 56, 14, 20, 7
_PITCH = TASK_WIDTH + _TASK_GAP + CARD_WIDTH + _LAYER_GAP
_MOST_ROWS, _MOST_STRANDS = 60, 3_000

Point = tuple[float, float]
_Node = str | int
"""A dataset is its id as text. The layout adds numbers, for the lanes in which long wires cross a layer."""


@dataclass
class Card:
    dataset: DatasetHit
    rows: Sequence[ColumnHit]
    unshown_rows: int
    jobs: dict[str, Passage] = field(default_factory=dict)
    x: float = 0
    y: float = 0

    @property
    def height(self) -> float:
        return HEAD_HEIGHT + ROW_HEIGHT * (len(self.rows) + bool(self.unshown_rows)) + 4 * bool(self.rows)

    @property
    def room(self) -> float:
        return max(self.height, HEAD_HEIGHT + (TASK_HEIGHT + 4) * (len(self.jobs) - 1))

    def task_at(self, job: str) -> Point:
        """The middle of its left end."""
        return self.x - _TASK_GAP - TASK_WIDTH, self.y + HEAD_HEIGHT / 2 + (TASK_HEIGHT + 4) * list(self.jobs).index(
            job
        )

    def level_of(self, column: str) -> float:
        """The header stands for the columns that have no row."""
        rows = (number for number, row in enumerate(self.rows) if fold(row.name) == fold(column))
        return self.y + next((HEAD_HEIGHT + ROW_HEIGHT * (number + 0.5) for number in rows), HEAD_HEIGHT / 2)


@dataclass(frozen=True)
class Wire:
    passage: Passage
    strand: Strand | None
    path: str


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    cards: dict[int, Card]
    wires: list[Wire]


def draw(graph: Graph) -> Drawing:
    cards = {each.id: _card(each, graph.columns.get(each.id, [])) for each in graph.datasets}
    for passage in (each for each in graph.passages if each.job != SAME_ROWS):
        cards[passage.target_id].jobs.setdefault(passage.job, passage)
    lanes = _place(cards, sorted({(each.source_id, each.target_id) for each in graph.passages}))
    is_legible = sum(len(each.strands) for each in graph.passages) <= _MOST_STRANDS
    wires = [wire for each in graph.passages for wire in _wires(each, cards, lanes, is_legible)]
    levels = [*(card.y + card.room for card in cards.values()), *(y for lane in lanes.values() for _, y in lane)]
    width = max(card.x for card in cards.values()) + CARD_WIDTH + _MARGIN
    return Drawing(width, max(levels) + _MARGIN, cards, wires)


def _card(dataset: DatasetHit, columns: Sequence[ColumnHit]) -> Card:
    shown = {each.name for each in sorted(columns, key=lambda each: not each.tags)[:_MOST_ROWS]}
    return Card(dataset, [each for each in columns if each.name in shown], len(columns) - len(shown))


def _place(cards: dict[int, Card], pairs: list[tuple[int, int]]) -> dict[tuple[int, int], list[Point]]:
    """Gives the points that a wire between two datasets goes through."""
    if not pairs:
        (only,) = cards.values()
        only.x = only.y = _MARGIN
        return {}
    named = [(str(source), str(target)) for source, target in pairs]
    ((positions, _, _, steps),) = from_edges(named, transpose=len(pairs) < 500)
    layers, places = defaultdict[float, list[_Node]](list), dict[_Node, Point]()
    for node, (_, down) in sorted(positions, key=lambda each: (each[1][0], str(each[0]))):
        layers[-down].append(node)

    def room(node: _Node) -> float:
        return cards[int(node)].room + _GAP if isinstance(node, str) else _LANE

    # The layout gives the order. Its own places take all nodes to be of one size, and leave wide gaps.
    tallest = max(sum(map(room, layer)) for layer in layers.values())
    left = _MARGIN + (TASK_WIDTH + _TASK_GAP) * any(cards[int(node)].jobs for node in layers[min(layers)])
    for number, (_, layer) in enumerate(sorted(layers.items())):
        x, y = left + number * _PITCH, _MARGIN + (tallest - sum(map(room, layer))) / 2
        for node in layer:
            places[node], y = (x, y), y + room(node)
            if isinstance(node, str):
                cards[int(node)].x, cards[int(node)].y = places[node]
    return dict(_lanes(steps or (), places))


def _lanes(
    steps: Iterable[tuple[_Node, _Node]], places: dict[_Node, Point]
) -> Iterator[tuple[tuple[int, int], list[Point]]]:
    onward = {one: other for one, other in steps if isinstance(one, int)}
    for source, node in ((one, other) for one, other in steps if isinstance(one, str)):
        points: list[Point] = []
        while isinstance(node, int):
            x, y = places[node]
            points += (x - _TASK_GAP - TASK_WIDTH, y), (x + CARD_WIDTH, y)
            node = onward[node]
        yield (int(source), int(node)), points


def _wires(
    passage: Passage, cards: dict[int, Card], lanes: dict[tuple[int, int], list[Point]], by_column: bool
) -> Iterator[Wire]:
    source, target = cards[passage.source_id], cards[passage.target_id]
    lane, right = lanes.get((passage.source_id, passage.target_id), []), source.x + CARD_WIDTH
    end = (target.x, target.level_of("")) if passage.job == SAME_ROWS else target.task_at(passage.job)
    yield Wire(passage, None, _curve([(right, source.level_of("")), *lane, end]))
    for strand in passage.strands if by_column and (source.rows or target.rows) else ():
        start, level = (right, source.level_of(strand.source)), target.level_of(strand.target)
        before = end if level == target.level_of("") else (target.x - _TASK_GAP - TASK_WIDTH, level)
        last = [] if before == end else [(target.x, level)]
        yield Wire(passage, strand, _curve([start, *lane, before, *last]))


def _curve(points: Sequence[Point]) -> str:
    """It is level at each point."""
    parts = [f"M{points[0][0]:.0f} {points[0][1]:.0f}"]
    for (x, y), (to_x, to_y) in pairwise(points):
        reach = (to_x - x) / 2 if to_x > x else _LAYER_GAP * 2
        parts.append(f"C{x + reach:.0f} {y:.0f} {to_x - reach:.0f} {to_y:.0f} {to_x:.0f} {to_y:.0f}")
    return "".join(parts)
