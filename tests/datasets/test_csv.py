import bz2
import csv
import datetime as dt
import gzip
import io
import lzma
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airflow_governance import File
from airflow_governance.datasets.files import streams
from airflow_governance.model.errors import GovernanceError
from airflow_governance.reports import terminal
from tests.support.samples import PEOPLE, is_token

ACCENTED = PEOPLE.replace("pro", "größe à côté")


def resaved(text, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(io.StringIO(text)))
    return out.getvalue()


SAME_AS_CLEAN = {
    "semicolons.csv": resaved(ACCENTED, delimiter=";"),
    "tabs.tsv": resaved(ACCENTED, delimiter="\t"),
    "tabs.csv": resaved(ACCENTED, delimiter="\t"),
    "pipes.CSV": resaved(ACCENTED, delimiter="|"),
    "quoted.csv": resaved(ACCENTED, quoting=csv.QUOTE_ALL),
    "spaced.csv": ACCENTED.replace(",", ", ").replace("free", '"free"'),
    "excel.csv": "sep=;\r\n" + resaved(ACCENTED, delimiter=";"),
    "mac.csv": ACCENTED.replace("\n", "\r"),
    "unended.csv": ACCENTED.rstrip(),
    "blank_lines.csv": "\n" + ACCENTED.replace("\n", "\n\n") + "  \n",
    "empty_rows.csv": ACCENTED.replace("\n", "\n,,,,,,,\n"),
    "title.csv": "Members\nExported in January\n\n" + ACCENTED,
    "padded_title.csv": "Members,,,,,,,\n,,,,,,,\n" + ACCENTED,
    "two_titles.csv": "Report:,Members\n,As of January,\n" + ACCENTED,
    "captions.csv": "Members,,,,,,,\nDepartment:,Sales,,,,,,\nGenerated:,2026-01-02,,,,,,\n" + ACCENTED,
    "groups.csv": "Member,,,,,,Billing,\n" + ACCENTED,
    "bom.csv": ACCENTED.encode("utf-8-sig"),
    "windows.csv": ACCENTED.encode("cp1252"),
    "utf16.csv": ACCENTED.encode("utf-16"),
    "a.csv.gz": gzip.compress(ACCENTED.encode()),
    "a.csv.bz2": bz2.compress(ACCENTED.encode()),
    "a.csv.xz": lzma.compress(ACCENTED.encode()),
    "a.csv.zst": pa.compress(ACCENTED.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_a_file_as_people_save_it_reads_like_a_clean_one(site, name):
    assert site.mask(site.write(name, SAME_AS_CLEAN[name])) == site.mask(site.write("clean.csv", ACCENTED))


def test_csv_to_csv_leaves_values_as_they_were_typed(site):
    text = 'code,price,status,remark,when\n007,1.50,NA,"a, b",2020-01-02T03:04:05\n'
    text += ' 8 ,1e3,null,"say ""hi""\nthen go",\n9,+2,,"",TRUE\n'
    site.mask(site.write("a.csv", text), "b.csv")
    assert (site.folder / "b.csv").read_text() == text


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1", "-20", ""], [1, -20, None]),
        (["007", "8"], ["007", "8"]),
        (["1", "NA"], ["1", "NA"]),
        (["1", "2.5", "7.0"], [1.0, 2.5, 7.0]),
        (["1.50", "2.25"], [Decimal("1.50"), Decimal("2.25")]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["0.1", "0.12345678901234567891"], ["0.1", "0.12345678901234567891"]),
        (["1", "99999999999999999999"], ["1", "99999999999999999999"]),
        (["9007199254740993", "0.5"], ["9007199254740993", "0.5"]),
        (["12e3", "4e5"], ["12e3", "4e5"]),
        (["2020-02-29", "2021-03-01"], [dt.date(2020, 2, 29), dt.date(2021, 3, 1)]),
        (["2020-02-29", "2021-02-29"], ["2020-02-29", "2021-02-29"]),
        (["true", "FALSE"], [True, False]),
    ],
)
def test_a_column_is_typed_only_without_loss(site, texts, expected):
    text = "row,measure\n" + "".join(f"{number},{each}\n" for number, each in enumerate(texts))
    values = site.mask(site.write("a.csv", text))["measure"]
    assert [(type(each), each) for each in values] == [(type(each), each) for each in expected]


@pytest.mark.usefixtures("tiny_batches")
def test_what_comes_late_in_a_long_file_counts(site, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 4096)
    rows = [f"{number},{number},,plain\n" for number in range(30_000)] + ["30000,007,kim@example.org,größe\n"]
    copy = site.mask(site.write("a.csv", "id,batch,extra,word\n" + "".join(rows)))
    assert copy["id"] == list(range(30_001))
    assert (copy["batch"][1], copy["batch"][-1], copy["word"][-1]) == ("1", "007", "größe")
    assert is_token(copy["extra"][-1])


@pytest.mark.parametrize("text", [PEOPLE.partition("\n")[2], "John,Smith\nMary,Jones\nPeter,Brown\nSusan,Miller\n"])
def test_a_first_row_of_data_never_becomes_names(site, text):
    copy = site.mask(site.write("a.csv", text))
    assert list(copy)[:2] == ["column_1", "column_2"]
    assert len(copy["column_1"]) == text.count("\n")
    assert not any(word in str(copy) for word in ("Maria", "312-58", "John", "Smith"))


@pytest.mark.parametrize(
    "text",
    [
        "plan,seats,storage\nEnterprise,unlimited,unlimited\nTeam,10,100\nFree,1,5\n",
        "column,description\nemail,Where to write\nssn,Tax number\nphone,Where to call\n",
        "campaign,channel\nNewsletter,Email\nLaunch,Phone\nReminder,Email\nSurvey,Post\n",
    ],
)
def test_a_row_of_words_is_not_a_second_header(site, text):
    assert list(site.mask(site.write("a.csv", text))) == text.partition("\n")[0].split(",")


def test_an_identifier_is_no_name_even_when_told_so(site):
    with pytest.raises(GovernanceError, match=r"name of column 3 .* is itself a personal identifier"):
        site.mask(File(site.write("a.csv", PEOPLE.partition("\n")[2]), header=True))


def test_blank_and_repeated_names_are_numbered(site):
    assert list(site.mask(site.write("a.csv", ",size,size,size_2\n1,2,3,4\n"))) == [
        "column_1",
        "size",
        "size__2",
        "size_2",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4\n6,7,secret\n", "line 4: the row has 3 fields"),
        ('a,b\n1,"x\ny"\nsecret\n3,4\n', "line 4: the row has 1 fields"),
        ('a,b\n1,2\n3,"secret\n4,5\n', "line 3: a quoted field is not closed"),
        ('a,b\n1,"secret\n2,x\n3,"y\n', "line 2: a quoted field is not closed"),
        (b"a,b\n" + b"1,plain\n" * 40_000 + b"2,secret \xe9\n", "line 40002: the text is not valid UTF-8"),
        ("Q1,Q2,Q3\nid,salary,password\n1,48805,secret\n", "line 2: this row looks like column names"),
        (
            "Report,Logins\nusername,password\nkim,secret7x\nlee,Tr0ub4dor\nbo,qwer1234\n",
            "line 2: this row looks like column names",
        ),
        ("Staff,,\nDepartment,Sales,\nName,DOB,Salary\nsecret,1980-01-02,5\n", "line 3: this row looks like column"),
        ("", "is empty"),
        (bytes(range(256)) * 20, "not a text file"),
    ],
    ids=[
        "ragged",
        "short",
        "unclosed",
        "stray quotes",
        "encoding",
        "two headers",
        "two of words",
        "two below a title",
        "empty",
        "binary",
    ],
)
def test_a_bad_file_is_refused_by_its_cause_and_the_earlier_copy_stays(site, content, message):
    earlier = site.write("out/copy.parquet", "earlier")
    with pytest.raises(GovernanceError, match=message) as caught:
        site.mask(site.write("a.csv", content))
    assert "secret" not in str(caught.value)
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_a_file_that_was_cut_short_is_refused(site):
    with pytest.raises(GovernanceError, match="damaged or cut short"):
        site.mask(site.write("a.csv.gz", gzip.compress(PEOPLE.encode())[:-12]))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.lists(st.lists(st.text('ab ,;"\n\ré', max_size=6), min_size=2, max_size=2), max_size=30), st.integers(24, 90))
def test_any_cells_survive_whichever_way_the_file_is_cut(site, monkeypatch, rows, block_size):
    monkeypatch.setattr(streams, "BATCH_BYTES", block_size)
    out = io.StringIO()
    csv.writer(out).writerows([["n", "left", "right"], *([number, *row] for number, row in enumerate(rows))])
    source = File(site.write("a.csv", out.getvalue()), header=True, delimiter=",", encoding="utf-8")
    site.rules("{when: {dataset: a.csv, column: [left, right]}, mask: keep}")
    copy = site.mask(source, "b.csv")
    assert list(map(list, zip(copy["left"], copy["right"], strict=True))) == rows


@pytest.mark.parametrize(
    ("text", "is_unclear"),
    [
        ("weight;size\n15;1\n1.234;2\n", True),
        ('weight,price\n15,"1,5"\n1.234,2\n', True),
        ("weight;price\n15;1.5\n1.234;2\n", False),
        ("weight,size\n15,1\n1.234,2\n", False),
    ],
)
def test_a_point_that_may_stand_between_thousands_stays_text(site, text, is_unclear):
    source = site.write("a.csv", text)
    assert site.mask(source)["weight"] == (["15", "1.234"] if is_unclear else [15, 1.234])
    outcome = site.hook.test_rule("weight > 1", source)
    assert (outcome.unknown, "decimal mark" in outcome.summary) == (is_unclear, is_unclear)


def test_a_birth_without_its_century_is_withheld_and_the_log_says_why(site):
    assert site.mask(site.write("a.csv", "dob,size\n17.04.83,1\n30423,2\n"))["dob"] == [None, None]
    assert "A year of two digits" in terminal.as_log_text(terminal.outcome(site.result))


def test_a_quoted_cell_need_not_have_the_space_that_the_others_have(site):
    copy = site.mask(site.write("a.csv", 'size, product, price\n1,"ink, blue", 2\n3, pen, 4\n'))
    assert copy == {"size": [1, 3], "product": ["ink, blue", "pen"], "price": [2, 4]}
