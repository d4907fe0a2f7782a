"""The values nested in a column, as rows of their own. Structs, lists, maps and JSON text are all read as JSON."""

from collections.abc import Mapping, Sequence

from airflow_governance.model.names import spellings_of
from airflow_governance.quality.contracts.data.fields import Field, Held
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.storage import StorageType, Stored
from airflow_governance.quality.engine import SelectEngine
from airflow_governance.quality.sql import Fragment, Sql, call, column

_DOCUMENT = StorageType(Stored.DOCUMENT)


def is_shaped(field: Field, shape: str) -> Sql:
    """:param shape: ARRAY or OBJECT."""
    return Sql(":kind = :shape", kind=call("JSON_TYPE", field.json), shape=shape)


def members(field: Field, shape: str) -> Fragment:
    """A list of an array's items or an object's values."""
    return call("JSON_EXTRACT", field.json, "$[*]" if shape == "ARRAY" else "$.*")


def properties_of(relation: Relation, field: Field, names: Sequence[str]) -> Relation:
    """A row for each object. JSON may leave a property out of them all, but a struct that does so lacks it."""
    keys = _unnested(relation, field, "OBJECT", call("JSON_KEYS", field.json))
    present = [key for (key,) in keys.engine.run(Sql("SELECT DISTINCT :x FROM source", x=column("")))]
    spellings = {name: next(iter(spellings_of(name, present)), name) for name in names}
    is_fixed = field.stored is Stored.STRUCT and bool(present)
    values = {
        name: call("JSON_EXTRACT", field.json, "/" + key.replace("~", "~0").replace("/", "~1"))
        for name, key in spellings.items()
        if key in present or not is_fixed
    }
    return _selected(relation, field, "OBJECT", values)


def items_of(relation: Relation, field: Field, shape: str) -> Relation:
    """A row for each item of an array, or each value of a map. Its one column has no name."""
    return _unnested(relation, field, shape, members(field, shape))


def keys_of(relation: Relation, field: Field) -> Relation:
    """JSON makes every key a string, so keys are untyped."""
    keys = _unnested(relation, field, "OBJECT", call("JSON_KEYS", field.json))
    return Relation(keys.engine, [Field("", StorageType(), Held.AS_TEXT)])


def _unnested(relation: Relation, field: Field, shape: str, values: Fragment) -> Relation:
    return _selected(relation, field, shape, {"": call("UNNEST", values)})


def _selected(relation: Relation, field: Field, shape: str, values: Mapping[str, Fragment]) -> Relation:
    engine = relation.engine
    assert isinstance(engine, SelectEngine)
    select = Sql("SELECT :all, 1 FROM source WHERE :fits", all=list(values.values()), fits=is_shaped(field, shape))
    names = [f"v{number}" for number in range(len(values) + 1)]
    columns = [f"NULLIF(CAST({name} AS STRING), 'null') AS c{number}" for number, name in enumerate(names)]
    sql = f"SELECT {', '.join(columns)} FROM ({engine.statement(select)[0]}) AS nested({', '.join(names)})"
    fields = [Field(name, _DOCUMENT, Held.AS_JSON) for name in values]
    return Relation(engine.over(sql, values), fields)
