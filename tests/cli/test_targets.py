from pathlib import Path

import pyarrow.parquet as pq

from tests.support.samples import PEOPLE


def test_an_append_adds_its_rows_once_for_each_name(site, governance):
    database = site.sqlite()
    site.write("a.csv", PEOPLE)
    said = [governance("mask", "a.csv", "db:copy", "--append", name) for name in ("monday", "tuesday", "monday")]
    assert ["appended before" in each for each in said] == [False, False, True]
    assert database.run("select count(*) from copy") == [(6,)]
    assert "are for files" in governance("mask", "a.csv", "db:copy", "--compression", "zstd", status=2)


def test_a_folder_gets_its_partitions_and_its_compression(site, governance):
    governance("mask", site.write("a.csv", PEOPLE), "out/", "--partition-by", "plan", "--compression", "zstd")
    (part,) = Path("out").glob("**/plan=free/**/*.parquet")
    assert pq.read_metadata(part).row_group(0).column(0).compression == "ZSTD"


def test_a_refusal_is_printed_line_by_line(site, governance):
    site.sqlite().run("create table copy (absent text not null)")
    said = governance("mask", site.write("a.csv", PEOPLE), "db:copy", status=2)
    assert "so nothing was written.\n  '" in said
