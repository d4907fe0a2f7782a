"""Failing on purpose, and reports, through the command line."""

import json
import subprocess
from html.parser import HTMLParser

import pytest

from tests.support.site import PROGRAMS


def write(site, header, row, *last):
    return site.write("a.csv", "\n".join([header, *(row.format(n) for n in range(100 - len(last))), *last]) + "\n")


def test_a_low_score_fails_and_still_answers_and_reports(site, governance):
    write(site, "id,weight", "{0},{0}", "98,heavy", "99,light")
    shown = governance("profile", "a.csv", "--min-score", 0.99)
    assert all(each in shown for each in ("quality 99.00%", "wrong_type", "not a finite number"))
    (answer,) = governance("profile", "a.csv", "--min-score", 0.995, "--report", "out/r.json", "--json", status=1)
    assert answer["failures"] == ["The quality score is 99.00%, and has to be at least 99.5%."]
    assert json.loads((site.folder / "out/r.json").read_text()) == [answer]
    assert site.hook.latest_profile("a.csv")["score"] == 0.99
    for ignored in ("weight:wrong_type", "wrong_type", "weight:*"):
        assert "(ignored)" in governance("profile", "a.csv", "--min-score", 1, "--ignore", ignored)
    assert "from 0 to 1" in governance("profile", "a.csv", "--min-score", 95, status=2)
    assert "no rows to score" in governance("profile", site.write("b.csv", "id,name\n"), "--min-score", 0.5, status=1)


def test_drift_fails_until_a_person_accepts_it(site, governance):
    gated = ("profile", "a.csv", "--fail-on-schema-drift")
    write(site, "id,weight,size,later", "{0},{0},{0},")
    governance(*gated)
    write(site, "size,id,weight,later", "{0},{0},{0}.5,1")
    governance(*gated)
    write(site, "id,weight,colour,later", "{0},heavy,red,x")
    (answer,) = governance(*gated, "--json", status=1)
    assert answer["schema_changes"] == [
        "'size' was removed",
        "'weight' changed from number to text",
        "'colour' was added",
        "'later' changed from number to text",
    ]
    for other in (("profile", "a.csv", "--fail-on-new-sensitive"), ("mask", "a.csv", "b.csv"), ("discover", "./")):
        governance(*other)
        assert "governance accept" in governance(*gated, status=1)
    assert "'colour' was added" in governance("accept", "a.csv", "--reason", "release 12")
    governance(*gated)
    (entry,) = (each for each in site.hook.audit("a.csv") if each["action"] == "accepted")
    assert entry["detail"]["reason"].endswith("release 12")


def test_a_newly_sensitive_column_fails_until_it_is_accepted_or_rejected(site, governance):
    gated = ("profile", "a.csv", "--fail-on-new-sensitive")
    write(site, "ssn,alpha,beta", "312-58-7741,x,y")
    governance(*gated)
    write(site, "ssn,alpha,beta", "312-58-7741,kim{0}@example.org,y")
    # The finding is in the catalog before any profile has seen it.
    governance("mask", "a.csv", "b.csv")
    for _ in range(2):
        assert "Newly sensitive: 'alpha'." in governance(*gated, status=1)
    assert site.hook.accept("a.csv").newly_sensitive == ("alpha",)
    governance(*gated)
    site.hook.tag("a.csv", "beta", "PII")
    governance(*gated, status=1)
    site.hook.untag("a.csv", "beta", "PII")
    governance(*gated)


def test_a_wiped_column_and_a_new_classification_fail(site, governance):
    gated = ("profile", "a.csv", "--fail-on-schema-drift", "--fail-on-new-sensitive")
    write(site, "id,weight,extra", "{0},{0},kim{0}@example.org")
    assert "its first profile" in governance(*gated)
    write(site, "id,weight,extra", "{0},,4111 1111 1111 1111")
    (answer,) = governance(*gated, "--json", status=1)
    assert (answer["schema_changes"], answer["newly_sensitive"]) == (["'weight' was full and is empty"], ["extra"])


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_reader_that_stops_early_does_not_hide_a_failure(site, options):
    command = [PROGRAMS / "governance", "profile", write(site, "id,weight", "{0},{0}", "99,heavy"), "--min-score", "1"]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"failed: " in process.stderr.read()
    assert process.returncode == 1


def test_there_is_nothing_to_accept_before_a_profile(site, governance):
    site.hook.tag(write(site, "id,x", "{0},1"), "x", "PII")
    assert "Profile it first" in governance("accept", "a.csv", status=2)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= set(attributes)

    def handle_data(self, data):
        self.text += data


def test_the_page_stands_alone_and_shows_users_text_as_text(site, governance):
    write(site, "id,<img src=x>,ssn,nothing", "{0},<script>1</script>,312-58-7741,")
    site.write("b.csv", "id,weight\n")
    governance("profile", "a.csv", "b.csv", "--header", "--report", "r.html")
    page = Page(site.folder / "r.html")
    assert {"svg", "nav"} <= page.tags
    assert page.tags.isdisjoint({"img", "script", "link"})
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    assert all(each in page.text for each in ("<img src=x>", "<script>1</script>", "withheld"))
    assert "7741" not in page.text


@pytest.mark.parametrize(
    ("source", "report", "problem"),
    [
        ("in/a.json", "r.pdf", "has to end in .html or .json"),
        ("in/a.json", "in/a.json", "is the source or lies inside it"),
        ("in", "in/r.json", "is the source or lies inside it"),
        ("in", "{table}.html", "takes no {table}"),
        ("late.csv", "r.html", "does not exist"),
    ],
)
def test_a_report_that_cannot_be_written_harms_nothing(site, governance, source, report, problem):
    files = [site.write(name, '{"id": 1}\n') for name in ("in/a.json", "r.html")]
    assert problem in governance("profile", source, "--report", report, status=2)
    assert {each.read_text() for each in files} == {'{"id": 1}\n'}
