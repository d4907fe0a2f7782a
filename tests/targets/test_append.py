import pytest

from airflow_governance import File, Table
from airflow_governance.jobs.discover import Selection, discover_database
from airflow_governance.masks.keys import Keyring
from airflow_governance.model.errors import GovernanceError, UsageError


@pytest.fixture(params=["sqlite", "postgres", "mariadb", "folder"])
def target(request, site):
    if request.param == "folder":
        return File("out/")
    site.sqlite() if request.param == "sqlite" else site.connect("db", request.getfixturevalue(request.param))
    return Table("copy", "db")


def ids(site, target):
    return sorted(site.mask(target, "back.parquet")["id"])


def test_a_retry_adds_nothing_and_a_replacement_starts_afresh(site, target, people):
    site.mask(people, target, append="monday")
    site.mask(people, target, append="monday")
    assert (site.result.was_appended_before, site.result.output.rows) == (True, 0)
    site.mask(people, target, append="tuesday")
    assert not site.result.output.is_replaced
    assert ids(site, target) == [1, 1, 2, 2, 3, 3]
    site.mask(people, target)
    assert ids(site, target) == [1, 2, 3]
    site.mask(people, target, append="monday")
    assert ids(site, target) == [1, 1, 2, 2, 3, 3]


def test_a_try_that_failed_does_not_count(site, target, people):
    site.mask(people, target)
    later = site.write("later.csv", "id\n4\n")
    with pytest.raises(GovernanceError, match="changed while"):
        site.mask(later, target, append="monday", show_plan=lambda _: later.write_text("id\n55\n"))
    site.mask(later, target, append="monday")
    assert ids(site, target) == [1, 2, 3, 55]


def test_an_append_only_adds_tags_and_a_replacement_sheds_them(site, target):
    secret, plain = site.write("secret.csv", "id,memo\n1,x\n"), site.write("plain.csv", "id,memo\n2,y\n")
    site.hook.tag(secret, "memo", "PII")
    site.mask(secret, target)
    site.mask(plain, target, append="monday")
    assert site.tagged(target).keys() == {"memo"}
    site.mask(plain, target)
    assert site.tagged(target) == {}


@pytest.fixture
def second_key(site):
    """The key file, with a second version in it."""
    (key_file,) = (path for path in site.home.rglob("*key*") if path.is_file())
    first = Keyring.parse(key_file.read_text(), "").masters[1]
    key_file.write_text(Keyring({1: first, 2: bytes(32)}).serialize())
    return key_file


def test_another_key_is_refused_until_the_rows_are_replaced(site, target, people, second_key):
    site.mask(people, target)
    site.rules("{when: {column: ssn}, mask: {hash: {key_version: 2}}}")
    with pytest.raises(UsageError, match=r"'ssn' has hash, key version 1, .* would get hash, key version 2"):
        site.mask(people, target, append="monday")
    site.mask(people, target)
    site.mask(people, target, append="monday")
    second_key.write_text(Keyring({1: bytes(32), 2: bytes(32)}).serialize())
    with pytest.raises(UsageError, match="'email' has hash, key version 1"):
        site.mask(people, target, append="tuesday")


def test_a_table_that_was_emptied_takes_a_batch_again_and_the_ledger_is_not_discovered(site, db, people):
    site.mask(people, Table("copy", "db"), append="monday")
    db.run("delete from copy")
    site.mask(people, Table("copy", "db"), append="monday")
    assert db.run("select count(*) from copy") == [(3,)]
    found = discover_database(site.hook.workspace(), "db", [db.schema], Selection())
    assert found.sources == (Table(f"{db.schema}.copy", "db"),)


@pytest.mark.parametrize(
    ("column", "mask"),
    [
        ("ssn", "{encrypt_deterministic: {key_version: N}}"),
        ("ssn", "{encrypt_format: {key_version: N}}"),
        ("ssn", "{scrub: {with: {hash: {key_version: N}}}}"),
        ("first_name", "{fake: {key_version: N}}"),
        ("birth_date", "{shift_date: {per: id, key_version: N}}"),
    ],
)
def test_each_deterministic_mask_is_held_to_its_key(site, people, second_key, column, mask):
    def append(version, batch):
        rule = f"{{when: {{column: {column}}}, mask: {mask}}}".replace("N", version)
        site.rules(rule, f"{{when: {{column: email}}, mask: {{encrypt: {{key_version: {len(batch)}}}}}}}")
        site.mask(people, "out/", append=batch)

    append("1", "a")
    append("1", "bb")
    with pytest.raises(UsageError, match=f"'{column}' has .* key version 1, .* key version 2"):
        append("2", "c")
