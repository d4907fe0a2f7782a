"""What is due, and what is deleted."""

import datetime as dt

import pytest
import sqlalchemy as sa

from airflow_governance import File, Table
from airflow_governance.catalog import tables
from airflow_governance.jobs.retention.enforcing import enforce
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.lineage import now
from tests.support.crm import contract, table
from tests.support.tasks import run_sql

TODAY = now().date()


def ago(days):
    return TODAY - dt.timedelta(days)


def report(site, *delete, **options):
    return {each.dataset.title: each.to_json() for each in enforce(site.hook.workspace(), delete, **options).datasets}


def left(database):
    return [row[0] for row in database.run("select id from visits order by id")]


def counts(due):
    return due["due"], due["undated"], due["total"]


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def visits(request, site):
    database = (
        site.sqlite() if request.param == "sqlite" else site.connect("db", request.getfixturevalue(request.param))
    )
    stamp = {"sqlite": "text", "postgres": "timestamptz", "mariadb": "datetime"}[request.param]
    database.run(f"create table visits (id integer primary key, day date, seen {stamp} null, note varchar(20))")
    for number, days in enumerate((400, 31, 30, 0)):
        database.run(f"insert into visits values ({number}, '{ago(days)}', '{ago(days)} 12:00:00', 'x')")
    database.run("insert into visits values (9, null, null, 'x')")
    site.profile(table("visits"))
    site.policy("datasets: {visits: {retention: {days: 30, by: DAY}}}")
    return database


@pytest.mark.parametrize("by", ["day", "seen"])
def test_rows_are_deleted_only_when_told(site, visits, by):
    site.policy(f"datasets: {{visits: {{retention: {{days: 30, by: {by}}}}}}}")
    assert counts(report(site)["visits"]) == (2, 1, 5)
    assert len(left(visits)) == 5
    assert report(site, table("visits"))["visits"]["deleted"]
    assert left(visits) == [2, 3, 9]
    (entry,) = [each for each in site.hook.audit() if each["action"] == "deleted due data"]
    assert (entry["detail"]["deleted"], entry["detail"]["days"]) == (2, 30)
    assert not report(site, table("visits"))["visits"]["deleted"]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("create table notes (v integer, foreign key (v) references visits (id) on delete cascade)", "cascade into"),
        ("create table notes (v integer, foreign key (v) references visits (id) on delete set null)", "cascade into"),
        (
            "create table notes (v integer, foreign key (v) references visits (id));insert into notes values (1)",
            "(?i)foreign key|integrity",
        ),
    ],
)
def test_a_deletion_never_reaches_another_table(site, visits, sql, cause):
    for statement in sql.split(";"):
        visits.run(statement)
    with pytest.raises(GovernanceError, match=cause):
        report(site, table("visits"))
    assert len(left(visits)) == 5


def test_nor_other_rows_of_the_same_table(site, visits):
    visits.run(
        "create table posts (id integer primary key, day date, up integer,"
        " foreign key (up) references posts (id) on delete cascade)"
    )
    visits.run(f"insert into posts values (1, '{ago(99)}', null), (2, '{TODAY}', 1)")
    site.profile(table("posts"))
    site.policy("datasets: {'*': {retention: {days: 30, by: day}}}")
    with pytest.raises(UsageError, match=r"cascade into .*posts"):
        report(site, table("visits"), table("posts"))
    assert len(left(visits)) == 5


def test_copies_inherit_the_period_and_the_date_column(site, database):
    database.run(
        f"create table visits (id integer, day date); insert into visits values (1, '{ago(40)}'), (2, '{TODAY}')"
    )
    site.profile(table("visits"))
    run_sql("create table renamed as select day as came from visits")
    run_sql("create table computed as select min(day) as day from renamed join visits on day = came")
    run_sql("create view shown as select * from renamed")
    site.mask(table("renamed"), "copy.parquet")
    site.policy("datasets: {visits: {retention: {days: 30, by: day}}, renamed: {retention: {days: 90}}}")
    found = report(site)
    assert {name: (each["days"], each["by"], each["due"]) for name, each in found.items()} == {
        "visits": (30, "day", 1),
        "renamed": (30, "came", 1),
        "shown": (30, "came", 1),
        "computed": (30, None, None),
        "copy.parquet": (30, "came", None),
    }
    assert "inherited from" in found["computed"]["reasons"][0]
    for source, cause in (
        (table("computed"), "isn't known what dates"),
        (table("shown"), "is a view"),
        (File("copy.parquet"), "whole"),
    ):
        with pytest.raises(UsageError, match=cause):
            report(site, source)
    with pytest.raises(UsageError, match="no query or `where`"):
        report(site, Table("visits", "db", where="id = 1"))
    site.policy("")
    assert report(site) == {}
    with pytest.raises(UsageError, match="no retention period"):
        report(site, table("visits"))


def test_a_tag_gives_a_period_or_a_last_day(any_site):
    site, database = any_site, any_site.sqlite()
    database.run(f"create table visits (id, day); insert into visits values (1, '{TODAY}'), (2, 2024), (3, 'soon')")
    site.profile(table("visits"))
    run_sql("create table ids as select id from visits")
    site.policy("classifications: {Temporary: {parent: null}}\ndatasets: {visits: {retention: {by: day}}}")
    with pytest.raises(UsageError, match="whole number of days"):
        site.hook.tag(table("visits"), "*", "Temporary", attributes={"retain_days": "0"})
    site.hook.tag(table("visits"), "*", "Temporary", attributes={"retain_days": "7", "expires_on": str(TODAY)})
    assert [(each["days"], each["expired"], each["due"]) for each in report(site).values()] == [
        (7, False, 0),
        (7, False, None),
    ]
    site.hook.tag(table("visits"), "*", "Temporary", attributes={"expires_on": str(ago(1))})
    found = report(site, table("visits"))
    assert (counts(found["visits"]), found["ids"]["expired"]) == ((1, 2, 3), True)
    assert database.run("select id from visits") == [(2,), (3,)]


@pytest.mark.parametrize(
    ("by", "due", "kept"),
    [
        ("partition", "logs_2020-01-31.csv", f"logs_{ago(30)}.csv"),
        ("partition", "20200131/a.csv", "01-02-2020/a.csv"),
        ("partition", "year=2020/month=1/day=31/a.csv", f"year={TODAY.year}/month={TODAY.month}/a.csv"),
        ("partition", "2020/01/a.csv", f"2020-01-01_to_{TODAY}/a.csv"),
        ("partition", "manual__2020-01-31T10:00:00+00:00/a.csv", "20200131-1111-2222-3333-444444444444/a.csv"),
        ("dt", "born=2100-01-01/dt=2020-01-31/a.csv", f"born=1990-01-01/dt={TODAY}/a.csv"),
        ("dt", "dt=2020-01-31%2010%3A00/a.csv", "dt=__HIVE_DEFAULT_PARTITION__/a.csv"),
    ],
)
def test_partitions(site, by, due, kept):
    files = [site.write(f"2019-01-01/lake/{name}", "x\n1\n") for name in (due, kept)]
    lake = File("2019-01-01/lake", dataset="logs")
    site.profile(lake)
    site.policy(f"datasets: {{logs: {{retention: {{days: 30, by: {by}}}}}}}")
    assert report(site, lake)["logs"]["due"] == 1
    assert [each.exists() for each in files] == [False, True]


def test_the_partitions_of_a_masked_copy(site):
    site.mask(
        site.write("in.csv", f"day,n\n2020-01-31,1\n{TODAY},2\n"), File("lake/", format="parquet", partition_by="day")
    )
    site.policy("datasets: {in.csv: {retention: {days: 30, by: day}}}")
    assert counts(report(site, File("lake"))["lake"]) == (1, 0, 2)
    assert site.mask("lake")["n"] == [2]


def test_nothing_is_deleted_through_a_link(site):
    outside = site.write("archive/a.csv", "x\n1\n")
    site.write(f"lake/dt={TODAY}/a.csv", "x\n1\n")
    (site.folder / "lake/dt=2020-01-01").symlink_to(outside.parent)
    site.profile("lake")
    site.policy("datasets: {lake: {retention: {days: 30, by: dt}}}")
    with pytest.raises(UsageError, match="behind a link"):
        report(site, File("lake"))
    assert outside.exists()


def test_old_history_is_pruned_but_for_the_last_of_each(any_site, governance):
    site = any_site
    source, text = site.write("people.csv", "visits\n4\n"), site.write("c.yaml", contract(server=""))
    for _ in range(3):
        site.profile(source)
        site.hook.test_contract(text, source=source)
    assert not any(enforce(site.hook.workspace()).pruned.values())
    with site.hook.get_conn().writing("test") as session:
        for each in (tables.profiles, tables.check_runs):
            session.connection.execute(sa.update(each).values(at=now() - dt.timedelta(401)))
    entries = len(site.hook.audit())
    assert governance("retention", "--json")["pruned"] == {}
    assert enforce(site.hook.workspace()).pruned == {"profiles": 2, "results": 2, "events": 0}
    assert (len(site.hook.contract_results("people")), site.hook.latest_profile(source)["rows"]) == (1, 1)
    assert len(site.hook.audit()) == entries + 1


def test_tables_are_emptied_in_the_order_given(site, visits):
    visits.run("create table notes (day date, v integer, foreign key (v) references visits (id))")
    visits.run(f"insert into notes values ('{ago(99)}', 1)")
    site.profile(table("notes"))
    site.policy("datasets: {'*': {retention: {days: 30, by: day}}}")
    report(site, table("notes"), table("visits"))
    assert left(visits) == [2, 3, 9]


def test_a_period_is_not_counted_by_the_date_of_another_input(site, database):
    database.run(f"create table visits (id integer, day date); insert into visits values (1, '{TODAY}')")
    database.run("create table members (id integer, joined date); insert into members values (1, '2020-01-01')")
    run_sql("create table active as select id, joined from visits join members using (id)")
    run_sql("create table recent as select day, joined from visits join members using (id)")
    site.policy("datasets: {visits: {retention: {days: 30, by: day}}, members: {retention: {days: 36500, by: joined}}}")
    with pytest.raises(UsageError, match="isn't known what dates"):
        report(site, table("active"))
    assert report(site)["recent"]["by"] == "day"


def test_what_is_added_to_a_table_does_not_shorten_its_own_period(site, database):
    database.run("create table visits (id integer, day date); create table trial (id integer, day date)")
    database.run(f"insert into visits values (1, '{ago(400)}'), (2, '{ago(99)}')")
    run_sql("insert into visits select * from trial")
    site.policy("datasets: {visits: {retention: {days: 365, by: day}}, trial: {retention: {expires_on: 2020-01-01}}}")
    assert report(site)["visits"]["due"] == 2
    found = report(site, table("visits"))["visits"]
    assert (left(database), found["due"]) == ([2], 1)
    assert "1 more" in found["problem"]


def test_a_folder_has_the_period_of_its_parts_only_in_copies(site):
    kept = site.write("lake/dt=2020-01-01/a.csv", "x\n1\n")
    for source in (site.write("lake/trial.csv", "x\n1\n"), "lake", "lake/**/*.csv"):
        site.profile(source)
    site.mask("lake", "copy.parquet")
    site.policy("datasets: {lake: {retention: {by: dt}}, trial.csv: {retention: {days: 7}}}")
    assert {name: each["days"] for name, each in report(site).items()} == {"trial.csv": 7, "copy.parquet": 7}
    site.hook.tag("lake/trial.csv", "*", "PII", attributes={"retain_days": "3"})
    with pytest.raises(UsageError, match="no retention period"):
        report(site, File("lake"))
    assert kept.exists()


def test_two_paths_of_one_dataset_are_refused(site):
    folders = [site.write(f"{name}/dt=2020-01-01/a.csv", "x\n1\n").parents[1] for name in "ab"]
    sources = [File(str(each), dataset="logs") for each in folders]
    site.profile(sources[0])
    site.policy("datasets: {logs: {retention: {days: 30, by: dt}}}")
    with pytest.raises(UsageError, match="twice"):
        report(site, *sources)


def test_mysqls_timestamps_are_judged_in_utc(site, mariadb):
    site.connect("db", mariadb).run("create table visits (id integer, seen timestamp null)")
    midnight = int(dt.datetime.combine(ago(30), dt.time(), dt.UTC).timestamp())
    mariadb.run(f"insert into visits values (1, from_unixtime({midnight - 1})), (2, from_unixtime({midnight}))")
    site.setenv("AIRFLOW_CONN_DB", f"{mariadb.url}?init_command=set+time_zone%3D'-08:00'")
    site.profile(table("visits"))
    site.policy("datasets: {visits: {retention: {days: 30, by: seen}}}")
    report(site, table("visits"))
    assert left(mariadb) == [2]


def test_the_period_of_one_partition_deletes_in_no_other(site, postgres):
    site.connect("db", postgres).run(
        "create table visits (id integer, day date) partition by list (id);"
        "create table trial partition of visits for values in (1); create table rest partition of visits default;"
        "insert into visits values (1, '2020-01-01'), (2, '2020-01-01')"
    )
    site.profile(table("visits"))
    site.policy("datasets: {'*': {retention: {by: day}}, trial: {retention: {days: 30}}}")
    with pytest.raises(UsageError, match="a partition or a parent"):
        report(site, table("visits"))
    report(site, table("trial"))
    assert left(postgres) == [2]
