import pytest

from airflow_governance import Query, Table
from airflow_governance.jobs.decrypt import decrypt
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
