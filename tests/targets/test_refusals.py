import pytest

from airflow_governance import Query, Table
from airflow_governance.datasets.databases import database, publication
from airflow_governance.model.errors import GovernanceError, UsageError
from tests.support.samples import is_token

COPY = Table("copy", "db")


def refusal(site, source, target=COPY, **options):
    with pytest.raises(UsageError) as raised:
        site.mask(source, target, **options)
    return str(raised.value)


def test_every_misfit_is_named_and_the_yaml_makes_the_plan_fit(site, db):
    db.run("""create table copy (id integer, phone varchar(50) not null, email varchar(20), ssn bigint,
        first_name varchar(50) unique)""")
    source = site.write(
        "in [1].csv",
        "id,phone,email,ssn,first_name,extra: no\n"
        "1,+1 415 555 2671,kim@example.org,312587741,Maria,a\n2,+1 415 555 2672,lee@example.org,423119082,James,b\n",
    )
    site.rules(
        "{when: {column: phone}, mask: nullify}",
        "{when: {column: [email, ssn]}, mask: hash}",
        "{when: {column: first_name}, mask: redact}",
    )
    message = refusal(site, source)
    assert message == refusal(site, source, dry_run=True)
    for line in (
        "'phone': it is NOT NULL, and nullify gives nulls",
        "hash gives 35 characters",
        "hash gives values that this can't hold",
        "'first_name': it is UNIQUE, and redact can give equal values",
        "'extra: no': the target has no such column",
    ):
        assert line in message
    assert not any(value in message for value in ("kim@", "312587741", "Maria", "2671", "'id'"))
    site.policy(message[message.index("policies:") :])
    site.mask(source, COPY)
    assert db.run("select id, phone, email from copy order by id") == [(1, "####", None), (2, "####", None)]


@pytest.mark.parametrize(
    ("column", "rows", "problem"),
    [
        ("n int not null", "id,n\n1,\n2,3\n", "the source has nulls"),
        ("n int not null", "id\n1\n", "NOT NULL with no default, and the source lacks it"),
        ("n int unique", "id,n\n1,3\n2,3\n", "the source has equal values"),
        ("n smallint", "id,n\n1,40000\n", "can't hold"),
        ("n int", "id,n\n1,1.5\n", "can't hold"),
        ("n numeric(5, 1)", "id,n\n1,1.25\n", "can't hold"),
        ("n numeric(3, 1)", "id,n\n1,100\n", "can't hold"),
        ("n date", "id,n\n1,2020-01-01 10:00:00\n", "can't hold"),
        ("n date", "id,n\n1,03/04/2020\n", "can't hold"),
        ("n jsonb", "id,n\n1,plain\n", "can't hold"),
        ("n char(2)", "id,n\n1,abc\n", "longer values"),
        ("birth_date text not null", "id,birth_date\n1,1983-04-17\n2,17/4/83\n", "generalize gives nulls"),
        ("first_name text, unique (id, first_name)", "id,first_name\n1,Maria\n", "it is UNIQUE"),
    ],
)
def test_a_misfit_is_named_by_its_cause(site, pg, column, rows, problem):
    pg.run(f"create table copy (id int, {column})")
    site.rules("{when: {column: birth_date}, mask: generalize}", "{when: {column: first_name}, mask: redact}")
    assert problem in refusal(site, site.write("a.csv", rows))


def test_what_fits_is_not_refused(site, pg):
    pg.run("""create table copy (id int primary key, first_name text, email char(35) unique not null,
        note text not null, n int, unique (id, first_name))""")
    site.mask(site.write("a.csv", 'id,first_name,email,note,n\n1,Maria,kim@example.org,"",7.0\n'), COPY)
    ((email, note, n),) = pg.run("select email, note, n from copy")
    assert (is_token(email), note, n) == (True, "", 7)


def test_a_value_outside_the_sample_is_neither_cut_nor_rounded(site, maria):
    maria.run("create table copy (price decimal(9, 1), code varchar(3))")
    maria.run("set global sql_mode = ''")
    try:
        for last, message in (("1.25,a", "would round values of 'price'"), ("1.5,abcd", "error code 1406")):
            with pytest.raises(GovernanceError, match=message):
                site.mask(site.write("a.csv", "price,code\n" + "1.5,a\n" * 50_000 + last + "\n"), COPY)
    finally:
        maria.run("set global sql_mode = default")
    assert maria.run("select * from copy") == []


@pytest.mark.parametrize("action", ["cascade", "set null"])
def test_a_cascade_is_refused(site, db, action):
    db.run("create table copy (id integer primary key)")
    db.run(f"create table child (id integer, foreign key (id) references copy (id) on delete {action})")
    source = site.write("a.csv", "id\n1\n")
    assert f"would cascade into {db.schema}.child" in refusal(site, source)
    site.mask(source, COPY, append="first")


def test_a_row_that_another_table_refers_to_is_not_lost(site, db):
    db.run("create table copy (id integer primary key)")
    db.run("create table child (id integer, foreign key (id) references copy (id))")
    db.run("insert into copy values (7)")
    db.run("insert into child values (7)")
    with pytest.raises(GovernanceError, match="Cannot write"):
        site.mask(site.write("a.csv", "id\n1\n"), COPY)
    assert db.run("select * from copy") == [(7,)]


@pytest.mark.parametrize("event", ["delete", "insert"])
def test_a_trigger_is_refused(site, db, event):
    db.run("create table copy (id integer)")
    body = "begin select 1; end" if db.schema == "main" else "set @n = 1"
    if db.schema == "public":
        db.run("create function f() returns trigger language plpgsql as 'begin return null; end'")
        body = "execute function f()"
    db.run(f"create trigger follow after {event} on copy for each row {body}")
    assert f"'follow' fires on {event.upper()}" in refusal(site, site.write("a.csv", "id\n1\n"))


def test_the_source_is_refused_however_it_is_reached(site, db):
    db.run("create table copy (id integer)")
    db.run("create view shown as select count(*) n from copy")
    for source in (Table("COPY", "db"), Table("shown", "db"), Query("select count(*) n from copy", "db")):
        assert "is the source" in refusal(site, source)
    if db.schema != "main":
        # The same address, spelt so that only the server can tell.
        site.setenv("AIRFLOW_CONN_ALIAS", db.url.replace("postgresql:", "postgres:").replace("127.0.0.1", "127.1"))
        assert "is the source" in refusal(site, Table("copy", "alias"))


def test_partitions_and_children_in_postgres(site, pg):
    pg.run("""create table whole (id int) partition by list (id); create table piece partition of whole default;
        create table copy (id int); create table heir () inherits (copy)""")
    source = site.write("a.csv", "id\n1\n")
    assert "is the source" in refusal(site, Table("whole", "db"), Table("piece", "db"))
    assert "is the source" in refusal(site, Table("piece", "db"), Table("whole", "db"))
    assert "cascade into public.heir" in refusal(site, source)
    site.mask(source, Table("whole", "db"))
    assert pg.run("select * from piece") == [(1,)]


def test_what_cannot_be_undone_is_refused(site, maria, people, monkeypatch):
    maria.run("create table copy (id integer) engine MyISAM")
    assert "stored by MyISAM" in refusal(site, people)
    monkeypatch.setattr(publication, "_WITH_TRANSACTIONS", {"postgres"})
    assert "not known to undo a failed write" in refusal(site, people, Table("new", "db"))


def test_a_database_with_no_code_of_its_own_is_written_through_sqlalchemy(site, pg, monkeypatch):
    pg.run("create table parent (id int primary key); create table child (id int references parent on delete cascade)")
    for module in ("database", "hazards", "internals"):
        monkeypatch.setattr(f"{database.__package__}.{module}.sql_dialect", lambda name: "redshift")
    monkeypatch.setattr("sqlalchemy.dialects.postgresql.psycopg.PGDialect_psycopg.driver", "other")
    source = site.write("a.csv", "id\n1\n")
    for _run in range(2):
        site.mask(source, COPY)
    assert pg.run("select * from copy") == [(1,)]
    assert "would cascade" in refusal(site, source, Table("parent", "db"))


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (Table("shown", "db"), "is a view"),
        (Table("copy", "db", where="id = 1"), "takes no `where`"),
        (Table("publik.copy", "db"), "no schema 'publik'.* Did you mean 'public'"),
        (Table("x" * 64, "db"), "at most 63 bytes"),
        (Query("select 1", "db"), "not a query"),
    ],
)
def test_a_wrong_target_is_refused_by_its_cause(site, pg, people, target, message):
    pg.run("create view shown as select 1 id")
    with pytest.raises(GovernanceError, match=message):
        site.mask(people, target)


def test_the_yaml_fits_narrow_required_columns_and_outranks_an_audiences_rule(site, pg):
    pg.run("create table copy (ssn char(11) not null unique, salary int not null, email uuid not null)")
    source = site.write("a.csv", "ssn,salary,email\n312-58-7741,52000,kim@example.org\n")
    site.rules("{when: {classification: Sensitive, audience: lab}, mask: nullify}", head="audiences: {lab: {}}")
    message = refusal(site, source, audience="lab")
    assert "None of the usual masks helps 'email'" in message
    site.policy(site.policy_file.read_text() + message.partition("policies:\n")[2])
    pg.run("alter table copy alter email drop not null")
    site.mask(source, COPY, audience="lab")
    assert site.result.to_xcom()["masked"] == {"ssn": "encrypt_format", "salary": "replace", "email": "nullify"}


def test_a_target_that_would_compute_a_masked_column_again_is_refused(site, db):
    joined = "a || '@' || b" if db.schema in ("main", "public") else "concat(a, '@', b)"
    db.run(f"create table copy (a varchar(9), b varchar(9), email varchar(60) generated always as ({joined}) stored)")
    source = site.write("a.csv", "a,b,email\nx1,corp,x1@corp.io\n")
    for mask in ("hash", "drop"):
        site.rules(f"{{when: {{column: email}}, mask: {mask}}}")
        assert "computes 'email' from columns that are not masked" in refusal(site, source)
    site.rules("{when: {column: a}, mask: redact}")
    site.mask(source, COPY)
    assert db.run("select email from copy") == [("####@corp",)]
