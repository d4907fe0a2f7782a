"""The columns of two joined relations."""

from sqlglot import exp

from airflow_governance.lineage.sql.flows import merged
from airflow_governance.lineage.sql.relations import GAP, Field, Relation
from airflow_governance.lineage.sql.text.grammar import Grammar

_KEYS_STAY_IN_PLACE = ("sqlite", "duckdb")


def joined(left: Relation, right: Relation, join: exp.Join, grammar: Grammar) -> Relation:
    if join.kind in ("SEMI", "ANTI"):
        return right if join.side == "RIGHT" else left
    names = _shared_names(left, right, join, grammar)
    if not names and join.method != "NATURAL":
        return Relation(left.fields + right.fields)

    exact = grammar.exact
    keys = Relation.of(_key(name, left, right, join, exact) for name in names)

    def others(side: Relation) -> list[Field]:
        return [column for column in side.fields if not (column.name and keys.named(column.name, exact))]

    def keys_in(side: Relation) -> list[Field]:
        return [key for name in side.names if name for key in keys.named(name, exact)]

    if None in left.names + right.names and (left.is_open or right.is_open or join.method == "NATURAL"):
        return Relation((GAP, *keys.fields, *others(left), *others(right), GAP))
    if grammar.name in _KEYS_STAY_IN_PLACE:
        in_place = [(column.name and keys.named(column.name, exact)) or [column] for column in left.fields]
        return Relation((*(columns[0] for columns in in_place), *others(right)))
    if grammar.name == "mysql":
        first, second = (right, left) if join.side == "RIGHT" else (left, right)
        return Relation((*keys_in(first), *others(first), *others(second)))
    return Relation((*keys.fields, *others(left), *others(right)))


def _key(name: str, left: Relation, right: Relation, join: exp.Join, exact: bool) -> Field:
    """An outer join takes a key from its own side, if that side surely has it."""
    sides = {"LEFT": [left], "RIGHT": [right]}.get(join.side, [left, right])
    if join.method == "NATURAL" and not sides[0].named(name, exact):
        sides = [left, right]
    spelling = next((column.name for column in left.named(name, exact)), name)
    return Field(spelling, merged(side.flow_of(name, exact) for side in sides))


def _shared_names(left: Relation, right: Relation, join: exp.Join, grammar: Grammar) -> list[str]:
    if join.method != "NATURAL":
        return [grammar.name_of(name) for name in join.args.get("using") or ()]
    return [
        name
        for name in dict.fromkeys(filter(None, left.names + right.names))
        if all(side.named(name, grammar.exact) or side.possibly_named(name) for side in (left, right))
        and (name in left.names or not left.named(name, grammar.exact))
    ]
