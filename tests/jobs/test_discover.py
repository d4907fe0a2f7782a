import pytest

from airflow_governance import File, Table
from airflow_governance.jobs.discover import Selection, discover_database, discover_folder
from airflow_governance.model.schemas import Column
from tests.support.stores import Store


def discover(site, schemas=None, **selection):
    return discover_database(site.hook.workspace(), "db", schemas, Selection(**selection))


def changes(result):
    return {(each.change, each.dataset.name.rpartition(".")[2], each.column) for each in result.changes}


def test_tables_views_and_keys_are_cataloged(site, database):
    database.run("create table users (id integer not null primary key, name varchar(20))")
    database.run(
        "create table orders (user_id integer references users (id)); create view names as select name from users"
    )
    result = discover(site)
    assert result.sources == tuple(Table(f"{database.schema}.{name}", "db") for name in ("names", "orders", "users"))
    assert site.hook.columns(Table("users", "db")) == (
        Column("id", "INTEGER", False, True),
        Column("name", "VARCHAR(20)"),
    )
    assert site.hook.columns(Table("orders", "db"))[0].references == f"{database.schema}.users.id"
    assert [dataset.kind for dataset in site.hook.datasets()] == ["view", "table", "table"]


def test_changes_are_reported_once_even_if_a_profile_saw_them_first(site, database):
    database.run("create table a (x integer, y text, z text); create table b (x integer)")
    assert changes(discover(site)) == {("added", "a", None), ("added", "b", None)}
    database.run("drop table a; drop table b; create table a (x text, y text, w text); create table c (x integer)")
    site.profile(Table("a", "db"))
    expected = {
        ("changed", "a", "x"),
        ("removed", "a", "z"),
        ("added", "a", "w"),
        ("removed", "b", None),
        ("added", "c", None),
    }
    assert changes(discover(site)) == expected
    assert changes(discover(site)) == set()


def test_what_is_not_looked_for_is_not_removed(site, database):
    database.run("create table stg_a (x integer); create table stg_b (x integer); create table mart (x integer)")
    discover(site)
    result = discover(site, include=["STG_*"], exclude=["stg_b"])
    assert (result.sources, result.changes) == ((Table(f"{database.schema}.stg_a", "db"),), ())


def test_schemas_and_comments(site, postgres):
    site.connect("db", postgres).run(
        """create schema hr; create table hr.staff (x text); create table public.other (x text);
        comment on table hr.staff is 'Our staff'; comment on column hr.staff.x is 'Such as 312-58-7741'"""
    )
    discover(site)
    postgres.run("drop table public.other")
    result = discover(site, ["hr"])
    assert (result.sources, result.changes) == ((Table("hr.staff", "db"),), ())
    assert site.hook.datasets()[0].comment == "Our staff"
    assert site.hook.columns(Table("hr.staff", "db"))[0].comment == "Such as <SSN>"


def test_a_folder_gives_one_source_for_each_dataset(site):
    for name in (
        "a.csv",
        "sub/b_2027-01-01.csv",
        "sub/b_2027-01-02.csv",
        "t/dt=1/part-0.csv",
        "t/dt=2/part-0.csv",
        "x.docx",
    ):
        site.write(f"in/{name}", "id,plan\n1,pro\n")
    site.write("in/sub/b_other.csv", "id,plan\n1,pro\n")
    result = discover_folder(site.hook.workspace(), File("in"), Selection(exclude=["b_other.csv"]))
    assert result.problems == (f"{site.folder}/in/x.docx is left out: its format is not known.",)
    rows = [len(site.mask(source.to_json(), "out/{table}.csv")["id"]) for source in result.sources]
    assert rows == [1, 2, 2]
    assert sorted(path.name for path in (site.folder / "out").iterdir()) == ["a.csv", "b.csv", "t.csv"]

    (site.folder / "in/a.csv").unlink()
    site.write("in/sub/b_2027-01-03.csv", "id,plan,email\n")
    again = discover_folder(site.hook.workspace(), File("in"), Selection(exclude=["b_other.csv"]))
    assert [(each.change, each.column) for each in again.changes] == [("added", "email"), ("removed", None)]


def test_one_bad_file_spoils_only_its_own_task(site):
    files = {
        "good.csv": "id\n1\n",
        "empty.csv": "",
        "bad.parquet": "no",
        "2027/01/02/a.csv": "id,x\n1,2\n",
        "2027/01/03/a.csv": "ID,X\n3,4\n",
    }
    for name, text in files.items():
        site.write(f"in/{name}", text)
    result = discover_folder(site.hook.workspace(), File("in"), Selection(include=["*.csv", "bad", "custmer"]))
    assert [each.path.removeprefix(f"{site.folder}/in/") for each in result.sources] == [
        "{date}/a.csv",
        "bad.parquet",
        "good.csv",
    ]
    assert [cause in " ".join(result.problems) for cause in ("is empty", "not a Parquet file", "'custmer'")] == [
        True
    ] * 3
    assert site.mask(result.sources[0]) == {"id": [1, 3], "x": [2, 4]}


@pytest.mark.parametrize("kind", ["sqlite", "mariadb"])
def test_a_broken_view_spoils_only_its_own_task(kind, site, request, governance):
    database = Store(kind, site, request).database
    for sql in ("table t (id int)", "table u (id int)", "view odd as select id from t", "view v as select id from u"):
        database.run(f"create {sql}")
    place = f"db:{database.schema}"
    governance("discover", place)
    database.run("drop table t")

    found = governance("discover", place, "--json")
    assert [(each["dataset"].rpartition(".")[2], len(each["columns"])) for each in found["datasets"]] == [
        ("odd", 1),
        ("u", 1),
        ("v", 1),
    ]
    assert [(each["change"], each["dataset"][-2:]) for each in found["changes"]] == [("removed", ".t")]
    assert [each[:19] for each in found["problems"]] == ["Cannot describe odd"]
    assert "Cannot describe odd" in governance("profile", f"{place}.odd", status=2)

    database.run("create table t (id int)")
    assert [each["dataset"][-2:] for each in governance("discover", place, "--json")["changes"]] == [".t"]


def test_what_mariadb_lists_and_will_not_describe_is_named(site, mariadb, governance):
    user = f"reader_{mariadb.schema}"
    for sql in (
        "create table open (id int)",
        "create table partly (id int, email text)",
        "create view hidden as select email from partly",
        "create function wipe() returns int modifies sql data begin delete from open; return 0; end",
        "create view writing as select wipe() as n",
        f"create user {user}@'127.0.0.1'",
        *(f"grant select {what} to {user}@'127.0.0.1'" for what in ("on open", "(id) on partly", "on hidden")),
        f"grant select, show view on writing to {user}@'127.0.0.1'",
    ):
        mariadb.run(sql)
    site.setenv("AIRFLOW_CONN_DB", mariadb.url.replace("root", user))
    found = governance("discover", "db", "--json")
    assert [each["dataset"].rpartition(".")[2] for each in found["datasets"] if each["columns"]] == ["open"]
    assert [each.split()[2].rstrip(":") for each in found["problems"]] == ["hidden", "partly", "writing"]
