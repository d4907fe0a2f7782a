import re
from pathlib import Path

import jsonschema
import pytest

from airflow_governance.policy.schema import json_schema
from airflow_governance.policy.yaml_file import YamlFile

ROOT = Path(__file__).resolve().parents[2]


def rule(text):
    return f"policies:\n  a:\n    rules:\n      - {{{text}}}\n"


def schema_errors(path):
    return list(jsonschema.Draft202012Validator(json_schema()).iter_errors(YamlFile.read(path).content))


def test_a_valid_policy_is_summed_up_with_what_may_not_be_meant(site, governance):
    site.rules(
        "{when: {data_class: gender}, mask: hash}", "{when: {data_class: city}, mask: keep, expires_on: 2020-01-01}"
    )
    (site.home / "governance/catalog.db").unlink()
    answer = governance("policy", "check", "policy.yaml", "--json")
    assert (answer["valid"], answer["rules"]) == (True, 2)
    assert ["few values" in answer["notes"][0], "line 5: the rule expired" in answer["notes"][1]] == [True, True]
    assert "no policy file" in governance("policy", "check", status=2)


@pytest.mark.parametrize(
    ("text", "problem", "schema_knows"),
    [
        (rule("when: {colum: a}, mask: drop"), "line 4: the key 'colum'", True),
        (rule("when: {column: a}, mask: redcat"), "line 4: there is no mask", True),
        (rule("when: {column: a}, mask: {redact: {keep_last: -1}}"), "line 4: 'keep_last'", True),
        (rule("when: {column: a}, mask: drop, expires_on: 31/12/2030"), "line 4: a date is written as", False),
        (rule("when: {attributes: {vendr: a}}, mask: drop"), "line 4: there is no attribute 'vendr'", False),
        (rule("when: {expired: true}, mask: keep"), "line 4: `keep` needs", False),
        (rule("when: {}, rows: a = 1, expires_on: 2030-01-01"), "line 4: a row filter can't expire", False),
        (rule("when: {}, rows: a = 1, deny: true"), "line 4: a rule has one of", False),
        ("datasets: {a: {tags: {b: {PII: {expires_on: soon}}}}}", "line 1: The attribute 'expires_on'", False),
        ("audiences: {a: {unlisted: hide}}", "line 1: 'unlisted'", True),
    ],
)
def test_a_mistake_is_named_with_its_line(site, governance, text, problem, schema_knows):
    site.policy(text)
    assert problem in governance("policy", "check", "policy.yaml", "--json", status=2)["error"]
    assert bool(schema_errors(site.policy_file)) == schema_knows


def test_the_schema_takes_every_policy_in_the_docs_and_examples(site, governance):
    jsonschema.Draft202012Validator.check_schema(governance("policy", "schema", "--json"))
    texts = [
        each for page in ROOT.glob("docs/*.md") for each in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)
    ]
    texts += (path.read_text() for path in ROOT.glob("dags_examples/*.yaml"))
    policies = [text for text in texts if re.search(r"^(policies|data_classes|datasets):", text, re.M)]
    assert len(policies) > 4
    for text in [
        *policies,
        "terms:\naudiences:\n  a:\n" + rule("when: {column: [a, 7]}, mask: {shuffle: {within: b}}"),
    ]:
        assert schema_errors(site.write("policy.yaml", text)) == []
