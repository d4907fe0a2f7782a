import pyarrow.parquet as pq
import pytest

from tests.support.samples import is_token
from tests.support.site import read_columns

pytestmark = pytest.mark.slow


def test_each_table_and_each_range_of_the_large_one_has_a_task(site, airflow):
    site.sqlite("crm").run("""
        create table customers (id integer primary key, email text);
        create table plans (id integer primary key, seats int);
        create table orders (id integer primary key, email text);
        insert into plans values (1, 5);
        with recursive n(i) as (select 1 union all select i + 1 from n where i < 10)
        insert into customers select i, 'kim' || i || '@example.org' from n;
        insert into orders select 100 + id, email from customers;
    """)
    airflow.add_examples()
    airflow.test("spread_tables", output=site.folder / "out")

    assert [each["rows"] for each in airflow.xcom("mask_table")] == [10, 1]
    assert [each["rows"] for each in airflow.xcom("mask_orders")] == [2, 3, 2, 3]
    orders = pq.read_table(site.folder / "out/orders").sort_by("id").to_pydict()
    assert orders["id"] == list(range(101, 111))
    assert orders["email"] == read_columns(site.folder / "out/customers.parquet")["email"]
    assert all(map(is_token, orders["email"]))
    assert site.tagged(site.folder / "out/orders") == {"email": {"email"}}
