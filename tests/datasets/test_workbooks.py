import datetime as dt
import io
import zipfile

import openpyxl
import pytest

from airflow_governance import File
from airflow_governance.datasets.files import workbook
from airflow_governance.jobs.contracts.drafting import draft
from airflow_governance.jobs.discover import Selection, discover_folder
from airflow_governance.model.errors import GovernanceError
from tests.support.samples import is_token
from tests.support.workbooks import HEADER, ROWS, saved

pytestmark = pytest.mark.slow

PRODUCTS = [["product", "price"], ["pen", 2.5], ["ink", 4]]
CLEAN = "id,email,joined,amount\n1,kim@example.org,2024-01-31,10.5\n2,lee@example.org,2024-02-29,7\n"


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS],
        [["Members"], [], HEADER, ROWS[0], [], ROWS[1]],
        [[], *([None, *row] for row in (HEADER, *ROWS))],
        [HEADER, [None, None, None, "EUR"], *ROWS, ["Total", None, None, 17.5]],
    ],
    ids=["clean", "title and empty rows", "offset", "units and totals"],
)
def test_a_sheet_reads_like_the_csv_file(site, rows):
    copy = site.mask(site.write("a.xlsx", saved(Empty=[], People=rows)))
    assert copy == site.mask(site.write("a.csv", CLEAN))
    assert (copy["id"], copy["joined"][1], copy["amount"]) == ([1, 2], dt.date(2024, 2, 29), [10.5, 7.0])


def test_cells_come_out_as_they_were_stored(site):
    columns = {
        "code": (["007", 12], ["007", "12"]),
        "ratio": ([1e-7, "#DIV/0!"], ["1e-07", "#DIV/0!"]),
        "seen": (
            [dt.datetime(2024, 1, 2), dt.datetime(2024, 1, 2, 3, 4)],
            ["2024-01-02 00:00:00", "2024-01-02 03:04:00"],
        ),
        "took": ([dt.timedelta(hours=30, seconds=1.5), dt.time(1, 2)], ["30:00:01.500", "01:02:00"]),
        "open": ([True, None], ["true", ""]),
        "label": (['a, "b"\nc', "größe"], ['a, "b"\nc', "größe"]),
    }
    rows = [list(columns), *zip(*(stored for stored, _ in columns.values()), strict=True)]
    copy = site.mask(site.write("a.xlsx", saved(Sheet=rows)), "b.csv")
    assert copy == {name: texts for name, (_, texts) in columns.items()}


def test_a_number_that_is_shown_as_a_code_reads_as_it_is_shown(site):
    columns = {
        "c1": (r"000\-00\-0000", [78051120, 312587741], ["078-05-1120", "312-58-7741"]),
        "c2": (r"[<=9999999]###\-####;\(###\)\ ###\-####", [2125551234, 5550199], ["(212) 555-1234", "555-0199"]),
        "code": ("00000", [2151, 1234567], ["02151", "1234567"]),
        "amount": (r"#\ ###\ ##0", [1234, 5], ["1234", "5"]),
        "rate": ("0000.000", [12, 5], ["12", "5"]),
        "order": ("General", [1.2345e17, 7], ["123450000000000000", "7"]),
    }
    book = openpyxl.Workbook()
    for place, (name, (shown_as, numbers, _)) in enumerate(columns.items(), 27):
        for row, value in enumerate([name, *numbers], 2):
            book.active.cell(row, place, value).number_format = shown_as
    book.save("a.xlsx")
    rows = [columns, *zip(*(texts for _, _, texts in columns.values()), strict=True)]
    clean = site.write("a.csv", "".join(",".join(row) + "\n" for row in rows))
    assert site.mask("a.xlsx", "b.csv") == site.mask(clean, "c.csv")
    assert site.result.to_xcom()["masked"] == {"c1": "hash", "c2": "hash"}


def test_an_error_names_no_sheet_that_could_be_a_persons(site):
    source = site.write("a.xlsx", saved(**dict.fromkeys(["Totals", "Kim Lee", "john.doe", "312-58-7741"], PRODUCTS)))
    for sheet in (None, "Kim"):
        with pytest.raises(GovernanceError, match=r"'Totals'(, \(name withheld\)){3}\."):
            site.mask(File(source, sheet=sheet))


def test_a_sheet_without_a_header_keeps_its_first_row(site):
    copy = site.mask(site.write("a.xlsx", saved(Sheet=ROWS)))
    assert copy["column_1"] == [1, 2]
    assert all(map(is_token, copy["column_2"]))


def test_an_open_document_sheet_is_read(site):
    def cell(text):
        value = f'office:value-type="float" office:value="{text}"' if text.isdigit() else 'office:value-type="string"'
        return f"<table:table-cell {value}><text:p>{text}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row>{cell(a)}{cell(b)}</table:table-row>" for a, b in (("product", "price"), ("pen", "2"))
    )
    with zipfile.ZipFile("a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="Sheet">{rows}</table:table>'
        archive.writestr("content.xml", f"<office:document-content>{table}</office:document-content>")
    assert site.mask("a.ods") == {"product": ["pen"], "price": [2]}


def test_each_sheet_with_data_is_a_dataset(site):
    site.write("in/shop.xlsx", saved(People=[HEADER, *ROWS], Products=PRODUCTS, Empty=[]))
    site.write("in/prices.xlsx", saved(Sheet=PRODUCTS))
    site.write("in/~$shop.xlsx", "the lock of a workbook that is open")
    found = discover_folder(site.hook.workspace(), File("in"), Selection(["*.xlsx"]))
    names = [each.name.name.removeprefix(f"{site.folder}/") for each in found.inputs]
    assert (names, found.problems) == (["in/prices.xlsx", "in/shop.xlsx/People", "in/shop.xlsx/Products"], ())
    assert site.mask(found.sources[2], "out/{table}.csv") == {"product": ["pen", "ink"], "price": ["2.5", "4"]}
    assert site.result.target_uri.endswith("out/shop_Products.csv")
    assert site.hook.test_rule("amount > 10", "in/shop.xlsx/People").met == 1
    with pytest.raises(GovernanceError, match=r"has data on the sheets 'People', 'Products'. Name one"):
        site.mask("in/shop.xlsx")
    with pytest.raises(GovernanceError, match=r"no sheet 'people'. Did you mean 'People'"):
        site.mask(File("in/shop.xlsx", sheet="people"))


def test_a_decision_holds_however_the_sheet_is_reached_and_for_no_other_sheet(site):
    content = saved(Old=PRODUCTS, New=[["product", "size"], [7, 1], [8, 2]])
    site.write("in/shop_2027-01-01.xlsx", content)
    site.profile("in/shop_2027-01-01.xlsx/Old")
    site.hook.tag("in/shop_2027-01-01.xlsx/Old", "product", "PII")
    site.write("in/shop_2027-01-02.xlsx", content)
    assert site.masks("in/shop_2027-01-02.xlsx/New") == {}
    site.rules("{when: {dataset: shop, column: [price]}, mask: nullify}")
    for source in (File("in/shop_2027-01-02.xlsx", sheet="Old"), File("in", sheet="Old")):
        assert site.masks(source) == {"product": "redact", "price": "nullify"}


@pytest.mark.parametrize(
    ("pattern", "source"),
    [
        ("shop.xlsx/Goods", "in/shop.xlsx"),
        ("shop.xlsx/Goods", File("in", sheet="Goods")),
        ("Goods", "in"),
        ("shop/Goods", "in/shop.xlsx/Goods"),
        ("shop_Goods", "in/shop.xlsx"),
    ],
)
def test_a_rule_for_a_sheet_holds_however_it_is_reached(site, pattern, source):
    site.write("in/shop.xlsx", saved(Goods=PRODUCTS))
    site.rules(f"{{when: {{dataset: {pattern}, column: [price]}}, mask: nullify}}")
    assert site.masks(source) == {"price": "nullify"}


def test_discovery_gives_a_sheet_the_policys_tags_for_its_workbook(site):
    site.write("in/shop.xlsx", saved(Old=PRODUCTS, New=PRODUCTS))
    site.policy("datasets: {shop: {tags: {price: PII}}}")
    found = discover_folder(site.hook.workspace(), File("in"), Selection())
    with site.hook.workspace().catalog.reading() as session:
        assert [bool(session.tags.by_column(session.datasets.find(each.name))["price"]) for each in found.inputs] == [
            True
        ] * 2


def test_a_drafted_contract_finds_its_sheet_and_passes(site, governance):
    site.write("shop.xlsx", saved(People=[HEADER, *ROWS], Products=PRODUCTS))
    draft(site.hook.workspace(), File("shop.xlsx", sheet="People"), path=site.folder / "c.yaml")
    assert governance("contract", "test", "c.yaml", "--json")["datasets"][0]["rows"] == 2


def _encrypted_open_document():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "META-INF/manifest.xml", "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"
        )
    return content.getvalue()


def _with_a_far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CU1000000"] = "x"
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (_with_a_far_cell, "more than the limit of 2 GiB"),
        (lambda: saved(Sheet=PRODUCTS)[:900], "not a workbook, or is damaged"),
        (lambda: CLEAN, "delimited text under a workbook's name"),
        (lambda: saved(Sheet=[]), "is empty"),
        (lambda: bytes.fromhex("d0cf11e0a1b11ae1") + bytes(2000), "protected by a password"),
        (_encrypted_open_document, "protected by a password"),
        (lambda: saved(Sheet=[[], ["a\nb", "Q2", "Q3"], ["id", "salary", "password"], [1, 5, "x"]]), "row 3: this row"),
    ],
    ids=["far cell", "cut short", "text", "empty", "locked", "locked ods", "two headers"],
)
def test_a_bad_workbook_is_refused_by_its_cause(site, content, message):
    with pytest.raises(GovernanceError, match=message):
        site.mask(site.write("a.xlsx", content()))


def test_a_workbook_that_unzips_to_more_than_the_limit_is_refused(site, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_WORKBOOK_BYTES", 2**27)
    path = site.write("a.xlsx", saved(Sheet=PRODUCTS))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding", bytes(2**27))
    with pytest.raises(GovernanceError, match="more than the limit"):
        site.mask(path)


def test_a_conversion_that_stops_halfway_is_no_short_sheet(site, monkeypatch):
    program = 'print(\'{"sheets": ["Sheet"]}\\nproduct,price\\npen,2\')\nraise SystemExit(1)'
    monkeypatch.setattr(workbook, "_PROGRAM", site.write("stops.py", program))
    with pytest.raises(GovernanceError, match="Cannot read"):
        site.mask(site.write("a.xlsx", saved(Sheet=PRODUCTS)))
