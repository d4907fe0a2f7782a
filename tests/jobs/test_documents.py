"""Profiling and masking text and Markdown files."""

import re
import textwrap

import pytest

from airflow_governance import File
from airflow_governance.datasets.files import streams
from airflow_governance.jobs.discover import Selection, discover_folder
from airflow_governance.model.errors import UsageError

HARMLESS = "The parcel left the depot on Monday.\n\n"
PERSONAL = "Spoke with Maria Rodriguez about the refund, at kim@example.org.\n"
SCRUBBED = "Spoke with <PERSON_NAME> about the refund, at <EMAIL>.\n"
CARD = "Paid with 4111 1111 1111 1111 today.\n"


def copy_of(site, content, name="a.md", **options):
    site.mask(File(str(site.write(name, content)), format="text"), "out/copy.txt", **options)
    return (site.folder / "out/copy.txt").read_bytes().decode()


def test_one_name_in_thousands_of_paragraphs_is_found_and_replaced(site):
    assert copy_of(site, HARMLESS * 9_000 + PERSONAL) == HARMLESS * 9_000 + SCRUBBED
    assert site.profile("a.md") == {"text": "personal_text"}
    assert site.tagged("a.md") == {"text": {"personal_text", "person_name", "email"}}


def test_a_document_about_no_one_is_not_sensitive_and_is_scrubbed_all_the_same(site):
    site.profile(site.write("a.txt", PERSONAL))
    assert site.profile(site.write("a.txt", HARMLESS)) == {}
    assert site.masks("a.txt") == {"text": "scrub"}


def test_a_rejection_does_not_stop_the_scrubbing(site):
    site.hook.untag(site.write("a.md", PERSONAL), "text", "PII")
    assert copy_of(site, PERSONAL) == SCRUBBED


def test_what_a_person_says_of_a_whole_document_is_redacted(site):
    site.hook.tag(site.write("a.md", HARMLESS), "text", "Health")
    assert copy_of(site, HARMLESS * 2) == "####\n####"


def test_to_confirm_the_findings_leaves_a_document_scrubbed(site):
    site.profile(site.write("a.md", PERSONAL))
    site.hook.tag("a.md", "text", "PII")
    assert copy_of(site, PERSONAL) == SCRUBBED


@pytest.mark.parametrize(
    ("rule", "content", "expected"),
    [
        ("{when: {dataset: a.md, column: text}, mask: keep}", PERSONAL + CARD, PERSONAL + CARD),
        ("{when: {data_class: personal_text}, mask: keep}", PERSONAL, PERSONAL),
        ("{when: {classification: PII}, mask: keep}", PERSONAL + CARD, PERSONAL + "Paid with <CREDIT_CARD> today.\n"),
        ("{when: {data_class: personal_text}, mask: redact}", HARMLESS, "####"),
        ("{when: {data_class: email}, mask: hash}", PERSONAL, SCRUBBED),
        ("{when: {data_class: credit_card}, mask: {redact: {keep_last: 4}}}", CARD, "Paid with <CREDIT_CARD> today.\n"),
        ("{when: {data_class: email}, mask: keep}", PERSONAL, SCRUBBED.replace("<EMAIL>", "kim@example.org")),
        ("{when: {term: Demographics}, mask: keep}", "gender: F\nsalary: 900\n", "gender: F\nsalary: <SALARY>\n"),
        ("{when: {classification: PII}, deny: true}", HARMLESS, HARMLESS),
    ],
)
def test_rules(site, rule, content, expected):
    site.rules(rule)
    assert copy_of(site, content) == expected


def test_a_rule_can_deny_a_document_for_what_is_in_it(site):
    site.rules("{when: {classification: Financial}, deny: true}")
    with pytest.raises(UsageError, match="denied"):
        copy_of(site, HARMLESS + CARD)


def test_a_class_that_is_off_is_still_scrubbed(site):
    site.policy("data_classes: {email: {enabled: false}}")
    assert copy_of(site, "Write to kim@example.org.") == "Write to <EMAIL>."
    assert site.tagged("a.md") == {}


def test_classes_of_ones_own_are_scrubbed(site):
    site.write("fleet.csv", "id,ship\n1,zorblat\n")
    site.policy(r"""
        data_classes:
          badge: {pattern: 'E \d{6}'}
          project: {values: [quuxen]}
          vessel: {reference: {file: fleet.csv, column: ship}}
    """)
    assert copy_of(site, "E 123456 took quuxen (on zorblat).") == "<BADGE> took <PROJECT> (on <VESSEL>)."


LAID_OUT = {
    "markdown": """
        | Dept | Birth date | Salary |
        |------|:----------:|-------:|
        | Sales | [1983-04-17>BIRTH_DATE] | [52,000>SALARY] |
        | | [1975-11-02>BIRTH_DATE] | n/a |

        As you can see, it works.
    """,
    "markdown with no outer bars, quoted": """
        > Dept | **Salary**
        > --- | ---
        > a \\| b | [52000>SALARY]
    """,
    "on its side": """
        | Plan | pro |
        |---|---|
        | Date of birth | [1961-02-03>BIRTH_DATE] |
    """,
    "grid": """
        +----+--------+
        | id | salary |
        +----+--------+
        | 1  | [52000>SALARY]  |
        +----+--------+
        | 2  | [61000>SALARY]  |
        +----+--------+
    """,
    "delimited, with a title, a comment and a ragged row": """
        Staff,,
        id,salary,plan
        1,"[41,000>SALARY]",pro
        ,[42000>SALARY],free
        # moved
        [3>PERSONAL_DATA],[x>PERSONAL_DATA],[43000>PERSONAL_DATA],[free>PERSONAL_DATA]

        4,[44000>SALARY],free
    """,
    "two tables of one width": """
        plan;price
        pro;12

        dob;price
        [1983-04-17>BIRTH_DATE];12
    """,
    "a cell of many lines": 'id,memo,salary\n[1>PERSONAL_DATA],["a>PERSONAL_DATA]\n'
    + "and so on\n\n" * 9
    + '[b">PERSONAL_DATA],[52000>PERSONAL_DATA]\n2,fine,[61000>SALARY]\n',
    "no header, just after another table": "id,salary\n1,[900>SALARY]\n\n"
    + "1|[female>GENDER]|pro\n2|[male>GENDER]|pro\n" * 2,
    "tabs": "id\tsalary\n1\t[52000>SALARY]\n",
    "spaces after commas": "id, salary\n1, [52000>SALARY]\n",
    "lined up": "id   birth date   plan\n1    [1971-01-09>BIRTH_DATE]   pro\n",
    "one space apart": "id dob plan\n1 [1971-01-09>BIRTH_DATE] pro\n2 [1972-02-08>BIRTH_DATE] free\n",
    "one column": "salary\n[52000>SALARY]\n[61000>SALARY]\n",
    "no header": "1|[female>GENDER]|pro\n2|[male>GENDER]|pro\n3|[female>GENDER]|free\n",
    "front matter": """
        ---
        title: The quarterly review
        dob: "[1983-04-17>BIRTH_DATE]"
        address: |
          [rose cottage>STREET_ADDRESS]
          [little snoring>STREET_ADDRESS]
        surnames:
        - [zyx>LAST_NAME]
        draft: true
        ---
    """,
    "form": "- **Salary:** [77,000 a year>SALARY]\n- Email: the address that we write to\n",
    "log": '10:00:00,123 INFO dob=[1955-05-05>BIRTH_DATE] status=200 body={"gender": "[F>GENDER]"}\n',
    "things": "| Product | Price | Released |\n|---|---|---|\n| Lamp | 12.50 | 1983-04-17 |\n",
    "prose": "Set your email, phone and name\nin the form, then save and go\n\n## Address\n\n## Usage\n",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", LAID_OUT)
def test_values_that_only_their_place_shows_to_be_sensitive(site, layout, newline):
    marked = textwrap.dedent(LAID_OUT[layout]).replace("\n", newline)
    value = re.compile(r"\[([^]>]+)>(\w+)]")
    assert copy_of(site, value.sub(r"\1", marked)) == value.sub(r"<\2>", marked)
    assert bool(site.tagged("a.md")) is bool(value.search(marked))


@pytest.mark.usefixtures("tiny_batches")
def test_a_table_keeps_its_header_from_batch_to_batch(site, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 50_000)
    table = "| plan | salary |\n|---|---|\n" + "| pro | {} |\n" * 15_000
    assert copy_of(site, table.replace("{}", "52000")) == table.replace("{}", "<SALARY>")


def test_a_dry_run_shows_what_would_be_written(site):
    site.mask(site.write("a.md", "salary: 52000\n\n" + PERSONAL), "b.md", dry_run=True)
    assert [row["text"] for row in site.result.preview] == ["salary: <SALARY>\n\n", SCRUBBED]


def test_several_documents_become_one_file_or_a_table_of_paragraphs(site):
    site.write("in/day=1/a.txt", "salary: 52000")
    site.write("in/day=2/b.md", PERSONAL)
    site.mask("in", "all.txt")
    assert (site.folder / "all.txt").read_text() == "salary: <SALARY>\n" + SCRUBBED
    assert site.mask("in/*/*.txt") == {"text": ["salary: <SALARY>"], "day": [1]}


def test_a_table_is_not_written_as_a_document(site):
    source = site.write("a.csv", "id,text\n1,fine\n")
    with pytest.raises(UsageError, match=r"is a text document, and the source is a table.*format="):
        site.mask(source, "b.txt")
    site.mask(source, File("b.txt", format="csv"))
    assert (site.folder / "b.txt").read_text() == "id,text\n1,fine\n"


def test_discovery_lists_documents_and_names_a_table_in_disguise(site):
    site.write("in/a.md", PERSONAL)
    site.write("in/b.txt", "id,dob\n1,1983-04-17\n")
    found = discover_folder(site.hook.workspace(), File("in"), Selection())
    assert [source.path for source in found.sources] == [str(site.folder / "in" / name) for name in ("a.md", "b.txt")]
    assert [column.name for column in site.hook.columns("in/a.md")] == ["text"]
    assert ["b.txt looks like a table" in problem for problem in found.problems] == [True]
