import pytest

from airflow_governance.quality.rules.form import read_rule
from airflow_governance.quality.rules.library import LIBRARY
from tests.rules.counting import ENGINES, counting


@pytest.mark.parametrize("store", ENGINES, indirect=True)
def test_each_definition_gives_its_examples_their_verdicts(store):
    for rule in LIBRARY.values():
        variables = [name for name in read_rule(rule.expression).variables if name not in rule.values]
        rows = [each if isinstance(each, tuple) else (each,) for each in (*rule.met, *rule.not_met)]
        with counting(store, dict(zip(variables, map(list, zip(*rows, strict=True)), strict=True))) as counter:
            verdicts = counter.verdicts(rule.expression, values=rule.values).replace("U", "F")
        assert verdicts == "T" * len(rule.met) + "F" * len(rule.not_met), rule.name
        assert set(verdicts) == {"T", "F"}
