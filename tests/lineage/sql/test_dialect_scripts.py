import pytest

from airflow_governance.lineage.sql import resolve_script
from tests.lineage.sql.harness import Tags, context_of, load

CASES = [
    pytest.param(dialect, case, id=f"{dialect}-{name}")
    for dialect, cases in load("dialect_scripts.yaml").items()
    for name, case in cases.items()
]


@pytest.mark.parametrize(("dialect", "case"), CASES)
def test_the_tag_reaches_exactly_the_listed_columns(dialect, case):
    spell = str.upper if dialect == "snowflake" else str
    schema = spell("main" if dialect == "sqlite" else "public")
    database = None if dialect in ("sqlite", "mysql") else spell("db")
    tables = {spell("people"): spell("id alpha plain").split(), spell("orders"): spell("id item").split()}
    context = context_of(tables | case["tables"], dialect, database, (schema,))

    writes = resolve_script([case["sql"]], context).writes

    people, result = (context.dataset_name(schema, spell(name)).name for name in ("people", "r"))
    tags = Tags(people, spell("alpha")).apply(writes)
    assert tags.among(result, case["tables"][spell("r")]) == set(case["carries"])
