import os
from random import Random

import pytest

from tests.rules.counting import ENGINES, counting
from tests.rules.random_rules import RandomRules, random_table

SEED, RULES = int(os.environ.get("RULES_SEED", 6)), int(os.environ.get("RULES_COUNT", 60))


@pytest.mark.parametrize("store", ENGINES, indirect=True)
def test_each_engine_agrees_with_python_on_every_row(store):
    random = Random(SEED)
    columns = random_table(random, 60)
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    rules, mixed = RandomRules(random, rows), 0
    with counting(store, columns) as counter:
        for number in range(RULES):
            text, evaluate = rules.rule()
            text = f"n >= 0 AND ({text})"
            expected = "".join({True: "T", False: "F", None: "U"}[evaluate(row)] for row in rows)
            assert counter.verdicts(text) == expected, text
            mixed += len(set(expected)) > 1
            if number % 5 == 0:
                outcome = counter.outcome(text)
                assert (outcome.rows, outcome.met, outcome.unknown) == (60, expected.count("T"), expected.count("U"))
        # SQLite's parser takes the least nesting.
        assert len(counter.left_the_database) <= (RULES / 10 if store.kind == "sqlite" else 0)
    assert mixed > 0.7 * RULES


@pytest.mark.parametrize("store", ["sqlite"], indirect=True)
def test_a_rule_too_deep_for_sqlite_is_still_counted(store, governance):
    store.put({"a": [1, 2, 3]})
    rule = "abs(" * 30 + "a" + ")" * 30 + " > 1"
    counts = governance("rule", "test", rule, "db:things", "--failed-rows", 5, "--json", status=1)
    assert (counts["met"], counts["checks"][0]["failed_rows"]) == (2, [{"a": "1"}])
