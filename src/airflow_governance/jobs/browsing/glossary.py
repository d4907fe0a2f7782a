"""The words and the rules of the policy, each with where it applies."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from airflow_governance.catalog.browsing.counts import Usages
from airflow_governance.catalog.browsing.hits import names_of
from airflow_governance.catalog.browsing.query import quoted
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.model.errors import quotes_no_data
from airflow_governance.model.names import fold
from airflow_governance.model.tags import Label
from airflow_governance.policy.document import When
from airflow_governance.policy.policy import PlacedRule
from airflow_governance.policy.vocabulary import Vocabulary

_SHOWN_DATASETS = 10


@quotes_no_data
def glossary(viewer: Viewer) -> dict[str, list[dict[str, Any]]]:
    """Each entry has the search that finds its columns."""
    with viewer.looking() as sight:
        return sight.remembered("glossary", lambda: _entries(Usages(sight), sight.vocabulary))


def _entries(usages: Usages, vocabulary: Vocabulary) -> dict[str, list[dict[str, Any]]]:

    def entry(name: str, label: Label, description: str, **more: Any) -> dict[str, Any]:
        usage = asdict(usages.of(label)) | {"search": f"column where isa {quoted(name)}"}
        return {"name": name, "description": description, "sensitive": vocabulary.is_sensitive(label), **more, **usage}

    return {
        "classifications": [
            entry(name, Label(name), each.description, parent=each.parent, attributes=each.attributes)
            for name, each in vocabulary.classifications.items()
        ],
        "terms": [
            entry(name, vocabulary.label(name), each.description, parent=each.classification)
            for name, each in vocabulary.terms.items()
        ],
        "data_classes": [
            entry(name, vocabulary.label(name), each.description, parent=each.classification, terms=each.terms)
            for name, each in sorted(vocabulary.data_classes.items())
            if each.classification or each.is_custom
        ],
    }


@quotes_no_data
def policies(viewer: Viewer) -> dict[str, Any]:
    """Only stewards get the rules that name datasets or columns, and the people. Nobody gets a row filter's SQL."""
    policy, is_steward = viewer.workspace.policy, viewer.is_steward
    placed = iter(policy.rules)
    rule_sets = [(name, each, [next(placed) for _ in each.rules]) for name, each in policy.rule_sets.items()]
    return {
        "version": policy.version,
        "your_audience": viewer.audience,
        "stewards": sorted(policy.roles.stewards),
        "audiences": [
            {"name": name, "description": each.description, "unlisted": each.unlisted, "expires_on": each.expires_on}
            | {"members": each.members if is_steward else None}
            for name, each in policy.audiences.items()
        ],
        "policies": [
            {"name": name, "description": rule_set.description, "rules": shown}
            for name, rule_set, rules in rule_sets
            if (shown := [_rule(each) for each in rules if is_steward or not _names_places(each.rule.when)])
        ],
        "data_rules": list(_data_rules(viewer)),
    }


def _names_places(when: When) -> bool:
    return bool(when.dataset or when.column)


def _rule(placed: PlacedRule) -> dict[str, Any]:
    rule = placed.rule
    return {
        "description": rule.description,
        "when": rule.when.model_dump(exclude_defaults=True),
        "does": "deny" if rule.deny else "filter rows" if rule.rows else str(rule.mask),
        "expires_on": rule.expires_on,
        "origin": placed.origin.rpartition(", ")[2],
        "search": _search_for(rule.when),
    }


def _search_for(when: When) -> str:
    """Attributes and audiences can't be searched for, so it may find more than the rule meets."""
    tags = (("isa", names) for names in (when.data_class, when.term, when.classification))
    parts = [
        (test, names) for test, names in (("dataset.name like", when.dataset), ("name =", when.column), *tags) if names
    ]
    choices = [(" or ".join(f"{test} {quoted(name)}" for name in names), len(names)) for test, names in parts]
    condition = " and ".join(f"({text})" if count > 1 else text for text, count in choices)
    kind = "column" if when.column or when.names_a_tag else "dataset"
    return f"{kind} where {condition}" if condition else kind


def _data_rules(viewer: Viewer) -> Iterator[dict[str, Any]]:
    # This loads the rule language.
    from airflow_governance.jobs.rules.definitions import listed

    rules = listed(viewer.workspace)
    with viewer.looking() as sight:
        using = sight.session.rules.datasets_by_rule()
        for rule in rules:
            seen = sorted(sight.seen_among(using.get(fold(rule["name"]), ())))
            names = names_of(sight, seen[:_SHOWN_DATASETS]) if seen else {}
            yield rule | {"attached": len(seen), "datasets": [{"id": n, "title": names[n].title} for n in names]}
