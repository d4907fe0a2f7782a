"""The DAGs behind `make ui`. They need the connection `shop`, and `[governance] policy` set to policy.yaml."""

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG

from airflow_governance import Table
from airflow_governance.operators import (
    ContractTestOperator,
    DiscoverOperator,
    MaskOperator,
    ProfileOperator,
    PublishToCatalogOperator,
    RetentionOperator,
    ReviewOperator,
)

MARTS = {
    "mart_sales": """
        select o.id as order_id, c.full_name as buyer, c.email as contact, c.zip_code as area, p.category,
            o.total, o.ordered_at
        from orders o join customers c on c.id = o.customer_id join products p on p.id = o.product_id
    """,
    "mart_billing": """
        select s.order_id, s.contact, p.card_number as paid_with, p.amount, s.ordered_at
        from mart_sales s join payments p on p.order_id = s.order_id
    """,
}


def table(name: str) -> Table:
    return Table(name, conn_id="shop")


with DAG("shop_marts", description="Builds the marts, and masked copies of them for research"):
    found = DiscoverOperator(task_id="discover", conn_id="shop", exclude="mart_*")
    last = ProfileOperator.partial(task_id="profile").expand(source=found.output)
    shown = [table(name) for name in ("customers", "orders", "products", *MARTS)]
    publish = PublishToCatalogOperator(task_id="publish", source=shown)
    for name, select in MARTS.items():
        sql = [f"drop table if exists {name}", f"create table {name} as {select}"]
        last = last >> SQLExecuteQueryOperator(task_id=f"build_{name.removeprefix('mart_')}", conn_id="shop", sql=sql)
        copy = "{{ var.value.exports }}/" + name.replace("mart_", "research_") + ".parquet"
        (
            last
            >> MaskOperator(task_id=name.replace("mart", "mask"), source=table(name), target=copy, audience="research")
            >> publish
        )
        publish.source.append(copy)

with DAG("shop_contracts", description="Fails: a few orders have a quantity of 0"):
    ContractTestOperator(task_id="test_orders", contract="orders.odcs.yaml")

with DAG("shop_review", description="Waits for a steward, and then publishes every table"):
    found = DiscoverOperator(task_id="discover", conn_id="shop")
    profiles = ProfileOperator.partial(task_id="profile").expand(source=found.output)
    review = ReviewOperator(task_id="review", source=found.output)
    profiles >> review >> PublishToCatalogOperator(task_id="publish", source=found.output)

with DAG("shop_retention", description="Reports what is due, and deletes old support tickets"):
    RetentionOperator(task_id="retention", delete=[table("tickets")])
