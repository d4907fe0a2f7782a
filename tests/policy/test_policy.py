import pytest

from airflow_governance.model.errors import UsageError
from tests.support.samples import PEOPLE, PEOPLE_MASKS

AUDIENCES = "audiences: {research: {}, partners: {unlisted: drop}, auditors: {unlisted: fail}}"


@pytest.fixture
def people(site):
    return site.write("crm/people.csv", PEOPLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("policies: {}\npolices: {}", "line 2: the key 'polices' is not known here. Did you mean 'policies'"),
        ("terms: {}\n\nterms: {}", "line 3: the key 'terms' is repeated"),
        (
            "policies:\n  a:\n    rules:\n    - when: {colum: [x]}\n      mask: drop",
            "line 4: .*'colum'.*Did you mean 'column'",
        ),
        ("policies:\n  a:\n    rules:\n    - wen: {column: x}\n      mask: drop", "line 4: the key 'wen'"),
        ("policies:\n  a:\n    rules:\n    - when: {column: x}\n      mask: redcat", "line 5: .*Did you mean 'redact'"),
        (
            "policies: {a: {rules: [{when: {column: x},\n mask: {redact: {keep_lst: 4}}}]}}",
            "line 2: .*Did you mean 'keep_last'",
        ),
        (
            "policies: {a: {rules: [{when: {column: x}, mask: {redact: {keep_last: -1}}}]}}",
            "'keep_last' should be greater",
        ),
        (
            "policies: {a: {rules: [{when: {data_class: emial}, mask: drop}]}}",
            "no data class 'emial'. Did you mean 'email'",
        ),
        ("policies: {a: {rules: [{when: {classification: pii}, mask: drop}]}}", "Did you mean 'PII'"),
        ("policies: {a: {rules: [{when: {term: Contact, audience: x}, mask: drop}]}}", "no audience 'x'"),
        ("policies: {a: {rules: [{when: {column: ssn}, mask: keep}]}}", "`keep` by column needs a `dataset`"),
        ("policies: {a: {rules: [{when: {column: ssn}}]}}", "one of `mask`, `rows` and `deny: true`"),
        ("policies: {a: {rules: [{when: {column: ssn}, deny: yes}]}}", "'deny' should be a valid boolean"),
        ("policies: {a: {rules: [{when: {column: []}, mask: drop}]}}", "'column' is empty"),
        ("policies: {a: {rules: [{when: {dataset: x}, mask: drop}]}}", "needs a column"),
        ("datasets:\n  x:\n    tags: {notes: PPI}", "line 3: There is no classification"),
        ("classifications: {A: {parent: B}, B: {parent: A}}", "go round in a circle"),
        ("classifications: {PII: {parent: null}}", "has to stay sensitive"),
        ("data_classes:\n  badge:\n    pattern: '(?=x)'", "line 3: .*not valid RE2"),
        ("a: [1\nb: 2", "line 2: this is not valid YAML"),
        ("- a", "should hold keys and values"),
        ("a: &a [*a]", "the limits are"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "the limits are"),
    ],
)
def test_a_mistake_is_refused_with_its_line(site, text, message):
    site.policy(text)
    with pytest.raises(UsageError, match=message):
        site.hook.workspace()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_policy_saved_on_windows_reads_the_same(site, encoding):
    text = "# Règles pour la société\r\npolicies: {a: {rules: [{when: {column: [größe, NO]}, mask: drop}]}}\r\n"
    site.policy_file = site.write("policy.yaml", text.encode(encoding))
    assert list(site.mask(site.write("a.csv", "id,größe,NO\n1,2,3\n"))) == ["id"]


@pytest.mark.parametrize("text", ["", "\n\n", "# Rules for\n---"])
def test_a_file_that_has_lost_its_content_is_refused(site, people, text):
    site.policy_file = site.write("policy.yaml", text)
    with pytest.raises(UsageError, match=r"policy\.yaml is empty"):
        site.mask(people)


@pytest.mark.parametrize("text", ["{}", "policies:\naudiences:"])
def test_a_policy_with_no_rules_is_the_built_in_one(site, people, text):
    site.policy(text)
    assert site.masks(people) == PEOPLE_MASKS


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (["{when: {classification: Sensitive}, mask: nullify}"], "nullify"),
        (["{when: {classification: PII}, mask: drop}", "{when: {term: Contact}, mask: redact}"], "redact"),
        (["{when: {term: Contact}, mask: drop}", "{when: {data_class: email}, mask: keep}"], None),
        (["{when: {data_class: email}, mask: drop}", "{when: {column: EMAIL}, mask: redact}"], "redact"),
        (
            ["{when: {column: email}, mask: drop}", "{when: {classification: PII, audience: research}, mask: keep}"],
            None,
        ),
        (["{when: {classification: PII, audience: partners}, mask: keep}"], "hash"),
        (["{when: {column: email}, mask: hash}", "{when: {column: email}, mask: nullify}"], "nullify"),
        (
            ["{when: {column: email}, mask: {redact: {keep_last: 4}}}", "{when: {column: email}, mask: redact}"],
            "redact",
        ),
        (["{when: {dataset: '*/crm/people.csv', column: email}, mask: keep}"], None),
        (["{when: {dataset: ople.csv, column: email}, mask: keep}"], "hash"),
    ],
)
def test_precedence(site, people, rules, expected):
    site.rules(*rules, head=AUDIENCES)
    assert site.masks(people, audience="research").get("email") == expected


def test_the_most_protective_of_several_tags_wins(site, people):
    site.rules("{when: {data_class: email}, mask: keep}", head="datasets: {people.csv: {tags: {email: Health}}}")
    assert site.masks(people)["email"] == "redact"


def test_a_rule_by_column_needs_no_tag_and_absent_names_are_listed(site, people):
    site.rules("{when: {column: [plan, tier]}, mask: drop}")
    assert "plan" not in site.mask(people)
    assert site.result.absent_columns == ("tier",)


def test_deny_wins(site, people):
    head = AUDIENCES + "\nclassifications: {Licensed: {}}\ndatasets: {crm/: {tags: {plan: Licensed}}}"
    keep = "{when: {dataset: people.csv, column: plan, audience: research}, mask: keep}"
    site.rules(keep, "{when: {classification: Licensed, audience: research}, deny: true}", head=head)
    with pytest.raises(UsageError, match=r"denied by policy test, policy\.yaml line 8: 'plan' is Licensed"):
        site.mask(people, audience="research")
    assert site.masks(people)["plan"] == "redact"


def test_audiences(site, people):
    site.rules(
        "{when: {dataset: people.csv, column: id}, mask: keep}", "{when: {data_class: ssn}, mask: hash}", head=AUDIENCES
    )
    for_partners = site.mask(people, audience="partners")
    assert list(for_partners) == ["id", "ssn"]
    assert set(for_partners["ssn"]).isdisjoint(site.mask(people)["ssn"])
    with pytest.raises(UsageError, match="None names first_name, email"):
        site.mask(people, audience="auditors")
    with pytest.raises(UsageError, match="no audience 'reserch'"):
        site.mask(people, audience="reserch")


def test_data_classes_and_terms_of_ones_own(site):
    head = """\
terms: {Personal Data: {classification: PII}}
data_classes:
  badge: {pattern: 'E\\d{6}', terms: [Personal Data]}
  project: {values: [orion, vega]}
  phone: {names: [dial]}"""
    site.rules("{when: {term: Personal Data}, mask: hash}", head=head)
    source = site.write("a.csv", "x,y,dial,z\nE123456,Orion,4411,a\nE654321,vega,4412,b\n")
    assert site.masks(source) == {"x": "hash", "y": "redact", "dial": "hash"}


def test_a_mask_that_cannot_serve_a_column_is_refused(site, people):
    site.rules("{when: {column: plan}, mask: generalize}")
    with pytest.raises(UsageError, match="line 4 can't mask 'plan': say how"):
        site.mask(people)


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("staff", "in/staff.csv"),
        ("staff", "in/staff/a.csv"),
        ("./in/staff.csv", "in/staff.csv"),
        ("in/staff_2027-01-01.csv", "in/staff_2027-01-02.csv"),
        ("staff.csv", "in/staff_2027-01-02.csv"),
    ],
)
def test_a_protective_rule_matches_a_file_however_it_is_named(site, pattern, path):
    site.rules(f"{{when: {{dataset: {pattern}}}, deny: true}}")
    with pytest.raises(UsageError, match="denied"):
        site.mask(site.write(path, PEOPLE))
    assert site.mask(site.write("in/staffing.csv", PEOPLE))


def test_to_keep_one_class_does_not_keep_strays_of_another(site):
    site.rules("{when: {data_class: email}, mask: keep}")
    values = [f"user{number}@example.org" for number in range(60)]
    copy = site.mask(site.write("a.csv", "\n".join(["email", *values, "312-58-7741"])))
    assert copy["email"] == [*values, "<SSN>"]


def test_calling_a_column_of_emails_pii_keeps_its_joins_but_outlasts_a_keep(site, people):
    head = "datasets: {people: {tags: {email: PII, ssn: Health}}}"
    site.policy(head)
    assert [site.masks(people)[name] for name in ("email", "ssn")] == ["hash", "redact"]
    site.rules("{when: {data_class: email}, mask: keep}", head=head)
    assert site.masks(people)["email"] == "redact"
