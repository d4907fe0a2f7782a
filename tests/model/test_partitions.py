import pytest

from airflow_governance.model.partitions import dataset_path, may_share_files


@pytest.mark.parametrize(
    ("path", "dataset"),
    [
        ("/in/people.csv", "/in/people.csv"),
        ("/in/people_2027-01-02.csv", "/in/people_{date}.csv"),
        ("/in/people_20270102.csv.gz", "/in/people_{date}.csv"),
        ("/in/people_20270102T031500.csv", "/in/people_{date}.csv"),
        ("/in/people_02.01.2027.csv", "/in/people_{date}.csv"),
        ("/in/2027/01/02/people.csv", "/in/{date}/people.csv"),
        ("/in/2027-01-02T00:00:00+00:00/people.csv", "/in/{date}/people.csv"),
        ("/in/mart/2027-01-02.parquet", "/in/mart/{date}.parquet"),
        ("/in/mart/2027-01-02", "/in/mart"),
        ("/in/manual__2027-01-02T10:11:12.123456+00:00/a.csv", "/in/{run}/a.csv"),
        ("/in/manual__2027-01-02T10:11:12.123456+00:00_aB3dE6gH/a.csv", "/in/{run}/a.csv"),
        ("/in/a_0b4374e8-838d-4289-b491-f44d51360790.csv", "/in/a_{run}.csv"),
        ("/lake/t/dt=2027-01-02/region=eu/part-0001.snappy.parquet", "/lake/t"),
        ("/lake/region=eu/orders.csv", "/lake/region={value}/orders.csv"),
        *(
            (f"/in/s_{day}.csv", "/in/s_{date}.csv")
            for day in ("1798848000", "2027-1-2", "02Jan2027", "01032027", "2027-W02")
        ),
        *(
            (f"/in/s_2027{time}.csv", "/in/s_{date}.csv")
            for time in ("0102120000456", "-01-02_11_31_07", "-01-02 11.31.07")
        ),
        (f"/lake/t/yr=2020/{'0a' * 16}-0.parquet", "/lake/t"),
        ("/lake/t/dt=2/0002_part_00.csv", "/lake/t"),
        ("/lake/t/dt=2/data_0.csv", "/lake/t"),
        *((f"/t/user={value}", "/t") for value in ("john.doe", "kim@example.org", "john.csv.doe", "john.doe.gz")),
        ("/t/user=john.doe.csv.gz", "/t/user={value}.csv"),
        ("/t/user=john.doe.XLSX", "/t/user={value}.XLSX"),
        ("/lake/t/part-0.parquet", "/lake/t"),
        ("/lake/t/part-00003-0b4374e8-838d-4289-b491-f44d51360790-c000.csv", "/lake/t"),
        *((f"/in/{name}.csv", f"/in/{name}.csv") for name in ("data_1", "data_2025", "part_1", "part-1-orders")),
        ("/in/market2027.csv", "/in/market2027.csv"),
        ("/in/order_12345678.csv", "/in/order_12345678.csv"),
        ("/in/partners.csv", "/in/partners.csv"),
    ],
)
def test_partitions_share_a_name(path, dataset):
    assert dataset_path(path) == dataset
    assert dataset_path(dataset) == dataset


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("/d", "/d/a.csv", True),
        ("/d/*.csv", "/d/a.csv", True),
        ("/d/*.csv", "/d/a.jsonl", False),
        ("/d/a*.csv", "/d/a_{date}.csv", True),
        ("/d/a_{date}.csv", "/d/b_{date}.csv", False),
        ("/d/**/x.csv", "/d/e/f/x.csv", True),
        ("/d/a.csv", "/d/b.csv", False),
        ("/d", "/data/a.csv", False),
    ],
)
def test_which_datasets_may_share_files(one, other, expected):
    assert may_share_files(one, other) is may_share_files(other, one) is expected
