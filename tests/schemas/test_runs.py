"""Refusals, dry runs, and runs that end early."""

import os
import signal
import subprocess
import sys

import pytest

from airflow_governance.model.errors import UsageError
from tests.schemas.support import definitions, remarks

TWO_TABLES = """create table a (id int primary key, email varchar(60), b int);
    create table b (id int primary key, phone varchar(40) not null, a int, foreign key (a) references a (id));
    insert into a values (1, 'kim@example.org', 1); insert into b values (1, '+1 415 555 2671', 1)"""
# The real command, which stands still when all that is left is to commit.
STALLING = """
import sys, time
import sqlalchemy as sa
from airflow_governance.cli.main import main
from airflow_governance.datasets.databases.schemas.refresh import Refresh

def stall(*arguments):
    print("stalled", file=sys.stderr, flush=True)
    time.sleep(60)

fill = Refresh.fill
def filling(self, loads):
    sa.event.listen(self.connection, "commit", stall)
    fill(self, loads)
Refresh.fill = filling
main(["mask-schema", "production", "staging"])
"""


def test_all_misfits_are_named_at_once_with_one_block_of_yaml(site, production, staging, refresh):
    production.run(TWO_TABLES)
    staging.run("create table a (id int, email varchar(20), b int); insert into a values (7)")
    site.rules("{when: {column: email}, mask: hash}", "{when: {column: phone}, mask: nullify}")
    with pytest.raises(UsageError) as raised:
        refresh()
    message = str(raised.value)
    assert "'email': it is VARCHAR(20)" in message
    assert "'phone': it is NOT NULL" in message
    assert staging.run("select id, to_regclass('b') from a") == [(7, None)]
    site.policy(message[message.index("policies:") :])
    assert remarks(refresh()) == {("foreign key", "b.b_a_fkey"): "the target's a lacks that key"}


def test_every_denied_table_is_named(site, production, staging, refresh):
    production.run(TWO_TABLES)
    site.rules("{when: {classification: PII}, deny: true}")
    with pytest.raises(UsageError, match=r"(?s)^a: .*\nb: "):
        refresh()


def test_the_command_and_its_dry_run(production, staging, governance):
    production.run(TWO_TABLES + "; create view v as select 1")
    shown = governance("mask-schema", "production", "staging:test", "--dry-run")
    assert all(text in shown for text in ("New in the target: a, b", "gh1_", "view", "Nothing was written"))
    assert "kim@" not in shown
    assert staging.run("select to_regnamespace('test')") == [(None,)]
    result = governance("mask-schema", "production:public", "staging:test", "--exclude", "b", "--json")
    assert (result["written"], result["rows"], result["created"]) == (True, 1, ["a"])
    for words, message in (
        (["production", "staging", "--include", "c*"], "Nothing is named like 'c*'"),
        (["production", "staging", "--exclude", "*"], "no table to copy"),
        (["production:publik", "staging"], "Did you mean 'public'"),
        (["production", "staging", "--audience", "nobody"], "nobody"),
    ):
        assert message in governance("mask-schema", *words, status=2)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["postgres", "mariadb", "sqlite"])
def test_a_kill_leaves_the_earlier_staging(site, connect, refresh, kind):
    production, staging = connect("production", kind), connect("staging", kind)
    for statement in TWO_TABLES.split(";"):
        production.run(statement)
    if kind != "sqlite":
        production.run("alter table a add foreign key (b) references b (id)")
    refresh()
    rows, defined = staging.run("select * from a, b"), kind == "postgres" and definitions(staging)
    production.run("insert into a values (2, 'lee@example.org', 1)")
    production.run("create table c as select * from a")
    (scratch := site.folder / "scratch").mkdir()
    options = {"stderr": subprocess.PIPE, "text": True, "env": site.environment | {"TMPDIR": str(scratch)}}
    with subprocess.Popen([sys.executable, "-c", STALLING], stdout=subprocess.DEVNULL, **options) as process:
        try:
            assert "stalled\n" in process.stderr
            assert staging.run("select * from a, b") == rows
        finally:
            os.kill(process.pid, signal.SIGKILL)
    assert staging.run("select * from a, b") == rows
    assert not defined or definitions(staging) == defined
    written = [path for path in site.folder.rglob("*") if path.is_file() and path.name != "production.sqlite"]
    assert not any(b"lee@example.org" in path.read_bytes() for path in written)
    assert refresh()["rows"] == 5
