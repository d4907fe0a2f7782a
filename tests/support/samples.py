"""Small made-up inputs, and what tests need of the public ones."""

import json
import re
import sqlite3
from contextlib import closing

import jsonschema
from referencing import Registry, Resource

PEOPLE = """\
id,first_name,email,ssn,birth_date,zip,plan,amount
1,Maria,maria@example.org,312-58-7741,1983-04-17,02151,pro,10.5
2,James,james@example.org,423-11-9082,1975-11-02,94110,free,0.25
3,Linda,,534-77-1203,1990-06-30,60614,pro,7.0
"""
PEOPLE_MASKS = {
    "first_name": "redact",
    "email": "hash",
    "ssn": "hash",
    "birth_date": "generalize(to=year)",
    "zip": "generalize(prefix=3)",
}


def is_token(value):
    return bool(re.fullmatch(r"gh1_[0-9a-f]{6}_[0-9a-f]{24}", value or ""))


def copy_to_postgres(sqlite_path, postgres, tables):
    with closing(sqlite3.connect(f"file:{sqlite_path}?mode=ro", uri=True)) as source:
        for table in tables:
            columns = [
                f'"{name}" {kind.replace("NVARCHAR", "varchar").replace("DATETIME", "timestamp")}{" primary key" * key}'
                for _, name, kind, _, _, key in source.execute(f"pragma table_info({table})")
            ]
            postgres.run(f'create table "{table}" ({", ".join(columns)})')
            for row in source.execute(f"select * from {table}"):
                postgres.run(f'insert into "{table}" values ({", ".join(["%s"] * len(row))})', row)


def validate_events(events, spec_folder):
    """Check each event against the OpenLineage spec, and each standard facet against its own. Gives those facets."""
    schemas = {path.stem: json.loads(path.read_text()) for path in spec_folder.rglob("*.json")}
    core = schemas["OpenLineage"]

    def retrieve(uri):
        return Resource.from_contents(schemas[uri.rpartition("/")[2].removesuffix(".json")])

    def validate(value, reference):
        validator = jsonschema.Draft202012Validator
        validator(
            {"$ref": reference}, registry=Registry(retrieve=retrieve), format_checker=validator.FORMAT_CHECKER
        ).validate(value)

    checked = set()
    for event in events:
        validate(event, f"{core['$id']}#/$defs/RunEvent")
        for dataset in event["inputs"] + event["outputs"]:
            for kind in ("facets", "inputFacets", "outputFacets"):
                for key, facet in dataset.get(kind, {}).items():
                    schema = schemas[facet["_schemaURL"].partition("#")[0].rpartition("/")[2].removesuffix(".json")]
                    assert key in schema["properties"]
                    validate({key: facet}, schema["$id"])
                    checked.add(key)
    return checked
