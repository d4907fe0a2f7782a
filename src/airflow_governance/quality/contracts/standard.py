"""The standard's JSON Schema, and its verdicts in words that quote no value."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from jsonschema import Draft201909Validator, ValidationError, validators
from jsonschema.exceptions import best_match

from airflow_governance.model.errors import did_you_mean
from airflow_governance.policy.yaml_file import Address

_TYPES = {
    "string": "text",
    "object": "a mapping",
    "array": "a list",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "null": "null",
}
_DEMANDS = {
    "minimum": "has to be at least {}",
    "exclusiveMinimum": "has to be more than {}",
    "minItems": "needs at least {} items",
    "maxItems": "can have at most {} items",
    "uniqueItems": "has the same item twice",
    "pattern": "has to match {}",
    "not": "can't have `from`: a property's relationship starts at that property",
}
_MOST_CHOICES_SHOWN = 12


def violations(content: dict[str, Any]) -> Iterator[tuple[Address, str]]:
    for error in _validator().iter_errors(content):
        yield from _explained(error)
    if str(content.get("apiVersion")).startswith("v2."):
        yield ("apiVersion",), "only version 3 of the standard is supported."


@cache
def _validator() -> Any:
    schema = json.loads(files("open_data_contract_standard").joinpath("schema.json").read_bytes())
    definitions = schema["$defs"]
    # As published, these apply to a property with no logicalType too, which the standard allows.
    for branch in definitions["SchemaBaseProperty"]["allOf"]:
        if branch.get("if", {}).get("properties", {}).get("logicalType", {}).get("const") in ("map", "vector"):
            branch["if"]["required"] = ["logicalType"]
    # The standard's text has a rule with two comparisons, which its schema refuses.
    operators = definitions["DataQualityOperators"]
    operators["properties"] = {key: each for one in operators.pop("oneOf") for key, each in one["properties"].items()}
    operators["someOf"] = list(operators["properties"])
    keywords = {"unevaluatedProperties": _unknown_keys, "additionalProperties": _unknown_keys, "someOf": _some_of}
    # With `$schema` in it, the root would be checked by the plain validator.
    del schema["$schema"]
    return validators.extend(Draft201909Validator, keywords)(schema)


def _unknown_keys(validator: Any, allowed: Any, instance: Any, schema: dict[str, Any]) -> Iterator[ValidationError]:
    """The library's own takes a mapping's every key for unknown once one value is wrong, and validates it all again."""
    if allowed is False and isinstance(instance, dict):
        known = set(_keys(validator, schema, instance))
        for key in instance.keys() - known:
            yield ValidationError(f"the key {key!r} is not allowed here.{did_you_mean(key, known)}", path=[key])


def _keys(validator: Any, schema: dict[str, Any], instance: dict[str, Any]) -> Iterator[str]:
    yield from schema.get("properties", ())
    parts = [*schema.get("allOf", ()), *schema.get("oneOf", ())]
    if "$ref" in schema:
        target = _validator().schema
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        parts.append(target)
    if "if" in schema and validator.evolve(schema=schema["if"]).is_valid(instance):
        parts.append(schema["then"])
    for part in parts:
        yield from _keys(validator, part, instance)


def _some_of(validator: Any, keys: list[str], instance: Any, schema: dict[str, Any]) -> Iterator[ValidationError]:
    if isinstance(instance, dict) and not instance.keys() & keys:
        yield ValidationError(f"the rule needs a comparison: one of {', '.join(keys)}.")


def _explained(error: Any) -> Iterator[tuple[Address, str]]:
    address, keyword, demand = tuple(error.absolute_path), error.validator, error.validator_value
    name = next((repr(step) for step in reversed(address) if isinstance(step, str)), "the contract")
    subject = f"an item of {name}" if address and isinstance(address[-1], int) else name
    if error.context:
        # Of the forms that a value may take, the one that was meant is of its type.
        misfits = {each.schema_path[0] for each in error.context if each.validator == "type" and not each.path}
        meant = [each for each in error.context if each.schema_path[0] not in misfits]
        branch = best_match(meant or error.context, key=lambda each: len(each.path))
        while branch.parent is not error:
            branch = branch.parent
        for each in error.context:
            if each.schema_path[0] == branch.schema_path[0]:
                yield from _explained(each)
    elif keyword == "required":
        yield from ((address, f"{subject} needs the key {key!r}.") for key in demand if key not in error.instance)
    elif keyword == "type":
        kinds = [demand] if isinstance(demand, str) else demand
        needs_quotes = "string" in kinds and not isinstance(error.instance, dict | list | None)
        wanted = " or ".join(_TYPES[kind] for kind in kinds)
        yield address, f"{subject} has to be {wanted}.{' Quote it.' * needs_quotes}"
    elif keyword == "enum":
        choices = f" It is one of {', '.join(demand)}." * (len(demand) <= _MOST_CHOICES_SHOWN)
        yield address, f"the standard has no such {name}.{did_you_mean(str(error.instance), demand) or choices}"
    elif keyword in ("unevaluatedProperties", "additionalProperties", "someOf"):
        is_option = address[-2:-1] == ("logicalTypeOptions",)
        yield address, error.message + " The options depend on the property's logicalType." * is_option
    else:
        yield address, f"{subject} {_DEMANDS.get(keyword, 'has a form that the standard lacks').format(demand)}."
