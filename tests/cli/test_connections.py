import pytest

from airflow_governance.hooks import connections


@pytest.mark.parametrize("database", [None, "other"])
@pytest.mark.parametrize(
    "uri", ["postgres://kim@db.example/shop", "postgresql://k%40m:p%2Fw%25-d@10.0.0.7:6543/Shop_2"]
)
def test_a_plain_uri_means_what_it_does_to_the_hook(site, uri, database):
    site.setenv("AIRFLOW_CONN_SHOP", uri)
    plain = connections.plain_postgres("shop", database)
    import airflow  # noqa: F401

    hooked = connections.database("shop", database)
    assert (plain.engine.url, plain.scope) == (hooked.engine.url, hooked.scope)
    assert plain.engine.hide_parameters


@pytest.mark.parametrize(
    "environment",
    [
        {"AIRFLOW_CONN_SHOP": "postgres://kim@db.example/shop?sslmode=require"},
        {"AIRFLOW_CONN_SHOP": "postgres://kim@%2Frun%2Fpostgresql/shop"},
        {"AIRFLOW_CONN_SHOP": "mysql://kim@db.example/shop"},
        {"AIRFLOW_CONN_SHOP": '{"conn_type": "postgres"}'},
        {"AIRFLOW__SECRETS__BACKEND": "airflow.secrets.local_filesystem.LocalFilesystemBackend"},
        {"AIRFLOW__WORKERS__SECRETS_BACKEND": "airflow.secrets.local_filesystem.LocalFilesystemBackend"},
    ],
)
def test_all_else_is_left_to_airflow(site, environment):
    for name, value in ({"AIRFLOW_CONN_SHOP": "postgres://kim@db.example/shop"} | environment).items():
        site.setenv(name, value)
    assert connections.plain_postgres("shop") is None


def test_a_table_is_masked_without_importing_airflow(site, postgres):
    site.connect("db", postgres).run("create table t as select 'kim@example.org' as email")
    program = (
        "import sys; from airflow_governance.cli.main import main; assert main() == 0 and 'airflow' not in sys.modules"
    )
    site.run("python", "-c", program, "mask", "db:t", "db:copy")
    assert postgres.run("select left(email, 4) from copy") == [("gh1_",)]
