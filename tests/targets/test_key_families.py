import pytest

from airflow_governance import Query, Table
from airflow_governance.jobs.decrypt import decrypt
from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import File
from tests.support.samples import is_token
from tests.support.site import read_columns

USERS, ORDERS, NOTES = (Table(name, "db") for name in ("users", "orders", "notes"))


def run(db, script):
    for statement in script.split(";"):
        db.run(statement)


@pytest.fixture
def shop(db):
    run(
        db,
        """create table users (id integer primary key);
        create table orders (id integer primary key, user_id integer, foreign key (user_id) references users (id));
        create table notes (author integer, foreign key (author) references users (id));
        insert into users values (1000001), (1000002);
        insert into orders values (1, 1000001), (2, 1000001), (3, 1000002);
        insert into notes values (1000002)""",
    )


@pytest.mark.parametrize("named", ["dataset: users, column: id", "dataset: orders, column: user_id"])
def test_a_rule_for_either_end_masks_all_and_the_join_survives(site, shop, named):
    site.rules(f"{{when: {{{named}}}, mask: hash}}")
    orders, users, notes = site.mask(ORDERS), site.mask(USERS), site.mask(NOTES)
    assert all(map(is_token, users["id"]))
    assert orders == {"id": [1, 2, 3], "user_id": [users["id"][0], users["id"][0], users["id"][1]]}
    assert notes["author"] == users["id"][1:]
    assert "the same key as" in site.result.plan[0].reason
    assert site.mask(Query("select author as who from notes", "db"))["who"] == notes["author"]


def test_a_mask_that_joins_nothing_passes_only_from_the_key_down(site, shop):
    site.rules("{when: {dataset: orders, column: user_id}, mask: nullify}", "{when: {dataset: users}, deny: true}")
    assert site.masks(NOTES) == {}
    site.rules("{when: {dataset: users, column: id}, mask: redact}")
    assert site.masks(NOTES) == {"author": "redact"}


def test_a_tag_on_one_end_hashes_both_and_a_rule_overrules_that(site, shop):
    site.hook.tag(ORDERS, "user_id", "PII")
    assert [site.masks(USERS), site.masks(ORDERS)] == [{"id": "hash"}, {"user_id": "hash"}]
    site.rules("{when: {dataset: users, column: id}, mask: encrypt_format}")
    assert site.masks(ORDERS) == {"user_id": "encrypt_format"}
    decrypt(site.hook.workspace(), File("out/copy.parquet"), File("back.parquet"))
    assert read_columns(site.folder / "back.parquet")["user_id"] == [1000001, 1000001, 1000002]


def test_tables_that_were_never_scanned_count_whichever_is_copied_first(site, db):
    run(
        db,
        """create table users (username varchar(20) primary key);
        create table orders (x varchar(40), foreign key (x) references users (username));
        create table users_copy (username varchar(20) primary key);
        create table orders_copy (x varchar(40), foreign key (x) references users_copy (username));
        insert into users values ('bob'), ('kim77');
        insert into orders values ('bob'), ('bob')""",
    )
    assert site.masks(ORDERS) == {"x": "hash"}
    site.mask(USERS, Table("users_copy", "db"))
    site.mask(ORDERS, Table("orders_copy", "db"))
    assert [len(x) for (x,) in db.run("select x from orders_copy join users_copy on x = username")] == [16, 16]


def test_a_trait_is_not_given_a_token_that_its_lookup_table_would_spell_out(site, db):
    run(
        db,
        """create table kinds (id integer primary key, label varchar(9));
        create table users (kind integer, foreign key (kind) references kinds (id));
        insert into kinds values (1, 'one'); insert into users values (1)""",
    )
    site.hook.tag(USERS, "kind", "religion")
    assert [site.masks(USERS), site.masks(Table("kinds", "db"))] == [{"kind": "nullify"}, {}]


def test_a_number_is_known_by_the_values_of_its_key_before_that_table_is_copied(site, db):
    run(
        db,
        """create table users (id bigint primary key);
        create table orders (ref bigint, foreign key (ref) references users (id));
        insert into users values (4111111111111111), (5500005555555559), (4012888888881881), (378282246310005);
        insert into orders values (4111111111111111)""",
    )
    (reference,) = site.mask(ORDERS)["ref"]
    assert is_token(reference)
    assert reference in site.mask(USERS)["id"]


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_a_foreign_key_never_points_to_other_rows_and_the_plan_says_if_it_points_to_none(site, shop):
    for mask in ("shuffle", "{random: {min: 1, max: 9999999}}"):
        site.rules(f"{{when: {{dataset: users, column: id}}, mask: {mask}}}")
        with pytest.raises(UsageError, match=r"'author' would point to other rows.*users\.id"):
            site.mask(NOTES)
    site.rules("{when: {dataset: orders, column: user_id}, mask: shuffle}")
    assert site.masks(ORDERS) == {"user_id": "shuffle"}
    site.rules("{when: {dataset: users, column: id}, mask: encrypt}")
    site.mask(NOTES)
    assert site.result.plan[0].reason.endswith("it will not join")


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_of_two_rules_all_take_the_same_unless_a_domain_parts_them(site, shop):
    def masks(of_orders):
        users = "{when: {dataset: users, column: id}, mask: hash}"
        site.rules(users, f"{{when: {{dataset: orders, column: user_id}}, mask: {of_orders}}}")
        return [mask for table in (USERS, ORDERS, NOTES) for mask in site.masks(table).values()]

    site.run("governance", "key", "rotate")
    assert masks("{hash: {key_version: 2}}") == ["hash(key_version=2)"] * 3
    assert masks("{hash: {domain: apart, length: 16}}") == ["hash", "hash(domain=apart, length=16)", "hash"]


def test_a_keys_mask_does_not_weaken_that_of_a_column_which_holds_more(site):
    site.sqlite().run(
        """create table users (id integer primary key, last_name text); insert into users values (1000001, 'Kowalski');
        create table notes (author integer references users)"""
    )
    site.rules("{when: {dataset: users, column: id}, mask: {encrypt_format: {keep_first: 1}}}")
    for sql in ("last_name || id as label from users", "id as label from users union select last_name from users"):
        assert site.masks(Query(f"select {sql}", "db")) == {"label": "redact"}


@pytest.mark.parametrize("orders_copy", ["email varchar(99)", None])
def test_copies_of_different_widths_get_one_mask(site, db, orders_copy):
    run(
        db,
        """create table users (email varchar(99) primary key);
        create table orders (email varchar(99), foreign key (email) references users (email));
        create table stg_users (email varchar(30) primary key);
        insert into users values ('kim@example.org'); insert into orders values ('kim@example.org')""",
    )
    if orders_copy:
        db.run(f"create table stg_orders ({orders_copy})")
    for table in (ORDERS, USERS):
        assert site.masks(table, target=Table("stg_{table}", "db")) == {"email": "hash(length=16)"}
    assert len(db.run("select * from stg_orders join stg_users using (email)")) == 1


def test_files_get_one_mask_for_columns_that_the_targets_keys_tie(site, pg):
    pg.run("create table users (email varchar(30) primary key); create table orders (email text references users)")
    for table in (USERS, ORDERS):
        site.mask(site.write(f"{table.name}.csv", "email\nkim@example.org\n"), table)
    assert len(pg.run("select * from orders join users using (email)")) == 1


def test_a_foreign_key_that_only_the_database_takes_for_its_key_is_refused(site, db):
    type_ = {"main": "text collate nocase", "public": "citext"}.get(db.schema, "varchar(60)")
    run(
        db,
        "create extension citext;" * (type_ == "citext")
        + f"""create table users (email {type_} primary key);
        create table orders (id integer, email {type_}, foreign key (email) references users (email));
        insert into users values ('Kim@example.org');
        insert into orders values (1, 'Kim@example.org'), (2, 'kim@example.org'), (3, null)""",
    )
    with pytest.raises(UsageError, match="'email' differs from its key"):
        site.mask(ORDERS)
    tokens = site.mask(USERS)["email"]
    assert site.mask(Table("orders", "db", where="id <> 2"))["email"] == [*tokens, None]
    joined = Query("select id, users.email from orders join users on users.email = orders.email", "db")
    assert site.mask(joined)["email"] == tokens * 2
