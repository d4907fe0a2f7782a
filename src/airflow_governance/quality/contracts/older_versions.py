"""What version 3.0 of the standard spelt in another way."""

from typing import Any

_METRICS = {"duplicateCount": "duplicateValues", "validValues": "invalidValues", "nullCheck": "nullValues"}
_BOUNDS = {"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"}


def upgrade(content: dict[str, Any]) -> None:
    """Respells the contract in place, so that each part keeps its line."""
    _upgrade_elements(content.get("schema"), str(content.get("apiVersion")).startswith("v3.0."))


def _upgrade_elements(elements: Any, is_old: bool) -> None:
    for element in _mappings(elements):
        for rule in _mappings(element.get("quality")):
            _upgrade_rule(rule)
        for options in _mappings(element.get("logicalTypeOptions")) if is_old else ():
            for exclusive, bound in _BOUNDS.items():
                if isinstance(options.get(exclusive), bool) and options.pop(exclusive) and bound in options:
                    options[exclusive] = options.pop(bound)
        _upgrade_elements(element.get("properties"), is_old)
        _upgrade_elements(element.get("items"), is_old)


def _upgrade_rule(rule: dict[str, Any]) -> None:
    old_name = rule.get("rule")
    if not isinstance(old_name, str) or "metric" in rule:
        return
    rule["metric"] = _METRICS.get(old_name, old_name)
    if "validValues" in rule:
        rule["arguments"] = {"validValues": rule.pop("validValues")}
    if old_name in ("validValues", "nullCheck") and not any(key.startswith("must") for key in rule):
        rule["mustBe"] = 0


def _mappings(value: Any) -> list[dict[str, Any]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
