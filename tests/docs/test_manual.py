import re
import runpy
import shutil
import subprocess

import pytest

from airflow_governance.classify import BUILT_IN_CLASSES
from airflow_governance.masks import MASKS
from airflow_governance.quality.rules import library
from tests.classify.test_data_classes import classes_of
from tests.docs.pages import PAGES, ROOT, examples
from tests.support.samples import PEOPLE, is_token
from tests.support.site import Site, read_columns


def test_the_reference_is_up_to_date():
    reference = runpy.run_path(ROOT / "docs/generate_reference.py")["reference"]()
    assert reference == (ROOT / "docs/reference.md").read_text()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text()):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], path


def test_the_example_policy_works(site):
    site.policy(examples("docs/policy.md", "yaml")[0])
    assert site.masks(site.write("a.csv", "gender,ssn\nF,312-58-7741\n"), audience="research") == {"ssn": "redact"}


@pytest.mark.slow
def test_the_dag_in_the_readme_runs(site, airflow):
    site.write("incoming/people.csv", PEOPLE)
    airflow.add_dag(examples("README.md", "python")[0].replace("/data", str(site.folder)))
    airflow.test("patients")
    assert is_token(read_columns(site.folder / "masked/people.parquet")["ssn"][0])


@pytest.mark.slow
def test_the_tutorial_runs_as_written(tmp_path, monkeypatch):
    site, script = Site(tmp_path, monkeypatch), "".join(examples("docs/tutorial.md", "bash"))
    shutil.copytree(ROOT / "dags_examples", "dags_examples")
    done = subprocess.run(["bash", "-e"], input=script, env=site.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    assert [each for each in examples("docs/tutorial.md", "text") if each not in done.stdout] == []
    assert set(read_columns(site.folder / ".demo-tutorial/sales.csv")["kind"]) == {"####"}


def test_the_pandas_example_runs(site):
    site.write("people.csv", PEOPLE)
    exec(examples("docs/pandas.md", "python")[0], names := {})
    assert names["masked"]["ssn"].tolist() == names["first"]["ssn"].tolist()
    assert is_token(names["first"]["ssn"][0])


def test_what_contributors_are_shown_works(site, monkeypatch, governance):
    data_class, mask, check = examples("CONTRIBUTING.md", "python")
    exec(data_class + mask + check.replace("\nBuiltInRule(", "\nrule = BuiltInRule("), added := {})

    declared = added["RESEARCHER_ID"]
    assert classes_of("c1", declared.examples, (*BUILT_IN_CLASSES, declared)) == [declared.name]
    assert declared.name not in classes_of("c1", declared.near_misses, (*BUILT_IN_CLASSES, declared))

    monkeypatch.setitem(MASKS, "initials", added["Initials"])
    site.rules("{when: {column: name}, mask: initials}")
    assert site.mask(site.write("a.csv", "id,name\n1,Maria Okafor\n2,\n"))["name"] == ["M. O.", None]

    monkeypatch.setitem(library.LIBRARY, "latitude", rule := added["rule"])
    site.write("b.jsonl", "".join(f'{{"value": {each or "null"}}}\n' for each in [*rule.met, *rule.not_met]))
    counts = governance("rule", "test", "latitude", "b.jsonl", "--json", status=1)
    assert (counts["met"], counts["not_met"]) == (len(rule.met), len(rule.not_met))
