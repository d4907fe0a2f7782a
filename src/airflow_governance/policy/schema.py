"""The policy file's JSON Schema, which gives editors completion. Only loading the file checks all of it."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from airflow_governance.classify import BUILT_IN_CLASSES, BUILT_IN_TERMS
from airflow_governance.masks import MASKS
from airflow_governance.policy.document import Document
from airflow_governance.policy.policy import Policy


def json_schema() -> dict[str, Any]:
    models: list[type[BaseModel]] = [Document, *MASKS.values()]
    _, schema = models_json_schema([(model, "validation") for model in models])
    parts = schema["$defs"]
    with_parameters = {name: {"$ref": f"#/$defs/{mask.__name__}"} for name, mask in MASKS.items()}
    one_key = {"type": "object", "minProperties": 1, "maxProperties": 1, "additionalProperties": False}
    parts["Mask"] = {"anyOf": [{"enum": list(MASKS)}, one_key | {"properties": with_parameters}]}
    for part in parts.values():
        # YAML lets a section be left empty.
        part.update({"type": ["object", "null"]} if "properties" in part else {})
    for section in parts["Document"]["properties"].values():
        section["type"] = ["object", "null"]
    parts["Shuffle"]["properties"]["within"]["type"] = ["array", "string"]
    built_in = {
        "data_class": [each.name for each in BUILT_IN_CLASSES],
        "term": list(BUILT_IN_TERMS),
        "classification": list(Policy().vocabulary.classifications),
    }
    for key, names in built_in.items():
        parts["When"]["properties"][key]["examples"] = names
    document = parts.pop("Document") | {"title": "Governance policy"}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **document, "$defs": parts}
