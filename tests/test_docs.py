import re
import runpy
from pathlib import Path

import pytest

from tests.support.samples import PEOPLE, is_token
from tests.support.site import read_columns

ROOT = Path(__file__).resolve().parents[1]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


def test_the_reference_is_up_to_date():
    assert (
        runpy.run_path(ROOT / "docs/generate_reference.py")["reference"]() == (ROOT / "docs/reference.md").read_text()
    )


def test_the_example_policy_works(site):
    site.policy(example("docs/policy.md", "yaml"))
    assert site.masks(site.write("a.csv", "gender,ssn\nF,312-58-7741\n"), audience="research") == {"ssn": "redact"}


@pytest.mark.slow
def test_the_dag_in_the_readme_runs(site, airflow):
    site.write("incoming/people.csv", PEOPLE)
    airflow.add_dag(example("README.md", "python").replace("/data", str(site.folder)))
    airflow.test("patients")
    assert is_token(read_columns(site.folder / "masked/people.parquet")["ssn"][0])


def test_the_pandas_example_runs(site):
    site.write("people.csv", PEOPLE)
    exec(example("docs/pandas.md", "python"), names := {})
    assert names["masked"]["ssn"].tolist() == names["first"]["ssn"].tolist()
    assert is_token(names["first"]["ssn"][0])
