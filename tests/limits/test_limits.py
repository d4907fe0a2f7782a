import re
import subprocess
import sys
from pathlib import Path

import pytest

from airflow_governance.model import limits
from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.contract import problems_in
from airflow_governance.quality.dialects import SQLITE_FUNCTIONS
from tests.contracts import harness
from tests.limits.oversized import LAUGHS

HERE = Path(__file__).parent


def test_the_manual_states_each_limit():
    page = (HERE.parents[1] / "docs/limits.md").read_text()
    units = {"": 1, "MiB": 2**20, "GiB": 2**30}
    rows = re.findall(r"\| ([\d,]+) ?(MiB|GiB|)[^|]*\|[^|]*\| `(MAX_\w+)` \|$", page, re.MULTILINE)
    stated = {name: int(number.replace(",", "")) * units[unit] for number, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}


@pytest.mark.slow
def test_oversized_inputs_are_refused_under_a_cap_on_memory(site):
    command = [sys.executable, HERE / "oversized.py"]
    done = subprocess.run(command, env=site.environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout[-2000:]
    _, *parts = done.stdout.split("\0")
    answers = [(expected, " ".join(said.split())) for expected, said in zip(parts[::2], parts[1::2], strict=True)]
    assert answers
    assert [(expected, said[:300]) for expected, said in answers if expected not in said] == []
    assert not (site.folder / "copy.parquet").exists()


@pytest.mark.parametrize("text", [LAUGHS, "a: &a [*a]"], ids=["doubling", "endless"])
def test_aliases_cannot_hold_up_the_dag_processor(site, text):
    from airflow_governance.schedules.crons import crons_in

    with pytest.raises(UsageError, match="the limits are"):
        crons_in(site.write("c.yaml", text))


def test_a_bad_pattern_shows_on_validation_and_spoils_only_its_own_rule(site):
    text = harness.of_things(
        """
        properties:
        - name: a
          logicalType: string
          logicalTypeOptions: {pattern: '(312-58', maxLength: 1}
          quality: [{name: own, metric: invalidValues, arguments: {pattern: '(?=312-58)'}, mustBe: 0}]
        """
    )
    problems = problems_in(Path("c.yaml"), text)
    assert [(each.line, "RE2" in each.message, "312" in each.message) for each in problems] == [
        (12, True, False),
        (13, True, False),
    ]
    faults = harness.faults(harness.run(site, text, site.write("things.jsonl", '{"a": "x"}')))
    assert faults.keys() == {"a.pattern", "own"}


@pytest.mark.parametrize("digits", [3, 300])
def test_sqlite_rewrites_short_and_long_texts_alike(digits):
    _, rewritten = SQLITE_FUNCTIONS["our_replace"]
    assert rewritten("é-1 " + "2" * digits, r"(-)?([0-9]+)", r"\2\1.") == f"é1-. {'2' * digits}."


def test_a_value_that_yaml_takes_for_an_alias_is_not_repeated():
    (problem,) = problems_in(Path("c.yaml"), "validValues: [*312-58-7741]")
    assert problem.message == "this is not valid YAML: found undefined alias."
