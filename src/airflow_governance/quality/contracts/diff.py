"""How one version of a contract differs from another. A change names what differs, and quotes no literal."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from airflow_governance.model.registry import ContractChange
from airflow_governance.quality.contracts.contract import Contract

Part = Mapping[str, Any]

_FLAGS = ("required", "unique", "primaryKey")
_TYPES = ("logicalType", "physicalType")
_CONSTRAINTS = ("enum", "relationships", "primaryKeyPosition", "map")
_PROSE = ("id", "name", "description", "businessImpact", "tags", "authoritativeDefinitions", "customProperties")
_NOT_MEASURED = (*_PROSE, "dimension", "method", "scheduler", "schedule", "driver")
_PARTS = ("logicalTypeOptions", "properties", "items", "quality")
_COMPARED_APART = (*_FLAGS, *_TYPES, *_CONSTRAINTS, *_PARTS, "name", "physicalName", "classification")


def changes_between(old: Contract, new: Contract) -> list[ContractChange]:
    """The breaking ones first."""
    before, after = old.checked().content, new.checked().content
    changes = [
        *_elements("", old.objects, new.objects),
        *_promises("", "server", before.get("servers"), after.get("servers")),
        *_promises("", "service level", before.get("slaProperties"), after.get("slaProperties")),
        *_others("", before, after, ("schema", "servers", "slaProperties")),
    ]
    return sorted(changes, key=lambda each: not each.breaking)


def _elements(outer: str, before: Sequence[Part], after: Sequence[Part]) -> Iterator[ContractChange]:
    old, new = ({each.get("name"): each for each in side} for side in (before, after))
    for name in old | new:
        place = f"{outer}.{name}" if outer else str(name)
        if name not in new:
            yield ContractChange(place, "was removed", True)
        elif name not in old:
            is_required = bool(new[name].get("required") or new[name].get("primaryKey"))
            yield ContractChange(place, "was added, and is required" if is_required else "was added", is_required)
        else:
            yield from _element(place, old[name], new[name])


def _element(place: str, old: Part, new: Part) -> Iterator[ContractChange]:
    was, now = (each.get("physicalName", each.get("name")) for each in (old, new))
    if was != now:
        yield ContractChange(place, f"is stored as {now}, and was as {was}", True)
    for key in (*_TYPES, "classification"):
        was, now = (str(each.get(key, "none")) for each in (old, new))
        if was.casefold() != now.casefold():
            yield ContractChange(place, f"{key} changed from {was} to {now}", key in old)
    for key in _FLAGS:
        if bool(old.get(key)) != bool(new.get(key)):
            yield ContractChange(place, f"is {'now' if new.get(key) else 'no longer'} {key}", True)
    yield from (ContractChange(place, each, True) for each in _differences(_constraints(old), _constraints(new)))
    yield from _elements(place, old.get("properties", ()), new.get("properties", ()))
    if old.get("items") or new.get("items"):
        yield from _element(f"{place}[]", old.get("items", {}), new.get("items", {}))
    yield from _promises(place, "rule", old.get("quality"), new.get("quality"))
    yield from _others(place, old, new, _COMPARED_APART)


def _constraints(element: Part) -> Part:
    return {key: element[key] for key in _CONSTRAINTS if key in element} | dict(element.get("logicalTypeOptions", {}))


def _promises(
    place: str, kind: str, before: Sequence[Part] | None, after: Sequence[Part] | None
) -> Iterator[ContractChange]:
    """One more breaks nothing. One that only has a new name is the same one."""
    old, new = _by_name(before or ()), _by_name(after or ())
    unnamed = [_substance(each) for name, each in old.items() if name not in new]
    for name in old | new:
        if name not in old:
            if _substance(new[name]) not in unnamed:
                yield ContractChange(place, f"the {kind} {name} was added", False)
            continue
        is_kept = _substance(old[name]) in map(_substance, new.values())
        is_lost = not is_kept and old[name].get("type") != "text"
        if name not in new:
            yield ContractChange(place, f"the {kind} {name} was {'renamed' if is_kept else 'removed'}", is_lost)
        elif differences := ", ".join(_differences(old[name], new[name])):
            yield ContractChange(place, f"in the {kind} {name}, {differences}", is_lost)


def _by_name(parts: Sequence[Part]) -> dict[str, Part]:
    named, seen = {}, Counter[str]()
    for part in parts:
        name = next(
            (str(part[key]) for key in ("server", "id", "name", "metric", "property", "type") if key in part), ""
        )
        seen[name] += 1
        named[repr(name) + f" ({seen[name]})" * (seen[name] > 1)] = part
    return named


def _substance(part: Part) -> Part:
    return {key: _unordered(key, value) for key, value in part.items() if key not in _NOT_MEASURED}


def _others(place: str, old: Part, new: Part, but: Sequence[str]) -> Iterator[ContractChange]:
    was, now = ({key: value for key, value in each.items() if key not in but} for each in (old, new))
    return (ContractChange(place, each, False) for each in _differences(was, now))


def _differences(old: Part, new: Part) -> Iterator[str]:
    for key in {**old, **new}:
        if key not in old or key not in new:
            yield f"{key} was {'added' if key in new else 'removed'}"
        elif _unordered(key, old[key]) != _unordered(key, new[key]):
            yield f"{key} changed"


def _unordered(key: str, value: Any) -> Any:
    """Some lists are sets."""
    if isinstance(value, dict):
        return {name: _unordered(name, each) for name, each in value.items()}
    is_set = key in ("validValues", "missingValues", "enum", "required", "tags") and isinstance(value, list)
    # An enumeration's values have labels and descriptions.
    return sorted(repr(each.get("value") if isinstance(each, dict) else each) for each in value) if is_set else value
