import pytest

from airflow_governance.model.errors import UsageError

POLICY = """\
policies:
  mine:
    description: “Größe” is hidden
    rules:
      - when:
          column: [größe]
        mask: nullify
"""
SAVED = {
    "bom": POLICY.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16": POLICY.replace("\n", "\r\n").encode("utf-16"),
    "windows": POLICY.encode("cp1252"),
    "pasted": POLICY.replace(" ", "\N{NO-BREAK SPACE}"),
}


def masks_under(site, content):
    site.policy_file = site.write("policy.yaml", content)
    return site.masks(site.write("a.csv", "id,größe\n1,5\n"))


@pytest.mark.parametrize("how", SAVED)
def test_a_policy_means_the_same_however_it_was_saved(site, how):
    assert masks_under(site, SAVED[how]) == {"größe": "nullify"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POLICY.replace("[größe]", "[“größe”]"), "line 6: the value is in curly quotes"),
        (POLICY.replace("    rules", "\trules"), "line 4: this is not valid YAML: it has a tab"),
    ],
    ids=["curly quotes", "tab"],
)
def test_what_an_editor_has_put_in_is_named(site, text, message):
    with pytest.raises(UsageError, match=message):
        masks_under(site, text)


def test_a_rule_holds_for_names_whose_accents_and_spaces_are_encoded_otherwise(site):
    site.rules("{when: {dataset: café, column: [qualité, unit price]}, mask: nullify}")
    source = site.write("cafe\u0301.csv", "qualite\u0301,unit\u00a0price,size\n1,2,3\n")
    assert list(site.mask(source).values()) == [[None], [None], [3]]
